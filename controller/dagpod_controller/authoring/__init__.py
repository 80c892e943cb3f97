"""Python files and folders, as Dag resources. Users' code runs only in workers on their own machine."""

from importlib import import_module
from typing import TYPE_CHECKING

from dagpod_controller.authoring.results import AuthoringError, Bundle, DagFile, Finding, Loaded, Options

_HOMES = {"fingerprint": "loading", "load": "loading", "init_project": "scaffold"}

if TYPE_CHECKING:
    from dagpod_controller.authoring.loading import fingerprint, load
    from dagpod_controller.authoring.scaffold import init_project
else:

    def __getattr__(name):
        """Workers import this package too. They start far sooner without these modules."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


__all__ = [
    "AuthoringError",
    "Bundle",
    "DagFile",
    "Finding",
    "Loaded",
    "Options",
    "fingerprint",
    "init_project",
    "load",
]
