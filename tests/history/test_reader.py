import base64
import json
import random

import aiohttp
import pytest

from dagpod_controller.api.attempt import Attempt, Instance
from dagpod_controller.client import ClientError, HistoryUnavailable
from dagpod_controller.cluster.interface import DAGS, NAMESPACES, SECRETS, Key, NotFound
from dagpod_controller.operator.reader_routes import ROUTES
from dagpod_controller.store.blobs import each
from dagpod_controller.store.reader_protocol import KEY_HEADER
from dagpod_controller.store.summary import RunQuery
from tests.history.bodies import dag, day, finished_run


async def access(rig, namespace="default"):
    await rig.idle()
    secret = await rig.cluster.get(SECRETS, Key(namespace, "dagpod-reader"))
    return json.loads(base64.b64decode(secret["data"]["access"]))


async def ask(access, path="/v1/recent", method="GET", **parameters):
    url = f"http://127.0.0.1:{access['loopbackPort']}{path}"
    async with aiohttp.request(method, url, params=parameters, headers={KEY_HEADER: access["key"]}) as reply:
        return reply.status, await reply.text()


async def test_every_route_wants_a_key(rig):
    async with rig.running():
        await rig.client.apply(dag())
        good = await access(rig)
        assert await ask(good) == (200, "{}")
        for path in (*ROUTES, "/", "/metrics"):
            for key in ("", "é/é/é", good["key"][:-1], good["key"] + "/"):
                assert (await ask(good | {"key": key}, path))[0] == 401
        assert (await ask(good, method="DELETE"))[0] == 400


async def test_a_key_lasts_for_its_period_and_the_next_and_the_client_follows(rig):
    rig.clock.skip(minutes=60 - rig.clock().minute)  # To the start of a period.
    async with rig.running():
        await rig.client.apply(dag())
        first = await access(rig)
        await rig.client.check_history()
        await rig.skip(hours=1)
        second = await access(rig)
        assert second != first
        assert (await ask(first))[0] == 200
        await rig.skip(hours=1)
        assert ((await ask(first))[0], (await ask(second))[0]) == (401, 200)
        await rig.client.check_history()


async def test_a_key_opens_nothing_of_another_namespace(rig):
    async with rig.running():
        theirs = await rig.finished("theirs", namespace="other")
        await rig.client.apply(dag())
        ours, other = await access(rig), await access(rig, "other")
        uid, other_uid = ours["key"].split("/")[1], other["key"].split("/")[1]
        history = theirs["metadata"]["uid"]
        assert (await ask(other, "/v1/run", history=history))[0] == 200
        assert (await ask(ours, "/v1/run", history=history))[0] == 404
        assert (await ask(ours, "/v1/run", history=f"../../{other_uid}/runs/{history}"))[0] == 404
        assert await ask(ours, "/v1/runs", query="{}") == (200, '{"runs":[]}')
        assert (await ask(ours | {"key": ours["key"].replace(f"default/{uid}", f"other/{other_uid}")}))[
            0
        ] == 401


async def test_a_namespace_that_is_made_again_shares_nothing_with_the_old_one(rig):
    async with rig.running():
        await rig.finished("old", namespace="team")
        await rig.start("old-active", namespace="team")
        old = await access(rig, "team")
        await rig.cluster.delete(NAMESPACES, Key("", "team"))
        await rig.idle()
        await rig.finished("new", namespace="team")
        await rig.idle()
        assert (await ask(old))[0] == 401
        page = await rig.client.in_namespace("team").runs.page(RunQuery())
        assert ([run.name for run in page.runs], page.warning) == (["new"], None)


async def test_the_key_stays_fresh_in_a_namespace_that_has_only_history(rig):
    async with rig.running(keep_runs=0):
        await rig.client.apply(dag())
        await rig.finished("run")
        await rig.skip(minutes=1)
        await rig.cluster.delete(DAGS, Key("default", "etl"))
    rig.clock.skip(days=1)
    async with rig.running():
        assert (await rig.client.runs.get("run"))["status"]["phase"] == "Succeeded"
        await rig.cluster.delete(SECRETS, Key("default", "dagpod-reader"))
        await rig.skip(minutes=6)
        assert (await ask(await access(rig)))[0] == 200


async def test_in_a_cluster_the_secret_names_the_service(rig):
    async with rig.running(local=False, namespace="system", name="flows"):
        await rig.client.apply(dag())
        assert (await access(rig))["service"] == {"namespace": "system", "name": "flows"}


async def test_without_the_controller_the_live_runs_are_listed_with_a_warning(rig):
    async with rig.running():
        await rig.finished("run")
        await rig.idle()
    page = await rig.client.runs.page(RunQuery())
    assert [run.name for run in page.runs] == ["run"]
    assert "archived runs are not listed: the controller does not answer" in page.warning
    with pytest.raises(HistoryUnavailable):
        await rig.client.runs.get("pruned")


