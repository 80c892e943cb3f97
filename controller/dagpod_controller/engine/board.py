"""The state of every instance of a run, behind one `put`.

Plain tasks, instances of mapped tasks and alerts sit in different parts of the status. The board hides that,
and keeps the status small enough to be written whatever the tasks say.
"""

from datetime import datetime
from typing import TypeVar

from dagpod_controller.api import limits
from dagpod_controller.api.attempt import UNMAPPED, Instance
from dagpod_controller.api.run_status import (
    FINISHED,
    AlertStatus,
    InstanceStatus,
    MappedStatus,
    Phase,
    RunStatus,
    TaskStatus,
)
from dagpod_controller.engine import lifecycle, mapping
from dagpod_controller.engine.lifecycle import Work
from dagpod_controller.engine.plan import Plan

S = TypeVar("S", bound=InstanceStatus)

_ALL_MESSAGES_BYTES = 96 * limits.KIB
_FINISHED_ALERTS_KEPT = 20


def _weight(status: InstanceStatus | None) -> int:
    return len(status.message.encode(errors="replace")) if status and status.message else 0


def shorten(message: str) -> str:
    return message if len(message) <= limits.MESSAGE_LENGTH else message[: limits.MESSAGE_LENGTH - 1] + "…"


class Board:
    def __init__(self, plan: Plan, status: RunStatus) -> None:
        self.plan = plan
        self.tasks = dict(status.tasks)
        self.cleared = dict(status.cleared)
        self.alerts = dict(status.alerts)
        self.open: dict[Instance, InstanceStatus] = {}
        """The instances that have not finished. A mapped task is not one itself."""
        self._open_by_mapped_task: dict[str, int] = {}
        for id, entry in self.tasks.items():
            self._index_entry(id, entry)
        self.open |= {Instance(id): alert for id, alert in self.alerts.items() if alert.phase not in FINISHED}
        inner = (status for instance, status in self.open.items() if instance.map_index != UNMAPPED)
        self._message_bytes = sum(map(_weight, (*self.tasks.values(), *self.alerts.values(), *inner)))

    @property
    def open_mapped(self) -> int:
        """How many instances of mapped tasks are open."""
        return sum(self._open_by_mapped_task.values())

    def work(self, instance: Instance) -> Work | None:
        """None for an alert that the run's present revision no longer has."""
        if alert := self.alerts.get(instance.task):
            return self.plan.alert(alert.cause)
        return self.plan.tasks[instance.task]

    def new_entry(self, id: str) -> TaskStatus:
        """A task's entry, or a first one that goes on from the attempts before it was cleared."""
        before = self.cleared.get(id)
        if before is None:
            return self.tasks.get(id) or TaskStatus(phase=Phase.QUEUED)
        return self.tasks.get(id) or TaskStatus(
            phase=Phase.QUEUED, attempts=before.attempts, extra_attempts=before.extra_attempts
        )

    def new_instances(self, id: str, count: int) -> MappedStatus:
        before = self.cleared.get(id)
        return MappedStatus(count=count, attempts=before.mapped.attempts if before and before.mapped else {})

    def put(self, instance: Instance, status: InstanceStatus, now: datetime) -> None:
        if isinstance(status, TaskStatus):
            self.put_entry(instance.task, status)
            return
        status = self._fit(status, self.open.get(instance))
        self._index(instance, status)
        if isinstance(status, AlertStatus):
            self._put_alert(instance.task, status)
        else:
            self._put_mapped(instance, status, now)

    def put_entry(self, id: str, entry: TaskStatus) -> None:
        before = self.tasks.get(id)
        for index in before.mapped.open if before and before.mapped else ():
            self._message_bytes -= _weight(self.open.pop(Instance(id, int(index))))
        self.tasks[id] = entry = self._fit(entry, before)
        self._message_bytes += sum(map(_weight, entry.mapped.open.values() if entry.mapped else ()))
        self._index_entry(id, entry)
        # The numbers of a cleared mapped task's instances are needed until it has fanned out again.
        if id in self.cleared and (entry.mapped or not self.cleared[id].mapped):
            del self.cleared[id]

    def remove_entry(self, id: str) -> None:
        """Makes a task wait for its upstream again. Only its attempt numbers are kept."""
        entry = self.tasks[id]
        known = entry.mapped or (self.cleared[id].mapped if id in self.cleared else None)
        mapped = known and mapping.close(known, mapping.everything(known), None)
        kept = TaskStatus(
            phase=Phase.QUEUED, attempts=entry.attempts, extra_attempts=entry.extra_attempts, mapped=mapped
        )
        self.put_entry(id, TaskStatus(phase=Phase.CANCELLED))
        del self.tasks[id]
        if kept.attempts or (mapped and mapped.attempts):
            self.cleared[id] = kept

    def _put_alert(self, id: str, status: AlertStatus) -> None:
        self.alerts[id] = status
        if status.phase in FINISHED:
            done = [(alert.end_time, id) for id, alert in self.alerts.items() if alert.phase in FINISHED]
            for _, oldest in sorted(done)[:-_FINISHED_ALERTS_KEPT]:
                self._message_bytes -= _weight(self.alerts.pop(oldest))

    def _put_mapped(self, instance: Instance, status: InstanceStatus, now: datetime) -> None:
        before = self.tasks[instance.task]
        assert before.mapped
        mapped = mapping.put_instance(before.mapped, instance.map_index, status)
        self._count_open(instance.task, mapped)
        attempts, start_time = max(before.attempts, status.attempts), before.start_time or status.start_time
        entry = before.model_copy(update={"attempts": attempts, "start_time": start_time})
        if status.phase in FINISHED:
            self._message_bytes -= _weight(status)
        if status.phase == Phase.FAILED:
            entry = lifecycle.explain(
                entry, status.reason, mapping.describe_failures(mapped, instance.map_index, status)
            )
        self.tasks[instance.task] = self._fit(
            mapping.summarize(entry, mapped, status.end_time or now), before
        )

    def _index_entry(self, id: str, entry: TaskStatus) -> None:
        self._count_open(id, entry.mapped)
        if entry.mapped:
            self.open |= {Instance(id, int(index)): status for index, status in entry.mapped.open.items()}
        if entry.mapped or id not in self.plan.tasks or self.plan.tasks[id].for_each:
            self.open.pop(Instance(id), None)
        else:
            self._index(Instance(id), entry)

    def _count_open(self, id: str, mapped: MappedStatus | None) -> None:
        if mapped and mapped.open:
            self._open_by_mapped_task[id] = len(mapped.open)
        else:
            self._open_by_mapped_task.pop(id, None)

    def _index(self, instance: Instance, status: InstanceStatus) -> None:
        if status.phase in FINISHED:
            self.open.pop(instance, None)
        else:
            self.open[instance] = status

    def _fit(self, status: S, replaced: InstanceStatus | None) -> S:
        """Past the run's budget only the reason is kept. The attempt's record and log have the rest."""
        self._message_bytes -= _weight(replaced)
        if status.message:
            message = shorten(status.message) if self._message_bytes < _ALL_MESSAGES_BYTES else None
            status = (
                status if message == status.message else lifecycle.explain(status, status.reason, message)
            )
        self._message_bytes += _weight(status)
        return status
