"""Looking up runs other than one's own, in the cluster and in the archive.

A run leaves the cluster only after it is archived, so looking in that order finds every one. An archive that
cannot be reached raises: that means wait, and never that there is no such run.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime

from dagpod_controller.api.base import Json
from dagpod_controller.api.run import DagRun
from dagpod_controller.api.run_status import Phase
from dagpod_controller.api.scalars import parse_moment
from dagpod_controller.cluster.interface import DAGS, RUNS, Key, NotFound, key_of, version_of
from dagpod_controller.operator.live_run import LiveRun
from dagpod_controller.operator.recent import Recent
from dagpod_controller.operator.shared import Shared
from dagpod_controller.operator.waiting import Changes


def without_interventions(run: Json) -> Json:
    """They are read one by one, so that a malformed one cannot make the whole run unreadable."""
    return run | {"spec": run["spec"] | {"interventions": []}}


def _date(body: Json) -> datetime | None:
    stated = body.get("status", {}).get("logicalDate") or body["spec"].get("logicalDate")
    try:
        return parse_moment(stated or body["metadata"]["creationTimestamp"])
    except ValueError:
        return None


def _newest(bodies: Iterable[Json | None]) -> Json | None:
    return max(
        filter(None, bodies),
        key=lambda body: (_date(body), body["metadata"]["creationTimestamp"]),
        default=None,
    )


class OtherRuns:
    def __init__(self, shared: Shared, live: Callable[[Key], LiveRun | None]) -> None:
        self.changes = Changes()
        """By the key of the Dag whose run changed."""
        self._shared = shared
        self._live = live
        self._whole: Recent[tuple[str, str], DagRun] = Recent(64)
        shared.cache.subscribe(RUNS, self._run_changed)

    def dag_named(self, namespace: str, name: str) -> Key | None:
        """By its name, or else by its `dagId`."""
        dags = self._shared.cache.all(DAGS)
        if Key(namespace, name) in dags:
            return Key(namespace, name)
        return next(
            (
                key
                for key, dag in dags.items()
                if key.namespace == namespace and dag["spec"].get("dagId") == name
            ),
            None,
        )

    async def named(self, asker: LiveRun, name: str) -> DagRun | None:
        body = self._shared.cache.get(RUNS, Key(asker.key.namespace, name))
        return await self._read(asker, body or await asker.store.archive.named(name))

    async def at(self, asker: LiveRun, dag: Key, date: datetime) -> DagRun | None:
        """The newest run for that logical date."""
        here = _newest(body for body in self._shared.cache.runs_of(dag).values() if _date(body) == date)
        return await self._read(asker, here or await asker.store.archive.at(dag.name, date))

    async def previous(self, asker: LiveRun, phase: Phase | None = None) -> DagRun | None:
        """The asker's Dag's run with the latest earlier logical date."""
        date = asker.status.logical_date
        assert date
        here = _newest(
            body
            for body in self._shared.cache.runs_of(asker.dag).values()
            if (_date(body) or date) < date and phase in (None, body.get("status", {}).get("phase"))
        )
        archived = await asker.store.archive.before(asker.dag.name, date, phase)
        in_both = here and archived and _date(here) == _date(archived)
        return await self._read(asker, here if in_both else _newest((here, archived)))

    async def _read(self, asker: LiveRun, body: Json | None) -> DagRun | None:
        if body is None:
            return None
        key, metadata = key_of(body), body["metadata"]
        while (live := self._live(key)) and live.resource.metadata.uid == metadata["uid"]:
            if version_of(live.body) >= version_of(self._shared.cache.get(RUNS, key) or live.body):
                return live.resource
            # The watch was faster than the run's own pass, and will not announce this change again.
            await live.observe(lambda machine, now: None)
        version = (metadata["uid"], metadata["resourceVersion"])
        if run := self._whole.get(version):
            return run
        if "tasks" not in body.get("status", {}):  # The cache keeps a settled run without them.
            whole = None
            with suppress(NotFound):
                whole = await self._shared.cluster.get(RUNS, key)
            body = whole or await asker.store.archive.named(key.name) or body
        return self._whole.put(version, DagRun.model_validate(without_interventions(body)))

    def _run_changed(self, key: Key, old: Json | None, new: Json | None) -> None:
        if body := new or old:
            self.changes.announce(Key(key.namespace, body["spec"]["dagName"]))
