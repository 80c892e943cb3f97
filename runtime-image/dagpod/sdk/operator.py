"""The base class of every task."""

from __future__ import annotations

import copy
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, TypeAlias

from dagpod.sdk import findings, scope
from dagpod.sdk.defaults import arguments_of, with_defaults
from dagpod.sdk.graph import Guard, Node, nodes_of
from dagpod.sdk.logs import LoggingMixin
from dagpod.sdk.params import ParamsDict
from dagpod.sdk.values import Json, listed
from dagpod.sdk.xcom_arg import XComArg, references_in

if TYPE_CHECKING:
    from dagpod.sdk.dags import DAG
    from dagpod.sdk.expansion import Expansion
    from dagpod.sdk.groups import TaskGroup
    from dagpod.sdk.mapping import PartialOperator
    from dagpod.sdk.retries import RetryPolicy

Context: TypeAlias = dict[str, Any]
"""What a running task knows: `ds`, `ti`, `params` and the other names that templates have."""
Callbacks: TypeAlias = Callable[[Context], Any] | Sequence[Callable[[Context], Any]] | None

_WITHOUT_EFFECT = {
    "provide_context",
    "xcom_push",
    "map_index_template",
    "logger_name",
    "allow_nested_operators",
    "doc_json",
    "doc_yaml",
    "doc_rst",
}
"""Arguments that Airflow has dropped, or that only its own pages show."""


