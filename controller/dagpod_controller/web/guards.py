"""What every request and every answer passes through."""

import re
from collections.abc import Iterable

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from dagpod_controller.client.errors import refusing_invalid
from dagpod_controller.cluster.interface import (
    AlreadyExists,
    ClusterError,
    Conflict,
    Forbidden,
    NotFound,
    Unauthorized,
    Unavailable,
)
from dagpod_controller.web.access import ACCESS
from dagpod_controller.web.exchange import answer

HEALTH_PATH = "/healthz"
CSRF_HEADER = "X-Dagpod-Request"

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_STATUSES = {
    Unauthorized: 401,
    Forbidden: 403,
    NotFound: 404,
    AlreadyExists: 409,
    Conflict: 409,
    Unavailable: 503,
}
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")


@web.middleware
async def answer_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        with refusing_invalid():
            return await handler(request)
    except web.HTTPClientError as error:
        return answer({"error": error.text}, status=error.status)
    except ClusterError as error:
        if request.writer.output_size:
            raise  # A download has begun. Only a broken connection tells the browser that it is not whole.
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 400)
        return answer({"error": str(error), "signIn": request.app[ACCESS].sign_in}, status=status)


def _without_port(host: str) -> str:
    return re.sub(r":[0-9]{1,5}$", "", host).lower()


def known_hosts(hosts: Iterable[str]) -> Middleware:
    """Refuses other names, so that a stranger's site cannot point its own at this server and read from it."""
    allowed = {_without_port(host) for host in (*_LOOPBACK, *hosts)}

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        # The kubelet's probes name the pod by its address.
        if request.path != HEALTH_PATH and (host := _without_port(request.host)) not in allowed:
            raise web.HTTPMisdirectedRequest(text=f"{host!r} is not among the UI's allowed hosts")
        return await handler(request)

    return check


@web.middleware
async def same_origin(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Another site's page can send the user's cookies, but can neither hide its origin nor add a header."""
    origin = request.headers.get("Origin")
    if origin is not None and origin.partition("://")[2].lower() != request.host.lower():
        raise web.HTTPForbidden(text=f"a page of {origin!r} may not call the UI at {request.host!r}")
    if request.method not in ("GET", "HEAD") and CSRF_HEADER not in request.headers:
        raise web.HTTPForbidden(text=f"a change needs the header {CSRF_HEADER}")
    return await handler(request)
