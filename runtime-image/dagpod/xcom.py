"""How a value is written as an XCom.

Plain JSON stays plain. Any other value becomes `{"__dagpod__": KIND, "value": JSON}`, with the kinds of
`xcom_types.py`. Nothing is pickled, and reading an XCom imports no module that it names.
"""

from __future__ import annotations

import json
import sys

from dagpod.errors import FailTask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

TAG = "__dagpod__"
LIMIT_BYTES = 64 * 1024 * 1024
RETURN_VALUE = "return_value"
_INFINITY = float("inf")
_COLLECTIONS: dict[str, Callable[[Any], object]] = {"tuple": tuple, "set": set, "frozenset": frozenset}
_BUILDERS: dict[str, Callable[[Any], object]] = {**_COLLECTIONS, "dict": dict, "float": float}


def encode(value: object) -> bytes:
    try:
        text = _with_any_int(json.dumps, flatten(value), ensure_ascii=False, separators=(",", ":"))
    except RecursionError:
        raise FailTask("an XCom cannot contain itself, or nest this deeply", reason="InvalidXCom") from None
    # A lone surrogate has no UTF-8, and its backslash form is the JSON escape.
    return bytes(text.encode(errors="backslashreplace"))


def decode(raw: bytes) -> Any:
    return _with_any_int(json.loads, raw, object_hook=_untag if TAG.encode() in raw else None)


def parse_json(text: str | bytes) -> Any:
    """Reads JSON from outside, in which a tag means nothing."""
    return _with_any_int(json.loads, text)


def revive(value: Any) -> Any:
    """Like `decode`, for JSON that is parsed already."""
    if isinstance(value, list):
        return [revive(item) for item in value]
    if isinstance(value, dict):
        return _untag({key: revive(item) for key, item in value.items()})
    return value


def plain(value: Any) -> Any:
    """Parsed JSON with its outermost collection untagged, for those who only walk it or test its truth."""
    if not _is_tagged(value):
        return value
    if value[TAG] in _COLLECTIONS:
        return value["value"]
    if value[TAG] == "dict":
        return {key if isinstance(key, str) else json.dumps(key): item for key, item in value["value"]}
    return value


def check_size(key: str, size: int) -> None:
    if size > LIMIT_BYTES:
        raise FailTask(
            f"the XCom {key!r} has {size:,} bytes, and the limit is {LIMIT_BYTES:,} (64 MiB): "
            "store the data elsewhere and pass on its address",
            reason="OutputTooLarge",
        )


def flatten(value: Any) -> Any:
    """The value as JSON data."""
    kind = type(value)
    if kind is str or kind is int or kind is bool or value is None:
        return value
    if kind is float:
        return value if -_INFINITY < value < _INFINITY else tagged("float", repr(value))
    if kind is list:
        return [flatten(item) for item in value]
    if kind is dict:
        if TAG not in value and all(type(key) is str for key in value):
            return {key: flatten(item) for key, item in value.items()}
        return tagged("dict", [[flatten(key), flatten(item)] for key, item in value.items()])
    if kind in (tuple, set, frozenset):
        return tagged(kind.__name__, [flatten(item) for item in value])
    from dagpod import xcom_types

    return xcom_types.flatten(value)


def tagged(kind: str, value: object) -> dict[str, object]:
    return {TAG: kind, "value": value}


def _is_tagged(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == {TAG, "value"} and isinstance(value[TAG], str)


def _untag(mapping: dict[str, Any]) -> Any:
    if TAG not in mapping or not _is_tagged(mapping):
        return mapping
    kind, value = mapping[TAG], mapping["value"]
    if build := _BUILDERS.get(kind):
        return build(value)
    from dagpod import xcom_types

    return xcom_types.BUILDERS[kind](value) if kind in xcom_types.BUILDERS else mapping


def _with_any_int(convert: Callable[..., Any], value: object, **options: object) -> Any:
    """Python refuses to convert an integer of more than 4,300 digits unless it is told otherwise."""
    if sys.version_info < (3, 10, 7):
        return convert(value, **options)
    limit = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)
    try:
        return convert(value, **options)
    finally:
        sys.set_int_max_str_digits(limit)
