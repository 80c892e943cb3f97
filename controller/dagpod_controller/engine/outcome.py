"""How an attempt ended, whoever saw it, and what a task's result means for the tasks below it."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from dagpod_controller.api.run_status import Phase
from dagpod_controller.engine import graph
from dagpod_controller.engine.checks import suggestion
from dagpod_controller.engine.flow import SHORT_CIRCUITED
from dagpod_controller.engine.plan import Plan


@dataclass(frozen=True)
class Outcome:
    phase: Phase
    """Succeeded, Failed, Skipped, Cancelled, or Waiting for a rescheduled sensor."""
    reason: str | None = None
    message: str | None = None
    exit_code: int | None = None
    end_time: datetime | None = None
    retry: bool = True
    disrupted: bool = False
    """The cluster took the pod away, through no fault of the task."""
    wait: timedelta | None = None
    """The pause before the next check, or before a retry if the task itself chose one."""
    skips: tuple[str, ...] = ()
    result: Any = None
    """The return value, for a task that `Plan.steers`."""


def failure(reason: str, message: str, *, retry: bool = True) -> Outcome:
    return Outcome(Phase.FAILED, reason, message, retry=retry)


def disruption(reason: str, message: str) -> Outcome:
    return Outcome(Phase.FAILED, reason, message, disrupted=True)


def unmappable(value: Any, longest: int) -> str | None:
    """Why no task can fan out over a value, in words that follow "the result"."""
    if value is None:
        return "is missing"
    if isinstance(value, str):
        return "is text, and not a list or a mapping (`output: JSON` reads a task's output as JSON)"
    if not isinstance(value, list | dict):
        return f"is {value!r:.40}, and not a list or a mapping"
    if len(value) > longest:
        return f"has {len(value):,} items, and the Dag's maxMapLength is {longest:,}"
    return None


def steer(plan: Plan, id: str, outcome: Outcome) -> Outcome:
    """A success, with the choice that its result makes; or a failure, if the result makes no sense."""
    task, children = plan.tasks[id], plan.children[id]
    if id in plan.fan_out_sources and (why := unmappable(outcome.result, plan.spec.max_map_length)):
        return failure("UnmappableResult", f"another task fans out over the result, which {why}")
    if task.branch:
        return _branch(plan, id, outcome)
    if task.short_circuit and not outcome.result:
        if task.respect_trigger_rules:
            return replace(outcome, skips=tuple(children))
        return replace(outcome, reason=SHORT_CIRCUITED)
    return replace(outcome, skips=tuple(filter(set(outcome.skips).__contains__, children)))


def _branch(plan: Plan, id: str, outcome: Outcome) -> Outcome:
    result = outcome.result
    names = [] if result is None else result if isinstance(result, list) else [result]
    chosen = []
    for name in names:
        if not isinstance(name, str):
            return failure(
                "BadBranch", f"a branch returns a task id, a list of them or nothing, not {name!r:.80}"
            )
        if name in plan.tasks:
            chosen.append(name)
        elif roots := _roots_of_group(plan, name):
            chosen += roots
        elif name not in (declared := {task.id for task in plan.spec.tasks}):
            return failure(
                "BadBranch", f"the branch chose the unknown task {name!r:.260}{suggestion(name, declared)}"
            )
    # A direct child that the chosen path also leads to is a join, and stays.
    followed = graph.reachable(plan.children, chosen)
    return replace(outcome, skips=tuple(child for child in plan.children[id] if child not in followed))


def _roots_of_group(plan: Plan, group: str) -> list[str]:
    inside = set(plan.group(group))
    return [id for id in inside if inside.isdisjoint(plan.parents[id])]
