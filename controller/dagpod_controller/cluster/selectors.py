"""Kubernetes' label and field selectors, for the in-memory cluster."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import Invalid

Matcher = Callable[[Json], bool]

_COMMA_OUTSIDE_A_SET = re.compile(r",(?![^(]*\))")
_REQUIREMENT = re.compile(
    r"(?P<absent>!)? *(?P<key>[-\w./]+)"
    r"(?: *(?P<operator>==?|!=) *(?P<value>[-\w.:]*)| +(?P<set_operator>in|notin) *\((?P<values>[^)]*)\))?"
)


def _label(body: Json, key: str) -> str | None:
    value: str | None = body["metadata"].get("labels", {}).get(key)
    return value


def _field(body: Json, path: str) -> str:
    value: Any = body
    for step in path.split("."):
        value = value.get(step, {})
    return "" if value == {} else str(value).lower() if isinstance(value, bool) else str(value)


def _requirement(text: str, read: Callable[[Json, str], str | None]) -> Matcher:
    match = _REQUIREMENT.fullmatch(text.strip())
    if match is None:
        raise Invalid(f"unable to parse requirement: {text!r}")
    key, operator = match["key"], match["operator"] or match["set_operator"]
    if operator is None:
        return lambda body: (read(body, key) is None) == bool(match["absent"])
    values = {value.strip() for value in (match["values"] or match["value"] or "").split(",")}
    wanted = operator not in ("!=", "notin")
    return lambda body: (read(body, key) in values) == wanted


@lru_cache(maxsize=256)
def matcher(namespace: str | None, labels: str, fields: str) -> Matcher:
    requirements = [
        _requirement(text, read)
        for selector, read in ((labels, _label), (fields, _field))
        for text in _COMMA_OUTSIDE_A_SET.split(selector)
        if text
    ]
    if namespace:
        requirements.append(lambda body: body["metadata"].get("namespace") == namespace)
    return lambda body: all(holds(body) for holds in requirements)
