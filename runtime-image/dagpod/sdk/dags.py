"""The DAG, and the decorator that makes one of a function."""

from __future__ import annotations

import functools
import graphlib
import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, ParamSpec, TypedDict, overload

from dagpod import attempt, models
from dagpod.sdk import findings, scope
from dagpod.sdk.params import NOTSET, DagParam, Param, ParamsDict
from dagpod.sdk.values import listed

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from dagpod.sdk.groups import TaskGroup
    from dagpod.sdk.operator import BaseOperator, Callbacks
    from dagpod.sdk.timetables import DeadlineAlert

Arguments = ParamSpec("Arguments")

_RENAMED = {"schedule_interval": "schedule", "timetable": "schedule"}
_LOOKS = {"default_view", "orientation", "owner_links", "full_filepath", "disable_bundle_versioning"}
"""Arguments about Airflow's own pages and files, which change nothing in a run."""
_UNSUPPORTED = {
    "access_control": "grant access with Kubernetes RBAC on the namespace",
    "fail_fast": "remove it, and the other branches finish before the run fails",
    "fail_stop": "remove it, and the other branches finish before the run fails",
    "max_consecutive_failed_dag_runs": "alert on the metrics, and pause the Dag from there",
    "allowed_run_types": "limit who creates DagRuns with Kubernetes RBAC",
}


class DagSettings(TypedDict, total=False):
    schedule: Any
    start_date: datetime | None
    end_date: datetime | None
    catchup: bool
    default_args: Mapping[str, Any] | None
    params: Mapping[str, Any] | None
    tags: Iterable[str] | None
    doc_md: str | None
    dag_display_name: str | None
    max_active_runs: int
    max_active_tasks: int
    dagrun_timeout: timedelta | None
    sla: timedelta | None
    deadline: DeadlineAlert | Sequence[DeadlineAlert] | None
    on_success_callback: Callbacks
    on_failure_callback: Callbacks
    sla_miss_callback: Callable[..., Any] | Sequence[Callable[..., Any]] | None
    template_searchpath: str | Iterable[str] | None
    template_undefined: type | None
    user_defined_macros: Mapping[str, Any] | None
    user_defined_filters: Mapping[str, Any] | None
    jinja_environment_kwargs: Mapping[str, Any] | None
    render_template_as_native_obj: bool
    is_paused_upon_creation: bool | None
    auto_register: bool


