"""Nothing is anonymous, no other site can act through a browser, and pages run only the UI's own code."""

import re

import aiohttp
import pytest
from aiohttp import web

from dagpod_controller.client import Client
from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.web.access import LinkSignIn
from dagpod_controller.web.guards import CSRF_HEADER
from dagpod_controller.web.server import serve_locally

SIGNED_IN = {"Authorization": "Bearer secret"}
VARIABLES = "/api/ns/default/variables"
VARIABLE = {"name": "colour", "value": "red"}


@pytest.fixture
def client():
    return Client(MemoryCluster(), "default")


@pytest.fixture
async def http(visit, client):
    async with visit(LinkSignIn(client, "secret"), hosts=["Dagpod.Example"]) as http:
        yield http


@pytest.mark.parametrize("token", [None, "", "wrong", "secre", "secret2", "sécret"])
async def test_every_route_wants_the_token(http, token):
    headers = {CSRF_HEADER: "1"} | ({} if token is None else {"Authorization": f"Bearer {token}"})
    calls = {
        (route.method, re.sub(r"\{\w+\}", "default", route.resource.canonical))
        for route in http.app.router.routes()
    }
    statuses = {}
    for method, path in calls:
        body = {"token": token or ""} if (method, path) == ("POST", "/api/session") else None
        statuses[method, path] = (await http.request(method, path, headers=headers, json=body)).status
    assert len(statuses) > 60
    assert {call for call, status in statuses.items() if status != 401} == {
        ("DELETE", "/api/session"),
        *((method, path) for method in ("GET", "HEAD") for path in ("/healthz", "/static/default")),
    }


async def test_the_printed_address_signs_in_and_drops_the_token(client):
    async def metrics(_):
        return web.Response(text="up 1")

    async with (
        serve_locally(client, 0, routes=[web.get("/metrics", metrics)]) as address,
        aiohttp.ClientSession(
            address.partition("/?")[0], cookie_jar=aiohttp.CookieJar(unsafe=True)
        ) as browser,
    ):
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[-\w]{32}", address)
        assert await (await browser.get("/metrics")).text() == "up 1"
        assert (await browser.get("/?token=wrong")).status == 401

        page = await browser.get("/ns/default/runs/a?task=b&" + address.partition("?")[2])
        assert (page.status, str(page.url.relative())) == (200, "/ns/default/runs/a?task=b")
        (cookie,) = page.history[0].cookies.values()
        assert (cookie["httponly"], cookie["samesite"]) == (True, "Lax")
        assert (await browser.get(VARIABLES)).status == 200


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8080", 200),
        ("[::1]:8080", 200),
        ("dagpod.example", 200),
        ("DAGPOD.example:443", 200),
        ("other.example", 421),
        ("localhost.other.example", 421),
        ("localhost:80@other.example", 421),
    ],
)
async def test_only_known_hosts_are_served(http, host, status):
    assert (await http.get(VARIABLES, headers=SIGNED_IN | {"Host": host})).status == status
    assert (await http.get("/healthz", headers={"Host": host})).status == 200


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Origin": "https://other.example"},
        {"Origin": "https://other.example", CSRF_HEADER: "1"},
        {"Origin": "http://127.0.0.1:1", CSRF_HEADER: "1"},
        {"Origin": "null", CSRF_HEADER: "1"},
    ],
)
async def test_another_site_changes_nothing(http, client, headers):
    assert (await http.post(VARIABLES, json=VARIABLE, headers=SIGNED_IN | headers)).status == 403
    assert await client.variables.all() == []

    own = {"Origin": str(http.make_url("").origin()), CSRF_HEADER: "1"}
    assert (await http.post(VARIABLES, json=VARIABLE, headers=SIGNED_IN | own)).status == 200
    assert len(await client.variables.all()) == 1


async def test_another_site_cannot_listen_to_changes(http):
    with pytest.raises(aiohttp.WSServerHandshakeError) as refusal:
        await http.ws_connect("/api/ns/default/changes", headers=SIGNED_IN, origin="https://other.example")
    assert refusal.value.status == 403


@pytest.mark.parametrize("path", ["/", VARIABLES, "/no/such/page"])
async def test_every_answer_has_a_strict_policy(http, path):
    headers = (await http.get(path)).headers
    directives = dict(part.strip().split(" ", 1) for part in headers["Content-Security-Policy"].split(";"))
    assert directives["default-src"] == directives["frame-ancestors"] == "'none'"
    assert directives["script-src"] == directives["style-src"] == "'self'"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Cache-Control"] == "no-store"


async def test_the_page_loads_only_files_of_its_own(http):
    page = await (await http.get("/", headers=SIGNED_IN)).text()
    files = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert 3 < len(files) < 10
    for file in files:
        assert file.startswith("/static/")
        assert "immutable" in (await http.get(file)).headers["Cache-Control"]
    folder = files[0].rpartition("/")[0]
    assert (await http.get(f"{folder}/..%2Faccess.py")).status == 404
