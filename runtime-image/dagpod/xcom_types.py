"""The values that an XCom carries beyond JSON and Python's own collections."""

from __future__ import annotations

import base64
import dataclasses
import datetime as dt
import sys
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from decimal import Decimal
from enum import Enum
from pathlib import Path, PurePath
from typing import Any
from uuid import UUID
from zoneinfo import ZoneInfo

from dagpod import xcom
from dagpod.errors import FailTask
from dagpod.xcom import tagged

_AS_TEXT: dict[type, str] = {Decimal: "decimal", UUID: "uuid", PurePath: "path"}
_BASES: tuple[type, ...] = (int, float, tuple, set, frozenset)


def flatten(value: Any) -> Any:
    for attempt in (_flatten_library_value, _flatten_time, _flatten_object, _flatten_builtin):
        if (flat := attempt(value)) is not NotImplemented:
            return flat
    raise FailTask(
        f"an XCom cannot hold a {type(value).__module__}.{type(value).__qualname__}: use JSON values, "
        "dates, decimals, bytes, tuples, sets, or dataclasses of those",
        reason="InvalidXCom",
    )


def _library(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def _flatten_library_value(value: Any) -> Any:
    if _library(value) == "numpy":
        return xcom.flatten(value.tolist())
    if _library(value) != "pandas":
        return NotImplemented
    if type(value).__name__ in ("NaTType", "NAType"):
        return None
    if type(value).__name__ != "DataFrame":
        return NotImplemented
    columns = [[name, str(column.dtype), column.tolist()] for name, column in value.items()]
    return tagged("dataframe", xcom.flatten([value.index.tolist(), list(value.index.names), columns]))


def _flatten_time(value: Any) -> Any:
    if isinstance(value, dt.datetime):
        kind = "pendulum" if _library(value) == "pendulum" else "datetime"
        zone = getattr(value.tzinfo, "key", None)
        return tagged(kind, dt.datetime.isoformat(value) + (f"[{zone}]" if zone else ""))
    if isinstance(value, dt.date):
        return tagged("date", value.isoformat())
    if isinstance(value, dt.time):
        return tagged("time", value.isoformat())
    if isinstance(value, dt.timedelta):
        exact = dt.timedelta.__add__(value, dt.timedelta())
        return tagged("timedelta", [exact.days, exact.seconds, exact.microseconds])
    if isinstance(value, ZoneInfo):
        return tagged("timezone", value.key)
    return NotImplemented


def _flatten_object(value: Any) -> Any:
    cls = type(value)
    if isinstance(value, Enum):
        state = value.value
    elif _serializes_itself(cls):
        state = value.serialize()
    elif (names := _field_names(cls)) is not None:
        state = {name: getattr(value, name) for name in names} | (getattr(value, "model_extra", None) or {})
    else:
        return NotImplemented
    return tagged("object", {"class": f"{cls.__module__}:{cls.__qualname__}", "state": xcom.flatten(state)})


def _flatten_builtin(value: Any) -> Any:
    for cls, kind in _AS_TEXT.items():
        if isinstance(value, cls):
            return tagged(kind, str(value))
    if isinstance(value, (bytes, bytearray, memoryview)):
        return tagged("bytes", base64.b64encode(value).decode())
    if isinstance(value, str):
        return "".join(value)
    for base in _BASES:
        if isinstance(value, base):
            return xcom.flatten(base(value))
    if isinstance(value, Mapping):
        return xcom.flatten(dict(value))
    if isinstance(value, (Sequence, MappingView, Iterator)) and not hasattr(value, "read"):
        return xcom.flatten(list(value))  # type: ignore[arg-type]
    return NotImplemented


def _serializes_itself(cls: type) -> bool:
    return hasattr(cls, "serialize") and hasattr(cls, "deserialize")


def _field_names(cls: Any) -> list[str] | None:
    """The fields of a dataclass, a named tuple, or a class of attrs or pydantic."""
    if dataclasses.is_dataclass(cls):
        return [field.name for field in dataclasses.fields(cls)]
    if hasattr(cls, "__attrs_attrs__"):
        return [field.name for field in cls.__attrs_attrs__]
    if hasattr(cls, "model_construct"):
        return list(cls.model_fields)
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return list(cls._fields)
    return None


def _build_object(description: dict[str, Any]) -> object:
    """An instance of the class where the reader has imported it, and otherwise only its state."""
    module, _, path = description["class"].partition(":")
    state = description["state"]
    cls: Any = sys.modules.get(module)
    for name in path.split("."):
        cls = getattr(cls, "__dict__", {}).get(name)
    if not isinstance(cls, type):
        return state
    return _instance(cls, state)


def _instance(cls: Any, state: Any) -> object:
    if issubclass(cls, Enum):
        return cls(state)
    if _serializes_itself(cls):
        return cls.deserialize(state, getattr(cls, "__version__", 0))
    if _field_names(cls) is None:
        return state
    if hasattr(cls, "model_construct"):
        return cls.model_construct(**state)
    if issubclass(cls, tuple):
        return cls(**state)
    instance = object.__new__(cls)
    for name, item in state.items():
        object.__setattr__(instance, name, item)
    return instance


def _build_datetime(text: str) -> dt.datetime:
    stamp, _, zone = text.removesuffix("]").partition("[")
    moment = dt.datetime.fromisoformat(stamp)
    return moment.astimezone(ZoneInfo(zone)) if zone else moment


def _build_pendulum(text: str) -> dt.datetime:
    import pendulum

    return pendulum.instance(_build_datetime(text), tz=None)


def _build_dataframe(parts: list[Any]) -> object:
    import pandas  # type: ignore[import-untyped]

    labels, names, columns = parts
    index = pandas.Index(labels).set_names(names)
    series = [pandas.Series(cells, index=index, dtype=dtype, name=name) for name, dtype, cells in columns]
    return pandas.concat(series, axis=1) if series else pandas.DataFrame(index=index)


BUILDERS: dict[str, Callable[[Any], object]] = {
    "bytes": base64.b64decode,
    "dataframe": _build_dataframe,
    "date": dt.date.fromisoformat,
    "datetime": _build_datetime,
    "decimal": Decimal,
    "object": _build_object,
    "path": Path,
    "pendulum": _build_pendulum,
    "time": dt.time.fromisoformat,
    "timedelta": lambda parts: dt.timedelta(*parts),
    "timezone": ZoneInfo,
    "uuid": UUID,
}
