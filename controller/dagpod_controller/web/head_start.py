"""What comes with the page, so that its data is on the way while the browser reads the scripts."""

import asyncio
import re

from aiohttp import web
from yarl import URL

from dagpod_controller.api.base import Json
from dagpod_controller.web.access import client_of
from dagpod_controller.web.exchange import IN_NAMESPACE
from dagpod_controller.web.routes.changes import versions_of
from dagpod_controller.web.routes.session import session_of

_PATIENCE_SECONDS = 5
_NAME = re.compile(r"[a-z0-9][-a-z0-9.]*")


async def head_start(request: web.Request) -> Json:
    """Who is signed in, and where the namespace's changes begin. Nothing that is read later is older."""
    client = client_of(request)
    async with asyncio.timeout(_PATIENCE_SECONDS):
        session, versions = await asyncio.gather(session_of(request, client), versions_of(client))
    return {"session": session, "namespace": client.namespace, "versions": versions}


def first_reads(request: web.Request) -> list[URL]:
    """What the views that can be large begin with, exactly as their scripts ask for it."""
    if "after" in request.query:
        return []
    api = URL(IN_NAMESPACE.format(namespace=client_of(request).namespace))
    match request.rel_url.parts[3:]:
        case ["dags"]:
            return [api / "dags"]
        case ["dags", dag] | ["dags", dag, "grid" | "durations"] if _NAME.fullmatch(dag):
            query = {"limit": limit} if (limit := request.query.get("limit", "")).isdecimal() else {}
            return [api / "dags" / dag, (api / "dags" / dag / "grid").with_query(query)]
        case ["dags", dag, "graph" | "gantt"] if _NAME.fullmatch(dag):
            return [api / "dags" / dag, (api / "runs").with_query(dag=dag)]
    return []
