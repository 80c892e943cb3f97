"""Sensors for times and files."""

from __future__ import annotations

import glob
import os
from collections.abc import Collection
from datetime import datetime, time, timedelta, timezone
from typing import Any

from dagpod.errors import NotFound
from dagpod.sdk.hooks import BaseHook
from dagpod.sdk.operator import Context
from dagpod.sdk.operators.branching import moment_of, week_days
from dagpod.sdk.sensor import BaseSensorOperator
from dagpod.sdk.values import Json, duration
from dagpod.templating.fields import is_template


class DeferrableSensor(BaseSensorOperator):
    """Takes the arguments that spare Airflow a worker. A sensor with no pod needs none of them."""

    def __init__(
        self,
        *,
        deferrable: bool = False,
        start_from_trigger: bool = False,
        end_from_trigger: bool = False,
        trigger_kwargs: object = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.deferrable = deferrable


class _ClockSensor(DeferrableSensor):
    def target(self, context: Context) -> datetime:
        raise NotImplementedError

    def poke(self, context: Context) -> bool:
        return datetime.now(timezone.utc) >= self.target(context)


class TimeDeltaSensor(_ClockSensor):
    """Waits until `delta` after the end of the run's interval."""

    def __init__(self, *, delta: timedelta, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.delta = delta

    def target(self, context: Context) -> datetime:
        end: datetime = context["data_interval_end"]
        return end + self.delta

    def plain_body(self) -> Json | None:
        return {"sensor": {"time": {"delay": duration(max(self.delta, timedelta(0)))}}}


class WaitSensor(_ClockSensor):
    """Waits for a while. A number means minutes."""

    def __init__(self, *, time_to_wait: timedelta | int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.time_to_wait = timedelta(minutes=time_to_wait) if isinstance(time_to_wait, int) else time_to_wait

    def target(self, context: Context) -> datetime:
        start: datetime = context["ti"].start_date
        return start + self.time_to_wait

    def plain_body(self) -> Json | None:
        return {"sensor": {"time": {"wait": duration(self.time_to_wait)}}}


class TimeSensor(_ClockSensor):
    """Waits until a time of day, on the day that the run's interval ends."""

    def __init__(self, *, target_time: time, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target_time = target_time

    def target(self, context: Context) -> datetime:
        zone = self.target_time.tzinfo or self.dag.timezone
        return datetime.combine(context["data_interval_end"].astimezone(zone).date(), self.target_time, zone)

    def plain_body(self) -> Json | None:
        at = self.target_time.isoformat("seconds")
        return None if self.target_time.tzinfo else {"sensor": {"time": {"at": at}}}


class DateTimeSensor(_ClockSensor):
    """Waits until a moment. One that states no offset is in UTC."""

    template_fields: Collection[str] = ("target_time",)

    def __init__(self, *, target_time: datetime | str, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.target_time = target_time.isoformat() if isinstance(target_time, datetime) else target_time

    def target(self, context: Context) -> datetime:
        moment = datetime.fromisoformat(str(self.target_time).replace("Z", "+00:00"))
        return moment if moment.tzinfo else moment.replace(tzinfo=timezone.utc)

    def plain_body(self) -> Json | None:
        at = str(self.target_time)
        return {"sensor": {"time": {"at": at if is_template(at) else self.target({}).isoformat()}}}


class DayOfWeekSensor(BaseSensorOperator):
    def __init__(
        self,
        *,
        week_day: Any,
        use_task_logical_date: bool = False,
        use_task_execution_day: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.week_day = week_days(week_day)
        self.use_task_logical_date = use_task_logical_date or use_task_execution_day

    def poke(self, context: Context) -> bool:
        return moment_of(self, context, self.use_task_logical_date).isoweekday() in self.week_day


class FSHook(BaseHook):
    """The folder that a connection names in its extra `path`. `fs_default` need not exist."""

    conn_name_attr = "fs_conn_id"

    def __init__(self, fs_conn_id: str = "fs_default", conn_id: str | None = None) -> None:
        super().__init__()
        self.fs_conn_id = conn_id or fs_conn_id

    def get_path(self) -> str:
        try:
            return str(self.get_connection(self.fs_conn_id).extra_dejson.get("path", ""))
        except NotFound:
            if self.fs_conn_id != "fs_default":
                raise
            return ""


class FileSensor(DeferrableSensor):
    """Waits for a file that matches a glob, or for a folder with a file in it."""

    template_fields: Collection[str] = ("filepath",)

    def __init__(
        self, *, filepath: str, fs_conn_id: str = "fs_default", recursive: bool = False, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.filepath = filepath
        self.fs_conn_id = fs_conn_id
        self.recursive = recursive

    def poke(self, context: Context) -> bool:
        pattern = os.path.join(FSHook(self.fs_conn_id).get_path(), self.filepath)
        return any(
            os.path.isfile(path) or any(files for _, _, files in os.walk(path))
            for path in glob.glob(pattern, recursive=self.recursive)
        )
