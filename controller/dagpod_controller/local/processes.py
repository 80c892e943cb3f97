"""Child processes that leave nothing behind, however they or we end."""

import asyncio
import itertools
import os
import secrets
import signal
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from dagpod_controller.local import reaper


class Processes:
    def __init__(self, orders: asyncio.StreamWriter, answers: asyncio.StreamReader, mark: str) -> None:
        self._orders = orders
        self._answers = answers
        self._marks = (f"{mark}-{number}." for number in itertools.count())
        self._ending = asyncio.Lock()

    @asynccontextmanager
    async def spawn(
        self, argv: Sequence[str], *, env: Mapping[str, str], cwd: Path, output: int
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        """The process and all that it started are killed when the block ends."""
        mark = next(self._marks)
        process = await asyncio.create_subprocess_exec(
            *argv,
            env={**env, reaper.MARK_VARIABLE: mark},
            cwd=cwd,
            stdin=asyncio.subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        self._orders.write(f"watch {mark} {process.pid}\n".encode())
        try:
            yield process
        finally:
            with suppress(ProcessLookupError, PermissionError):  # The second is macOS on a group of zombies.
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
            async with self._ending:
                self._orders.write(f"end {mark}\n".encode())
                while (await self._answers.readline()).decode().strip() not in (mark, ""):
                    pass


def send_signal(process: asyncio.subprocess.Process, number: signal.Signals) -> None:
    """Unlike the process's own method, this does not race with the event loop for its exit code."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.kill(process.pid, number)


async def terminate(process: asyncio.subprocess.Process, grace_seconds: float) -> None:
    """Asks a process to end, and gives it some time to."""
    send_signal(process, signal.SIGTERM)
    with suppress(TimeoutError):
        async with asyncio.timeout(grace_seconds):
            await process.wait()


@asynccontextmanager
async def open_processes() -> AsyncIterator[Processes]:
    mark = secrets.token_hex(8)
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", reaper.__file__, mark),
        # If we are a task ourselves, whoever kills our family must leave this to finish its work.
        env={name: value for name, value in os.environ.items() if name != reaper.MARK_VARIABLE},
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        start_new_session=True,
    )
    assert process.stdin
    assert process.stdout
    try:
        yield Processes(process.stdin, process.stdout, mark)
    finally:
        process.stdin.close()
        await process.wait()
