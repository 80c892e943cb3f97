"""What the controller records about a run. This is all of a run's state."""

from enum import StrEnum
from typing import Literal

from pydantic import AwareDatetime

from dagpod_controller.api.base import Condition, Model
from dagpod_controller.api.indexes import Indexes


class Phase(StrEnum):
    """Where a task stands. A run is only ever Queued, Running, Succeeded, Failed or Cancelled."""

    QUEUED = "Queued"
    RUNNING = "Running"
    RETRYING = "Retrying"
    WAITING = "Waiting"
    SUCCEEDED = "Succeeded"
    FAILED = "Failed"
    SKIPPED = "Skipped"
    UPSTREAM_FAILED = "UpstreamFailed"
    CANCELLED = "Cancelled"


AlertEvent = Literal["onFailure", "onRetry", "onSuccess", "onSlaMiss"]
FINISHED = frozenset({Phase.SUCCEEDED, Phase.FAILED, Phase.SKIPPED, Phase.UPSTREAM_FAILED, Phase.CANCELLED})
ENDED_WELL = frozenset({Phase.SUCCEEDED, Phase.SKIPPED})


class InstanceStatus(Model):
    """The state of a task, of one instance of a mapped task, or of an alert."""

    phase: Phase
    """Where it stands."""
    attempts: int = 0
    """The number of its latest attempt. It never resets."""
    extra_attempts: int = 0
    """How many attempts were not tries: lost pods, and the checks of a rescheduled sensor."""
    failures: int = 0
    """The retries spent since it was last cleared."""
    disruptions: int = 0
    """The pods lost to the cluster since it was last cleared."""
    pod_name: str | None = None
    """The pod of the attempt in progress."""
    queue_time: AwareDatetime | None = None
    """When the attempt in progress was recorded."""
    start_time: AwareDatetime | None = None
    """When the latest try began its work."""
    end_time: AwareDatetime | None = None
    """When the latest attempt ended."""
    next_attempt_time: AwareDatetime | None = None
    """When the next attempt is due."""
    exit_code: int | None = None
    """The exit code of an attempt that did not succeed."""
    reason: str | None = None
    """Why it is in this phase, in one CamelCase word."""
    message: str | None = None
    """Why, for people."""

    @property
    def try_number(self) -> int:
        return self.attempts - self.extra_attempts

    @property
    def in_progress(self) -> bool:
        """Whether its latest attempt is recorded and has not ended, with a pod or without."""
        return self.pod_name is not None or (self.phase == Phase.WAITING and self.next_attempt_time is None)


class MappedStatus(Model):
    """The instances of a mapped task. Those that have finished are index ranges, like `0-4,7`."""

    count: int
    """How many instances there are."""
    finished: dict[Phase, Indexes] = {}
    """The finished instances, by phase."""
    attempts: dict[str, Indexes] = {}
    """The instances that are not open, by the number of their latest attempt."""
    open: dict[str, InstanceStatus] = {}
    """The instances that have begun and not finished, by index."""

    def instance(self, index: int) -> InstanceStatus | None:
        """None for an instance that has not begun."""
        for phase, indexes in self.finished.items():
            if indexes >> index & 1:
                return InstanceStatus(phase=phase, attempts=self.attempts_of(index))
        return self.open.get(str(index))

    def attempts_of(self, index: int) -> int:
        return next((int(number) for number, indexes in self.attempts.items() if indexes >> index & 1), 0)


class TaskStatus(InstanceStatus):
    """The state of a task."""

    skips: list[str] = []
    """The direct downstream tasks that it chose not to follow."""
    mapped: MappedStatus | None = None
    """The instances of a mapped task."""


class Fold(Model):
    """Tasks of a large, active run whose entries differ only in their times."""

    tasks: Indexes
    """Their positions among the tasks of the run's revision, like `0-4,7`."""
    state: TaskStatus
    """The entry of the one that ended first."""
    cleared: bool = False
    """Whether they belong in `cleared`, and not in `tasks`."""


