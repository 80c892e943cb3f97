"""Every transition of one instance. Each takes a status and returns the next.

(none) -> Queued -> Queued with a pod -> Running -> Succeeded | Failed | Skipped | Cancelled
             ^   -> Waiting with no pod ---^  |
             '--- Retrying | Waiting <--------'
"""

from datetime import datetime, timedelta
from typing import Any, TypeVar

from dagpod_controller.api.run_status import InstanceStatus, Phase
from dagpod_controller.api.scalars import format_duration
from dagpod_controller.api.task import Alert, Task
from dagpod_controller.engine.outcome import Outcome, failure

S = TypeVar("S", bound=InstanceStatus)
Work = Task | Alert

START_TIMEOUT = timedelta(minutes=10)
_SENSOR_TIMEOUT = timedelta(days=7)
_ALERT_TIMEOUT = timedelta(minutes=10)
_MAX_RETRY_DELAY = timedelta(days=1)
_DISRUPTION_RETRIES = 5
_NO_EXPLANATION = {"reason": None, "message": None, "exit_code": None}


def _with(status: S, **changes: Any) -> S:
    return status.model_copy(update=changes)


def _stated(value: Any, default: Any) -> Any:
    return default if value is None else value


def is_ready(status: InstanceStatus) -> bool:
    return status.phase == Phase.QUEUED and status.pod_name is None


def explain(status: S, reason: str | None, message: str | None) -> S:
    return _with(status, reason=reason, message=message)


def begin(status: S, pod_name: str | None, now: datetime) -> S:
    """Records the next attempt."""
    begun = _with(status, attempts=status.attempts + 1, end_time=None, **_NO_EXPLANATION)
    if pod_name is None:
        return _with(begun, phase=Phase.WAITING, start_time=now)
    return _with(begun, pod_name=pod_name, queue_time=now)


def start(status: S, time: datetime) -> S:
    return _with(status, phase=Phase.RUNNING, start_time=status.start_time or time, **_NO_EXPLANATION)


def requeue(status: S) -> S:
    """The pause is over. A rescheduled sensor's try goes on, and so keeps its start."""
    start_time = status.start_time if status.phase == Phase.WAITING else None
    return _with(status, phase=Phase.QUEUED, next_attempt_time=None, start_time=start_time, **_NO_EXPLANATION)


def finish(status: S, outcome: Outcome, now: datetime) -> S:
    """Takes the outcome as it is, with no thought of a retry."""
    earliest = max(filter(None, (status.start_time, status.queue_time)), default=now)
    # The time comes from a node's clock.
    end_time = min(max(outcome.end_time or now, earliest), now)
    return _with(
        status,
        phase=outcome.phase,
        pod_name=None,
        queue_time=None,
        next_attempt_time=None,
        end_time=end_time,
        exit_code=outcome.exit_code or None,
        reason=outcome.reason,
        message=outcome.message,
    )


def end_attempt(status: S, work: Work, outcome: Outcome, now: datetime) -> S:
    """Finishes the instance, or sets when its next attempt is due."""
    ended = finish(status, outcome, now)
    end_time = ended.end_time or now
    if outcome.phase == Phase.WAITING:
        return _with(
            ended,
            extra_attempts=status.extra_attempts + 1,
            next_attempt_time=end_time + _stated(outcome.wait, timedelta()),
        )
    if outcome.phase != Phase.FAILED:
        return ended
    if outcome.disrupted:
        if status.disruptions >= _stated(work.disruption_retries, _DISRUPTION_RETRIES):
            return ended
        return _with(
            ended,
            phase=Phase.RETRYING,
            disruptions=status.disruptions + 1,
            extra_attempts=status.extra_attempts + 1,
            next_attempt_time=end_time + timedelta(seconds=2 ** min(status.disruptions, 8) - 1),
        )
    if not outcome.retry or status.failures >= _stated(work.retries, 2 if isinstance(work, Alert) else 0):
        return ended
    due = end_time + _stated(outcome.wait, _retry_delay(work, status.failures))
    return _with(ended, phase=Phase.RETRYING, failures=status.failures + 1, next_attempt_time=due)


def _retry_delay(work: Work, earlier_failures: int) -> timedelta:
    usual = timedelta(seconds=10) if isinstance(work, Alert) else timedelta(minutes=5)
    delay: timedelta = _stated(work.retry_delay, usual)
    longest: timedelta = _stated(work.max_retry_delay, max(_MAX_RETRY_DELAY, delay))
    factor = 2 ** min(earlier_failures, 40) if work.retry_exponential_backoff else 1
    return timedelta(seconds=min(delay.total_seconds() * factor, longest.total_seconds()))


def timeout_of(work: Work) -> timedelta | None:
    return work.timeout or (_ALERT_TIMEOUT if isinstance(work, Alert) else None)


def expiry(status: InstanceStatus, work: Work) -> tuple[datetime, Outcome] | None:
    """When the attempt in progress runs out of time, and how it then ends."""
    if not status.in_progress or status.phase == Phase.QUEUED or status.start_time is None:
        return None
    expiries = []
    if timeout := timeout_of(work):
        began = status.start_time
        if status.queue_time and status.queue_time > began:
            # A later check of a rescheduled sensor: its own start is not recorded, only bounded.
            began = status.queue_time + (work.start_timeout or START_TIMEOUT)
        expiries.append(
            (began + timeout, failure("Timeout", f"it ran past its timeout of {format_duration(timeout)}"))
        )
    if work.sensor and not work.needs_pod:
        patience = _stated(work.sensor.timeout, _SENSOR_TIMEOUT)
        phase = Phase.SKIPPED if work.sensor.soft_fail else Phase.FAILED
        message = f"the check did not hold within {format_duration(patience)}"
        expiries.append((status.start_time + patience, Outcome(phase, "SensorTimeout", message, retry=False)))
    return min(expiries, key=lambda expiry: expiry[0], default=None)
