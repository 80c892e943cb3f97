"""How `default_args` reach the constructors of an operator and of each of its base classes."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from dagpod.sdk import scope

if TYPE_CHECKING:
    from dagpod.sdk.operator import BaseOperator

_RENAMED = {
    "airflow.providers.google.": {
        "bigquery_conn_id": "gcp_conn_id",
        "google_cloud_storage_conn_id": "gcp_conn_id",
        "google_cloud_conn_id": "gcp_conn_id",
    },
    "airflow.providers.google.cloud.operators.kubernetes_engine": {"name": "cluster_name"},
    "airflow.providers.amazon.": {"region": "region_name", "s3_conn_id": "aws_conn_id"},
    "airflow.providers.slack.operators.slack_webhook": {"http_conn_id": "slack_webhook_conn_id"},
}
"""By module, the arguments that providers have renamed."""


def current_names(operator: type, arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Renames the arguments that the installed provider knows only by their new names."""
    renamed = _renamed_for(operator)
    return {renamed[name]: value for name, value in arguments.items() if name in renamed} | {
        name: value for name, value in arguments.items() if name not in renamed
    }


@functools.cache
def _renamed_for(operator: type) -> dict[str, str]:
    taken = arguments_of(operator)
    return {
        old: new
        for module, names in _RENAMED.items()
        if any(base.__module__.startswith(module) for base in operator.__mro__)
        for old, new in names.items()
        if new in taken and old not in taken
    }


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
    """Each constructor takes only the defaults that it names, so a subclass can fix a base's argument."""

    @functools.wraps(constructor)
    def construct(self: BaseOperator, *args: Any, **kwargs: Any) -> None:
        outermost = "_default_args" not in vars(self)
        inherited = _defaults_for(kwargs) if outermost else self._default_args
        defaults = self._default_args = {**inherited, **(kwargs.pop("default_args", None) or {})}
        if constructor.__module__.startswith("airflow.providers."):
            defaults, kwargs = current_names(type(self), defaults), current_names(type(self), kwargs)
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
