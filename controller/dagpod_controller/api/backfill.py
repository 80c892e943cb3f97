"""The DagBackfill resource."""

from typing import Literal

from pydantic import AwareDatetime, Field

from dagpod_controller.api import limits
from dagpod_controller.api.base import Condition, Json, Model, Name, Resource
from dagpod_controller.api.run_status import Phase
from dagpod_controller.api.scalars import Moment

Redo = Literal["None", "Failed", "All"]
MOST_ACTIVE_RUNS = 500
MOST_DATES = 200_000
LONGEST_RANGE_YEARS = 100


class BackfillSpec(Model):
    """Which dates of which Dag to run."""

    dag_name: Name
    """The Dag, in the same namespace."""
    start_date: Moment
    """The earliest logical date. One that states no offset is in the Dag's time zone."""
    end_date: Moment
    """The latest logical date, or a whole day. Runs that are not due yet are left to the schedule."""
    max_active_runs: int = Field(10, ge=1, le=MOST_ACTIVE_RUNS)
    """How many of the backfill's runs are active at once. The Dag's own limit does not count them."""
    tasks: list[str] = Field([], max_length=limits.TASKS)
    """Runs only these tasks. Absent: all."""
    redo: Redo = "None"
    """Which finished runs in the range are cleared and run again. `Failed` includes cancelled runs."""
    conf: Json = {}
    """The `conf` of its runs. It is merged into that of a run that is redone."""
    cancel: bool | None = None
    """Stops the backfill and cancels its active runs."""


class BackfillRun(Model):
    """A run that a backfill waits for."""

    name: str
    """The DagRun."""
    logical_date: AwareDatetime
    """The date that the run is for."""
    redo: bool = False
    """Whether the run was there before, and is cleared."""
    started: bool = False
    """Whether the run is known to have been created or cleared."""
    interventions: int = 0
    """How many interventions a cleared run has carried out once its result counts."""


class BackfillStatus(Model):
    """The state of a backfill."""

    observed_generation: int = -1
    """The generation of the spec that this status is about."""
    phase: Phase | None = None
    """Queued, Running, Succeeded, Failed or Cancelled."""
    reason: str | None = None
    """Why the backfill is in this phase, in one CamelCase word."""
    message: str | None = None
    """Why, for people."""
    progress: str | None = None
    """The dates that are done, out of all."""
    conditions: list[Condition] = []
    """`Finished` and `Succeeded`; `Reconciling` while work is left; `Stalled` while it cannot go on."""
    start_time: AwareDatetime | None = None
    """When the backfill began."""
    end_time: AwareDatetime | None = None
    """When it finished."""
    total: int | None = None
    """How many dates the range has."""
    succeeded: int = 0
    """How many of the backfill's runs succeeded."""
    failed: int = 0
    """How many failed, or were cancelled or deleted."""
    skipped: int = 0
    """How many dates had a run already, which was left alone."""
    cursor: AwareDatetime | None = None
    """The latest logical date that has been taken up."""
    active: list[BackfillRun] = []
    """The runs that have been taken up and have not finished."""


class DagBackfill(Resource):
    """Runs a Dag for each of its schedule's dates in a range."""

    kind: Literal["DagBackfill"] = "DagBackfill"
    spec: BackfillSpec
    """Which dates of which Dag to run."""
    status: BackfillStatus = Field(default_factory=BackfillStatus)
    """The state of the backfill."""
