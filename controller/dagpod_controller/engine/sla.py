"""A run's deadlines. Whatever has not succeeded or been skipped by its deadline is a miss, once."""

from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from typing import NamedTuple

from dagpod_controller.api.run_status import RunStatus
from dagpod_controller.api.scalars import format_duration
from dagpod_controller.engine.notices import SlaMissed
from dagpod_controller.engine.plan import Plan

THE_RUN = ""
DoneAt = Callable[[str], datetime | None]
"""When a task, or the run, ended well. None if it has not."""


class _Deadline(NamedTuple):
    time: datetime
    task: str
    sla: timedelta


class Deadlines:
    def __init__(self, plan: Plan, status: RunStatus, *, exempt: bool) -> None:
        assert status.run_after
        slas = {THE_RUN: plan.spec.sla} | {id: task.sla for id, task in plan.tasks.items()}
        deadlines = [
            _Deadline(status.run_after + sla, id, sla) for id, sla in slas.items() if sla is not None
        ]
        self.exist = bool(deadlines) and not exempt
        self.misses = list(status.sla_misses)
        missed, judged = set(self.misses), status.intervention_time
        self._pending = sorted(
            (
                deadline
                for deadline in deadlines
                if self.exist and deadline.task not in missed and not (judged and deadline.time <= judged)
            ),
            reverse=True,
        )

    def next(self, done_at: DoneAt) -> datetime | None:
        """The first deadline that can still be missed."""
        while self._pending:
            deadline = self._pending[-1]
            if (done := done_at(deadline.task)) is None or done > deadline.time:
                return deadline.time
            self._pending.pop()
        return None

    def missed(self, done_at: DoneAt, has_passed: Callable[[datetime], bool]) -> Iterator[SlaMissed]:
        while (time := self.next(done_at)) and has_passed(time):
            _, task, sla = self._pending.pop()
            self.misses.append(task)
            subject = f"the task {task!r}" if task else "the run"
            yield SlaMissed(
                task, f"{subject} missed its SLA of {format_duration(sla)}, at {time:%Y-%m-%d %H:%M:%S} UTC"
            )
