"""Pools, variables and connections. A secret can be written here, and is never read back."""

from aiohttp import web

from dagpod_controller.api.base import Json, Model, Name
from dagpod_controller.api.pool import PoolSpec
from dagpod_controller.cluster.interface import POOLS, Key
from dagpod_controller.web import rows
from dagpod_controller.web.access import client_of
from dagpod_controller.web.exchange import IN_NAMESPACE, answer, body_of

routes = web.RouteTableDef()


class _Pool(Model):
    name: Name
    spec: PoolSpec


class _Variable(Model):
    name: str
    value: str
    secret: bool | None = None


class _Connection(Model):
    name: str
    value: str | Json


@routes.get(IN_NAMESPACE + "/pools")
async def pools(request: web.Request) -> web.Response:
    return answer([rows.plain_row(pool) for pool in await client_of(request).pools()])


@routes.post(IN_NAMESPACE + "/pools")
async def set_pool(request: web.Request) -> web.Response:
    client, pool = client_of(request), await body_of(request, _Pool)
    await client.apply({"kind": POOLS.name, "metadata": {"name": pool.name}, "spec": pool.spec.to_json()})
    return answer({})


@routes.delete(IN_NAMESPACE + "/pools/{name}")
async def delete_pool(request: web.Request) -> web.Response:
    client = client_of(request)
    await client.cluster.delete(POOLS, Key(client.namespace, request.match_info["name"]))
    return answer({})


@routes.get(IN_NAMESPACE + "/variables")
async def variables(request: web.Request) -> web.Response:
    found = await client_of(request).variables.all()
    return answer([{"name": key, "value": value, "secret": secret} for key, value, secret in found])


@routes.post(IN_NAMESPACE + "/variables")
async def set_variable(request: web.Request) -> web.Response:
    client, variable = client_of(request), await body_of(request, _Variable)
    await client.variables.set(variable.name, variable.value, secret=variable.secret)
    return answer({})


@routes.delete(IN_NAMESPACE + "/variables/{name}")
async def delete_variable(request: web.Request) -> web.Response:
    await client_of(request).variables.delete(request.match_info["name"])
    return answer({})


@routes.get(IN_NAMESPACE + "/connections")
async def connections(request: web.Request) -> web.Response:
    return answer([{"name": info.id} | info._asdict() for info in await client_of(request).connections.all()])


@routes.post(IN_NAMESPACE + "/connections")
async def set_connection(request: web.Request) -> web.Response:
    client, connection = client_of(request), await body_of(request, _Connection)
    await client.connections.set(connection.name, connection.value)
    return answer({})


@routes.delete(IN_NAMESPACE + "/connections/{name}")
async def delete_connection(request: web.Request) -> web.Response:
    await client_of(request).connections.delete(request.match_info["name"])
    return answer({})
