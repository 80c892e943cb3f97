"""What installed provider packages offer: a hook for each type of connection, and `@task` variants."""

from __future__ import annotations

import functools
import pkgutil
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any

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
def _offers(section: str, key: str, value: str) -> dict[str, str]:
    from dagpod import compat

    compat.install()
    points = entry_points(group="apache_airflow_provider")
    infos = [point.load()() for point in points if ".standard." not in point.value]
    return {entry[key]: entry[value] for info in infos for entry in info.get(section, []) if value in entry}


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
