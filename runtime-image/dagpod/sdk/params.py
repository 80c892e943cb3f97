"""Params: a DAG's inputs, with the JSON schemas that check them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from dagpod.sdk.xcom_arg import Reference

if TYPE_CHECKING:
    from dagpod.sdk.operator import BaseOperator


class ArgNotSet:
    """The type of `NOTSET`, which stands for an argument left out where None has a meaning."""

    def __deepcopy__(self, memo: object) -> ArgNotSet:
        return self


NOTSET: Any = ArgNotSet()


class Param:
    """A default and a JSON schema, as in `Param(5, type="integer", minimum=1)`."""

    def __init__(self, default: Any = NOTSET, description: str | None = None, **schema: Any) -> None:
        self.value = default
        self.description = description
        self.schema: dict[str, Any] = schema.get("schema", schema)

    @property
    def has_value(self) -> bool:
        return self.value is not NOTSET

    def resolve(self) -> Any:
        return self.value if self.has_value else None


class ParamsDict(dict[str, Any]):
    """Reading a param gives its value, whether it was stated plainly or as a `Param`."""

    def __getitem__(self, name: str) -> Any:
        param = super().__getitem__(name)
        return param.resolve() if isinstance(param, Param) else param

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self else default  # noqa: SIM401

    def dump(self) -> dict[str, Any]:
        """The params that have a value."""
        return {
            name: self[name]
            for name, param in self.items()
            if not isinstance(param, Param) or param.has_value
        }


class DagParam(Reference):
    """A parameter of a `@dag` function: the run's value of the param with its name."""

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def operators(self) -> list[BaseOperator]:
        return []

    @property
    def expression(self) -> str:
        return f"params[{self.name!r}]"

    def __str__(self) -> str:
        return "{{ " + self.expression + " }}"

    def resolve(self, context: Mapping[str, Any]) -> Any:
        return context["params"][self.name]

    def axis(self) -> dict[str, Any]:
        raise ValueError(f"fanning out over the param {self.name!r} is not supported: return it from a task")
