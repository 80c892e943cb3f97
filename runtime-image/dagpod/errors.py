"""The ways in which a task's work can end, other than by returning."""

from __future__ import annotations


class TaskError(Exception):
    """A failure that its message explains in full, so the log shows no traceback. It follows the retries."""

    reason = "Error"
    retry = True
    exit_code: int | None = None
    retry_after: float | None = None
    """Seconds until the retry, in place of the task's `retryDelay`."""

    def __init__(self, *message: object, reason: str | None = None, exit_code: int | None = None) -> None:
        super().__init__(*message)
        self.reason = reason or self.reason
        self.exit_code = exit_code


class FailTask(TaskError):
    """Fails the task, whatever retries it has left."""

    retry = False


class SensorTimeout(FailTask):
    reason = "SensorTimeout"


class TemplateError(TaskError):
    reason = "TemplateError"


class NotFound(TaskError, KeyError):
    """There is no such connection or variable."""

    reason = "NotFound"

    def __str__(self) -> str:
        return Exception.__str__(self)


class SkipTask(Exception):
    """Ends the task as Skipped."""


class Reschedule(Exception):
    """Gives up a sensor's pod until its next check."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


class Terminated(BaseException):
    """The work got SIGTERM: it has timed out, or its pod is being deleted."""


class Killed(BaseException):
    """The task's process got SIGKILL. Only the kubelet knows whether that was for its memory."""


class AttemptOver(BaseException):
    """The controller says that the attempt has ended, or belongs to another process."""
