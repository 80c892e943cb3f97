"""Reading requests and writing answers."""

import re
from typing import TypeVar

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json
from dagpod_controller.client import ClientError
from dagpod_controller.manifests.conf import parse_data
from dagpod_controller.manifests.findings import InputError

M = TypeVar("M", bound=BaseModel)

IN_NAMESPACE = "/api/ns/{namespace}"
_WORTH_COMPRESSING = 16 * limits.KIB


def _plain(model: BaseModel) -> object:
    return model.model_dump(mode="json")


def to_json(value: object) -> bytes:
    return orjson.dumps(value, default=_plain)


def answer(value: object, status: int = 200) -> web.Response:
    return web.Response(body=to_json(value), status=status, content_type="application/json")


@web.middleware
async def compress(request: web.Request, handler: Handler) -> web.StreamResponse:
    response = await handler(request)
    if isinstance(response, web.Response) and (response.content_length or 0) > _WORTH_COMPRESSING:
        response.enable_compression()
    return response


def as_download(*name_parts: object) -> dict[str, str]:
    """The headers of a file that a browser saves and never shows."""
    name = re.sub(r"[^-\w.]", "_", ".".join(map(str, name_parts)), flags=re.ASCII)
    return {
        "Content-Type": "application/octet-stream",
        "Content-Disposition": f'attachment; filename="{name}"',
    }


def query_of(request: web.Request, model: type[M], **fields: object) -> M:
    """`fields` override the query's."""
    return model.model_validate({**request.query, **fields})


async def body_of(request: web.Request, model: type[M]) -> M:
    return model.model_validate_json(await request.read())


def value_in(text: str, what: str) -> object:
    """Forms send users' values as JSON or YAML text, since JavaScript would round a large integer."""
    try:
        return parse_data(text)
    except InputError as error:
        raise ClientError(f"{what} cannot be read: {error}") from None


def conf_in(text: str) -> Json:
    if not isinstance(conf := value_in(text, "conf"), dict):
        raise ClientError('conf must be a mapping, like {"city": "Oslo"}')
    return conf
