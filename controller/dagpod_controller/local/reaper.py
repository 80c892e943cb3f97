"""A process that does what a PID namespace does for a container: nothing that a child started outlives it.

It reads `watch MARK PID` and `end MARK` from its parent, and answers the second with the mark once that
family is dead. The end of its input means that the parent is gone, even by SIGKILL, and ends every family.
A family is the child's session, and whatever left the session but still has the mark in its environment.
"""

import os
import signal
import sys
from contextlib import suppress

import psutil

MARK_VARIABLE = "_DAGPOD_FAMILY"


class _Reaper:
    def __init__(self, every_mark: str) -> None:
        self._every_mark = every_mark
        self._strangers: set[int] = set()
        """Processes with no mark of ours. Reading each one's environment every time would be slow."""

    def end(self, mark: str, sessions: set[int]) -> None:
        killed: set[int] = set()
        while living := self._members(mark, sessions) - killed:  # One may have forked since the last look.
            for pid in living:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
            killed |= living

    def _members(self, mark: str, sessions: set[int]) -> set[int]:
        pids, found = set(psutil.pids()), set()
        self._strangers &= pids
        for pid in pids:
            with suppress(OSError, psutil.NoSuchProcess):
                if os.getsid(pid) in sessions or self._mark_of(pid).startswith(mark):
                    found.add(pid)
        return found

    def _mark_of(self, pid: int) -> str:
        if pid not in self._strangers:
            with suppress(psutil.AccessDenied):
                environment = psutil.Process(pid).environ()
                mark = environment.get(MARK_VARIABLE, "")
                # An empty one may belong to a process in the middle of an exec.
                if mark.startswith(self._every_mark) or not environment:
                    return mark
            self._strangers.add(pid)
        return ""


def main(every_mark: str) -> None:
    reaper = _Reaper(every_mark)
    sessions: dict[str, int] = {}
    try:
        for line in sys.stdin:
            match line.split():
                case ["watch", mark, pid]:
                    sessions[mark] = int(pid)
                case ["end", mark]:
                    reaper.end(mark, {sessions.pop(mark)})
                    os.write(sys.stdout.fileno(), f"{mark}\n".encode())
    except BrokenPipeError:
        pass
    finally:
        _Reaper(every_mark).end(every_mark, set(sessions.values()))


if __name__ == "__main__":
    main(sys.argv[1])
