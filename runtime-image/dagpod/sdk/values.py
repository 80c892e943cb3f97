"""Python's values in the forms that a Dag resource takes."""

from __future__ import annotations

import math
from collections.abc import Iterable
from datetime import timedelta
from enum import Enum
from typing import Any

Json = dict[str, Any]

_UNITS = (("d", 86_400_000), ("h", 3_600_000), ("m", 60_000), ("s", 1_000), ("ms", 1))


def is_json(value: Any) -> bool:
    """Whether `value` comes back from the API server as it went in."""
    if type(value) is list:
        return all(map(is_json, value))
    if type(value) is dict:
        return all(type(key) is str and is_json(part) for key, part in value.items())
    if type(value) is float:
        # The API server writes 1.0 as 1.
        return math.isfinite(value) and not value.is_integer()
    if type(value) is int:
        return abs(value) < 2**63
    return value is None or type(value) in (str, bool)


def seconds(value: timedelta | float) -> float:
    return value.total_seconds() if isinstance(value, timedelta) else float(value)


def duration(value: timedelta | float | None) -> str | None:
    if value is None:
        return None
    left = round(seconds(value) * 1000)
    if left < 0:
        raise ValueError(f"the duration {value!r} is negative")
    parts = []
    for unit, size in _UNITS:
        count, left = divmod(left, size)
        parts.append(f"{count}{unit}" if count else "")
    return "".join(parts) or "0s"


def text(value: Any) -> str:
    return str(value.value if isinstance(value, Enum) else value)


def listed(value: Any) -> list[Any]:
    """Airflow takes nothing, one or several in many places."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | dict) else [value]


def stated(**fields: Any) -> Json:
    """The fields that say something: None, False and empty values are left out."""
    return {
        name: value
        for name, value in fields.items()
        if value is not False and value not in (None, "", [], {})
    }
