"""The one HTML page behind every view's address, and the files that it loads."""

import hashlib
from functools import cache
from pathlib import Path
from string import Template
from typing import NamedTuple

from aiohttp import web

from dagpod_controller.cluster.interface import Unauthorized
from dagpod_controller.web.access import ACCESS, client_for, client_of, remember

routes = web.RouteTableDef()

_FOLDER = Path(__file__).with_name("static")
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_WORKER_MODULES = ("graph/layout.js", "vendor/d3-dag.js")


class _Site(NamedTuple):
    files: dict[str, bytes]
    """By path. A path holds the digest of all files, so browsers can keep them for good."""
    page: str


@cache
def _site() -> _Site:
    paths = sorted(path for path in _FOLDER.rglob("*") if path.suffix in _TYPES)
    files = {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in paths}
    files["style.css"] = b"\n".join(files.pop(name) for name in list(files) if name.endswith(".css"))
    static = "/static/" + hashlib.sha256(b"".join(files.values())).hexdigest()[:12]
    # Naming every module spares the browser one round trip for each level of imports.
    links = [
        f'<link rel="modulepreload" href="{static}/{name}" />'
        for name in files
        if name.endswith(".js") and name not in _WORKER_MODULES
    ]
    page = Template((_FOLDER / "index.html").read_text()).substitute(
        static=static, links="\n    ".join(links)
    )
    return _Site({f"{static}/{name}": data for name, data in files.items()}, page)


@routes.get("/static/{name:.+}")
async def static_file(request: web.Request) -> web.Response:
    if (data := _site().files.get(request.path)) is None:
        raise web.HTTPNotFound
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return web.Response(
        body=data, content_type=_TYPES[Path(request.path).suffix], charset="utf-8", headers=headers
    )


@routes.get("/")
@routes.get("/ns/{view:.*}")
async def page(request: web.Request) -> web.Response:
    """It holds no data. For somebody who is not signed in, it shows how to."""
    try:
        if (token := request.query.get("token")) and request.app[ACCESS].sign_in == "link":
            client_for(request, token)
            address = str(request.rel_url.without_query_params("token"))
            redirect = web.Response(status=303, headers={"Location": address})
            remember(request, redirect, token)
            return redirect
        client_of(request)
    except Unauthorized:
        return web.Response(text=_site().page, content_type="text/html", status=401)
    return web.Response(text=_site().page, content_type="text/html")
