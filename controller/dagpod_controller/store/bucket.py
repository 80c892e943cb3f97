"""An object store as the store's medium. obstore takes its address and credentials from the environment."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

import obstore
from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import MemoryStore, from_url

from dagpod_controller.store.blobs import PAGE, Blob, Medium


@contextmanager
def _os_errors() -> Iterator[None]:
    try:
        yield
    except AlreadyExistsError as error:
        raise FileExistsError from error
    except (BaseError, FileNotFoundError) as error:
        # obstore follows its message with a dump of the Rust error.
        message = str(error).partition("\n\nDebug source:")[0]
        absent = isinstance(error, FileNotFoundError) and "NoSuchBucket" not in message
        raise (FileNotFoundError if absent else OSError)(message) from None


class Bucket(Medium):
    def __init__(self, url: str) -> None:
        self.in_memory = url.startswith("memory:")
        with _os_errors():
            # Callers try again by themselves, and can say meanwhile why they wait.
            self._store = (
                MemoryStore()
                if self.in_memory
                else from_url(url, retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)})
            )

    def read(self, path: str, span: tuple[int, int] | None) -> bytes:
        with _os_errors():
            return bytes(obstore.get(self._store, path, options={"range": span} if span else None).bytes())

    def write(self, path: str, data: bytes, *, replace: bool) -> None:
        with _os_errors():
            mode: obstore.PutMode = "overwrite" if replace else "create"
            obstore.put(self._store, path, data, mode=mode, use_multipart=False)

    def walk(self, folder: str, after: str) -> Iterator[Blob]:
        offset = f"{folder}/{after}" if after else None
        with _os_errors():
            for chunk in obstore.list(self._store, folder, offset=offset, chunk_size=PAGE // 8):
                yield from (Blob(found["path"][len(folder) + 1 :], found["size"]) for found in chunk)

    def folders(self, folder: str) -> list[str]:
        with _os_errors():
            prefixes = obstore.list_with_delimiter(self._store, folder)["common_prefixes"]
        return [prefix[len(folder) + 1 :] for prefix in prefixes]

    def delete(self, path: str) -> None:
        with suppress(FileNotFoundError), _os_errors():
            obstore.delete(self._store, path)

    def delete_folder(self, folder: str) -> None:
        with _os_errors():
            for chunk in obstore.list(self._store, folder, chunk_size=PAGE):
                obstore.delete(self._store, [found["path"] for found in chunk])