class DAG:
    """A graph of tasks, and when to run it. It takes the arguments of Airflow 1.10, 2 and 3."""

    def __init__(
        self, dag_id: str, description: str | None = None, *third: Any, **settings: Unpack[DagSettings]
    ) -> None:
        if third[1:]:
            raise TypeError(
                "DAG takes its id, description and schedule by position: name the other arguments"
            )
        given = _current_names({"schedule": third[0], **settings} if third else settings)
        self.dag_id = dag_id
        self.description = description
        self.schedule = given.get("schedule", NOTSET)
        self.default_args = dict(given.get("default_args") or {})
        self.start_date = given.get("start_date") or self.default_args.get("start_date")
        self.end_date = given.get("end_date") or self.default_args.get("end_date")
        self.catchup = bool(given.get("catchup"))
        self.params = ParamsDict({**(given.get("params") or {}), **self.default_args.pop("params", {})})
        self.tags = listed(given.get("tags"))
        self.doc_md = given.get("doc_md")
        self.dag_display_name = given.get("dag_display_name") or dag_id
        self.max_active_runs = given.get("max_active_runs")
        self.max_active_tasks = given.get("concurrency") or given.get("max_active_tasks")
        self.dagrun_timeout = given.get("dagrun_timeout")
        self.sla = given.get("sla")
        self.deadline = given.get("deadline")
        self.on_success_callback = given.get("on_success_callback")
        self.on_failure_callback = given.get("on_failure_callback")
        self.sla_miss_callback = given.get("sla_miss_callback")
        self.template_searchpath = listed(given.get("template_searchpath"))
        self.template_undefined = given.get("template_undefined")
        self.user_defined_macros = given.get("user_defined_macros")
        self.user_defined_filters = given.get("user_defined_filters")
        self.jinja_environment_kwargs = given.get("jinja_environment_kwargs")
        self.render_template_as_native_obj = bool(given.get("render_template_as_native_obj"))
        self.is_paused_upon_creation = given.get("is_paused_upon_creation")
        self.auto_register = given.get("auto_register", True)
        self.task_dict: dict[str, BaseOperator] = {}
        self.task_group_dict: dict[str, TaskGroup] = {}
        self.place = findings.caller()
        self.fileloc = findings.current.file if findings.current else ""

    def __repr__(self) -> str:
        return f"<DAG: {self.dag_id}>"

    def __enter__(self) -> DAG:
        scope.dags.append(self)
        return self

    def __exit__(self, *error: object) -> None:
        scope.dags.pop()
        if self.auto_register:
            scope.registered.append(self)

    def __rshift__(self, tasks: Any) -> Any:
        """Airflow 1.10's way of adding tasks."""
        self.add_tasks(listed(tasks))
        return tasks

    @property
    def tasks(self) -> list[BaseOperator]:
        return list(self.task_dict.values())

    @property
    def task_ids(self) -> list[str]:
        return list(self.task_dict)

    @property
    def roots(self) -> list[BaseOperator]:
        return [task for task in self.tasks if not task.upstream_task_ids]

    @property
    def leaves(self) -> list[BaseOperator]:
        return [task for task in self.tasks if not task.downstream_task_ids]

    @property
    def owner(self) -> str:
        return ", ".join(sorted({str(task.owner) for task in self.tasks}))

    @property
    def folder(self) -> str:
        return os.path.dirname(self.fileloc)

    @property
    def schedule_interval(self) -> Any:
        return None if self.schedule is NOTSET else self.schedule

    @schedule_interval.setter
    def schedule_interval(self, schedule: Any) -> None:
        self.schedule = schedule

    timetable = schedule_interval

    @property
    def concurrency(self) -> Any:
        return self.max_active_tasks

    @concurrency.setter
    def concurrency(self, count: int) -> None:
        self.max_active_tasks = count

    @property
    def timezone(self) -> Any:
        import pendulum

        start = self.start_date
        return pendulum.instance(start).timezone if isinstance(start, datetime) else pendulum.UTC

    def following_schedule(self, dttm: datetime) -> datetime | None:
        return self._as_running().following_schedule(dttm)

    def previous_schedule(self, dttm: datetime) -> datetime | None:
        return self._as_running().previous_schedule(dttm)

    def _as_running(self) -> models.Dag:
        running = attempt.active()
        if running is None or running.assignment["dag"]["dagId"] != self.dag_id:
            raise RuntimeError(f"the ticks of the DAG {self.dag_id!r} are known only inside its own tasks")
        return models.Dag(running.assignment)

    def topological_sort(self) -> list[BaseOperator]:
        graph = {task.task_id: sorted(task.upstream_task_ids) for task in self.tasks}
        return [self.task_dict[id] for id in graphlib.TopologicalSorter(graph).static_order()]

    def has_task(self, task_id: str) -> bool:
        return task_id in self.task_dict

    def get_task(self, task_id: str) -> BaseOperator:
        if task_id not in self.task_dict:
            raise LookupError(f"the DAG {self.dag_id!r} has no task {task_id!r}")
        return self.task_dict[task_id]

    def add_task(self, task: BaseOperator) -> None:
        if self.task_dict.get(task.task_id) is not task:
            self.claim_id(task.task_id)
            self.task_dict[task.task_id] = task
            task.owning_dag = self

    def add_tasks(self, tasks: Iterable[BaseOperator]) -> None:
        for task in tasks:
            self.add_task(task)

    def set_dependency(self, upstream_task_id: str, downstream_task_id: str) -> None:
        self.get_task(upstream_task_id).set_downstream(self.get_task(downstream_task_id))

    def claim_id(self, id: str) -> None:
        if self._has_id(id):
            findings.refuse(
                f"the DAG {self.dag_id!r} already has a task or a group {id!r}: choose another id"
            )

    def unused_id(self, label: str, group: TaskGroup | None) -> str:
        """`label`, or for a function that is called again `label__1`, `label__2` and so on."""
        stem, _, number = label.rpartition("__")
        stem = stem if stem and number.isdigit() else label
        candidate, count = label, 0
        while self._has_id(group.child_id(candidate) if group else candidate):
            count += 1
            candidate = f"{stem}__{count}"
        return candidate

    def _has_id(self, id: str) -> bool:
        return id in self.task_dict or id in self.task_group_dict

    def param(self, name: str, default: Any = NOTSET) -> DagParam:
        """A run's value of the param `name`, to pass to tasks."""
        if default is not NOTSET or name not in self.params:
            self.params[name] = default if isinstance(default, Param) else Param(default)
        return DagParam(name)

    @property
    def task(self) -> Any:
        """`@dag.task`, which is `@task(dag=dag)`."""
        from dagpod.sdk.decorators import task

        return functools.partial(task, dag=self)

    def test(self, *args: Any, **kwargs: Any) -> None:
        findings.refuse(f"DAG.test() is not supported: use `dagpod run FILE --dag {self.dag_id}`")

    cli = test


def _current_names(settings: Mapping[str, Any]) -> dict[str, Any]:
    known = [*DagSettings.__annotations__, *_RENAMED, "concurrency"]
    given: dict[str, Any] = {}
    for name, value in settings.items():
        if name in _UNSUPPORTED:
            if value:
                findings.refuse(f"DAG({name}=...) is not supported: {_UNSUPPORTED[name]}")
        elif name not in known and name not in _LOOKS:
            findings.refuse(findings.unknown_argument("DAG", name, known))
        elif given.get(_RENAMED.get(name, name)) is None:
            given[_RENAMED.get(name, name)] = value
        elif value is not None:
            findings.refuse(f"the DAG states its {_RENAMED.get(name, name)} twice, under two names: keep one")
    return given


@overload
def dag(dag_id: Callable[Arguments, Any], /) -> Callable[Arguments, DAG]: ...
@overload
def dag(
    dag_id: str = "", description: str | None = None, **settings: Unpack[DagSettings]
) -> Callable[[Callable[Arguments, Any]], Callable[Arguments, DAG]]: ...
def dag(dag_id: Any = "", description: str | None = None, **settings: Any) -> Any:
    """Makes a function that creates tasks into one that creates a DAG. Its parameters become params."""
    if callable(dag_id):
        return dag()(dag_id)
    place = findings.caller()

    def decorate(function: Callable[..., Any]) -> Callable[..., DAG]:
        @functools.wraps(function)
        def build(*args: Any, **kwargs: Any) -> DAG:
            arguments = inspect.signature(function).bind(*args, **kwargs)
            arguments.apply_defaults()
            with DAG(dag_id or function.__name__, description, **settings) as built:
                built.place = place
                built.doc_md = built.doc_md or function.__doc__
                function(**{name: built.param(name, value) for name, value in arguments.arguments.items()})
            return built

        return build

    return decorate
