"""A process that does what a PID namespace does for a container: nothing that a child started outlives it.

It reads `watch MARK PID` and `end MARK` from its parent, and answers the second with the mark once that
family is dead. The end of its input means that the parent is gone, even by SIGKILL, and ends every family.
A family is the child's session, and whatever left the session but still has the mark in its environment.
"""

import os
import signal
import sys
from contextlib import suppress

MARK_VARIABLE = "_DAGPOD_FAMILY"


def _members(mark: str, sessions: set[int]) -> set[int]:
    import psutil

    found = set()
    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            related = os.getsid(pid) in sessions or process.environ().get(MARK_VARIABLE, "").startswith(mark)
            if related and process.status() != psutil.STATUS_ZOMBIE:
                found.add(pid)
    return found


def _end(mark: str, sessions: set[int]) -> None:
    killed: set[int] = set()
    while living := _members(mark, sessions) - killed:  # One may have forked since the last look.
        for pid in living:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        killed |= living


def main(every_mark: str) -> None:
    sessions: dict[str, int] = {}
    try:
        for line in sys.stdin:
            match line.split():
                case ["watch", mark, pid]:
                    sessions[mark] = int(pid)
                case ["end", mark]:
                    _end(mark, {sessions.pop(mark)})
                    os.write(sys.stdout.fileno(), f"{mark}\n".encode())
    except BrokenPipeError:
        pass
    finally:
        _end(every_mark, set(sessions.values()))


if __name__ == "__main__":
    main(sys.argv[1])
