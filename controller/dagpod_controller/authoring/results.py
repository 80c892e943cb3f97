"""What `load` takes and gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

Json = dict[str, Any]


class AuthoringError(Exception):
    """The message is for users."""


@dataclass(frozen=True)
class Options:
    image: str | None = None
    """The image of every task and callback that runs the Dags' code."""
    workspace: str | None = None
    """A size like `1Gi` for a claim of each run's own, or the name of an existing claim."""
    airflow_version: Literal[2, 3] | None = None
    """Whose defaults Airflow files are read with. Absent: what their imports say."""
    code_root: str | None = None
    """The project's folder in the image. With it, no bundle is made."""
    variables: Mapping[str, str] = field(default_factory=dict)
    connections: Mapping[str, str] = field(default_factory=dict)
    """What the files see when they read a variable or a connection at import."""
    lenient: bool = False
    """Whether one that has no value gets a stand-in and a warning. Such Dags are only for checking."""
    timeout: float = 30
    """How many seconds one file may take to import."""


@dataclass(frozen=True)
class Finding:
    file: Path
    line: int | None
    message: str
    severity: Literal["error", "warning"] = "error"
    traceback: str = ""
    """The user's own frames."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.line else f"{self.file}: {self.message}"


@dataclass
class DagFile:
    """A file that defines DAGs, or that fails to import."""

    path: Path
    findings: list[Finding] = field(default_factory=list)
    dags: list[Json] = field(default_factory=list)
    """Whole Dag bodies. Empty unless the file is ready."""
    airflow_version: Literal[2, 3] | None = None
    """None for a file that is written against `dagpod`."""
    create_suspended: set[str] = field(default_factory=set)
    """The names of the Dags that start suspended. Their bodies omit `suspend`, so applying again keeps it."""

    @property
    def ready(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)


@dataclass(frozen=True)
class Bundle:
    """The code of one project, which its Dags share."""

    root: Path
    files: list[str]
    size: int
    digest: str
    config_maps: list[Json]


@dataclass
class Loaded:
    files: list[DagFile] = field(default_factory=list)
    bundles: list[Bundle] = field(default_factory=list)

    @property
    def dags(self) -> list[Json]:
        return [dag for file in self.files for dag in file.dags]

    @property
    def findings(self) -> list[Finding]:
        return [finding for file in self.files for finding in file.findings]

    @property
    def config_maps(self) -> list[Json]:
        by_name = {each["metadata"]["name"]: each for bundle in self.bundles for each in bundle.config_maps}
        return list(by_name.values())
