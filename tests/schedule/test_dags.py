"""A Dag's status and its scheduled runs, through the controller."""

import pytest

from dagpod_controller.api.run import Intervention
from dagpod_controller.client import Client
from dagpod_controller.cluster.interface import DAGS, RUNS, Forbidden, Key
from dagpod_controller.engine.schedule import MOST_OVERDUE_RUNS
from dagpod_controller.operator import dags
from dagpod_controller.store.errors import StoreError
from tests.schedule.world import TEN_MINUTES
from tests.support.waiting import eventually

STUCK = {"maxActiveRuns": 1, "sla": "5m", "tasks": [{"id": "a", "sensor": {"time": {"wait": "5h"}}}]}
HOURLY = {"schedule": "@hourly", "timetable": "Trigger"}


def ready(status):
    return next(condition for condition in status["conditions"] if condition["type"] == "Ready")


def break_store(world, monkeypatch):
    async def fail(*_):
        raise StoreError("the disk is gone")

    monkeypatch.setattr(world.store.blobs, "page", fail)


async def test_a_tick_makes_a_run_that_states_its_dates_and_its_dag(world):
    status = await world.dag(schedule="0 11 * * *", timeZone="Europe/Berlin", startDate="2027-01-04")
    assert status["nextRunTime"] == "2027-01-05T10:00:00Z"
    await world.restart("2027-01-05T09:59:59.7")
    (run,) = await world.finished(1)
    assert run["metadata"]["name"] == "etl-20270104-100000"
    assert run["metadata"]["labels"]["dagpod.io/dag"] == "etl"
    assert [(owner["kind"], owner["name"]) for owner in run["metadata"]["ownerReferences"]] == [
        ("Dag", "etl")
    ]
    assert run["spec"] == {
        "dagName": "etl",
        "runType": "Scheduled",
        "logicalDate": "2027-01-04T10:00:00Z",
        "dataIntervalStart": "2027-01-04T10:00:00Z",
        "dataIntervalEnd": "2027-01-05T10:00:00Z",
        "runAfter": "2027-01-05T10:00:00Z",
        "slaExempt": False,
    }
    assert run["metadata"]["creationTimestamp"] >= "2027-01-05T10:00:00Z"
    status = await world.until(DAGS, "etl", nextRunTime="2027-01-06T10:00:00Z", lastRunPhase="Succeeded")
    assert (status["lastRunName"], status["lastSuccessTime"]) == (
        "etl-20270104-100000",
        run["status"]["endTime"],
    )


@pytest.mark.parametrize(
    ("spec", "reason", "words"),
    [
        ({"schedule": "0 0 30 2 *"}, "InvalidSchedule", "schedule: '0 0 30 2 *' never fires"),
        ({"timeZone": "Mars/Olympus"}, "UnknownTimeZone", "Mars/Olympus"),
        ({"startDate": "2027-02-31"}, "InvalidSchedule", "2027-02-31"),
        ({"tasks": [{"id": "a", "empty": {}, "dependsOn": ["b"]}]}, "InvalidDag", "'b'"),
    ],
)
async def test_a_bad_dag_says_why_and_disturbs_no_other(world, spec, reason, words):
    condition = ready(await world.dag("bad", **{"schedule": "@once", **spec}))
    assert (condition["status"], condition["reason"]) == ("False", reason)
    assert words in condition["message"]
    (event,) = await world.event(reason)
    assert (event["type"], event["message"]) == ("Warning", condition["message"])
    await world.dag(schedule="@once")
    await world.finished(1)
    assert world.runs("bad") == []


async def test_a_dag_that_is_mended_goes_on_from_its_cursor(world):
    await world.dag(**HOURLY, startDate="2027-01-05T09:00", catchup=True)
    await world.finished(1)
    await world.edit(DAGS, "etl", timeZone="Nowhere")
    await world.restart("2027-01-05T11:30")
    assert ready(await world.edit(DAGS, "etl", timeZone="UTC"))["status"] == "True"
    await world.finished(3)
    assert world.dates() == ["09:00", "10:00", "11:00"]


async def test_a_restart_checks_no_dag_again_and_writes_nothing(world, monkeypatch):
    await world.dag(**HOURLY)
    checked, parse_dag = [], dags.parse_dag
    monkeypatch.setattr(
        dags, "parse_dag", lambda body: checked.append(body["metadata"]["name"]) or parse_dag(body)
    )
    world.link.writes.clear()
    await world.restart()
    await world.dag("new")
    assert checked == ["new"]
    assert world.link.writes.count(("replace_status", DAGS)) == 1


