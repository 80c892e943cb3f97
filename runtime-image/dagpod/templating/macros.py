"""What templates know as `macros`."""

from __future__ import annotations

from datetime import datetime, timedelta
from importlib import import_module
from random import random
from types import ModuleType

_MODULES = ("dateutil", "json", "time", "uuid", "yaml")
__all__ = ["datetime", "datetime_diff_for_humans", "ds_add", "ds_format", "random", "timedelta"]
__all__ += ["dateutil", "json", "time", "uuid", "yaml"]  # noqa: F822


def __getattr__(name: str) -> ModuleType:
    if name not in _MODULES:
        raise AttributeError(f"there is no macro {name!r}")
    return import_module(name)


def ds_add(ds: str, days: int) -> str:
    """The date that lies `days` after one like `2027-01-31`."""
    return (_read(ds, "%Y-%m-%d") + timedelta(days)).strftime("%Y-%m-%d") if days else str(ds)


def ds_format(ds: str, input_format: str, output_format: str) -> str:
    """A date, rewritten from one `strftime` format to another."""
    return _read(ds, input_format).strftime(output_format)


def datetime_diff_for_humans(dt: datetime, since: datetime | None = None) -> str:
    """How far a time is from another, or from now, in words."""
    import pendulum

    return pendulum.instance(dt).diff_for_humans(pendulum.instance(since) if since else None)


def _read(text: str, form: str) -> datetime:
    return datetime.strptime(str(text), form)  # noqa: DTZ007
