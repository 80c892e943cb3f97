"""Puts the UI's routes and guards together, and listens."""

import secrets
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import asynccontextmanager

from aiohttp import web

from dagpod_controller.client import Client
from dagpod_controller.web import exchange, guards, pages
from dagpod_controller.web.access import ACCESS, LONGEST_TOKEN, Access, LinkSignIn
from dagpod_controller.web.routes import changes, dags, logs, namespace, runs, session, settings, tasks
from dagpod_controller.web.routes.dags import FINDINGS, Finding

_SHUTDOWN_SECONDS = 1


async def _health(_: web.Request) -> web.Response:
    return web.Response(text="ok\n")


def build_app(
    access: Access,
    *,
    hosts: Iterable[str] = (),
    open_routes: Iterable[web.RouteDef] = (),
    findings: Callable[[], Sequence[Finding]] | None = None,
) -> web.Application:
    """`hosts` are allowed besides loopback's names. `open_routes` need no sign-in."""
    app = web.Application(middlewares=[guards.answer_errors, guards.known_hosts(hosts), guards.same_origin])
    if access.sign_in != "link":  # On loopback, compressing takes longer than sending.
        app.middlewares.append(exchange.compress)
    app[ACCESS] = access
    app[FINDINGS] = findings
    app.on_response_prepare.append(guards.add_headers)
    app.add_routes([web.get(guards.HEALTH_PATH, _health), *open_routes])
    for module in (pages, session, changes, dags, runs, tasks, logs, namespace, settings):
        app.add_routes(module.routes)
    return app


@asynccontextmanager
async def serve(app: web.Application, host: str, port: int) -> AsyncIterator[int]:
    """Listens until the block ends, and gives the port. It logs no requests: they can hold a token."""
    runner = web.AppRunner(
        app,
        access_log=None,
        handler_cancellation=True,
        shutdown_timeout=_SHUTDOWN_SECONDS,
        max_field_size=4 * LONGEST_TOKEN,
    )
    await runner.setup()
    try:
        await web.TCPSite(runner, host, port).start()
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()


@asynccontextmanager
async def serve_locally(
    client: Client,
    port: int,
    *,
    routes: Iterable[web.RouteDef] = (),
    findings: Callable[[], Sequence[Finding]] | None = None,
    token: str | None = None,
) -> AsyncIterator[str]:
    """Serves on loopback as `client`'s user, and gives the address that signs a browser in.

    `routes` need no sign-in. `findings` gives the errors of Dag files that could not be applied.
    With the `token` of an earlier start, the pages that are still open carry on.
    """
    token = token or secrets.token_urlsafe(24)
    app = build_app(LinkSignIn(client, token), open_routes=routes, findings=findings)
    async with serve(app, "127.0.0.1", port) as bound:
        yield f"http://127.0.0.1:{bound}/?token={token}"
