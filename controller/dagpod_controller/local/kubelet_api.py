"""The one route of a kubelet that the API server needs for `kubectl logs`."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from aiohttp import web

from dagpod_controller.cluster.api_server import ApiServer
from dagpod_controller.cluster.interface import Key, Kind, NotFound
from dagpod_controller.local.certificates import LOOPBACK
from dagpod_controller.local.node import ProcessNode

NODES = Kind("v1", "Node", "nodes")


@asynccontextmanager
async def serve_logs(node: ProcessNode, cluster: ApiServer, certificates: Path) -> AsyncIterator[None]:
    """Registers the node. Only a client with a certificate of the cluster's own authority is answered."""

    async def container_logs(request: web.Request) -> web.StreamResponse:
        namespace, pod, container = (request.match_info[part] for part in ("namespace", "pod", "container"))
        follow, timestamps = (request.query.get(flag) == "true" for flag in ("follow", "timestamps"))
        tail = int(request.query["tailLines"]) if "tailLines" in request.query else None
        try:
            chunks = node.read_log(Key(namespace, pod), container, follow, timestamps, tail)
        except NotFound as error:
            raise web.HTTPNotFound(text=str(error)) from None
        response = web.StreamResponse(headers={"Content-Type": "text/plain"})
        with suppress(ConnectionError):
            await response.prepare(request)
            async for chunk in chunks:
                await response.write(chunk)
        return response

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificates / "server.crt", certificates / "server.key")
    tls.load_verify_locations(certificates / "ca.crt")
    tls.verify_mode = ssl.CERT_REQUIRED
    application = web.Application()
    application.router.add_get("/containerLogs/{namespace}/{pod}/{container}", container_logs)
    runner = web.AppRunner(application, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
    await runner.setup()
    try:
        await web.TCPSite(runner, LOOPBACK, 0, ssl_context=tls).start()
        registered = await cluster.apply(NODES, {"metadata": {"name": node.name}})
        status = {
            "addresses": [{"type": "InternalIP", "address": LOOPBACK}],
            "daemonEndpoints": {"kubeletEndpoint": {"Port": runner.addresses[0][1]}},
            "conditions": [{"type": "Ready", "status": "True", "reason": "ProcessNode"}],
        }
        await cluster.patch_status(NODES, Key("", node.name), registered["metadata"]["uid"], status)
        yield
    finally:
        await runner.cleanup()
