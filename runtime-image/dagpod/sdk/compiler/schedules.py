"""A DAG's schedule, dates and zone, as the fields of its resource."""

from __future__ import annotations

from datetime import date, datetime, timedelta, tzinfo
from typing import Any, Literal

from dagpod.sdk.assets import Asset, AssetAll, AssetAny, AssetCondition
from dagpod.sdk.dags import DAG
from dagpod.sdk.params import NOTSET
from dagpod.sdk.timetables import Schedule
from dagpod.sdk.values import Json, duration, stated

Version = Literal[2, 3] | None
"""Whose defaults a file is read with. None is dagpod's own: no schedule, and the `Interval` timetable."""


def compile_schedule(dag: DAG, version: Version) -> Json:
    schedule = _schedule_of(dag.schedule, version)
    starts = [task.start_date for task in dag.tasks if task.start_date]
    start = as_moment(dag.start_date) or min(filter(None, map(as_moment, starts)), default=None)
    zone = zone_name(schedule.timezone or (start.tzinfo if start else None))
    ticks = _ticks(schedule.ticks)
    kind = schedule.kind or ("Trigger" if version == 3 else "Interval")
    end = as_moment(dag.end_date)
    return stated(
        schedule=ticks,
        assets=schedule.assets and _assets(schedule.assets),
        timeZone=zone != "UTC" and zone,
        timetable=kind != "Interval" and kind,
        startDate=start and start.isoformat(),
        endDate=end and end.isoformat(),
        catchup=dag.catchup,
    )


def as_moment(value: Any) -> datetime | None:
    """A date with no zone is in UTC, as in Airflow."""
    import pendulum

    if value is None:
        return None
    moment = pendulum.parse(value) if isinstance(value, str) else value
    if isinstance(moment, datetime):
        return moment if moment.tzinfo else moment.replace(tzinfo=pendulum.UTC)
    if isinstance(moment, date):
        return pendulum.datetime(moment.year, moment.month, moment.day)
    raise ValueError(f"{value!r} is not a date: write it like datetime(2027, 1, 31)")


def zone_name(zone: str | tzinfo | None) -> str:
    if zone is None or isinstance(zone, str):
        return "UTC" if zone is None or zone.upper() == "UTC" else zone
    # zoneinfo and pendulum have `key`, pytz has `zone`, and dateutil only the path of its file.
    path = str(getattr(zone, "_filename", "")).rpartition("zoneinfo/")[2]
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None) or path:
        return str(name)
    if (offset := zone.utcoffset(None)) is None:
        raise ValueError(f"the time zone {zone!r} has no name: use pendulum.timezone('Area/City')")
    minutes = round(offset.total_seconds() / 60)
    return (
        f"{'-' if minutes < 0 else '+'}{abs(minutes) // 60:02}:{abs(minutes) % 60:02}" if minutes else "UTC"
    )


def _schedule_of(given: Any, version: Version) -> Schedule:
    if given is NOTSET:
        return Schedule(timedelta(days=1) if version == 2 else None)
    if isinstance(given, Schedule):
        return given
    if isinstance(given, AssetCondition | list | tuple | set):
        return Schedule(assets=given)
    return Schedule(given)


def _ticks(ticks: Any) -> str | None:
    if ticks == "@continuous":
        raise ValueError("@continuous is not supported: use a short timedelta with max_active_runs=1")
    if ticks is None or isinstance(ticks, str):
        return ticks
    if type(ticks).__name__ == "relativedelta" and not (ticks.years or ticks.months or ticks.weekday):
        ticks = timedelta(days=ticks.days, hours=ticks.hours, minutes=ticks.minutes, seconds=ticks.seconds)
    if isinstance(ticks, timedelta):
        return f"@every {duration(ticks)}"
    raise ValueError(
        "a custom timetable is not supported: use a cron expression, "
        "and a ShortCircuitOperator for the days to leave out"
    )


def _assets(given: Any) -> Json:
    condition = given if isinstance(given, AssetAll | AssetAny) else AssetAll(*_parts(given))
    while len(condition.objects) == 1 and isinstance(condition.objects[0], AssetAll | AssetAny):
        condition = condition.objects[0]
    uris = [part.uri for part in condition.objects if isinstance(part, Asset)]
    if len(uris) < len(condition.objects):
        raise ValueError(
            "an asset condition that mixes & and |, or holds anything but assets, is not supported: "
            "let a DAG on the inner condition update an asset of its own"
        )
    return {"all" if isinstance(condition, AssetAll) else "any": list(dict.fromkeys(uris))}


def _parts(given: Any) -> list[Any]:
    if isinstance(given, set):
        return sorted(given, key=repr)
    return list(given) if isinstance(given, list | tuple) else [given]
