"""The base class of sensors."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar

from dagpod import attempt, errors
from dagpod.sdk.exceptions import AirflowSkipException, AirflowTaskTimeout
from dagpod.sdk.operator import BaseOperator, Context
from dagpod.sdk.values import seconds

Sensor = TypeVar("Sensor")


@dataclass
class PokeReturnValue:
    """Whether the wait is over, and if so the sensor's result."""

    is_done: bool
    xcom_value: Any = None

    def __bool__(self) -> bool:
        return bool(self.is_done)


class BaseSensorOperator(BaseOperator):
    """Waits until `poke` returns a true value."""

    def __init__(
        self,
        *,
        poke_interval: timedelta | float = 60,
        timeout: timedelta | float = 7 * 24 * 3600,
        soft_fail: bool = False,
        mode: str = "poke",
        exponential_backoff: bool = False,
        max_wait: timedelta | float | None = None,
        silent_fail: bool = False,
        never_fail: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.poke_interval = seconds(poke_interval)
        self.timeout = seconds(timeout)
        self.soft_fail = soft_fail
        self.mode = mode
        self.exponential_backoff = exponential_backoff
        self.max_wait = None if max_wait is None else timedelta(seconds=seconds(max_wait))
        self.silent_fail = silent_fail
        self.never_fail = never_fail

    @property
    def reschedule(self) -> bool:
        return self.mode == "reschedule"

    def poke(self, context: Context) -> bool | PokeReturnValue:
        raise NotImplementedError(f"{self.task_type} has no `poke` method")

    def execute(self, context: Context) -> Any:
        from dagpod.bodies import sensor

        running = attempt.current()
        # Each check of a rescheduled sensor is an attempt of its own.
        checks = itertools.count(running.assignment["attempt"] - 1 if self.reschedule else 0)
        result = sensor.wait(
            running,
            lambda: self._check(context),
            interval=lambda: self._pause(next(checks)),
            timeout=self.timeout,
            reschedule=self.reschedule,
            soft_fail=self.soft_fail or self.never_fail,
        )
        return result.xcom_value if isinstance(result, PokeReturnValue) else None

    def _pause(self, checks: int) -> float:
        if not self.exponential_backoff:
            return self.poke_interval
        return min(self.poke_interval * 2.0 ** min(checks, 32), seconds(self.max_wait or self.timeout))

    def _check(self, context: Context) -> bool | PokeReturnValue:
        try:
            return self.poke(context)
        except errors.SkipTask:
            raise
        except Exception as error:
            final = isinstance(error, errors.FailTask | AirflowTaskTimeout)
            if self.silent_fail and not final:
                self.log.exception("The check failed, which `silent_fail` counts as not holding yet")
                return False
            if self.never_fail or (final and self.soft_fail):
                raise AirflowSkipException(str(error)) from error
            raise


def poke_mode_only(sensor: type[Sensor]) -> type[Sensor]:
    """Marks a sensor that keeps state between checks, which `reschedule` would lose."""

    def set_mode(self: BaseSensorOperator, mode: str) -> None:
        if mode != "poke":
            raise ValueError(f"{sensor.__name__} keeps state between checks: its mode must be 'poke'")

    sensor.mode = property(lambda self: "poke", set_mode)  # type: ignore[attr-defined]
    return sensor
