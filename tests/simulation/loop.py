"""An event loop on virtual time, with no sockets and no threads. Waiting costs nothing."""

import asyncio
import math
from collections.abc import Callable, Coroutine
from contextvars import Context, ContextVar
from datetime import UTC, datetime, timedelta
from typing import Any

EPOCH = datetime(2030, 1, 1, tzinfo=UTC)
_TURNS_OF_A_BUSY_LOOP = 20_000

_process: ContextVar["Process"] = ContextVar("process")


class Process:
    """Tasks that die together. One that a task of a process starts belongs to it too."""

    def __init__(self) -> None:
        self.alive = True
        self.tasks: dict[asyncio.Task[Any], None] = {}
        self.context = Context()
        self.context.run(_process.set, self)

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        return self.context.copy().run(asyncio.create_task, work)

    def kill(self) -> None:
        self.alive = False
        for task in list(self.tasks):
            task.cancel()


class VirtualLoop(asyncio.BaseEventLoop):
    def __init__(self) -> None:
        super().__init__()
        self._selector = self
        self._microseconds = 0
        self._turns_at_this_instant = 0

    def time(self) -> float:
        return self._microseconds / 1e6

    def now(self) -> datetime:
        return EPOCH + timedelta(microseconds=self._microseconds)

    def select(self, timeout: float | None) -> None:
        assert timeout is not None, "every task waits for another"
        self._microseconds += math.ceil(timeout * 1e6)
        self._turns_at_this_instant = 0 if timeout else self._turns_at_this_instant + 1
        if self._turns_at_this_instant == _TURNS_OF_A_BUSY_LOOP:
            raise AssertionError("something loops without waiting")

    def create_task(self, coro: Any, **options: Any) -> asyncio.Task[Any]:
        task = super().create_task(coro, **options)
        if process := _process.get(None):
            process.tasks[task] = None
            task.add_done_callback(process.tasks.pop)
        return task

    def run_in_executor(self, executor: object, func: Callable[..., Any], *args: Any) -> asyncio.Future[Any]:
        future = self.create_future()
        future.set_result(func(*args))
        return future

    def _process_events(self, events: object) -> None:
        """There is no I/O to have any."""

    def _write_to_self(self) -> None:
        """There is no other thread to be woken by."""
