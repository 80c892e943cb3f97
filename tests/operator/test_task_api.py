"""The task API's guards, tried with what a task's own pod holds."""

import base64
import ssl
from contextlib import asynccontextmanager

import aiohttp
import pytest

from dagpod_controller.api.attempt import Attempt, Instance
from dagpod_controller.cluster.interface import PODS, RUNS, SECRETS, Key
from dagpod_controller.operator.ticket import Ticket
from tests.engine.bench import task
from tests.operator.test_runs import until_no_pods, until_task
from tests.support.runs import finished, start_dag

HANGS = {"tasks": [task("a", bash="sleep 60")]}


@asynccontextmanager
async def as_pod(session, key):
    entry = await until_task(session, key, "a", phase="Running")
    pod = await session.cluster.get(PODS, Key(key.namespace, entry["podName"]))
    env = {
        each["name"]: each.get("value") or each["valueFrom"] for each in pod["spec"]["containers"][0]["env"]
    }
    secret = await session.cluster.get(SECRETS, Key(key.namespace, env["DAGPOD_KEY"]["secretKeyRef"]["name"]))
    own_key = base64.b64decode(secret["data"]["key"]).decode()
    assert own_key not in str(pod)
    tls = ssl.create_default_context(cadata=env["DAGPOD_CA"])
    tls.check_hostname = False
    async with aiohttp.ClientSession(env["DAGPOD_API"], connector=aiohttp.TCPConnector(ssl=tls)) as http:

        async def call(method, path, ticket=env["DAGPOD_ATTEMPT"], key=own_key, **options):
            headers = {"Authorization": f"Bearer {key}", "X-Dagpod-Attempt": ticket}
            async with http.request(method, path, headers=headers, **options) as response:
                return response.status

        call.ticket = Ticket.decode(env["DAGPOD_ATTEMPT"])
        yield call


async def test_a_key_opens_its_own_run_only_and_dies_with_it(session):
    mine, theirs = await start_dag(session, HANGS), await start_dag(session, HANGS)
    async with as_pod(session, mine) as call, as_pod(session, theirs) as other:
        assert await call("GET", "/v1/tasks") == 200
        for forged in (
            other.ticket,
            call.ticket._replace(history_id=other.ticket.history_id),
            call.ticket._replace(run=Key("elsewhere", mine.name)),
        ):
            assert await call("PUT", "/v1/log?offset=0", forged.encode(), data=b"x") == 401
        assert await call("GET", "/v1/tasks", key="") == 401
        assert await call("GET", "/v1/tasks", ticket="nonsense") == 401
        unborn = call.ticket._replace(attempt=Attempt(Instance("a"), 2)).encode()
        assert await call("POST", "/v1/claim?holder=x", unborn) == 410
        for key in (mine, theirs):
            await session.cluster.patch(RUNS, key, {"spec": {"cancel": True}})
        await until_no_pods(session)
        for method, path in [
            ("GET", "/v1/tasks"),
            ("GET", "/v1/variable?key=a"),
            ("PUT", "/v1/log?offset=0"),
        ]:
            assert await call(method, path, data=b"x") == 410


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", "/v1/report", b"{}", 400),
        ("POST", "/v1/report", b'{"phase": "Running"}', 400),
        ("PUT", "/v1/log?offset=-1", b"x", 400),
        ("PUT", "/v1/log?offset=99999999999", b"x", 413),
        ("PUT", "/v1/variable?key=a/b", b"x", 400),
        ("GET", "/v1/xcom?task=../..&key=../../layout-version", None, 404),
    ],
)
async def test_a_bad_request_is_refused(session, method, path, body, status):
    async with as_pod(session, await start_dag(session, HANGS)) as call:
        assert await call(method, path, data=body) == status


async def test_an_attempt_is_never_given_to_a_second_process(session):
    key = await start_dag(session, HANGS | {"defaults": {"disruptionRetries": 0}})
    async with as_pod(session, key) as call:
        assert await call("POST", "/v1/claim?holder=second") == 410
    assert (await finished(session, key)).tasks["a"].reason == "PodLost"
