"""DagBackfills, through the controller."""

from datetime import UTC, datetime

import pytest

from dagpod_controller.api.backfill import BackfillSpec
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.cluster.interface import BACKFILLS, DAGS, RUNS, Key, Unavailable
from dagpod_controller.engine.backfill import backfill_dates
from tests.schedule.world import TEN_MINUTES
from tests.support.waiting import eventually

TWO_TASKS = [{"id": "a", "empty": {}}, {"id": "b", "empty": {}, "dependsOn": ["a"]}]


async def three_days_with_one_failure(world):
    await world.dag(schedule="@daily", tasks=TWO_TASKS)
    await world.backfill("2027-01-01", "2027-01-03", name="first")
    await world.until(BACKFILLS, "first", phase="Succeeded")
    await world.edit(RUNS, "etl-20270102-000000", interventions=[{"action": "MarkFailed", "tasks": ["b"]}])
    await world.until(RUNS, "etl-20270102-000000", phase="Failed")


def clears(world):
    """By day, as the latest run for each has them."""
    return {
        day: [i for i in run["spec"].get("interventions", []) if i["action"] == "Clear"]
        for day, run in zip(world.dates(form="%d"), world.runs(), strict=True)
    }


async def test_every_due_date_gets_a_run_with_the_chosen_tasks_and_conf(world):
    await world.dag(schedule="@daily", timeZone="Asia/Tokyo", suspend=True, tasks=TWO_TASKS)
    await world.backfill("2027-01-02", "2027-12-31", tasks=["b"], conf={"full": True})
    await world.until(BACKFILLS, "refill", phase="Succeeded", progress="3/3", succeeded=3)
    assert world.dates(form="%d %H") == ["01 15", "02 15", "03 15"]
    run = world.runs()[0]
    assert run["metadata"]["labels"] == {"dagpod.io/dag": "etl", "dagpod.io/backfill": "refill"}
    assert run["spec"].items() >= {"runType": "Backfill", "conf": {"full": True}, "slaExempt": True}.items()
    assert (list(run["status"]["tasks"]), run["status"]["dataIntervalEnd"]) == (["b"], "2027-01-02T15:00:00Z")


@pytest.mark.parametrize(("day", "hours"), [("2026-03-28", 24), ("2026-03-29", 23), ("2026-10-25", 25)])
def test_the_last_day_is_included_whole_in_the_dags_zone(day, hours):
    dag = DagSpec(schedule="@hourly", time_zone="Europe/Berlin", tasks=[])
    now = datetime(2027, 1, 1, tzinfo=UTC)

    def count(start, end):
        return len(backfill_dates(dag, BackfillSpec(dag_name="etl", start_date=start, end_date=end), now))

    assert (count(day, day), count(f"{day}T22:00", day), count(day, f"{day}T00:00")) == (hours, 2, 1)


async def test_ten_years_of_hours_go_a_few_at_a_time_and_leave_room_for_the_schedule(world):
    await world.dag(schedule="@hourly", startDate="2027-01-05T09:00", maxActiveRuns=1, tasks=TEN_MINUTES)
    await world.backfill("2016-01-01", "2025-12-31T23:00", maxActiveRuns=3)
    await world.until(BACKFILLS, "refill", progress="0/87672")
    await world.until(RUNS, "etl-20160101-020000", phase="Running")
    await world.restart("2027-01-05T10:00")
    await world.until(BACKFILLS, "refill", progress="3/87672", cursor="2016-01-01T05:00:00Z")
    await world.until(RUNS, "etl-20270105-090000", phase="Running")
    await world.until(RUNS, "etl-20160101-050000", phase="Running")
    assert len(world.runs()) == 7


@pytest.mark.parametrize("archived", [False, True], ids=["live", "archived"])
@pytest.mark.parametrize(("redo", "days"), [("None", []), ("Failed", ["02"]), ("All", ["01", "02", "03"])])
async def test_existing_runs_are_redone_once_across_restarts_and_lost_replies(world, archived, redo, days):
    await three_days_with_one_failure(world)
    histories = {run["status"]["historyId"] for run in world.runs()}
    if archived:
        await world.pruned()
    await world.backfill("2027-01-01", "2027-01-04", redo=redo, maxActiveRuns=2, tasks=["b"], conf={"x": 1})

    async def has_ended():
        return "endTime" in await world.status(BACKFILLS, "refill")

    world.link.loss = 0.15
    await world.restart_until(has_ended)
    status = await world.status(BACKFILLS, "refill")
    assert (status["phase"], status["succeeded"], status.get("skipped", 0)) == (
        "Succeeded",
        len(days) + 1,
        3 - len(days),
    )
    assert {day: len(found) for day, found in clears(world).items() if found} == dict.fromkeys(days, 1)
    assert all(clears(world)[day][0]["tasks"] == ["b"] for day in days)
    assert len(world.runs()) == 4 + archived * len(days)
    redone = [run for run in world.runs() if run["spec"].get("conf") and "interventions" in run["spec"]]
    assert [run["status"]["historyId"] in histories for run in redone] == [True] * len(days)


