"""Version 1 of the reader: the controller's read-only routes into one namespace's part of the store.

Every request is a GET with the namespace's key in KEY_HEADER. An error's body is plain text.

    /v1/runs?query=RUN_QUERY           -> RunPage, of live and archived runs
    /v1/run?name=N  or  ?history=H     -> the archived DagRun
    /v1/cells?history=H&history=...    -> {history id: {task: Cell}} of archived runs
    /v1/recent[?dag=D&dag=…]           -> {dag: [Result]}
    /v1/definition?revision=R          -> DagSpec
    /v1/bundle?digest=D                -> a zip file
    /v1/assets                         -> [AssetLog]
    /v1/audit?query=AUDIT_QUERY        -> [AuditEntry]

The rest name an attempt with `history`, `task`, `index` and `attempt`:

    /v1/records?count=C                -> [AttemptRecord] of the C attempts up to that one
    /v1/log-size                       -> a number
    /v1/log?start=S&end=E              -> bytes, at most LOG_CHUNK of them
    /v1/log-search?text=T&start=S      -> LogSearch
    /v1/xcoms                          -> {key: size}
    /v1/xcom?key=K                     -> JSON
    /v1/rendered                       -> a JSON object
"""

from typing import NamedTuple

from pydantic import ConfigDict, Field

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json, Model, Name

KEY_HEADER = "X-Dagpod-Reader-Key"
"""The API server's proxy drops Authorization, and passes this on."""
ANSWER_HEADER = "X-Dagpod-Reader"
"""Tells the reader's own answers from those of the proxy."""
SECRET_KEY = "access"
"""The key of the Secret `dagpod-reader` that holds an `Access` as JSON."""
PORT_NAME = "reader"

LOG_CHUNK = 8 * limits.MIB
MOST_CELL_RUNS = 100
MOST_RECORDS = 200


class Service(Model):
    namespace: Name
    name: Name


class Access(Model):
    """A namespace's key, and where it is taken."""

    model_config = ConfigDict(extra="ignore")

    key: str = Field(pattern=r"^[!-~]{1,500}$")
    service: Service | None = None
    loopback_port: int | None = Field(None, ge=1, le=65535)
    """A port and not a URL: whoever can write the Secret must not steer clients to any other host."""


class Cell(NamedTuple):
    """One task of one run in the grid. Times are ISO 8601 text."""

    phase: str
    tries: int
    start_time: str | None
    end_time: str | None
    instances: int | None
    """How many a mapped task has."""


def cells_of(run: Json) -> dict[str, Cell]:
    return {
        task_id: Cell(
            task["phase"],
            task.get("attempts", 0) - task.get("extraAttempts", 0),
            task.get("startTime"),
            task.get("endTime"),
            task.get("mapped", {}).get("count"),
        )
        for task_id, task in run.get("status", {}).get("tasks", {}).items()
    }


def bundle_document(digest: str) -> str:
    return f"bundles/{digest}"
