"""Sees each pod out: stops it if it still works, keeps its log, deletes it and releases its finalizer.

Only a run's own pass knows that an attempt is over and recorded, so a pod is touched only once it is retired.
"""

import asyncio
from contextlib import suppress
from datetime import datetime, timedelta

from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import PODS, Cluster, Key, NotFound, key_of
from dagpod_controller.operator import pod_state
from dagpod_controller.operator.pod_logs import copy_log
from dagpod_controller.operator.pod_spec import FINALIZER
from dagpod_controller.operator.pod_state import Stage
from dagpod_controller.operator.shared import Shared
from dagpod_controller.operator.ticket import Ticket, attempt_store, ticket_of
from dagpod_controller.store.attempts import AttemptStore

_BACKLOG = 300
_WORKERS = 4
"""More workers would delay the creation of pods at the API server."""
_EXIT_AFTER_REPORT = timedelta(seconds=30)
_LOG_PATIENCE = timedelta(minutes=5)
"""A pod whose log cannot be stored is released all the same after this long, so that no deletion hangs."""


async def release(cluster: Cluster, pod: Json) -> None:
    """Removes our finalizer, and leaves those of others."""
    metadata = pod["metadata"]
    if FINALIZER in (finalizers := metadata.get("finalizers") or []):
        others = [finalizer for finalizer in finalizers if finalizer != FINALIZER]
        guard = {"resourceVersion": metadata["resourceVersion"]} if others else {"uid": metadata["uid"]}
        # Nobody applies a pod on its way out, and tracking who wrote its fields is much of a write's cost.
        patch: Json = guard | {"finalizers": others or None, "managedFields": [{}]}
        await cluster.patch_metadata(PODS, key_of(pod), patch)


class Janitor:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._queue = shared.queue("pods", self._reconcile, workers=_WORKERS)
        self._retired: dict[str, datetime] = {}
        self._reported: set[Ticket] = set()
        self._released: set[str] = set()
        self._copies: dict[str, asyncio.Task[bool]] = {}
        shared.cache.subscribe(PODS, self._pod_changed)

    async def run(self) -> None:
        try:
            await self._queue.run()
        finally:
            for copy in self._copies.values():
                copy.cancel()

    async def catch_up(self, run: Key) -> None:
        """Whoever creates pods waits here, so that finished ones cannot pile up."""
        while self._is_behind(run):  # noqa: ASYNC110
            await asyncio.sleep(0.02)

    def _is_behind(self, run: Key) -> bool:
        """A run's own retired pods count twice, so it waits early enough to leave room for its neighbours."""
        backlog, pods = self._queue.backlog(run.namespace), self._shared.cache.pods_of(run).values()
        own = (pod["metadata"]["uid"] in self._retired for pod in pods)
        return backlog > _BACKLOG // 2 and backlog + sum(own) > _BACKLOG

    def retire(self, pod: Json) -> None:
        if pod["metadata"]["uid"] not in self._retired:
            self._retired[pod["metadata"]["uid"]] = self._shared.clock()
            self._queue.add(key_of(pod))

    def note_report(self, ticket: Ticket) -> None:
        """The attempt's work has ended and its log is in, though the kubelet will not say so for a while."""
        if self._shared.cache.get(PODS, ticket.pod):
            self._reported.add(ticket)

    def is_harmless(self, pod: Json) -> bool:
        """Whether it is retired and has reported, so that nothing that happens to it matters to its run."""
        return pod["metadata"]["uid"] in self._retired and ticket_of(pod) in self._reported

    def may_be_working(self, pod: Json, now: datetime) -> bool:
        return ticket_of(pod) not in self._reported and pod_state.stage_of(pod, now) != Stage.OVER

    def _pod_changed(self, key: Key, old: Json | None, new: Json | None) -> None:
        if new is None:
            assert old
            uid = old["metadata"]["uid"]
            self._retired.pop(uid, None)
            self._released.discard(uid)
            self._copies.pop(uid, None)
            self._reported.discard(ticket_of(old))
        elif ticket_of(new) and (new["metadata"]["uid"] in self._retired or pod_state.is_container_task(new)):
            self._queue.add(key)

    async def _reconcile(self, key: Key) -> datetime | None:
        pod, now = self._shared.cache.get(PODS, key), self._shared.clock()
        if pod is None or (uid := pod["metadata"]["uid"]) in self._released:
            return None
        stage, retired = pod_state.stage_of(pod, now), self._retired.get(uid)
        copied = self._copy_log(pod, stage) or (retired is not None and now > retired + _LOG_PATIENCE)
        if retired is None:
            return None
        with suppress(NotFound):
            if stage == Stage.DYING:
                return pod_state.given_up_at(pod)
            if stage != Stage.OVER:
                if ticket_of(pod) in self._reported and now < retired + _EXIT_AFTER_REPORT:
                    return retired + _EXIT_AFTER_REPORT
                await self._shared.cluster.delete(PODS, key, uid=uid)
            elif not copied:
                return retired + _LOG_PATIENCE + timedelta(seconds=1)
            else:
                await self._remove(pod, now)
        return None

    async def _remove(self, pod: Json, now: datetime) -> None:
        cluster, uid, given_up = self._shared.cluster, pod["metadata"]["uid"], pod_state.given_up_at(pod)
        # Deleting first costs etcd two writes, not three. Beside others' finalizers, `release` needs the
        # version that we know.
        if not (deletes_first := pod["metadata"].get("finalizers") == [FINALIZER]):
            await release(cluster, pod)
        # Only a dead node's pod is forced out: a live kubelet still has sidecars to stop and volumes to
        # unmount.
        if given_up is None or given_up <= now:
            await cluster.delete(PODS, key_of(pod), uid=uid, grace_seconds=0 if given_up else None)
        if deletes_first:
            await release(cluster, pod)
        if self._shared.cache.get(PODS, key_of(pod)):
            self._released.add(uid)

    def _copy_log(self, pod: Json, stage: Stage) -> bool:
        """Returns whether the store has all of the log that it will get.

        A container task is followed from its start. A runtime uploads its own, unless it died.
        """
        uid = pod["metadata"]["uid"]
        if uid not in self._copies:
            died = (
                stage == Stage.OVER and ticket_of(pod) not in self._reported and not pod_state.report_of(pod)
            )
            if not (pod_state.started_at(pod) and (died or pod_state.is_container_task(pod))):
                return True
            self._copies[uid] = asyncio.create_task(self._keep_copying(pod))
            self._copies[uid].add_done_callback(lambda _: self._queue.add(key_of(pod)))
        return self._copies[uid].done()

    async def _keep_copying(self, first: Json) -> bool:
        """A stream can end while its container runs on, so only one that ends after the exit is the last."""
        key, uid, pause = key_of(first), first["metadata"]["uid"], 0.0
        while (pod := self._shared.cache.get(PODS, key)) and pod["metadata"]["uid"] == uid:
            over = pod_state.stage_of(pod, self._shared.clock()) == Stage.OVER
            whole = await copy_log(self._shared.cluster, key, lambda: self._store_of(first), follow=not over)
            if over and (whole or "deletionTimestamp" in pod["metadata"]):
                return whole
            await asyncio.sleep(pause := min(pause * 2 + 0.1, 5))
        return False

    async def _store_of(self, pod: Json) -> AttemptStore:
        ticket = ticket_of(pod)
        assert ticket
        return await attempt_store(self._shared, ticket)
