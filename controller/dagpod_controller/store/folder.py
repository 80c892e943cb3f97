"""A folder as the store's medium.

obstore's own local store neither syncs, appends nor lists in order, and the store needs all three.
"""

import os
import secrets
import shutil
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dagpod_controller.store.blobs import Blob, Medium

_UNFINISHED = "#"


def _sync(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _entries(folder: str | Path) -> list[tuple[str, os.DirEntry[str]]]:
    """In the order of a bucket's keys, where a folder's name is followed by a slash."""
    try:
        with os.scandir(folder) as entries:
            named = {entry.name + "/" * entry.is_dir(): entry for entry in entries}
    except FileNotFoundError:
        return []
    # Dotfiles are the litter of file managers and NFS.
    return sorted(item for item in named.items() if not item[0].startswith((_UNFINISHED, ".")))


def _walk(folder: str | Path, prefix: str, after: str) -> Iterator[Blob]:
    for part, entry in _entries(folder):
        name = prefix + part
        if name.endswith("/"):
            if name >= after[: len(name)]:
                yield from _walk(entry.path, name, after)
        elif name > after:
            with suppress(FileNotFoundError):
                yield Blob(name, entry.stat().st_size)


class Folder(Medium):
    appends_in_place = True

    def __init__(self, root: Path) -> None:
        self._root = root
        self._tidying = threading.Lock()
        """Keeps an empty folder from being removed just as a file is made in it."""

    def read(self, path: str, span: tuple[int, int] | None) -> bytes:
        with (self._root / path).open("rb") as file:
            return os.pread(file.fileno(), span[1] - span[0], span[0]) if span else file.read()

    def write(self, path: str, data: bytes, *, replace: bool) -> None:
        target = self._root / path
        if not replace and target.exists():
            raise FileExistsError(path)  # Without a draft, for which a full disk has no room.
        draft = target.with_name(_UNFINISHED + secrets.token_hex(8))
        descriptor, changed_folders = self._open(draft)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(descriptor)
            if replace:
                draft.replace(target)
            else:
                target.hardlink_to(draft)
        finally:
            draft.unlink(missing_ok=True)
        for folder in changed_folders:
            _sync(folder)

    def write_at(self, path: str, offset: int, data: bytes) -> None:
        descriptor, _ = self._open(self._root / path)
        with os.fdopen(descriptor, "wb") as file:
            file.seek(offset)
            file.write(data)

    def walk(self, folder: str, after: str) -> Iterator[Blob]:
        return _walk(self._root / folder, "", after)

    def folders(self, folder: str) -> list[str]:
        return [entry.name for _, entry in _entries(self._root / folder) if entry.is_dir()]

    def delete(self, path: str) -> None:
        (self._root / path).unlink(missing_ok=True)
        self._tidy(path)

    def delete_folder(self, folder: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._root / folder)
        self._tidy(folder)

    def _open(self, file: Path) -> tuple[int, list[Path]]:
        """Also gives the folders that gained an entry."""
        with self._tidying:
            changed = [file.parent]
            while not changed[-1].exists():
                changed.append(changed[-1].parent)
            for folder in reversed(changed[:-1]):
                folder.mkdir(exist_ok=True)
            return os.open(file, os.O_WRONLY | os.O_CREAT, 0o660), changed

    def _tidy(self, deleted: str) -> None:
        with self._tidying, suppress(OSError):
            for folder in Path(deleted).parents[:-1]:
                (self._root / folder).rmdir()
