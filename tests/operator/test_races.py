"""Orders of events that are too rare to leave to the simulation, and waits that must explain themselves."""

import asyncio

import pytest

from dagpod_controller.api.run_status import Phase
from dagpod_controller.cluster.interface import PODS, POOLS, RUNS, Key, Unavailable
from dagpod_controller.operator import errands, janitor
from dagpod_controller.operator.other_runs import OtherRuns
from dagpod_controller.store.attempts import AttemptStore
from dagpod_controller.store.errors import StoreError
from tests.engine.bench import task
from tests.operator.test_runs import until_task
from tests.support.runs import finished, run_dag, start_dag
from tests.support.waiting import eventually


@pytest.fixture
def no_pod_events(session, monkeypatch):
    cache = session.controller.shared.cache
    observe = cache.observe
    monkeypatch.setattr(cache, "observe", lambda kind, change: kind == PODS or observe(kind, change))


def lose_replies(session, monkeypatch, is_lost):
    """To the creations that `is_lost` picks."""
    create = session.cluster.create

    async def unanswered(kind, body):
        created = await create(kind, body)
        if await is_lost(kind, body):
            raise Unavailable("no reply")
        return created

    monkeypatch.setattr(session.cluster, "create", unanswered)


async def test_a_watch_that_is_faster_than_the_reply_still_wakes_the_next_run(session, monkeypatch):
    replace_status = session.cluster.replace_status

    async def slow_reply(*arguments):
        metadata = await replace_status(*arguments)
        await asyncio.sleep(0.2)
        return metadata

    monkeypatch.setattr(session.cluster, "replace_status", slow_reply)
    dag = {"tasks": [task("a", sensor={"time": {"wait": "1h"}}, dependsOnPast=True)]}
    first = await start_dag(session, dag, logical_date="2027-01-01")
    second = await start_dag(session, dag, logical_date="2027-01-02")
    why = f"waiting for this task to succeed in the previous run, {first.name}"
    await until_task(session, second, "a", message=why)
    await session.cluster.patch(RUNS, first, {"spec": {"interventions": [{"action": "MarkSucceeded"}]}})
    await until_task(session, second, "a", phase="Waiting")


@pytest.mark.usefixtures("no_pod_events")
async def test_a_pod_that_the_controller_has_not_seen_does_no_work_and_is_not_lost(
    session, monkeypatch, tmp_path
):
    began = tmp_path / "began"
    worked_unseen = []

    async def once_it_has_called(kind, body):
        if kind == PODS:
            await eventually(has_called)
            await asyncio.sleep(0.5)
            worked_unseen.append(began.exists())
        return kind == PODS

    async def has_called():
        return calls

    calls, claim = [], session.controller.task_api.claim
    monkeypatch.setattr(
        session.controller.task_api, "claim", lambda *call: calls.append(call) or claim(*call)
    )
    lose_replies(session, monkeypatch, once_it_has_called)
    run = await run_dag(session, {"tasks": [task("a", bash=f"touch {began}")]})
    assert (run.phase, run.tasks["a"].attempts, worked_unseen) == (Phase.SUCCEEDED, 1, [False])


@pytest.mark.usefixtures("no_pod_events")
async def test_a_silent_watch_makes_no_start_timeout(session):
    container = {"image": "any", "command": ["true"]}
    key = await start_dag(session, {"tasks": [task("a", container=container, startTimeout="4s")]})
    assert (await finished(session, key)).phase == Phase.SUCCEEDED


async def test_a_trigger_does_not_take_its_own_run_for_one_that_exists(session, monkeypatch):
    async def of_the_triggered_run(kind, body):
        return kind == RUNS and body["spec"]["dagName"] == "other"

    async def not_yet_seen(self, asker, name):
        return None

    await session.apply(
        {"kind": "Dag", "metadata": {"name": "other"}, "spec": {"tasks": [task("a", empty={})]}}
    )
    lose_replies(session, monkeypatch, of_the_triggered_run)
    monkeypatch.setattr(OtherRuns, "named", not_yet_seen)
    trigger = {"dagName": "other", "logicalDate": "2027-01-01", "ifExists": "Fail"}
    assert (await run_dag(session, {"tasks": [{"id": "a", "triggerDag": trigger}]})).phase == Phase.SUCCEEDED


