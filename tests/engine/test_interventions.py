from dagpod_controller.api.run import Intervention
from dagpod_controller.api.run_status import Phase
from dagpod_controller.engine.interventions import affected
from dagpod_controller.engine.outcome import Outcome
from tests.engine.bench import FAILURE, SKIP, SUCCESS, Bench, plan_of, task

CHAIN = [task("a"), task("b", "a"), task("c", "b")]


def failing(*names):
    return lambda attempt: FAILURE if str(attempt.instance) in names and attempt.number == 1 else SUCCESS


def attempts(bench):
    return {id: entry.attempts for id, entry in bench.status.tasks.items()}


def test_a_clear_reopens_the_run_and_attempt_numbers_go_on():
    bench = Bench(CHAIN).finish(failing("b"))
    bench.intervene("Clear", "b", downstream=True)
    assert (bench.status.phase, bench.status.end_time, "c" in bench.phases) == (Phase.RUNNING, None, False)
    assert (bench.finish().status.phase, attempts(bench)) == (Phase.SUCCEEDED, {"a": 1, "b": 2, "c": 1})


def test_a_clear_gives_the_retries_back():
    bench = Bench([task("a", retries=1)]).finish(lambda attempt: FAILURE)
    bench.intervene("Clear")
    assert attempts(bench.finish(lambda attempt: FAILURE)) == {"a": 4}


def test_clearing_what_failed_reruns_only_those_instances():
    bench = Bench([task("m", forEach={"items": [0, 1, 2]}), task("after", "m")]).finish(failing("m[1]"))
    bench.intervene("Clear", onlyFailed=True)
    assert bench.live == ["m[1]"]
    assert bench.finish().written["tasks"]["m"]["mapped"]["attempts"] == {"1": "0,2", "2": "1"}
    bench.intervene("Clear")
    assert bench.finish().written["tasks"]["m"]["mapped"]["attempts"] == {"2": "0,2", "3": "1"}


def test_instances_keep_their_numbers_through_a_rerun_that_never_fans_out():
    bench = Bench([task("source"), task("m", forEach={"from": "source"})])
    for number, outcome in enumerate([SUCCESS, FAILURE, SUCCESS]):
        bench.end("source", Outcome(outcome.phase, result=[1]))
        bench.machine.tasks.expand("m", 1, bench.now)
        bench.settle()
        if number < 2:
            bench.finish().intervene("Clear")
    assert bench.attempt("m", 0).number == 2


def test_a_mark_stands_against_the_late_result():
    bench = Bench(CHAIN)
    running = bench.attempt("a")
    bench.intervene("MarkFailed", "a", actor="ada")
    bench.machine.tasks.ended(running, SUCCESS, bench.now)
    bench.settle()
    assert (bench.phases["a"], bench.status.message) == (Phase.FAILED, "a failed: marked by ada")


def test_marking_a_failure_succeeded_lets_the_rest_run():
    bench = Bench(CHAIN).finish(failing("b"))
    bench.intervene("MarkSucceeded", "b")
    assert (bench.live, bench.finish().status.phase) == (["c"], Phase.SUCCEEDED)
    bench.intervene("MarkFailed", "c")
    assert bench.status.phase == Phase.FAILED


def test_a_cleared_task_that_a_branch_left_out_stays_skipped():
    bench = Bench([task("pick", branch=True), task("left", "pick"), task("right", "pick")])
    bench.end("pick", Outcome(Phase.SUCCEEDED, result="left"))
    bench.finish().intervene("Clear", "right")
    assert (bench.phases["right"], bench.status.phase) == (Phase.SKIPPED, Phase.SUCCEEDED)


def test_results_from_before_a_clear_are_not_read_after_it():
    bench = Bench(CHAIN).finish()
    bench.intervene("Clear")
    bench.end("a", SKIP)
    assert [bench.status.xcom_attempt(id) for id in "abc"] == [2, None, None]


def test_a_clear_moves_to_the_new_definition():
    bench = Bench(CHAIN).finish(failing("c"))
    bench.intervene("Clear", "c", plan=plan_of([task("a"), task("new", "a"), task("c", "new")]))
    assert attempts(bench.finish()) == {"a": 1, "new": 1, "c": 2}
    bench.intervene("Clear", "c", plan=plan_of(CHAIN))
    assert attempts(bench.finish()) == {"a": 1, "b": 2, "c": 3}


def test_a_clear_takes_the_setup_and_teardown_along():
    tasks = [
        task("up", setup=True),
        task("work", "up"),
        task("down", "up", "work", teardown=True),
        task("other"),
    ]
    bench = Bench(tasks).finish()
    assert affected(bench.machine.plan, bench.status, Intervention(action="Clear", tasks=["work"])) == [
        "up",
        "work",
        "down",
    ]


def test_a_cancelled_run_goes_on_after_a_clear():
    bench = Bench(CHAIN)
    bench.end("a")
    bench.restart(cancel=True)
    bench.restart(cancel=False)
    assert bench.status.phase == Phase.CANCELLED
    bench.intervene("Clear", onlyFailed=True)
    assert (bench.finish().status.phase, attempts(bench)) == (Phase.SUCCEEDED, {"a": 1, "b": 2, "c": 1})
