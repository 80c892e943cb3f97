"""The reader: the server through which the CLI and the web UI read the store."""

import asyncio
from collections import defaultdict

from aiohttp import web

from dagpod_controller.cluster.interface import ClusterError
from dagpod_controller.operator.identity import Identity
from dagpod_controller.operator.reader_keys import ReaderKeys
from dagpod_controller.operator.reader_routes import ROUTES, BadQuestion, Question
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.errors import StoreError
from dagpod_controller.store.reader_protocol import ANSWER_HEADER, KEY_HEADER

_AT_ONCE = 4
"""For each namespace, so that none can take the store's threads or the controller's memory."""
_HEADERS = {ANSWER_HEADER: "1", "X-Content-Type-Options": "nosniff"}


def _refusal(status: int, text: str) -> web.Response:
    return web.Response(status=status, text=text, headers=_HEADERS)


class ReaderApi:
    def __init__(self, shared: Shared, identity: Identity) -> None:
        self._shared = shared
        self._keys = ReaderKeys(shared, identity)
        self._turns: dict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(_AT_ONCE))

    async def run(self) -> None:
        settings = self._shared.settings
        runner = web.ServerRunner(web.Server(self._handle, access_log=None), shutdown_timeout=0.1)
        await runner.setup()
        try:
            await web.TCPSite(runner, settings.bind_address, settings.reader_port).start()
            await self._keys.run(port=runner.addresses[0][1])
        finally:
            await runner.cleanup()

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        try:
            return await self._answer(request)
        except BadQuestion as error:
            return _refusal(400, str(error))
        except (ClusterError, StoreError) as error:
            return _refusal(503, str(error))

    async def _answer(self, request: web.BaseRequest) -> web.Response:
        if (opened := await self._keys.opens(request.headers.get(KEY_HEADER, ""))) is None:
            return _refusal(401, "the controller does not take the key in the Secret dagpod-reader")
        if request.method != "GET" or request.path not in ROUTES:
            return _refusal(400, "this controller has no such route: is it older than the client?")
        namespace, uid = opened
        question = Question(namespace, self._shared.store.namespace(uid), self._shared.cache, request.query)
        async with self._turns[namespace]:
            body = await ROUTES[request.path](question)
        if body is None:
            return _refusal(404, "the store has no such thing")
        # The API server's proxy rewrites what it takes for HTML.
        return web.Response(body=body, content_type="application/octet-stream", headers=_HEADERS)
