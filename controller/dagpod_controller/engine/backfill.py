"""Which dates a backfill covers, and what it does about each."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice, takewhile
from typing import Literal

from dagpod_controller.api.backfill import LONGEST_RANGE_YEARS, MOST_DATES, BackfillSpec, Redo
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.run_status import FINISHED, Phase
from dagpod_controller.engine.timetable import ScheduleError, Tick, Timetable, read_range, timetable_of

Action = Literal["Create", "Redo", "Skip"]


def action_for(redo: Redo, phase: str | None) -> Action:
    """What to do about a date whose run is in `phase`, or that has none. An active run is left alone."""
    if phase is None:
        return "Create"
    wanted = redo == "All" or (redo == "Failed" and phase != Phase.SUCCEEDED)
    return "Redo" if wanted and phase in FINISHED else "Skip"


def ticks_of(
    timetable: Timetable, spec: BackfillSpec, now: datetime, cursor: datetime | None = None
) -> Iterator[Tick]:
    """The backfill's runs that are due by `now` and later than `cursor`, oldest first."""
    if timetable.cadence is None:
        raise ScheduleError(
            "dagName", f"the Dag {spec.dag_name!r} has no repeating schedule to take dates from"
        )
    start, end = read_range(spec.start_date, spec.end_date, timetable.zone)
    assert start and end
    if min(end, now) - start > LONGEST_RANGE_YEARS * timedelta(days=366):
        raise ScheduleError("startDate", f"a backfill covers at most {LONGEST_RANGE_YEARS} years")
    ticks = timetable.ticks_from(max(start, (cursor and timetable.after(cursor)) or start))
    return takewhile(lambda tick: tick.logical_date <= end and tick.run_after <= now, ticks)


def backfill_dates(
    dag: DagSpec, spec: BackfillSpec, now: datetime, cursor: datetime | None = None
) -> list[Tick]:
    """All of `ticks_of`. Raises a ScheduleError for a backfill that cannot be carried out."""
    if unknown := sorted(set(spec.tasks) - {task.id for task in dag.tasks}):
        raise ScheduleError("tasks", f"the Dag {spec.dag_name!r} has no task {unknown[0]!r}")
    ticks = list(islice(ticks_of(timetable_of(dag), spec, now, cursor), MOST_DATES + 1))
    if len(ticks) > MOST_DATES:
        raise ScheduleError("endDate", f"the range has more than {MOST_DATES:,} dates: split it up")
    if not ticks and cursor is None:
        raise ScheduleError(
            "endDate",
            f"the schedule {dag.schedule!r} has no run that is due with a logical date "
            f"from {spec.start_date} to {spec.end_date}",
        )
    return ticks
