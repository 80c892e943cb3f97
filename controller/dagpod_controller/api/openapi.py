"""From a pydantic model to the structural schema that a CRD takes."""

import ast
import inspect
from collections.abc import Callable, Mapping
from functools import cache
from itertools import pairwise

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import ModelSchema

from dagpod_controller.api.base import Json

Amend = Callable[[Json], None]

_ANY: Json = {"x-kubernetes-preserve-unknown-fields": True}
_DROPPED = ("title", "default", "propertyNames", "$defs")
"""A default in the schema would be written into every object, and override a Dag's `defaults`."""


@cache
def _field_docstrings(model: type[BaseModel]) -> dict[str, str]:
    docstrings: dict[str, str] = {}
    for parent in model.__bases__:
        docstrings |= _field_docstrings(parent) if parent is not BaseModel else {}
    (definition,) = ast.parse(inspect.getsource(model)).body
    assert isinstance(definition, ast.ClassDef)
    for pair in pairwise(definition.body):
        match pair:
            case ast.AnnAssign(target=ast.Name(field)), ast.Expr(ast.Constant(str(text))):
                docstrings[field] = text
    return docstrings


class _Describing(GenerateJsonSchema):
    """pydantic can read the fields' docstrings itself, but only at import, where every command would pay."""

    def model_schema(self, schema: ModelSchema) -> Json:
        described = super().model_schema(schema)
        model: type[BaseModel] = schema["cls"]
        for field, text in _field_docstrings(model).items():
            described["properties"][model.model_fields[field].alias]["description"] = text
        return described


def structural_schema(model: type[BaseModel], amendments: Mapping[str, Amend]) -> Json:
    """`amendments` add what only Kubernetes knows, by the name of the model that they change.

    An optional field is not nullable: the API server drops a null there, which makes it absent.
    Each object that has named fields keeps its model's name in `title`.
    """
    root = model.model_json_schema(schema_generator=_Describing)

    def convert(schema: Json) -> Json:
        schema = {key: value for key, value in schema.items() if key not in _DROPPED}
        if "description" in schema:
            schema["description"] = " ".join(schema["description"].split())
        if "anyOf" in schema:
            (only,) = (choice for choice in schema.pop("anyOf") if choice != {"type": "null"})
            return convert(only) | schema
        if "$ref" in schema:
            return named(root["$defs"][schema.pop("$ref").removeprefix("#/$defs/")]) | schema
        if "const" in schema:
            schema["enum"] = [schema.pop("const")]
        if "properties" in schema:
            schema["properties"] = {name: convert(field) for name, field in schema["properties"].items()}
        if "items" in schema:
            schema["items"] = convert(schema["items"]) if schema["items"] else _ANY | {"nullable": True}
        if isinstance(values := schema.pop("additionalProperties", False), dict):
            schema["additionalProperties"] = convert(values)
        return schema | _ANY if values is True or schema.keys() <= {"description"} else schema

    def named(definition: Json) -> Json:
        schema = convert(definition)
        if amend := amendments.get(definition["title"]):
            amend(schema)
        return schema | {"title": definition["title"]} if schema.get("properties") else schema

    return named(root)


def children(schema: Json) -> list[Json]:
    return [
        *schema.get("properties", {}).values(),
        *(schema[key] for key in ("items", "additionalProperties") if key in schema),
    ]


def strip(schema: Json, keyword: str) -> None:
    """Removes a keyword from everything below `schema`."""
    for child in children(schema):
        child.pop(keyword, None)
        strip(child, keyword)
