"""Keeps each Dag's status, and makes the runs that its schedule and its assets call for.

A pass happens when a Dag changes, one of its runs finishes, one of its assets is updated or its timer fires.

A tick's run is created before the cursor is written, so that many Dags that are due together get their runs
first. That is safe because a date that has had a run, live or archived, never gets another. What a crash
would lose is written first: the time of an edit, and the updates that an asset run covers.
"""

import asyncio
import math
from contextlib import nullcontext
from dataclasses import dataclass
from datetime import datetime, timedelta

from dagpod_controller.api.base import Json
from dagpod_controller.api.dag_status import AssetRun, DagStatus, ScheduleCursor
from dagpod_controller.cluster.interface import DAGS, RUNS, Forbidden, Invalid, Key, key_of
from dagpod_controller.engine.assets import absorb, earned, spent
from dagpod_controller.engine.checks import parse_dag
from dagpod_controller.engine.schedule import Schedule, advance, decide, is_sla_exempt
from dagpod_controller.engine.schedule_runs import (
    asset_run_name,
    counts_toward_limit,
    dated_run_name,
    is_active,
)
from dagpod_controller.engine.schedule_status import Result, accepted, is_ready, refused, with_results
from dagpod_controller.engine.timetable import Tick, format_moment
from dagpod_controller.operator.assets import Assets
from dagpod_controller.operator.dags_runs import FoundRun, create_run, find_runs, live_runs, write_status
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.errors import StoreError

_WRITE_PAUSE = 1.0
"""Seconds between two writes of a Dag's status that only report progress."""
_ON_TIME = timedelta(seconds=10)
_AHEAD_OF_NEW_RUNS = timedelta(seconds=30)
"""Many ticks that are due together get their runs before any of those starts, for so long at most."""
_ARCHIVE_PATIENCE = 0.5
_TASKS_CHECKED_IN_PLACE = 100
"""A larger Dag is checked in a thread, so that it does not hold up the timers of the others."""


@dataclass(slots=True)
class _Memory:
    """What is kept of a Dag between passes. A restart loses nothing that matters."""

    noticed: datetime
    """When its latest generation was first seen."""
    schedule: Schedule | None = None
    """Of the generation that the status is about."""
    last_tick: Tick | None = None
    """The latest tick that got its run, which the status may not say yet."""
    tried: Tick | None = None
    warned: bool = False
    next_write: float = -math.inf
    write_planned: bool = False


def _created(dag: Json) -> datetime:
    return datetime.fromisoformat(dag["metadata"]["creationTimestamp"])


