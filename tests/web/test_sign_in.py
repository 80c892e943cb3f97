"""The UI acts as whoever signs in. Here its own credentials are an administrator's, and must stay unused."""

import html
import json
import re

import pytest
from yarl import URL

from dagpod_controller.client import Client
from dagpod_controller.cluster.interface import DAGS, RUNS, Key
from dagpod_controller.web.access import LONGEST_TOKEN, LinkSignIn, ProxySignIn, TokenSignIn
from dagpod_controller.web.guards import CSRF_HEADER
from tests.support.clusters import fresh_namespace
from tests.support.users import token_of_new

SPEC = {"schedule": "@daily", "tasks": [{"id": "a", "empty": {}}]}


@pytest.fixture
async def http(visit, api):
    async with visit(TokenSignIn(api)) as http:
        http.session.headers[CSRF_HEADER] = "1"
        yield http


async def sign_in(http, token):
    return await http.post("/api/session", json={"token": token})


async def head_start(http, namespace):
    page = await (await http.get(f"/ns/{namespace}/dags")).text()
    return json.loads(html.unescape(re.search(r'data-head-start="([^"]*)"', page)[1]))


async def add_dag_and_run(api, namespace):
    await api.create(DAGS, {"metadata": {"name": "etl", "namespace": namespace}, "spec": SPEC})
    await api.create(RUNS, {"metadata": {"name": "one", "namespace": namespace}, "spec": {"dagName": "etl"}})


async def test_signing_in_and_out(http, api, namespace):
    dags = f"/api/ns/{namespace}/dags"
    for token in ("", " ", "not-issued", "a\nb"):
        refusal = await sign_in(http, token)
        assert (refusal.status, dict(refusal.cookies)) == (401, {})
    assert await (await http.get(dags)).json() == {"error": "sign in first", "signIn": "token"}

    token = await token_of_new("viewer", api, namespace)
    assert (await http.get("/", params={"token": token})).status == 401
    assert (await (await sign_in(http, f"{token}\n")).json())["user"].startswith(
        f"system:serviceaccount:{namespace}:"
    )
    assert (await http.get(dags)).status == 200

    await http.delete("/api/session")
    assert (await http.get(dags)).status == 401


async def test_a_long_token_is_kept_in_cookies_that_browsers_accept(visit, api):
    token = "t" * (LONGEST_TOKEN // 2 - 100)
    async with visit(LinkSignIn(Client(api, "default"), token)) as http:
        origin = str(URL(http.make_url("")).with_scheme("https").origin())
        reply = await http.post(
            "/api/session", json={"token": token}, headers={CSRF_HEADER: "1", "Origin": origin}
        )
        assert [(len(cookie.value) < 4050, cookie["secure"]) for cookie in reply.cookies.values()] == [
            (True, True)
        ] * 2
        cookies = {name: cookie.value for name, cookie in reply.cookies.items()}
        assert (await http.get("/api/session", cookies=cookies)).status == 200


async def test_a_proxy_passes_on_the_bearer_token(visit, api, namespace):
    token = await token_of_new("viewer", api, namespace)
    async with visit(ProxySignIn(api)) as http:
        assert (await (await http.get("/api/session")).json())["signIn"] == "proxy"
        session = await (await http.get("/api/session", headers={"Authorization": f"Bearer {token}"})).json()
        assert f"{namespace}:viewer" in session["user"]


async def test_a_user_sees_nothing_of_another_namespace(http, api, namespace):
    other = await fresh_namespace(api)
    await add_dag_and_run(api, other)
    await sign_in(http, await token_of_new("editor", api, namespace))

    assert await (await http.get("/api/namespaces")).json() == []
    assert not any((await (await http.get(f"/api/ns/{other}/rights")).json()).values())
    paths = [route.resource.canonical for route in http.app.router.routes() if route.method == "GET"]
    reads = [path for path in paths if "/api/ns/" in path and not path.endswith(("/rights", "/changes"))]
    assert len(reads) > 20
    for path in reads:
        assert (await http.get(path.format(namespace=other, dag="etl", run="one"))).status == 403, path
    async with http.ws_connect(f"/api/ns/{other}/changes") as socket:
        assert [message.json() async for message in socket] == [{"state": "refused", "changes": []}]

    assert (await head_start(http, other))["versions"] == {}
    async with http.ws_connect(f"/api/ns/{other}/changes", params={"Dag": "0", "DagRun": "0"}) as socket:
        assert [change async for message in socket for change in message.json()["changes"]] == []


async def test_a_viewer_can_change_nothing_and_an_editor_everything(http, api, namespace):
    await add_dag_and_run(api, namespace)
    dates = {"startDate": "2020-01-01", "endDate": "2020-01-02"}
    changes = [
        ("POST", "dags/etl/pause", {"paused": True}),
        ("POST", "dags/etl/trigger", {}),
        ("POST", "runs/one/interventions", {"action": "MarkFailed"}),
        ("POST", "runs/one/cancel", {}),
        ("POST", "backfills", {"spec": {"dagName": "etl", **dates}}),
        ("POST", "pools", {"name": "db", "spec": {"slots": 1}}),
        ("DELETE", "pools/db", None),
        ("POST", "variables", {"name": "colour", "value": "red"}),
        ("POST", "connections", {"name": "db", "value": "postgres://db.example/app"}),
        ("DELETE", "connections/db", None),
    ]
    for role, status in (("viewer", 403), ("editor", 200)):
        await sign_in(http, await token_of_new(role, api, namespace))
        rights = await (await http.get(f"/api/ns/{namespace}/rights")).json()
        assert set(rights.values()) == {role == "editor"}
        for method, path, body in changes:
            reply = await http.request(method, f"/api/ns/{namespace}/{path}", json=body)
            assert reply.status == status, (path, await reply.text())

    (mark,) = (await api.get(RUNS, Key(namespace, "one")))["spec"]["interventions"]
    assert f"{namespace}:editor" in mark["actor"]


async def test_no_change_is_missed_between_the_page_and_its_socket(http, api, namespace):
    await sign_in(http, await token_of_new("viewer", api, namespace))
    versions = (await head_start(http, namespace))["versions"]
    await add_dag_and_run(api, namespace)
    async with http.ws_connect(f"/api/ns/{namespace}/changes", params=versions) as socket:
        names = set()
        while names != {"etl", "one"}:
            names |= {change["row"]["name"] for change in (await socket.receive_json())["changes"]}


async def test_changes_arrive_as_they_happen(http, api, namespace):
    await sign_in(http, await token_of_new("viewer", api, namespace))
    async with http.ws_connect(f"/api/ns/{namespace}/changes") as socket:
        assert await socket.receive_json() == {"state": "live", "changes": []}
        await add_dag_and_run(api, namespace)
        await api.delete(DAGS, Key(namespace, "etl"))
        latest = {}
        while latest != {("Dag", "etl"): True, ("DagRun", "one"): False}:
            for change in (await socket.receive_json())["changes"]:
                latest[change["kind"], change["row"]["name"]] = change["deleted"]
