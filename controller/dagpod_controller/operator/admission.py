"""The one place that hands out slots.

Nothing is counted up and down: after each pass a run states all that it holds, from its status and its
pods, and that replaces what it held before. So no crash, deletion or lost event can leak a slot.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import chain, count
from typing import NamedTuple

from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import MAX_ACTIVE_RUNS
from dagpod_controller.cluster.interface import DAGS, POOLS, Key
from dagpod_controller.engine.ranking import Ranking
from dagpod_controller.engine.slots import Admit, Limit, Need, Needs, Refusal
from dagpod_controller.operator.cache import Cache
from dagpod_controller.operator.settings import Settings


class Resource(NamedTuple):
    limit: Limit
    scope: Key = Key("", "")
    name: str = ""


class _Rank(NamedTuple):
    """The lowest goes first.

    Between equal priorities that is the run that holds least, which makes it fair.
    """

    namespace_share: int
    negative_priority: int
    run_share: int
    arrival: int
    need: Need


_PODS = Resource(Limit.PODS)


def resource_of(need: Need, run: Key, dag_name: str) -> Resource:
    match need.limit:
        case Limit.PODS:
            return _PODS
        case Limit.PENDING_PODS:
            return Resource(need.limit, Key(run.namespace, ""))
        case Limit.POOL:
            return Resource(need.limit, Key(run.namespace, need.name))
        case Limit.RUNS | Limit.TASK:
            return Resource(need.limit, Key(run.namespace, dag_name), need.name)
        case Limit.RUN | Limit.FAN_OUT:
            return Resource(need.limit, run, need.name)


def usage_of(needs: Iterable[Need], run: Key, dag_name: str) -> Counter[Resource]:
    usage: Counter[Resource] = Counter()
    for need, times in Counter(needs).items():
        usage[resource_of(need, run, dag_name)] += need.slots * times
    return usage


class Admission:
    """`wake` asks for a pass over a run whose turn has come."""

    def __init__(self, settings: Settings, cache: Cache, wake: Callable[[Key], None]) -> None:
        self.on_pool_change: Callable[[Key], None] = lambda pool: None
        self._settings = settings
        self._cache = cache
        self._wake = wake
        self._used: Counter[Resource] = Counter()
        self._pods_by_namespace: Counter[str] = Counter()
        self._held: dict[Key, Counter[Resource]] = {}
        self._lines: dict[Resource, Ranking[Key, _Rank]] = defaultdict(Ranking)
        self._waits: dict[Key, dict[Resource, _Rank]] = {}
        self._await_resize: dict[Key, set[Resource]] = {}
        """Runs that need more than a pool has at all. They stand in no line, where they would block it."""
        self._arrivals = count()
        cache.subscribe(POOLS, self._pool_changed)
        cache.subscribe(DAGS, lambda key, old, new: self._call_next(Resource(Limit.RUNS, key)))

    def pool_use(self, pool: Key) -> tuple[int, int]:
        """The slots that are held, and the runs that wait."""
        resource = Resource(Limit.POOL, pool)
        return self._used[resource], len(self._waiting_for(resource))

    def decide(self, run: Key, dag_name: str, usage: Counter[Resource], ask: Callable[[Admit], None]) -> None:
        """Lets a run that now uses `usage` ask for more.

        Until it calls `hold`, others see the larger of its old and new use: its write may land or not.
        """
        before, waited = self._held.get(run, Counter()), self._leave_lines(run)
        waits: dict[Resource, _Rank] = {}

        def admit(needs: Needs, priority: int) -> Refusal | None:
            wanted = [(resource_of(need, run, dag_name), need) for need in needs]
            for resource, need in wanted:
                arrival = waited[resource].arrival if resource in waited else next(self._arrivals)
                share = self._pods_by_namespace[run.namespace] + usage[_PODS] - before[_PODS]
                rank = _Rank(share if resource == _PODS else 0, -priority, usage[resource], arrival, need)
                used = self._used[resource] - before[resource] + usage[resource]
                # The run's own, better instance that waits here keeps its place too.
                if (
                    resource in waits
                    or not self._has_room(resource, rank, used)
                    or self._is_behind(resource, rank)
                ):
                    if need.slots > (self._size(resource, rank) or 0):
                        self._await_resize.setdefault(run, set()).add(resource)
                        self._show(resource)
                    else:
                        waits.setdefault(resource, rank)
                    return self._refusal(resource, rank)
            for resource, need in wanted:
                usage[resource] += need.slots
                waited.pop(resource, None)
            return None

        left = list(waited)
        ask(admit)
        self._set_held(run, before | usage)
        for resource, rank in waits.items():
            self._waits.setdefault(run, {})[resource] = rank
            self._lines[resource].set(run, rank)
        for resource in {*left, *waits}:
            self._call_next(resource, unless=run)

    def hold(self, run: Key, usage: Counter[Resource]) -> None:
        """States all that the run holds, now that its status is recorded."""
        freed = self._held.get(run, Counter()) - usage
        self._set_held(run, usage)
        for resource in freed:
            self._call_next(resource)

    def withdraw(self, run: Key) -> None:
        """A run that is gone, or that cannot be written, must not hold up those behind it."""
        for resource in self._leave_lines(run):
            self._call_next(resource)

    def _pool_changed(self, key: Key, old: Json | None, new: Json | None) -> None:
        if (old and old["spec"]) != (new and new["spec"]):
            for run in self._waiting_for(Resource(Limit.POOL, key)):
                self._wake(run)

    def _waiting_for(self, resource: Resource) -> set[Key]:
        return {
            run
            for run, awaited in chain(self._waits.items(), self._await_resize.items())
            if resource in awaited
        }

    def _show(self, resource: Resource) -> None:
        if resource.limit == Limit.POOL:
            self.on_pool_change(resource.scope)

    def _set_held(self, run: Key, usage: Counter[Resource]) -> None:
        change = Counter(usage)
        change.subtract(self._held.pop(run, {}))
        if usage:
            self._held[run] = usage
        for resource, slots in change.items():
            self._used[resource] += slots
            if not self._used[resource]:
                del self._used[resource]
            if slots:
                self._show(resource)
        self._pods_by_namespace[run.namespace] += change[_PODS]
        if not self._pods_by_namespace[run.namespace]:
            del self._pods_by_namespace[run.namespace]

    def _leave_lines(self, run: Key) -> dict[Resource, _Rank]:
        for resource in self._await_resize.pop(run, ()):
            self._show(resource)
        waits = self._waits.pop(run, {})
        for resource in waits:
            self._lines[resource].set(run, None)
            if not self._lines[resource]:
                del self._lines[resource]
        return waits

    def _first(self, resource: Resource) -> tuple[_Rank, Key] | None:
        return self._lines[resource].first() if resource in self._lines else None

    def _is_behind(self, resource: Resource, rank: _Rank) -> bool:
        first = self._first(resource)
        return first is not None and first[0] < rank

    def _call_next(self, resource: Resource, unless: Key | None = None) -> None:
        self._show(resource)
        if (
            (first := self._first(resource))
            and first[1] != unless
            and self._has_room(resource, first[0], self._used[resource])
        ):
            self._wake(first[1])

    def _has_room(self, resource: Resource, rank: _Rank, used: int) -> bool:
        return used + rank.need.slots <= (self._size(resource, rank) or 0)

    def _size(self, resource: Resource, rank: _Rank) -> int | None:
        """None for a pool that does not exist."""
        match resource.limit:
            case Limit.POOL:
                pool = self._cache.get(POOLS, resource.scope)
                return int(pool["spec"]["slots"]) if pool else None
            case Limit.RUNS:
                dag = self._cache.get(DAGS, resource.scope)
                return int(dag["spec"].get("maxActiveRuns", MAX_ACTIVE_RUNS)) if dag else rank.need.size
            case Limit.PODS:
                reserve = self._settings.max_active_pods // 10
                return self._settings.max_active_pods - (reserve if rank.namespace_share >= reserve else 0)
            case Limit.PENDING_PODS:
                return self._settings.max_pending_pods
            case _:
                return rank.need.size

    def _refusal(self, resource: Resource, rank: _Rank) -> Refusal:
        need, size = rank.need, self._size(resource, rank)
        if need.limit != Limit.POOL:
            return Refusal("WaitingForSlot", f"waiting for a slot: {need.limit} is {size}")
        if size is None:
            return Refusal("PoolNotFound", f"waiting for the DagPool {need.name!r}, which does not exist")
        if need.slots > size:
            message = f"the DagPool {need.name!r} has slots: {size}, and the task needs {need.slots}"
            return Refusal("PoolTooSmall", message)
        return Refusal("WaitingForSlot", f"waiting for a slot of the DagPool {need.name!r}")
