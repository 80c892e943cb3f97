"""The real controller, behind a network that loses things, in a process that can die at any request."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from aiohttp import web

from dagpod_controller.cluster.interface import (
    PODS,
    Change,
    Cluster,
    Conflict,
    Key,
    Kind,
    QuotaExceeded,
    Unavailable,
)
from dagpod_controller.operator.controller import Controller
from dagpod_controller.operator.resync import WATCHED
from dagpod_controller.operator.settings import Settings
from dagpod_controller.store.blobs import Blobs
from dagpod_controller.store.errors import StoreError
from dagpod_controller.store.root import Store
from tests.simulation.loop import Process
from tests.simulation.world import World

_LATEST_ARRIVAL = 1.0
"""A request that its sender did not outlive still lands, but before the next controller starts."""


class Replica:
    def __init__(self, world: World, settings: Settings) -> None:
        self.process = Process()
        self._world = world
        store = Store(settings.store_url)
        store.blobs = _FaultyBlobs(world, self)
        self.controller = Controller(
            settings, cast(Cluster, _FaultyCluster(world, self)), store, world.loop.now
        )
        self._unsubscribe = world.cluster.subscribe(self._watch)
        self.process.start(self._run())

    def kill(self) -> None:
        if self.process.alive:
            self._unsubscribe()
            self.process.kill()

    async def request(self, effect: Callable[[], Awaitable[Any]], error: Exception | None = None) -> Any:
        """With an `error`, the effect happens and the reply is lost."""
        world = self._world
        if not self.process.alive:
            raise asyncio.CancelledError
        if world.strikes("crash"):
            world.loop.call_later(world.dice.choice([0, 0.002, 0.01]), self.kill)
        if world.strikes("slow request"):
            # Nothing calls back a request that is on its way.
            result = await asyncio.shield(world.start(self._late(effect)))
            if isinstance(result, Exception):
                raise result
        else:
            result = await effect()
            await world.pause(0.004)
        if error:
            raise error
        return result

    async def _late(self, effect: Callable[[], Awaitable[Any]]) -> Any:
        await self._world.pause(_LATEST_ARRIVAL)
        try:
            return await effect()
        except Exception as error:
            return error
        finally:
            await self._world.pause(_LATEST_ARRIVAL)

    async def _run(self) -> None:
        try:
            with suppress(StoreError):  # It exits if it cannot check its store, and is started again.
                await self.controller.run(listen=False)
        finally:
            self.kill()

    def _watch(self, kind: Kind, change: Change) -> None:
        world = self._world
        if kind not in WATCHED or world.has("silent watch") or world.strikes("dropped event"):
            return
        for _ in range(1 + world.strikes("repeated event")):
            delay = world.dice.uniform(0, 6 if world.strikes("stale event") else 0.004)
            world.loop.call_later(delay, self._deliver, kind, change, context=self.process.context.copy())

    def _deliver(self, kind: Kind, change: Change) -> None:
        if self.process.alive:
            self.controller.shared.cache.observe(kind, change)


class _FaultyCluster:
    def __init__(self, world: World, replica: Replica) -> None:
        self._world = world
        self._replica = replica

    def __getattr__(self, verb: str) -> Callable[..., Awaitable[Any]]:
        return partial(self._call, verb)

    async def _call(self, verb: str, kind: Kind, *arguments: Any, **options: Any) -> Any:
        world, makes_pod = self._world, (verb, kind) == ("create", PODS)
        if world.has("API outage") or world.strikes("lost request"):
            raise Unavailable("no answer")
        if (makes_pod or verb == "replace_status") and world.strikes("conflict"):
            raise Conflict("the object has been modified")
        if makes_pod and world.strikes("quota"):
            raise QuotaExceeded("exceeded quota")
        effect = partial(getattr(world.cluster, verb), kind, *arguments, **options)
        return await self._replica.request(
            effect, Unavailable("no reply") if world.strikes("lost reply") else None
        )

    async def pod_log(self, key: Key, container: str, **options: bool) -> AsyncIterator[bytes]:
        await self._call("get", PODS, key)
        async for chunk in self._world.cluster.pod_log(key, container, **options):
            yield chunk


class _FaultyBlobs(Blobs):
    def __init__(self, world: World, replica: Replica) -> None:
        super().__init__(world.store.blobs.medium)
        self._world = world
        self._replica = replica

    async def _call(self, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        if self._world.has("store outage"):
            raise StoreError("the store is away")
        error = StoreError("the store did not reply") if self._world.strikes("store error") else None
        return await self._replica.request(partial(super()._call, function, *arguments, **options), error)


@dataclass
class Call:
    """As much of an HTTP request as the task API reads."""

    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes

    @property
    def content(self) -> "Call":
        return self

    @property
    def content_length(self) -> int:
        return len(self.body)

    async def readexactly(self, size: int) -> bytes:
        return self.body[:size]


class Deployment:
    """Keeps a controller running, and is the Service in front of it."""

    def __init__(self, world: World, settings: Settings) -> None:
        self._world = world
        self._settings = settings
        self._replicas: list[Replica] = []

    async def run(self) -> None:
        world = self._world
        while True:
            if not self._replicas or not self._replicas[-1].process.alive:
                await asyncio.sleep(_LATEST_ARRIVAL + world.dice.choice([0, 0, 0, 10]))
                self._start()
            elif world.strikes("second leader"):
                world.loop.call_later(world.dice.uniform(1, 10), self._replicas[-1].kill)
                self._start()
            await asyncio.sleep(1 if world.stormy else 10)

    async def call(self, call: Call) -> tuple[int, bytes]:
        """The status and the body. No answer counts as a 503."""
        world = self._world
        ready = [
            replica
            for replica in self._replicas
            if replica.process.alive and replica.controller.ready.is_set()
        ]
        if not ready or world.strikes("lost call"):
            return 503, b""
        replica = world.dice.choice(ready)
        handling = replica.process.start(_handle(replica.controller, call))
        await asyncio.wait([handling], timeout=60)
        if not handling.done() or handling.cancelled() or world.strikes("lost answer"):
            return 503, b""
        return handling.result()

    def _start(self) -> None:
        self._world.trace("a controller starts")
        self._replicas = [replica for replica in self._replicas if replica.process.alive]
        self._replicas.append(Replica(self._world, self._settings))


async def _handle(controller: Controller, call: Call) -> tuple[int, bytes]:
    try:
        response = await controller.task_api.handle(cast(web.BaseRequest, call))
    except web.HTTPException as refusal:
        return refusal.status, b""
    return response.status, cast(bytes, response.body)
