"""What an attempt needs before it may start, and the line of instances that wait for it."""

import heapq
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from dagpod_controller.api.attempt import Instance
from dagpod_controller.api.task import Alert, Task
from dagpod_controller.engine.lifecycle import Work
from dagpod_controller.engine.plan import Plan

_ALERT_PRIORITY = 2**63


class Limit(StrEnum):
    """Each is named for the setting that gives its size."""

    POOL = "pool"
    RUN = "maxActiveTasks"
    FAN_OUT = "forEach.maxActive"
    TASK = "maxActivePerDag"
    RUNS = "maxActiveRuns"
    PODS = "maxActivePods"
    PENDING_PODS = "maxPendingPods"


class Need(NamedTuple):
    limit: Limit
    name: str = ""
    """Which pool or task."""
    slots: int = 1
    size: int | None = None
    """The limit's size, where the Dag gives it."""


class Refusal(NamedTuple):
    reason: str
    message: str


Needs = tuple[Need, ...]
Admit = Callable[[Needs, int], Refusal | None]
"""Takes the slots for something of that priority, or says why not."""


def needs_of(plan: Plan, work: Work | None) -> Needs:
    if work is None or work.empty:
        return ()
    pod = (Need(Limit.PODS), Need(Limit.PENDING_PODS)) if work.needs_pod else ()
    if isinstance(work, Alert):
        return pod
    needs = []
    if work.for_each and work.for_each.max_active:
        needs.append(Need(Limit.FAN_OUT, work.id, size=work.for_each.max_active))
    if work.needs_pod:
        needs.append(Need(Limit.RUN, size=plan.spec.max_active_tasks))
    if work.max_active_per_dag:
        needs.append(Need(Limit.TASK, work.id, size=work.max_active_per_dag))
    if work.pool and (work.needs_pod or work.trigger_dag):
        needs.append(Need(Limit.POOL, work.pool, work.pool_slots or 1))
    return (*needs, *pod)


class _Place(NamedTuple):
    negative_priority: int
    position: int
    instance: Instance


class Line:
    """Ready instances, in one lane for each set of needs, so that a full pool holds up only its own."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._lanes: dict[Needs, list[_Place]] = {}
        self._lane_of: dict[Instance, Needs] = {}
        self._refusals: dict[Needs, Refusal] = {}
        self._heads: list[tuple[_Place, Needs]] = []

    def join(self, instance: Instance, work: Work | None) -> bool:
        """Returns whether it is new to the line."""
        if instance in self._lane_of:
            return False
        priority = (work.priority or 0) if isinstance(work, Task) else _ALERT_PRIORITY
        place = _Place(-priority, self._plan.position.get(instance.task, 0), instance)
        needs = self._lane_of[instance] = needs_of(self._plan, work)
        lane = self._lanes.setdefault(needs, [])
        heapq.heappush(lane, place)
        if lane[0] is place:
            heapq.heappush(self._heads, (place, needs))
        return True

    def admitted(self, admit: Admit, is_ready: Callable[[Instance], bool]) -> Iterator[Instance]:
        """The instances that get their slots, best first. Those that join meanwhile take part.

        One that is no longer ready leaves the line.
        """
        self._refusals = {}
        self._heads = sorted((lane[0], needs) for needs, lane in self._lanes.items())
        while self._heads:
            place, needs = heapq.heappop(self._heads)
            lane = self._lanes.get(needs)
            if not lane or lane[0] is not place or needs in self._refusals:
                continue
            ready = is_ready(place.instance)
            if ready and (refusal := admit(needs, -place.negative_priority)):
                self._refusals[needs] = refusal
                continue
            heapq.heappop(lane)
            del self._lane_of[place.instance]
            if lane:
                heapq.heappush(self._heads, (lane[0], needs))
            else:
                del self._lanes[needs]
            if ready:
                yield place.instance

    def refusal(self, instance: Instance) -> Refusal | None:
        """Why the last round left the instance in the line."""
        return self._refusals.get(self._lane_of[instance]) if instance in self._lane_of else None

    def fronts(self) -> list[Instance]:
        return [lane[0].instance for lane in self._lanes.values()]
