"""`Operator.partial(...).expand(...)`: one task that runs once for each item."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from dagpod.sdk import findings
from dagpod.sdk.defaults import arguments_of, current_names
from dagpod.sdk.expansion import Expansion
from dagpod.sdk.operator import BaseOperator
from dagpod.sdk.xcom_arg import references_in

Builder = Callable[[Mapping[str, Any]], dict[str, Any]]
"""Gives the constructor's arguments for the values that one instance maps over."""

_PLACEMENT = ("task_id", "dag", "task_group", "default_args")


class MappedOperator(BaseOperator):
    """Stands in the graph for the instances, each of which is made in its own pod."""

    def __init__(
        self,
        operator_class: type[BaseOperator],
        shared: Mapping[str, Any],
        expansion: Expansion,
        builder: Builder | None = None,
        **common: Any,
    ) -> None:
        super().__init__(**common)
        if self.expansion is not None:
            findings.refuse("a mapped task inside a mapped group is not supported: flatten the lists")
        self.operator_class = operator_class
        self.expansion: Expansion = expansion
        self.partial_kwargs = {name: value for name, value in shared.items() if name not in _PLACEMENT}
        self._builder = builder or dict
        self.set_upstream([*expansion.references(), *references_in(self.partial_kwargs)])

    @classmethod
    def of(
        cls,
        operator_class: type[BaseOperator],
        shared: Mapping[str, Any],
        expansion: Expansion,
        builder: Builder | None = None,
    ) -> MappedOperator:
        common = {*arguments_of(BaseOperator)} & shared.keys()
        return cls(operator_class, shared, expansion, builder, **{name: shared[name] for name in common})

    @property
    def task_type(self) -> str:
        return self.operator_class.__name__

    @property
    def operator_name(self) -> str:
        return str(getattr(self.operator_class, "custom_operator_name", self.task_type))

    def argument(self, name: str, default: Any = None) -> Any:
        """What every instance's constructor will get for `name`."""
        return self.partial_kwargs.get(name, self._default_args.get(name, default))

    def unmap(self, values: Mapping[str, Any]) -> BaseOperator:
        """The instance for `values`. It takes this task's place in the graph without joining it."""
        arguments = self.partial_kwargs | self._builder(values)
        instance = self.operator_class(task_id=self.task_id, default_args=self._default_args, **arguments)
        for name in (
            "owning_dag",
            "task_group",
            "expansion",
            "upstream_task_ids",
            "downstream_task_ids",
            "place",
        ):
            setattr(instance, name, getattr(self, name))
        return instance


def class_of(task: BaseOperator) -> type[BaseOperator]:
    """The class whose instances do the task's work."""
    return task.operator_class if isinstance(task, MappedOperator) else type(task)


class PartialOperator:
    def __init__(self, operator_class: type[BaseOperator], shared: dict[str, Any]) -> None:
        self.operator_class = operator_class
        self.shared = shared
        self._check(shared)

    def expand(self, **lists: Any) -> MappedOperator:
        """Runs once for each combination of the lists' items."""
        self._check(lists)
        for name in sorted(lists.keys() & self.shared.keys()):
            findings.refuse(f"`{name}` is in both partial() and expand(): keep one")
        for name in sorted(lists.keys() & {*arguments_of(BaseOperator)} - {"params"}):
            findings.refuse(f"`{name}` is the same for all instances: move it to partial()")
        return MappedOperator.of(self.operator_class, self.shared, Expansion(lists))

    def expand_kwargs(self, kwargs: Any, *, strict: bool = True) -> MappedOperator:
        """Runs once for each dict of arguments in the list."""
        return MappedOperator.of(self.operator_class, self.shared, Expansion.of_mappings(kwargs))

    def _check(self, arguments: Mapping[str, Any]) -> None:
        known = arguments_of(self.operator_class)
        for name in sorted(
            current_names(self.operator_class, arguments).keys()
            - {*known, "map_index_template", "provide_context"}
        ):
            findings.refuse(findings.unknown_argument(self.operator_class.__name__, name, known))
