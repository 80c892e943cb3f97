"""Checks templates without running any part of them, so it is safe in the controller."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

from jinja2 import TemplateSyntaxError, nodes

from dagpod.templating import fields
from dagpod.templating.environment import TaskEnvironment
from dagpod.templating.fields import is_template

__all__ = ["is_template", "problems"]

_PARSER = TaskEnvironment()


def problems(task: dict[str, Any]) -> list[tuple[tuple[str | int, ...], str]]:
    """What is wrong with the templates of a task or an alert, and where."""
    found = ((path, _problem(text)) for path, text, _ in fields.texts(task) if is_template(text))
    return [(path, message) for path, message in found if message]


@lru_cache(maxsize=256)
def _problem(source: str) -> str | None:
    try:
        for node in _PARSER.parse(source).find_all((nodes.Filter, nodes.Test)):
            kind, known = (
                ("filter", _PARSER.filters) if type(node) is nodes.Filter else ("test", _PARSER.tests)
            )
            if node.name not in known:
                return f"line {node.lineno} of the template: there is no {kind} {node.name!r}"
    except TemplateSyntaxError as error:
        hint = "; write the shell's ${#name} inside {% raw %} and {% endraw %}" if "${#" in source else ""
        return f"line {error.lineno} of the template: {(error.message or '').rstrip('.')}{hint}"
    except (RecursionError, ValueError):
        return "the template nests too deeply, or holds too long a number"
    return None
