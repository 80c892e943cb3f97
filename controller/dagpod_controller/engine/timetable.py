"""Which dates a Dag's schedule has, and which interval and due time go with each. All moments are in UTC."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.scalars import is_day, parse_duration, parse_moment
from dagpod_controller.engine.cron import Cron
from dagpod_controller.engine.zones import SECOND, find_zone

EARLIEST = datetime(1000, 1, 1, tzinfo=UTC)
LATEST = datetime(9000, 1, 1, tzinfo=UTC)
"""Ticks are sought from moments between these only, so that no step leaves the calendar."""


class ScheduleError(ValueError):
    def __init__(self, field: str, message: str) -> None:
        """`field` is the camelCase name of the field at fault."""
        super().__init__(message)
        self.field = field
        self.message = message


class Tick(NamedTuple):
    """One run of a schedule. Its data interval reaches from its logical date to when it is due."""

    logical_date: datetime
    run_after: datetime

    def to_json(self) -> Json:
        """The dates as a DagRun's spec states them."""
        start, end = map(format_moment, self)
        return {"logicalDate": start, "dataIntervalStart": start, "dataIntervalEnd": end, "runAfter": end}


def format_moment(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat().replace("+00:00", "Z")


@dataclass(frozen=True)
class Every:
    """A fixed period. It has no place on the clock: its ticks count from wherever the first one is."""

    period: timedelta

    def after(self, moment: datetime) -> datetime:
        return moment + self.period

    def before(self, moment: datetime) -> datetime:
        return moment - self.period

    def round_up(self, moment: datetime) -> datetime:
        return moment.replace(microsecond=0)

    def round_down(self, moment: datetime, origin: datetime) -> datetime:
        return moment - (moment - origin) % self.period

    def rough_count(self, start: datetime, end: datetime) -> int:
        return (end - start) // self.period + 1


@dataclass(frozen=True, slots=True)
class Timetable:
    zone: tzinfo
    cadence: Cron | Every | None
    """None for `@once`, and for a Dag with no schedule."""
    once: bool
    has_intervals: bool
    start: datetime | None
    end: datetime | None

    def after(self, moment: datetime) -> datetime | None:
        """The first tick later than `moment`, whatever the start and end dates."""
        in_reach = EARLIEST <= moment <= LATEST
        return self.cadence.after(moment.astimezone(UTC)) if self.cadence and in_reach else None

    def before(self, moment: datetime) -> datetime | None:
        """The last tick earlier than `moment`, whatever the start and end dates."""
        in_reach = EARLIEST <= moment <= LATEST
        return self.cadence.before(moment.astimezone(UTC)) if self.cadence and in_reach else None

    def interval_of(self, logical_date: datetime) -> Tick:
        """The start and end of the data interval of a run that states its date."""
        return Tick(logical_date, (self.has_intervals and self.after(logical_date)) or logical_date)

    def manual_interval(self, run_after: datetime) -> Tick:
        """The start and end of the last whole interval, for a run that states no date."""
        if not (self.has_intervals and self.cadence):
            return Tick(run_after, run_after)
        return self.latest_due(run_after, origin=run_after)

    def latest_due(self, moment: datetime, origin: datetime) -> Tick:
        """The last run that is due by `moment`. `origin` is any tick, from which a period counts."""
        if self.cadence is None:
            return Tick(origin, origin)
        due = self.cadence.round_down(moment, origin)
        return Tick(self.cadence.before(due) if self.has_intervals else due, due)

    def ticks_from(self, earliest: datetime) -> Iterator[Tick]:
        """The runs of a repeating schedule from a logical date on, whatever the start and end dates."""
        date = self.cadence.round_up(min(max(earliest, EARLIEST), LATEST)) if self.cadence else None
        while date and (following := self.after(date)):
            yield Tick(date, following if self.has_intervals else date)
            date = following


def _period(text: str) -> timedelta:
    period = parse_duration(text)
    if period < SECOND or period % SECOND:
        raise ValueError(f"the period {text!r} must be a whole number of seconds, and at least 1s")
    return period


@lru_cache(maxsize=8192)
def _cadence(schedule: str, zone: tzinfo) -> Cron | Every:
    keyword, _, period = schedule.partition(" ")
    if keyword.lower() == "@every":
        return Every(_period(period))
    try:
        return Cron(schedule, zone)
    except ValueError as error:
        raise ValueError(f"{schedule!r} {error}") from None


def read_range(
    start: str | None, end: str | None, zone: tzinfo, *, whole_days: bool = False
) -> tuple[datetime | None, datetime | None]:
    """Reads a `startDate` and an `endDate`. An end that is a day means its midnight, unless `whole_days`."""
    moments = []
    for field, text in (("startDate", start), ("endDate", end)):
        try:
            moments.append(parse_moment(text, zone) if text else None)
        except ValueError as error:
            raise ScheduleError(field, str(error)) from None
    first, last = moments
    if whole_days and end and last and is_day(end) and last < LATEST:
        morrow = datetime.fromisoformat(end) + timedelta(days=1)
        last = morrow.replace(tzinfo=zone).astimezone(UTC) - timedelta.resolution
    if first and last and last < first:
        raise ScheduleError("endDate", f"the end date {end} is before the start date {start}")
    return first, last


def timetable_of(spec: DagSpec) -> Timetable:
    """Raises a ScheduleError for a schedule, a zone or dates that make no sense."""
    try:
        zone = find_zone(spec.time_zone)
    except ValueError as error:
        raise ScheduleError("timeZone", str(error)) from None
    schedule = " ".join((spec.schedule or "").split())
    once = schedule.lower() == "@once"
    try:
        cadence = None if once or spec.schedule is None else _cadence(schedule, zone)
    except ValueError as error:
        raise ScheduleError("schedule", str(error)) from None
    start, end = read_range(spec.start_date, spec.end_date, zone)
    return Timetable(zone, cadence, once, spec.timetable == "Interval", start, end)