class AlertCause(Model):
    """What an alert is about."""

    event: AlertEvent
    """`onFailure`, `onRetry`, `onSuccess` or `onSlaMiss`."""
    declared_by: str | None = None
    """The task that declares the alert. Absent: the Dag."""
    position: int = 0
    """The alert's place in its list."""
    task: str | None = None
    """The task that the event happened to. Absent: the run."""
    index: int = -1
    """That task's map index."""
    attempt: int = 0
    """That task's attempt."""
    reason: str | None = None
    """Why it happened, in one CamelCase word."""
    message: str | None = None
    """Why, for people."""


class AlertStatus(InstanceStatus):
    """The state of an alert."""

    cause: AlertCause
    """What the alert is about."""


class AssetUpdate(Model):
    """A success whose `outlets` are not published yet."""

    task: str
    """The task."""
    attempt: int
    """Its attempt."""


class RunStatus(Model):
    """The state of a run."""

    observed_generation: int = -1
    """The generation of the spec that this status is about."""
    phase: Phase | None = None
    """Queued, Running, Succeeded, Failed or Cancelled."""
    reason: str | None = None
    """Why the run is in this phase, in one CamelCase word."""
    message: str | None = None
    """Why, for people."""
    progress: str | None = None
    """The finished tasks, out of all."""
    conditions: list[Condition] = []
    """`Finished`, `Succeeded` and `SlaMet`; `Reconciling` while work or a deadline is left; `Stalled`."""
    revision: str | None = None
    """The ControllerRevision that holds the definition that the run follows."""
    history_id: str | None = None
    """What the run's logs and XComs are stored under."""
    run_id: str | None = None
    """The run's `run_id` in templates."""
    logical_date: AwareDatetime | None = None
    """The date that the run is for."""
    data_interval_start: AwareDatetime | None = None
    """Where the run's data interval starts."""
    data_interval_end: AwareDatetime | None = None
    """Where the run's data interval ends."""
    run_after: AwareDatetime | None = None
    """When the run was due, or was created by hand. SLAs count from here."""
    start_time: AwareDatetime | None = None
    """When the run became active."""
    end_time: AwareDatetime | None = None
    """When the run finished."""
    duration: str | None = None
    """How long the finished run was active."""
    applied_interventions: int = 0
    """How many of `spec.interventions` have been carried out."""
    tasks: dict[str, TaskStatus] = {}
    """The tasks, by id. One that still waits for its upstream has no entry."""
    cleared: dict[str, TaskStatus] = {}
    """The attempt numbers of cleared tasks, until they have an entry again."""
    folded: list[Fold] = []
    """While a run of more than 200 tasks is active, the entries at rest are here. Failures never are."""
    sla_misses: list[str] = []
    """The tasks that missed their SLA. An empty id stands for the run."""
    intervention_time: AwareDatetime | None = None
    """When the last intervention was carried out. Deadlines before it are not judged again."""
    alerts: dict[str, AlertStatus] = {}
    """The alerts that are pending, and the latest finished ones."""
    alert_count: int = 0
    """How many alerts the run has raised. It numbers them."""
    asset_updates: list[AssetUpdate] = []
    """The successes whose `outlets` are not published yet."""

    def instance(self, id: str, index: int = -1) -> InstanceStatus | None:
        """A task, an alert, or with an index one instance of a mapped task."""
        entry = self.tasks.get(id)
        if index < 0:
            return entry or self.alerts.get(id)
        return entry.mapped.instance(index) if entry and entry.mapped else None

    def xcom_attempt(self, id: str, index: int = -1) -> int | None:
        """The attempt whose XComs count. One from before the task was cleared does not."""
        status = self.instance(id, index)
        if status is None or not status.attempts:
            return None
        ran = status.phase in (Phase.SUCCEEDED, Phase.FAILED) if index >= 0 else False
        return status.attempts if status.start_time or ran else None
