"""New runs come in a few at a time, and behind the ticks that are due."""

from contextlib import ExitStack

import pytest

from dagpod_controller.cluster.interface import Key
from dagpod_controller.operator.intake import AT_ONCE, Intake


@pytest.fixture
def inside():
    return []


@pytest.fixture
def intake(inside):
    intake = Intake()
    intake.let_in = inside.append
    return intake


def test_a_burst_comes_in_order_and_holds_up_no_other_namespace(intake, inside):
    burst, other = [Key("busy", f"run-{number}") for number in range(20)], Key("quiet", "run")
    for run in (*burst, other):
        intake.add(run)
    assert inside == [*burst[:AT_ONCE], other]
    intake.passed(Key("busy", "under-way"))
    assert len(inside) == AT_ONCE + 1
    for run in burst:
        intake.passed(run)
    assert [run for run in inside if run != other] == burst


def test_runs_wait_only_while_many_ticks_get_theirs(intake, inside):
    first, second = Key("a", "first"), Key("a", "second")
    with intake.ahead("a"):
        intake.add(first)
        assert inside == [first]
        intake.passed(first)
        with ExitStack() as others:
            for _ in range(AT_ONCE):
                others.enter_context(intake.ahead("a"))
            intake.add(second)
            assert inside == [first]
        assert inside == [first, second]
