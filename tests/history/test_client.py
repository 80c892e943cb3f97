"""The client's changes, on the real API server. No controller is needed for these."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from dagpod_controller.api.backfill import BackfillSpec
from dagpod_controller.api.run import Intervention
from dagpod_controller.client import Client, ClientError, HistoryUnavailable
from dagpod_controller.cluster.api_server import ApiServer
from dagpod_controller.cluster.interface import (
    CONFIG_MAPS,
    EVENTS,
    RUNS,
    SECRETS,
    Key,
    NotFound,
    Unavailable,
    key_of,
)
from dagpod_controller.store.audit import AuditQuery
from dagpod_controller.store.summary import RunQuery
from tests.history.bodies import dag, day, settled


@pytest.fixture
def client(api, namespace):
    return Client(api, namespace)


def test_importing_the_client_leaves_the_heavy_packages_alone():
    code = "import sys, dagpod_controller.client; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "dagpod_controller.client.runs" in loaded
    assert not {"kopf", "kubernetes", "obstore", "croniter", "jinja2", "aiohttp.web", "dagpod.sdk"} & set(
        loaded
    )


async def test_applying_again_changes_what_is_stated_and_keeps_a_pause(client):
    async def spec():
        return (await client.dags.get("etl"))["spec"]

    assert await client.apply(dag(owner="data"), create_suspended=True) == "created"
    assert await client.apply(dag(owner="data"), create_suspended=True) == "unchanged"
    assert await client.apply(dag()) == "configured"
    assert ((await spec())["suspend"], "owner" in await spec()) == (True, False)
    await client.dags.pause("etl", False)
    assert await client.apply(dag(), create_suspended=True) == "unchanged"
    assert (await spec())["suspend"] is False


async def test_a_dag_is_found_by_name_or_by_id(client):
    await client.apply(dag("weather-etl", dagId="Weather_ETL"))
    assert (
        await client.dags.name_of("Weather_ETL") == await client.dags.name_of("weather-etl") == "weather-etl"
    )
    with pytest.raises(NotFound, match="did you mean 'weather-etl'"):
        await client.dags.name_of("wether-etl")
    with pytest.raises(NotFound, match="there is no Dag"):
        await client.dags.get("../secrets/x")
    await client.apply(dag("copy", dagId="Weather_ETL"))
    with pytest.raises(ClientError, match="name one of copy, weather-etl"):
        await client.dags.get("Weather_ETL")


async def test_a_triggered_run_is_listed_at_once_under_its_users_name(client):
    await client.apply(dag())
    run = await client.runs.trigger("etl", conf={"a": None}, logical_date="2026-03-01")
    (row,) = (await client.runs.page(RunQuery(dag="etl"))).runs
    assert (row.name, row.phase, row.logical_date) == (run["metadata"]["name"], "Queued", day(59))
    assert row.actor == await client.actor() != "local"
    assert (await client.runs.page(RunQuery(dag="other"))).runs == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"logical_date": "yesterday"}, "'yesterday' is not a date or a time"),
        ({"tasks": ["extrct"]}, "the Dag etl has no task 'extrct'.*did you mean 'extract'"),
        ({"conf": {"a": "x" * 200_000}}, "past the limit of 128 KiB"),
    ],
)
async def test_a_bad_trigger_is_refused(client, options, message):
    await client.apply(dag())
    with pytest.raises(ClientError, match=message):
        await client.runs.trigger("etl", **options)
    assert (await client.runs.page(RunQuery())).runs == []


async def test_racing_interventions_are_all_appended(client, api, namespace):
    await client.apply(dag())
    await client.runs.trigger("etl", name="run")
    await client.runs.cancel("run")
    clear = Intervention(action="Clear", tasks=["load"])
    users = [f"user-{n}" for n in range(8)]
    await asyncio.gather(
        *(Client(api, namespace, actor=user).interventions.apply("run", clear) for user in users)
    )
    spec = (await client.runs.get("run"))["spec"]
    assert sorted(one["actor"] for one in spec["interventions"]) == users
    assert all(one["time"] for one in spec["interventions"])
    assert spec["cancel"] is False
    with pytest.raises(ClientError, match="the run run has no task 'lod'"):
        await client.interventions.apply("run", Intervention(action="MarkFailed", tasks=["lod"]))


async def test_a_backfill_is_checked_and_previewed_before_it_is_made(client, api):
    await client.apply(dag(schedule="@daily"))
    for number, phase in ((1, "Failed"), (2, "Succeeded")):
        run = await client.runs.trigger("etl")
        status = settled(run["metadata"]["uid"], day(number), day(9), phase)
        await api.replace_status(RUNS, key_of(run), run["metadata"]["resourceVersion"], status)
    spec = BackfillSpec(dag_name="etl", start_date="2026-01-01", end_date="2026-01-03", redo="Failed")
    planned = await client.backfills.dry_run(spec)
    assert [(run.tick.logical_date, run.action) for run in planned] == [
        (day(0), "Create"),
        (day(1), "Redo"),
        (day(2), "Skip"),
    ]
    with pytest.raises(ClientError, match="is before the start date"):
        await client.backfills.create(spec.model_copy(update={"end_date": "2025-01-01"}))
    await client.backfills.cancel((await client.backfills.create(spec))["metadata"]["name"])
    assert [backfill["spec"]["cancel"] for backfill in await client.backfills.all()] == [True]


async def test_variables_come_from_an_export_and_secrets_stay_out_of_sight(client, api, namespace):
    export = {
        "city": "Tromsø",
        "n": 3,
        "json": {"a": [True]},
        "noted": {"value": "x", "description": "y"},
        "api_key": "hunter22",
    }
    await client.variables.set_all(export)
    await client.variables.set("city", "Oslo", secret=True)
    await client.variables.set("city", "Bergen")
    await client.variables.delete("n")
    assert await client.variables.all() == [
        ("api_key", None, True),
        ("city", None, True),
        ("json", '{"a": [true]}', False),
        ("noted", "x", False),
    ]
    assert await client.variables.reveal("city") == "Bergen"
    assert (await api.get(CONFIG_MAPS, Key(namespace, "dagpod-variables")))["data"].keys() == {
        "json",
        "noted",
    }
    told = json.dumps((await api.list(EVENTS, namespace)).items)
    assert "api_key" in told
    assert "hunter22" not in told
    newest = (await client.audit.page(AuditQuery(limit=1))).entries[0]
    assert (newest.action, newest.kind, newest.name, newest.actor) == (
        "Delete",
        "Variable",
        "n",
        await client.actor(),
    )
    with pytest.raises(ClientError, match="'a b' cannot name a variable"):
        await client.variables.set_all({"fine": "1", "a b": "2"})
    with pytest.raises(NotFound):
        await client.variables.reveal("fine")


async def test_first_writers_of_variables_do_not_undo_each_other(client):
    await asyncio.gather(*(client.variables.set(f"key{n}", "v") for n in range(6)))
    assert len(await client.variables.all()) == 6


async def test_connections_come_from_an_export_and_show_no_secret(client):
    await client.connections.set_all(
        {
            "db": " postgresql://me:hunter22@db.example:5432/x?token=hunter22\r\n",
            "slack": {
                "conn_type": "http",
                "host": "https://hooks.example/T0/hunter22",
                "port": None,
                "extra": "{}",
            },
        }
    )
    assert await client.connections.all() == [
        ("db", "postgres", "db.example", 5432, None),
        ("slack", "http", "hooks.example", None, None),
    ]
    assert (
        await client.connections.reveal("db") == "postgresql://me:hunter22@db.example:5432/x?token=hunter22"
    )
    for bad in (
        "me:hunter22@db",
        "postgres://me:hunter22/x@db",
        "postgres://hunter22\0",
        ["hunter22"],
        {"pasword": "hunter22"},
    ):
        with pytest.raises(ClientError, match=r"the connection '?bad") as refusal:
            await client.connections.set("bad", bad)
        assert "hunter22" not in str(refusal.value)
    await client.connections.delete("db")
    assert [connection.id for connection in await client.connections.all()] == ["slack"]


async def test_a_watch_outlasts_a_lost_connection(rig, monkeypatch):
    run = await rig.start("run")

    async def broken(*arguments, **options):
        await rig.finish(run)
        raise Unavailable("connection reset")
        yield

    monkeypatch.setattr(rig.cluster, "watch", broken)
    assert [body["status"].get("phase") async for body in rig.client.runs.watch("run")] == [None, "Succeeded"]


async def test_a_loopback_reader_is_not_followed_from_a_remote_cluster(api, namespace):
    """Its port would be one on the user's own machine."""
    calls = []
    async with await asyncio.start_server(
        lambda _, writer: calls.append(writer.close()), "127.0.0.1"
    ) as server:
        access = json.dumps({"key": "key", "loopbackPort": server.sockets[0].getsockname()[1]})
        secret = {
            "metadata": {"name": "dagpod-reader", "namespace": namespace},
            "stringData": {"access": access},
        }
        await api.create(SECRETS, secret)
        # It goes by a remote name, and hands every request to the test's own API server.
        remote = ApiServer(replace(api.credentials, server="https://cluster.invalid"), None)
        remote.open = api.open
        with pytest.raises(HistoryUnavailable, match="listens only on the machine that it runs on"):
            await Client(remote, namespace).check_history()
        assert not calls
        with pytest.raises(HistoryUnavailable, match="does not answer"):
            await Client(api, namespace).check_history()
        assert calls


async def test_a_json_variable_that_holds_a_password_is_kept_secret(client):
    await client.variables.set_all(
        {"db": {"logins": [{"password": "hunter22"}]}, "llm": {"max_tokens": 4096}}
    )
    assert await client.variables.all() == [("db", None, True), ("llm", '{"max_tokens": 4096}', False)]


async def test_a_token_that_a_task_has_stored_is_not_listed(client, api, namespace):
    stored = {"api_token": "hunter22", "cursor": "7"}
    await api.create(
        CONFIG_MAPS, {"metadata": {"name": "dagpod-variables", "namespace": namespace}, "data": stored}
    )
    assert await client.variables.all() == [("api_token", None, True), ("cursor", "7", False)]
