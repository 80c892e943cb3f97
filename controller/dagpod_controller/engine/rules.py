"""Airflow's trigger rules.

A rule sees only which phases occur among the upstream instances. Each decides early only where no later
result could change its answer, so the order in which tasks finish never matters.
"""

from collections.abc import Set
from enum import Enum
from typing import NamedTuple

from dagpod_controller.api.run_status import FINISHED, Phase, TaskStatus
from dagpod_controller.api.task import TriggerRule


class Decision(Enum):
    RUN = "run"
    WAIT = "wait"
    SKIP = "skipped"
    FAIL = "upstream_failed"


UNFINISHED = Phase.RUNNING
_SUCCEEDED = frozenset({Phase.SUCCEEDED})
_SKIPPED = frozenset({Phase.SKIPPED})
_BROKEN = frozenset({Phase.FAILED, Phase.UPSTREAM_FAILED, Phase.CANCELLED})
_RAN = frozenset({Phase.SUCCEEDED, Phase.FAILED, Phase.CANCELLED})


class _Rule(NamedTuple):
    """The first case whose phases occur decides: `early` at once, `final` when all have finished."""

    early: tuple[frozenset[Phase], Decision] | None = None
    final: tuple[frozenset[Phase], Decision] | None = None
    otherwise: Decision = Decision.RUN


_RULES: dict[TriggerRule, _Rule] = {
    "all_success": _Rule((_BROKEN, Decision.FAIL), (_SKIPPED, Decision.SKIP)),
    "all_failed": _Rule((_SUCCEEDED | _SKIPPED, Decision.SKIP)),
    "all_done": _Rule(),
    "all_done_min_one_success": _Rule((_SKIPPED, Decision.SKIP), (_SUCCEEDED, Decision.RUN), Decision.FAIL),
    "all_done_setup_success": _Rule(),  # Then `one_success` over the setups among the parents.
    "all_skipped": _Rule((_SUCCEEDED | _BROKEN, Decision.SKIP)),
    "one_success": _Rule((_SUCCEEDED, Decision.RUN), (_BROKEN, Decision.FAIL), Decision.SKIP),
    "one_failed": _Rule((_BROKEN, Decision.RUN), None, Decision.SKIP),
    "one_done": _Rule((_RAN, Decision.RUN), None, Decision.SKIP),
    "none_failed": _Rule((_BROKEN, Decision.FAIL)),
    "none_failed_min_one_success": _Rule((_BROKEN, Decision.FAIL), (_SUCCEEDED, Decision.RUN), Decision.SKIP),
    "none_skipped": _Rule((_SKIPPED, Decision.SKIP)),
    "always": _Rule((FINISHED | {UNFINISHED}, Decision.RUN)),
}


def decide(rule: TriggerRule, upstream: Set[Phase]) -> Decision:
    """A task with no upstream runs, whatever its rule."""
    early, final, otherwise = _RULES[rule]
    if not upstream:
        return Decision.RUN
    if early and upstream & early[0]:
        return early[1]
    if UNFINISHED in upstream:
        return Decision.WAIT
    if final and upstream & final[0]:
        return final[1]
    return otherwise


def decide_unchosen(rule: TriggerRule, upstream: Set[Phase]) -> Decision:
    """For a task that a branch or a short circuit left out. A failure upstream is not hidden by the skip."""
    decision = decide(rule, upstream)
    fails_at_once = _RULES[rule].early == (_BROKEN, Decision.FAIL)
    if decision == Decision.WAIT or (
        decision == Decision.FAIL and (fails_at_once or not upstream & _SKIPPED)
    ):
        return decision
    return Decision.SKIP


def phases_of(entry: TaskStatus | None) -> frozenset[Phase]:
    """What a task shows to the rules of the tasks below it."""
    if entry and entry.phase in FINISHED:
        return frozenset(entry.mapped.finished if entry.mapped else (entry.phase,))
    return frozenset((UNFINISHED, *(entry.mapped.finished if entry and entry.mapped else ())))
