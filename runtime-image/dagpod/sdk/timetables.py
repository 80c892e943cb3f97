"""Airflow's timetable and deadline objects, as descriptions of what a Dag resource can state."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import timedelta, tzinfo
from enum import Enum
from typing import Any, Literal

from dagpod.sdk import findings


class Schedule:
    """When a DAG runs, in the terms of its resource."""

    def __init__(
        self,
        ticks: Any = None,
        kind: Literal["Interval", "Trigger"] | None = None,
        timezone: str | tzinfo | None = None,
        assets: Any = None,
    ) -> None:
        self.ticks = ticks
        self.kind = kind
        self.timezone = timezone
        self.assets = assets


class CronDataIntervalTimetable(Schedule):
    def __init__(self, cron: str, timezone: str | tzinfo) -> None:
        super().__init__(cron, "Interval", timezone)


class DeltaDataIntervalTimetable(Schedule):
    def __init__(self, delta: timedelta) -> None:
        super().__init__(delta, "Interval")


def _refuse_options(timetable: Schedule, options: Mapping[str, Any]) -> None:
    for name in (name for name, value in options.items() if value):
        findings.refuse(
            f"{type(timetable).__name__}({name}=...) is not supported: "
            "use CronDataIntervalTimetable, or work out the dates in the tasks"
        )


class CronTriggerTimetable(Schedule):
    def __init__(self, cron: str, *, timezone: str | tzinfo, **options: Any) -> None:
        super().__init__(cron, "Trigger", timezone)
        _refuse_options(self, options)


class DeltaTriggerTimetable(Schedule):
    def __init__(self, delta: timedelta, **options: Any) -> None:
        super().__init__(delta, "Trigger")
        _refuse_options(self, options)


class NullTimetable(Schedule):
    pass


class OnceTimetable(Schedule):
    def __init__(self) -> None:
        super().__init__("@once")


class AssetOrTimeSchedule(Schedule):
    def __init__(self, *, timetable: Schedule, assets: Any = None, datasets: Any = None) -> None:
        if not isinstance(timetable, Schedule):
            findings.refuse(f"the timetable {timetable!r} is not supported: use a cron or a delta timetable")
            timetable = Schedule()
        super().__init__(timetable.ticks, timetable.kind, timetable.timezone, assets or datasets)


class DeadlineReference(Enum):
    DAGRUN_QUEUED_AT = "queued"
    DAGRUN_LOGICAL_DATE = "logical date"


@dataclass
class Callback:
    """A function, or its dotted path, and the arguments to call it with."""

    callback_callable: Callable[..., Any] | str
    kwargs: Mapping[str, Any] | None = None
    executor: str | None = None


@dataclass
class DeadlineAlert:
    """Airflow 3's form of a run's SLA."""

    reference: DeadlineReference
    interval: timedelta
    callback: Callback
    name: str | None = None
