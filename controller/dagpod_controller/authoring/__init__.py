"""Python files and folders, as Dag resources. Users' code runs only in workers on their own machine."""

from importlib import import_module
from typing import TYPE_CHECKING

from dagpod_controller.authoring.results import AuthoringError, Bundle, DagFile, Finding, Loaded, Options
from dagpod_controller.authoring.scaffold import init_project

if TYPE_CHECKING:
    from dagpod_controller.authoring.loading import fingerprint, load
else:

    def __getattr__(name):
        """Workers import this package too. Without the API's models they start and fork in half the time."""
        if name not in ("fingerprint", "load"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.loading"), name)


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
