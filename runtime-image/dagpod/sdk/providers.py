"""What installed provider packages offer: a hook for each type of connection, and `@task` variants."""

from __future__ import annotations

import functools
import pkgutil
from importlib.metadata import entry_points
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from dagpod import compat
from dagpod.errors import FailTask

if TYPE_CHECKING:
    from dagpod.sdk.hooks import BaseHook

_BUILT_IN_HOOKS = {
    "postgres": "dagpod.sdk.operators.databases:PostgresHook",
    "mysql": "dagpod.sdk.operators.databases:MySqlHook",
    "sqlite": "dagpod.sdk.operators.databases:SqliteHook",
    "http": "dagpod.sdk.operators.http:HttpHook",
    "fs": "dagpod.sdk.operators.sensors:FSHook",
}


@functools.cache
def installed() -> dict[str, SimpleNamespace]:
    """By package, its `version` and the `data` that it describes itself with."""
    compat.install()
    return {
        point.dist.name: SimpleNamespace(version=point.dist.version, data=point.load()())
        for point in entry_points(group="apache_airflow_provider")
        if point.dist and not point.value.startswith("airflow.providers.standard.")
    }


def _offers(section: str, key: str, value: str) -> dict[str, str]:
    entries = (entry for provider in installed().values() for entry in provider.data.get(section, []))
    return {entry[key]: entry[value] for entry in entries if value in entry}


def hook_class(conn_type: str) -> type[BaseHook]:
    hooks = _BUILT_IN_HOOKS | _offers("connection-types", "connection-type", "hook-class-name")
    if conn_type not in hooks:
        raise FailTask(f"no hook knows connections of the type {conn_type!r}: install its provider package")
    hook: type[BaseHook] = pkgutil.resolve_name(hooks[conn_type])
    return hook


def task_decorator(name: str) -> Any:
    decorators = {} if name.startswith("_") else _offers("task-decorators", "name", "class-name")
    if name not in decorators:
        raise AttributeError(f"there is no @task.{name}: install the provider package that adds it")
    return pkgutil.resolve_name(decorators[name])