@pytest.mark.parametrize("archived", [False, True], ids=["live", "archived"])
async def test_a_redo_that_was_never_recorded_is_not_repeated(world, archived):
    await three_days_with_one_failure(world)
    if archived:
        await world.pruned()

    def refuse(kind):
        if kind == BACKFILLS and {("patch", RUNS), ("create", RUNS)} & set(world.link.writes):
            raise Unavailable("the connection broke")

    world.link.writes.clear()
    world.link.refuse = refuse
    await world.backfill("2027-01-02", "2027-01-02", redo="All")
    await world.until(RUNS, "etl-20270102-000000", phase="Succeeded", appliedInterventions=2)
    await world.pruned()
    world.link.refuse = lambda kind: None
    await world.until(BACKFILLS, "refill", phase="Succeeded", succeeded=1)
    assert len(clears(world)["02"]) == 1


async def test_a_redo_completes_a_run_that_had_only_some_tasks(world):
    await world.dag(schedule="@daily", tasks=TWO_TASKS)
    await world.backfill("2027-01-01", "2027-01-01", name="partial", tasks=["b"])
    await world.until(BACKFILLS, "partial", phase="Succeeded")
    await world.backfill("2027-01-01", "2027-01-01", redo="All")
    await world.until(BACKFILLS, "refill", phase="Succeeded")
    await world.until(RUNS, "etl-20270101-000000", progress="2/2")


async def test_the_schedule_and_a_backfill_share_no_date(world):
    await world.dag(schedule="@hourly", startDate="2027-01-05", catchup=True, suspend=True, maxActiveRuns=2)
    await world.backfill("2027-01-05T01:00", "2027-01-05T02:00", name="early")
    await world.until(BACKFILLS, "early", phase="Succeeded")
    await world.pruned()
    await world.backfill("2027-01-05", "2027-01-06", maxActiveRuns=2)
    await world.edit(DAGS, "etl", suspend=False)
    await world.until(BACKFILLS, "refill", phase="Succeeded", progress="9/9")
    await world.until(DAGS, "etl", nextRunTime="2027-01-05T10:00:00Z")
    assert sorted(world.dates()) == [f"{hour:02}:00" for hour in range(9)]


async def test_cancel_stops_the_active_runs_and_makes_no_more(world):
    await world.dag(schedule="@daily", tasks=TEN_MINUTES)
    await world.backfill("2026-01-01", "2026-12-31", maxActiveRuns=2)
    await world.until(RUNS, "etl-20260102-000000", phase="Running")
    await world.edit(BACKFILLS, "refill", cancel=True)
    await world.until(BACKFILLS, "refill", phase="Cancelled", progress="2/365")
    assert [run["status"]["phase"] for run in await world.finished(2)] == ["Cancelled"] * 2


async def test_a_failed_or_deleted_run_fails_the_backfill_once_the_rest_are_done(world):
    await world.dag(schedule="@daily", tasks=TEN_MINUTES)
    await world.backfill("2026-01-01", "2026-01-03")

    async def all_started():
        return (
            sum("started" in run for run in (await world.status(BACKFILLS, "refill")).get("active", [])) == 3
        )

    await eventually(all_started)
    await world.cluster.delete(RUNS, Key("default", "etl-20260101-000000"))
    await world.edit(RUNS, "etl-20260102-000000", interventions=[{"action": "MarkFailed"}])
    await world.until(BACKFILLS, "refill", phase="Running", failed=2)
    await world.restart("2027-01-05T09:45")
    await world.until(BACKFILLS, "refill", phase="Failed", message="1 succeeded, 2 failed, 0 skipped")
    assert len(world.runs()) == 3


async def test_a_backfill_waits_for_its_dag_and_an_edit_extends_it(world):
    await world.backfill("2026-01-01", "2026-01-02")
    await world.until(BACKFILLS, "refill", phase="Queued", reason="DagNotFound")
    await world.dag(schedule="never")
    await world.until(BACKFILLS, "refill", phase="Queued", reason="DagNotReady")
    await world.edit(DAGS, "etl", schedule="@daily")
    await world.until(BACKFILLS, "refill", phase="Succeeded", progress="2/2")
    await world.edit(BACKFILLS, "refill", endDate="2026-01-03")
    await world.until(BACKFILLS, "refill", phase="Succeeded", progress="3/3")


@pytest.mark.parametrize(
    ("schedule", "start", "end", "more", "words"),
    [
        ("@daily", "2026-02-01", "2026-01-01", {}, "endDate: the end date 2026-01-01 is before"),
        ("@daily", "2026-02-31", "2026-03-01", {}, "'2026-02-31' is not a date"),
        ("@daily", "2028-01-01", "2028-02-01", {}, "no run that is due"),
        ("@daily", "0001-01-02", "9999-01-01", {}, "at most 100 years"),
        ("@every 1s", "2026-01-01", "2027-01-01", {}, "more than 200,000 dates"),
        ("* * * * *", "2026-01-01", "2027-01-01", {}, "more than 200,000 dates"),
        ("* * * * *", "2026-01-01", "2026-05-19T21:20", {}, "more than 200,000 dates"),
        ("* * * * * *", "2026-01-01", "2026-01-03", {}, "more than 200,000 dates"),
        ("@once", "2026-01-01", "2026-02-01", {}, "no repeating schedule"),
        ("@daily", "2026-01-01", "2026-02-01", {"tasks": ["z"]}, "has no task 'z'"),
    ],
)
async def test_a_bad_backfill_fails_with_its_cause(world, schedule, start, end, more, words):
    await world.dag(schedule=schedule, suspend=True)
    await world.backfill(start, end, **more)
    status = await world.until(BACKFILLS, "refill", phase="Failed", reason="InvalidBackfill")
    assert words in status["message"]
    assert world.runs() == []
