"""/healthz, /readyz and /metrics. They answer from the start, also on a standby."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from aiohttp import web
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from dagpod_controller.operator.controller import Controller
from dagpod_controller.operator.metrics import Metrics

_ROUNDS_OF_A_DEAD_WATCH = 6
"""The watches mend themselves sooner than this. If they have not, a restart will."""


@asynccontextmanager
async def serving_health(controller: Controller, metrics: Metrics) -> AsyncIterator[None]:
    async def handle(request: web.BaseRequest) -> web.Response:
        match request.path:
            case "/metrics":
                return web.Response(
                    body=metrics.exposition(), headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4}
                )
            case "/healthz" if controller.resync.rounds_with_misses >= _ROUNDS_OF_A_DEAD_WATCH:
                return web.Response(status=503, text="the watches keep missing changes\n")
            case "/readyz" if not controller.ready.is_set():
                return web.Response(status=503, text="waiting for the Lease, or reading the cluster\n")
            case "/healthz" | "/readyz":
                return web.Response(text="ok\n")
        return web.Response(status=404)

    settings = controller.shared.settings
    runner = web.ServerRunner(web.Server(handle, access_log=None), shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, settings.bind_address, settings.metrics_port).start()
        yield
    finally:
        await runner.cleanup()
