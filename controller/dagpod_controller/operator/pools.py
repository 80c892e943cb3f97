"""Shows each DagPool's use in its status. Admission never reads it back."""

from datetime import datetime, timedelta

from dagpod_controller.api.pool import PoolStatus
from dagpod_controller.cluster.interface import POOLS, Key
from dagpod_controller.operator.admission import Admission
from dagpod_controller.operator.shared import Shared

_PACE = timedelta(seconds=1)


class Pools:
    def __init__(self, shared: Shared, admission: Admission) -> None:
        self._shared = shared
        self._admission = admission
        self._queue = shared.queue("pools", self._reconcile, workers=2)
        self._quiet_until: dict[Key, datetime] = {}
        shared.cache.subscribe(POOLS, lambda key, old, new: self._queue.add(key))
        admission.on_pool_change = self._queue.add

    async def run(self) -> None:
        await self._queue.run()

    async def _reconcile(self, key: Key) -> datetime | None:
        pool, now = self._shared.cache.get(POOLS, key), self._shared.clock()
        if now < (until := self._quiet_until.get(key, now)) <= now + _PACE:
            return until
        self._quiet_until.pop(key, None)
        used, waiting = self._admission.pool_use(key)
        status = PoolStatus(used=used, waiting=waiting).to_json()
        if pool and pool.get("status") != status:
            self._quiet_until[key] = now + _PACE
            await self._shared.cluster.replace_status(POOLS, key, pool["metadata"]["resourceVersion"], status)
        return None