@pytest.mark.parametrize(
    ("owner", "step", "waiter"), [(AttemptStore, "claim", "a"), (errands, "fan_out_of", "b")]
)
async def test_a_task_that_waits_for_the_store_says_so(session, monkeypatch, owner, step, waiter):
    async def full(*arguments):
        raise StoreError("No space left on device")

    tasks = [task("a", bash="echo [1]", output="JSON"), task("b", bash="true", forEach={"from": "a"})]
    with monkeypatch.context() as outage:
        outage.setattr(owner, step, full)
        key = await start_dag(session, {"tasks": tasks})
        await until_task(session, key, waiter, reason="StoreError", message="No space left on device")
    run = await finished(session, key)
    assert (run.phase, run.tasks[waiter].reason) == (Phase.SUCCEEDED, None)


async def test_a_closed_pool_counts_the_runs_that_wait_for_it(session):
    async def waiting_is(count):
        async def check():
            return (await session.cluster.get(POOLS, Key("default", "closed")))["status"]["waiting"] == count

        await eventually(check)

    pool = {"kind": "DagPool", "metadata": {"name": "closed"}, "spec": {"slots": 0}}
    key = await start_dag(session, {"tasks": [task("a", pool="closed")]}, objects=[pool])
    await until_task(session, key, "a", message="the DagPool 'closed' has slots: 0, and the task needs 1")
    await waiting_is(1)
    await session.cluster.delete(RUNS, key)
    await waiting_is(0)


async def test_a_rerun_waits_for_a_pod_that_came_while_the_clear_was_being_written(
    session, monkeypatch, tmp_path
):
    ledger, clearing = tmp_path / "ledger", asyncio.Event()
    create, replace_status = session.cluster.create, session.cluster.replace_status

    async def late_pod(kind, body):
        if kind == PODS:
            await clearing.wait()
        return await create(kind, body)

    async def slow_clear(kind, key, version, status):
        if status.get("appliedInterventions"):
            clearing.set()
            await eventually(ledger.exists)
        return await replace_status(kind, key, version, status)

    monkeypatch.setattr(session.cluster, "create", late_pod)
    monkeypatch.setattr(session.cluster, "replace_status", slow_clear)
    script = f"""
        if test -e {ledger}; then echo second >>{ledger}; exit; fi
        trap 'sleep 2; echo stopped >>{ledger}; exit' TERM
        echo first >>{ledger}; sleep 600 & wait
    """
    key = await start_dag(session, {"tasks": [task("a", bash=script)]})
    await until_task(session, key, "a", phase="Queued")
    await session.cluster.patch(RUNS, key, {"spec": {"interventions": [{"action": "Clear"}]}})
    assert (await finished(session, key)).phase == Phase.SUCCEEDED
    assert ledger.read_text().split() == ["first", "stopped", "second"]


async def test_finished_pods_cannot_pile_up_or_hold_up_another_run(session, monkeypatch, tmp_path):
    monkeypatch.setattr(janitor, "_BACKLOG", 10)
    delete, deletions_go_through = session.cluster.delete, asyncio.Event()

    async def stalled(*arguments, **options):
        await deletions_go_through.wait()
        await delete(*arguments, **options)

    monkeypatch.setattr(session.cluster, "delete", stalled)
    each = task("a", bash="true", forEach={"items": list(range(20)), "maxActive": 1})
    key = await start_dag(session, {"tasks": [each]})
    [pods] = [queue for queue in session.controller.shared.queues if queue.name == "pods"]
    await eventually(lambda: pods.backlog(key.namespace) > 5)

    meet = f"mktemp -p {tmp_path}/met; until [ $(ls {tmp_path}/met | wc -l) = 9 ]; do sleep 0.1; done"
    (tmp_path / "met").mkdir()
    wide = task("b", bash=meet, forEach={"items": list(range(9))})
    assert (await run_dag(session, {"tasks": [wide]}, name="neighbour")).phase == Phase.SUCCEEDED
    piled_up = await session.cluster.list(PODS, key.namespace, labels="dagpod.io/dag=example")
    assert len(piled_up.items) <= janitor._WORKERS + 8
    deletions_go_through.set()
    assert (await finished(session, key)).phase == Phase.SUCCEEDED
