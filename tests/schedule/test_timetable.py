"""Ticks: their properties over many zones and years, and what bad schedules are told."""

import random
import zoneinfo
from datetime import UTC, datetime, timedelta
from importlib.resources import files
from itertools import islice, pairwise

import pytest
from croniter import croniter

from dagpod_controller.api.dag import DagSpec
from dagpod_controller.engine.timetable import ScheduleError, timetable_of
from dagpod_controller.engine.zones import EPOCH, SECOND, find_zone, shifts

ZONES = files("tzdata").joinpath("zones").read_text().split()
ODD_ZONES = ["Australia/Lord_Howe", "Antarctica/Troll", "Pacific/Apia", "America/Santiago", "Europe/Dublin"]
at = datetime.fromisoformat


def timetable(schedule, **fields):
    return timetable_of(DagSpec(schedule=schedule, tasks=[], **fields))


def dates(schedule, start, count, **fields):
    ticks = islice(timetable(schedule, **fields).ticks_from(at(start)), count)
    return [tick.logical_date.strftime("%m-%d %H:%M") for tick in ticks]


def random_cron(rng):
    minutes = rng.choice(["0", "30", "*/15", "10,40", "59", "*/7"])
    hours = rng.choice(["*", "0", "1", "2", "3", "23", "0-3", "*/2", "2,3", "6-22"])
    days = rng.choice(["* * *"] * 4 + ["* * SUN", "L * *", "1-7 * 1", "* 3,10 L0", "15W * *"])
    return f"{minutes} {hours} {days}"


def moments_before_shifts(rng, count):
    """Zones, each with a moment shortly before its clock shifts, where it ever does."""
    for _ in range(count):
        name = rng.choice(ODD_ZONES if rng.random() < 0.3 else ZONES)
        start = int(datetime(rng.randint(1970, 2045), 1, 1, tzinfo=UTC).timestamp())
        instant = rng.choice([shift.at for shift in shifts(find_zone(name), start, start + 10**8)] or [start])
        yield name, EPOCH + (instant - rng.randint(0, rng.choice([7_200, 100_000]))) * SECOND


def test_ticks_rise_strictly_and_before_undoes_after():
    rng = random.Random(1)
    for zone, moment in moments_before_shifts(rng, 500):
        cron = random_cron(rng)
        table = timetable(cron, time_zone=zone)
        ticks = [tick.logical_date for tick in islice(table.ticks_from(moment), 12)]
        assert table.before(moment) < moment <= ticks[0], (cron, zone, moment)
        for earlier, later in pairwise(ticks):
            between = earlier + (later - earlier) * rng.uniform(0.01, 0.99)
            assert earlier < later, (cron, zone, earlier)
            assert table.before(later) == table.before(between) == earlier, (cron, zone, between)
            assert table.after(between) == later, (cron, zone, between)


def test_a_daily_time_ticks_once_on_every_local_day():
    rng = random.Random(2)
    for zone, moment in moments_before_shifts(rng, 300):
        table = timetable(f"{rng.choice([0, 30])} {rng.randint(0, 4)} * * *", time_zone=zone)
        ticks = islice(table.ticks_from(moment - timedelta(days=2)), 5)
        days = [tick.logical_date.astimezone(table.zone).toordinal() for tick in ticks]
        assert days == list(range(days[0], days[0] + 5)), (zone, moment)


def test_in_utc_the_ticks_are_croniters():
    rng = random.Random(3)
    for _ in range(100):
        cron, start = random_cron(rng), EPOCH + rng.randint(0, 4 * 10**9) * SECOND
        ticks = islice(timetable(cron).ticks_from(start + SECOND), 10)
        assert [tick.logical_date for tick in ticks] == list(
            islice(croniter(cron, start).all_next(datetime), 10)
        )


def test_ticks_are_counted_without_walking_them():
    rng = random.Random(4)
    for _ in range(100):
        table = timetable(rng.choice([random_cron(rng), "@every 7m"]), time_zone="+05:45")
        start = EPOCH + rng.randint(0, 4 * 10**9) * SECOND
        ticks = list(islice(table.ticks_from(start), rng.randint(1, 60)))
        assert table.cadence.rough_count(start, ticks[-1].logical_date) == len(ticks)


def test_a_cron_that_rests_at_night_goes_on_after_the_clock_is_set_back():
    found = dates("0,15,30,45 6-22 * * *", "2023-10-28T20:40Z", 3, time_zone="Europe/Brussels")
    assert found == ["10-28 20:45", "10-29 05:00", "10-29 05:15"]


def test_the_first_skipped_time_ticks_late_for_all_that_are_skipped():
    found = dates("15,45 2 * * *", "2024-03-09T07:30Z", 3, time_zone="America/New_York")
    assert found == ["03-09 07:45", "03-10 07:15", "03-11 06:15"]


@pytest.mark.parametrize(
    ("zone", "moment", "start", "end"),
    [
        ("America/New_York", "2024-03-10T07:30Z", "2024-03-09T07:00Z", "2024-03-10T07:00Z"),
        ("Australia/Lord_Howe", "2024-10-05T15:45Z", "2024-10-04T15:30Z", "2024-10-05T15:30Z"),
    ],
)
def test_a_manual_run_just_after_a_gap_has_a_whole_interval(zone, moment, start, end):
    assert timetable("0 2 * * *", time_zone=zone).manual_interval(at(moment)) == (at(start), at(end))


