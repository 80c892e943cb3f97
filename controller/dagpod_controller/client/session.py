"""One user in one namespace: what the parts of the client share."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from datetime import datetime
from typing import TypeVar

from dagpod_controller.api.base import Json
from dagpod_controller.api.names import ACTOR_ANNOTATION, DAG_LABEL
from dagpod_controller.client.reader import Reader
from dagpod_controller.cluster.api_server import ApiServer
from dagpod_controller.cluster.interface import AlreadyExists, Cluster, Conflict, Key, Kind, NotFound
from dagpod_controller.store.audit import CHANGE_ANNOTATION

T = TypeVar("T")

_TRIES = 30
_ACTOR_LENGTH = 250


async def winning_races(change: Callable[[], Awaitable[T]]) -> T:
    """Repeats a change that reads an object and writes it back, until nobody came in between."""
    for lost in range(_TRIES):
        try:
            return await change()
        except (Conflict, AlreadyExists):
            await asyncio.sleep(random.uniform(0, 0.01 * lost))
    return await change()


class Session:
    def __init__(
        self, cluster: Cluster, namespace: str, actor: str | None, clock: Callable[[], datetime]
    ) -> None:
        self.cluster = cluster
        self.namespace = namespace
        self.clock = clock
        self.reader = Reader(cluster, namespace)
        self.known_actor = actor

    def key(self, name: str) -> Key:
        return Key(self.namespace, name)

    async def find(self, kind: Kind, name: str) -> Json | None:
        try:
            return await self.cluster.get(kind, self.key(name))
        except NotFound:
            return None

    async def all(self, kind: Kind, *, everywhere: bool = False, fields: str = "") -> list[Json]:
        return (await self.cluster.list(kind, None if everywhere else self.namespace, fields=fields)).items

    async def actor(self) -> str:
        """The user's name, as the API server knows them."""
        if self.known_actor is None and isinstance(self.cluster, ApiServer):
            review = await self.cluster.request(
                "POST", "/apis/authentication.k8s.io/v1/selfsubjectreviews", {}
            )
            self.known_actor = review["status"]["userInfo"]["username"]
        return (self.known_actor or "local")[:_ACTOR_LENGTH]

    async def signature(self) -> dict[str, str]:
        """The annotation that tells the audit log whose change this is."""
        return {CHANGE_ANNOTATION: f"{self.clock().isoformat()} {await self.actor()}"}

    async def new_object(self, name: str | None, dag_name: str, prefix: str) -> Json:
        """The start of a run or a backfill. Without a name, the API server makes one from `prefix`."""
        metadata = {
            "namespace": self.namespace,
            "labels": {DAG_LABEL: dag_name},
            "annotations": {ACTOR_ANNOTATION: await self.actor()},
        }
        return {"metadata": metadata | ({"name": name} if name else {"generateName": prefix})}

    async def change_spec(self, kind: Kind, name: str, **fields: object) -> Json:
        patch = {"metadata": {"annotations": await self.signature()}, "spec": fields}
        return await self.cluster.patch(kind, self.key(name), patch)