async def test_a_store_that_is_away_is_not_taken_for_an_absence(rig):
    async with rig.running():
        await rig.client.apply(dag())
        await rig.idle()
        with pytest.raises(NotFound, match="there is no run 'pruned'"):
            await rig.client.runs.get("pruned")
        rig.calls.down = True
        with pytest.raises(HistoryUnavailable, match="the disk is away"):
            await rig.client.runs.get("pruned")


async def test_nonsense_is_refused_and_never_crashes_a_route(rig):
    chance = random.Random(1)
    values = [
        "",
        "-1",
        "0",
        "1",
        "²",
        "٣",
        "9" * 30,
        "{}",
        '{"limit":0}',
        '{"since":"0001-01-01T00:00:00+10:00"}',
        "../x",
        "\0",
    ]
    values += ['{"dag":"a","until":"9999-12-31T23:59:59-10:00"}']
    names = [
        "query",
        "history",
        "task",
        "index",
        "attempt",
        "count",
        "start",
        "end",
        "text",
        "key",
        "name",
        "digest",
        "revision",
    ]
    async with rig.running():
        await rig.finished("run")
        good = await access(rig)
        for path in ROUTES:
            for value in values:
                parameters = {name: chance.choice([value, "1", "1"]) for name in names} | {"query": value}
                assert (await ask(good, path, **parameters))[0] in (200, 400, 404), (path, parameters)


@pytest.mark.parametrize("dag_name", [None, "etl"])
async def test_live_and_archived_runs_page_as_one_list(rig, dag_name):
    chance = random.Random(2)
    async with rig.running(keep_runs=7):
        for n in range(40):
            run = await rig.start(f"run-{n}", logicalDate=day(n % 9).isoformat())
            if chance.random() < 0.8:
                await rig.finish(
                    run, day(n % 9), "Failed" if n % 3 else "Succeeded", slaMisses=[""] * (n % 10 == 1)
                )
            rig.clock.skip(seconds=chance.choice([0, 0, 1]))
        before = [run async for run in rig.client.runs.all(RunQuery(dag=dag_name, limit=1000))]
        await rig.skip(minutes=1)
        after = [run async for run in rig.client.runs.all(RunQuery(dag=dag_name, limit=3))]
        assert len(after) == 40
        assert [run.name for run in after] == [run.name for run in before]
        assert (
            sum(not run.archived for run in after)
            == len(await rig.live())
            == 7 + sum(run.phase == "Queued" for run in after)
        )
        for fields, wanted in [
            ({"phases": ["Failed"]}, lambda run: run.phase == "Failed"),
            ({"sla_missed": True}, lambda run: run.sla_misses),
        ]:
            found = [run async for run in rig.client.runs.all(RunQuery(dag=dag_name, limit=2, **fields))]
            assert found == list(filter(wanted, after)) != []
        if dag_name:
            assert [result.name for result in (await rig.client.dags.recent())["etl"]] == [
                run.name for run in after[:10]
            ]


async def test_runs_of_every_namespace_are_one_list(rig):
    async with rig.running(keep_runs=0):
        for namespace in ("a", "b", "a"):
            await rig.finished(f"run-{len(await rig.live())}-{rig.clock():%M}", namespace=namespace)
            await rig.skip(minutes=1)
        page = await rig.client.runs.page(RunQuery(), everywhere=True)
        assert [(run.namespace, run.archived) for run in page.runs] == [("a", True), ("b", True), ("a", True)]


async def test_the_grid_reads_only_the_runs_that_it_shows(rig):
    archive = (await rig.namespace_store()).archive
    await each(lambda n: archive.put(finished_run(f"old-{n}", day(n)), None), range(600))
    async with rig.running():
        live = await rig.finish(
            await rig.start("live"),
            day(600),
            tasks={"load": {"phase": "Failed", "attempts": 3, "extraAttempts": 1}},
        )
        await rig.idle()
        rig.calls.clear()
        page, cells = await rig.client.runs.grid(RunQuery(dag="etl", limit=120))
        assert [run.name for run in page.runs] == ["live", *(f"old-{n}" for n in range(599, 480, -1))]
        assert cells[live["metadata"]["uid"]] == {"load": ("Failed", 2, None, None, None)}
        assert {cells[run.history_id]["extract"].phase for run in page.runs[1:]} == {"Succeeded"}
        assert rig.calls.total() < 2 * 120 + 5
        with pytest.raises(ClientError, match="one Dag"):
            await rig.client.runs.grid(RunQuery())


@pytest.mark.parametrize("ending", [b"", b"\n"])
async def test_the_last_lines_of_a_log(rig, ending):
    lines = [b"%d %s" % (n, b"x" * (n * 37 % 9000)) for n in range(60)]
    async with rig.running():
        run = await rig.finished("run")
        stored = (
            (await rig.namespace_store()).run(run["metadata"]["uid"]).attempt(Attempt(Instance("extract"), 1))
        )
        await stored.append_log(0, b"\n".join(lines) + ending)
        await rig.idle()
        attempt = await rig.client.attempts.get(run, "extract")
        for count in (0, 1, 2, 45, 60, 61):
            tail = b"".join([chunk async for chunk in attempt.log(await attempt.tail_offset(count))])
            assert tail.splitlines() == (lines[-count:] if count else [])