@pytest.mark.parametrize(
    ("schedule", "kind", "stated", "manual"),
    [
        ("@daily", "Interval", ("05T09", "06T00"), ("04T00", "05T00")),
        ("@every 2h", "Interval", ("05T09", "05T11"), ("05T07", "05T09")),
        ("@daily", "Trigger", ("05T09", "05T09"), ("05T09", "05T09")),
        ("@once", "Interval", ("05T09", "05T09"), ("05T09", "05T09")),
        (None, "Interval", ("05T09", "05T09"), ("05T09", "05T09")),
    ],
)
def test_intervals_of_runs_made_by_hand(schedule, kind, stated, manual):
    table, moment = timetable(schedule, timetable=kind), at("2027-01-05T09Z")
    assert table.interval_of(moment) == tuple(at(f"2027-01-{time}Z") for time in stated)
    assert table.manual_interval(moment) == tuple(at(f"2027-01-{time}Z") for time in manual)


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("  30   8 * *\tMON-FRI ", "30 8 * * 1-5"),
        ("5-5 * * * *", "5 * * * *"),
        ("59/10 * * * *", "59 * * * *"),
        ("0 0 * mar-MAR thu-4", "0 0 * 3 4"),
        ("0 0 * * 7-7", "0 0 * * 0"),
        ("0 0 * * FRI#2", "0 0 8-14 * 5#2"),
        ("@Daily", "0 0 * * *"),
        ("@every  1h 30m", "@every 90m"),
    ],
)
def test_ways_to_write_one_schedule(written, meant):
    assert dates(written, "2027-01-01T00:00Z", 10) == dates(meant, "2027-01-01T00:00Z", 10)


@pytest.mark.parametrize(
    ("zone", "tick"),
    [
        ("CET", "07:00"),
        ("US/Eastern", "13:00"),
        ("Etc/GMT-1", "08:00"),
        ("+05:30", "03:30"),
        ("utc", "09:00"),
    ],
)
def test_zones_and_their_aliases_need_no_data_on_the_machine(zone, tick, tmp_path):
    wrong = tmp_path / zone
    wrong.parent.mkdir(exist_ok=True)
    wrong.write_bytes(files("tzdata.zoneinfo").joinpath("Japan").read_bytes())
    find_zone.cache_clear()
    zoneinfo.reset_tzpath([str(tmp_path)])
    try:
        assert dates("0 9 * * *", "2027-07-01T00:00Z", 1, time_zone=zone) == [f"07-01 {tick}"]
    finally:
        zoneinfo.reset_tzpath()


@pytest.mark.parametrize(
    ("fields", "field", "words"),
    [
        ({"schedule": "0 0 30 2 *"}, "schedule", "'0 0 30 2 *' never fires"),
        ({"schedule": "0 0 31 4,6 *"}, "schedule", "never fires"),
        ({"schedule": "61 * * * *"}, "schedule", "'61' as its minute: use 0-59"),
        ({"schedule": "*/0 * * * *"}, "schedule", "as its minute"),
        ({"schedule": "R * * * *"}, "schedule", "as its minute"),
        ({"schedule": "0 0 * * funday"}, "schedule", "'funday' as its day of the week"),
        ({"schedule": "0 9 * *"}, "schedule", "five cron fields"),
        ({"schedule": ""}, "schedule", "five cron fields"),
        ({"schedule": "@fortnightly"}, "schedule", "'@fortnightly' is not a schedule"),
        ({"schedule": "@every 0s"}, "schedule", "at least 1s"),
        ({"schedule": "@every 5"}, "schedule", "not a duration"),
        ({"time_zone": "Europe/Berln"}, "timeZone", "did you mean 'Europe/Berlin'"),
        ({"time_zone": "../../etc/passwd"}, "timeZone", "not a known time zone"),
        (
            {"start_date": "2027-02-01", "end_date": "2027-01-01"},
            "endDate",
            "before the start date 2027-02-01",
        ),
        ({"start_date": "0001-01-01", "time_zone": "Asia/Tokyo"}, "startDate", "0001-01-01"),
    ],
)
def test_bad_schedules_are_named(fields, field, words):
    with pytest.raises(ScheduleError) as caught:
        timetable_of(DagSpec(tasks=[], **fields))
    assert caught.value.field == field
    assert words in caught.value.message


def test_any_text_is_a_schedule_or_a_schedule_error():
    rng = random.Random(4)
    pieces = [*"*?,-/#LW0127", "31", "59", "feb", "mon", "٣", "9" * 20]
    accepted = 0
    for _ in range(2_000):
        fields = [
            "".join(rng.choices(pieces, k=rng.randint(1, 3))) if rng.random() < 0.3 else "*" for _ in range(6)
        ]
        try:
            table = timetable(" ".join(fields[: rng.choice([5, 6])]))
        except ScheduleError:
            continue
        accepted += 1
        assert table.before(EPOCH) < EPOCH < table.after(EPOCH), fields
    assert accepted > 200


def test_rare_ticks_and_the_ends_of_the_calendar():
    rare = timetable("0 0 * 2 MON#5", time_zone="Europe/Berlin")
    assert rare.after(at("2072-03-01T00:00Z")) == at("2112-02-28T23:00Z")
    assert rare.after(datetime.max.replace(tzinfo=UTC)) is None
    assert rare.before(datetime.min.replace(tzinfo=UTC)) is None
    assert timetable("@daily").manual_interval(at("2027-01-01T00:00Z")).logical_date == at(
        "2026-12-31T00:00Z"
    )
