"""A task's result, as something to pass to other tasks before it exists."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

from dagpod.sdk import findings
from dagpod.sdk.graph import Guard

if TYPE_CHECKING:
    from dagpod.sdk.operator import BaseOperator

RETURN_KEY = "return_value"
_PLAIN = (str, int, type, type(None))


class Reference(Guard):
    """A value that is known only when a run is under way. A task that is given one comes after its source."""

    @property
    def operators(self) -> list[BaseOperator]:
        raise NotImplementedError

    def resolve(self, context: Mapping[str, Any]) -> Any:
        raise NotImplementedError

    def axis(self) -> dict[str, Any]:
        """The list in `forEach` that fans out over this value."""
        raise NotImplementedError

    def from_item(self, item: Any) -> Any:
        """The argument of the instance that got `item` from that list."""
        return item

    @property
    def roots(self) -> list[BaseOperator]:
        return self.operators

    @property
    def leaves(self) -> list[BaseOperator]:
        return self.operators

    def map(self, f: Callable[[Any], Any]) -> Reference:
        return _Mapped(self, f)

    def zip(self, *others: Reference, **options: Any) -> Reference:
        if options:
            findings.refuse("zip(fillvalue=...) is not supported: pad the lists in a task")
        return _Zipped([self, *others])

    def concat(self, *others: Reference) -> Reference:
        return _Concatenated([self, *others])

    def __iter__(self) -> NoReturn:
        raise TypeError("a task's result does not exist yet, so it cannot be looped over: use `.expand()`")


class XComArg(Reference):
    """One XCom of a task: its result, or with `result["key"]` one of its multiple outputs."""

    def __init__(self, operator: BaseOperator, key: str = RETURN_KEY) -> None:
        self.operator = operator
        self.key = key

    @property
    def operators(self) -> list[BaseOperator]:
        return [self.operator]

    def __getitem__(self, key: str) -> XComArg:
        if not isinstance(key, str):
            raise TypeError(f"a task's result is looked up by the name of an XCom, not by {key!r}")
        return XComArg(self.operator, key)

    @property
    def expression(self) -> str:
        return f"ti.xcom_pull(task_ids={self.operator.task_id!r}, key={self.key!r})"

    def __str__(self) -> str:
        return "{{ " + self.expression + " }}"

    def __repr__(self) -> str:
        return f"XComArg({self.operator.task_id!r}, {self.key!r})"

    def resolve(self, context: Mapping[str, Any]) -> Any:
        ti, source = context["ti"], self.operator
        if source.expansion is not None and source.expansion is not context["task"].expansion:
            return list(ti.xcom_pull(task_ids=source.task_id, key=self.key) or [])
        index = {} if source.expansion is None else {"map_indexes": ti.map_index}
        missing = object()
        value = ti.xcom_pull(task_ids=source.task_id, key=self.key, default=missing, **index)
        if value is not missing:
            return value
        if self.key == RETURN_KEY or source.multiple_outputs:
            return None
        raise LookupError(
            f"the task {source.task_id!r} has no XCom {self.key!r}: "
            "to look into its result by key, give it `multiple_outputs=True`"
        )

    def axis(self) -> dict[str, Any]:
        return {"from": self.operator.task_id} | ({} if self.key == RETURN_KEY else {"key": self.key})


class _Mapped(Reference):
    def __init__(self, source: Reference, function: Callable[[Any], Any]) -> None:
        self.source = source
        self.function = function

    @property
    def operators(self) -> list[BaseOperator]:
        return self.source.operators

    def resolve(self, context: Mapping[str, Any]) -> Any:
        return [self.function(value) for value in _entries(self.source.resolve(context))]

    def axis(self) -> dict[str, Any]:
        return self.source.axis()

    def from_item(self, item: Any) -> Any:
        return self.function(self.source.from_item(item))


class _Joined(Reference):
    def __init__(self, sources: list[Reference]) -> None:
        self.sources = sources

    @property
    def operators(self) -> list[BaseOperator]:
        return [operator for source in self.sources for operator in source.operators]

    def _lists(self, context: Mapping[str, Any]) -> list[list[Any]]:
        return [_entries(source.resolve(context)) for source in self.sources]


class _Zipped(_Joined):
    def resolve(self, context: Mapping[str, Any]) -> Any:
        return list(zip(*self._lists(context), strict=False))

    def axis(self) -> dict[str, Any]:
        if not all("from" in source.axis() for source in self.sources):
            raise ValueError("fanning out over a zip of zipped or joined lists is not supported: use a task")
        return {"zip": [source.axis() for source in self.sources]}

    def from_item(self, item: Any) -> Any:
        return tuple(source.from_item(part) for source, part in zip(self.sources, item, strict=True))


class _Concatenated(_Joined):
    def resolve(self, context: Mapping[str, Any]) -> Any:
        return [value for values in self._lists(context) for value in values]

    def concat(self, *others: Reference) -> Reference:
        return _Concatenated([*self.sources, *others])

    def axis(self) -> dict[str, Any]:
        if not all(isinstance(source, XComArg) for source in self.sources):
            raise ValueError(
                "fanning out over a concat of mapped or zipped lists is not supported: use a task"
            )
        return {"concat": [source.axis() for source in self.sources]}


def _entries(value: Any) -> list[Any]:
    return list(value.items() if isinstance(value, Mapping) else value)


def references_in(value: Any, seen: frozenset[int] = frozenset()) -> Iterator[Reference]:
    """The results that `value` holds, at any depth that templates reach."""
    if isinstance(value, Reference):
        yield value
    elif id(value) not in seen and not isinstance(value, _PLAIN):
        for part in _parts(value):
            if not isinstance(part, _PLAIN):
                yield from references_in(part, seen | {id(value)})


def _parts(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return list(value.values())
    if isinstance(value, list | tuple | set):
        return list(value)
    fields = getattr(value, "template_fields", ())
    return [getattr(value, name, None) for name in ([fields] if isinstance(fields, str) else fields)]
