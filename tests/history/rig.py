"""The archiver and the reader with no engine beside them, so that a test sets each run's status."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from dagpod_controller.api.base import Json
from dagpod_controller.client import Client
from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import CUSTOM_KINDS, NAMESPACES, PODS, RUNS, Key, key_of
from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.operator.archiver import Archiver
from dagpod_controller.operator.cache import Cache
from dagpod_controller.operator.events import EventRecorder
from dagpod_controller.operator.identity import Identity
from dagpod_controller.operator.queue import Reconcile, WorkQueue
from dagpod_controller.operator.reader_api import ReaderApi
from dagpod_controller.operator.settings import Settings
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.root import NamespaceStore, Store
from tests.history.bodies import START, settled
from tests.history.calls import Calls
from tests.support.waiting import eventually


class Clock:
    def __init__(self) -> None:
        self._ahead = timedelta()

    def __call__(self) -> datetime:
        return datetime.now(UTC) + self._ahead

    def skip(self, **duration: float) -> None:
        self._ahead += timedelta(**duration)


@dataclass(frozen=True)
class _Paced(Shared):
    """Knows when each key of each queue wants its next pass. None stands for a pass that goes on."""

    wakes: dict[tuple[WorkQueue, Key], datetime | None] = field(default_factory=dict)

    def queue(self, name: str, reconcile: Reconcile, workers: int = 8) -> WorkQueue:
        async def watched(key: Key) -> datetime | None:
            self.wakes[queue, key], wake = None, self.clock() + timedelta(seconds=1)
            try:
                return (wake := await reconcile(key))
            finally:
                self.wakes[queue, key] = wake or datetime.max.replace(tzinfo=UTC)

        return (queue := super().queue(name, watched, workers))

    def is_busy(self) -> bool:
        """Also starts the passes that are due, since a queue is slow to notice that its clock jumped."""
        for (queue, key), wake in self.wakes.items():
            if wake and wake <= self.clock():
                queue.add(key)
        return None in self.wakes.values() or any(map(len, self.queues))


class Rig:
    def __init__(self, cluster: MemoryCluster, store: Store, clock: Clock) -> None:
        self.cluster = cluster
        self.store = store
        self.clock = clock
        self.calls = Calls(store)
        self.client = Client(cluster, "default", actor="tester", clock=clock)
        self.deaf = False
        """Whether the cache misses what happens, as behind a slow watch."""

    @asynccontextmanager
    async def running(self, **settings) -> AsyncIterator[Shared]:
        chosen = Settings(**{"store_url": self.store.url, "local": True} | settings)
        events = EventRecorder(self.cluster, self.clock)
        self.shared = shared = _Paced(chosen, self.cluster, Cache(), self.store, self.clock, events)
        await (identity := Identity()).load(self.cluster, chosen)
        parts = Archiver(shared), ReaderApi(shared, identity)

        def watch(kind, change) -> None:
            if kind in (*CUSTOM_KINDS, PODS) and not self.deaf:
                shared.cache.observe(kind, change)

        async with AsyncExitStack() as stack:
            stack.callback(self.cluster.subscribe(watch))
            for part in parts:
                await stack.enter_async_context(in_background(part.run()))
            await self.idle()
            yield shared

    async def idle(self) -> None:
        """Waits until no queue has had work for a moment."""
        quiet = 0
        while quiet < 5:
            await asyncio.sleep(0.005)
            quiet = 0 if self.shared.is_busy() else quiet + 1

    async def skip(self, **duration: float) -> None:
        """Moves the clock on, and lets all happen that is due by then."""
        await self.idle()
        self.clock.skip(**duration)
        await self.idle()

    async def namespace_store(self, name: str = "default") -> NamespaceStore:
        return self.store.namespace((await self.cluster.get(NAMESPACES, Key("", name)))["metadata"]["uid"])

    async def start(self, name: str, *, dag: str = "etl", namespace: str = "default", **spec) -> Json:
        metadata = {"name": name, "namespace": namespace}
        return await self.cluster.create(RUNS, {"metadata": metadata, "spec": {"dagName": dag} | spec})

    async def set_status(self, run: Json, status: Json) -> Json:
        await self.cluster.replace_status(RUNS, key_of(run), run["metadata"]["resourceVersion"], status)
        return await self.cluster.get(RUNS, key_of(run))

    async def finish(self, run: Json, date: datetime = START, phase: str = "Succeeded", **status) -> Json:
        metadata = run["metadata"]
        return await self.set_status(
            run, settled(metadata["uid"], date, self.clock(), phase, metadata["generation"], **status)
        )

    async def finished(self, name: str, date: datetime = START, phase: str = "Succeeded", **spec) -> Json:
        return await self.finish(await self.start(name, **spec), date, phase)

    async def live(self) -> list[str]:
        return [run["metadata"]["name"] for run in (await self.cluster.list(RUNS, None)).items]

    async def archived(self, name: str) -> Json:
        archive = (await self.namespace_store()).archive
        return await eventually(lambda: archive.named(name))
