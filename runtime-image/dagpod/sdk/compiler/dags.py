"""A DAG, as the `spec` of a Dag resource."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection
from functools import partial

from dagpod.sdk import findings
from dagpod.sdk.compiler import alerts
from dagpod.sdk.compiler.constants import json_params
from dagpod.sdk.compiler.priorities import priorities
from dagpod.sdk.compiler.schedules import Version, as_moment, compile_schedule
from dagpod.sdk.compiler.tasks import compile_task
from dagpod.sdk.dags import DAG, DagSettings
from dagpod.sdk.defaults import arguments_of, current_names
from dagpod.sdk.findings import Place
from dagpod.sdk.mapping import class_of
from dagpod.sdk.params import Param
from dagpod.sdk.rendering import search_path
from dagpod.sdk.values import Json, duration, is_json, stated

_SHAREABLE = ("retries", "retryDelay", "retryExponentialBackoff", "maxRetryDelay", "timeout", "dependsOnPast")
_AIRFLOWS_ACTIVE_TASKS = 16
_MOST_ACTIVE_TASKS = 1_000
_OF_DAG = {*DagSettings.__annotations__, "schedule_interval", "concurrency", "description"}


def compile_dag(dag: DAG, version: Version, moving: Collection[str] = ()) -> Json:
    """What cannot be compiled becomes a finding. The arguments of the `moving` tasks depend on the clock."""
    for task in dag.tasks:
        task.follow_references()
    _check_default_args(dag)
    ranks = _or_finding(dag.place, lambda: priorities(dag))
    schedule = _or_finding(dag.place, lambda: compile_schedule(dag, version))
    compile_one = partial(compile_task, priorities=ranks, dag_start=as_moment(schedule.get("startDate")))
    tasks = [
        _or_finding(task.place, partial(compile_one, task, constant=task.task_id not in moving))
        or {"id": task.task_id, "empty": {}}
        for task in dag.tasks
    ]
    owner = _take_shared(tasks, ["owner"])
    return {
        "dagId": dag.dag_id,
        **stated(description=dag.description, **owner, tags=sorted(dag.tags), doc=_doc(dag)),
        **schedule,
        **_or_finding(dag.place, lambda: _settings(dag, version) | alerts.of_dag(dag)),
        **stated(defaults=_take_shared(tasks, _SHAREABLE)),
        "tasks": tasks,
    }


def _or_finding(place: Place, build: Callable[[], Json]) -> Json:
    try:
        return build()
    except (ValueError, TypeError, OSError) as error:
        findings.refuse(str(error), place)
        return {}


def _settings(dag: DAG, version: Version) -> Json:
    active = dag.max_active_tasks or (version and _AIRFLOWS_ACTIVE_TASKS)
    if active and active > _MOST_ACTIVE_TASKS:
        findings.warn(f"at most {_MOST_ACTIVE_TASKS:,} of a run's tasks are active at once", dag.place)
    return stated(
        maxActiveRuns=dag.max_active_runs,
        maxActiveTasks=active and min(active, _MOST_ACTIVE_TASKS),
        timeout=duration(dag.dagrun_timeout),
        params=json_params(dag.params),
        paramsSchema=_schemas(dag),
        nativeTemplates=dag.render_template_as_native_obj,
    )


def _schemas(dag: DAG) -> Json:
    schemas = {}
    for name, param in dag.params.items():
        if isinstance(param, Param) and (not param.has_value or name in json_params(dag.params)):
            schema = stated(description=param.description) | {
                key: list(value) if isinstance(value, tuple | set) else value
                for key, value in param.schema.items()
            }
            if schema or not param.has_value:
                schemas[name] = {
                    key: value for key, value in schema.items() if is_json(value) or type(value) is float
                }
    return schemas


def _doc(dag: DAG) -> str | None:
    if isinstance(dag.doc_md, str) and dag.doc_md.endswith(".md"):
        for path in (os.path.join(folder, dag.doc_md) for folder in search_path(dag)):
            if os.path.isfile(path):
                with open(path, encoding="utf-8") as file:
                    return file.read()
    return dag.doc_md and str(dag.doc_md)


def _take_shared(tasks: list[Json], fields: Collection[str]) -> Json:
    """Moves the fields on which all tasks agree out of them."""
    shared = {
        field: tasks[0][field]
        for field in fields
        if tasks and field in tasks[0] and all(task.get(field) == tasks[0][field] for task in tasks)
    }
    for task in tasks:
        for field in shared:
            del task[field]
    return shared


def _check_default_args(dag: DAG) -> None:
    kinds = set(map(class_of, dag.tasks))
    taken = {"provide_context", *(name for kind in kinds for name in arguments_of(kind))}
    unused = [
        name
        for name in dag.default_args
        if not any(taken & current_names(kind, {name: None}).keys() for kind in kinds)
    ]
    for name in unused if kinds else []:
        if name in _OF_DAG:
            advice = "pass it to DAG(...) itself"
        else:
            advice = findings.unknown_argument("", name, sorted(taken)).partition(": ")[2]
        findings.warn(
            f"no task takes `{name}` of default_args, so as in Airflow it has no effect: {advice}", dag.place
        )
