"""Exactly the expected runs, on a real API server, while the controller is restarted again and again."""

from datetime import timedelta

import pytest

from dagpod_controller.cluster.interface import BACKFILLS, DAGS
from dagpod_controller.engine.timetable import format_moment
from tests.schedule.world import Clock, running_world

MINUTE = timedelta(minutes=1)


@pytest.fixture
async def world(api, namespace):
    async with running_world(api, namespace, Clock()) as world:
        world.link.loss = 0.1
        yield world


def logical_dates(world):
    return [run["spec"]["logicalDate"] for run in world.runs()]


def has(world, kind, name, field, value):
    async def check():
        return (await world.status(kind, name)).get(field) == value

    return check


async def test_an_every_minute_dag(world):
    first = world.clock().replace(second=0, microsecond=0) + 10 * MINUTE
    ticks = [first + minutes * MINUTE for minutes in (0, 1, 2, 3, 500, 501)]
    dates = {"startDate": format_moment(first), "endDate": format_moment(ticks[-1] + MINUTE)}
    await world.dag(schedule="* * * * *", timetable="Trigger", **dates)
    for seed, tick in enumerate(ticks):
        await world.restart(tick - timedelta(seconds=0.05) if tick != ticks[4] else tick)
        await world.restart_until(has(world, DAGS, "etl", "nextRunTime", format_moment(tick + MINUTE)), seed)
    await world.finished(len(ticks))
    assert logical_dates(world) == list(map(format_moment, ticks))


async def test_a_catch_up(world):
    await world.dag(
        schedule="@daily", startDate="2024-02-10", endDate="2024-03-01", catchup=True, maxActiveRuns=3
    )
    await world.restart_until(has(world, DAGS, "etl", "nextRunTime", None))
    await world.finished(21)
    assert world.dates(form="%m-%d") == [*(f"02-{day}" for day in range(10, 30)), "03-01"]


async def test_a_backfill_and_its_redo(world):
    await world.dag(schedule="@hourly", suspend=True)
    for name, redo in (("fill", "None"), ("again", "All")):
        await world.backfill(
            "2024-01-01", "2024-01-01T11:00", name, maxActiveRuns=3, redo=redo, conf={redo: 1}
        )
        await world.restart_until(has(world, BACKFILLS, name, "phase", "Succeeded"))
        await world.until(BACKFILLS, name, succeeded=12, progress="12/12")
    runs = await world.finished(12)
    assert world.dates() == [f"{hour:02}:00" for hour in range(12)]
    assert {run["status"]["appliedInterventions"] for run in runs} == {1}
    assert all(run["spec"]["conf"] == {"None": 1, "All": 1} for run in runs)
