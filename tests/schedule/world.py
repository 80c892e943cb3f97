"""The real controller on a cluster of either kind, with a clock that a test moves and a way to restart it."""

import asyncio
import random
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import UTC, datetime, timedelta

from dagpod_controller.api.base import API_VERSION
from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import (
    BACKFILLS,
    CUSTOM_KINDS,
    DAGS,
    EVENTS,
    NAMESPACES,
    RUNS,
    Key,
    Unavailable,
)
from dagpod_controller.cluster.mirror import mirror
from dagpod_controller.operator.cache import is_settled
from dagpod_controller.operator.controller import Controller
from dagpod_controller.operator.settings import Settings
from dagpod_controller.store.root import Store
from tests.support.waiting import eventually

INSTANT = [{"id": "a", "empty": {}}]
TEN_MINUTES = [{"id": "a", "sensor": {"time": {"wait": "10m"}}}]


class Clock:
    """Runs like the real one, from wherever it is set."""

    def __init__(self):
        self._offset = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self._offset

    def set(self, moment):
        self._offset += (datetime.fromisoformat(f"{moment}Z") if isinstance(moment, str) else moment) - self()


class Link:
    """The controller's way to the cluster. It notes writes, and can lose them or their replies."""

    def __init__(self, cluster):
        self.writes = []
        self.loss = 0.0
        self.refuse = lambda kind: None
        self._cluster = cluster
        self._random = random.Random(0)

    def __getattr__(self, method):
        call = getattr(self._cluster, method)
        if method not in ("create", "patch", "replace_status"):
            return call

        async def write(kind, *arguments):
            self.refuse(kind)
            self._maybe_lose(kind)
            reply = await call(kind, *arguments)
            self.writes.append((method, kind))
            self._maybe_lose(kind)
            return reply

        return write

    def _maybe_lose(self, kind):
        if kind in CUSTOM_KINDS and self._random.random() < self.loss:
            raise Unavailable("the connection broke")


class World:
    def __init__(self, cluster, namespace, clock):
        self.cluster, self.namespace, self.clock = cluster, namespace, clock
        self.link = Link(cluster)
        self.store = Store("memory:///")
        self.settings = {}
        self.made = {}
        """Every run that there has been, by UID, as it was last seen."""
        self._running = AsyncExitStack()

    async def start(self):
        settings = Settings(
            namespace=self.namespace,
            watch_namespaces=[self.namespace],
            store_url=self.store.url,
            local=True,
            **self.settings,
        )
        self.controller = controller = Controller(settings, self.link, self.store, self.clock)

        async def feed(kind):
            async for change in mirror(self.cluster, kind, self.namespace):
                controller.shared.cache.observe(kind, change)

        for work in [*map(feed, CUSTOM_KINDS), controller.run()]:
            await self._running.enter_async_context(in_background(work))
        await controller.ready.wait()

    async def stop(self):
        await self._running.aclose()

    async def restart(self, at=None):
        await self.stop()
        if at:
            self.clock.set(at)
        await self.start()

    async def restart_until(self, done, seed=0):
        """Stops the controller again and again, each time after a few more writes, until `done` holds."""
        rng = random.Random(seed)
        async with asyncio.timeout(120):
            while not await done():
                goal, patience = len(self.link.writes) + rng.randint(1, 12), 100
                while len(self.link.writes) < goal and (patience := patience - 1):
                    await asyncio.sleep(0.002 if patience < 70 else 0)
                await self.restart()

    async def create(self, kind, name, **spec):
        metadata = {"name": name, "namespace": self.namespace}
        body = {"apiVersion": API_VERSION, "kind": kind.name, "metadata": metadata, "spec": spec}
        return await self.cluster.create(kind, body)

    async def dag(self, name="etl", tasks=INSTANT, **spec):
        await self.create(DAGS, name, tasks=tasks, **spec)
        return await self.observed(DAGS, name)

    async def backfill(self, start, end, name="refill", **spec):
        await self.create(BACKFILLS, name, **{"dagName": "etl", "startDate": start, "endDate": end, **spec})

    async def edit(self, kind, name, **spec):
        await self.cluster.patch(kind, Key(self.namespace, name), {"spec": spec})
        return await self.observed(kind, name)

    async def observed(self, kind, name):
        async def status():
            body = await self.cluster.get(kind, Key(self.namespace, name))
            return body["status"]["observedGeneration"] == body["metadata"]["generation"] and body["status"]

        return await eventually(status)

    async def status(self, kind, name):
        return (await self.cluster.get(kind, Key(self.namespace, name)))["status"]

    async def until(self, kind, name, **fields):
        """The status, once it has these values."""

        async def matching():
            status = await self.status(kind, name)
            assert {field: status.get(field) for field in fields} == fields, status
            return status

        return await eventually(matching, 60)

    def runs(self, dag="etl"):
        """In order of creation."""
        return [run for run in self.made.values() if run["spec"]["dagName"] == dag]

    def dates(self, dag="etl", form="%H:%M"):
        return [datetime.fromisoformat(run["spec"]["logicalDate"]).strftime(form) for run in self.runs(dag)]

    async def finished(self, count, dag="etl"):
        await eventually(lambda: sum(map(is_settled, self.runs(dag))) >= count, 60)
        assert len(self.runs(dag)) == count
        return self.runs(dag)

    async def pruned(self):
        """Moves the clock on until every run is in the archive only."""
        self.settings["keep_runs"] = 0
        await self.restart(self.clock() + timedelta(seconds=15))

        async def is_empty():
            return not (await self.cluster.list(RUNS, self.namespace)).items

        await eventually(is_empty, 60)

    async def archive(self):
        namespace = await self.cluster.get(NAMESPACES, Key("", self.namespace))
        return self.store.namespace(namespace["metadata"]["uid"])

    async def event(self, reason):
        async def find():
            events = (await self.cluster.list(EVENTS, self.namespace)).items
            return [event for event in events if event["reason"] == reason]

        return await eventually(find, 60)


@asynccontextmanager
async def running_world(cluster, namespace, clock):
    world = World(cluster, namespace, clock)

    async def note_runs():
        async for _, run in mirror(cluster, RUNS, namespace):
            world.made[run["metadata"]["uid"]] = run

    async with in_background(note_runs()):
        await world.start()
        try:
            yield world
        finally:
            await world.stop()
