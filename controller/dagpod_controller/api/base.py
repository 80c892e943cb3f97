"""What every resource shares: camelCase names, strictness, metadata and conditions."""

from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

GROUP = "dagpod.io"
VERSION = "v1alpha1"
API_VERSION = f"{GROUP}/{VERSION}"

Json = dict[str, Any]
"""A JSON object as the API server sends and takes it."""

Name = Annotated[str, Field(max_length=63, pattern=r"^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$")]
"""The name of a resource that also has to fit in a label."""


class Model(BaseModel):
    """An immutable part of a resource. A field's docstring is its description in `kubectl explain`."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        extra="forbid",
        frozen=True,
        defer_build=True,
    )

    def to_json(self) -> Json:
        """The fields that differ from their defaults, as Kubernetes takes them."""
        return self.model_dump(mode="json", exclude_defaults=True)


class Metadata(Model):
    """The standard object metadata that dagpod reads."""

    model_config = ConfigDict(extra="ignore")

    name: str = ""
    generate_name: str | None = None
    namespace: str = ""
    uid: str = ""
    resource_version: str = ""
    generation: int = 0
    creation_timestamp: AwareDatetime | None = None
    deletion_timestamp: AwareDatetime | None = None
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}
    owner_references: list[Json] = []


class Resource(Model):
    """A namespaced custom resource."""

    api_version: Literal["dagpod.io/v1alpha1"] = "dagpod.io/v1alpha1"
    kind: str
    metadata: Metadata

    def to_json(self) -> Json:
        return {"apiVersion": self.api_version, "kind": self.kind} | super().to_json()


class Condition(Model):
    """One aspect of a resource's state."""

    type: str
    """What the condition is about."""
    status: Literal["True", "False", "Unknown"]
    """Whether it holds."""
    reason: str
    """Why, in one CamelCase word."""
    message: str = ""
    """Why, for people."""
    last_transition_time: AwareDatetime
    """When `status` last changed."""
    observed_generation: int = -1
    """The generation of the spec that this is about."""


def find_condition(conditions: list[Condition], type: str) -> Condition | None:
    return next((condition for condition in conditions if condition.type == type), None)


def next_condition(
    previous: list[Condition],
    type: str,
    holds: bool | None,
    reason: str,
    message: str = "",
    *,
    generation: int,
    now: datetime,
) -> Condition:
    """The condition as of `now`. It keeps its transition time from `previous` unless its status changed."""
    status: Literal["True", "False", "Unknown"] = "Unknown" if holds is None else "True" if holds else "False"
    before = find_condition(previous, type)
    since = before.last_transition_time if before and before.status == status else now.replace(microsecond=0)
    return Condition(
        type=type,
        status=status,
        reason=reason,
        message=message,
        last_transition_time=since,
        observed_generation=generation,
    )
