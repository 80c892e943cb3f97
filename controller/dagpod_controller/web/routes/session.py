"""Signing in and out, and what the user may see and do."""

import asyncio

from aiohttp import web

from dagpod_controller.api.base import Json, Model
from dagpod_controller.api.names import CONNECTIONS_SECRET, VARIABLES
from dagpod_controller.client import Client
from dagpod_controller.cluster.api_server import ApiServer
from dagpod_controller.cluster.interface import (
    BACKFILLS,
    CONFIG_MAPS,
    DAGS,
    NAMESPACES,
    POOLS,
    RUNS,
    SECRETS,
    Forbidden,
    Kind,
)
from dagpod_controller.web.access import ACCESS, client_for, client_of, remember
from dagpod_controller.web.exchange import IN_NAMESPACE, answer, body_of
from dagpod_controller.web.routes.dags import FINDINGS

routes = web.RouteTableDef()

_RIGHTS = {
    "trigger": ("create", RUNS, ""),
    "steer": ("patch", RUNS, ""),
    "pause": ("patch", DAGS, ""),
    "backfill": ("create", BACKFILLS, ""),
    "cancelBackfill": ("patch", BACKFILLS, ""),
    "pools": ("patch", POOLS, ""),
    "variables": ("patch", CONFIG_MAPS, VARIABLES),
    "connections": ("patch", SECRETS, CONNECTIONS_SECRET),
}


class _SignIn(Model):
    token: str


async def session_of(request: web.Request, client: Client) -> Json:
    return {
        "user": await client.actor(),
        "namespace": client.namespace,
        "signIn": request.app[ACCESS].sign_in,
        "watchesFiles": request.app[FINDINGS] is not None,
    }


@routes.get("/api/session")
async def session(request: web.Request) -> web.Response:
    return answer(await session_of(request, client_of(request)))


@routes.post("/api/session")
async def sign_in(request: web.Request) -> web.Response:
    token = (await body_of(request, _SignIn)).token.strip()
    response = answer(await session_of(request, client_for(request, token)))
    remember(request, response, token)
    return response


@routes.delete("/api/session")
async def sign_out(request: web.Request) -> web.Response:
    response = answer({"signIn": request.app[ACCESS].sign_in})
    remember(request, response, "")
    return response


@routes.get("/api/namespaces")
async def namespaces(request: web.Request) -> web.Response:
    """None for a user who may not list them, and who names theirs."""
    try:
        listing = await client_of(request).cluster.list(NAMESPACES, None, metadata_only=True)
    except Forbidden:
        return answer([])
    return answer([namespace["metadata"]["name"] for namespace in listing.items])


@routes.get(IN_NAMESPACE + "/rights")
async def rights(request: web.Request) -> web.Response:
    client = client_of(request)
    allowed = await asyncio.gather(*(_may(client, *right) for right in _RIGHTS.values()))
    return answer(dict(zip(_RIGHTS, allowed, strict=True)))


async def _may(client: Client, verb: str, kind: Kind, name: str) -> bool:
    if not isinstance(client.cluster, ApiServer):
        return True
    attributes = {
        "namespace": client.namespace,
        "verb": verb,
        "group": kind.api_version.rpartition("/")[0],
        "resource": kind.plural,
        "name": name,
    }
    path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews"
    review = await client.cluster.request("POST", path, {"spec": {"resourceAttributes": attributes}})
    return bool(review["status"]["allowed"])
