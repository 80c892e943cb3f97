"""Waiting for processes, and ending all that a task has started."""

from __future__ import annotations

import os
import signal
import sys
import threading
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

READ_BYTES = 256 * 1024
_PR_SET_CHILD_SUBREAPER = 36


class Child:
    """A child process whose end `select` can wait for. The end of its output says nothing of that, since
    whatever it started in the background keeps the pipe open."""

    def __init__(self, pid: int, reap_others: bool = False) -> None:
        self.pid = pid
        self.code: int | None = None
        """The exit code, or the negative of the signal that ended it."""
        self._ended, notify = os.pipe()
        threading.Thread(target=self._wait, args=(notify, reap_others), daemon=True).start()

    def fileno(self) -> int:
        return self._ended

    def close(self) -> None:
        os.close(self._ended)

    def _wait(self, notify: int, reap_others: bool) -> None:
        while self.code is None:
            pid, status = os.waitpid(-1 if reap_others else self.pid, 0)
            if pid == self.pid:
                self.code = os.waitstatus_to_exitcode(status)
        os.close(notify)


def available(pipe: int) -> Iterator[bytes]:
    """What a non-blocking pipe holds now. It ends even if a writer never pauses."""
    for _ in range(16):
        try:
            data = os.read(pipe, READ_BYTES)
        except BlockingIOError:
            return
        if not data:
            return
        yield data


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def adopt_orphans() -> None:
    """Makes this process the parent of descendants that lose theirs, so that no daemon leaves its tree."""
    if sys.platform == "linux" and os.getpid() != 1:
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def has_children() -> bool:
    """Whether any child is alive. Those that have ended are reaped."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def signal_tree(group: int, number: int) -> None:
    """Signals a process group, and on Linux also the descendants of this process that have left it."""
    for target in [-group, *(pid for pid, its_group in _descendants() if its_group != group)]:
        try:
            os.kill(target, number)
        except (ProcessLookupError, PermissionError):
            continue


def kill_leftovers(group: int) -> None:
    """Kills what outlived the group's leader. One that is stuck in the kernel is not waited for long."""
    deadline = time.monotonic() + 2
    if sys.platform != "linux":
        signal_tree(group, signal.SIGKILL)
    while has_children() and time.monotonic() < deadline:
        signal_tree(group, signal.SIGKILL)
        time.sleep(0.002)


def _descendants() -> Iterator[tuple[int, int]]:
    """The id and the process group of each."""
    children: dict[int, list[tuple[int, int]]] = {}
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                _state, parent, group = file.read().rpartition(b")")[2].split()[:3]
        except (OSError, ValueError):
            continue
        children.setdefault(int(parent), []).append((int(name), int(group)))
    parents = [os.getpid()]
    while parents:
        for child in children.pop(parents.pop(), ()):
            parents.append(child[0])
            yield child
