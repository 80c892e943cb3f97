"""What a name in one of Airflow's modules stands for."""

from __future__ import annotations

import functools
import pkgutil
import re
from importlib import import_module
from types import ModuleType
from typing import Any

from dagpod.compat import modules, unsupported

_FAMILIES = ("apache", "atlassian", "cncf", "common", "dbt", "microsoft")
"""Providers whose names have two parts."""
_PLUGIN_KINDS = ("operators", "sensors", "hooks", "macros")
_SUBMODULES = ("airflow.utils.timezone", "airflow.sdk.timezone", "airflow.macros", "airflow.utils.yaml")
_SHADOWED = {
    "dag": ("airflow.models",),
    "task_group": ("airflow.utils",),
    "timeout": ("airflow.utils",),
    "version": ("airflow",),
    "task": ("airflow",),
}
"""Names of functions that in these packages are the names of modules."""


def _expand(pattern: str) -> list[str]:
    if not (braces := re.search(r"\{([^{}]*)\}", pattern)):
        return [pattern if pattern == "airflow" else f"airflow.{pattern}"]
    head, tail = pattern[: braces.start()], pattern[braces.end() :]
    return [name for choice in braces[1].split(",") for name in _expand(head + choice + tail)]


@functools.cache
def _behind() -> dict[str, list[str]]:
    return {
        name: ours.split()
        for ours, patterns in modules.BEHIND.items()
        for pattern in patterns.split()
        for name in _expand(pattern)
    }


@functools.cache
def _moved() -> dict[str, dict[str, str]]:
    """By old module, where each name went. The key `*` holds the module that has all other names."""
    moved: dict[str, dict[str, str]] = {}
    for line in (pkgutil.get_data(__package__, "moved.txt") or b"").decode().splitlines():
        if line and not line.startswith("#"):
            old, new, *exceptions = line.split()
            moved[f"airflow.{old}"] = {"*": new} | dict(each.split("=") for each in exceptions)
    return moved


@functools.cache
def _packages() -> set[str]:
    listed = [*_behind(), *_moved(), *(f"airflow.providers.{family}." for family in _FAMILIES)]
    return {name[: dot.start()] for name in listed for dot in re.finditer(r"\.", name)}


@functools.cache
def _sources(module: str) -> list[str]:
    if not module.islower():
        return []
    parents = (module[: dot.start()] for dot in re.finditer(r"\.", module))
    candidates = (module, *(f"{parent}.*" for parent in parents))
    return next((_behind()[name] for name in candidates if name in _behind()), [])


def _plugin(module: str) -> dict[str, Any] | None:
    """Airflow 1.10 offers a plugin's classes in `airflow.operators.PLUGIN` and `airflow.operators`."""
    from dagpod.sdk import plugins

    _, kind, name = [*module.split(".", 2), "", ""][:3]
    if kind not in _PLUGIN_KINDS:
        return None
    offered = plugins.offered(kind)
    return (
        offered.get(name)
        if name
        else {key: value for each in offered.values() for key, value in each.items()}
    )


def is_known(module: str) -> bool:
    return bool(module in _behind() or module in _packages() or module in _moved() or _sources(module)) or (
        module.count(".") == 2 and _plugin(module) is not None
    )


@functools.cache
def _public(source: str) -> set[str]:
    """What one of our modules defines, without what it merely imports."""
    module = import_module(f"dagpod.{source}")
    return {*getattr(module, "__all__", ())} | {
        name
        for name, value in vars(module).items()
        if not (name.startswith("_") or isinstance(value, ModuleType) or _is_foreign(value))
    }


def _is_foreign(value: object) -> bool:
    home = getattr(value, "__module__", None)
    return isinstance(home, str) and not home.startswith(("dagpod", "builtins"))


def offered_by(module: str) -> list[str]:
    found = {name for source in _sources(module) for name in _public(source)}
    return sorted(found | {old for old, new in modules.RENAMED.items() if new in found})


def resolve(module: str, name: str) -> Any:
    """Raises LookupError for a name that Airflow may have, but that nothing here knows."""
    if name.startswith("__") and name not in modules.RENAMED:
        raise LookupError(name)
    if module in _moved():
        return _resolve_moved(_moved()[module], name)
    if f"{module}.{name}" in _SUBMODULES or (name == "timezone" and module.endswith("compat.sdk")):
        return import_module("airflow.utils.timezone" if name == "timezone" else f"{module}.{name}")
    if name in _SHADOWED and module in _SHADOWED[name]:
        raise LookupError(name)
    wanted = modules.RENAMED.get(name, name)
    for source in _sources(module):
        if wanted in _public(source):
            return getattr(import_module(f"dagpod.{source}"), wanted)
    if re.fullmatch(r"AIRFLOW_V_\d+_\d+(_\d+)?_PLUS", name):
        return _is_at_least(name)
    if name in unsupported.ADVICE:
        return unsupported.stand_in(name)
    return (_plugin(module) or {})[name]


def hides_a_name(module: str) -> bool:
    """Whether, once imported, it stands where its package had a function, as `decorators.task_group` does."""
    package, _, name = module.rpartition(".")
    return package.startswith("airflow") and any(name in _public(source) for source in _sources(package))


def _is_at_least(name: str) -> bool:
    from dagpod.compat.configuration import version

    return [*map(int, version.split("."))] >= [*map(int, re.findall(r"\d+", name))]


def _resolve_moved(targets: dict[str, str], name: str) -> Any:
    module, _, renamed = targets.get(name, name).rpartition(":")
    home = import_module(f"airflow.{module or targets['*']}")
    if not hasattr(home, renamed):
        raise ImportError(
            f"{name} is {home.__name__}.{renamed} today, which the installed provider no longer has"
        )
    return getattr(home, renamed)


def unknown_name(name: str) -> str:
    return f"{name} is not supported: see the table in docs/migrating.md"


def missing_module(module: str) -> str:
    """Why the module cannot be imported, and what to do."""
    parts = module.split(".")
    if parts[1] == "example_dags":
        return f"{module} is not installed: it comes with apache-airflow-core, so copy what you need"
    if parts[1] != "providers":
        return unknown_name(module)
    package = "-".join(["apache-airflow-providers", *parts[2 : 4 if parts[2] in _FAMILIES else 3]])
    return f"{module} is not installed: add {package} to requirements.txt, in a version that has it"
