"""Python files and folders, as Dag resources. Users' code runs only in workers on their own machine."""

from dagpod_controller.authoring.loading import fingerprint, load
from dagpod_controller.authoring.results import AuthoringError, Bundle, DagFile, Finding, Loaded, Options
from dagpod_controller.authoring.scaffold import init_project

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
