"""A container's output, in a file whose lines start with the time, as the kubelet keeps it."""

import asyncio
import mmap
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

_STAMP = "%Y-%m-%dT%H:%M:%S.%f000Z "
_STAMP_BYTES = len("2027-01-31T09:00:00.000000000Z ")
_CHUNK = 64 * 1024
_LARGEST_PIPE = 1024 * 1024


def _start_of_last_lines(file: BinaryIO, count: int) -> int:
    if os.fstat(file.fileno()).st_size == 0:
        return 0
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = len(content)
        while start and count > 0:
            start, count = content.rfind(b"\n", 0, start - 1) + 1, count - 1
        return start


class ContainerLog:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._open = False
        self._at_line_start = True
        self._grown = asyncio.Event()

    @contextmanager
    def capture(self) -> Iterator[int]:
        """A file descriptor for a process to write to. The log is complete when the block ends."""
        source, sink = os.pipe()
        os.set_blocking(source, False)
        loop = asyncio.get_running_loop()
        with self._path.open("wb", buffering=0) as file:

            def copy() -> None:
                with suppress(OSError):  # Nothing to read, or a full disk, which must not block the process.
                    file.write(self._stamped(os.read(source, _LARGEST_PIPE)))
                self._wake_readers()

            self._open = True
            loop.add_reader(source, copy)
            try:
                yield sink
            finally:
                loop.remove_reader(source)
                self._open = False
                copy()
                os.close(source)
                os.close(sink)

    async def read(self, follow: bool, timestamps: bool, tail: int | None) -> AsyncIterator[bytes]:
        """From the start, or from `tail` lines before the end."""
        if not self._path.exists():
            return
        with self._path.open("rb") as file:
            start = 0 if tail is None else _start_of_last_lines(file, tail)
            file.seek(start)
            at_line_start = tail != 0 or self._at_line_start
            while True:
                chunk = bytearray()
                while len(chunk) < _CHUNK and (piece := file.readline(_CHUNK)):
                    chunk += piece[_STAMP_BYTES:] if at_line_start and not timestamps else piece
                    at_line_start = piece.endswith(b"\n")
                if chunk:
                    yield bytes(chunk)
                    await asyncio.sleep(0)
                elif follow and self._open:
                    await self._grown.wait()
                else:
                    return

    async def ending(self) -> str:
        """As much of the end as the kubelet takes for a termination message."""
        end = b""
        async for chunk in self.read(follow=False, timestamps=False, tail=80):
            end = (end + chunk)[-2048:]
        return end.decode(errors="replace")

    def _stamped(self, output: bytes) -> bytes:
        if not output:
            return output
        stamp = datetime.now(UTC).strftime(_STAMP).encode()
        first = stamp if self._at_line_start else b""
        self._at_line_start = output.endswith(b"\n")
        return first + output[:-1].replace(b"\n", b"\n" + stamp) + output[-1:]

    def _wake_readers(self) -> None:
        self._grown.set()
        self._grown.clear()
