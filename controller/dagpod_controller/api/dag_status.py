"""What the controller records about a Dag."""

from pydantic import AwareDatetime

from dagpod_controller.api.base import Condition, Model


class DagStatus(Model):
    """The state of a Dag and its schedule."""

    observed_generation: int = -1
    """The generation of the spec that this status is about."""
    conditions: list[Condition] = []
    """`Ready` says whether the Dag can run, and if not, why."""
    next_run_time: AwareDatetime | None = None
    """When the next scheduled run is due."""
    last_run_name: str | None = None
    """The run that finished last."""
    last_run_phase: str | None = None
    """How that run ended."""
    last_success_time: AwareDatetime | None = None
    """When a run last succeeded."""
