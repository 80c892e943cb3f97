"""Retries, timeouts, lost pods, slots and cancelling."""

from datetime import timedelta

import orjson

from dagpod_controller.api.run_status import Phase
from dagpod_controller.engine.outcome import Outcome, disruption, failure
from dagpod_controller.engine.run import PATIENCE
from tests.engine.bench import FAILURE, SKIP, SUCCESS, Bench, task

EVICTED = disruption("Disrupted", "evicted")


def test_backoff_doubles_up_to_its_cap_and_then_the_task_fails():
    bench = Bench([task("a", retries=4, retryDelay="10s", retryExponentialBackoff=True, maxRetryDelay="30s")])
    for pause in (10, 20, 30, 30):
        bench.end("a", FAILURE)
        bench.wait(seconds=pause - 1)
        assert (bench.phases["a"], bench.live) == (Phase.RETRYING, [])
        bench.wait(seconds=1)
    bench.end("a", FAILURE)
    assert (bench.status.phase, bench.status.tasks["a"].attempts) == (Phase.FAILED, 5)
    assert bench.status.message == "a failed: exit code 1"


def test_defaults_fill_in_only_what_a_task_leaves_out():
    bench = Bench([task("a"), task("b", retries=0)], defaults={"retries": 1})
    bench.end("a", FAILURE)
    bench.end("b", FAILURE)
    assert bench.phases == {"a": Phase.RETRYING, "b": Phase.FAILED}


def test_lost_pods_spend_no_retry_and_have_their_own_bound():
    bench = Bench([task("a", retries=1, disruptionRetries=2)])
    for _ in range(2):
        bench.end("a", EVICTED)
        bench.wait(seconds=5)
    entry = bench.status.tasks["a"]
    assert (entry.attempts, entry.try_number, entry.failures) == (3, 1, 0)
    bench.end("a", EVICTED)
    assert (bench.phases["a"], bench.status.tasks["a"].reason) == (Phase.FAILED, "Disrupted")


def test_an_earlier_attempt_never_decides_a_later_one():
    bench = Bench([task("a", retries=1, retryDelay="0s")])
    first = bench.attempt("a")
    bench.end("a", FAILURE)
    bench.machine.tasks.ended(first, SUCCESS, bench.now)
    bench.settle()
    assert (bench.phases["a"], bench.attempt("a").number) == (Phase.QUEUED, 2)


def test_a_timeout_counts_from_the_start_and_its_retry_waits_for_the_old_pod():
    bench = Bench([task("a", timeout="1m", retries=1, retryDelay="0s")])
    bench.wait(minutes=5)
    bench.start("a")
    bench.stopping.add(bench.attempt("a").instance)
    bench.wait(seconds=59)
    assert bench.phases["a"] == Phase.RUNNING
    bench.wait(seconds=1)
    assert (bench.live, bench.status.tasks["a"].reason) == ([], "WaitingForOldPod")
    bench.stopping.clear()
    bench.settle()
    assert bench.attempt("a").number == 2


def test_a_new_controller_waits_for_the_report_of_a_task_that_ended_in_time():
    bench = Bench([task("a", timeout="1m", sla="1m"), task("b", timeout="1m")], forgetful=False)
    bench.start("a")
    bench.start("b")
    in_time = bench.now + timedelta(seconds=30)
    bench.now += timedelta(hours=1)
    bench.restart()
    bench.end("a", Outcome(Phase.SUCCEEDED, end_time=in_time))
    bench.wait(seconds=PATIENCE.total_seconds())
    assert (bench.phases, bench.status.sla_misses) == ({"a": Phase.SUCCEEDED, "b": Phase.FAILED}, [])


def test_a_rescheduled_sensor_holds_no_slot_between_checks():
    sensor = task("wait", sensor={"bash": "false", "mode": "reschedule"})
    bench = Bench([sensor, task("other")], maxActiveTasks=1)
    bench.end("wait", Outcome(Phase.WAITING, wait=timedelta(minutes=1)))
    began = bench.status.tasks["wait"].start_time
    assert bench.live == ["other"]
    bench.end("other")
    bench.wait(minutes=1)
    bench.end("wait")
    entry = bench.status.tasks["wait"]
    assert (entry.attempts, entry.try_number, entry.start_time) == (2, 1, began)


def test_slots_go_by_priority_and_waiting_shows():
    bench = Bench([task("low"), task("high", priority=5), task("middle", priority=1)], maxActiveTasks=1)
    assert bench.status.tasks["low"].reason == "WaitingForSlot"
    order = []
    bench.finish(lambda attempt: order.append(attempt.instance.task) or SUCCESS)
    assert order == ["high", "middle", "low"]


