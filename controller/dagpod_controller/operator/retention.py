"""Deletes old runs from the store, with their logs and XComs, if `storeRetention` is set."""

from datetime import datetime, timedelta

from dagpod_controller.cluster.interface import RUNS, Key
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.blobs import each
from dagpod_controller.store.root import NamespaceStore
from dagpod_controller.store.summary import RunSummary, history_id_of

_INTERVAL = timedelta(hours=1)
_BATCH = 200


class Retention:
    """A run that is still in the cluster stays, however old. So does the audit log."""

    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._queue = shared.queue("retention", self._sweep, workers=1)

    async def run(self) -> None:
        self._queue.add(Key("", ""))
        await self._queue.run()

    async def _sweep(self, _: Key) -> datetime | None:
        if (retention := self._shared.settings.store_retention) is None:
            return None
        for uid in await self._shared.store.namespace_uids():
            await self._expire(self._shared.store.namespace(uid), self._shared.clock() - retention)
        return self._shared.clock() + _INTERVAL

    async def _expire(self, store: NamespaceStore, cutoff: datetime) -> None:
        namespace = await store.name()

        async def delete(run: RunSummary) -> None:
            live = self._shared.cache.get(RUNS, Key(namespace or run.namespace, run.name))
            if not (live and history_id_of(live) == run.history_id):
                await store.archive.delete(run)

        batch = []
        async for run in store.archive.created_before(cutoff):
            if (run.end_time or run.creation_time) < cutoff:
                batch.append(run)
            if len(batch) == _BATCH:
                await each(delete, batch)
                batch.clear()
        await each(delete, batch)
