"""The way to a namespace's part of the store: its key, from a Secret, and the API server's service proxy."""

import asyncio
import base64
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
import orjson
from yarl import URL

from dagpod_controller.api.names import READER_SECRET
from dagpod_controller.client.errors import ClientError, HistoryUnavailable
from dagpod_controller.cluster.api_server import ApiServer, error_of
from dagpod_controller.cluster.interface import SECRETS, Cluster, Forbidden, Key, NotFound, Unavailable
from dagpod_controller.store.reader_protocol import ANSWER_HEADER, KEY_HEADER, PORT_NAME, SECRET_KEY, Access

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=5, sock_read=60)


class NoReader(HistoryUnavailable):
    """The namespace has no key: the controller has never seen a Dag or a run there."""


def _is_local(cluster: Cluster) -> bool:
    if not isinstance(cluster, ApiServer):
        return True
    return URL(cluster.credentials.server).host in ("127.0.0.1", "::1", "localhost")


class Reader:
    def __init__(self, cluster: Cluster, namespace: str) -> None:
        self._cluster = cluster
        self._namespace = namespace
        self._access: Access | None = None
        self._asking = asyncio.Lock()

    async def read(self, route: str, **parameters: str | int | list[str]) -> bytes | None:
        """None if the store has no such thing."""
        path = str(URL(f"/v1/{route}").with_query(parameters))
        had_access = self._access is not None
        try:
            return await self._read(path)
        except HistoryUnavailable:
            # The key has been replaced, or the reader has moved.
            self._access = None
            if not had_access:
                raise
        return await self._read(path)

    async def json(self, route: str, **parameters: str | int | list[str]) -> Any:
        return orjson.loads(await self.read(route, **parameters) or b"null")

    async def _read(self, path: str) -> bytes | None:
        async with self._asking:
            access = self._access = self._access or await self._ask()
        try:
            async with self._open(access, path) as reply:
                body = await reply.read()
        except (Unavailable, aiohttp.ClientError, TimeoutError) as error:
            raise HistoryUnavailable(f"the controller does not answer: {error}") from error
        if ANSWER_HEADER not in reply.headers:
            refusal = error_of(reply.status, body)
            if reply.status in (401, 403):
                raise refusal
            raise HistoryUnavailable(f"the controller cannot be reached: {refusal}")
        if reply.status in (200, 404):
            return body if reply.status == 200 else None
        raise (ClientError if reply.status == 400 else HistoryUnavailable)(body.decode(errors="replace"))

    async def _ask(self) -> Access:
        key = Key(self._namespace, READER_SECRET)
        try:
            secret = await self._cluster.get(SECRETS, key)
            return Access.model_validate_json(base64.b64decode(secret["data"][SECRET_KEY]))
        except NotFound:
            raise NoReader(
                f"there is no Secret {key}: the controller writes it once it has seen a Dag in that namespace"
            ) from None
        except Forbidden as error:
            raise Forbidden(f"logs and history need the right to get the Secret {key}: {error}") from None
        except (KeyError, ValueError):
            raise HistoryUnavailable(f"the Secret {key} is not as the controller writes it") from None

    @asynccontextmanager
    async def _open(self, access: Access, path: str) -> AsyncIterator[aiohttp.ClientResponse]:
        headers = {KEY_HEADER: access.key}
        if access.service and isinstance(self._cluster, ApiServer):
            service = f"{access.service.namespace}/services/{access.service.name}:{PORT_NAME}"
            proxied = f"/api/v1/namespaces/{service}/proxy{path}"
            async with self._cluster.open("GET", proxied, headers=headers, timeout=_TIMEOUT) as reply:
                yield reply
        elif access.loopback_port and _is_local(self._cluster):
            url = URL(f"http://127.0.0.1:{access.loopback_port}{path}", encoded=True)
            async with aiohttp.request(
                "GET", url, headers=headers, timeout=_TIMEOUT, allow_redirects=False
            ) as reply:
                yield reply
        else:
            raise Unavailable("it listens only on the machine that it runs on")
