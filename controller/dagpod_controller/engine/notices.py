"""What happened in a run. Notices become Events, metrics and attempt records once the status is written."""

from dataclasses import dataclass
from datetime import timedelta

from dagpod_controller.api.attempt import Attempt, AttemptRecord
from dagpod_controller.api.run import Intervention
from dagpod_controller.api.run_status import Phase


@dataclass(frozen=True)
class RunStarted:
    lag: timedelta
    """From when the run was due."""


@dataclass(frozen=True)
class RunFinished:
    phase: Phase
    reason: str
    message: str
    duration: timedelta


@dataclass(frozen=True)
class AttemptStarted:
    attempt: Attempt
    queued: timedelta
    """From when the attempt was recorded to when its work began."""


@dataclass(frozen=True)
class AttemptEnded:
    """The record's phase is the one that the instance moved to, which can be Retrying or Waiting."""

    record: AttemptRecord


@dataclass(frozen=True)
class TaskDecided:
    """A task finished without an attempt: it was skipped, cancelled or marked, or its upstream failed."""

    task: str
    phase: Phase


@dataclass(frozen=True)
class SlaMissed:
    task: str
    """Empty for the run."""
    message: str


@dataclass(frozen=True)
class Intervened:
    intervention: Intervention
    problem: str | None = None
    """Why it changed nothing."""


Notice = RunStarted | RunFinished | AttemptStarted | AttemptEnded | TaskDecided | SlaMissed | Intervened
