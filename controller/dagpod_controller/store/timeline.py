"""Small files whose names put them in order of time, newest first.

A name holds all that lists are filtered by, so a search reads names alone, a thousand a request. Entries are
only ever added and removed: there is nothing to lock, to compact or to lose in a crash.
"""

from collections.abc import AsyncIterator

from dagpod_controller.store.blobs import Blobs


def _path(name: str) -> str:
    """Folders of about twelve days and three hours keep a disk's listings short."""
    return f"{name[:6]}/{name[6:8]}/{name[8:]}"


class Timeline:
    """A name is fields joined by commas, of which the first is a `countdown`."""

    def __init__(self, blobs: Blobs, folder: str) -> None:
        self._blobs = blobs
        self._folder = folder

    async def add(self, name: str, data: bytes) -> None:
        await self._blobs.write(f"{self._folder}/{_path(name)}", data)

    async def read(self, name: str) -> bytes | None:
        return await self._blobs.read(f"{self._folder}/{_path(name)}")

    async def remove(self, name: str) -> None:
        await self._blobs.delete(f"{self._folder}/{_path(name)}")

    async def names(self, after: str = "") -> AsyncIterator[str]:
        async for blob in self._blobs.walk(self._folder, after and _path(after)):
            yield blob.name.replace("/", "")


def past(fields: str) -> str:
    """Sorts just after every name that starts with these fields."""
    return fields + ",zzzz"
