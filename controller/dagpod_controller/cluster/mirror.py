"""A watch that never ends."""

import asyncio
from collections.abc import AsyncIterator, Callable

from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import Change, Cluster, Expired, Kind, Unavailable

_PAUSE = 0.25


async def mirror(
    cluster: Cluster, kind: Kind, namespace: str | None, *, on_listed: Callable[[], None] = lambda: None
) -> AsyncIterator[Change]:
    """Every object, then every change. After a break it lists again, and tells what vanished meanwhile."""
    known: dict[str, Json] = {}
    while True:
        try:
            items, version = await cluster.list(kind, namespace)
            before, known = known, {body["metadata"]["uid"]: body for body in items}
            for uid, body in before.items():
                if uid not in known:
                    yield Change("DELETED", body)
            for uid, body in known.items():
                yield Change("MODIFIED" if uid in before else "ADDED", body)
            on_listed()
            async for change in cluster.watch(kind, namespace, version):
                known[uid := change.body["metadata"]["uid"]] = change.body
                if change.type == "DELETED":
                    del known[uid]
                yield change
        except (Expired, Unavailable):
            await asyncio.sleep(_PAUSE)
