"""The Kubernetes fields that a task may set on its pod, and the folder that tasks share."""

from typing import Literal, Self

from pydantic import Field, model_validator

from dagpod_controller.api.base import Json, Model
from dagpod_controller.api.bodies import require_one
from dagpod_controller.api.scalars import Text


class PodSettings(Model):
    """Kubernetes' own fields, for the pod and its task container. None of them is a template."""

    labels: dict[str, Text] | None = None
    """The pod's labels."""
    annotations: dict[str, Text] | None = None
    """The pod's annotations."""
    resources: Json | None = None
    """The task container's requests and limits."""
    env: list[Json] | None = None
    """The task container's environment variables."""
    env_from: list[Json] | None = None
    """The task container's sources of environment variables."""
    volume_mounts: list[Json] | None = None
    """The task container's mounts."""
    working_dir: str | None = None
    """The task container's working directory."""
    image_pull_policy: Literal["Always", "IfNotPresent", "Never"] | None = None
    """When the task container's image is pulled."""
    container_security_context: Json | None = None
    """Merged over the task container's restricted `securityContext`."""
    security_context: Json | None = None
    """Merged over the pod's restricted `securityContext`."""
    volumes: list[Json] | None = None
    """The pod's volumes."""
    init_containers: list[Json] | None = None
    """Containers that run before the task."""
    sidecars: list[Json] | None = None
    """Containers that run beside the task, and are stopped when it ends."""
    service_account_name: str | None = None
    """The pod's service account. Naming one also mounts its token."""
    automount_service_account_token: bool | None = None
    """Whether the service account's token is mounted."""
    image_pull_secrets: list[Json] | None = None
    """Secrets for pulling images."""
    node_selector: dict[str, Text] | None = None
    """Labels that the node must have."""
    affinity: Json | None = None
    """The pod's affinity."""
    tolerations: list[Json] | None = None
    """The pod's tolerations."""
    topology_spread_constraints: list[Json] | None = None
    """How pods spread over the cluster."""
    priority_class_name: str | None = None
    """The pod's priority class."""
    runtime_class_name: str | None = None
    """The pod's runtime class."""
    scheduler_name: str | None = None
    """The scheduler that places the pod."""
    host_aliases: list[Json] | None = None
    """Entries for the pod's hosts file."""
    dns_policy: str | None = None
    """The pod's DNS policy."""
    dns_config: Json | None = None
    """The pod's DNS settings."""
    termination_grace_period_seconds: int | None = Field(None, ge=0)
    """The time between SIGTERM and SIGKILL when the task is stopped. Absent: 30."""


class Workspace(Model):
    """A volume that is the home and working directory of every task of a run."""

    claim_name: str | None = None
    """An existing PersistentVolumeClaim."""
    size: str | None = Field(None, pattern=r"^[0-9]+(\.[0-9]+)?([KMGTPE]i|[kMGTPE])?$")
    """The size of a claim that is made for each run and deleted with it, like `1Gi`."""
    storage_class_name: str | None = None
    """The storage class of the claim that is made."""
    access_modes: list[str] = ["ReadWriteOnce"]
    """The access modes of the claim that is made."""

    @model_validator(mode="after")
    def _has_one_claim(self) -> Self:
        require_one(self, "workspace", ("claim_name", "size"))
        return self
