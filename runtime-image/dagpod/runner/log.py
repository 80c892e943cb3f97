"""A task's log: masked, written to the pod's own output, and uploaded by a thread as it grows."""

from __future__ import annotations

import os
import threading

from dagpod import masking, processes
from dagpod.errors import AttemptOver, TaskError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

    from dagpod.taskapi import Api

MEMORY_BYTES = 8 * 1024 * 1024
UPLOAD_BYTES = 1024 * 1024
GATHER_SECONDS = 0.1


class Backlog:
    """Bytes in order. Past `MEMORY_BYTES` they wait on disk, or with no room there, are lost."""

    def __init__(self) -> None:
        self._memory = bytearray()
        self._file: IO[bytes] | None = None
        self._start = self._end = 0
        self._lost = 0

    def __len__(self) -> int:
        return len(self._memory) + self._end - self._start

    def add(self, data: bytes) -> None:
        gap = f"\ndagpod: {self._lost:,} bytes of the log were lost: the disk is full or read-only\n"
        kept = gap.encode() + data if self._lost else data
        try:
            if self._start == self._end and len(self._memory) < MEMORY_BYTES:
                self._memory += kept
            else:
                self._spill(kept)
            self._lost = 0
        except OSError:
            self._lost += len(data)

    def take(self) -> bytes:
        if self._memory or self._file is None:
            data = bytes(self._memory[:UPLOAD_BYTES])
            del self._memory[:UPLOAD_BYTES]
        else:
            data = os.pread(self._file.fileno(), min(UPLOAD_BYTES, self._end - self._start), self._start)
            self._start += len(data)
            if self._start == self._end:
                self._start = self._end = self._file.truncate(0)
        if self._lost and not self:
            self.add(b"")
        return data

    def _spill(self, data: bytes) -> None:
        if self._file is None:
            import tempfile

            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._file.seek(self._end)
        processes.write_all(self._file.fileno(), data)
        self._end += len(data)


class Log:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._masker = masking.StreamMasker()
        self._backlog = Backlog()
        self._changed = threading.Condition()
        self._closed = self._refused = self._mid_line = False
        self._done = threading.Event()
        threading.Thread(target=self._upload, daemon=True).start()

    def write(self, data: bytes) -> None:
        self._mid_line = not data.endswith(b"\n")
        self._emit(self._masker.feed(data))

    def note(self, text: str) -> None:
        """Adds a line of the runner's own."""
        self.write(b"\n" * self._mid_line + f"dagpod: {text}\n".encode())

    def close(self, patience: float | None = None) -> None:
        """Waits until the controller has all of the log."""
        self._emit(self._masker.feed(b"", last=True))
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._done.wait(patience)

    def _emit(self, data: bytes) -> None:
        with self._changed:
            if data and not self._refused:
                self._backlog.add(data)
                self._changed.notify()
        try:
            processes.write_all(1, data)
        except OSError:
            # The pod's output is only a copy: a task goes on without a reader for it.
            return

    def _upload(self) -> None:
        offset = 0
        try:
            while data := self._next_piece():
                self._api.send("PUT", "/v1/log", data, offset=offset)
                offset += len(data)
        except (TaskError, AttemptOver) as error:
            self._refused = True
            os.write(2, f"dagpod: the rest of the log is not stored: {error}\n".encode())
        finally:
            self._done.set()

    def _next_piece(self) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or len(self._backlog) > 0)
            self._changed.wait_for(lambda: self._closed or len(self._backlog) >= UPLOAD_BYTES, GATHER_SECONDS)
            return self._backlog.take()
