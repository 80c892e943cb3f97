"""What the controller makes of each thing that a kubelet can say. The tests play the kubelet."""

import re
from datetime import UTC, datetime, timedelta

import pytest

from dagpod_controller.api.run_status import Phase
from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import (
    DAGS,
    EVENTS,
    PODS,
    Conflict,
    Invalid,
    Key,
    QuotaExceeded,
    key_of,
)
from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.local.session import Session
from dagpod_controller.operator import launcher
from dagpod_controller.operator.controller import Controller
from dagpod_controller.operator.resync import WATCHED
from dagpod_controller.operator.settings import Settings
from dagpod_controller.store.root import Store
from tests.operator.test_runs import status_of, until_no_pods, until_task
from tests.support.runs import finished, start_dag
from tests.support.waiting import eventually

DAG = {
    "tasks": [
        {"id": "a", "container": {"image": "any"}, "pod": {"resources": {"limits": {"memory": "64Mi"}}}}
    ]
}
[TASK] = DAG["tasks"]
ODD_IDS = ["campaña", "数据", "UPPER", "trailing_", "dot.", "a_b", "a-b", "x" * 249 + "1", "x" * 249 + "2"]


@pytest.fixture
async def session():
    cluster, store = MemoryCluster(), Store("memory:///")
    controller = Controller(Settings(store_url=store.url), cluster, store)
    cluster.subscribe(lambda kind, change: kind in WATCHED and controller.shared.cache.observe(kind, change))
    async with in_background(controller.run(listen=False)):
        yield Session(cluster, controller, store)


def container(**state):
    return {"containerStatuses": [{"name": "task", "state": state}]}


def exited(code, **more):
    now = datetime.now(UTC).isoformat()
    ending = {"exitCode": code, "startedAt": now, "finishedAt": now, **more}
    return {"phase": "Failed" if code else "Succeeded"} | container(terminated=ending)


async def pod_of(session, run, attempt):
    name = (await until_task(session, run, "a", attempts=attempt, phase="Queued"))["podName"]

    async def ungated():
        pod = await session.cluster.get(PODS, Key(run.namespace, name))
        return "schedulingGates" not in pod["spec"] and (Key(run.namespace, name), pod["metadata"]["uid"])

    return await eventually(ungated)


def refuse_pods(session, monkeypatch, refusals):
    create = session.cluster.create

    async def refusing(kind, body):
        if kind == PODS and refusals:
            raise refusals.pop()
        return await create(kind, body)

    monkeypatch.setattr(session.cluster, "create", refusing)


async def show(session, run, attempt, status):
    await session.cluster.patch_status(PODS, *await pod_of(session, run, attempt), status)


