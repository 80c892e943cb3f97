"""Users' files, YAML and Python alike, as checked resources and as findings with file and line."""

from dagpod_controller.manifests.findings import Finding, Loaded, Manifest
from dagpod_controller.manifests.loading import load

__all__ = ["Finding", "Loaded", "Manifest", "load"]
