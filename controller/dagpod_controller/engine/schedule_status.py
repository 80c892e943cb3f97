"""The parts of a Dag's status that follow from its spec and from its finished runs."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple, Self

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json, find_condition, next_condition
from dagpod_controller.api.dag_status import DagStatus
from dagpod_controller.api.run_status import Phase
from dagpod_controller.engine.assets import listen
from dagpod_controller.engine.checks import Problem
from dagpod_controller.engine.schedule import Schedule, adopt_spec, next_tick

_REASONS = {
    "schedule": "InvalidSchedule",
    "timeZone": "UnknownTimeZone",
    "startDate": "InvalidSchedule",
    "endDate": "InvalidSchedule",
}


class Result(NamedTuple):
    time: datetime
    name: str
    phase: str

    @classmethod
    def of(cls, run: Json) -> Self | None:
        status = run.get("status", {})
        time = status.get("endTime")
        return cls(datetime.fromisoformat(time), run["metadata"]["name"], status["phase"]) if time else None


def is_ready(status: DagStatus) -> bool:
    ready = find_condition(status.conditions, "Ready")
    return ready is not None and ready.status == "True"


def refused(status: DagStatus, problems: Sequence[Problem], generation: int, now: datetime) -> DagStatus:
    """The status for a spec that cannot run. Its schedule rests as if it were suspended."""
    field = next(iter(problems[0].path), "")
    reason = _REASONS.get(str(field), "InvalidDag")
    message = "; ".join(map(str, problems))[: limits.MESSAGE_LENGTH]
    return status.model_copy(
        update={
            "observed_generation": generation,
            "conditions": [
                next_condition(
                    status.conditions, aspect, holds, reason, message, generation=generation, now=now
                )
                for aspect, holds in (("Ready", False), ("Stalled", True))
            ],
            "next_run_time": None,
            "cursor": status.cursor and status.cursor.model_copy(update={"active_time": None}),
        }
    )


def accepted(
    status: DagStatus, schedule: Schedule, generation: int, since: datetime, now: datetime
) -> DagStatus:
    """The status for a valid spec that has been in force from `since`."""
    cursor = adopt_spec(schedule, status.cursor, status.next_run_time, since)
    tick = None if schedule.suspended else next_tick(schedule, cursor, now)
    was_resting = status.cursor is None or status.cursor.active_time is None
    return status.model_copy(
        update={
            "observed_generation": generation,
            "conditions": [
                next_condition(status.conditions, "Ready", True, "Valid", generation=generation, now=now)
            ],
            "next_run_time": tick.run_after if tick else None,
            "cursor": cursor,
            "assets": listen(schedule.assets, status.assets, since, resumed=was_resting),
        }
    )


def with_results(status: DagStatus, results: Iterable[Result], created: datetime) -> DagStatus:
    """Results from before `created` are those of an earlier Dag of the same name."""
    for time, name, phase in sorted(result for result in results if result.time >= created):
        if (time, name) >= (status.last_run_time or time, status.last_run_name or ""):
            status = status.model_copy(
                update={"last_run_time": time, "last_run_name": name, "last_run_phase": phase}
            )
        if phase == Phase.SUCCEEDED:
            status = status.model_copy(
                update={"last_success_time": max(time, status.last_success_time or time)}
            )
    return status
