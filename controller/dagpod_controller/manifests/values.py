"""Turns a YAML tree into JSON: text where the resource wants text, and elsewhere what kubectl would read."""

import json
import re
from typing import Any

from pydantic.alias_generators import to_camel

from dagpod_controller.api import limits
from dagpod_controller.manifests.findings import InputError
from dagpod_controller.manifests.hints import SPECIAL_SPACES
from dagpod_controller.manifests.nodes import Entry, Node
from dagpod_controller.manifests.scalars import is_ambiguous, is_word, resolve
from dagpod_controller.manifests.shapes import ANY, Shape

_LONGEST_TEXT = 2 * limits.MIB
"""No Kubernetes object can hold as much, and checking it would be slow."""
_NULLS = ("", "~", "null", "Null", "NULL")
_SURPRISING = re.compile(r"[1-9][0-9]*\.[1-9]0|[0-9]+[eE][0-9]{2,}")
"""Versions and commit ids."""
_CURLY_QUOTED = re.compile("[\u201c\u201e\u2018].*[\u201c\u201d\u2019]")
_SPECIAL_SPACE = re.compile(f"[{SPECIAL_SPACES}]")


def _field_name(typed: str, shape: Shape) -> str:
    """People who come from Airflow write `trigger_rule`."""
    if shape.fields and "_" in typed and (camel := to_camel(typed).rstrip("_")) in shape.fields:
        return camel
    return typed


def _slip(key: Node, node: Node) -> str | None:
    """What is wrong with an entry that YAML reads without complaint."""
    name, text = str(key.value), node.value
    if key.plain and node.plain and text == "" and (":" in name or re.fullmatch("0[0-9]{2}", name)):
        return f"{name} is read as a key with no value: put a space after a colon, and no comma in a number"
    if name == "bash" and isinstance(text, str) and _SPECIAL_SPACE.search(text):
        return "the script holds a no-break or other special space, which bash does not take for a space"
    return None


class Converter:
    def __init__(self, *, guessing: bool = True) -> None:
        """Without `guessing`, what is as likely text as a number or a boolean is refused."""
        self._guessing = guessing
        self.warnings: dict[tuple[int, str], None] = {}
        """The lines and messages of what is valid, yet probably not what its author meant."""
        self._characters = 0

    def convert(self, node: Node, shape: Shape = ANY) -> Any:
        if isinstance(node.value, list):
            return [self.convert(item, shape.below()) for item in node.value]
        if isinstance(node.value, dict):
            return self._mapping(node.value, shape)
        self._account(node.value, node.line)
        if node.plain and _CURLY_QUOTED.fullmatch(node.value):
            self.warnings[node.line, 'curly quotes stay part of the value: write straight ones, like "a"'] = (
                None
            )
        if shape.is_text or not node.plain:
            return node.value
        try:
            value = resolve(node.value)
        except ValueError as error:
            raise InputError(str(error), node.line) from None
        if shape.is_number and isinstance(value, bool):
            raise InputError(f"this must be a number, and {node.value} is none", node.line)
        if not isinstance(value, str) and (is_ambiguous(node.value) or _SURPRISING.fullmatch(node.value)):
            message = f"{node.value} is read as {json.dumps(value)}: put it in quotes if it is text"
            if not self._guessing and is_ambiguous(node.value):
                raise InputError(message, node.line)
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
            if slip := _slip(key, node):
                self.warnings[key.line, slip] = None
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
        if len(text) > _LONGEST_TEXT:
            limit = _LONGEST_TEXT // limits.MIB
            raise InputError(f"the text has {len(text):,} characters, past the limit of {limit} MiB", line)
        self._characters += len(text)
        if self._characters > limits.MANIFEST_BYTES:
            limit = limits.MANIFEST_BYTES // limits.MIB
            raise InputError(f"with its aliases expanded, the file passes the limit of {limit} MiB", line)
