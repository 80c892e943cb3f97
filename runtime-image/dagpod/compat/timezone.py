"""`airflow.utils.timezone`. A time that states no zone is in UTC."""

from __future__ import annotations

import datetime as _datetime
from typing import Any

import pendulum

__all__ = ["utc"]

utc = pendulum.UTC


def datetime(*args: Any, **kwargs: Any) -> _datetime.datetime:
    moment = _datetime.datetime(*args, **kwargs)  # noqa: DTZ001
    return moment if moment.tzinfo else moment.replace(tzinfo=utc)


def utcnow() -> _datetime.datetime:
    return _datetime.datetime.now(utc)


def utc_epoch() -> _datetime.datetime:
    return datetime(1970, 1, 1)


def is_naive(value: _datetime.datetime) -> bool:
    return value.utcoffset() is None


def is_localized(value: _datetime.datetime) -> bool:
    return not is_naive(value)


def make_aware(value: _datetime.datetime, timezone: _datetime.tzinfo | None = None) -> _datetime.datetime:
    if is_localized(value):
        raise ValueError(f"{value} already has a time zone")
    return value.replace(tzinfo=timezone or utc)


def make_naive(value: _datetime.datetime, timezone: _datetime.tzinfo | None = None) -> _datetime.datetime:
    return value.astimezone(timezone or utc).replace(tzinfo=None)


def coerce_datetime(value: _datetime.datetime | None, tz: Any = None) -> pendulum.DateTime | None:
    return None if value is None else pendulum.instance(value, tz or utc)


def convert_to_utc(value: _datetime.datetime | None) -> pendulum.DateTime | None:
    return None if value is None else pendulum.instance(value).in_timezone(utc)


def parse(string: str, timezone: Any = None, *, strict: bool = False) -> Any:
    return pendulum.parse(string, tz=timezone or utc, strict=strict)


def from_timestamp(timestamp: float, tz: Any = utc) -> pendulum.DateTime:
    return pendulum.from_timestamp(timestamp, tz)


def parse_timezone(name: str | int) -> Any:
    return pendulum.timezone(name)
