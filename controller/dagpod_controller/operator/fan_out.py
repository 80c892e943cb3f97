"""The items of a mapped task. They are read once for a run, and each pod gets only its own."""

from dataclasses import dataclass
from typing import Any

from dagpod import xcom
from dagpod_controller.api.attempt import Instance
from dagpod_controller.api.base import Json
from dagpod_controller.api.task import Axis, ForEach, Items
from dagpod_controller.engine.outcome import unmappable
from dagpod_controller.engine.plan import count_instances
from dagpod_controller.operator import xcoms
from dagpod_controller.operator.live_run import LiveRun
from dagpod_controller.operator.xcoms import Unreadable


@dataclass(frozen=True)
class FanOut:
    for_each: ForEach
    results: dict[tuple[str, str], list[Any]]
    """By task and key."""

    @property
    def count(self) -> int:
        return count_instances(self.for_each, lambda items: len(self._list(items)))

    def item(self, index: int) -> Json:
        if index >= self.count:
            raise Unreadable(f"the list to fan out over has changed, and no longer has an item {index}")
        values = {}
        for axis in reversed(self.for_each.axes):
            lengths = [len(self._list(items)) for items in axis.lists]
            index, place = divmod(index, min(lengths) if axis.zip else sum(lengths))
            values[axis.as_] = self._at(axis, place)
        if not self.for_each.spread:
            return dict(reversed(values.items()))
        mappings = [xcom.plain(value) for value in reversed(values.values())]
        if not all(isinstance(mapping, dict) for mapping in mappings):
            raise Unreadable("with `spread`, each item must be a mapping")
        return {name: value for mapping in mappings for name, value in mapping.items()}

    def _list(self, items: Items) -> list[Any]:
        return self.results[items.from_, items.key] if items.from_ is not None else items.items or []

    def _at(self, axis: Axis, place: int) -> Any:
        lists = [self._list(items) for items in axis.lists]
        if axis.zip:
            return _tuple(*(values[place] for values in lists))
        while place >= len(lists[0]):
            place -= len(lists.pop(0))
        return lists[0][place]


def _tuple(*values: Any) -> Json:
    return {xcom.TAG: "tuple", "value": list(values)}


async def fan_out_of(run: LiveRun, id: str) -> FanOut:
    return await run.once(("fan-out", id), lambda: _read(run, id))


async def _read(run: LiveRun, id: str) -> FanOut:
    for_each = run.plan.tasks[id].for_each
    assert for_each
    results = {}
    for source, key in {
        (items.from_, items.key) for axis in for_each.axes for items in axis.lists if items.from_
    }:
        value = xcoms.parse(await xcoms.read(run, Instance(source), key))
        # A mapped source has passed the limits already.
        mapped = source in run.plan.tasks and run.plan.tasks[source].for_each
        if not mapped and (why := unmappable(value, run.plan.spec.max_map_length)):
            raise Unreadable(f"cannot fan out over the XCom {key!r} of {source!r}, which {why}")
        results[source, key] = [_tuple(*pair) for pair in value.items()] if isinstance(value, dict) else value
    return FanOut(for_each, results)
