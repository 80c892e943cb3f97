"""The DagRun resource."""

from typing import Literal

from pydantic import AwareDatetime, Field

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json, Model, Name, Resource
from dagpod_controller.api.indexes import Indexes
from dagpod_controller.api.run_status import RunStatus
from dagpod_controller.api.scalars import Moment

RunType = Literal["Manual", "Scheduled", "Backfill", "Asset", "Triggered"]


class Intervention(Model):
    """A change to the state of tasks, made by hand."""

    action: Literal["Clear", "MarkSucceeded", "MarkFailed"]
    """`Clear` runs tasks again. A mark stops a task that is running, and gives it that result."""
    tasks: list[str] = Field([], max_length=limits.TASKS)
    """The ids of the tasks. Absent: all."""
    downstream: bool = False
    """Whether everything downstream of them is included."""
    upstream: bool = False
    """Whether everything upstream of them is included."""
    only_failed: bool = False
    """Whether only tasks and instances that are Failed, UpstreamFailed or Cancelled are touched."""
    indexes: Indexes | None = None
    """Which instances of the named mapped tasks, like `0-4,7`. Absent: all."""
    keep_revision: bool = False
    """Whether `Clear` keeps the run's definition. Otherwise the run takes the Dag's latest."""
    actor: str | None = Field(None, max_length=250)
    """Who asked for it, as their client says."""
    time: AwareDatetime | None = None
    """When they asked."""


class AssetEventRef(Model):
    """An update of an asset that started a run."""

    uri: str
    """The asset."""
    sequence: int
    """The number of the asset's latest update that the run covers."""
    time: AwareDatetime
    """When that update happened."""


class RunSpec(Model):
    """Which Dag to run, for which date and with which values."""

    dag_name: Name
    """The Dag, in the same namespace."""
    logical_date: Moment | None = None
    """The date that the run is for, where its interval starts. Absent: the creation time."""
    conf: Json = {}
    """Values that override the Dag's `params`."""
    tasks: list[str] = Field([], max_length=limits.TASKS)
    """Runs only these tasks, as if the Dag had no others. Absent: all."""
    run_type: RunType = "Manual"
    """What made the run."""
    run_id: str | None = Field(None, max_length=250)
    """The run's `run_id` in templates. Absent: its type and time, as in Airflow."""
    data_interval_start: AwareDatetime | None = None
    """Where the data interval starts. Absent: the schedule and the logical date give it."""
    data_interval_end: AwareDatetime | None = None
    """Where the data interval ends."""
    run_after: AwareDatetime | None = None
    """When a scheduled run was due. Absent: the creation time."""
    sla_exempt: bool = False
    """Whether the run has no deadlines, like a backfill or a tick that was past from the start."""
    asset_events: list[AssetEventRef] = Field([], max_length=64)
    """The updates that started the run."""
    cancel: bool | None = None
    """Stops the run."""
    interventions: list[Intervention] = Field([], max_length=limits.INTERVENTIONS)
    """Clears and marks, carried out in order. Append to the list; never edit it."""


class DagRun(Resource):
    """One run of a Dag."""

    kind: Literal["DagRun"] = "DagRun"
    spec: RunSpec
    """Which Dag to run, for which date and with which values."""
    status: RunStatus = Field(default_factory=RunStatus)
    """The state of the run."""
