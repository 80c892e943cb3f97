"""Who did what in a namespace."""

from typing import Literal

import orjson
from pydantic import AwareDatetime, Field

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json, Model
from dagpod_controller.api.names import digest
from dagpod_controller.store.blobs import Blobs, each
from dagpod_controller.store.paths import segment
from dagpod_controller.store.summary import LONGEST_PAGE, countdown
from dagpod_controller.store.timeline import Timeline, past

CHANGE_ANNOTATION = "dagpod.io/changed-by"
"""`TIME ACTOR`, which a client writes along with a change to a spec."""
AUDIT_LABEL = "dagpod.io/audit"
"""On an Event that reports a change which the controller cannot see. Its annotation holds the entry."""

Action = Literal[
    "Trigger",
    "Clear",
    "MarkSucceeded",
    "MarkFailed",
    "Cancel",
    "Pause",
    "Unpause",
    "Create",
    "Edit",
    "Delete",
]


class AuditEntry(Model):
    id: str = Field(max_length=250)
    """The same for every report of one deed."""
    time: AwareDatetime
    actor: str | None = Field(None, max_length=250)
    """As their client says. Absent: it did not say, as kubectl does not."""
    action: Action
    kind: Literal["Dag", "DagRun", "DagBackfill", "DagPool", "Variable", "Connection"]
    name: str = Field(max_length=253)
    dag_name: str | None = None
    detail: str = Field("", max_length=limits.MESSAGE_LENGTH)

    @property
    def position(self) -> str:
        """Sorts the newest first."""
        return f"{countdown(self.time)},{digest(self.id, length=16)}"


def entry_in(event: Json) -> AuditEntry | None:
    """None if the Event holds no proper entry: anybody in the namespace may have written it."""
    try:
        return AuditEntry.model_validate_json(event["metadata"].get("annotations", {}).get(AUDIT_LABEL, ""))
    except ValueError:
        return None


class AuditQuery(Model):
    dag: str | None = None
    limit: int = Field(50, ge=1, le=LONGEST_PAGE)
    after: str | None = Field(None, pattern=r"^[0-9]{18},[0-9a-f]{16}$")
    """The `next` of the page before."""


class AuditPage(Model):
    entries: list[AuditEntry]
    next: str | None = None


class AuditLog:
    def __init__(self, blobs: Blobs, folder: str) -> None:
        self._timeline = Timeline(blobs, folder)

    async def add(self, entry: AuditEntry) -> None:
        """Repeatable."""
        name = f"{entry.position},dag-{segment(entry.dag_name) if entry.dag_name else ''}"
        await self._timeline.add(name, orjson.dumps(entry.to_json()))

    async def find(self, query: AuditQuery) -> list[AuditEntry]:
        """Newest first: one more than the query's limit, if there are as many."""
        names = []
        async for name in self._timeline.names(past(query.after) if query.after else ""):
            if query.dag is None or name.endswith(f",dag-{segment(query.dag)}"):
                names.append(name)
            if len(names) > query.limit:
                break
        return [
            AuditEntry.model_validate_json(data) for data in await each(self._timeline.read, names) if data
        ]
