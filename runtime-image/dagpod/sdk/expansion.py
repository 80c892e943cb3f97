"""The lists that `.expand()` fans out over, and each instance's share of them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from dagpod.errors import FailTask
from dagpod.sdk.values import is_json
from dagpod.sdk.xcom_arg import Reference, references_in

if TYPE_CHECKING:
    from dagpod.sdk.operator import BaseOperator

_MAPPINGS = "expand_kwargs"
_POSITION = "dagpod.io/position"


class Expansion:
    def __init__(self, lists: Mapping[str, Any]) -> None:
        if not lists:
            raise TypeError("expand() needs at least one list")
        for name, values in lists.items():
            if not isinstance(values, Reference | list | tuple | range | dict):
                raise TypeError(
                    f"expand() takes a list, a dict or a task's result, but `{name}` is {values!r}"
                )
        self.lists = {
            name: values
            if isinstance(values, Reference)
            else list(values.items() if isinstance(values, dict) else values)
            for name, values in lists.items()
        }
        self.item: Mapping[str, Any] = {}
        """What `forEach` gave the instance that this process runs."""

    @classmethod
    def of_mappings(cls, mappings: Any) -> Expansion:
        """Each entry of the one list holds all of an instance's arguments."""
        return cls({_MAPPINGS: mappings})

    @property
    def spreads(self) -> bool:
        return _MAPPINGS in self.lists

    def references(self) -> list[Reference]:
        return list(references_in(self.lists))

    def for_each(self, is_fixed: Callable[[list[Any]], bool]) -> dict[str, Any]:
        """`is_fixed` says whether a list is the same wherever and whenever the file is imported."""
        axes = [{"as": name, **_axis(values, is_fixed)} for name, values in self.lists.items()]
        return axes[0] if len(axes) == 1 else {"product": axes}

    def arguments(self, context: Mapping[str, Any]) -> dict[str, Any]:
        """This instance's arguments. They are data, and never templates."""
        arguments = {name: _argument(values, self.item[name], context) for name, values in self.lists.items()}
        if not self.spreads:
            return arguments
        if not isinstance(mapping := arguments[_MAPPINGS], Mapping):
            raise TypeError(f"expand_kwargs() needs a list of dicts, but one entry is {mapping!r}")
        return dict(mapping)


def _axis(values: Reference | list[Any], is_fixed: Callable[[list[Any]], bool]) -> dict[str, Any]:
    """A list that may change, or that JSON cannot hold, stays in the file: `forEach` hands out positions."""
    if isinstance(values, Reference):
        return values.axis()
    if is_json(values) and is_fixed(values):
        return {"items": values}
    return {"items": [{_POSITION: position, "of": len(values)} for position in range(len(values))]}


def _argument(values: Reference | list[Any], item: Any, context: Mapping[str, Any]) -> Any:
    if isinstance(values, Reference):
        return values.from_item(item)
    if not (isinstance(item, dict) and _POSITION in item):
        return item
    if item["of"] != len(values):
        raise FailTask(
            f"the list for expand() has {len(values)} items, but had {item['of']} when the DAG was applied: "
            "apply it again, or return the list from a task",
            reason="SourceChanged",
        )
    return _resolved(values[item[_POSITION]], context)


def _resolved(value: Any, context: Mapping[str, Any]) -> Any:
    if isinstance(value, Reference):
        return value.resolve(context)
    if type(value) is dict:
        return {key: _resolved(part, context) for key, part in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_resolved(part, context) for part in value)
    return value


class GroupArgument(Reference):
    """A parameter of a mapped group's function."""

    def __init__(self, expansion: Expansion, name: str) -> None:
        self.expansion = expansion
        self.name = name

    @property
    def operators(self) -> list[BaseOperator]:
        return []

    def resolve(self, context: Mapping[str, Any]) -> Any:
        return self.expansion.arguments(context).get(self.name)