SCAFFOLD = [task("up", setup=True), task("work", "up"), task("down", "up", "work", teardown=True)]


def outcomes(**by_id):
    return lambda attempt: by_id.get(attempt.instance.task, SUCCESS)


def test_a_teardown_follows_its_setup_and_has_no_say_in_the_verdict():
    for behave, down, verdict in [
        (outcomes(work=FAILURE), Phase.SUCCEEDED, Phase.FAILED),
        (outcomes(down=FAILURE), Phase.FAILED, Phase.SUCCEEDED),
        (outcomes(up=FAILURE), Phase.UPSTREAM_FAILED, Phase.FAILED),
        (outcomes(up=SKIP), Phase.SKIPPED, Phase.SUCCEEDED),
    ]:
        bench = Bench(SCAFFOLD).finish(behave)
        assert (bench.phases["down"], bench.status.phase) == (down, verdict)
    insistent = [*SCAFFOLD[:2], SCAFFOLD[2] | {"onFailureFailRun": True}]
    assert Bench(insistent).finish(outcomes(down=FAILURE)).status.phase == Phase.FAILED


def test_a_task_within_a_failed_setup_does_not_run_whatever_its_rule():
    tasks = [
        *SCAFFOLD[:2],
        task("more", "work", triggerRule="all_done"),
        task("down", "up", "more", teardown=True),
    ]
    bench = Bench([*tasks, task("later", "down", triggerRule="all_done")]).finish(outcomes(up=FAILURE))
    assert (bench.phases["more"], bench.phases["later"]) == (Phase.UPSTREAM_FAILED, Phase.SUCCEEDED)


def test_cancel_stops_everything_but_the_teardown():
    bench = Bench([*SCAFFOLD, task("after", "work")])
    bench.end("up")
    bench.restart(cancel=True)
    assert (bench.live, bench.status.phase) == (["down"], Phase.RUNNING)
    bench.finish()
    assert (bench.phases["after"], bench.status.phase) == (Phase.CANCELLED, Phase.CANCELLED)


def test_a_run_past_its_timeout_fails():
    bench = Bench([task("a"), task("b", "a")], timeout="10m")
    bench.wait(minutes=10)
    assert (bench.status.phase, bench.status.reason, bench.live) == (Phase.FAILED, "Timeout", [])


def test_latest_only_skips_below_an_old_tick_but_not_in_a_manual_run():
    tasks = [task("gate", empty={}, latestOnly=True), task("publish", "gate")]
    for run_type, date, expected in [
        ("Scheduled", "2027-01-04", Phase.SUCCEEDED),
        ("Scheduled", "2027-01-01", Phase.SKIPPED),
        ("Manual", "2027-01-01", Phase.SUCCEEDED),
    ]:
        bench = Bench(tasks, schedule="@daily", run={"runType": run_type, "logicalDate": date}).finish()
        assert bench.phases["publish"] == expected


def test_chosen_tasks_run_as_if_the_dag_had_no_others():
    bench = Bench([task("a"), task("b", "a"), task("c", "b")], run={"tasks": ["b"]}).finish()
    assert (bench.phases, bench.status.progress) == ({"b": Phase.SUCCEEDED}, "1/1")


def test_the_largest_run_fits_in_its_object_when_every_task_fails_at_length():
    tasks = [task(f"{number:050}") for number in range(5000)]
    bench = Bench(tasks, maxActiveTasks=1000, forgetful=False)
    while live := list(bench.machine.tasks.in_progress):
        for id, _ in live:
            bench.machine.tasks.started(bench.attempt(id), bench.now, bench.now)
            bench.machine.tasks.ended(bench.attempt(id), failure("Error", "é" * 5000), bench.now)
        bench.settle()
    assert bench.status.progress == "5000/5000"
    assert len(orjson.dumps(bench.written)) < 1_200_000


def test_a_large_active_run_writes_little_and_ends_with_every_entry():
    tasks = [task("t0"), *(task(f"t{number}", f"t{number // 2}") for number in range(1, 210))]
    bench, sizes = Bench(tasks, maxActiveTasks=2), []
    for _ in range(2):
        bench.finish(lambda attempt: sizes.append(len(orjson.dumps(bench.written))) or SUCCESS)
        attempts = {entry["attempts"] for entry in bench.written["tasks"].values()}
        assert (len(bench.written["tasks"]), attempts) == (210, {len(sizes) // 210})
        bench.intervene("Clear")
    assert max(sizes) < 3000
