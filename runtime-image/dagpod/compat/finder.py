"""Finds `airflow.*`: a provider's own module where one is installed, and else a facade over the SDK."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any

from dagpod.compat import names

_INSTALLED = ("airflow.providers.", "airflow.example_dags")
"""What is loaded from disk if it is there. Airflow's examples are ordinary DAG files with helpers."""
_ALWAYS_OURS = "airflow.providers.standard"
_OURS_FOR_AUTHORS = (
    "airflow.providers.cncf.kubernetes.operators.pod",
    "airflow.providers.cncf.kubernetes.operators.kubernetes_pod",
)
"""Authors get a `container` task. Providers extend the installed class, to start pods in other clusters."""


class AirflowFinder(MetaPathFinder):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname.partition(".")[0] != "airflow":
            return None
        installed = _installed(fullname)
        if installed and installed.origin and fullname not in _OURS_FOR_AUTHORS:
            if names.is_known(fullname) and isinstance(installed.loader, SourceFileLoader):
                installed.loader = _CompletingLoader(fullname, installed.origin)
            return installed
        if not (installed or names.is_known(fullname)):
            raise ModuleNotFoundError(names.missing_module(fullname), name=fullname)
        spec = ModuleSpec(fullname, _FacadeLoader(), is_package=True)
        spec.submodule_search_locations = _folders(fullname) if _may_be_installed(f"{fullname}.") else []
        return spec


def _may_be_installed(name: str) -> bool:
    return name.startswith(_INSTALLED) and not name.startswith(_ALWAYS_OURS)


def _folders(package: str) -> list[str]:
    folders = (os.path.join(entry, *package.split(".")) for entry in sys.path)
    return [folder for folder in folders if os.path.isdir(folder)]


def _installed(name: str) -> ModuleSpec | None:
    return PathFinder.find_spec(name, _folders(name.rpartition(".")[0])) if _may_be_installed(name) else None


class Facade(ModuleType):
    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return names.offered_by(self.__name__)
        if self.__name__ in _OURS_FOR_AUTHORS and not name.startswith("__"):
            importer = sys._getframe(1).f_globals.get("__name__", "")
            if importer.startswith("airflow.providers.") or name not in names.offered_by(self.__name__):
                with suppress(AttributeError):
                    return getattr(self._providers_own(), name)
        return _attribute(self.__name__, name)

    def __call__(self, *args: Any, **kwargs: Any) -> None:
        """`from airflow.x import y` takes an unknown function for a module."""
        raise ImportError(names.unknown_name(self.__name__))

    def _providers_own(self) -> ModuleType | None:
        if "_own" not in vars(self) and (spec := _installed(self.__name__)) and spec.loader:
            self._own = module_from_spec(spec)
            spec.loader.exec_module(self._own)
        own: ModuleType | None = vars(self).get("_own")
        return own


def _attribute(module: str, name: str) -> Any:
    try:
        return names.resolve(module, name)
    except LookupError:
        if not name.startswith("__") and names.is_known(f"{module}.{name}"):
            return import_module(f"{module}.{name}")
        raise AttributeError(f"module {module!r} has no attribute {name!r}") from None


class _FacadeLoader(Loader):
    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return Facade(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """A facade looks each name up when it is asked for."""


class _CompletingLoader(SourceFileLoader):
    """Gives a provider's module the names that its later versions dropped."""

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        own = vars(module).get("__getattr__")

        def completed(name: str) -> Any:
            if own:
                with suppress(AttributeError):
                    return own(name)
            return _attribute(module.__name__, name)

        vars(module)["__getattr__"] = completed
