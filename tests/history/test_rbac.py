"""The client under real RBAC. The roles here are the least that docs/store.md says a user needs."""

import base64
import json

import pytest

from dagpod_controller.api.backfill import BackfillSpec
from dagpod_controller.api.run import Intervention
from dagpod_controller.client import Client, HistoryUnavailable
from dagpod_controller.cluster.interface import SECRETS, Forbidden, Kind
from dagpod_controller.store.audit import AuditQuery
from dagpod_controller.store.summary import RunQuery
from tests.history.bodies import dag
from tests.support.clusters import fresh_namespace
from tests.support.waiting import eventually

RBAC = "rbac.authorization.k8s.io"
READ_RUNS = {
    "apiGroups": ["dagpod.io"],
    "resources": ["dags", "dagruns", "dagbackfills", "dagpools"],
    "verbs": ["get", "list", "watch"],
}
READ_KEY = {"apiGroups": [""], "resources": ["secrets"], "resourceNames": ["dagpod-reader"], "verbs": ["get"]}
VIEWER = [
    READ_RUNS,
    READ_KEY,
    {"apiGroups": ["", "apps"], "resources": ["configmaps", "controllerrevisions"], "verbs": ["get"]},
    {"apiGroups": [""], "resources": ["events"], "verbs": ["list"]},
]


async def user(api, namespace, name, rules):
    metadata = {"name": name, "namespace": namespace}
    await api.create(Kind("v1", "ServiceAccount", "serviceaccounts"), {"metadata": metadata})
    await api.create(Kind(f"{RBAC}/v1", "Role", "roles"), {"metadata": metadata, "rules": rules})
    binding = {
        "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": name},
        "subjects": [{"kind": "ServiceAccount"} | metadata],
    }
    await api.create(Kind(f"{RBAC}/v1", "RoleBinding", "rolebindings"), {"metadata": metadata} | binding)
    token = await api.request(
        "POST", f"/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token", {"spec": {}}
    )
    client = Client(api.with_token(token["status"]["token"]), namespace)

    async def is_bound():
        try:
            return await client.pools() == []
        except Forbidden:
            return False

    await eventually(is_bound)
    return client


async def with_a_run(api, namespace, word):
    admin = Client(api, namespace)
    await admin.apply(dag(schedule="@daily", suspend=True, tasks=[{"id": "say", "bash": f"echo {word}"}]))
    await admin.variables.set_all({"city": word, "token": "hunter22"})
    await admin.runs.trigger("etl", name="run")
    return [run async for run in admin.runs.watch("run")][-1]


async def test_a_viewer_reads_one_namespace_and_changes_nothing(standalone_api, standalone_namespace):
    elsewhere = await fresh_namespace(standalone_api)
    ours = await with_a_run(standalone_api, standalone_namespace, "ours")
    theirs = await with_a_run(standalone_api, elsewhere, "theirs")
    viewer = await user(standalone_api, standalone_namespace, "viewer", VIEWER)

    assert await viewer.attempts.xcom(ours, "say") == b'"ours"'
    assert [run.name for run in (await viewer.runs.page(RunQuery())).runs] == ["run"]
    assert (await viewer.runs.definition(ours)).tasks[0].bash == "echo ours"
    assert await viewer.variables.reveal_all() == {"city": "ours"}
    assert "Trigger" in [entry.action for entry in (await viewer.audit.page(AuditQuery())).entries]
    assert await (await viewer.attempts.get(theirs, "say")).log_size() == 0

    outside = viewer.in_namespace(elsewhere)
    refused = [
        outside.dags.all,
        outside.dags.recent,
        outside.assets,
        outside.variables.all,
        lambda: outside.runs.get("run"),
        lambda: outside.runs.archived("run"),
        lambda: outside.runs.page(RunQuery()),
        lambda: outside.attempts.xcom(theirs, "say"),
        lambda: outside.audit.page(AuditQuery()),
        lambda: viewer.runs.page(RunQuery(), everywhere=True),
        viewer.connections.all,
        lambda: viewer.apply(dag()),
        lambda: viewer.dags.pause("etl", False),
        lambda: viewer.runs.trigger("etl"),
        lambda: viewer.interventions.apply("run", Intervention(action="Clear")),
        lambda: viewer.backfills.create(
            BackfillSpec(dag_name="etl", start_date="2026-01-01", end_date="2026-01-02")
        ),
        lambda: viewer.variables.set("city", "x"),
        lambda: viewer.variables.delete("city"),
        lambda: viewer.connections.set("db", "sqlite:///x"),
    ]
    for attempt in refused:
        with pytest.raises(Forbidden):
            await attempt()


async def test_without_the_key_a_user_sees_live_runs_and_no_logs(standalone_api, standalone_namespace):
    run = await with_a_run(standalone_api, standalone_namespace, "ours")
    client = await user(standalone_api, standalone_namespace, "keyless", [READ_RUNS])
    page = await client.runs.page(RunQuery())
    assert [row.name for row in page.runs] == ["run"]
    assert "need the right to get the Secret" in page.warning
    with pytest.raises(Forbidden, match="dagpod-reader"):
        await client.attempts.xcom(run, "say")


async def test_the_service_proxy_is_asked_under_the_users_own_rights(api, namespace):
    access = {"key": "key", "service": {"namespace": namespace, "name": "dagpod"}}
    data = {"access": base64.b64encode(json.dumps(access).encode()).decode()}
    await api.create(SECRETS, {"metadata": {"name": "dagpod-reader", "namespace": namespace}, "data": data})
    proxy = {
        "apiGroups": [""],
        "resources": ["services/proxy"],
        "resourceNames": ["dagpod:reader"],
        "verbs": ["get"],
    }
    with pytest.raises(Forbidden, match="services/proxy"):
        await (await user(api, namespace, "barred", VIEWER)).check_history()
    # The proxy's own 404 must not pass for the reader's.
    with pytest.raises(HistoryUnavailable, match="the controller cannot be reached"):
        await (await user(api, namespace, "allowed", [*VIEWER, proxy])).check_history()