class BaseOperator(Guard, LoggingMixin):
    """A task. A subclass does its work in `execute`, which runs in the task's pod."""

    template_fields: Collection[str] = ()
    template_ext: Collection[str] = ()
    template_fields_renderers: ClassVar[dict[str, str]] = {}
    operator_extra_links: Collection[Any] = ()
    shallow_copy_attrs: Sequence[str] = ()
    ui_color = ui_fgcolor = ""
    flow: ClassVar[Json] = {}
    """The fields that make the task's result steer the run, such as `branch`."""
    runs_in_pod: ClassVar[bool] = True
    """False where only `plain_body` can do the work."""
    may_skip_itself = False
    """Whether an operator that does not run in a pod can end as skipped by its own choice."""
    verdict: Any
    """What `flow` goes by, where that is not just what `execute` returns."""
    _default_args: dict[str, Any]

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        if "__init__" in vars(cls):
            cls.__init__ = with_defaults(vars(cls)["__init__"])  # type: ignore[method-assign]

    def __init__(
        self,
        task_id: str,
        *,
        dag: DAG | None = None,
        task_group: TaskGroup | None = None,
        owner: str = "airflow",
        email: str | Iterable[str] | None = None,
        email_on_retry: bool = True,
        email_on_failure: bool = True,
        retries: int | None = 0,
        retry_delay: timedelta | float = timedelta(minutes=5),
        retry_exponential_backoff: bool | float = False,
        max_retry_delay: timedelta | float | None = None,
        retry_policy: RetryPolicy | None = None,
        execution_timeout: timedelta | None = None,
        sla: timedelta | None = None,
        start_date: datetime | None = None,
        end_date: datetime | None = None,
        trigger_rule: str = "all_success",
        depends_on_past: bool = False,
        ignore_first_depends_on_past: bool = False,
        wait_for_past_depends_before_skipping: bool = False,
        wait_for_downstream: bool = False,
        params: Mapping[str, Any] | None = None,
        pool: str | None = None,
        pool_slots: int = 1,
        priority_weight: int = 1,
        weight_rule: Any = "downstream",
        task_concurrency: int | None = None,
        max_active_tis_per_dag: int | None = None,
        max_active_tis_per_dagrun: int | None = None,
        on_execute_callback: Callbacks = None,
        on_failure_callback: Callbacks = None,
        on_success_callback: Callbacks = None,
        on_retry_callback: Callbacks = None,
        on_skipped_callback: Callbacks = None,
        pre_execute: Callable[[Context], Any] | None = None,
        post_execute: Callable[[Context, Any], Any] | None = None,
        do_xcom_push: bool = True,
        multiple_outputs: bool = False,
        render_template_as_native_obj: bool | None = None,
        inlets: Any = None,
        outlets: Any = None,
        executor_config: Mapping[str, Any] | None = None,
        executor: str | None = None,
        queue: str = "default",
        resources: Any = None,
        run_as_user: str | None = None,
        doc: str | None = None,
        doc_md: str | None = None,
        task_display_name: str | None = None,
        default_args: Mapping[str, Any] | None = None,
        **unknown: Any,
    ) -> None:
        self.place = findings.caller()
        self.owner = owner
        self.email = email
        self.email_on_retry = email_on_retry
        self.email_on_failure = email_on_failure
        self.retries = retries
        self.retry_delay = retry_delay
        self.retry_exponential_backoff = retry_exponential_backoff
        self.max_retry_delay = max_retry_delay
        self.retry_policy = retry_policy
        self.execution_timeout = execution_timeout
        self.sla = sla
        self.start_date = start_date
        self.end_date = end_date
        self.trigger_rule = trigger_rule
        self.depends_on_past = depends_on_past
        self.ignore_first_depends_on_past = ignore_first_depends_on_past
        self.wait_for_past_depends_before_skipping = wait_for_past_depends_before_skipping
        self.wait_for_downstream = wait_for_downstream
        self.params = ParamsDict({**self._default_args.get("params", {}), **(params or {})})
        self.pool = pool or "default_pool"
        self.pool_slots = pool_slots
        self.priority_weight = priority_weight
        self.weight_rule = weight_rule
        self.task_concurrency = task_concurrency
        self.max_active_tis_per_dag = max_active_tis_per_dag
        self.max_active_tis_per_dagrun = max_active_tis_per_dagrun
        self.on_execute_callback = on_execute_callback
        self.on_failure_callback = on_failure_callback
        self.on_success_callback = on_success_callback
        self.on_retry_callback = on_retry_callback
        self.on_skipped_callback = on_skipped_callback
        self.pre_execute_hook = pre_execute
        self.post_execute_hook = post_execute
        self.do_xcom_push = do_xcom_push
        self.multiple_outputs = multiple_outputs
        self.render_template_as_native_obj = render_template_as_native_obj
        self.inlets = listed(inlets)
        self.outlets = listed(outlets)
        self.executor_config = executor_config or {}
        self.executor = executor
        self.queue = queue
        self.resources = resources
        self.run_as_user = run_as_user
        self.doc = doc
        self.doc_md = doc_md
        self.task_display_name = task_display_name or task_id
        self.is_setup = self.is_teardown = self.on_failure_fail_dagrun = False
        self.upstream_task_ids: set[str] = set()
        self.downstream_task_ids: set[str] = set()
        self._join(task_id, dag, task_group)
        for name in sorted(unknown.keys() - _WITHOUT_EFFECT):
            findings.refuse(findings.unknown_argument(self.task_type, name, arguments_of(type(self))))

    def _join(self, task_id: str, dag: DAG | None, group: TaskGroup | None) -> None:
        if not isinstance(task_id, str):
            raise TypeError(f"task_id must be a string, not {task_id!r}")
        dag = dag or (group.dag if group else scope.current_dag())
        group = group or scope.current_group(dag)
        self.task_id = group.child_id(task_id) if group else task_id
        self.expansion: Expansion | None = group.expansion if group else None
        self.task_group: TaskGroup | None = None
        self.owning_dag: DAG | None = None
        if group:
            group.add(self)
        if dag:
            dag.add_task(self)
        if scope.guarded:
            scope.guarded[-1].add_task(self)

    def __repr__(self) -> str:
        return f"<Task({self.task_type}): {vars(self).get('task_id')}>"

    def __deepcopy__(self, memo: dict[int, Any]) -> BaseOperator:
        """Providers copy arguments that hold tasks' results, which must not copy the graph."""
        return copy.copy(self)

    # What a subclass overrides.

    def execute(self, context: Context) -> Any:
        raise NotImplementedError(f"{self.task_type} has no `execute` method")

    def pre_execute(self, context: Context) -> None:
        """Called before `execute`."""

    def post_execute(self, context: Context, result: Any = None) -> None:
        """Called after `execute` has succeeded."""

    def on_kill(self) -> None:
        """Called when the task is stopped or runs out of time."""

    def plain_body(self) -> Json | None:
        """The fields of a task that does just the same without this file, if there is one."""
        return None

    def is_from_default_args(self, name: str) -> bool:
        value = getattr(self, name)
        return bool(value) and value == self._default_args.get(name)

    # The graph.

    @property
    def dag(self) -> DAG:
        if self.owning_dag is None:
            raise ValueError(
                f"the task {self.task_id!r} is in no DAG: pass `dag=`, or make it in `with DAG(...)`"
            )
        return self.owning_dag

    @dag.setter
    def dag(self, dag: DAG) -> None:
        dag.add_task(self)

    def has_dag(self) -> bool:
        return self.owning_dag is not None

    def get_dag(self) -> DAG | None:
        return self.owning_dag

    @property
    def dag_id(self) -> str:
        return self.owning_dag.dag_id if self.owning_dag else f"adhoc_{self.owner}"

    @property
    def node_id(self) -> str:
        return self.task_id

    @property
    def label(self) -> str:
        return self.task_id.removeprefix(self.task_group.child_id("") if self.task_group else "")

    @property
    def task_type(self) -> str:
        return type(self).__name__

    @property
    def operator_name(self) -> str:
        return str(getattr(self, "custom_operator_name", self.task_type))

    @property
    def output(self) -> XComArg:
        return XComArg(self)

    @property
    def roots(self) -> list[BaseOperator]:
        return [self]

    @property
    def leaves(self) -> list[BaseOperator]:
        return [self]

    @property
    def upstream_list(self) -> list[BaseOperator]:
        return [self.dag.task_dict[id] for id in sorted(self.upstream_task_ids)]

    @property
    def downstream_list(self) -> list[BaseOperator]:
        return [self.dag.task_dict[id] for id in sorted(self.downstream_task_ids)]

    def get_direct_relatives(self, upstream: bool = False) -> list[BaseOperator]:
        return self.upstream_list if upstream else self.downstream_list

    def get_direct_relative_ids(self, upstream: bool = False) -> set[str]:
        return self.upstream_task_ids if upstream else self.downstream_task_ids

    def get_flat_relative_ids(self, upstream: bool = False) -> set[str]:
        found: set[str] = set()
        waiting = list(self.get_direct_relative_ids(upstream))
        while waiting:
            if (id := waiting.pop()) not in found:
                found.add(id)
                waiting += self.dag.task_dict[id].get_direct_relative_ids(upstream)
        return found

    def get_flat_relatives(self, upstream: bool = False) -> list[BaseOperator]:
        return [self.dag.task_dict[id] for id in sorted(self.get_flat_relative_ids(upstream))]

    def add_child(self, child: BaseOperator) -> None:
        """A task that is in no DAG yet joins the other's."""
        dag = self.owning_dag or child.dag
        if child.owning_dag not in (None, dag):
            raise ValueError(
                f"{self.task_id!r} and {child.task_id!r} are in different DAGs: "
                "wait with ExternalTaskSensor, or schedule on an asset"
            )
        for task in (self, child):
            if task.owning_dag is None:
                dag.add_task(task)
        self.downstream_task_ids.add(child.task_id)
        child.upstream_task_ids.add(self.task_id)

    def follow_references(self) -> None:
        """Puts the task after those whose results are in its template fields."""
        if vars(self).get("owning_dag") is not None:
            self.set_upstream(references_in(self))

    def add_outlets(self, outlets: Iterable[Any]) -> None:
        self.outlets += outlets

    def add_inlets(self, inlets: Iterable[Any]) -> None:
        self.inlets += inlets

    @classmethod
    def partial(cls, *, task_id: str, **kwargs: Any) -> PartialOperator:
        """The arguments that all instances share. `.expand()` adds those that vary."""
        from dagpod.sdk.mapping import PartialOperator

        return PartialOperator(cls, {"task_id": task_id, **kwargs})

    # What a running task calls.

    def get_template_env(self, dag: DAG | None = None) -> Any:
        from dagpod.sdk.rendering import Renderer

        return Renderer(self, {"dag": dag}).environment

    def render_template(self, content: Any, context: Context, jinja_env: Any = None) -> Any:
        from dagpod.sdk.rendering import Renderer

        return Renderer(self, context).value(content)

    def render_template_fields(self, context: Context, jinja_env: Any = None) -> None:
        from dagpod.sdk.rendering import Renderer

        Renderer(self, context).fields(self)

    def _do_render_template_fields(
        self, parent: Any, template_fields: Iterable[str], context: Context, *unused: Any, **named: Any
    ) -> None:
        """Private in Airflow too, but providers call it."""
        from dagpod.sdk.rendering import Renderer

        Renderer(self, context).fields(parent, template_fields)

    def _render_nested_template_fields(self, content: Any, context: Any, *unused: Any, **named: Any) -> None:
        """Private in Airflow too, but providers override it."""
        self._do_render_template_fields(content, listed(getattr(content, "template_fields", ())), context)

    def xcom_push(self, context: Context, key: str, value: Any) -> None:
        context["ti"].xcom_push(key=key, value=value)

    def xcom_pull(self, context: Context, *args: Any, **kwargs: Any) -> Any:
        return context["ti"].xcom_pull(*args, **kwargs)

    def defer(
        self,
        *,
        trigger: Any,
        method_name: str,
        kwargs: Mapping[str, Any] | None = None,
        timeout: timedelta | float | None = None,
    ) -> NoReturn:
        """Waits in this pod for the trigger's first event, then goes on in the named method."""
        from dagpod.sdk.triggers import TaskDeferred

        raise TaskDeferred(trigger=trigger, method_name=method_name, kwargs=kwargs, timeout=timeout)


BaseOperator.__init__ = with_defaults(BaseOperator.__init__)  # type: ignore[method-assign]


def task_ids_of(tasks: Iterable[Node | str] | Node | str | None) -> list[str]:
    """The ids of tasks that are given by id or as objects."""
    ids: list[str] = []
    for each in [tasks] if isinstance(tasks, Node) else listed(tasks):
        ids += [each] if isinstance(each, str) else [task.task_id for n in nodes_of(each) for task in n.roots]
    return ids
