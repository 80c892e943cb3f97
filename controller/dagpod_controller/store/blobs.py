"""Bytes by path: all that the store needs of a disk or a bucket."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, ParamSpec, TypeVar

from dagpod_controller.store.errors import StoreError

P = ParamSpec("P")
T = TypeVar("T")
R = TypeVar("R")

PAGE = 1000
"""As many names as S3 gives in one answer."""
_THREADS = 64
_SIDE_BY_SIDE = 16
"""Well below the number of threads, so that a claim does not queue behind somebody's bulk read."""


class Blob(NamedTuple):
    name: str
    """The path below the folder that was listed."""
    size: int


class Medium(ABC):
    """Where the bytes are. Every call blocks, and reports a failure as an OSError."""

    in_memory = False
    appends_in_place = False
    """Whether `write_at` works. Elsewhere every part of a log is an object of its own."""

    @abstractmethod
    def read(self, path: str, span: tuple[int, int] | None) -> bytes:
        """Raises FileNotFoundError."""

    @abstractmethod
    def write(self, path: str, data: bytes, *, replace: bool) -> None:
        """All or nothing, and durable. Raises FileExistsError unless it may replace."""

    def write_at(self, path: str, offset: int, data: bytes) -> None:
        raise OSError("an object cannot be changed in place")

    @abstractmethod
    def walk(self, folder: str, after: str) -> Iterator[Blob]:
        """Everything below a folder whose name sorts after `after`, in order."""

    @abstractmethod
    def folders(self, folder: str) -> list[str]: ...

    @abstractmethod
    def delete(self, path: str) -> None:
        """What is absent counts as deleted."""

    @abstractmethod
    def delete_folder(self, folder: str) -> None: ...


class Blobs:
    """A medium, off the event loop. Every failure is a StoreError."""

    def __init__(self, medium: Medium) -> None:
        self.medium = medium
        self._threads = ThreadPoolExecutor(_THREADS, thread_name_prefix="store")

    async def read(self, path: str, span: tuple[int, int] | None = None) -> bytes | None:
        def read() -> bytes | None:
            try:
                return self.medium.read(path, span)
            except FileNotFoundError:
                return None

        return await self._call(read)

    async def write(self, path: str, data: bytes) -> None:
        await self._call(self.medium.write, path, data, replace=True)

    async def create(self, path: str, data: bytes) -> bool:
        """False if there is something at the path already."""

        def create() -> bool:
            try:
                self.medium.write(path, data, replace=False)
            except FileExistsError:
                return False
            return True

        return await self._call(create)

    async def write_at(self, path: str, offset: int, data: bytes) -> None:
        await self._call(self.medium.write_at, path, offset, data)

    async def page(self, folder: str, after: str = "", size: int = PAGE) -> list[Blob]:
        def page() -> list[Blob]:
            return [blob for _, blob in zip(range(size), self.medium.walk(folder, after), strict=False)]

        return await self._call(page)

    async def walk(self, folder: str, after: str = "") -> AsyncIterator[Blob]:
        """In order of name. Most walks stop early, so the first page is a short one."""
        size = PAGE // 8
        while True:
            page = await self.page(folder, after, size)
            for blob in page:
                yield blob
            if len(page) < size:
                return
            after, size = page[-1].name, PAGE

    async def folders(self, folder: str) -> list[str]:
        return await self._call(self.medium.folders, folder)

    async def delete(self, path: str) -> None:
        await self._call(self.medium.delete, path)

    async def delete_folder(self, folder: str) -> None:
        await self._call(self.medium.delete_folder, folder)

    async def _call(self, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
        try:
            if self.medium.in_memory:
                # No thread, so that a seeded simulation repeats exactly.
                await asyncio.sleep(0)
                return function(*args, **kwargs)
            loop = asyncio.get_running_loop()
            return await loop.run_in_executor(self._threads, lambda: function(*args, **kwargs))
        except OSError as error:
            raise StoreError(f"the store failed: {error}") from error


async def each(function: Callable[[T], Awaitable[R]], items: Iterable[T]) -> list[R]:
    """The results in order, got a few at a time. The first failure stops the rest."""
    numbered = list(enumerate(items))
    pending = iter(numbered)
    results: dict[int, R] = {}

    async def work() -> None:
        for position, item in pending:
            results[position] = await function(item)

    workers = [asyncio.create_task(work()) for _ in numbered[:_SIDE_BY_SIDE]]
    try:
        await asyncio.gather(*workers)
    finally:
        for worker in workers:
            worker.cancel()
    return [results[position] for position in range(len(results))]
