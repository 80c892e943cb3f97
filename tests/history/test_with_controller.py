"""A user's way through runs, with the real controller and real task processes."""

import asyncio
import json
import shutil
from contextlib import asynccontextmanager

import pytest

from dagpod_controller.api.run import Intervention
from dagpod_controller.client import Client, ClientError
from dagpod_controller.client.runs import is_archived
from dagpod_controller.cluster.interface import NAMESPACES, RUNS, Key, NotFound
from dagpod_controller.local.session import local_session
from dagpod_controller.store.summary import RunQuery
from tests.history.bodies import dag, day
from tests.support.waiting import eventually


@asynccontextmanager
async def running(clock, **settings):
    async with local_session(clock=clock, keep_runs=0, **settings) as session:
        yield Client(session.cluster, session.namespace, actor="tester", clock=clock)


@pytest.fixture
async def client(clock):
    async with running(clock) as client:
        yield client


def etl(load: str, **spec):
    tasks = [
        {"id": "extract", "bash": "echo {{ ds }}"},
        {"id": "load", "bash": load, "dependsOn": ["extract"]},
    ]
    return dag(tasks=tasks, **spec)


async def ended(client, name):
    return [run async for run in client.runs.watch(name)][-1]


async def pruned(client, clock):
    async def is_empty():
        clock.skip(seconds=1)
        return not (await client.cluster.list(RUNS, None)).items

    await eventually(is_empty)


async def log_of(attempt, **options):
    return b"".join([chunk async for chunk in attempt.log(**options)]).decode()


async def test_an_archived_run_is_read_cleared_and_run_again_with_the_mended_dag(client, clock):
    await client.apply(etl("echo the disk is full; exit 3"))
    await client.runs.trigger("etl", name="run", logical_date="2026-01-05")
    assert (await ended(client, "run"))["status"]["phase"] == "Failed"
    await pruned(client, clock)

    run = await client.runs.get("run")
    load = await client.attempts.get(run, "load")
    assert is_archived(run)
    assert "the disk is full" in await log_of(load)
    assert (await load.search_log("DISK")).matches[0].line.endswith("the disk is full")
    assert await client.attempts.xcom(run, "extract") == b'"2026-01-05"'
    assert await (await client.attempts.get(run, "extract")).rendered() != {}
    with pytest.raises(ClientError, match="has finished already"):
        await client.runs.cancel("run")

    await client.apply(etl("echo loaded {{ ti.xcom_pull('extract') }}"))
    clear = Intervention(action="Clear", only_failed=True)
    assert await client.interventions.preview("run", clear) == ["load"]
    await client.interventions.apply("run", clear)
    assert (await ended(client, "run"))["status"]["phase"] == "Succeeded"
    await pruned(client, clock)

    again = await client.runs.get("run")
    assert [row.phase for row in (await client.runs.page(RunQuery())).runs] == ["Succeeded"]
    assert again["status"]["tasks"]["extract"] == run["status"]["tasks"]["extract"]
    assert await client.attempts.xcom(again, "load") == b'"loaded 2026-01-05"'
    records = await (await client.attempts.get(again, "load")).records()
    assert [(record.attempt, record.phase) for record in records] == [(1, "Failed"), (2, "Succeeded")]
    assert "the disk is full" in await log_of(await client.attempts.get(again, "load", number=1))
    assert (await client.runs.definition(run)).tasks[1].bash.endswith("exit 3")


async def test_a_date_range_is_marked_in_the_dags_zone(client, clock):
    await client.apply(dag(timeZone="Asia/Tokyo"))
    for number in range(1, 5):
        await client.runs.trigger("etl", name=f"run-{number}", logical_date=f"2026-01-0{number}")
    await pruned(client, clock)
    mark = Intervention(action="MarkFailed", tasks=["load"])
    previews = await client.interventions.preview_range("etl", "2026-01-02", "2026-01-03", mark)
    assert [(preview.run.name, preview.tasks) for preview in previews] == [
        ("run-2", ["load"]),
        ("run-3", ["load"]),
    ]
    await client.interventions.apply("run-3", mark, previews[1].run.history_id)
    assert (await ended(client, "run-3"))["status"]["phase"] == "Failed"
    failed = await client.interventions.preview_range(
        "etl", None, None, Intervention(action="Clear", only_failed=True)
    )
    assert [preview.run.name for preview in failed] == ["run-3"]


