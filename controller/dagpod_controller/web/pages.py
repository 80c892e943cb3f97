"""The one HTML page behind every view's address, and the files that it loads."""

import hashlib
import html
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from string import Template
from typing import NamedTuple

from aiohttp import web
from yarl import URL

from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import ClusterError, Unauthorized
from dagpod_controller.web.access import ACCESS, client_for, remember
from dagpod_controller.web.bundle import bundle
from dagpod_controller.web.exchange import to_json
from dagpod_controller.web.head_start import first_reads, head_start

routes = web.RouteTableDef()

_FOLDER = Path(__file__).with_name("static")
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_WORKER_MODULES = ("graph/layout.js", "vendor/d3-dag.js")
_LIBRARIES = ("lib/ui.js", "vendor/preact.js", "vendor/hooks.js", "vendor/htm.js")


class _Site(NamedTuple):
    files: dict[str, bytes]
    """By path. A path holds the digest of all files, so browsers can keep them for good."""
    page: Template


@cache
def _site() -> _Site:
    paths = sorted(path for path in _FOLDER.rglob("*") if path.suffix in _TYPES)
    files = {path.relative_to(_FOLDER).as_posix(): path.read_bytes() for path in paths}
    files["style.css"] = b"\n".join(files.pop(name) for name in list(files) if name.endswith(".css"))
    own = [name for name in files if name.endswith(".js") and name not in _WORKER_MODULES + _LIBRARIES]
    files["main.js"] = bundle({name: files.pop(name).decode() for name in own}).encode()
    static = "/static/" + hashlib.sha256(b"".join(files.values())).hexdigest()[:12]
    # Naming every module spares the browser one round trip for each level of imports.
    links = [f'<link rel="modulepreload" href="{static}/{name}" />' for name in _LIBRARIES]
    page = Template((_FOLDER / "index.html").read_text()).safe_substitute(
        static=static, links="\n    ".join(links)
    )
    return _Site({f"{static}/{name}": data for name, data in files.items()}, Template(page))


@routes.get("/static/{name:.+}")
async def static_file(request: web.Request) -> web.Response:
    if (data := _site().files.get(request.path)) is None:
        raise web.HTTPNotFound
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return web.Response(
        body=data, content_type=_TYPES[Path(request.path).suffix], charset="utf-8", headers=headers
    )


def _page(known: Json, reads: Iterable[URL] = (), status: int = 200) -> web.Response:
    links = (f'<link rel="preload" as="fetch" crossorigin href="{html.escape(str(url))}" />' for url in reads)
    text = _site().page.substitute(head_start=html.escape(to_json(known).decode()), reads="".join(links))
    return web.Response(text=text, content_type="text/html", status=status)


@routes.get("/")
@routes.get("/ns/{namespace}{view:.*}")
async def page(request: web.Request) -> web.Response:
    """For somebody who is not signed in, it shows how to."""
    try:
        if (token := request.query.get("token")) and request.app[ACCESS].sign_in == "link":
            client_for(request, token)
            address = str(request.rel_url.without_query_params("token"))
            redirect = web.Response(status=303, headers={"Location": address})
            remember(request, redirect, token)
            return redirect
        return _page(await head_start(request), first_reads(request))
    except Unauthorized:
        return _page({}, status=401)
    except (ClusterError, TimeoutError):
        return _page({})  # It asks again, and shows what is wrong.
