"""The little that the pages need of each resource."""

from datetime import datetime
from graphlib import CycleError

from dagpod_controller.api.base import Json
from dagpod_controller.api.bodies import CHECKS
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.names import ACTOR_ANNOTATION
from dagpod_controller.api.run_status import InstanceStatus, TaskStatus
from dagpod_controller.api.task import BODIES, Task
from dagpod_controller.engine import graph
from dagpod_controller.engine.plan import with_defaults
from dagpod_controller.store.reader_protocol import Cell, cells_of
from dagpod_controller.store.summary import RunSummary


def dag_row(dag: Json) -> Json:
    spec, status = dag["spec"], dag.get("status", {})
    ready: Json = next((each for each in status.get("conditions", []) if each["type"] == "Ready"), {})
    return {
        "name": dag["metadata"]["name"],
        "generation": dag["metadata"]["generation"],
        "id": spec.get("dagId") or dag["metadata"]["name"],
        "tags": spec.get("tags", []),
        "timeZone": spec.get("timeZone", "UTC"),
        "paused": bool(spec.get("suspend")),
        "error": ready.get("message") or ready["reason"] if ready.get("status") == "False" else None,
        **{field: spec[field] for field in ("description", "owner", "schedule", "assets") if field in spec},
        **{field: status[field] for field in ("nextRunTime", "lastRunPhase") if field in status},
    }


def column(run: RunSummary, cells: dict[str, Cell]) -> Json:
    """A run in the grid, with a `[phase, seconds, tries]` for each task that has begun."""
    return run.model_dump(mode="json") | {
        "cells": {task: (cell.phase, _seconds(cell), cell.tries) for task, cell in cells.items()}
    }


def run_row(run: Json) -> Json:
    return column(RunSummary.of(run), cells_of(run)) | {"revision": run.get("status", {}).get("revision")}


def _seconds(cell: Cell) -> float | None:
    if not (cell.start_time and cell.end_time):
        return None
    length = datetime.fromisoformat(cell.end_time) - datetime.fromisoformat(cell.start_time)
    return round(length.total_seconds(), 3)


def plain_row(body: Json) -> Json:
    """A pool or a backfill."""
    metadata = body["metadata"]
    return {
        **body.get("status", {}),
        **body["spec"],
        "name": metadata["name"],
        "creationTime": metadata["creationTimestamp"],
        "actor": metadata.get("annotations", {}).get(ACTOR_ANNOTATION),
    }


def state_of(status: InstanceStatus) -> Json:
    """A mapped task's instances are counted by phase."""
    state = status.to_json() | {"tries": status.try_number}
    if isinstance(status, TaskStatus) and (mapped := status.mapped):
        phases = {phase.value: indexes.bit_count() for phase, indexes in mapped.finished.items()}
        for instance in mapped.open.values():
            phases[instance.phase.value] = phases.get(instance.phase.value, 0) + 1
        phases["Pending"] = mapped.count - sum(phases.values())
        state["mapped"] = {"count": mapped.count, "phases": phases}
    return state


def _kind_of(task: Task) -> str:
    if task.python and task.python.operator:
        return task.python.operator.rpartition(".")[2]
    if task.sensor:
        return next(f"{check} sensor" for check in CHECKS if getattr(task.sensor, check) is not None)
    return next(body.replace("_", " ") for body in BODIES if getattr(task, body) is not None)


def task_rows(spec: DagSpec, only: list[str]) -> list[Json]:
    """Upstream tasks first. An invalid Dag is drawn too, with its cycles and without unknown tasks."""
    tasks = {task.id: with_defaults(task, spec) for task in spec.tasks}
    tasks = {name: tasks[name] for name in only if name in tasks} or tasks
    parents = {task.id: [up for up in task.upstream if up in tasks] for task in tasks.values()}
    try:
        order = graph.topological_order(parents)
    except CycleError:
        order = list(tasks)
    return [
        {
            "id": task.id,
            "kind": _kind_of(task),
            "group": task.group,
            "upstream": parents[task.id],
            "mapped": task.for_each is not None,
            "rule": task.trigger_rule,
        }
        for task in (tasks[name] for name in order)
    ]
