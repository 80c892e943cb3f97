"""Where a resource wants text, read off its model, so that `1.10`, `007` or `no` can stay as typed."""

from dataclasses import dataclass, field
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import WithJsonSchema

from dagpod_controller.api.base import Model
from dagpod_controller.api.pod import PodSettings


@dataclass(frozen=True)
class Shape:
    is_text: bool = False
    is_number: bool = False
    fields: "dict[str, Shape] | None" = None
    """For an object with named fields."""
    required: frozenset[str] = field(default_factory=frozenset)
    each: "Shape | None" = None
    """For a list or a map."""

    def below(self, name: str = "") -> "Shape":
        return (self.fields or {}).get(name) or self.each or ANY


ANY = Shape()
TEXT = Shape(is_text=True)
NUMBER = Shape(is_number=True)
TEXTS = Shape(each=TEXT)

_NAMED_VALUES = Shape(
    each=Shape(fields=dict.fromkeys(("name", "key", "value"), TEXT), required=frozenset({"value"}))
)
_CONTAINERS = Shape(each=Shape(fields={"env": _NAMED_VALUES, "command": TEXTS, "args": TEXTS}))
_KUBERNETES_FIELDS = {
    "env": _NAMED_VALUES,
    "tolerations": _NAMED_VALUES,
    "initContainers": _CONTAINERS,
    "sidecars": _CONTAINERS,
}
"""The model leaves these to Kubernetes, which would refuse the pod for a bare number in them."""


@cache
def shape_of(model: type[Model]) -> Shape:
    declared = {info.alias or name: info for name, info in model.model_fields.items() if name != "status"}
    fields = {name: _shape(info.rebuild_annotation()) for name, info in declared.items()}
    return Shape(
        fields=fields | _KUBERNETES_FIELDS if model is PodSettings else fields,
        required=frozenset(name for name, info in declared.items() if info.is_required()),
    )


def _shape(annotation: Any) -> Shape:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        schemas = [note.json_schema or {} for note in arguments if isinstance(note, WithJsonSchema)]
        return TEXT if any(schema.get("type") == "string" for schema in schemas) else _shape(arguments[0])
    if origin in (Union, UnionType):
        choices = [choice for choice in arguments if choice is not NoneType]
        return _shape(choices[0]) if len(choices) == 1 else ANY
    if origin in (list, dict):
        return Shape(each=_shape(arguments[-1]))
    if annotation is str or (origin is Literal and isinstance(arguments[0], str)):
        return TEXT
    if annotation in (int, float):
        return NUMBER
    if isinstance(annotation, type) and issubclass(annotation, Model):
        return shape_of(annotation)
    return ANY