async def test_a_log_is_followed_from_before_its_task_starts_to_its_end(client, tmp_path):
    go_on = tmp_path / "go-on"
    await client.apply(etl(f"echo first; until [ -e {go_on} ]; do sleep 0.05; done; echo last"))
    run = await client.runs.trigger("etl")
    seen = ""
    async for chunk in (await client.attempts.get(run, "load")).log(follow=True):
        seen += chunk.decode()
        if "first\n" in seen:
            go_on.touch()
    assert seen.count("first\n") == seen.count("last\n") == 1


async def test_a_mapped_task_is_read_by_index_or_as_a_list(client):
    await client.apply(
        dag(tasks=[{"id": "each", "forEach": {"items": ["a", "b"]}, "bash": "echo {{ item }}"}])
    )
    await client.runs.trigger("etl", name="run")
    run = await ended(client, "run")
    assert json.loads(await client.attempts.xcom(run, "each")) == ["a", "b"]
    assert await client.attempts.xcom(run, "each", index=1) == b'"b"'
    with pytest.raises(ClientError, match="choose an index from 0 to 1"):
        await client.attempts.get(run, "each")
    with pytest.raises(ClientError, match="did you mean 'each'"):
        await client.attempts.get(run, "eahc")
    with pytest.raises(NotFound, match="has no attempt 2"):
        await client.attempts.get(run, "each", 0, 2)
    with pytest.raises(NotFound, match="did you mean 'return_value'"):
        await client.attempts.xcom(run, "each", "returnvalue", 0)


async def test_a_run_that_is_deleted_ends_cancelled_and_can_be_cleared(client):
    def fan_out(script):
        return dag(tasks=[{"id": "each", "forEach": {"items": [0, 600]}, "bash": script}])

    async def is_half_done():
        mapped = (await client.runs.get("run"))["status"].get("tasks", {}).get("each", {}).get("mapped", {})
        return mapped.get("finished") and mapped["open"]["1"]["phase"] == "Running"

    await client.apply(fan_out("sleep {{ item }}"))
    await client.runs.trigger("etl", name="run")
    watching = asyncio.create_task(ended(client, "run"))
    await eventually(is_half_done)
    await client.cluster.delete(RUNS, Key("default", "run"))
    status = (await watching)["status"]
    assert status["phase"] == "Cancelled"
    assert status["tasks"]["each"]["mapped"]["finished"] == {"Succeeded": "0", "Cancelled": "1"}

    await client.apply(fan_out("true"))
    await client.interventions.apply("run", Intervention(action="Clear", only_failed=True))
    run = await ended(client, "run")
    assert run["status"]["phase"] == "Succeeded"
    assert (await client.attempts.get(run, "each", 1)).number == 2


async def test_a_backup_is_restored_into_a_namespace_with_a_new_uid(clock, tmp_path):
    """The steps of docs/store.md."""
    store, backup = tmp_path / "store", tmp_path / "backup"
    daily = dag(
        schedule="@daily",
        catchup=True,
        startDate="2026-01-01",
        endDate="2026-01-02",
        tasks=[{"id": "say", "bash": "echo {{ ds }}"}],
    )

    async def archived(client, count):
        clock.skip(seconds=1)
        runs = (await client.runs.page(RunQuery(dag="etl"))).runs
        return len(runs) == count and all(run.archived for run in runs) and runs

    async with running(clock, store_url=store.as_uri()) as client:
        await client.apply(daily)
        before = await eventually(lambda: archived(client, 2))
        shutil.copytree(store, backup)
    shutil.rmtree(store)
    shutil.copytree(backup, store)

    async with running(clock, store_url=store.as_uri()) as client:
        uid = (await client.cluster.get(NAMESPACES, Key("", "default")))["metadata"]["uid"]
        (old,) = (name.parent for name in store.glob("namespaces/*/name") if name.read_text() == "default\n")
        assert old.name != uid
        old.rename(old.with_name(uid))
        await client.apply(daily | {"spec": daily["spec"] | {"endDate": "2026-01-03"}})
        newest, *earlier = await eventually(lambda: archived(client, 3))
        assert (newest.logical_date, earlier) == (day(2), before)
        assert await client.attempts.xcom(await client.runs.get(before[0].name), "say") == b'"2026-01-02"'
        await client.interventions.apply(before[0].name, Intervention(action="Clear"))
        assert (await ended(client, before[0].name))["status"]["tasks"]["say"]["attempts"] == 2
