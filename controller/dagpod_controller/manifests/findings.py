"""What loading gives: resources, and what is wrong with the files, each with its place."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import (
    BACKFILLS,
    CLAIMS,
    CONFIG_MAPS,
    DAGS,
    POOLS,
    RUNS,
    SECRETS,
    Kind,
)

if TYPE_CHECKING:
    from dagpod_controller.authoring import Bundle

KINDS = (SECRETS, CONFIG_MAPS, CLAIMS, POOLS, DAGS, RUNS, BACKFILLS)
"""Each after those that it may refer to."""


class InputError(ValueError):
    """Text that cannot be read. Line 0 stands for all of it."""

    def __init__(self, message: str, line: int = 0) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True, order=True)
class Finding:
    file: str
    line: int
    message: str
    severity: Literal["error", "warning"] = "error"
    traceback: str = ""
    """The user's own frames, for a Python file that failed to import."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


@dataclass(frozen=True)
class Manifest:
    kind: Kind
    body: Json
    file: str
    line: int = 0
    starts_suspended: bool = False
    """Whether the Dag is to be created suspended, as Airflow would."""
    airflow_version: int | None = None
    """Whose defaults its Python file was read with."""

    @property
    def name(self) -> str:
        metadata = self.body["metadata"]
        return str(metadata.get("name") or metadata["generateName"])

    @property
    def namespace(self) -> str:
        """Empty unless the file states one."""
        return str(self.body["metadata"].get("namespace", ""))

    def in_namespace(self, namespace: str) -> Json:
        """The body, in `namespace` unless it states its own."""
        return self.body | {"metadata": self.body["metadata"] | {"namespace": self.namespace or namespace}}

    def __str__(self) -> str:
        return f"{self.kind.name.lower()}/{self.name}"


@dataclass
class Loaded:
    resources: list[Manifest] = field(default_factory=list)
    """Those of the files that have no error, in the order to apply them."""
    findings: list[Finding] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    """Every file that defines resources, or tried to."""
    bundles: "list[Bundle]" = field(default_factory=list)
    """The code of the Python Dags. Its ConfigMaps are among the resources."""

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def drop_failed_files(self) -> None:
        """Half a file is worse than none: its DagRun would run the Dag as it was before."""
        failed = {finding.file for finding in self.errors}
        self.resources = [manifest for manifest in self.resources if manifest.file not in failed]

    def of(self, kind: Kind) -> list[Manifest]:
        return [manifest for manifest in self.resources if manifest.kind == kind]
