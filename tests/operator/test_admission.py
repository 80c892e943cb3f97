"""Who gets a slot that becomes free."""

from collections import Counter

import pytest

from dagpod_controller.cluster.interface import POOLS, Key
from dagpod_controller.engine.slots import Limit, Need
from dagpod_controller.operator.admission import Admission, usage_of
from dagpod_controller.operator.cache import Cache
from dagpod_controller.operator.settings import Settings


class Contest:
    """Runs that each want as many slots as they can get."""

    def __init__(self, slots, **settings):
        cache = Cache()
        metadata = {"namespace": "a", "name": "pool", "uid": "pool", "resourceVersion": "1"}
        cache.remember(POOLS, {"metadata": metadata, "spec": {"slots": slots}})
        self.held, self._wishes, self._woken = Counter(), {}, []
        self._admission = Admission(Settings(store_url="memory:///", **settings), cache, self._woken.append)

    def enter(self, name, namespace="a", priority=0, need=Need(Limit.POOL, "pool")):  # noqa: B008
        self._wishes[name] = (Key(namespace, name), need, priority)
        self.finish(name, 0)

    def finish(self, name, count=1):
        self.held[name] -= count
        self._pass(name)
        while self._woken:
            self._pass(self._woken.pop(0).name)

    def _pass(self, name):
        run, need, priority = self._wishes[name]

        def ask(admit):
            while admit((need,), priority) is None:
                self.held[name] += 1

        self._admission.decide(run, "dag", usage_of([need] * self.held[name], run, "dag"), ask)
        self._admission.hold(run, usage_of([need] * self.held[name], run, "dag"))


@pytest.mark.parametrize(("priority", "shares"), [(0, (3, 3)), (1, (0, 6)), (-1, (6, 0))])
def test_a_later_run_gets_its_fair_share_unless_priority_says_otherwise(priority, shares):
    contest = Contest(6)
    contest.enter("early")
    contest.enter("late", priority=priority)
    for _ in range(6):
        contest.finish("early")
    assert (contest.held["early"], contest.held["late"]) == shares


def test_a_wide_task_is_not_starved_by_narrow_ones_and_one_too_wide_blocks_nobody():
    contest = Contest(3)
    contest.enter("too-wide", priority=9, need=Need(Limit.POOL, "pool", 4))
    contest.enter("narrow")
    contest.enter("wide", priority=1, need=Need(Limit.POOL, "pool", 3))
    assert contest.held["narrow"] == 3
    for _ in range(3):
        contest.finish("narrow")
    assert +contest.held == {"wide": 1}


def test_a_noisy_namespace_leaves_room_for_another_whatever_its_priority():
    contest = Contest(0, max_active_pods=100)
    contest.enter("noisy", priority=1000, need=Need(Limit.PODS))
    contest.enter("quiet", namespace="b", need=Need(Limit.PODS))
    assert contest.held == {"noisy": 90, "quiet": 10}
    for _ in range(80):
        contest.finish("noisy")
    assert contest.held["quiet"] >= 45
