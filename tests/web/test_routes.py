"""What the pages are given, from a real controller."""

import random

import pytest

from dagpod_controller.api.attempt import Attempt, Instance
from dagpod_controller.cluster.interface import NAMESPACES, RUNS, Key
from dagpod_controller.web.routes.logs import WINDOW

API = "/api/ns/default"
MARKUP = "<img src=x onerror=alert(1)>"
BACKFILL = {"dagName": "etl", "startDate": "2020-01-01", "endDate": "2020-01-02"}


async def get(ui, path, **query):
    reply = await ui.get(f"{API}/{path}", params=query)
    assert reply.status == 200, await reply.text()
    return await reply.json()


async def add_dag(session, **spec):
    await session.apply(
        {"kind": "Dag", "metadata": {"name": "etl"}, "spec": {"tasks": [{"id": "a", "empty": {}}]} | spec}
    )


@pytest.fixture
async def log(session, run_dag):
    """The path of an attempt's log, and the store that holds it."""
    run = (await run_dag({"tasks": [{"id": "a", "empty": {}}]})).body
    uid = (await session.cluster.get(NAMESPACES, Key("", "default")))["metadata"]["uid"]
    store = session.store.namespace(uid).run(run["status"]["historyId"]).attempt(Attempt(Instance("a"), 1))
    return f"runs/{run['metadata']['name']}/log", store


@pytest.mark.parametrize("seed", range(3))
async def test_windows_of_a_log_join_up_in_both_directions(ui, log, seed):
    chance, (path, store) = random.Random(seed), log
    lengths = [chance.choice([0, 30, 500, WINDOW]) for _ in range(30)]
    text = "\n".join("".join(chance.choices("aé€😀", k=length)) for length in lengths) + "\n" * (seed % 2)
    await store.append_log(0, text.encode())

    pieces = [await get(ui, path, task="a")]
    while pieces[0]["start"]:
        pieces.insert(0, await get(ui, path, task="a", end=pieces[0]["start"]))
    assert "".join(piece["text"] for piece in pieces) == text

    pieces = [await get(ui, path, task="a", start=0)]
    while pieces[-1]["end"] < pieces[-1]["size"]:
        pieces.append(await get(ui, path, task="a", start=pieces[-1]["end"]))
    assert "".join(piece["text"] for piece in pieces) == text
    assert await (await ui.get(f"{API}/{path}/download?task=a")).text("utf-8") == text


async def test_a_gigabyte_of_log_opens_at_its_tail(ui, log):
    path, store = log
    await store.append_log(2**30, b"\nthe end\n")
    tail = await get(ui, path, task="a")
    assert (tail["text"], tail["size"]) == ("the end\n", 2**30 + 9)


async def test_markup_in_docs_code_and_xcoms_stays_text(ui, run_dag):
    doc = f"**bold** {MARKUP} [link](javascript:alert(1)) ![image](https://other.example/x)\n\n|a|\n|-:|\n|1|"
    source = f"def main():\n    return [{MARKUP!r}, 2**70]"
    run = (await run_dag({"doc": doc, "tasks": [{"id": "a", "doc": doc, "python": {"source": source}}]})).body
    dag, run = f"dags/{run['spec']['dagName']}", f"runs/{run['metadata']['name']}"

    definition = await get(ui, f"{run}/definition", task="a")
    xcom = (await get(ui, f"{run}/xcom", task="a", key="return_value"))["markup"]
    (manifest,) = await get(ui, f"{dag}/code")
    for markup in ((await get(ui, f"{dag}/details"))["doc"], *definition.values(), xcom, manifest["markup"]):
        assert "&lt;img" in markup
        assert not any(danger in markup for danger in ("<img", 'href="javascript', "style="))
    assert "<strong>bold</strong>" in definition["doc"]
    assert str(2**70) in xcom


