"""A socket that tells a page what changes in its namespace, from watches under the user's own rights.

Each message is `{state, changes}`. The first, `live`, means that no later change will be missed: the
watches start from the same cache that the page's lists are then read from. A page that has begun to read
already names the versions to start from.
"""

import asyncio
from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, suppress

from aiohttp import web

from dagpod_controller.api.base import Json
from dagpod_controller.client import Client
from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import (
    BACKFILLS,
    DAGS,
    POOLS,
    RUNS,
    Change,
    ClusterError,
    Forbidden,
    Kind,
)
from dagpod_controller.web import rows
from dagpod_controller.web.access import client_of
from dagpod_controller.web.exchange import IN_NAMESPACE, to_json

routes = web.RouteTableDef()

_ROWS: dict[Kind, Callable[[Json], Json]] = {
    DAGS: rows.dag_row,
    RUNS: rows.run_row,
    BACKFILLS: rows.plain_row,
    POOLS: rows.plain_row,
}
_BATCH_SECONDS = 0.2
_HEARTBEAT_SECONDS = 10


async def versions_of(client: Client) -> dict[str, str]:
    """Where the watch of each kind that the user may read starts, from a list that nothing matches."""

    async def version(kind: Kind) -> str | None:
        with suppress(Forbidden):
            return (await client.cluster.list(kind, client.namespace, fields="metadata.name=-")).version
        return None

    versions = await asyncio.gather(*map(version, _ROWS))
    return {kind.name: version for kind, version in zip(_ROWS, versions, strict=True) if version}


class _Feed:
    """Only an object's latest change waits to be sent, so a slow browser costs no growing memory."""

    def __init__(self, client: Client, socket: web.WebSocketResponse) -> None:
        self._client = client
        self._socket = socket
        self._waiting: dict[tuple[Kind, str], Change] = {}
        self._news = asyncio.Event()

    async def run(self, versions: Mapping[str, str]) -> None:
        if not versions:
            await self._send("refused")
            return
        async with AsyncExitStack() as stack:
            for kind in _ROWS:
                if version := versions.get(kind.name):
                    await stack.enter_async_context(in_background(self._watch(kind, version)))
            await stack.enter_async_context(in_background(self._speak()))
            async for _ in self._socket:
                pass  # The page says nothing. Reading notices that it has gone.

    async def _watch(self, kind: Kind, version: str) -> None:
        async for change in self._client.cluster.watch(kind, self._client.namespace, version):
            self._waiting[kind, change.body["metadata"]["uid"]] = change
            self._news.set()

    async def _speak(self) -> None:
        while True:
            await self._send("live")
            await asyncio.sleep(_BATCH_SECONDS)
            with suppress(TimeoutError):
                async with asyncio.timeout(_HEARTBEAT_SECONDS):
                    await self._news.wait()

    async def _row(self, kind: Kind, change: Change) -> Json:
        has_tasks = kind == RUNS and change.type != "DELETED"
        return _ROWS[kind](await self._client.runs.unfolded(change.body) if has_tasks else change.body)

    async def _send(self, state: str) -> None:
        waiting, self._waiting = self._waiting, {}
        self._news.clear()
        changes = [
            {"kind": kind.name, "row": await self._row(kind, change), "deleted": change.type == "DELETED"}
            for (kind, _), change in waiting.items()
        ]
        await self._socket.send_str(to_json({"state": state, "changes": changes}).decode())


@routes.get(IN_NAMESPACE + "/changes")
async def changes(request: web.Request) -> web.WebSocketResponse:
    client = client_of(request)
    socket = web.WebSocketResponse()
    await socket.prepare(request)
    # Whatever breaks, the page shows that it is not live, connects again and reads what it missed.
    with suppress(ClusterError, ConnectionError):
        await _Feed(client, socket).run(request.query or await versions_of(client))
    return socket