@pytest.mark.parametrize(
    "status",
    [
        {
            "phase": "Failed",
            "reason": "Evicted",
            "message": "The node was low on resource: ephemeral-storage",
        },
        exited(143)
        | {"reason": "Terminated", "message": "Pod was terminated in response to imminent node shutdown"},
        exited(0)
        | {"conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "PreemptionByScheduler"}]},
        exited(137, reason="ContainerStatusUnknown"),
        None,
    ],
    ids=["evicted", "node shutdown", "preempted with exit 0", "lost container", "vanished"],
)
async def test_a_pod_that_the_cluster_took_away_is_replaced_and_spends_no_retry(session, status):
    run = await start_dag(session, DAG)
    first, uid = await pod_of(session, run, 1)
    if status:
        await session.cluster.patch_status(PODS, first, uid, status)
    else:
        await session.cluster.patch(PODS, first, {"metadata": {"finalizers": None}})
        await session.cluster.delete(PODS, first)
    assert (await pod_of(session, run, 2))[0] != first
    await show(session, run, 2, exited(0))
    await until_no_pods(session)
    task = (await finished(session, run)).tasks["a"]
    assert (task.phase, task.disruptions, task.failures) == (Phase.SUCCEEDED, 1, 0)


@pytest.mark.parametrize(
    ("status", "reason", "words"),
    [
        (exited(137, reason="OOMKilled"), "OOMKilled", "(exit code 137); the limit is 64Mi"),
        (
            {"phase": "Failed", "reason": "Evicted", "message": "usage exceeds the total limit"},
            "Evicted",
            "limit",
        ),
    ],
)
async def test_a_task_that_goes_past_its_own_limit_fails(session, status, reason, words):
    run = await start_dag(session, DAG)
    await show(session, run, 1, status)
    task = (await finished(session, run)).tasks["a"]
    assert (task.phase, task.attempts, task.reason) == (Phase.FAILED, 1, reason)
    assert words in task.message


async def test_a_short_outage_of_the_registry_shows_and_fails_nothing(session):
    run = await start_dag(session, DAG)
    await show(session, run, 1, container(waiting={"reason": "ImagePullBackOff", "message": "no route"}))
    await until_task(session, run, "a", reason="ImagePullBackOff", message="no route")
    await show(session, run, 1, exited(0))
    task = (await finished(session, run)).tasks["a"]
    assert (task.phase, task.attempts, task.reason) == (Phase.SUCCEEDED, 1, None)


async def test_a_lost_race_for_a_quota_is_not_taken_for_an_existing_pod(session, monkeypatch):
    conflicts = [Conflict("Operation cannot be fulfilled on resourcequotas")] * 2
    refuse_pods(session, monkeypatch, conflicts)
    run = await start_dag(session, DAG)
    await show(session, run, 1, exited(0))
    assert (await finished(session, run)).phase == Phase.SUCCEEDED
    assert not conflicts


async def test_a_deadline_outlives_edits_of_its_dag(session):
    async def missed(run):
        return (await status_of(session, run)).get("slaMisses") == [""]

    before = await start_dag(session, DAG | {"sla": "1s"})
    await pod_of(session, before, 1)
    after = await start_dag(session, DAG | {"sla": "1s", "description": "edited"})
    await pod_of(session, after, 1)
    await session.cluster.patch(DAGS, Key(before.namespace, "example"), {"spec": {"sla": None}})
    await eventually(lambda: missed(before))
    await eventually(lambda: missed(after))


async def test_any_id_gets_a_valid_name_and_label_of_its_own(session):
    await start_dag(session, {"tasks": [TASK | {"id": id} for id in ODD_IDS]}, name="d" * 63)

    async def all_pods():
        pods = (await session.cluster.list(PODS, None)).items
        return len(pods) == len(ODD_IDS) and [pod["metadata"] for pod in pods]

    pods = await eventually(all_pods)
    assert {pod["annotations"]["dagpod.io/task"] for pod in pods} == set(ODD_IDS)
    assert len({pod["labels"]["dagpod.io/task"] for pod in pods}) == len(ODD_IDS)
    for pod in pods:
        assert re.fullmatch(r"[a-z0-9][-a-z0-9]{0,61}[a-z0-9]", pod["name"])
        assert all(
            re.fullmatch(r"(?ai)[a-z0-9][-.\w]{0,61}[a-z0-9]", value) for value in pod["labels"].values()
        )


async def test_an_invalid_pod_fails_once_with_the_servers_message(session, monkeypatch):
    refuse_pods(session, monkeypatch, [Invalid("volumeMounts[0].name: Not found")])
    run = await finished(session, await start_dag(session, {"tasks": [TASK | {"retries": 3}]}))
    assert (run.tasks["a"].phase, run.tasks["a"].attempts) == (Phase.FAILED, 1)
    assert "volumeMounts[0].name" in run.tasks["a"].message


async def test_a_full_quota_is_asked_less_and_less_often(session, monkeypatch):
    backoff, pauses = launcher.backoff, []
    monkeypatch.setattr(launcher, "backoff", lambda tries: pauses.append(backoff(tries)) or timedelta())
    refuse_pods(session, monkeypatch, [QuotaExceeded("exceeded quota: pods")] * 5)
    await pod_of(session, await start_dag(session, DAG), 1)
    assert len(pauses) == 5
    assert timedelta() < pauses[0] < pauses[-1]


@pytest.mark.parametrize(
    ("reason", "cause"), [("ImagePullBackOff", "image not found"), ("ContainerCreating", "secret not found")]
)
async def test_a_pod_that_never_starts_fails_with_the_cause(session, monkeypatch, reason, cause):
    create = session.cluster.create

    async def stuck(kind, body):
        made = await create(kind, body)
        if kind == PODS:
            metadata = made["metadata"]
            event = {"type": "Warning", "reason": "FailedMount", "message": "secret not found"}
            name = {"name": "event", "namespace": metadata["namespace"]}
            about = {"kind": "Pod", "uid": metadata["uid"]}
            await create(EVENTS, event | {"metadata": name, "involvedObject": about})
            waiting = container(waiting={"reason": reason, "message": "image not found"})
            await session.cluster.patch_status(PODS, key_of(made), metadata["uid"], waiting)
        return made

    monkeypatch.setattr(session.cluster, "create", stuck)
    run = await finished(session, await start_dag(session, {"tasks": [TASK | {"startTimeout": "1s"}]}))
    assert (run.tasks["a"].phase, run.tasks["a"].reason) == (Phase.FAILED, "StartTimeout")
    assert cause in run.tasks["a"].message


async def test_the_tasks_container_decides_and_a_sidecar_that_runs_on_is_removed(session):
    run = await start_dag(session, DAG)
    sidecar = {"name": "istio-proxy", "state": {"running": {"startedAt": "2027-01-01T00:00:00Z"}}}
    statuses = [sidecar, *exited(0)["containerStatuses"]]
    await show(session, run, 1, {"phase": "Running", "containerStatuses": statuses})
    await until_task(session, run, "a", phase="Succeeded")
    await until_no_pods(session)
