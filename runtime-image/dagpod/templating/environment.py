"""Jinja, set up as Airflow sets it up."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from types import ModuleType
from typing import Any

from jinja2 import StrictUndefined
from jinja2.nativetypes import NativeEnvironment
from jinja2.sandbox import SandboxedEnvironment


def _date_filter(write: Callable[[datetime], str]) -> Callable[[datetime | None], str | None]:
    return lambda moment: None if moment is None else write(moment)


def _compact_with_zone(moment: datetime) -> str:
    day, _, time = moment.isoformat().partition("T")
    return f"{day.replace('-', '')}T{time.replace(':', '')}"


FILTERS = {
    "ds": _date_filter(lambda moment: moment.strftime("%Y-%m-%d")),
    "ds_nodash": _date_filter(lambda moment: moment.strftime("%Y%m%d")),
    "ts": _date_filter(lambda moment: moment.isoformat()),
    "ts_nodash": _date_filter(lambda moment: moment.strftime("%Y%m%dT%H%M%S")),
    "ts_nodash_with_tz": _date_filter(_compact_with_zone),
}


class TaskEnvironment(SandboxedEnvironment):
    def __init__(self, **options: Any) -> None:
        defaults = {"undefined": StrictUndefined, "extensions": ["jinja2.ext.do"], "optimized": False}
        super().__init__(**defaults | options)
        self.filters.update(FILTERS)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """Also refuses the way from a macro's module to those that it imports, such as `macros.uuid.os`."""
        if isinstance(value, ModuleType) and isinstance(obj, ModuleType):
            offered = attr in getattr(obj, "__all__", ()) or value.__name__ == f"{obj.__name__}.{attr}"
            if not offered:
                return False
        return super().is_safe_attribute(obj, attr, value)


class NativeTaskEnvironment(TaskEnvironment, NativeEnvironment):
    """Gives Python values and not only text."""
