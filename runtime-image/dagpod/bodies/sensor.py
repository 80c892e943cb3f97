"""Waits until a check holds."""

from __future__ import annotations

import glob
import os
import time

from dagpod import times
from dagpod.errors import Reschedule, SensorTimeout, SkipTask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from dagpod.attempt import Attempt

    Check = Callable[[], object]


def perform(attempt: Attempt, sensor: dict[str, Any]) -> object:
    kind = next(kind for kind in _CHECKS if sensor.get(kind) is not None)
    result = wait(
        attempt,
        _CHECKS[kind](attempt, sensor[kind]),
        interval=times.seconds(sensor.get("interval", "1m")),
        timeout=times.seconds(sensor.get("timeout", "7d")),
        reschedule=sensor.get("mode") == "reschedule",
        soft_fail=sensor.get("softFail", False),
    )
    return None if result is True else result


def wait(
    attempt: Attempt,
    check: Check,
    *,
    interval: float | Callable[[], float],
    timeout: float,
    reschedule: bool = False,
    soft_fail: bool = False,
) -> object:
    """The first true value of `check`. The last check falls on the deadline, however long the interval."""
    deadline = times.parse(attempt.assignment["startTime"]).timestamp() + timeout
    while not (result := check()):
        left = deadline - time.time()
        if left <= 0:
            message = f"the sensor's check did not hold within {timeout:g}s"
            raise SkipTask(message) if soft_fail else SensorTimeout(message)
        pause = min(interval() if callable(interval) else interval, left)
        print(f"The check does not hold yet. The next is in {round(pause, 3):g}s.")
        if reschedule:
            raise Reschedule(pause)
        time.sleep(pause)
    return result


def _file(attempt: Attempt, body: dict[str, Any]) -> Check:
    return lambda: sorted(glob.glob(os.path.expanduser(body["path"]), recursive=True))


def _http(attempt: Attempt, body: dict[str, Any]) -> Check:
    from dagpod.bodies import http

    def check() -> bool:
        try:
            http.check(http.request_of(body), body.get("expectedStatus", ()))
        except (http.Unreachable, http.UnexpectedStatus) as error:
            # A refused login does not pass with time.
            if isinstance(error, http.UnexpectedStatus) and error.status in (401, 403):
                raise
            print(error)
            return False
        return True

    return check


def _sql(attempt: Attempt, body: dict[str, Any]) -> Check:
    from dagpod.bodies import sql

    def check() -> object:
        rows = sql.perform(attempt, body)
        return rows and rows[0][0] != "0" and rows[0][0]

    return check


def _python(attempt: Attempt, body: dict[str, Any]) -> Check:
    from dagpod.bodies import python

    return python.prepare(attempt, body)


def _bash(attempt: Attempt, script: str) -> Check:
    from dagpod.bodies import bash

    def check() -> bool:
        code, _ = bash.execute(script)
        if code == bash.SKIP_CODE:
            raise SkipTask(f"exit code {code}")
        return code == 0

    return check


_CHECKS: dict[str, Callable[[Attempt, Any], Check]] = {
    "file": _file,
    "http": _http,
    "sql": _sql,
    "python": _python,
    "bash": _bash,
}
