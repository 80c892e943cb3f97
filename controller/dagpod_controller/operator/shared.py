"""What the parts of the controller have in common, and what makes something a part."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import NAMESPACES, Cluster, Key
from dagpod_controller.engine.notices import Notice
from dagpod_controller.operator.cache import Cache
from dagpod_controller.operator.events import EventRecorder
from dagpod_controller.operator.fresh_reads import FreshReads
from dagpod_controller.operator.intake import Intake
from dagpod_controller.operator.queue import Clock, Reconcile, WorkQueue
from dagpod_controller.operator.recent import Recent
from dagpod_controller.operator.settings import Settings
from dagpod_controller.store.root import NamespaceStore, Store

_REMEMBERED_OBJECTS = 10_000


class Part(Protocol):
    """Built as `Part(shared)` while the cache is empty, so that its subscriptions see every object."""

    async def run(self) -> None:
        """Starts once the Lease is held and the cache is full, and runs until it is cancelled."""


@dataclass(frozen=True)
class Shared:
    settings: Settings
    cluster: Cluster
    cache: Cache
    store: Store
    clock: Clock
    events: EventRecorder
    notice_listeners: list[Callable[[Key, Notice], None]] = field(default_factory=list)
    """Each is told the Dag's key and what happened in one of its runs, once that is recorded."""
    intake: Intake = field(default_factory=Intake)
    queues: list[WorkQueue] = field(default_factory=list)
    _namespace_uids: Recent[str, str] = field(default_factory=lambda: Recent(_REMEMBERED_OBJECTS))

    @cached_property
    def fresh(self) -> FreshReads:
        return FreshReads(self.cluster)

    def queue(self, name: str, reconcile: Reconcile, workers: int = 8) -> WorkQueue:
        self.queues.append(WorkQueue(name, reconcile, self.clock, workers))
        return self.queues[-1]

    async def store_of(self, body: Json) -> NamespaceStore:
        """The part of the store that belongs to an object's namespace.

        The namespace's UID is remembered by object and not by name: a namespace that is made again under
        the same name belongs to somebody else.
        """
        metadata = body["metadata"]
        if (uid := self._namespace_uids.get(metadata["uid"])) is None:
            namespace = await self.fresh.get(NAMESPACES, Key("", metadata["namespace"]))
            uid = self._namespace_uids.put(metadata["uid"], namespace["metadata"]["uid"])
        return self.store.namespace(uid)
