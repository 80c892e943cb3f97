"""The immutable definitions that runs follow."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.cluster.interface import DAGS, REVISIONS, AlreadyExists, Key, NotFound
from dagpod_controller.cluster.revisions import load_revision, revision_of
from dagpod_controller.engine.checks import parse_dag
from dagpod_controller.engine.plan import Plan
from dagpod_controller.operator.recent import Recent
from dagpod_controller.operator.shared import Shared

_REMEMBERED = 32
_SURELY_KEPT = timedelta(minutes=2)
"""A revision that no run refers to is swept only after longer than this."""


class NoDefinition(Exception):
    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


class Pinned(NamedTuple):
    revision: str
    plan: Plan


@dataclass
class _Edition:
    """One generation of one Dag."""

    revision: Json
    plan: Plan
    stored_at: datetime | None = None


class Revisions:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._editions: Recent[tuple[str, int], _Edition | str] = Recent(_REMEMBERED)
        self._plans: Recent[Key, Plan] = Recent(_REMEMBERED)

    async def pin(self, dag: Key) -> Pinned:
        """The Dag as it is now. It is read afresh, since a run often follows an edit faster than a watch."""
        try:
            body = await self._shared.fresh.get(DAGS, dag)
        except NotFound:
            raise NoDefinition("DagNotFound", f"the Dag {dag.name!r} does not exist") from None
        key = (body["metadata"]["uid"], body["metadata"]["generation"])
        edition = self._editions.get(key) or self._editions.put(key, _read(dag, body))
        if isinstance(edition, str):
            raise NoDefinition("DagNotReady", f"the Dag {dag.name!r} is not ready: {edition}")
        now = self._shared.clock()
        if edition.stored_at is None or abs(now - edition.stored_at) > _SURELY_KEPT:
            with suppress(AlreadyExists):
                await self._shared.cluster.create(REVISIONS, edition.revision)
            edition.stored_at = now
        name = edition.revision["metadata"]["name"]
        return Pinned(name, self._plans.put(Key(dag.namespace, name), edition.plan))

    async def plan_of(self, run: Json, revision: str) -> Plan:
        key = Key(run["metadata"]["namespace"], revision)
        return self._plans.get(key) or self._plans.put(key, Plan(await self._find(run, key)))

    async def _find(self, run: Json, key: Key) -> DagSpec:
        with suppress(NotFound):
            return await load_revision(self._shared.cluster, *key)
        with suppress(NoDefinition):
            pinned = await self.pin(Key(key.namespace, run["spec"]["dagName"]))
            if pinned.revision == key.name:
                return pinned.plan.spec
        if spec := await (await self._shared.store_of(run)).archive.definition(key.name):
            return spec
        raise NoDefinition("RevisionNotFound", f"the ControllerRevision {key.name!r} of this run was deleted")


def _read(key: Key, body: Json) -> _Edition | str:
    """Or else the first thing that is wrong with it."""
    dag, problems = parse_dag(body)
    if dag is None or problems:
        return str(problems[0])
    return _Edition(revision_of(key, dag.spec, dag.metadata.generation), Plan(dag.spec))
