"""A run's status in words: what has changed since it was last seen, and how it ended."""

from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime

import click

from dagpod.indexes import members
from dagpod_controller.api.attempt import Instance
from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import (
    FINISHED,
    InstanceStatus,
    MappedStatus,
    Phase,
    RunStatus,
    TaskStatus,
)
from dagpod_controller.cli.output import PHASE_COLOURS, one_line, print_resource, span

Change = tuple[Instance, InstanceStatus]
_NEVER = datetime.max.replace(tzinfo=UTC)


def status_of(run: Json) -> RunStatus:
    """The tasks of a large, active run share entries, whose times are only one of theirs and are left out."""
    status = run.get("status", {})
    entries = status.get("tasks", {})
    uses = Counter(map(id, entries.values()))
    parsed = {
        key: TaskStatus.model_validate(entry | {"startTime": None} if uses[key] > 1 else entry)
        for key, entry in {id(entry): entry for entry in entries.values()}.items()
    }
    tasks = {task_id: parsed[id(entry)] for task_id, entry in entries.items()}
    return RunStatus.model_validate(status | {"tasks": tasks})


class Story:
    """Statuses may be skipped: a task that began and ended between two of them is told once."""

    def __init__(self) -> None:
        self._last = RunStatus()

    def changes(self, status: RunStatus) -> list[Change]:
        """What has ended, in that order, and then what goes on."""
        before, self._last = self._last.tasks | self._last.alerts, status
        found: list[Change] = []
        for task_id, now in (status.tasks | status.alerts).items():
            earlier = before.get(task_id)
            if mapped := getattr(now, "mapped", None):
                found += _instance_changes(task_id, getattr(earlier, "mapped", None), mapped)
            if _gist(now) != _gist(earlier):
                found.append((Instance(task_id), now))
        ends = {
            task_id: task.end_time
            for task_id, task in (status.tasks | status.alerts).items()
            if task.phase in FINISHED
        }
        return sorted(found, key=lambda change: ends.get(change[0].task) or _NEVER)


def _gist(status: InstanceStatus | None) -> object:
    return status and (status.phase, status.attempts, status.reason, status.message)


def _instance_changes(task_id: str, before: MappedStatus | None, now: MappedStatus) -> Iterator[Change]:
    before = before or MappedStatus(count=0)
    for phase, indexes in now.finished.items():
        for index in members(indexes & ~before.finished.get(phase, 0)):
            yield Instance(task_id, index), InstanceStatus(phase=phase, attempts=now.attempts_of(index))
    for number, status in now.open.items():
        if _gist(status) != _gist(before.open.get(number)):
            yield Instance(task_id, int(number)), status


def is_news(status: InstanceStatus) -> bool:
    """Every task is Queued for a moment. That is worth a line only when there is a reason."""
    return status.phase != Phase.QUEUED or bool(status.message)


def elapsed(status: InstanceStatus | RunStatus) -> str:
    if status.start_time is None:
        return ""
    going_on = status.phase in (Phase.RUNNING, Phase.WAITING) or status.end_time is None
    return span(
        (status.end_time if status.end_time and not going_on else datetime.now(UTC)) - status.start_time
    )


def details(status: InstanceStatus) -> str:
    parts = [f"try {status.try_number}"] if status.try_number > 1 else []
    parts += filter(None, [status.message or status.reason])
    if status.next_attempt_time and status.phase not in (*FINISHED, Phase.RUNNING):
        what = "try" if status.phase == Phase.RETRYING else "check"
        parts.append(f"next {what} in {span(status.next_attempt_time - datetime.now(UTC))}")
    return one_line("; ".join(parts))


def event_line(name: str, status: InstanceStatus | RunStatus, explanation: str) -> str:
    """Like `load Failed after 1.2s: exit code 3`."""
    phase = status.phase or Phase.QUEUED
    took = f" after {elapsed(status)}" if status.start_time and phase in (*FINISHED, Phase.RETRYING) else ""
    styled = click.style(phase, fg=PHASE_COLOURS.get(phase), bold=True)
    return f"{one_line(name)} {styled}{took}{': ' if explanation else ''}{one_line(explanation)}"


def verdict(name: str, status: RunStatus) -> str:
    explanation = status.message if status.phase != Phase.SUCCEEDED else ""
    return event_line(f"dagrun/{name}", status, explanation or "")


def conclude(run: Json) -> bool:
    """Prints how the run ended, and says whether it succeeded."""
    status = RunStatus.model_validate(run["status"])
    click.echo(verdict(run["metadata"]["name"], status), err=print_resource(run))
    return status.phase == Phase.SUCCEEDED
