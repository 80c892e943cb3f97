"""The client."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal

from dagpod_controller.api.base import Json
from dagpod_controller.client.attempts import Attempts
from dagpod_controller.client.audit import Audit
from dagpod_controller.client.backfills import Backfills
from dagpod_controller.client.connections import Connections
from dagpod_controller.client.dags import Dags
from dagpod_controller.client.interventions import Interventions
from dagpod_controller.client.reader import NoReader
from dagpod_controller.client.runs import Runs
from dagpod_controller.client.session import Session, winning_races
from dagpod_controller.client.variables import Variables
from dagpod_controller.cluster.interface import CUSTOM_KINDS, DAGS, KINDS, POOLS, Cluster
from dagpod_controller.store.assets import AssetLog
from dagpod_controller.store.audit import CHANGE_ANNOTATION

Applied = Literal["created", "configured", "unchanged"]


class Client:
    """One user in one namespace. It is cheap to make and needs no closing.

    It has exactly the rights of `cluster`'s credentials. Every failure is a ClusterError whose text is for
    people. Resources are plain JSON, as the API server sends them.
    """

    def __init__(
        self,
        cluster: Cluster,
        namespace: str,
        *,
        actor: str | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        """`actor` signs changes. Absent: the API server is asked who the user is, before the first change."""
        self.cluster = cluster
        self.namespace = namespace
        self._session = session = Session(cluster, namespace, actor, clock)
        self.dags = Dags(session)
        self.runs = Runs(session, self.dags)
        self.attempts = Attempts(session, self.runs)
        self.interventions = Interventions(session, self.dags, self.runs)
        self.backfills = Backfills(session, self.dags, self.runs)
        self.audit = Audit(session)
        self.variables = Variables(session, self.audit)
        self.connections = Connections(session, self.audit)

    def in_namespace(self, namespace: str) -> "Client":
        if namespace == self.namespace:
            return self
        return Client(self.cluster, namespace, actor=self._session.known_actor, clock=self._session.clock)

    async def actor(self) -> str:
        return await self._session.actor()

    async def apply(self, body: Json, *, create_suspended: bool = False) -> Applied:
        """Server-side apply, in the body's own namespace if it states one.

        A Dag that does not state `suspend` stays as paused as it is.
        """
        kind = KINDS[body["kind"]]
        session = self.in_namespace(body["metadata"].get("namespace") or self.namespace)._session
        metadata = body["metadata"] | {"namespace": session.namespace}
        if kind in CUSTOM_KINDS:
            metadata["annotations"] = metadata.get("annotations", {}) | await self._session.signature()
        if not metadata.get("name"):
            await self.cluster.create(kind, body | {"metadata": metadata})
            return "created"

        async def apply() -> Applied:
            old, new = await session.find(kind, metadata["name"]), body | {"metadata": metadata}
            if kind == DAGS and (old["spec"].get("suspend") if old else create_suspended):
                guard = {"resourceVersion": old["metadata"]["resourceVersion"]} if old else {}
                new |= {"metadata": metadata | guard, "spec": {"suspend": True} | body["spec"]}
            applied = await self.cluster.apply(kind, new)
            return (
                "created"
                if old is None
                else "unchanged"
                if _stated(old) == _stated(applied)
                else "configured"
            )

        return await winning_races(apply)

    async def pools(self, *, everywhere: bool = False) -> list[Json]:
        return await self._session.all(POOLS, everywhere=everywhere)

    async def assets(self) -> list[AssetLog]:
        """Those that have been updated, each with its latest updates."""
        try:
            return [AssetLog.model_validate(log) for log in await self._session.reader.json("assets")]
        except NoReader:
            return []

    async def check_history(self) -> None:
        """Raises what reading a log would, if anything is in the way."""
        await self._session.reader.read("run", name="-")


def _stated(body: Json) -> Json:
    metadata = body["metadata"]
    annotations = metadata.get("annotations", {}) | {CHANGE_ANNOTATION: None}
    return body | {"status": None, "metadata": (metadata.get("labels"), annotations)}
