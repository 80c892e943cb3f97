"""Copies each run to the store when it has finished, or when it is deleted before that."""

import asyncio
import logging
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from dagpod_controller.api.base import Json
from dagpod_controller.api.names import RESTORED_ANNOTATION
from dagpod_controller.api.run_status import FINISHED, MappedStatus, Phase
from dagpod_controller.cluster.interface import RUNS, Key, NotFound, key_of
from dagpod_controller.engine import mapping
from dagpod_controller.operator.archiver_definitions import DefinitionKeeper
from dagpod_controller.operator.audit import Auditor
from dagpod_controller.operator.pruner import Pruner
from dagpod_controller.operator.retention import Retention
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.archive import stamp_of
from dagpod_controller.store.blobs import each
from dagpod_controller.store.root import NamespaceStore
from dagpod_controller.store.summary import dates_of, history_id_of, is_finished

log = logging.getLogger(__name__)

_BODIES_HELD = 2_000
"""Of one Dag, while the store is away. Further runs are read from the cluster again in their turn."""


@dataclass
class _Run:
    """What is known of one DagRun object."""

    body: Json
    """As last seen. Once it is archived this is the cache's own, which lacks the tasks."""
    found_at_start: bool
    deleted: bool = False
    store: NamespaceStore | None = None
    archived: str | None = None
    """The stamp of the state that the archive holds."""


def _is_whole(run: Json) -> bool:
    return "tasks" in run.get("status", {})


def _dag_of(run: Json) -> Key:
    return Key(run["metadata"]["namespace"], run["spec"]["dagName"])


def _revision(run: Json) -> str | None:
    return run.get("status", {}).get("revision") or None


def _as_cancelled(run: Json, now: datetime) -> Json:
    """How a run that was deleted while active goes down in history."""
    time = now.strftime("%Y-%m-%dT%H:%M:%SZ")
    ending = {
        "phase": Phase.CANCELLED.value,
        "reason": "Deleted",
        "message": "The run was deleted",
        "endTime": time,
    }

    def stopped(task: Json) -> Json:
        if task["phase"] in FINISHED:
            return task
        if "mapped" in task:
            mapped = MappedStatus.model_validate(task["mapped"])
            rest = mapping.everything(mapped) & ~mapping.finished(mapped)
            task = task | {"mapped": mapping.close(mapped, rest, Phase.CANCELLED).to_json()}
        return {field: value for field, value in task.items() if field != "nextAttemptTime"} | ending

    status = run.get("status", {})
    conditions = [
        {"type": type_, "status": holds, "reason": "Deleted", "lastTransitionTime": time}
        for type_, holds in (("Finished", "True"), ("Succeeded", "False"), ("Reconciling", "False"))
    ]
    changes = {
        "historyId": history_id_of(run),
        "observedGeneration": run["metadata"]["generation"],
        "conditions": conditions + [old for old in status.get("conditions", []) if old["type"] == "SlaMet"],
        "tasks": {task_id: stopped(task) for task_id, task in status.get("tasks", {}).items()},
    }
    return run | {"spec": run["spec"] | {"cancel": True}, "status": status | ending | changes}


