"""What the controller makes of each thing that a kubelet can say. The tests play the kubelet."""

from datetime import UTC, datetime

import pytest

from dagpod_controller.api.run_status import Phase
from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import DAGS, PODS, Conflict, Key
from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.local.session import Session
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
    create, conflicts = (
        session.cluster.create,
        [Conflict("Operation cannot be fulfilled on resourcequotas")] * 2,
    )

    async def contended(kind, body):
        if kind == PODS and conflicts:
            raise conflicts.pop()
        return await create(kind, body)

    monkeypatch.setattr(session.cluster, "create", contended)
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
