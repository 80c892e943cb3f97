"""Which dates a backfill covers, what it does about each, and how far it has come."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Literal, NamedTuple

from dagpod_controller.api import limits
from dagpod_controller.api.backfill import (
    LONGEST_RANGE_YEARS,
    MOST_DATES,
    BackfillRun,
    BackfillSpec,
    BackfillStatus,
    Redo,
)
from dagpod_controller.api.base import Json, next_condition
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.run_status import FINISHED, Phase
from dagpod_controller.engine.schedule_runs import is_active
from dagpod_controller.engine.timetable import (
    EARLIEST,
    ScheduleError,
    Tick,
    Timetable,
    read_range,
    timetable_of,
)

Action = Literal["Create", "Redo", "Skip"]
Outcome = Literal["succeeded", "failed", "skipped"]
"""The counter in status that a date ends up in."""


class Obstacle(NamedTuple):
    """Why a backfill takes up no more dates."""

    reason: str
    message: str
    fatal: bool = False
    """Whether only an edit of the backfill can help."""


def action_for(redo: Redo, phase: str | None) -> Action:
    """What to do about a date whose run is in `phase`, or that has none. An active run is left alone."""
    if phase is None:
        return "Create"
    wanted = redo == "All" or (redo == "Failed" and phase != Phase.SUCCEEDED)
    return "Redo" if wanted and phase in FINISHED else "Skip"


def _range_of(timetable: Timetable, spec: BackfillSpec, now: datetime) -> tuple[datetime, datetime]:
    start, end = read_range(spec.start_date, spec.end_date, timetable.zone, whole_days=True)
    return start or now, min(end or now, now)


def ticks_of(
    timetable: Timetable, spec: BackfillSpec, now: datetime, cursor: datetime | None
) -> Iterator[Tick]:
    """The backfill's runs that are due by `now` and later than `cursor`, oldest first."""
    start, end = _range_of(timetable, spec, now)
    ticks = timetable.ticks_from(max(start, (cursor and timetable.after(cursor)) or start))
    return takewhile(lambda tick: tick.logical_date <= end and tick.run_after <= now, ticks)


def check_backfill(dag: DagSpec, spec: BackfillSpec, now: datetime) -> None:
    """Raises a ScheduleError for a backfill that cannot be carried out."""
    timetable = timetable_of(dag)
    if unknown := sorted(set(spec.tasks) - {task.id for task in dag.tasks}):
        raise ScheduleError("tasks", f"the Dag {spec.dag_name!r} has no task {unknown[0]!r}")
    if timetable.cadence is None:
        raise ScheduleError(
            "dagName", f"the Dag {spec.dag_name!r} has no repeating schedule to take dates from"
        )
    start, end = _range_of(timetable, spec, now)
    if end - start > LONGEST_RANGE_YEARS * timedelta(days=365.25):
        raise ScheduleError("startDate", f"a backfill covers at most {LONGEST_RANGE_YEARS} years")
    if next(ticks_of(timetable, spec, now, cursor=None), None) is None:
        raise ScheduleError(
            "endDate",
            f"the schedule {dag.schedule!r} has no run that is due with a logical date "
            f"from {spec.start_date} to {spec.end_date}",
        )
    if timetable.cadence.rough_count(max(start, EARLIEST), end) > MOST_DATES:
        raise ScheduleError("endDate", f"the range has more than {MOST_DATES:,} dates: split it up")


def backfill_dates(dag: DagSpec, spec: BackfillSpec, now: datetime) -> list[Tick]:
    """The runs of a backfill that begins `now`. Raises a ScheduleError if it cannot be carried out."""
    check_backfill(dag, spec, now)
    return list(ticks_of(timetable_of(dag), spec, now, cursor=None))


def outcome_of(entry: BackfillRun, run: Json | None, *, live: bool) -> Outcome | None:
    """None while a run that has been started is still to finish."""
    status = (run or {}).get("status", {})
    if run is None or is_active(run) or status.get("appliedInterventions", 0) < entry.interventions:
        return None if live else "failed"
    return "succeeded" if status["phase"] == Phase.SUCCEEDED else "failed"


def tallied(status: BackfillStatus, fates: list[BackfillRun | Outcome]) -> BackfillStatus:
    """The status with these as its active runs, and the rest counted."""
    counts = {name: getattr(status, name) + fates.count(name) for name in ("succeeded", "failed", "skipped")}
    return status.model_copy(update=counts | {"active": [f for f in fates if isinstance(f, BackfillRun)]})


def dates_done(status: BackfillStatus) -> int:
    return status.succeeded + status.failed + status.skipped


def _standing(status: BackfillStatus, cancel: bool, obstacle: Obstacle | None) -> tuple[Phase, str, str]:
    counts = f"{status.succeeded} succeeded, {status.failed} failed, {status.skipped} skipped"
    complete = dates_done(status) == status.total
    if cancel and status.active:
        return Phase.RUNNING, "Cancelling", f"waiting for {len(status.active)} runs to stop"
    if cancel and (not complete or (status.failed and status.phase != Phase.FAILED)):
        return Phase.CANCELLED, "Cancelled", counts
    if complete and not (obstacle and obstacle.fatal):
        return (
            (Phase.FAILED, "RunsFailed", counts) if status.failed else (Phase.SUCCEEDED, "Completed", counts)
        )
    if obstacle is None:
        return Phase.RUNNING, "Running", counts
    phase = Phase.RUNNING if status.active else Phase.FAILED if obstacle.fatal else Phase.QUEUED
    return phase, obstacle.reason, obstacle.message[: limits.MESSAGE_LENGTH]


def summarized(
    status: BackfillStatus, *, cancel: bool, obstacle: Obstacle | None, generation: int, now: datetime
) -> BackfillStatus:
    """The status with the phase, progress and conditions that follow from its counts."""
    phase, reason, message = _standing(status, cancel, obstacle)
    finished = phase in FINISHED
    holds = {
        "Finished": finished,
        "Succeeded": phase == Phase.SUCCEEDED if finished else None,
        "Reconciling": not finished,
        "Stalled": phase == Phase.FAILED or (obstacle is not None and not finished),
    }
    conditions = [
        next_condition(status.conditions, aspect, value, reason, message, generation=generation, now=now)
        for aspect, value in holds.items()
    ]
    return status.model_copy(
        update={
            "observed_generation": generation,
            "phase": phase,
            "reason": reason,
            "message": message,
            "progress": None if status.total is None else f"{dates_done(status)}/{status.total}",
            "conditions": conditions,
            "end_time": (status.end_time or now) if finished else None,
        }
    )
