"""How `default_args` reach the constructors of an operator and of each of its base classes."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from dagpod.sdk import scope

if TYPE_CHECKING:
    from dagpod.sdk.operator import BaseOperator


def _defaults_for(kwargs: Mapping[str, Any]) -> dict[str, Any]:
    group = kwargs.get("task_group")
    dag = kwargs.get("dag") or (group.dag if group else scope.current_dag())
    group = group or scope.current_group(dag)
    return {**(dag.default_args if dag else {}), **(group.default_args if group else {})}


@functools.cache
def parameters_of(constructor: Callable[..., None]) -> list[str]:
    _, *parameters = inspect.signature(constructor).parameters.values()
    return [each.name for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]


def arguments_of(operator: type) -> list[str]:
    """The names that the class and its bases take."""
    own = [vars(base)["__init__"] for base in operator.__mro__[:-1] if "__init__" in vars(base)]
    return [name for constructor in own for name in parameters_of(constructor)]


def with_defaults(constructor: Callable[..., None]) -> Callable[..., None]:
    """Each constructor takes only the defaults that it names, so a subclass can still fix a base's argument."""

    @functools.wraps(constructor)
    def construct(self: BaseOperator, *args: Any, **kwargs: Any) -> None:
        outermost = "_default_args" not in vars(self)
        inherited = _defaults_for(kwargs) if outermost else self._default_args
        defaults = self._default_args = {**inherited, **(kwargs.pop("default_args", None) or {})}
        names = parameters_of(constructor)
        for name in names[len(args) :]:
            if name in defaults:
                kwargs.setdefault(name, defaults[name])
        constructor(self, *args, **kwargs)
        if outermost:
            self.follow_references()

    return construct


def apply_defaults(constructor: Callable[..., None]) -> Callable[..., None]:
    """Airflow 1.10's decorator. Every operator gets its defaults without it."""
    return constructor
