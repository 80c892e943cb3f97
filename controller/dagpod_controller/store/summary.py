"""A run as a row of a list, and the order and filters of such lists. Live and archived runs share them."""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Self

from pydantic import AwareDatetime, ConfigDict, Field

from dagpod_controller.api.base import Json, Model, Name
from dagpod_controller.api.names import (
    ACTOR_ANNOTATION,
    ARCHIVED_ANNOTATION,
    BACKFILL_LABEL,
    RESTORED_ANNOTATION,
)
from dagpod_controller.api.run import RunType
from dagpod_controller.api.run_status import FINISHED, Phase
from dagpod_controller.api.scalars import parse_moment
from dagpod_controller.store.paths import segment

LONGEST_PAGE = 1000
_END_OF_TIME = datetime.max.replace(tzinfo=UTC)
_TICK = timedelta(microseconds=1)


def countdown(moment: datetime) -> str:
    """Digits that sort later times first."""
    return f"{max((_END_OF_TIME - moment) // _TICK, 0):018}"


def moment_of(digits: str) -> datetime:
    return _END_OF_TIME - int(digits) * _TICK


def history_id_of(run: Json) -> str:
    """Also for a run that the controller has not seen yet."""
    metadata = run["metadata"]
    continued = metadata.get("annotations", {}).get(RESTORED_ANNOTATION)
    return str(run.get("status", {}).get("historyId") or continued or metadata["uid"])


def restored(run: Json, namespace: str, changes: Json) -> Json:
    """The DagRun to create so that an archived run goes on, with these changes to its spec."""
    metadata = run["metadata"]
    annotations = metadata.get("annotations", {}) | {RESTORED_ANNOTATION: history_id_of(run)}
    annotations.pop(ARCHIVED_ANNOTATION, None)
    kept = {"name": metadata["name"], "namespace": namespace, "labels": metadata.get("labels", {})}
    return {"metadata": kept | {"annotations": annotations}, "spec": run["spec"] | changes}


def is_finished(run: Json) -> bool:
    """Not while a change to the spec, such as a Clear, is still to be carried out."""
    status = run.get("status", {})
    return (
        status.get("phase") in FINISHED and status.get("observedGeneration") == run["metadata"]["generation"]
    )


def dates_of(run: Json) -> tuple[datetime, datetime]:
    """The logical date and the creation time. Until a run has found its Dag's time zone, UTC stands in."""
    created = datetime.fromisoformat(run["metadata"]["creationTimestamp"])
    try:
        return parse_moment(run.get("status", {}).get("logicalDate") or run["spec"]["logicalDate"]), created
    except (KeyError, ValueError):
        return created, created


def position_of(first: datetime, second: datetime, history_id: str) -> str:
    return f"{countdown(first)},{countdown(second)},{segment(history_id)}"


class RunSummary(Model):
    model_config = ConfigDict(extra="ignore")

    namespace: str
    name: str
    dag_name: str
    history_id: str
    run_type: RunType = "Manual"
    run_id: str | None = None
    phase: Phase
    reason: str | None = None
    message: str | None = None
    progress: str | None = None
    logical_date: AwareDatetime
    creation_time: AwareDatetime
    run_after: AwareDatetime | None = None
    start_time: AwareDatetime | None = None
    end_time: AwareDatetime | None = None
    duration: str | None = None
    sla_misses: list[str] = []
    """An empty id stands for the run."""
    actor: str | None = None
    backfill: str | None = None
    archived: bool = False
    """Whether the run is in the store only."""

    @classmethod
    def of(cls, run: Json, *, archived: bool = False) -> Self:
        metadata, spec, status = run["metadata"], run["spec"], run.get("status", {})
        logical_date, creation_time = dates_of(run)
        return cls.model_validate(
            status
            | {
                "namespace": metadata["namespace"],
                "name": metadata["name"],
                "dagName": spec["dagName"],
                "historyId": history_id_of(run),
                "runType": spec.get("runType", "Manual"),
                "phase": status.get("phase", Phase.QUEUED),
                "logicalDate": logical_date,
                "creationTime": creation_time,
                "actor": metadata.get("annotations", {}).get(ACTOR_ANNOTATION),
                "backfill": metadata.get("labels", {}).get(BACKFILL_LABEL),
                "archived": archived,
            }
        )

    def position(self, *, in_dag: bool) -> str:
        """Sorts the newest first: by logical date among a Dag's runs, and otherwise by creation."""
        if in_dag:
            return position_of(self.logical_date, self.creation_time, self.history_id)
        return position_of(self.creation_time, self.logical_date, self.history_id)


class RunQuery(Model):
    """Which runs to list."""

    dag: Name | None = None
    """The name of a Dag, which need not exist any more."""
    phases: list[Phase] = []
    run_types: list[RunType] = []
    since: AwareDatetime | None = None
    """The earliest logical date."""
    until: AwareDatetime | None = None
    """The latest logical date."""
    sla_missed: bool = False
    limit: int = Field(50, ge=1, le=LONGEST_PAGE)
    after: str | None = Field(None, pattern=r"^[0-9]{18},[0-9]{18},[a-z0-9_.=-]{1,80}$")
    """The `next` of the page before."""

    def position(self, run: RunSummary) -> str:
        return run.position(in_dag=self.dag is not None)

    def admits(self, phase: str, run_type: str, sla_missed: bool, logical_date: datetime) -> bool:
        return (
            (not self.phases or phase in self.phases)
            and (not self.run_types or run_type in self.run_types)
            and (sla_missed or not self.sla_missed)
            and (self.since or logical_date) <= logical_date <= (self.until or logical_date)
        )

    def page_of(self, runs: Iterable[RunSummary], *, more: bool = False) -> "RunPage":
        """Of two rows with one history id, the later counts. `more` says that `runs` was cut off."""
        matches = {
            position: run
            for run in {run.history_id: run for run in runs}.values()
            if self.dag in (None, run.dag_name)
            and self.admits(run.phase, run.run_type, bool(run.sla_misses), run.logical_date)
            and (position := self.position(run)) > (self.after or "")
        }
        first = sorted(matches)[: self.limit]
        continues = first and (more or len(matches) > self.limit)
        return RunPage(runs=[matches[position] for position in first], next=first[-1] if continues else None)


class RunPage(Model):
    runs: list[RunSummary]
    next: str | None = None
    """Where the following page starts. Absent: this is the last."""
    warning: str | None = None
    """Why archived runs may be missing."""
