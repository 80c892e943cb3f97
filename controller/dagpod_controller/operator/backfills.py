"""Carries out DagBackfills, a few dates at a time.

A date is first recorded in `status.active`, with the cursor moved past it. The next pass creates or clears
its run. So a restart takes up no date twice, and the status always knows which runs are the backfill's.
"""

import asyncio
from datetime import datetime, timedelta
from itertools import islice
from typing import NamedTuple

from dagpod_controller.api.backfill import BackfillRun, BackfillSpec, BackfillStatus, DagBackfill
from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.dag_status import DagStatus
from dagpod_controller.api.run_status import FINISHED, Phase
from dagpod_controller.cluster.interface import BACKFILLS, DAGS, RUNS, Forbidden, Invalid, Key, key_of
from dagpod_controller.engine.backfill import (
    Obstacle,
    Outcome,
    action_for,
    check_backfill,
    dates_done,
    summarized,
    tallied,
    ticks_of,
)
from dagpod_controller.engine.checks import Problem, parse_resource
from dagpod_controller.engine.schedule_runs import dated_run_name, is_active
from dagpod_controller.engine.schedule_status import is_ready
from dagpod_controller.engine.timetable import ScheduleError, Timetable, timetable_of
from dagpod_controller.operator.backfills_runs import BackfillRuns
from dagpod_controller.operator.dags_runs import find_runs, write_status
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.errors import StoreError

_DATES_PER_PASS = 1_000
_RETRY_PAUSE = timedelta(seconds=5)


class _Course(NamedTuple):
    """A backfill's dates, as one generation of it and of its Dag have them."""

    basis: tuple[object, ...]
    timetable: Timetable
    total: int
    obstacle: Obstacle | None


def _is_over(backfill: Json) -> bool:
    """An edit reopens a backfill: it can extend the range, or take back a cancel."""
    return not is_active(backfill) or "deletionTimestamp" in backfill["metadata"]


def _dag_key(body: Json) -> Key:
    return Key(body["metadata"]["namespace"], body["spec"]["dagName"])


