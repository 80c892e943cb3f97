"""Dags: the list, one Dag with its grid and its code, and pausing and triggering."""

from collections.abc import Callable, Sequence

from aiohttp import web

from dagpod_controller.api.base import Json, Model
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.source import Source
from dagpod_controller.store.summary import RunQuery
from dagpod_controller.web import markup, rows
from dagpod_controller.web.access import client_of
from dagpod_controller.web.exchange import IN_NAMESPACE, answer, body_of, conf_in, query_of, value_in

routes = web.RouteTableDef()

Finding = tuple[str, int | None, str]
"""The file, the line and the message of an error."""
FINDINGS = web.AppKey[Callable[[], Sequence[Finding]] | None]("findings")

_DAG = IN_NAMESPACE + "/dags/{dag}"
_SHOWN_APART = {"tasks", "doc", "description", "tags", "owner", "dagId", "suspend"}


class _Pause(Model):
    paused: bool


class _Trigger(Model):
    params: dict[str, str] = {}
    """Each value as JSON."""
    conf: str = ""
    """More values, as a mapping in JSON or YAML."""
    logical_date: str | None = None


@routes.get(IN_NAMESPACE + "/dags")
async def all_dags(request: web.Request) -> web.Response:
    return answer([rows.dag_row(dag) for dag in await client_of(request).dags.all()])


@routes.get("/api/findings")
async def findings(request: web.Request) -> web.Response:
    client_of(request)
    current = request.app[FINDINGS]
    return answer([tuple(finding) for finding in current()] if current else [])


@routes.get(IN_NAMESPACE + "/recent")
async def recent(request: web.Request) -> web.Response:
    """The latest runs of each `dag` in the query."""
    results = await client_of(request).dags.recent(request.query.getall("dag", []))
    return answer(
        {
            dag: [
                {
                    "name": run.name,
                    "historyId": run.history_id,
                    "phase": run.phase,
                    "logicalDate": run.logical_date,
                }
                for run in results.get(dag, [])
            ]
            for dag in request.query.getall("dag", [])
        }
    )


@routes.get(_DAG)
async def one_dag(request: web.Request) -> web.Response:
    body = await client_of(request).dags.get(request.match_info["dag"])
    stated = body["spec"]
    values, schemas = stated.get("params", {}), stated.get("paramsSchema", {})
    params = [
        {
            "name": name,
            "schema": schemas.get(name, {}),
            "value": markup.json_text(values[name]) if name in values else None,
        }
        for name in values | schemas
    ]
    try:
        tasks = rows.task_rows(DagSpec.model_validate(stated), [])
    except ValueError:
        tasks = []  # The row's `error` says what is wrong with it.
    return answer(rows.dag_row(body) | {"params": params, "tasks": tasks})


@routes.get(_DAG + "/details")
async def details(request: web.Request) -> web.Response:
    spec = (await client_of(request).dags.get(request.match_info["dag"]))["spec"]
    settings = {field: value for field, value in spec.items() if field not in _SHOWN_APART}
    return answer(
        {
            "doc": await markup.markdown(spec.get("doc")),
            "settings": await markup.yaml_code(_in_order(settings)),
        }
    )


def _in_order(spec: Json) -> Json:
    """The API server sorts fields by name, which buries a task's id. Empty ones are its defaults."""
    fields = [field.alias for field in DagSpec.model_fields.values()]
    ordered = {field: spec[field] for field in fields if field and spec.get(field, {}) not in ({}, [])}
    if tasks := ordered.get("tasks"):
        ordered["tasks"] = [{"id": task["id"]} | task for task in tasks]
    return ordered


@routes.get(_DAG + "/code")
async def code(request: web.Request) -> web.Response:
    """The Python file if the Dag has one in a bundle, and its manifest."""
    client = client_of(request)
    body = await client.dags.get(request.match_info["dag"])
    name, source = body["metadata"]["name"], body["spec"].get("source")
    files = []
    if source and (text := await client.dags.code(Source.model_validate(source))):
        files.append({"name": source["file"], "markup": await markup.code(text, "python")})
    manifest = {
        "apiVersion": body["apiVersion"],
        "kind": body["kind"],
        "metadata": {"name": name},
        "spec": _in_order(body["spec"]),
    }
    return answer([*files, {"name": f"{name}.yaml", "markup": await markup.yaml_code(manifest)}])


@routes.get(_DAG + "/grid")
async def grid(request: web.Request) -> web.Response:
    query = query_of(request, RunQuery, dag=request.match_info["dag"])
    page, cells = await client_of(request).runs.grid(query)
    columns = [rows.column(run, cells[run.history_id]) for run in page.runs]
    return answer({"runs": columns, "next": page.next, "warning": page.warning})


@routes.post(_DAG + "/pause")
async def pause(request: web.Request) -> web.Response:
    dags = client_of(request).dags
    return answer(
        rows.dag_row(await dags.pause(request.match_info["dag"], (await body_of(request, _Pause)).paused))
    )


@routes.post(_DAG + "/trigger")
async def trigger(request: web.Request) -> web.Response:
    runs = client_of(request).runs
    form = await body_of(request, _Trigger)
    conf = conf_in(form.conf)
    conf |= {name: value_in(text, f"the param {name}") for name, text in form.params.items()}
    run = await runs.trigger(request.match_info["dag"], conf=conf, logical_date=form.logical_date)
    return answer(rows.run_row(run))
