"""Documents under names that can be any text."""

import json

from dagpod_controller.store.blobs import Blobs
from dagpod_controller.store.paths import DOCUMENT_SUFFIX, is_hashed, segment


class Documents:
    """A slash in a name makes a folder. Where the path is hashed, the file's first line holds the name."""

    def __init__(self, blobs: Blobs, folder: str, *, nested: bool = True) -> None:
        self._blobs = blobs
        self._folder = folder
        self._nested = nested

    async def read(self, name: str) -> bytes | None:
        file = self._file(name)
        data = await self._blobs.read(f"{self._folder}/{file}")
        return data.partition(b"\n")[2] if data and is_hashed(file) else data

    async def write(self, name: str, data: bytes) -> None:
        file = self._file(name)
        if is_hashed(file):
            data = json.dumps(name).encode() + b"\n" + data
        await self._blobs.write(f"{self._folder}/{file}", data)

    async def delete(self, name: str) -> None:
        await self._blobs.delete(f"{self._folder}/{self._file(name)}")

    async def sizes(self, prefix: str = "") -> dict[str, int]:
        """The size of each document whose name starts with `prefix`, in order of name."""
        folders = self._parts(prefix)[:-1]
        found = {}
        async for blob in self._blobs.walk("/".join([self._folder, *folders])):
            file = "/".join([*folders, blob.name])
            if not is_hashed(file):
                found[file.removesuffix(DOCUMENT_SUFFIX)] = blob.size
            elif data := await self._blobs.read(f"{self._folder}/{file}"):
                name, _, content = data.partition(b"\n")
                found[json.loads(name)] = len(content)
        return {name: found[name] for name in sorted(found) if name.startswith(prefix)}

    async def names(self, prefix: str = "") -> list[str]:
        """Whole names, in order."""
        return list(await self.sizes(prefix))

    def _parts(self, name: str) -> list[str]:
        # The depth is bounded because the length of a whole path is.
        return [segment(part) for part in name.split("/", 4 if self._nested else 0)]

    def _file(self, name: str) -> str:
        return "/".join(self._parts(name)) + DOCUMENT_SUFFIX
