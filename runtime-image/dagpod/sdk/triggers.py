"""Deferring. There is no triggerer: the task's own pod awaits the trigger, and then goes on."""

from __future__ import annotations

import pkgutil
from collections.abc import AsyncIterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any

from dagpod.sdk.exceptions import TaskDeferralError, TaskDeferralTimeout
from dagpod.sdk.logs import LoggingMixin
from dagpod.sdk.values import seconds


@dataclass
class TriggerEvent:
    payload: Any


@dataclass
class StartTriggerArgs:
    """Lets Airflow skip the worker. Here `execute` runs first, and defers to the same trigger."""

    trigger_cls: str
    next_method: str
    trigger_kwargs: dict[str, Any] | None = None
    next_kwargs: dict[str, Any] | None = None
    timeout: timedelta | None = None


class BaseTrigger(LoggingMixin):
    task_instance: Any = None
    trigger_id: int | None = None

    def __init__(self, **kwargs: Any) -> None:
        super().__init__()

    def serialize(self) -> tuple[str, dict[str, Any]]:
        raise NotImplementedError

    def run(self) -> AsyncIterator[TriggerEvent]:
        raise NotImplementedError

    async def cleanup(self) -> None:
        """Called when the wait ends, however it does."""


class DateTimeTrigger(BaseTrigger):
    def __init__(self, moment: datetime, *, end_from_trigger: bool = False) -> None:
        super().__init__()
        self.moment = moment

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return f"{__name__}.DateTimeTrigger", {"moment": self.moment}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        import asyncio

        await asyncio.sleep((self.moment - datetime.now(timezone.utc)).total_seconds())
        yield TriggerEvent(self.moment)


class TimeDeltaTrigger(DateTimeTrigger):
    def __init__(self, delta: timedelta, *, end_from_trigger: bool = False) -> None:
        super().__init__(datetime.now(timezone.utc) + delta)


class TaskDeferred(BaseException):
    def __init__(
        self,
        *,
        trigger: BaseTrigger,
        method_name: str,
        kwargs: Mapping[str, Any] | None = None,
        timeout: timedelta | float | None = None,
    ) -> None:
        super().__init__()
        self.trigger = trigger
        self.method_name = method_name
        self.kwargs = dict(kwargs or {})
        self.timeout = timeout

    def wait(self, task_instance: object) -> Any:
        """The payload of the trigger's first event."""
        import asyncio

        # Triggers are written to be rebuilt from what they serialize, and some only work when they are.
        path, arguments = self.trigger.serialize()
        same = path.rpartition(".")[2] == type(self.trigger).__name__
        trigger = (type(self.trigger) if same else pkgutil.resolve_name(path))(**arguments)
        trigger.task_instance = task_instance
        return asyncio.run(_first_event(trigger, None if self.timeout is None else seconds(self.timeout)))


async def _first_event(trigger: BaseTrigger, timeout: float | None) -> Any:
    import asyncio

    name = type(trigger).__name__
    print(f"Waiting for {name}.")
    event = asyncio.ensure_future(anext(trigger.run(), None))
    try:
        if not (await asyncio.wait([event], timeout=timeout))[0]:
            raise TaskDeferralTimeout(f"{name} did not fire within {timeout:g}s")
        if (fired := event.result()) is None:
            raise TaskDeferralError(f"{name} ended without an event")
        return fired.payload
    finally:
        event.cancel()
        await trigger.cleanup()