class Archiver:
    """All that keeps history: the archive, the audit log, pruning and retention."""

    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._runs: dict[str, _Run] = {}
        self._due: dict[Key, dict[str, _Run]] = defaultdict(dict)
        self._definitions = DefinitionKeeper(shared)
        self._queue = shared.queue("archive", self._reconcile, workers=4)
        self._pruner = Pruner(shared, self._is_archived)
        self._others = Auditor(shared), Retention(shared)
        self._started = False
        shared.cache.subscribe(RUNS, self._observe)

    async def run(self) -> None:
        self._started = True
        async with asyncio.TaskGroup() as tasks:
            for part in (self._queue, self._pruner, *self._others):
                tasks.create_task(part.run())

    def _observe(self, key: Key, old: Json | None, new: Json | None) -> None:
        body = new or old
        assert body
        uid = body["metadata"]["uid"]
        run = self._runs.setdefault(uid, _Run(body, found_at_start=not self._started))
        if new is None:
            self._runs.pop(uid).deleted = True
        else:
            has_room = self._started and len(self._due.get(_dag_of(new), ())) < _BODIES_HELD
            run.body = new if has_room else self._shared.cache.get(RUNS, key) or new
        # A new run has to learn its store now: later, its namespace may be another of the same name.
        if new is None or old is None or is_finished(new) or _revision(new) != _revision(old):
            self._add(run)

    def _add(self, run: _Run) -> None:
        dag = _dag_of(run.body)
        self._due[dag][run.body["metadata"]["uid"]] = run
        self._queue.add(dag)

    async def _reconcile(self, dag: Key) -> None:
        runs = self._due.pop(dag, {})
        failures: list[Exception] = []

        async def archive(uid: str) -> None:
            try:
                await self._archive(runs[uid])
                del runs[uid]
            except Exception as error:  # One bad run must not hold up the Dag's others.
                failures.append(error)

        try:
            await self._recognize([run for run in runs.values() if run.found_at_start and not run.store])
            await each(archive, list(runs))
        finally:
            if runs:
                self._due[dag] = runs | self._due[dag]
            self._pruner.add(dag)
        if failures:
            raise failures[0]

    async def _recognize(self, runs: list[_Run]) -> None:
        """Finds out which of one Dag's runs were archived before a restart, with one listing for them all."""
        if finished := [run for run in runs if is_finished(run.body) and not run.deleted]:
            store = await self._shared.store_of(finished[0].body)
            since = min(dates_of(run.body)[0] for run in finished)
            stamps = await store.archive.stamps(finished[0].body["spec"]["dagName"], since)
            for run in finished:
                if (stamp := stamp_of(run.body)) in stamps:
                    run.store, run.archived = store, stamp

    async def _archive(self, run: _Run) -> None:
        if run.archived != stamp_of(run.body):
            try:
                store = run.store = run.store or await self._shared.store_of(run.body)
            except NotFound:
                log.info("the run %s went with its namespace before it was archived", key_of(run.body))
                return
            if revision := _revision(run.body):
                await self._definitions.keep(store, Key(run.body["metadata"]["namespace"], revision))
            if final := await self._final_state(run, store):
                await store.archive.put(final, None)
                run.archived = stamp_of(final)
        cached = self._shared.cache.get(RUNS, key_of(run.body))
        if cached and run.archived == stamp_of(cached) == stamp_of(run.body):
            run.body = cached

    async def _final_state(self, run: _Run, store: NamespaceStore) -> Json | None:
        body, status = run.body, run.body.get("status", {})
        if not run.deleted:
            if is_finished(body) and not _is_whole(body):
                return await self._read_again(body)
            return body if is_finished(body) else None
        if RESTORED_ANNOTATION in body["metadata"].get("annotations", {}) and not _is_whole(body):
            return None  # The archive knows more than this does.
        if status.get("phase") not in FINISHED:
            return _as_cancelled(body, self._shared.clock())
        if not _is_whole(body) and (earlier := await store.archive.get(history_id_of(body))):
            return body | {part: earlier.get(part, {}) | body[part] for part in ("spec", "status")}
        return body

    async def _read_again(self, run: Json) -> Json | None:
        """None if it has changed since: that change is on its way to us."""
        try:
            whole = await self._shared.cluster.get(RUNS, key_of(run))
        except NotFound:
            return None
        return whole if stamp_of(whole) == stamp_of(run) else None

    async def _is_archived(self, body: Json) -> bool:
        """Asks the store itself, since a deletion cannot be undone."""
        run = self._runs.get(body["metadata"]["uid"])
        if not (run and run.store and run.archived == stamp_of(body)):
            return False
        # A leader that had lost its Lease may have written an earlier state over this one.
        kept = await run.store.archive.get(history_id_of(body))
        if kept and stamp_of(kept) == run.archived and await run.store.archive.holds(body):
            return True
        run.archived = None
        self._add(run)
        return False
