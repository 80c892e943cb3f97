"""Reads that are as new as the moment they are asked for, shared among all who ask at about the same time."""

import asyncio

from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import Cluster, Key, Kind

_Object = tuple[Kind, Key]


class FreshReads:
    """A read that is under way may be older than the question, so a caller joins the one that follows it."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._under_way: dict[_Object, asyncio.Task[Json]] = {}
        self._next: dict[_Object, asyncio.Task[Json]] = {}

    async def get(self, kind: Kind, key: Key) -> Json:
        if (kind, key) not in self._next:
            read = self._next[kind, key] = asyncio.create_task(self._read((kind, key)))
            read.add_done_callback(_drop_error)
        return await asyncio.shield(self._next[kind, key])

    async def _read(self, which: _Object) -> Json:
        if earlier := self._under_way.get(which):
            await asyncio.wait([earlier])
        self._under_way[which] = self._next.pop(which)
        try:
            return await self._cluster.get(*which)
        finally:
            del self._under_way[which]


def _drop_error(read: asyncio.Task[Json]) -> None:
    """Every caller may have been cancelled, and asyncio would log an error that nobody took."""
    if not read.cancelled():
        read.exception()
