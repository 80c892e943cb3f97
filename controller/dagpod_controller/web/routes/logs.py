"""An attempt's log. Pages read a window of it, so its size does not matter."""

import codecs

from aiohttp import web
from pydantic import Field

from dagpod_controller.api import limits
from dagpod_controller.web.exchange import answer, as_download, query_of
from dagpod_controller.web.routes.runs import RUN
from dagpod_controller.web.routes.tasks import TaskQuery, attempt_of

routes = web.RouteTableDef()

WINDOW = 64 * limits.KIB
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))


class _Window(TaskQuery):
    start: int | None = Field(None, ge=0)
    """Read on from here."""
    end: int | None = Field(None, ge=0)
    """Read back from here. With neither, from the log's end."""


class _Search(TaskQuery):
    text: str = Field(min_length=1, max_length=500)
    start: int = Field(0, ge=0)


@routes.get(RUN + "/log")
async def window(request: web.Request) -> web.Response:
    """The edge that was not asked for is moved to a line's, or within a huge line to a character's."""
    attempt, query = await attempt_of(request), query_of(request, _Window)
    size = await attempt.log_size()
    if query.start is None:
        end = size if query.end is None else min(query.end, size)
        start = max(end - WINDOW, 0)
        data = await attempt.read_log(start, end)
        if start > 0:
            data = data.partition(b"\n")[2] or data[:3].lstrip(_CONTINUATION_BYTES) + data[3:]
            start = end - len(data)
    else:
        start = min(query.start, size)
        data = await attempt.read_log(start, min(start + WINDOW, size))
        if start + len(data) < size:
            data = data[: data.rfind(b"\n") + 1] or data
    # Half a character at the end is left for the next read.
    text, length = codecs.utf_8_decode(data, "replace", False)
    return answer({"start": start, "end": start + length, "size": size, "text": text})


@routes.get(RUN + "/log/search")
async def search(request: web.Request) -> web.Response:
    attempt, query = await attempt_of(request), query_of(request, _Search)
    return answer(await attempt.search_log(query.text, query.start))


@routes.get(RUN + "/log/download", allow_head=False)
async def download(request: web.Request) -> web.StreamResponse:
    attempt = await attempt_of(request)
    response = web.StreamResponse(
        headers=as_download(request.match_info["run"], attempt.instance, attempt.number, "log")
    )
    async for chunk in attempt.log():
        await response.prepare(request)
        await response.write(chunk)
    return response
