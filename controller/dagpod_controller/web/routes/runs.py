"""Runs: the list, one run, and clearing, marking and cancelling."""

from aiohttp import web

from dagpod_controller.api.base import Json
from dagpod_controller.api.run import Intervention
from dagpod_controller.api.run_status import RunStatus
from dagpod_controller.client.runs import is_archived
from dagpod_controller.store.summary import RunQuery, RunSummary
from dagpod_controller.web import markup, rows
from dagpod_controller.web.access import client_of
from dagpod_controller.web.exchange import IN_NAMESPACE, answer, body_of, query_of

routes = web.RouteTableDef()

RUN = IN_NAMESPACE + "/runs/{run}"


async def run_of(request: web.Request) -> Json:
    """The run that the path names. `history` in the query picks one of several that have had its name."""
    return await client_of(request).runs.get(request.match_info["run"], request.query.get("history"))


@routes.get(IN_NAMESPACE + "/runs")
async def all_runs(request: web.Request) -> web.Response:
    lists = {name: request.query.getall(name, []) for name in ("phases", "runTypes")}
    return answer(await client_of(request).runs.page(query_of(request, RunQuery, **lists)))


@routes.get(RUN)
async def one_run(request: web.Request) -> web.Response:
    run = await run_of(request)
    spec, status = run["spec"], RunStatus.model_validate(run.get("status", {}))
    return answer(
        RunSummary.of(run, archived=is_archived(run)).model_dump(mode="json")
        | {
            "revision": status.revision,
            "dataInterval": [status.data_interval_start, status.data_interval_end],
            "conf": markup.json_text(spec["conf"]) if spec.get("conf") else None,
            "assetEvents": spec.get("assetEvents", []),
            "interventions": spec.get("interventions", []),
            "tasks": {name: rows.state_of(task) for name, task in (status.tasks | status.alerts).items()},
        }
    )


@routes.get(RUN + "/graph")
async def graph(request: web.Request) -> web.Response:
    """The tasks as the run knows them, which can differ from the Dag's latest."""
    run = await run_of(request)
    tasks = rows.task_rows(await client_of(request).runs.definition(run), run["spec"].get("tasks", []))
    return answer({"revision": run.get("status", {}).get("revision"), "tasks": tasks})


@routes.post(RUN + "/preview")
async def preview(request: web.Request) -> web.Response:
    interventions = client_of(request).interventions
    change = await body_of(request, Intervention)
    return answer(
        await interventions.preview(request.match_info["run"], change, request.query.get("history"))
    )


@routes.post(RUN + "/interventions")
async def intervene(request: web.Request) -> web.Response:
    interventions = client_of(request).interventions
    change = await body_of(request, Intervention)
    run = await interventions.apply(request.match_info["run"], change, request.query.get("history"))
    return answer(rows.run_row(run))


@routes.post(RUN + "/cancel")
async def cancel(request: web.Request) -> web.Response:
    return answer(rows.run_row(await client_of(request).runs.cancel(request.match_info["run"])))
