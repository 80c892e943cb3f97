"""`>>`, `<<` and the functions that draw edges."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from dagpod.sdk import scope

if TYPE_CHECKING:
    from dagpod.sdk.operator import BaseOperator

Nodes: TypeAlias = "Node | Iterable[Node]"
Other = TypeVar("Other", bound="Node | Iterable[Node]")
Same = TypeVar("Same", bound="Node")


class Node:
    """Whatever can stand beside `>>`: a task, a task's result, a group or a label."""

    @property
    def roots(self) -> list[BaseOperator]:
        """The tasks that an edge to this node leads to."""
        raise NotImplementedError

    @property
    def leaves(self) -> list[BaseOperator]:
        """The tasks that an edge from this node starts at."""
        raise NotImplementedError

    def set_downstream(self, task_or_task_list: Nodes, edge_modifier: Label | None = None) -> None:
        for other in nodes_of(task_or_task_list):
            _connect(self, other)

    def set_upstream(self, task_or_task_list: Nodes, edge_modifier: Label | None = None) -> None:
        for other in nodes_of(task_or_task_list):
            _connect(other, self)

    def _follow(self, parents: list[BaseOperator]) -> None:
        """Hears of an edge that ends here."""

    def _precede(self, children: list[BaseOperator]) -> None:
        """Hears of an edge that starts here."""

    def __rshift__(self, other: Other) -> Other:
        self.set_downstream(other)
        return other

    def __lshift__(self, other: Other) -> Other:
        self.set_upstream(other)
        return other

    def __rrshift__(self: Same, other: Nodes) -> Same:
        self.set_upstream(other)
        return self

    def __rlshift__(self: Same, other: Nodes) -> Same:
        self.set_downstream(other)
        return self


def nodes_of(nodes: Any) -> Iterator[Node]:
    if isinstance(nodes, Node):
        yield nodes
    elif isinstance(nodes, Iterable) and not isinstance(nodes, str):
        for node in nodes:
            yield from nodes_of(node)
    else:
        hint = ": call it first, as in `extract() >> load()`" if callable(nodes) else ""
        raise TypeError(f"an edge joins tasks, their results or groups, but {nodes!r} is none of these{hint}")


def _connect(before: Node, after: Node) -> None:
    parents, children = before.leaves, after.roots
    for parent in parents:
        for child in children:
            parent.add_child(child)
    before._precede(children)
    after._follow(parents)


class Label(Node):
    """A caption on an edge, as in `a >> Label("yes") >> b`. It leaves the graph as it is."""

    def __init__(self, label: str | None = None) -> None:
        self.label = label
        self._parents: list[BaseOperator] = []
        self._children: list[BaseOperator] = []

    @property
    def roots(self) -> list[BaseOperator]:
        return self._children

    @property
    def leaves(self) -> list[BaseOperator]:
        return self._parents

    def _follow(self, parents: list[BaseOperator]) -> None:
        self._parents += parents

    def _precede(self, children: list[BaseOperator]) -> None:
        self._children += children


def cross_downstream(from_tasks: Nodes, to_tasks: Nodes) -> None:
    """Puts each of `to_tasks` after each of `from_tasks`."""
    for node in nodes_of(from_tasks):
        node.set_downstream(to_tasks)


def chain_linear(*elements: Nodes) -> None:
    """Puts everything in each element after everything in the one before."""
    for before, after in pairwise(elements):
        cross_downstream(before, after)


def chain(*tasks: Node | Sequence[Node]) -> None:
    """Puts each element after the one before. Two lists in a row are joined pair by pair."""
    for before, after in pairwise(tasks):
        if not (isinstance(before, Sequence) and isinstance(after, Sequence)):
            cross_downstream(before, after)
        elif len(before) == len(after):
            for parent, child in zip(before, after, strict=True):
                cross_downstream(parent, child)
        else:
            raise ValueError(
                f"chain joins two lists pair by pair, but these have {len(before)} and {len(after)} tasks: "
                "chain_linear joins each with each"
            )


class GuardedBlock:
    """`with setup >> teardown:` puts the tasks that are made in the block between the two."""

    def __init__(self, guards: list[BaseOperator]) -> None:
        if not all(guard.is_setup or guard.is_teardown for guard in guards):
            raise ValueError("only a setup or a teardown can open a `with` block")
        self.setups = [guard for guard in guards if guard.is_setup]
        self.teardowns = [guard for guard in guards if guard.is_teardown]
        self.setups += [task for guard in self.teardowns for task in guard.upstream_list if task.is_setup]
        self.teardowns += [task for guard in guards for task in guard.downstream_list if task.is_teardown]
        self.tasks: list[BaseOperator] = []
        self._inner_guards: list[BaseOperator] = []
        scope.guarded.append(self)

    def add_task(self, task: Node) -> None:
        self.tasks += task.roots

    def close(self) -> None:
        scope.guarded.pop()
        # A setup or a teardown that is made in the block stands apart, unless it opens a block of its own.
        inside = [task for task in self.tasks if not (task.is_setup or task.is_teardown)]
        ids = {task.task_id for task in self.tasks} - {task.task_id for task in self.setups + self.teardowns}
        linked = inside + self._inner_guards
        cross_downstream(self.setups, [task for task in linked if ids.isdisjoint(task.upstream_task_ids)])
        cross_downstream(
            [task for task in linked if ids.isdisjoint(task.downstream_task_ids)], self.teardowns
        )
        if scope.guarded:
            scope.guarded[-1].tasks += self.tasks
            scope.guarded[-1]._inner_guards += self.setups + self.teardowns


class Guard(Node):
    """A node that is one task, and so can be a setup or a teardown."""

    _block: GuardedBlock

    def as_setup(self: Same) -> Same:
        for task in self.roots:
            task.is_setup = True
        return self

    def as_teardown(
        self: Same, *, setups: Nodes | None = None, on_failure_fail_dagrun: bool | None = None
    ) -> Same:
        for task in self.roots:
            task.is_teardown = True
            if on_failure_fail_dagrun is not None:
                task.on_failure_fail_dagrun = on_failure_fail_dagrun
        for setup in nodes_of([] if setups is None else setups):
            for task in setup.roots:
                task.as_setup().set_downstream(self)
        return self

    def __enter__(self) -> GuardedBlock:
        self._block = GuardedBlock(self.roots)
        return self._block

    def __exit__(self, *error: object) -> None:
        self._block.close()
