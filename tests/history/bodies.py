"""Runs and Dags as the API server would send them, for tests that need no controller to make them."""

import uuid
from datetime import UTC, datetime, timedelta

from dagpod_controller.api.base import API_VERSION, Json

START = datetime(2026, 1, 1, tzinfo=UTC)


def day(number: float) -> datetime:
    return START + timedelta(days=number)


def text(moment: datetime) -> str:
    return moment.isoformat().replace("+00:00", "Z")


def dag(name: str = "etl", **spec) -> Json:
    tasks = [{"id": "extract", "empty": {}}, {"id": "load", "empty": {}, "dependsOn": ["extract"]}]
    return {
        "apiVersion": API_VERSION,
        "kind": "Dag",
        "metadata": {"name": name},
        "spec": {"tasks": tasks} | spec,
    }


def settled(
    history_id: str, date: datetime, end: datetime, phase: str = "Succeeded", generation: int = 1, **more
) -> Json:
    """The status of a run that has nothing left to do."""
    condition = {"type": "Reconciling", "status": "False", "reason": phase, "lastTransitionTime": text(end)}
    return {
        "observedGeneration": generation,
        "phase": phase,
        "historyId": history_id,
        "logicalDate": text(date),
        "endTime": text(end),
        "conditions": [condition],
        "tasks": {"extract": {"phase": phase, "attempts": 1}},
    } | more


def finished_run(
    name: str,
    date: datetime,
    phase: str = "Succeeded",
    *,
    dag_name: str = "etl",
    created: datetime | None = None,
    run_type: str = "Scheduled",
    **status,
) -> Json:
    uid, created = str(uuid.uuid4()), created or date
    metadata = {
        "namespace": "default",
        "name": name,
        "uid": uid,
        "generation": 1,
        "creationTimestamp": text(created),
    }
    return {
        "apiVersion": API_VERSION,
        "kind": "DagRun",
        "metadata": metadata,
        "spec": {"dagName": dag_name, "runType": run_type},
        "status": settled(uid, date, created, phase, **status),
    }
