"""What a task does. Text in a body is a template unless its description says otherwise."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from dagpod_controller.api.base import Json, Model
from dagpod_controller.api.scalars import Duration, Text


def require_one(model: Model, what: str, fields: tuple[str, ...]) -> str:
    """The one of `fields` that is set."""
    chosen = [field for field in fields if getattr(model, field) is not None]
    if len(chosen) == 1:
        return chosen[0]
    names = {field: type(model).model_fields[field].alias or field for field in fields}
    found = " and ".join(names[field] for field in chosen) or "none"
    raise ValueError(f"{what} needs exactly one of {', '.join(names.values())}, but has {found}")


class Python(Model):
    """Calls a Python function. What it returns is the XCom `return_value`."""

    source: str | None = None
    """A module that defines `main`. It is not a template: values arrive as arguments."""
    callable: str | None = None
    """A function in the image, as `package.module:function`."""
    operator: str | None = None
    """The class of the task with this id in the Dag's `source`. `dagpod render` writes it."""
    callback: str | None = None
    """In an alert: the callback in the Dag's `source` to call. `dagpod render` writes it."""
    args: Json = {}
    """Keyword arguments. A parameter that is not named here is filled from the context."""

    @model_validator(mode="after")
    def _has_one_function(self) -> Self:
        require_one(self, "python", ("source", "callable", "operator", "callback"))
        return self


class Container(Model):
    """Runs any image. What it writes to /dev/termination-log is the XCom `return_value`."""

    image: str = Field(min_length=1)
    """The image. As a template it sees neither `conf` nor XComs."""
    command: list[Text] | None = None
    """Replaces the image's entrypoint."""
    args: list[Text] | None = None
    """Replaces the image's arguments."""
    output_path: str | None = None
    """The file that holds the result. Absent: /dev/termination-log."""


class Empty(Model):
    """Does nothing, and needs no pod."""


class Http(Model):
    """Sends one request. The response's body is the XCom `return_value`."""

    connection: str | None = None
    """Gives the base URL, the login and default headers."""
    url: str = ""
    """A whole URL, or a path below the connection's."""
    method: str = "GET"
    """The HTTP method."""
    headers: dict[str, Text] = {}
    """Request headers."""
    query: dict[str, Text] = {}
    """Query parameters."""
    body: str | None = None
    """The request's body, as text."""
    json_: Any = Field(None, alias="json")
    """The request's body, as a JSON value."""
    expected_status: list[int] = []
    """The statuses that count as success. Absent: any 2xx."""


class Sql(Model):
    """Runs SQL statements in one transaction. The last one's rows are the XCom `return_value`."""

    connection: str
    """A PostgreSQL, MySQL or SQLite connection."""
    query: str
    """One statement or several."""
    parameters: Json = {}
    """Values bound to `:name` placeholders."""
    autocommit: bool = False
    """Whether each statement commits on its own, as `VACUUM` needs."""


class Email(Model):
    """Sends mail over SMTP."""

    connection: str = "smtp_default"
    """The mail server."""
    to: list[str] = Field(min_length=1)
    """Recipients."""
    cc: list[str] = []
    """Recipients of a copy."""
    bcc: list[str] = []
    """Recipients of a blind copy."""
    from_: str | None = Field(None, alias="from")
    """The sender. Absent: the connection's `from_email`."""
    subject: str | None = None
    """The subject. An alert has a default."""
    text: str | None = None
    """The plain body. An alert has a default."""
    html: str | None = None
    """The HTML body."""
    attachments: list[str] = []
    """Paths of files to attach."""


class Webhook(Model):
    """Posts an alert as JSON, in a form that Slack's incoming webhooks take."""

    connection: str | None = None
    """A connection that holds the URL, which is usually a secret."""
    url: str | None = None
    """The URL."""
    text: str | None = None
    """The message. Absent: what happened, the error and a link to the log."""


class TriggerDag(Model):
    """Starts a run of another Dag in the namespace, with no pod. The run's name is the XCom."""

    dag_name: str
    """The Dag's name, or its `dagId`."""
    conf: Json = {}
    """The new run's `conf`."""
    conf_from: str | None = None
    """A template that gives a whole object, or its JSON. The keys of `conf` go over it."""
    logical_date: str | None = None
    """The new run's logical date. Absent: now."""
    run_id: str | None = None
    """The new run's `run_id` in templates."""
    wait: bool = False
    """Whether to wait for the run, and fail unless it ends in one of `allowedPhases`."""
    allowed_phases: list[Literal["Succeeded", "Failed", "Cancelled"]] = ["Succeeded"]
    """The endings of the run that the task accepts."""
    if_exists: Literal["Run", "Fail", "Skip"] = "Run"
    """What to do if the Dag already has a run for `logicalDate`."""


class FileCheck(Model):
    """Holds once a file exists."""

    path: str
    """A path or a glob, where `**` crosses folders. A relative one starts at the workspace."""


class TimeCheck(Model):
    """Holds from a moment on."""

    at: str | None = None
    """A time, or a time of day like `09:30` on the day that the run's interval ends, in the Dag's zone."""
    delay: Duration | None = None
    """How long after the end of the run's interval."""
    wait: Duration | None = None
    """How long after the sensor's own start."""

    @model_validator(mode="after")
    def _has_one_moment(self) -> Self:
        require_one(self, "time", ("at", "delay", "wait"))
        return self


Ending = Literal["Succeeded", "Failed", "Skipped", "UpstreamFailed", "Cancelled"]


class ExternalCheck(Model):
    """Holds once another Dag's run, or tasks of it, have ended well."""

    dag_name: str
    """The Dag's name, or its `dagId`."""
    tasks: list[str] = []
    """The tasks to wait for. Absent: the whole run."""
    group: str | None = None
    """A group whose tasks to wait for."""
    logical_date: str | None = None
    """The other run's logical date. Absent: this run's."""
    offset: Duration | None = None
    """How much earlier the other run's logical date is."""
    allowed_phases: list[Ending] = ["Succeeded"]
    """The phases to wait for."""
    failed_phases: list[Ending] = []
    """The phases that fail the sensor at once."""
    skipped_phases: list[Ending] = []
    """The phases that skip the sensor."""


CHECKS = ("file", "http", "sql", "python", "bash", "time", "external")


class Sensor(Model):
    """Waits until one check holds. The task's `timeout` bounds one check's pod; this `timeout` the wait."""

    file: FileCheck | None = None
    """Holds once a file exists."""
    http: Http | None = None
    """Holds once the response has an expected status."""
    sql: Sql | None = None
    """Holds once the first cell of the result is true."""
    python: Python | None = None
    """Holds once the function returns a true value."""
    bash: str | None = None
    """Holds once the script exits with 0."""
    time: TimeCheck | None = None
    """Holds from a moment on. It never has a pod."""
    external: ExternalCheck | None = None
    """Holds once another Dag's run or tasks have ended well. It never has a pod."""
    mode: Literal["poke", "reschedule"] = "poke"
    """`poke` keeps its pod between checks; `reschedule` holds no pod and no slot."""
    interval: Duration | None = None
    """The pause between checks. Absent: 1m."""
    timeout: Duration | None = None
    """How long to wait in all. Absent: 7d. Running out is not retried."""
    soft_fail: bool = False
    """Whether running out of time skips the task instead of failing it."""

    @model_validator(mode="after")
    def _has_one_check(self) -> Self:
        require_one(self, "a sensor", CHECKS)
        return self
