"""Turns a YAML tree into JSON: text where the resource wants text, and elsewhere what kubectl would read."""

import json
import re
from typing import Any

from pydantic.alias_generators import to_camel

from dagpod_controller.api import limits
from dagpod_controller.manifests.findings import InputError
from dagpod_controller.manifests.nodes import Entry, Node
from dagpod_controller.manifests.scalars import is_word, resolve
from dagpod_controller.manifests.shapes import ANY, Shape

_NULLS = ("", "~", "null", "Null", "NULL")
_SURPRISING = re.compile(r"[-+]?0[0-9]+|[1-9][0-9]*\.[1-9]0|[0-9]+[eE][0-9]{2,}|[yYnN]|NO")
"""Zip codes, versions, commit ids, initials and Norway."""


def _field_name(typed: str, shape: Shape) -> str:
    """People who come from Airflow write `trigger_rule`."""
    if shape.fields and "_" in typed and (camel := to_camel(typed).rstrip("_")) in shape.fields:
        return camel
    return typed


class Converter:
    def __init__(self) -> None:
        self.warnings: dict[tuple[int, str], None] = {}
        """The lines and messages of what is valid, yet probably not what its author meant."""
        self._characters = 0

    def convert(self, node: Node, shape: Shape = ANY) -> Any:
        if isinstance(node.value, list):
            return [self.convert(item, shape.below()) for item in node.value]
        if isinstance(node.value, dict):
            return self._mapping(node.value, shape)
        self._account(node.value, node.line)
        if shape.is_text or not node.plain:
            return node.value
        try:
            value = resolve(node.value)
        except ValueError as error:
            raise InputError(str(error), node.line) from None
        if not isinstance(value, str) and _SURPRISING.fullmatch(node.value):
            message = f"{node.value} is read as {json.dumps(value)}: put it in quotes if it is text"
            self.warnings[node.line, message] = None
        return value

    def _mapping(self, entries: dict[str, Entry], shape: Shape) -> dict[str, Any]:
        result = {}
        for typed, (key, node) in entries.items():
            self._account(typed, key.line)
            if (name := _field_name(typed, shape)) != typed:
                if name in entries or name in result:
                    raise InputError(f"{typed} and {name} are the same field", key.line)
                self.warnings[key.line, f"kubectl knows {typed} only as {name}, though dagpod takes both"] = (
                    None
                )
            elif key.plain and is_word(name) and name not in ("true", "false"):
                message = (
                    f"kubectl does not read the key {name} as text, though dagpod does: put it in quotes"
                )
                self.warnings[key.line, message] = None
            below = shape.below(name)
            if not (shape.fields and name in shape.fields and node.plain and node.value in _NULLS):
                result[name] = self.convert(node, below)
            elif below.fields == {}:
                result[name] = {}
            elif node.value and below.is_text and name in shape.required:
                result[name] = node.value
        return result

    def _account(self, text: str, line: int) -> None:
        """A few aliases of a long string are few values, and still a lot of bytes."""
        self._characters += len(text)
        if self._characters > limits.MANIFEST_BYTES:
            limit = limits.MANIFEST_BYTES // limits.MIB
            raise InputError(f"with its aliases expanded, the file passes the limit of {limit} MiB", line)
