"""Where the code of a Dag that was written in Python is."""

from typing import Literal

from pydantic import Field

from dagpod_controller.api.base import Model


class Bundle(Model):
    """A zip file, cut into the ConfigMaps `dagpod-bundle-DIGEST-N`, each with the binary key `data`."""

    digest: str = Field(pattern=r"^[0-9a-f]{32}$")
    """The first half of the zip file's SHA-256."""
    parts: int = Field(ge=1, le=64)
    """How many ConfigMaps hold it."""

    @property
    def config_maps(self) -> list[str]:
        return [f"dagpod-bundle-{self.digest}-{part}" for part in range(self.parts)]


class Source(Model):
    """The Python file that defines the Dag. Its tasks can read all of the namespace's connections."""

    file: str
    """The file's path below the bundle's top, or below `root`."""
    bundle: Bundle | None = None
    """The bundle that holds the code."""
    root: str | None = None
    """The folder in the task's image that holds the code, where there is no bundle."""
    airflow_version: Literal[2, 3] | None = None
    """Whose defaults the file was read with."""
