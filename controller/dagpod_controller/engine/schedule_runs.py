"""The DagRuns that schedules, backfills and assets make."""

from datetime import datetime, tzinfo

from dagpod_controller.api.base import Json
from dagpod_controller.api.names import digest, suffixed_name
from dagpod_controller.api.run import AssetEventRef
from dagpod_controller.api.run_status import FINISHED
from dagpod_controller.api.scalars import parse_logical_date


def dated_run_name(dag_name: str, logical_date: datetime) -> str:
    """One name for a date, whoever makes its run: the API server then refuses a second."""
    stamp = logical_date.strftime("%Y%m%d-%H%M%S")
    name = suffixed_name(dag_name, stamp)
    return name if name == f"{dag_name}-{stamp}" else suffixed_name(dag_name, f"{digest(dag_name)}-{stamp}")


def asset_run_name(dag: Json, events: list[AssetEventRef]) -> str:
    covered = [(event.uri, event.sequence, event.time.timestamp()) for event in events]
    return suffixed_name(dag["metadata"]["name"], f"asset-{digest(dag['metadata']['uid'], covered)}")


def is_active(run: Json) -> bool:
    """A finished run whose spec has changed may be about to reopen."""
    status = run.get("status", {})
    return status.get("phase") not in FINISHED or status["observedGeneration"] < run["metadata"]["generation"]


def counts_toward_limit(run: Json) -> bool:
    """Whether a run takes up one of its Dag's `maxActiveRuns`."""
    return is_active(run) and run["spec"].get("runType") != "Backfill"


def stated_date(run: Json, zone: tzinfo) -> datetime | None:
    """The date that a run was asked for. One that only happens to start on a tick does not stand for it."""
    spec = run["spec"]
    if "logicalDate" not in spec or spec.get("runType") == "Asset":
        return None
    try:
        return parse_logical_date(run.get("status", {}).get("logicalDate") or spec["logicalDate"], zone)
    except ValueError:
        return None
