"""Keeps the status of a large run small while it is active.

The API server's work for a write follows the size of the whole object, and etcd keeps every copy, so a status
that named each of n tasks would cost n² over the run. Tasks whose entries differ only in their times are
therefore listed once, as ranges of positions in the Dag. A finished run's status has every entry again.
"""

from collections.abc import Mapping

from dagpod.indexes import members, parse_indexes
from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.run_status import FINISHED, Fold, Phase, RunStatus, TaskStatus

LARGEST_UNFOLDED = 200

_Likeness = tuple[object, ...]


def unfold(status: Json, spec: DagSpec) -> Json:
    """The status with an entry for each task. One that was folded has the earliest times of its like."""
    whole = status | {part: dict(status.get(part, {})) for part in ("tasks", "cleared")}
    for fold in whole.pop("folded", []):
        ids = (spec.tasks[position].id for position in members(parse_indexes(fold["tasks"])))
        whole["cleared" if fold.get("cleared") else "tasks"].update(dict.fromkeys(ids, fold["state"]))
    return whole


def _likeness(entry: TaskStatus) -> _Likeness | None:
    """None for an entry that is worth seeing by itself."""
    at_rest = entry.phase in FINISHED or (entry.phase == Phase.QUEUED and not entry.start_time)
    if not at_rest or entry.phase == Phase.FAILED or entry.pod_name or entry.mapped or entry.skips:
        return None
    counts = (entry.attempts, entry.extra_attempts, entry.failures, entry.disruptions)
    return (entry.phase, entry.reason, entry.message, entry.exit_code, entry.start_time is None, *counts)


class _Part:
    """`status.tasks` or `status.cleared`, folded. Only the entries that changed are looked at."""

    def __init__(self, positions: Mapping[str, int], *, cleared: bool) -> None:
        self.plain: dict[str, TaskStatus] = {}
        self.folds: dict[_Likeness, Fold] = {}
        self._positions = positions
        self._cleared = cleared
        self._seen: Mapping[str, TaskStatus] = {}

    def update(self, entries: Mapping[str, TaskStatus]) -> None:
        seen, self._seen = self._seen, entries
        changed = [id for id, entry in entries.items() if seen.get(id) is not entry]
        if len(seen) + sum(id not in seen for id in changed) != len(entries):
            changed += seen.keys() - entries.keys()
        for id in changed:
            if id in seen and self.plain.pop(id, None) is None:
                self._take_out(id, seen[id])
            if id in entries:
                self._put_in(id, entries[id])

    def _take_out(self, id: str, entry: TaskStatus) -> None:
        likeness = _likeness(entry)
        assert likeness
        fold = self.folds.pop(likeness)
        if rest := fold.tasks & ~(1 << self._positions[id]):
            self.folds[likeness] = fold.model_copy(update={"tasks": rest})

    def _put_in(self, id: str, entry: TaskStatus) -> None:
        if id not in self._positions or (likeness := _likeness(entry)) is None:
            self.plain[id] = entry
            return
        fold = self.folds.get(likeness) or Fold(tasks=0, state=entry, cleared=self._cleared)
        earlier = entry.end_time and fold.state.end_time and entry.end_time < fold.state.end_time
        state = entry if earlier else fold.state
        self.folds[likeness] = fold.model_copy(
            update={"tasks": fold.tasks | 1 << self._positions[id], "state": state}
        )


class Folder:
    """Folds one status after another of a run that follows `spec`."""

    def __init__(self, spec: DagSpec) -> None:
        self._large = len(spec.tasks) > LARGEST_UNFOLDED
        positions = {task.id: position for position, task in enumerate(spec.tasks)} if self._large else {}
        self._tasks = _Part(positions, cleared=False)
        self._cleared = _Part(positions, cleared=True)

    def fold(self, status: RunStatus) -> RunStatus:
        if not self._large or status.phase in FINISHED:
            return status
        self._tasks.update(status.tasks)
        self._cleared.update(status.cleared)
        folded = [*self._tasks.folds.values(), *self._cleared.folds.values()]
        return status.model_copy(
            update={"tasks": dict(self._tasks.plain), "cleared": dict(self._cleared.plain), "folded": folded}
        )
