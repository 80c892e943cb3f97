"""Airflow's names for rules and states."""

from __future__ import annotations

from enum import Enum, IntEnum
from typing import Any


class _Text(str, Enum):
    def __str__(self) -> str:
        return str(self.value)


class TriggerRule(_Text):
    ALL_SUCCESS = "all_success"
    ALL_FAILED = "all_failed"
    ALL_DONE = "all_done"
    ALL_DONE_MIN_ONE_SUCCESS = "all_done_min_one_success"
    ALL_DONE_SETUP_SUCCESS = "all_done_setup_success"
    ALL_SKIPPED = "all_skipped"
    ONE_SUCCESS = "one_success"
    ONE_FAILED = "one_failed"
    ONE_DONE = "one_done"
    NONE_FAILED = "none_failed"
    NONE_FAILED_MIN_ONE_SUCCESS = "none_failed_min_one_success"
    NONE_FAILED_OR_SKIPPED = "none_failed_or_skipped"
    NONE_SKIPPED = "none_skipped"
    ALWAYS = "always"
    DUMMY = "dummy"


class WeightRule(_Text):
    DOWNSTREAM = "downstream"
    UPSTREAM = "upstream"
    ABSOLUTE = "absolute"


class TaskInstanceState(_Text):
    SCHEDULED = "scheduled"
    QUEUED = "queued"
    RUNNING = "running"
    SUCCESS = "success"
    FAILED = "failed"
    SKIPPED = "skipped"
    UPSTREAM_FAILED = "upstream_failed"
    UP_FOR_RETRY = "up_for_retry"
    UP_FOR_RESCHEDULE = "up_for_reschedule"
    DEFERRED = "deferred"
    RESTARTING = "restarting"
    REMOVED = "removed"


class DagRunState(_Text):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCESS = "success"
    FAILED = "failed"


class DagRunType(_Text):
    MANUAL = "manual"
    SCHEDULED = "scheduled"
    BACKFILL_JOB = "backfill"
    ASSET_TRIGGERED = "asset_triggered"
    DATASET_TRIGGERED = "asset_triggered"


class _States(type):
    def __getattr__(cls, name: str) -> TaskInstanceState:
        state: TaskInstanceState = getattr(TaskInstanceState, name)
        return state


class State(metaclass=_States):
    """The states of tasks and runs under one name, and the usual sets of them."""

    NONE = None
    success_states = frozenset({"success", "skipped"})
    failed_states = frozenset({"failed", "upstream_failed"})
    finished = success_states | failed_states | {"removed"}
    unfinished = frozenset({None, *TaskInstanceState}) - finished


class WeekDay(IntEnum):
    MONDAY = 1
    TUESDAY = 2
    WEDNESDAY = 3
    THURSDAY = 4
    FRIDAY = 5
    SATURDAY = 6
    SUNDAY = 7

    @classmethod
    def convert(cls, day: Any) -> WeekDay:
        if isinstance(day, WeekDay):
            return day
        if str(day).upper() not in cls.__members__:
            raise ValueError(f"{day!r} is not the name of a day of the week")
        return cls[day.upper()]
