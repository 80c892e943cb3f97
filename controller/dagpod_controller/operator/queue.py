"""A queue of keys to reconcile: one pass at a time for each key, and namespaces served in turn."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import datetime, timedelta

from dagpod_controller.cluster.interface import ClusterError, Conflict, Key
from dagpod_controller.engine.timers import Timers
from dagpod_controller.store.errors import StoreError

Clock = Callable[[], datetime]
Reconcile = Callable[[Key], Awaitable[datetime | None]]
"""One pass. It returns when it wants the next, if nothing asks for one sooner."""

log = logging.getLogger(__name__)

_LONGEST_SLEEP = 1.0
"""Wake-ups are wall-clock times, and that clock can be set while we sleep."""


def backoff(failures: int) -> timedelta:
    """The pause after so many failures in a row: none after the first, which is mostly a stale read."""
    return timedelta(seconds=0 if failures <= 1 else min(0.025 * 2 ** min(failures, 10), 5))


class WorkQueue:
    """A key that is added during its own pass gets one more pass. A pass that raises is tried again."""

    def __init__(self, name: str, reconcile: Reconcile, clock: Clock, workers: int = 8) -> None:
        self.name = name
        self.on_pass: Callable[[float, bool], None] = lambda seconds, succeeded: None
        self._reconcile = reconcile
        self._clock = clock
        self._workers = workers
        self._waiting: dict[str, dict[Key, None]] = {}
        self._available = asyncio.Semaphore(0)
        self._again: dict[Key, bool] = {}
        self._failures: dict[Key, int] = {}
        self._timers: Timers[Key] = Timers()
        self._timers_changed = asyncio.Event()

    def __len__(self) -> int:
        return sum(map(len, self._waiting.values()))

    def backlog(self, namespace: str) -> int:
        return len(self._waiting.get(namespace, ()))

    def add(self, key: Key) -> None:
        if key in self._again:
            self._again[key] = True
        elif key not in (keys := self._waiting.setdefault(key.namespace, {})):
            keys[key] = None
            self._available.release()

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_time())
            for _ in range(self._workers):
                tasks.create_task(self._work())

    async def _work(self) -> None:
        while True:
            await self._available.acquire()
            key = self._take()
            self._again[key] = False
            self._wake_at(key, await self._attempt(key))
            if self._again.pop(key) and key not in self._failures:
                self.add(key)
            await asyncio.sleep(0)  # Thousands of passes that need no I/O must not keep the Lease waiting.

    def _take(self) -> Key:
        namespace = next(iter(self._waiting))
        keys = self._waiting.pop(namespace)
        del keys[key := next(iter(keys))]
        if keys:
            self._waiting[namespace] = keys
        return key

    async def _attempt(self, key: Key) -> datetime | None:
        started = time.perf_counter()
        try:
            wake = await self._reconcile(key)
        except Exception as error:
            expected = isinstance(error, ClusterError | StoreError)
            level = logging.DEBUG if isinstance(error, Conflict) else logging.WARNING
            log.log(level, "%s %s will be tried again: %s", self.name, key, error, exc_info=not expected)
            self._failures[key] = self._failures.get(key, 0) + 1
            wake = self._clock() + backoff(self._failures[key])
        else:
            self._failures.pop(key, None)
        self.on_pass(time.perf_counter() - started, key not in self._failures)
        return wake

    def _wake_at(self, key: Key, when: datetime | None) -> None:
        earliest = self._timers.next()
        self._timers.set(key, when)
        if self._timers.next() != earliest:
            self._timers_changed.set()

    async def _keep_time(self) -> None:
        while True:
            now = self._clock()
            for key in self._timers.due(now):
                self.add(key)
            earliest = self._timers.next()
            pause = min((earliest - now).total_seconds(), _LONGEST_SLEEP) if earliest else None
            self._timers_changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(pause):
                    await self._timers_changed.wait()
