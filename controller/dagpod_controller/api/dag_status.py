"""What the controller records about a Dag."""

from pydantic import AwareDatetime

from dagpod_controller.api.base import Condition, Model
from dagpod_controller.api.run import AssetEventRef


class ScheduleCursor(Model):
    """How far the schedule has come. It never moves back, so a run that is gone is not made again."""

    rule: str
    """The schedule, zone and timetable that the cursor follows. A difference from the spec is an edit."""
    active_time: AwareDatetime | None = None
    """When the Dag was created, resumed or given this rule; absent while it is suspended or not ready.
    A run that was due earlier has no SLA."""
    edit_time: AwareDatetime | None = None
    """Without `catchup`, no run that was due earlier than this is made."""
    last_logical_date: AwareDatetime | None = None
    """The logical date of the latest tick that has had its run."""
    last_run_after: AwareDatetime | None = None
    """When that tick was due."""


class AssetCursor(Model):
    """How far a Dag has read the updates of one asset."""

    uri: str
    """The asset."""
    start_time: AwareDatetime
    """When the Dag began or resumed listening. Earlier updates do not count."""
    sequence: int = 0
    """The number of the latest update that the Dag has seen."""
    pending: AssetEventRef | None = None
    """The latest update that counts toward the next run."""


class AssetRun(Model):
    """A run that asset updates have earned, and that may not exist yet."""

    name: str
    """The DagRun."""
    time: AwareDatetime
    """Its logical date."""
    events: list[AssetEventRef]
    """The updates that it covers."""


class DagStatus(Model):
    """The state of a Dag and its schedule."""

    observed_generation: int = -1
    """The generation of the spec that this status is about."""
    conditions: list[Condition] = []
    """`Ready` says whether the Dag can run, and if not, why. `Stalled` is there while it cannot."""
    next_run_time: AwareDatetime | None = None
    """When the next scheduled run is due. It lies in the past while `maxActiveRuns` holds the run back."""
    last_run_name: str | None = None
    """The run that finished last."""
    last_run_phase: str | None = None
    """How that run ended."""
    last_run_time: AwareDatetime | None = None
    """When that run ended."""
    last_success_time: AwareDatetime | None = None
    """When a run last succeeded."""
    cursor: ScheduleCursor | None = None
    """How far the schedule has come."""
    assets: list[AssetCursor] = []
    """How far the Dag has read each asset that it is scheduled on."""
    asset_run: AssetRun | None = None
    """A run that asset updates have earned, until it exists."""