async def test_secrets_are_written_and_never_shown(ui):
    for path, body in [
        ("connections", {"name": "db", "value": "postgres://app:hunter2@db.example:5432/app?key=hunter2"}),
        ("connections", {"name": "api", "value": {"conn_type": "http", "password": "hunter2"}}),
        ("variables", {"name": "chosen", "value": "hunter2", "secret": True}),
        ("variables", {"name": "api_key", "value": "hunter2"}),
        ("variables", {"name": "colour", "value": "red"}),
    ]:
        assert (await ui.post(f"{API}/{path}", json=body)).status == 200
    shown = {path: await get(ui, path) for path in ("connections", "variables", "audit")}
    assert "hunter2" not in str(shown)
    assert [row["host"] for row in shown["connections"]] == [None, "db.example"]
    assert [row["value"] for row in shown["variables"]] == [None, None, "red"]


async def test_a_trigger_keeps_values_exact(ui, session):
    await add_dag(session)
    form = {"params": {"big": str(2**62 + 1), "word": '"no"'}, "conf": "city: Oslo"}
    name = (await (await ui.post(f"{API}/dags/etl/trigger", json=form)).json())["name"]
    run = await session.cluster.get(RUNS, Key("default", name))
    assert run["spec"]["conf"] == {"big": 2**62 + 1, "word": "no", "city": "Oslo"}


async def test_an_invalid_dag_is_still_drawn(ui, session):
    await add_dag(
        session, tasks=[{"id": one, "dependsOn": [other, "gone"], "empty": {}} for one, other in ("ab", "ba")]
    )
    assert [task["upstream"] for task in (await get(ui, "dags/etl"))["tasks"]] == [["b"], ["a"]]


async def test_the_instances_of_a_mapped_task(ui, run_dag):
    run = await run_dag({"tasks": [{"id": "a", "forEach": {"items": list(range(600))}, "empty": {}}]})
    path = f"runs/{run.body['metadata']['name']}"
    assert (await get(ui, path))["tasks"]["a"]["mapped"]["phases"] == {"Succeeded": 600, "Pending": 0}
    first = await get(ui, f"{path}/instances", task="a")
    rest = await get(ui, f"{path}/instances", task="a", start=first["next"])
    assert first["instances"] + rest["instances"] == [[index, "Succeeded"] for index in range(600)]
    assert await get(ui, f"{path}/instances", task="a", phase="Failed") == {"instances": [], "next": None}


@pytest.mark.parametrize(
    ("path", "body", "status", "words"),
    [
        ("dags/etk", None, 404, "did you mean 'etl'"),
        ("runs/gone", None, 404, "there is no run 'gone'"),
        ("runs?limit=many", None, 400, "limit"),
        ("runs?phases=Green", None, 400, "phases"),
        ("dags/etl/grid?after=yesterday", None, 400, "after"),
        ("dags/etl/trigger", {"conf": "[1]"}, 400, "conf must be"),
        ("dags/etl/trigger", {"params": {"sizes": "[1, "}}, 400, "the param sizes"),
        ("dags/etl/trigger", {"logicalDate": "soon"}, 400, "'soon' is not a date"),
        ("dags/etl/trigger", {"conf": "x" * 2**21}, 413, "size"),
        ("dags/etl/pause", [], 400, "object"),
        ("backfills", {"spec": BACKFILL}, 400, "schedule"),
        ("backfill-preview", {"spec": BACKFILL, "conf": "{city"}, 400, "conf cannot be read"),
        ("pools", {"name": "db", "spec": {"slots": -1}}, 400, "spec.slots"),
        ("variables", {"name": "a b", "value": ""}, 400, "cannot name a variable"),
    ],
    ids=lambda value: str(value)[:30],
)
async def test_bad_input_is_refused_with_its_cause(ui, session, path, body, status, words):
    await add_dag(session)
    reply = await ui.request("GET" if body is None else "POST", f"{API}/{path}", json=body)
    assert reply.status == status
    assert words in (await reply.json())["error"]