class Dags:
    def __init__(self, shared: Shared, assets: Assets) -> None:
        self._shared = shared
        self._assets = assets
        self._queue = shared.queue("dags", self._reconcile, workers=16)
        self._memories: dict[Key, _Memory] = {}
        self._results: dict[Key, dict[str, Result]] = {}
        """The latest result in each phase that is not in status yet. Its run may be pruned before it is."""
        self._started = shared.clock()
        assets.on_update = self._queue.add
        shared.cache.subscribe(DAGS, self._on_dag)
        shared.cache.subscribe(RUNS, self._on_run)

    async def run(self) -> None:
        self._started = self._shared.clock()
        await self._queue.run()

    def _on_dag(self, key: Key, old: Json | None, new: Json | None) -> None:
        if new is None:
            del self._memories[key]
        elif old is None:
            self._memories[key] = _Memory(noticed=self._shared.clock())
        elif old["metadata"]["generation"] != new["metadata"]["generation"]:
            self._memories[key].noticed = self._shared.clock()
        self._queue.add(key)

    def _on_run(self, key: Key, old: Json | None, new: Json | None) -> None:
        run = new or old
        if run is None or (new and is_active(new)) or (old and not is_active(old) and not new):
            return
        dag = Key(key.namespace, run["spec"]["dagName"])
        if new and (result := Result.of(new)):
            latest = self._results.setdefault(dag, {})
            latest[result.phase] = max(result, latest.get(result.phase, result))
        self._queue.add(dag)

    async def _reconcile(self, key: Key) -> datetime | None:
        dag = self._shared.cache.get(DAGS, key)
        if dag is None or "deletionTimestamp" in dag["metadata"]:
            self._results.pop(key, None)
            return None
        memory = self._memories[key]
        recorded = DagStatus.model_validate(dag.get("status", {}))
        status = _with_tick(recorded, memory.last_tick)
        if recorded.observed_generation != dag["metadata"]["generation"]:
            await self._adopt(dag, memory, status)
            return None
        wake = None
        if is_ready(status) and status.cursor:
            schedule = memory.schedule = memory.schedule or Schedule.of(dag["spec"], _created(dag))
            now = self._shared.clock()
            active = self._active_runs(key)
            unscheduled = sum(run["spec"].get("runType") != "Scheduled" for run in active)
            ticks, next_run_time, wake = decide(
                schedule, status.cursor, len(active), now, unscheduled=unscheduled
            )
            if ticks:
                just_due = now < ticks[0].run_after + _AHEAD_OF_NEW_RUNS
                with self._shared.intake.ahead(key.namespace) if just_due else nullcontext():
                    await self._make_scheduled_runs(dag, memory, schedule, status.cursor, ticks)
                self._queue.add(key)
                if next_run_time is None or next_run_time > now:
                    return wake
            status = _with_tick(status, memory.last_tick).model_copy(update={"next_run_time": next_run_time})
            status = await self._follow_assets(dag, memory, schedule, status)
        await self._record(dag, memory, recorded, status)
        return wake

    async def _adopt(self, dag: Json, memory: _Memory, status: DagStatus) -> None:
        """Checks a new generation of the spec. The verdict is in status from then on."""
        memory.schedule = None
        body = {field: value for field, value in dag.items() if field != "status"}
        large = len(dag.get("spec", {}).get("tasks", ())) > _TASKS_CHECKED_IN_PLACE
        _, problems = await asyncio.to_thread(parse_dag, body) if large else parse_dag(body)
        generation, now = dag["metadata"]["generation"], self._shared.clock()
        if problems:
            status = refused(status, problems, generation, now)
        else:
            schedule = Schedule.of(dag["spec"], _created(dag))
            status = accepted(status, schedule, generation, self._in_force_since(dag, memory), now)
        await write_status(self._shared, DAGS, dag, status.to_json())
        if problems:
            ready = status.conditions[0]
            self._shared.events.record(dag, ready.reason, ready.message, warning=True)

    def _in_force_since(self, dag: Json, memory: _Memory) -> datetime:
        """An edit counts from when it was seen. A creation has its own time, but only to the second."""
        seen_at_once = self._started < memory.noticed < _created(dag) + timedelta(seconds=1)
        if dag["metadata"]["generation"] > 1 or seen_at_once:
            return memory.noticed
        return min(_created(dag), memory.noticed)

    def _active_runs(self, key: Key) -> list[Json]:
        return list(filter(counts_toward_limit, self._shared.cache.runs_of(key).values()))

    async def _make_scheduled_runs(
        self, dag: Json, memory: _Memory, schedule: Schedule, cursor: ScheduleCursor, ticks: list[Tick]
    ) -> None:
        existing = await self._existing_runs(dag, memory, schedule, ticks)
        for tick in ticks:
            name = dated_run_name(dag["metadata"]["name"], tick.logical_date)
            if (other := existing.get(tick.logical_date)) is None:
                spec = {"runType": "Scheduled", **tick.to_json(), "slaExempt": is_sla_exempt(cursor, tick)}
                await self._create(dag, memory, name, spec)
            elif other.name != name:
                message = f"{format_moment(tick.logical_date)} has the run {other.name} already"
                self._shared.events.record(dag, "DateHasRun", message)
            memory.last_tick = tick

    async def _existing_runs(
        self, dag: Json, memory: _Memory, schedule: Schedule, ticks: list[Tick]
    ) -> dict[datetime, FoundRun]:
        """A tick that has just come due cannot have had its run, so it does not wait for a sick store."""
        first, zone = ticks[0], schedule.timetable.zone
        lately = max(self._started, self._shared.clock() - _ON_TIME)
        on_time = first.run_after > lately and first != memory.tried
        memory.tried = first
        try:
            async with asyncio.timeout(_ARCHIVE_PATIENCE if on_time else None):
                return await find_runs(self._shared, dag, zone, {tick.logical_date for tick in ticks})
        except (StoreError, TimeoutError) as error:
            if on_time:
                return live_runs(self._shared, dag, zone)
            self._warn(dag, memory, f"cannot tell which dates have had a run: {error}")
            raise

    async def _follow_assets(
        self, dag: Json, memory: _Memory, schedule: Schedule, status: DagStatus
    ) -> DagStatus:
        if owed := status.asset_run:
            await self._make_asset_run(dag, memory, owed)
            status = status.model_copy(update={"asset_run": None})
        if schedule.assets is None or schedule.suspended:
            return status
        cursors = absorb(status.assets, {c.uri: await self._assets.latest(dag, c.uri) for c in status.assets})
        events = earned(schedule.assets, cursors)
        if not events or len(self._active_runs(key_of(dag))) >= schedule.max_active_runs:
            return status.model_copy(update={"assets": cursors})
        owed = AssetRun(name=asset_run_name(dag, events), time=self._shared.clock(), events=events)
        return status.model_copy(update={"assets": spent(cursors), "asset_run": owed})

    async def _make_asset_run(self, dag: Json, memory: _Memory, owed: AssetRun) -> None:
        if owed.name in self._shared.cache.runs_of(key_of(dag)):
            return
        if await (await self._shared.store_of(dag)).archive.named(owed.name) is None:
            dates = Tick(owed.time, owed.time).to_json()
            spec = {"runType": "Asset", **dates, "assetEvents": [event.to_json() for event in owed.events]}
            await self._create(dag, memory, owed.name, spec)

    async def _create(self, dag: Json, memory: _Memory, name: str, spec: Json) -> None:
        try:
            await create_run(self._shared, dag, name, spec)
        except (Forbidden, Invalid) as error:
            self._warn(dag, memory, f"the run {name} was refused: {error}")
            raise
        memory.warned = False

    def _warn(self, dag: Json, memory: _Memory, message: str) -> None:
        """Once, however often the pass is tried again."""
        if not memory.warned:
            self._shared.events.record(dag, "RunNotCreated", message, warning=True)
        memory.warned = True

    async def _record(self, dag: Json, memory: _Memory, recorded: DagStatus, status: DagStatus) -> None:
        key, loop = key_of(dag), asyncio.get_running_loop()
        status = with_results(status, self._results.get(key, {}).values(), _created(dag))
        if status == recorded:
            self._results.pop(key, None)
        elif loop.time() >= memory.next_write or status.asset_run != recorded.asset_run:
            await write_status(self._shared, DAGS, dag, status.to_json())
            memory.next_write = loop.time() + _WRITE_PAUSE
        elif not memory.write_planned:
            memory.write_planned = True
            loop.call_at(memory.next_write, self._end_pause, key, memory)

    def _end_pause(self, key: Key, memory: _Memory) -> None:
        memory.write_planned, memory.next_write = False, -math.inf
        self._queue.add(key)


def _with_tick(status: DagStatus, tick: Tick | None) -> DagStatus:
    cursor = status.cursor
    if cursor is None or tick is None or (cursor.last_logical_date or tick.logical_date) > tick.logical_date:
        return status
    return status.model_copy(update={"cursor": advance(cursor, tick)})
