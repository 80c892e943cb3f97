"""The reference page: a table of fields for each model."""

import json
from collections.abc import Iterator

from dagpod_controller.api.base import API_VERSION, Json, Resource
from dagpod_controller.api.openapi import children, structural_schema
from dagpod_controller.api.scalars import DURATION_PATTERN, MOMENT_PATTERN

_INTRODUCTION = f"""\
# Resource reference

Every field of `{API_VERSION}`. `kubectl explain dag.spec.tasks` shows the same text. A field in **bold** is
required. A *duration* reads like `90s`, `5m`, `1h30m` or `2d`; a *date or time* like `2027-01-31` or
`2027-01-31T09:00:00Z`; a *time* is RFC 3339.

This page is generated from the models by `python -m dagpod_controller.api.crds crds docs/reference.md`.
"""
_PATTERNS = {DURATION_PATTERN: "duration", MOMENT_PATTERN: "date or time"}
_ENVELOPE = ("apiVersion", "kind", "metadata")


def _type(schema: Json) -> str:
    if "title" in schema:
        return f"[{schema['title']}](#{schema['title'].lower()})"
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if "additionalProperties" in schema:
        return f"map of {_type(schema['additionalProperties'])}"
    if "x-kubernetes-int-or-string" in schema:
        return "string"
    if schema.get("format") == "date-time":
        return "time"
    return _PATTERNS.get(schema.get("pattern", ""), str(schema.get("type", "any value")))


def _default(field: Json) -> str:
    value = field.get("default")
    if value in (None, "", []) or isinstance(value, dict):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"


def _section(schema: Json, source: Json, level: str) -> Iterator[str]:
    """`source` is pydantic's own schema of the model, which has the defaults."""
    yield f"\n{level} {schema['title']}\n\n{' '.join(source['description'].split())}\n"
    yield "| Field | Type | Default | Description |\n|---|---|---|---|"
    for name, field in schema["properties"].items():
        label = f"**`{name}`**" if name in schema.get("required", ()) else f"`{name}`"
        description = field.get("description", "").replace("|", "\\|")
        yield f"| {label} | {_type(field)} | {_default(source['properties'][name])} | {description} |"


def _models(schema: Json) -> Iterator[Json]:
    """Breadth first, so that the page starts with what people write most."""
    waiting = children(schema)
    for child in waiting:
        if "title" in child:
            yield child
        waiting += children(child)


def reference_page(resources: list[type[Resource]]) -> str:
    lines, seen = [_INTRODUCTION.rstrip()], set()
    for resource in resources:
        source, schema = resource.model_json_schema(), structural_schema(resource, {})
        for field in _ENVELOPE:
            del schema["properties"][field]
        lines += _section(schema, source, "##")
        for model in _models(schema):
            if model["title"] not in seen:
                seen.add(model["title"])
                lines += _section(model, source["$defs"][model["title"]], "###")
    return "\n".join(lines) + "\n"
