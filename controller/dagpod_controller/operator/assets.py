"""Publishes the updates of assets, and tells the Dags that are scheduled on them."""

import asyncio
from collections.abc import Callable, Iterable
from weakref import WeakValueDictionary

from dagpod_controller.api.base import Json
from dagpod_controller.api.run import AssetEventRef
from dagpod_controller.cluster.interface import DAGS, RUNS, Key
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.assets import AssetLog, Producer, read_asset, write_asset
from dagpod_controller.store.root import NamespaceStore
from dagpod_controller.store.summary import history_id_of


def _consumed(dag: Json | None) -> set[str]:
    rule = (dag or {}).get("spec", {}).get("assets") or {}
    return {*rule.get("all", ()), *rule.get("any", ())}


def _latest_of(log: AssetLog) -> AssetEventRef | None:
    newest = next(iter(log.updates), None)
    return AssetEventRef(uri=log.uri, sequence=newest.sequence, time=newest.time) if newest else None


class Assets:
    """The only writer of the logs, so it can remember each one's latest update and nothing has to poll."""

    def __init__(self, shared: Shared) -> None:
        self.on_update: Callable[[Key], None] = lambda dag: None
        """Called with each Dag that is scheduled on an asset that was updated."""
        self._shared = shared
        self._consumers: dict[tuple[str, str], dict[Key, None]] = {}
        self._latest: dict[tuple[NamespaceStore, str], AssetEventRef | None] = {}
        self._locks: WeakValueDictionary[tuple[NamespaceStore, str], asyncio.Lock] = WeakValueDictionary()
        shared.cache.subscribe(DAGS, self._index_consumer)

    async def run(self) -> None:
        await asyncio.Event().wait()

    async def publish(self, run: Json, task: str, attempt: int, uris: Iterable[str]) -> None:
        """Safe to repeat for as long as the run's `status.assetUpdates` lists the task and attempt."""
        namespace = run["metadata"]["namespace"]
        store = await self._shared.store_of(run)
        producer = Producer(
            dag_name=run["spec"]["dagName"],
            run_name=run["metadata"]["name"],
            history_id=history_id_of(run),
            task=task,
            attempt=attempt,
        )
        for uri in uris:
            async with self._locks.setdefault((store, uri), asyncio.Lock()):
                # A write that fails may have happened all the same.
                self._latest.pop((store, uri), None)
                old = await read_asset(store, uri)
                new = old.appended(producer, self._shared.clock(), lambda p: self._is_pending(namespace, p))
                if new is not old:
                    await write_asset(store, new)
            for consumer in self._consumers.get((namespace, uri), ()):
                self.on_update(consumer)

    async def latest(self, dag: Json, uri: str) -> AssetEventRef | None:
        """The latest update of an asset in a Dag's namespace."""
        store = await self._shared.store_of(dag)
        async with self._locks.setdefault((store, uri), asyncio.Lock()):
            if (store, uri) not in self._latest:
                self._latest[store, uri] = _latest_of(await read_asset(store, uri))
            return self._latest[store, uri]

    def _is_pending(self, namespace: str, producer: Producer) -> bool:
        run = self._shared.cache.get(RUNS, Key(namespace, producer.run_name)) or {}
        return any(
            update["task"] == producer.task for update in run.get("status", {}).get("assetUpdates", ())
        )

    def _index_consumer(self, key: Key, old: Json | None, new: Json | None) -> None:
        before, after = _consumed(old), _consumed(new)
        for uri in before - after:
            del self._consumers[key.namespace, uri][key]
            if not self._consumers[key.namespace, uri]:
                del self._consumers[key.namespace, uri]
        for uri in after - before:
            self._consumers.setdefault((key.namespace, uri), {})[key] = None