async def test_runs_are_created_before_any_status_is_written(world):
    names = [f"dag-{number}" for number in range(60)]
    for name in names:
        await world.create(DAGS, name, **HOURLY, tasks=TEN_MINUTES)
    for name in names:
        await world.observed(DAGS, name)
    world.link.writes.clear()
    await world.restart("2027-01-05T10:00")
    await world.until(DAGS, names[-1], nextRunTime="2027-01-05T11:00:00Z")
    first_status = world.link.writes.index(("replace_status", DAGS))
    assert world.link.writes[:first_status].count(("create", RUNS)) > 40


async def test_a_burst_of_results_shares_its_writes(world):
    await world.dag(maxActiveRuns=100)
    world.link.writes.clear()
    for number in range(60):
        await world.create(RUNS, f"run-{number:02}", dagName="etl")
    last = max(await world.finished(60), key=lambda run: (run["status"]["endTime"], run["metadata"]["name"]))
    await world.until(DAGS, "etl", lastRunName=last["metadata"]["name"])
    assert world.link.writes.count(("replace_status", DAGS)) < 20


async def test_a_failure_leaves_the_last_success_in_place(world):
    await world.dag()
    await world.create(RUNS, "good", dagName="etl")
    success = (await world.until(DAGS, "etl", lastRunName="good"))["lastSuccessTime"]
    await world.restart("2027-01-05T09:40")
    await world.create(RUNS, "bad", dagName="etl", tasks=["unknown"])
    await world.until(DAGS, "etl", lastRunName="bad", lastRunPhase="Failed", lastSuccessTime=success)


async def test_an_edit_fires_no_past_tick_even_across_a_restart(world):
    await world.dag(**HOURLY, startDate="2027-01-01")
    await world.finished(1)
    assert (await world.edit(DAGS, "etl", schedule="15 * * * *"))["nextRunTime"] == "2027-01-05T10:15:00Z"
    await world.restart()
    await world.restart("2027-01-05T10:15")
    await world.finished(2)
    assert world.dates() == ["09:00", "10:15"]


async def test_suspension_stops_the_schedule_and_resuming_runs_the_latest_tick(world):
    assert "nextRunTime" not in await world.dag(**HOURLY, suspend=True)
    await world.restart("2027-02-05T12:30")
    await world.edit(DAGS, "etl", suspend=False)
    (run,) = await world.finished(1)
    assert (run["spec"]["logicalDate"], run["spec"]["slaExempt"]) == ("2027-02-05T12:00:00Z", True)


async def test_a_tick_that_ran_on_time_is_not_taken_for_a_missed_one_in_another_zone(world):
    await world.dag(schedule="35 11 * * *", timetable="Trigger", timeZone="Etc/GMT-1")
    await world.restart("2027-01-05T10:35")
    await world.finished(1)
    await world.restart("2027-01-05T11:36")
    await world.until(DAGS, "etl", nextRunTime="2027-01-06T10:35:00Z")
    await world.restart("2027-01-06T10:35")
    runs = await world.finished(2)
    assert [run["metadata"]["name"] for run in runs] == ["etl-20270105-103500", "etl-20270106-103500"]


async def test_a_deleted_run_is_not_made_again(world):
    await world.dag(**HOURLY, startDate="2027-01-01", tasks=TEN_MINUTES)
    await world.until(DAGS, "etl", nextRunTime="2027-01-05T10:00:00Z")
    await world.cluster.delete(RUNS, Key("default", "etl-20270105-090000"))
    await world.restart("2027-01-05T08:30")
    await world.restart("2027-01-05T09:30")
    await world.restart("2027-01-05T10:00")
    await world.until(DAGS, "etl", nextRunTime="2027-01-05T11:00:00Z")
    assert world.dates() == ["09:00", "10:00"]


async def test_a_pruned_run_is_not_made_again_when_the_cursor_was_never_written(world):
    await world.dag(**HOURLY)

    def refuse(kind):
        if kind == DAGS:
            raise Forbidden("no status today")

    world.link.refuse = refuse
    await world.restart("2027-01-05T10:00")
    await world.finished(1)
    await world.pruned()
    world.link.refuse = lambda kind: None
    await world.restart()
    await world.until(DAGS, "etl", nextRunTime="2027-01-05T11:00:00Z")
    assert world.dates() == ["10:00"]


async def test_a_catch_up_keeps_to_max_active_runs(world):
    await world.dag(**HOURLY, startDate="2027-01-05T05:00", catchup=True, maxActiveRuns=2, tasks=TEN_MINUTES)
    await world.until(DAGS, "etl", nextRunTime="2027-01-05T07:00:00Z")
    await world.until(RUNS, "etl-20270105-060000", phase="Running")
    assert world.dates() == ["05:00", "06:00"]
    await world.restart("2027-01-05T09:41")
    await world.until(DAGS, "etl", nextRunTime="2027-01-05T09:00:00Z")
    assert world.dates() == ["05:00", "06:00", "07:00", "08:00"]


