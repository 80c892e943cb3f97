"""How a run ended, and the conditions that say so."""

from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from dagpod_controller.api.base import Condition, next_condition
from dagpod_controller.api.run_status import FINISHED, Phase, RunStatus, TaskStatus
from dagpod_controller.engine.board import shorten
from dagpod_controller.engine.plan import Plan

RUN_TIMEOUT = "RunTimeout"


class Verdict(NamedTuple):
    phase: Phase
    reason: str | None = None
    message: str | None = None


CANCELLED = Verdict(Phase.CANCELLED, "Cancelled", "the run was cancelled")


def verdict_of(plan: Plan, entries: Mapping[str, TaskStatus]) -> Verdict:
    """As in Airflow, only the leaves count, so a failure that a later task handles does not fail the run."""
    for entry in entries.values():
        if entry.phase == Phase.CANCELLED or (entry.mapped and Phase.CANCELLED in entry.mapped.finished):
            return (
                Verdict(Phase.FAILED, "Timeout", entry.message) if entry.reason == RUN_TIMEOUT else CANCELLED
            )
    if all(entries[id].phase in (Phase.SUCCEEDED, Phase.SKIPPED) for id in plan.leaves):
        return Verdict(Phase.SUCCEEDED)
    failed = [id for id in plan.order if entries[id].phase == Phase.FAILED]
    if not failed:
        return Verdict(Phase.FAILED, "UpstreamFailed", "a task's trigger rule was not met")
    first = entries[failed[0]]
    others = f" (and {len(failed) - 1} more)" if failed[1:] else ""
    return Verdict(
        Phase.FAILED, "TaskFailed", shorten(f"{failed[0]} failed{others}: {first.message or first.reason}")
    )


def conditions_of(
    status: RunStatus, now: datetime, *, busy: bool, has_slas: bool = False, slas_pending: bool = False
) -> list[Condition]:
    """`busy` means that an alert or an asset update is pending."""
    finished = status.phase in FINISHED
    reason, message = status.reason or str(status.phase), status.message or ""
    left = "Active" if not finished else "Alerting" if busy else "AwaitingDeadline" if slas_pending else None
    facts: list[tuple[str, bool | None, str, str]] = [
        ("Finished", finished, str(status.phase), ""),
        ("Succeeded", status.phase == Phase.SUCCEEDED if finished else None, reason, message),
        ("Reconciling", left is not None, left or "Settled", ""),
    ]
    if finished and status.phase != Phase.SUCCEEDED:
        facts.append(("Stalled", True, reason, ""))
    if status.sla_misses:
        missed = ", ".join(id or "the run" for id in status.sla_misses[:50])
        facts.append(("SlaMet", False, "SlaMissed", shorten(f"missed by {missed}")))
    elif has_slas:
        facts.append(("SlaMet", None, "Pending", "") if slas_pending else ("SlaMet", True, "Met", ""))
    generation = status.observed_generation
    return [next_condition(status.conditions, *fact, generation=generation, now=now) for fact in facts]
