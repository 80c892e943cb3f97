"""What spans a namespace's Dags: backfills, assets and the audit log."""

import asyncio
from collections import Counter, defaultdict

from aiohttp import web

from dagpod_controller.api.backfill import BackfillSpec
from dagpod_controller.api.base import Json, Model
from dagpod_controller.store.audit import AuditQuery
from dagpod_controller.web import rows
from dagpod_controller.web.access import client_of
from dagpod_controller.web.exchange import IN_NAMESPACE, answer, body_of, conf_in, query_of

routes = web.RouteTableDef()

_PREVIEWED_DATES = 100
_SHOWN_UPDATES = 10


class _Backfill(Model):
    spec: BackfillSpec
    conf: str = ""
    """A mapping in JSON or YAML."""


async def _backfill_of(request: web.Request) -> BackfillSpec:
    form = await body_of(request, _Backfill)
    return form.spec.model_copy(update={"conf": conf_in(form.conf)})


@routes.get(IN_NAMESPACE + "/backfills")
async def backfills(request: web.Request) -> web.Response:
    found = map(rows.plain_row, await client_of(request).backfills.all())
    return answer(sorted(found, key=lambda row: row["creationTime"], reverse=True))


@routes.post(IN_NAMESPACE + "/backfill-preview")
async def preview_backfill(request: web.Request) -> web.Response:
    planned = await client_of(request).backfills.dry_run(await _backfill_of(request))
    dates = [
        {
            "logicalDate": run.tick.logical_date,
            "action": run.action,
            "phase": run.existing and run.existing.phase,
        }
        for run in planned[:_PREVIEWED_DATES]
    ]
    return answer({"total": len(planned), "actions": Counter(run.action for run in planned), "dates": dates})


@routes.post(IN_NAMESPACE + "/backfills")
async def create_backfill(request: web.Request) -> web.Response:
    return answer(rows.plain_row(await client_of(request).backfills.create(await _backfill_of(request))))


@routes.post(IN_NAMESPACE + "/backfills/{name}/cancel")
async def cancel_backfill(request: web.Request) -> web.Response:
    return answer(rows.plain_row(await client_of(request).backfills.cancel(request.match_info["name"])))


@routes.get(IN_NAMESPACE + "/assets")
async def assets(request: web.Request) -> web.Response:
    """Every asset that a Dag names or that has been updated."""
    client = client_of(request)
    dags, logs = await asyncio.gather(client.dags.all(), client.assets())
    found: dict[str, Json] = defaultdict(lambda: {"producers": [], "consumers": [], "updates": []})
    for dag in dags:
        name, spec = dag["metadata"]["name"], dag["spec"]
        inherited = spec.get("defaults", {}).get("outlets", [])
        for uri in {uri for task in spec["tasks"] for uri in task.get("outlets", inherited)}:
            found[uri]["producers"].append(name)
        for uri in {uri for uris in spec.get("assets", {}).values() for uri in uris}:
            found[uri]["consumers"].append(name)
    for log in logs:
        found[log.uri]["updates"] = log.updates[:_SHOWN_UPDATES]
    return answer([{"uri": uri} | found[uri] for uri in sorted(found)])


@routes.get(IN_NAMESPACE + "/audit")
async def audit(request: web.Request) -> web.Response:
    return answer(await client_of(request).audit.page(query_of(request, AuditQuery)))
