"""A program that has to keep running, with its output in a file."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import ClusterError
from dagpod_controller.local.errors import LocalError
from dagpod_controller.local.processes import Processes, terminate

_START_SECONDS = 120
_STOP_SECONDS = 3


def _fresh(log: Path) -> Path:
    with suppress(FileNotFoundError):
        log.replace(log.with_suffix(".previous.log"))
    return log


def _tail(log: Path) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-8:])


@asynccontextmanager
async def daemon(
    processes: Processes, argv: list[str], log: Path, env: Mapping[str, str] = os.environ
) -> AsyncIterator[int]:
    """Runs a program in the log's folder, and gives its process id. If it ends, the block fails."""

    async def expect_no_end(process: asyncio.subprocess.Process) -> None:
        code = await process.wait()
        raise LocalError(f"{log.stem} ended with exit code {code}. The end of {log}:\n{_tail(log)}")

    with _fresh(log).open("wb") as output:
        async with processes.spawn(argv, env=env, cwd=log.parent, output=output.fileno()) as process:
            try:
                async with in_background(expect_no_end(process)):
                    yield process.pid
            finally:
                await terminate(process, _STOP_SECONDS)


async def until_answered(what: str, call: Callable[[], Awaitable[object]]) -> None:
    """Repeats a call to something that is starting, until it raises no ClusterError."""
    last = "no answer"
    with suppress(TimeoutError):
        async with asyncio.timeout(_START_SECONDS):
            while True:
                try:
                    await call()
                except ClusterError as error:
                    last = str(error)
                    await asyncio.sleep(0.05)
                else:
                    return
    raise LocalError(f"{what} was not ready after {_START_SECONDS} s: {last}")
