"""Airflow's exceptions, as the endings that the runner knows."""

from __future__ import annotations

from dagpod import errors

AirflowException = errors.TaskError
AirflowFailException = errors.FailTask
AirflowSensorTimeout = errors.SensorTimeout
AirflowNotFoundException = errors.NotFound
AirflowRescheduleException = errors.Reschedule
AirflowTaskTerminated = errors.Terminated
TaskNotFound = XComNotFound = LookupError


class AirflowSkipException(errors.SkipTask, errors.TaskError):
    """Ends the task as Skipped."""


class AirflowTaskTimeout(errors.TaskError):
    reason = "Timeout"


class TaskDeferralError(errors.TaskError):
    pass


class TaskDeferralTimeout(AirflowTaskTimeout):
    pass


class AirflowBadRequest(errors.TaskError):
    pass


class AirflowConfigException(errors.TaskError):
    pass


class AirflowOptionalProviderFeatureException(errors.TaskError):
    pass


class ParamValidationError(errors.TaskError):
    pass


class AirflowProviderDeprecationWarning(DeprecationWarning):
    pass


class RemovedInAirflow3Warning(DeprecationWarning):
    pass
