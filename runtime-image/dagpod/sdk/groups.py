"""Task groups."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, overload

from dagpod.sdk import findings, scope
from dagpod.sdk.expansion import Expansion, GroupArgument
from dagpod.sdk.graph import Node

if TYPE_CHECKING:
    from dagpod.sdk.dags import DAG
    from dagpod.sdk.operator import BaseOperator

Arguments = ParamSpec("Arguments")


class TaskGroup(Node):
    """Tasks that are drawn as one, and whose ids start with the group's."""

    def __init__(
        self,
        group_id: str,
        prefix_group_id: bool = True,
        parent_group: TaskGroup | None = None,
        dag: DAG | None = None,
        default_args: Mapping[str, Any] | None = None,
        tooltip: str = "",
        ui_color: str = "",
        ui_fgcolor: str = "",
        add_suffix_on_collision: bool = False,
        group_display_name: str = "",
        doc_md: str | None = None,
    ) -> None:
        dag = dag or (parent_group.dag if parent_group else scope.current_dag())
        if dag is None:
            raise ValueError(
                f"the group {group_id!r} needs a DAG: pass `dag=`, or make it in `with DAG(...)`"
            )
        self.dag: DAG = dag
        self.parent_group = parent = parent_group or scope.current_group(dag)
        self.prefix_group_id = prefix_group_id
        self.tooltip = tooltip
        self.default_args: dict[str, Any] = {
            **(parent.default_args if parent else {}),
            **(default_args or {}),
        }
        self.expansion: Expansion | None = parent.expansion if parent else None
        self.label = dag.unused_id(group_id, parent) if add_suffix_on_collision else group_id
        self.group_id: str = parent.child_id(self.label) if parent else self.label
        self.path: str = f"{parent.path}.{self.label}" if parent else self.label
        self.children: dict[str, BaseOperator | TaskGroup] = {}
        self._parents: list[BaseOperator] = []
        dag.claim_id(self.group_id)
        dag.task_group_dict[self.group_id] = self
        if parent:
            parent.children[self.group_id] = self

    def child_id(self, label: str) -> str:
        return f"{self.group_id}.{label}" if self.prefix_group_id else label

    def get_child_by_label(self, label: str) -> BaseOperator | TaskGroup:
        return self.children[self.child_id(label)]

    def add(self, task: BaseOperator) -> BaseOperator:
        if task.task_group is not None and task.task_group is not self:
            del task.task_group.children[task.task_id]
        task.task_group = self
        self.children[task.task_id] = task
        return task

    def __iter__(self) -> Iterator[BaseOperator]:
        for child in self.children.values():
            yield from child if isinstance(child, TaskGroup) else [child]

    @property
    def roots(self) -> list[BaseOperator]:
        ids = {task.task_id for task in self}
        return [task for task in self if ids.isdisjoint(task.upstream_task_ids)]

    @property
    def leaves(self) -> list[BaseOperator]:
        """What follows a group does not wait for its teardowns. An empty group passes its edges through."""
        work = {task.task_id: task for task in self if not task.is_teardown}
        last = [task for task in work.values() if work.keys().isdisjoint(task.downstream_task_ids)]
        return [task for task in last if not task.is_setup] or last or self._parents

    def get_roots(self) -> list[BaseOperator]:
        return self.roots

    def get_leaves(self) -> list[BaseOperator]:
        return self.leaves

    def _follow(self, parents: list[BaseOperator]) -> None:
        self._parents = [*self._parents, *parents]

    def __enter__(self) -> TaskGroup:
        scope.dags.append(self.dag)
        scope.groups.append(self)
        return self

    def __exit__(self, *error: object) -> None:
        scope.groups.pop()
        scope.dags.pop()


class GroupFunction(Generic[Arguments]):
    """A function under `@task_group`. Each call makes a group of the tasks that the function makes."""

    def __init__(
        self,
        function: Callable[Arguments, Any],
        settings: dict[str, Any],
        fixed: dict[str, Any] | None = None,
    ) -> None:
        functools.update_wrapper(self, function)
        self.function = function
        self._settings = {"group_id": function.__name__, "add_suffix_on_collision": True, **settings}
        self._fixed = fixed or {}

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Any:
        with TaskGroup(**self._settings) as group:
            result = self.function(*args, **kwargs)
        return group if result is None else result

    def override(self, **settings: Any) -> GroupFunction[Arguments]:
        return GroupFunction(self.function, self._settings | settings, self._fixed)

    def partial(self, **fixed: Any) -> GroupFunction[Arguments]:
        return GroupFunction(self.function, self._settings, self._fixed | fixed)

    def expand(self, **lists: Any) -> Any:
        return self._expand(Expansion(lists), list(lists))

    def expand_kwargs(self, kwargs: Any) -> Any:
        names = [name for name in inspect.signature(self.function).parameters if name not in self._fixed]
        return self._expand(Expansion.of_mappings(kwargs), names)

    def loop(self, *args: Any, **kwargs: Any) -> Any:
        findings.refuse(
            "a task group's loop is not supported: loop inside one task, or let the DAG trigger itself"
        )
        return TaskGroup(**self._settings)

    def _expand(self, expansion: Expansion, names: list[str]) -> Any:
        function: Callable[..., Any] = self.function
        with TaskGroup(**self._settings) as group:
            if group.expansion is not None:
                findings.refuse("a mapped group inside a mapped group is not supported: flatten the lists")
            group.expansion = expansion
            result = function(**self._fixed, **{name: GroupArgument(expansion, name) for name in names})
        group.set_upstream(expansion.references())
        return group if result is None else result


@overload
def task_group(python_callable: Callable[Arguments, Any], /) -> GroupFunction[Arguments]: ...
@overload
def task_group(
    group_id: str | None = None, **settings: Any
) -> Callable[[Callable[Arguments, Any]], GroupFunction[Arguments]]: ...
def task_group(group_id: Any = None, **settings: Any) -> Any:
    """Makes a function that creates tasks into one that creates a group of them."""
    if callable(group_id):
        return GroupFunction(group_id, settings)
    named = {"group_id": group_id} if group_id else {}
    return lambda function: GroupFunction(function, settings | named)
