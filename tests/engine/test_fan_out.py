import random

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from dagpod.indexes import format_indexes, members, parse_indexes
from dagpod_controller.api.run_status import Phase
from dagpod_controller.engine.outcome import Outcome
from tests.engine.bench import FAILURE, SUCCESS, Bench, task


@settings(derandomize=True)
@given(st.sets(st.integers(0, 99_999)))
def test_index_sets_survive_their_text(indexes):
    bits = sum(1 << index for index in indexes)
    assert list(members(parse_indexes(format_indexes(bits)))) == sorted(indexes)


def test_index_sets_read_as_ranges_and_stay_small_when_scattered():
    assert format_indexes(0b10011111) == "0-4,7"
    scattered = random.Random(0).getrandbits(100_000)
    assert len(format_indexes(scattered)) < 17_000
    assert parse_indexes(format_indexes(scattered)) == scattered


def test_only_so_many_instances_run_at_once_and_each_retries_by_itself():
    mapped = task("m", forEach={"items": list(range(5)), "maxActive": 2}, retries=1, retryDelay="1m")
    bench = Bench([mapped, task("after", "m")])
    assert bench.live == ["m[0]", "m[1]"]
    bench.end("m", FAILURE, index=0)
    assert bench.live == ["m[1]", "m[2]"]
    bench.finish()
    assert bench.written["tasks"]["m"]["mapped"] == {
        "count": 5,
        "finished": {"Succeeded": "0-4"},
        "attempts": {"1": "1-4", "2": "0"},
    }


def test_fan_outs_over_nothing_in_a_row_skip_and_the_run_succeeds():
    first = task("first", forEach={"items": []})
    bench = Bench([first, task("second", forEach={"from": "first"}), task("last", "second")])
    assert (set(bench.phases.values()), bench.status.phase) == ({Phase.SKIPPED}, Phase.SUCCEEDED)


def test_a_fan_out_past_a_limit_names_it():
    tasks = [
        task("source"),
        task("m", forEach={"product": [{"as": "x", "from": "source"}, {"from": "source"}]}),
    ]
    bench = Bench(tasks)
    bench.end("source", Outcome(Phase.SUCCEEDED, result=[0] * 1025))
    assert "1,025 items, and the Dag's maxMapLength is 1,024" in bench.status.message
    bench = Bench(tasks)
    bench.end("source", Outcome(Phase.SUCCEEDED, result=[0] * 1000))
    bench.machine.tasks.expand("m", 1000 * 1000, bench.now)
    bench.settle()
    assert "1,000,000 instances, and the limit is 100,000" in bench.status.message


def test_status_stays_bounded_when_every_instance_waits_for_a_retry():
    bench = Bench([task("m", forEach={"items": [0] * 3000}, retries=1)], maxActiveTasks=500, forgetful=False)
    largest = 0
    while bench.status.phase == Phase.RUNNING:
        for id, index in list(bench.machine.tasks.in_progress):
            attempt = bench.attempt(id, index)
            bench.machine.tasks.ended(attempt, FAILURE if attempt.number == 1 else SUCCESS, bench.now)
        bench.settle()
        largest = max(largest, len(orjson.dumps(bench.written)))
        if not bench.live:
            bench.wait(minutes=5)
    assert bench.written["tasks"]["m"]["mapped"]["attempts"] == {"2": "0-2999"}
    assert largest < 300_000
