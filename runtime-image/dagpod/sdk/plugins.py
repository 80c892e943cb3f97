"""Airflow's plugins, as far as DAG files see them: their macros, and in 1.10 their operators and hooks."""

from __future__ import annotations

import functools
import glob
import os
from collections.abc import Sequence
from importlib import import_module
from types import SimpleNamespace
from typing import Any

from dagpod.compat import configuration
from dagpod.sdk import findings


class AirflowPlugin:
    name = ""
    macros: Sequence[Any] = ()
    operators: Sequence[Any] = ()
    sensors: Sequence[Any] = ()
    hooks: Sequence[Any] = ()


@functools.cache
def _plugins(folder: str) -> list[type[AirflowPlugin]]:
    for name in sorted(glob.glob("**/*.py", root_dir=folder, recursive=True)):
        with open(os.path.join(folder, name), "rb") as file:
            if b"AirflowPlugin" not in file.read():
                continue
        try:
            import_module(name.removesuffix(".py").removesuffix("/__init__").replace("/", "."))
        except Exception as error:
            # Plugins that extend Airflow's pages need Flask, and offer nothing to a DAG.
            findings.warn(
                f"the plugin is left out: {error}", findings.Place(os.path.join(folder, name), None)
            )
    return AirflowPlugin.__subclasses__()


def offered(kind: str) -> dict[str, dict[str, Any]]:
    """By plugin, its `macros`, `operators`, `sensors` or `hooks` by name."""
    plugins = _plugins(configuration.PLUGINS_FOLDER) if configuration.PLUGINS_FOLDER else []
    return {plugin.name: {each.__name__: each for each in getattr(plugin, kind)} for plugin in plugins}


def add_plugin_macros() -> None:
    from dagpod.templating import macros

    for plugin, functions in offered("macros").items():
        setattr(macros, plugin, SimpleNamespace(**functions))
