"""The Dag resource."""

from typing import Literal, Self

from pydantic import Field, model_validator

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json, Model, Resource
from dagpod_controller.api.bodies import require_one
from dagpod_controller.api.dag_status import DagStatus
from dagpod_controller.api.pod import Workspace
from dagpod_controller.api.scalars import Duration, Moment
from dagpod_controller.api.source import Source
from dagpod_controller.api.task import Alerts, ConnectionId, Task, TaskSettings

MAX_ACTIVE_RUNS = 16


class AssetSchedule(Model):
    """Starts a run when tasks have updated assets."""

    all: list[str] | None = Field(None, min_length=1, max_length=64)
    """Run once every one of these has been updated since the last such run."""
    any: list[str] | None = Field(None, min_length=1, max_length=64)
    """Run whenever one of these is updated."""

    @model_validator(mode="after")
    def _has_one_rule(self) -> Self:
        require_one(self, "assets", ("all", "any"))
        return self


class SecretKeyRef(Model):
    """One key of a Secret in the Dag's namespace."""

    name: str
    """The Secret."""
    key: str
    """The key."""


class Connection(Model):
    """A connection that every task of the Dag may read."""

    id: ConnectionId
    """The name that tasks know it by."""
    secret_key_ref: SecretKeyRef | None = None
    """Where it is. Absent: the key `id` of the Secret `dagpod-connections`."""


class DagSpec(Model):
    """A graph of tasks, and when to run it."""

    dag_id: str | None = Field(None, max_length=250)
    """Airflow's id, where that is no Kubernetes name. Absent: the Dag's name."""
    description: str | None = None
    """One line on what the Dag does."""
    owner: str | None = None
    """Who answers for the Dag."""
    tags: list[str] = []
    """Words to find the Dag by."""
    doc: str | None = None
    """Notes on the Dag, in Markdown."""
    schedule: str | None = Field(None, max_length=500)
    """A cron expression, a preset like `@daily`, `@once` or `@every 90m`. Absent: no runs by the clock."""
    assets: AssetSchedule | None = None
    """Starts a run when tasks have updated assets."""
    time_zone: str = "UTC"
    """The zone of `schedule`, and of dates that state no offset."""
    timetable: Literal["Interval", "Trigger"] = "Interval"
    """`Interval` starts a run when its interval ends. With `Trigger`, the logical date is the tick itself."""
    start_date: Moment | None = None
    """The earliest logical date. Absent: the Dag's creation."""
    end_date: Moment | None = None
    """The latest logical date."""
    catchup: bool = False
    """Whether every past tick gets a run, and not only the latest."""
    suspend: bool | None = None
    """Stops the schedule. Runs made by hand still run."""
    max_active_runs: int = Field(MAX_ACTIVE_RUNS, ge=1)
    """How many runs are active at once. A backfill has its own limit."""
    max_active_tasks: int = Field(32, ge=1, le=limits.ACTIVE_TASKS)
    """How many of one run's tasks have a pod at once."""
    max_map_length: int = Field(1024, ge=1, le=limits.FAN_OUT)
    """The longest result that `forEach` fans out over."""
    sla: Duration | None = None
    """How long after it was due a run must have succeeded."""
    timeout: Duration | None = None
    """How long a run may be active before it is stopped and fails."""
    params: Json = {}
    """Values for templates and functions. A run's `conf` overrides them."""
    params_schema: dict[str, Json] = {}
    """A JSON schema for each param. One that has a schema and no value must be in the run's `conf`."""
    native_templates: bool = False
    """Whether templates give Python values and not only text, like `render_template_as_native_obj`."""
    connections: list[Connection] = []
    """Connections that every task may read."""
    workspace: Workspace | None = None
    """A volume that is the home and working directory of every task of a run."""
    source: Source | None = None
    """The Python file that defines the Dag. `dagpod render` writes it."""
    defaults: TaskSettings | None = None
    """Settings for every task that does not state its own."""
    on_failure: Alerts = []
    """What to do when a run has failed."""
    on_retry: Alerts = []
    """What to do when any task will be tried again."""
    on_success: Alerts = []
    """What to do when a run has succeeded."""
    on_sla_miss: Alerts = []
    """What to do when the run or any of its tasks misses an SLA."""
    tasks: list[Task] = Field(max_length=limits.TASKS)
    """The tasks."""


class Dag(Resource):
    """A graph of tasks, and when to run it."""

    kind: Literal["Dag"] = "Dag"
    spec: DagSpec
    """A graph of tasks, and when to run it."""
    status: DagStatus = Field(default_factory=DagStatus)
    """The state of the Dag and its schedule."""
