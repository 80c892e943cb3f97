"""One task of a run, and what its attempts left behind. The query names them, since an id can be `..`."""

import json
from itertools import islice

from aiohttp import web
from pydantic import ConfigDict, Field

from dagpod.indexes import members
from dagpod_controller.api import limits
from dagpod_controller.api.base import Json, Model
from dagpod_controller.api.run_status import MappedStatus, RunStatus
from dagpod_controller.client.attempts import AttemptReader
from dagpod_controller.cluster.interface import NotFound
from dagpod_controller.engine.plan import with_defaults
from dagpod_controller.web import markup, rows
from dagpod_controller.web.access import client_of
from dagpod_controller.web.exchange import answer, as_download, query_of
from dagpod_controller.web.routes.runs import RUN, run_of

routes = web.RouteTableDef()

_LISTED_INSTANCES = 500
_LARGEST_SHOWN_XCOM = 256 * limits.KIB


class TaskQuery(Model):
    model_config = ConfigDict(extra="ignore")

    task: str
    index: int | None = None
    attempt: int | None = None


class _InstancesQuery(TaskQuery):
    phase: str | None = None
    start: int = Field(0, ge=0)


class _XComQuery(TaskQuery):
    key: str


async def attempt_of(request: web.Request) -> AttemptReader:
    run, query = await run_of(request), query_of(request, TaskQuery)
    return await client_of(request).attempts.get(run, query.task, query.index, query.attempt)


def _mapped_of(run: Json, task: str) -> MappedStatus:
    status = RunStatus.model_validate(run.get("status", {}))
    entry = status.tasks.get(task) or status.cleared.get(task)
    return (entry and entry.mapped) or MappedStatus(count=0)


@routes.get(RUN + "/definition")
async def definition(request: web.Request) -> web.Response:
    spec = await client_of(request).runs.definition(await run_of(request))
    wanted = query_of(request, TaskQuery).task
    if (task := next((task for task in spec.tasks if task.id == wanted), None)) is None:
        raise NotFound(f"the run's definition has no task {wanted!r}")
    fields = {"id": wanted} | with_defaults(task, spec).to_json()
    doc = fields.pop("doc", None)
    return answer({"doc": await markup.markdown(doc), "markup": await markup.yaml_code(fields)})


@routes.get(RUN + "/instances")
async def instances(request: web.Request) -> web.Response:
    """The index and the phase of a mapped task's instances, from `start` on."""
    run, query = await run_of(request), query_of(request, _InstancesQuery)
    mapped = _mapped_of(run, query.task)
    phases = ["Pending"] * mapped.count
    for phase, indexes in mapped.finished.items():
        for index in members(indexes):
            phases[index] = phase
    for number, instance in mapped.open.items():
        phases[int(number)] = instance.phase
    matching = (
        pair for pair in islice(enumerate(phases), query.start, None) if query.phase in (None, pair[1])
    )
    listed = list(islice(matching, _LISTED_INSTANCES))
    return answer({"instances": listed, "next": next(matching, [None])[0]})


@routes.get(RUN + "/attempts")
async def attempts(request: web.Request) -> web.Response:
    """How the attempts ended, and for an instance of a mapped task its own state."""
    attempt = await attempt_of(request)
    task, index = attempt.instance
    state = _mapped_of(await run_of(request), task).instance(index) if index >= 0 else None
    records = [record.to_json() for record in await attempt.records()]
    return answer({"latest": attempt.number, "records": records, "state": state and rows.state_of(state)})


@routes.get(RUN + "/rendered")
async def rendered(request: web.Request) -> web.Response:
    fields = await (await attempt_of(request)).rendered()
    return answer({"markup": await markup.yaml_code(fields) if fields else None})


@routes.get(RUN + "/events")
async def events(request: web.Request) -> web.Response:
    return answer(
        [
            {field: event.get(field) for field in ("type", "reason", "message", "count")}
            | {"time": event.get("lastTimestamp") or event["metadata"]["creationTimestamp"]}
            for event in await (await attempt_of(request)).pod_events()
        ]
    )


@routes.get(RUN + "/xcoms")
async def xcoms(request: web.Request) -> web.Response:
    sizes = await (await attempt_of(request)).xcom_sizes()
    return answer(
        [{"key": key, "size": size, "shown": size <= _LARGEST_SHOWN_XCOM} for key, size in sizes.items()]
    )


async def _xcom_of(request: web.Request) -> bytes:
    attempt, key = await attempt_of(request), query_of(request, _XComQuery).key
    if (value := await attempt.xcom(key)) is None:
        raise NotFound(f"the task {attempt.instance} has no XCom {key!r}")
    return value


@routes.get(RUN + "/xcom")
async def xcom(request: web.Request) -> web.Response:
    raw = (await _xcom_of(request))[:_LARGEST_SHOWN_XCOM]
    try:
        text = markup.json_text(json.loads(raw))
    except (ValueError, RecursionError):
        text = raw.decode(errors="replace")
    return answer({"markup": await markup.code(text.encode(errors="backslashreplace").decode(), "json")})


@routes.get(RUN + "/xcom/download")
async def download_xcom(request: web.Request) -> web.Response:
    value = await _xcom_of(request)
    return web.Response(body=value, headers=as_download(request.query["task"], request.query["key"], "json"))