async def test_a_held_back_tick_misses_its_sla_while_queued(world):
    await world.dag(**HOURLY, **STUCK)
    await world.create(RUNS, "slow", dagName="etl")
    await world.until(RUNS, "slow", phase="Running")
    await world.restart("2027-01-05T10:04:59.5")
    await world.until(RUNS, "etl-20270105-100000", phase="Queued", slaMisses=[""])
    assert world.runs()[-1]["metadata"]["creationTimestamp"] >= "2027-01-05T10:05:00Z"


async def test_a_tick_behind_a_backlog_misses_its_sla_and_waits_its_turn(world):
    await world.dag(**HOURLY, startDate="2027-01-05T07:00", catchup=True, **STUCK)
    await world.until(RUNS, "etl-20270105-070000", phase="Running")
    await world.restart("2027-01-05T10:04:59.5")
    await world.until(RUNS, "etl-20270105-100000", phase="Queued", slaMisses=[""])
    await world.until(RUNS, "etl-20270105-080000", phase="Queued", slaMisses=None)
    await world.edit(RUNS, "etl-20270105-070000", cancel=True)
    await world.until(RUNS, "etl-20270105-080000", phase="Running")


async def test_a_tick_behind_a_full_queue_misses_its_sla_and_never_starts(world):
    alert = [{"empty": {}}]
    await world.dag(**HOURLY, **STUCK, onSlaMiss=alert, onFailure=alert)
    for number in range(1 + MOST_OVERDUE_RUNS):
        await world.create(RUNS, f"slow-{number}", dagName="etl", runType="Scheduled")
    await world.restart("2027-01-05T10:04:59.5")
    status = await world.until(RUNS, "etl-20270105-100000", phase="Cancelled", slaMisses=[""])
    assert list(status["alerts"]) == ["onSlaMiss:1"]
    client = Client(world.cluster, world.namespace, actor="tester")
    await client.interventions.apply("etl-20270105-100000", Intervention(action="Clear"))
    await world.until(RUNS, "etl-20270105-100000", phase="Queued")


async def test_a_date_that_was_run_by_hand_gets_no_second_run(world):
    await world.dag(**HOURLY, timeZone="Europe/Berlin")
    await world.create(RUNS, "by-hand", dagName="etl", logicalDate="2027-01-05T11:00")
    await world.finished(1)
    await world.pruned()
    await world.restart("2027-01-05T10:00")
    await world.until(DAGS, "etl", nextRunTime="2027-01-05T11:00:00Z")
    assert "by-hand" in (await world.event("DateHasRun"))[0]["message"]
    assert len(world.runs()) == 1


@pytest.mark.parametrize(
    ("zone", "written", "date"),
    [
        ("Europe/Berlin", "2027-01-05", "2027-01-05T00:00:00Z"),
        ("Europe/Berlin", "2027-01-05T00:00", "2027-01-04T23:00:00Z"),
        ("America/New_York", "2027-01-05", "2027-01-05T05:00:00Z"),
    ],
)
async def test_a_run_for_a_bare_day_has_that_day_in_utc_too(world, zone, written, date):
    await world.dag(timeZone=zone)
    await world.create(RUNS, "by-hand", dagName="etl", logicalDate=written)
    [run] = await world.finished(1)
    assert run["status"]["logicalDate"] == date


async def test_a_run_that_happens_to_start_on_a_tick_does_not_replace_it(world):
    await world.dag(schedule="@hourly")
    await world.restart("2027-01-05T10:00")
    world.clock.set("2027-01-05T10:00")
    await world.create(RUNS, "etl-20270105-100000", dagName="etl")
    await world.restart("2027-01-05T11:00")
    runs = await world.finished(2)
    assert [run["status"]["logicalDate"] for run in runs] == ["2027-01-05T10:00:00Z"] * 2


async def test_a_refused_run_is_reported_and_made_later(world):
    def refuse(kind):
        if kind == RUNS:
            raise Forbidden("exceeded quota: count/dagruns")

    world.link.refuse = refuse
    await world.dag(schedule="@once")
    assert "exceeded quota" in (await world.event("RunNotCreated"))[0]["message"]
    world.link.refuse = lambda kind: None
    await world.finished(1)


async def test_without_the_store_a_due_tick_runs_and_a_missed_one_waits(world, monkeypatch):
    await world.dag(**HOURLY)
    break_store(world, monkeypatch)
    world.clock.set("2027-01-05T10:00")
    await eventually(world.runs)
    await world.restart("2027-01-05T11:30")
    assert "the disk is gone" in (await world.event("RunNotCreated"))[0]["message"]
    assert world.dates() == ["10:00"]
    monkeypatch.undo()
    await world.finished(2)
