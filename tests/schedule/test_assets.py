"""Dags that are scheduled on assets, through the controller."""

from datetime import UTC, datetime

import pytest

from dagpod_controller.cluster.interface import DAGS, RUNS, Forbidden
from dagpod_controller.store.assets import KEPT_UPDATES, AssetLog, Producer, list_assets
from tests.schedule.world import TEN_MINUTES
from tests.support.waiting import eventually

ORDERS, USERS = "s3://lake/orders", "postgres://db/Users ü"


async def update(world, *uris, **task):
    """Runs a new producer of these assets to its end."""
    name = f"producer-{len(world.made)}"
    await world.dag(
        name, schedule="@once", tasks=[{"id": "write", "empty": {}, "outlets": list(uris), **task}]
    )
    await world.finished(1, name)


def covered(world):
    return [{event["uri"]: event["sequence"] for event in run["spec"]["assetEvents"]} for run in world.runs()]


async def test_any_runs_on_each_update_after_its_creation(world):
    await update(world, ORDERS)
    await world.dag(assets={"any": [ORDERS, USERS]})
    await update(world, USERS)
    await world.finished(1)
    await update(world, ORDERS)
    runs = await world.finished(2)
    assert covered(world) == [{USERS: 1}, {ORDERS: 2}]
    assert {run["spec"]["runType"] for run in runs} == {"Asset"}
    logs = await list_assets(await world.archive())
    assert [(log.uri, [u.sequence for u in log.updates]) for log in logs] == [(USERS, [1]), (ORDERS, [2, 1])]
    assert logs[0].updates[0].producer.task == "write"


async def test_all_waits_for_every_asset_each_time(world):
    await world.dag(assets={"all": [ORDERS, USERS]})
    await update(world, ORDERS)
    await update(world, ORDERS)
    await world.restart()
    await update(world, USERS)
    await world.finished(1)
    await update(world, USERS)
    await update(world, ORDERS)
    await world.finished(2)
    assert covered(world) == [{ORDERS: 2, USERS: 1}, {ORDERS: 3, USERS: 2}]


async def test_updates_that_max_active_runs_holds_back_share_a_run(world):
    await world.dag(assets={"any": [ORDERS]}, maxActiveRuns=1, tasks=TEN_MINUTES)
    await update(world, ORDERS)
    await eventually(lambda: world.runs() and world.runs()[0]["status"].get("tasks"))
    await update(world, ORDERS)
    await update(world, ORDERS)
    await world.restart("2027-01-05T09:45")
    await eventually(lambda: len(world.runs()) > 1)
    assert covered(world) == [{ORDERS: 1}, {ORDERS: 3}]


async def test_updates_during_a_suspension_do_not_count(world):
    await world.dag(assets={"any": [ORDERS, USERS]}, suspend=True)
    await update(world, ORDERS)
    await world.edit(DAGS, "etl", suspend=False)
    await update(world, USERS)
    await world.finished(1)
    assert covered(world) == [{USERS: 1}]


async def test_a_dag_can_have_a_schedule_too(world):
    await world.dag(assets={"any": [ORDERS]}, schedule="@hourly", startDate="2027-01-01")
    await update(world, ORDERS)
    assert [run["spec"]["runType"] for run in await world.finished(2)] == ["Scheduled", "Asset"]


@pytest.mark.parametrize("task", [{}, {"forEach": {"items": [1, 2]}}], ids=["plain", "mapped"])
async def test_a_cleared_producer_updates_its_asset_again(world, task):
    await world.dag(assets={"any": [ORDERS]})
    await update(world, ORDERS, **task)
    await world.finished(1)
    await world.edit(
        RUNS, world.runs("producer-0")[0]["metadata"]["name"], interventions=[{"action": "Clear"}]
    )
    await world.finished(2)
    assert covered(world) == [{ORDERS: 1}, {ORDERS: 2}]


async def test_no_update_is_lost_or_doubled_by_restarts_and_lost_replies(world):
    await world.dag(assets={"all": [ORDERS, USERS]})
    await world.dag("producer", tasks=[{"id": "write", "empty": {}, "outlets": [ORDERS, USERS]}])
    world.link.loss = 0.15
    for number in range(1, 9):

        async def has_run(count=number):
            return len(world.runs()) >= count

        await world.create(RUNS, f"producer-{number}", dagName="producer")
        await world.restart_until(has_run, seed=number)
    world.link.loss = 0
    await world.finished(8, "producer")
    await world.finished(8)
    assert covered(world) == [{ORDERS: number, USERS: number} for number in range(1, 9)]
    assert [len(log.updates) for log in await list_assets(await world.archive())] == [8, 8]


async def test_a_pruned_asset_run_is_not_made_again(world):
    await world.dag(assets={"any": [ORDERS]})

    def refuse(kind):
        if kind == DAGS and world.link.writes.count(("create", RUNS)) == 2:
            raise Forbidden("no status today")

    world.link.refuse = refuse
    await update(world, ORDERS)
    await world.finished(1)
    await world.pruned()
    assert "assetRun" in await world.status(DAGS, "etl")
    world.link.refuse = lambda kind: None
    await world.until(DAGS, "etl", assetRun=None)
    assert len(world.runs()) == 1


def test_a_log_is_bounded_but_keeps_an_update_that_may_be_repeated():
    producers = [
        Producer(dag_name="d", run_name="r", history_id="h", task="t", attempt=n) for n in range(200)
    ]
    log, now = AssetLog(uri=ORDERS), datetime.now(UTC)
    for producer in [*producers, producers[0], producers[-1]]:
        log = log.appended(producer, now, may_repeat=lambda old: old == producers[0])
    assert [update.sequence for update in log.updates] == [*range(200, 200 - KEPT_UPDATES, -1), 1]
