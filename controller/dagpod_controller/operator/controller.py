"""Puts the controller's parts together and runs them. Whoever runs it also feeds its cache."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from datetime import UTC, datetime

from dagpod_controller.cluster.interface import Cluster, Key, Kind
from dagpod_controller.operator.archiver import Archiver
from dagpod_controller.operator.assets import Assets
from dagpod_controller.operator.attendant import Attendant
from dagpod_controller.operator.backfills import Backfills
from dagpod_controller.operator.cache import Cache
from dagpod_controller.operator.dags import Dags
from dagpod_controller.operator.errands import Errands
from dagpod_controller.operator.events import EventRecorder
from dagpod_controller.operator.identity import Identity
from dagpod_controller.operator.janitor import Janitor
from dagpod_controller.operator.launcher import Launcher
from dagpod_controller.operator.live_run import LiveRun
from dagpod_controller.operator.other_runs import OtherRuns
from dagpod_controller.operator.podless import Podless
from dagpod_controller.operator.pools import Pools
from dagpod_controller.operator.queue import Clock
from dagpod_controller.operator.reader_api import ReaderApi
from dagpod_controller.operator.resync import Resync
from dagpod_controller.operator.revisions import Revisions
from dagpod_controller.operator.run_loader import RunLoader
from dagpod_controller.operator.runs import Runs
from dagpod_controller.operator.sandbox import Sandbox
from dagpod_controller.operator.settings import Settings
from dagpod_controller.operator.shared import Part, Shared
from dagpod_controller.operator.story import Story
from dagpod_controller.operator.task_api import TaskApi
from dagpod_controller.operator.task_reads import TaskReads
from dagpod_controller.operator.waiting import persist
from dagpod_controller.store.root import Store

_SERVICES = Kind("v1", "Service", "services")


def utc_now() -> datetime:
    return datetime.now(UTC)


class Controller:
    def __init__(self, settings: Settings, cluster: Cluster, store: Store, clock: Clock = utc_now) -> None:
        self.ready = asyncio.Event()
        self.shared = shared = Shared(settings, cluster, Cache(), store, clock, EventRecorder(cluster, clock))
        self.resync = Resync(shared)
        self.identity = Identity()
        self._sandbox = Sandbox()

        live: dict[Key, LiveRun] = {}
        revisions, other_runs, assets = Revisions(shared), OtherRuns(shared, live.get), Assets(shared)
        reads = TaskReads(shared, other_runs, self._sandbox)
        janitor, story = Janitor(shared), Story(shared)
        self._launcher = Launcher(shared, self.identity, reads, janitor)
        podless = Podless(shared, reads, other_runs, revisions)
        errands = Errands(Attendant(shared, self._launcher), podless, other_runs, assets)
        self._runs = Runs(shared, live, RunLoader(shared, revisions, self._sandbox), errands, janitor, story)
        self.task_api = TaskApi(shared, self.identity, reads, janitor, live.get)
        self._reader_api = ReaderApi(shared, self.identity)
        self.parts: list[Part] = [
            self._runs,
            janitor,
            story,
            Pools(shared, self._runs.admission),
            Dags(shared, assets),
            Backfills(shared),
            Archiver(shared),
            self.resync,
            shared.events,
        ]

    async def run(self, *, listen: bool = True) -> None:
        """Until it is cancelled. Only one controller may run on a cluster at a time.

        Without `listen` it opens no port, and pods have to call `task_api.handle`.
        """
        shared = self.shared
        await shared.store.check()
        await persist(lambda: self.identity.load(shared.cluster, shared.settings))
        await persist(self.resync.once)
        await self._runs.take_over()
        try:
            async with self._listening() if listen else nullcontext(), asyncio.TaskGroup() as tasks:
                for part in [*self.parts, self._reader_api] if listen else self.parts:
                    tasks.create_task(part.run())
                self.ready.set()
        finally:
            self.ready.clear()
            await self._sandbox.close()

    @asynccontextmanager
    async def _listening(self) -> AsyncIterator[None]:
        async with self.task_api.listening() as port:
            host = await self._task_api_host()
            self._launcher.task_api_url = (
                f"https://[{host}]:{port}" if ":" in host else f"https://{host}:{port}"
            )
            yield

    async def _task_api_host(self) -> str:
        """An address and not a name: looking one up would cost every task its time."""
        settings = self.shared.settings
        if settings.task_api_host or settings.local:
            return settings.task_api_host or settings.bind_address
        service = await self.shared.cluster.get(_SERVICES, Key(settings.namespace, settings.name))
        return str(service["spec"]["clusterIP"])
