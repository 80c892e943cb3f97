"""Reading requests and writing answers."""

import re
from typing import TypeVar

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel

from dagpod_controller.api import limits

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
