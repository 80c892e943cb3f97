"""Two ways to wait: for an object to change, and for an outage to pass."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import count
from weakref import WeakValueDictionary

from dagpod_controller.cluster.interface import ClusterError, Key
from dagpod_controller.operator.queue import backoff
from dagpod_controller.store.errors import StoreError

log = logging.getLogger(__name__)


class Change(asyncio.Event):
    async def or_after(self, seconds: float | None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self.wait()


class Changes:
    """Ask for the `next` change before reading, and wait for it after, so that none slips between."""

    def __init__(self) -> None:
        self._awaited: WeakValueDictionary[Key, Change] = WeakValueDictionary()

    def next(self, key: Key) -> Change:
        return self._awaited.setdefault(key, Change())

    def announce(self, key: Key) -> None:
        if change := self._awaited.pop(key, None):
            change.set()


async def persist(
    work: Callable[[], Awaitable[None]], on_trouble: Callable[[Exception], None] | None = None
) -> None:
    """Repeats work that is safe to repeat, until it returns."""
    for failures in count(1):
        try:
            await work()
            return
        except Exception as error:
            log.warning("%s; trying again", error, exc_info=not isinstance(error, ClusterError | StoreError))
            if on_trouble and failures > 3:
                on_trouble(error)
        await asyncio.sleep(backoff(failures).total_seconds())
