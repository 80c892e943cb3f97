"""A run that has not settled: what is recorded about it, and what was observed since.

Whoever acts for a run reads `status`, which is always as recorded, and changes it only through `observe`.
"""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from dagpod_controller.api.attempt import Attempt
from dagpod_controller.api.base import Json
from dagpod_controller.api.run import DagRun
from dagpod_controller.api.run_status import InstanceStatus, RunStatus
from dagpod_controller.cluster.interface import Key, key_of
from dagpod_controller.engine.lifecycle import Work
from dagpod_controller.engine.outcome import Outcome
from dagpod_controller.engine.plan import Plan
from dagpod_controller.engine.run import Run
from dagpod_controller.operator.ticket import Ticket
from dagpod_controller.store.attempts import AttemptStore
from dagpod_controller.store.root import NamespaceStore

T = TypeVar("T")

_UNHURRIED_SECONDS = 0.25
"""A short task's start and end then share one write."""


class Observation(NamedTuple):
    apply: Callable[[Run, datetime], None]
    """It may be applied again, after a write that failed."""
    recorded: asyncio.Future[None]


@dataclass(eq=False)
class LiveRun:
    body: Json
    resource: DagRun
    plan: Plan
    store: NamespaceStore
    wake: Callable[[], None]
    inbox: list[Observation] = field(default_factory=list)
    closed: bool = False
    _made: dict[Hashable, asyncio.Future[Any]] = field(default_factory=dict)
    _made_after_interventions: int = 0

    @property
    def key(self) -> Key:
        return key_of(self.body)

    @property
    def dag(self) -> Key:
        return Key(self.key.namespace, self.resource.spec.dag_name)

    @property
    def status(self) -> RunStatus:
        return self.resource.status

    def in_progress(self, attempt: Attempt) -> InstanceStatus | None:
        """None unless this is the attempt that its instance is at, and it has not ended."""
        status = None if self.closed else self.status.instance(*attempt.instance)
        return status if status and status.in_progress and status.attempts == attempt.number else None

    def work(self, attempt: Attempt) -> Work:
        """For an attempt in progress."""
        alert = self.status.alerts.get(attempt.instance.task)
        work = self.plan.alert(alert.cause) if alert else self.plan.tasks[attempt.instance.task]
        assert work
        return work

    def ticket(self, attempt: Attempt) -> Ticket:
        return Ticket(self.key, self.resource.metadata.uid, self.status.history_id or "", attempt)

    def stored(self, attempt: Attempt) -> AttemptStore:
        return self.store.run(self.status.history_id or "").attempt(attempt)

    async def once(self, key: Hashable, make: Callable[[], Awaitable[T]]) -> T:
        """Shares one result among the run's attempts, until an intervention. A failure is not kept."""
        if self._made_after_interventions != self.status.applied_interventions:
            self._made, self._made_after_interventions = {}, self.status.applied_interventions
        making = self._made.get(key)
        if making is None or (making.done() and (making.cancelled() or making.exception())):
            making = self._made[key] = asyncio.ensure_future(make())
        result: T = await asyncio.shield(making)
        return result

    def observe(self, apply: Callable[[Run, datetime], None], *, urgent: bool = True) -> asyncio.Future[None]:
        """The future is done once the observation is recorded, or can no longer matter."""
        loop = asyncio.get_running_loop()
        recorded: asyncio.Future[None] = loop.create_future()
        if self.closed:
            recorded.set_result(None)
            return recorded
        self.inbox.append(Observation(apply, recorded))
        if urgent:
            self.wake()
        else:
            timer = loop.call_later(_UNHURRIED_SECONDS, self.wake)
            recorded.add_done_callback(lambda _: timer.cancel())
        return recorded

    def acknowledge(self, count: int) -> None:
        for observation in self.inbox[:count]:
            if not observation.recorded.done():
                observation.recorded.set_result(None)
        del self.inbox[:count]

    def close(self) -> None:
        self.closed = True
        self.acknowledge(len(self.inbox))

    def started(self, attempt: Attempt, time: datetime) -> None:
        self.observe(lambda run, now: run.tasks.started(attempt, time, now), urgent=False)

    def delayed(self, attempt: Attempt, reason: str | None, message: str | None) -> None:
        status = self.in_progress(attempt)
        if status and (status.reason, status.message) != (reason, message):
            self.observe(lambda run, now: run.tasks.delayed(attempt, reason, message, now), urgent=False)

    def ended(self, attempt: Attempt, outcome: Outcome) -> asyncio.Future[None]:
        return self.observe(lambda run, now: run.tasks.ended(attempt, outcome, now))