class Backfills:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._queue = shared.queue("backfills", self._reconcile, workers=4)
        self._open: dict[Key, dict[Key, None]] = {}
        """The unfinished backfills of each Dag."""
        self._courses: dict[Key, _Course] = {}
        shared.cache.subscribe(BACKFILLS, self._on_backfill)
        shared.cache.subscribe(DAGS, lambda key, old, new: self._wake(key))
        shared.cache.subscribe(RUNS, self._on_run)

    async def run(self) -> None:
        await self._queue.run()

    def _on_backfill(self, key: Key, old: Json | None, new: Json | None) -> None:
        if old and not _is_over(old):
            del self._open[_dag_key(old)][key]
            if not self._open[_dag_key(old)]:
                del self._open[_dag_key(old)]
        if new and not _is_over(new):
            self._open.setdefault(_dag_key(new), {})[key] = None
        self._queue.add(key)

    def _on_run(self, key: Key, old: Json | None, new: Json | None) -> None:
        if (run := new or old) and not (new and is_active(new)):
            self._wake(_dag_key(run))

    def _wake(self, dag: Key) -> None:
        for key in self._open.get(dag, ()):
            self._queue.add(key)

    async def _reconcile(self, key: Key) -> datetime | None:
        body = self._shared.cache.get(BACKFILLS, key)
        if body is None or _is_over(body):
            self._courses.pop(key, None)
            return None
        recorded = BackfillStatus.model_validate(body.get("status", {}))
        status, cancel, wake = recorded, bool(body["spec"].get("cancel")), None
        backfill, problems = parse_resource(DagBackfill, body)
        try:
            status, obstacle = (
                await self._advance(body, backfill) if backfill else (status, _invalid(problems))
            )
        except (Forbidden, Invalid, StoreError) as error:
            obstacle = Obstacle(
                "StoreUnavailable" if isinstance(error, StoreError) else "RunRefused", str(error)
            )
            wake = self._shared.clock() + _RETRY_PAUSE
        generation, now = body["metadata"]["generation"], self._shared.clock()
        status = summarized(status, cancel=cancel, obstacle=obstacle, generation=generation, now=now)
        if status != recorded:
            await write_status(self._shared, BACKFILLS, body, status.to_json())
        if status.reason != recorded.reason and (obstacle or status.phase in FINISHED):
            warning = status.phase not in (Phase.SUCCEEDED, Phase.CANCELLED)
            self._shared.events.record(body, status.reason or "", status.message or "", warning=warning)
        return wake

    async def _advance(self, body: Json, backfill: DagBackfill) -> tuple[BackfillStatus, Obstacle | None]:
        runs, spec, status = BackfillRuns(self._shared, body, backfill), backfill.spec, backfill.status
        dag = self._shared.cache.get(DAGS, _dag_key(body))
        if dag is None or not _can_run(dag):
            fates = [await runs.follow(entry) if entry.started else entry for entry in status.active]
            if dag is None:
                fates = ["failed" if isinstance(f, BackfillRun) and not f.started else f for f in fates]
            return tallied(status, fates), _wait_for(spec, dag)
        began = status.start_time or self._shared.clock()
        course = await self._course(body, backfill, dag, began)
        fates = []
        for entry in status.active:
            fate = entry if entry.started else await runs.start(entry, dag, course.timetable)
            fates.append(await runs.follow(fate) if isinstance(fate, BackfillRun) else fate)
        status = tallied(status, fates)
        if course.obstacle is None and not spec.cancel:
            status = status.model_copy(update={"start_time": began, "total": course.total})
            status = await self._take_up(dag, course.timetable, spec, status, began)
        return status, course.obstacle

    async def _course(self, body: Json, backfill: DagBackfill, dag: Json, began: datetime) -> _Course:
        key, status = key_of(body), backfill.status
        basis = (began, *(b["metadata"][field] for b in (body, dag) for field in ("uid", "generation")))
        if key not in self._courses or self._courses[key].basis != basis:
            dag_spec = DagSpec.model_validate(dag["spec"])
            timetable = timetable_of(dag_spec)
            total, obstacle = dates_done(status) + len(status.active), None
            try:
                check_backfill(dag_spec, backfill.spec, began)
                for _ in ticks_of(timetable, backfill.spec, began, status.cursor):
                    if (total := total + 1) % _DATES_PER_PASS == 0:
                        await asyncio.sleep(0)
            except ScheduleError as error:
                obstacle = _invalid([Problem((error.field,), error.message)])
            self._courses[key] = _Course(basis, timetable, total, obstacle)
        return self._courses[key]

    async def _take_up(
        self, dag: Json, timetable: Timetable, spec: BackfillSpec, status: BackfillStatus, began: datetime
    ) -> BackfillStatus:
        """Fills the room among the active runs. Where most dates are skipped, it looks further each time."""
        ticks = ticks_of(timetable, spec, began, status.cursor)
        fates: list[BackfillRun | Outcome] = [*status.active]
        room, cursor, seen = spec.max_active_runs - len(status.active), status.cursor, 0
        while room > 0 and seen < _DATES_PER_PASS:
            if not (dates := dict.fromkeys(tick.logical_date for tick in islice(ticks, max(room, seen)))):
                break
            seen += len(dates)
            existing = await find_runs(self._shared, dag, timetable.zone, dates)
            for cursor in dates:
                name, phase = existing.get(cursor) or (dated_run_name(spec.dag_name, cursor), None)
                if (action := action_for(spec.redo, phase)) == "Skip":
                    fates.append("skipped")
                    continue
                fates.append(BackfillRun(name=name, logical_date=cursor, redo=action == "Redo"))
                if (room := room - 1) == 0:
                    break
        return tallied(status, fates).model_copy(update={"cursor": cursor})


def _invalid(problems: list[Problem]) -> Obstacle:
    return Obstacle("InvalidBackfill", "; ".join(map(str, problems)), fatal=True)


def _can_run(dag: Json) -> bool:
    status = DagStatus.model_validate(dag.get("status", {}))
    return status.observed_generation == dag["metadata"]["generation"] and is_ready(status)


def _wait_for(spec: BackfillSpec, dag: Json | None) -> Obstacle | None:
    if dag is None:
        return Obstacle("DagNotFound", f"waiting for the Dag {spec.dag_name!r}, which does not exist")
    if dag.get("status", {}).get("observedGeneration") != dag["metadata"]["generation"]:
        return None
    return Obstacle("DagNotReady", f"waiting for the Dag {spec.dag_name!r}, which is not Ready")
