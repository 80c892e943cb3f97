"""Finds and creates the runs of a Dag, for its schedule, its assets and its backfills."""

from collections.abc import Collection
from datetime import datetime, tzinfo
from typing import NamedTuple

from dagpod_controller.api.base import API_VERSION, Json
from dagpod_controller.api.names import DAG_LABEL, digest, suffixed_name
from dagpod_controller.api.run_status import FINISHED, Phase
from dagpod_controller.cluster.interface import DAGS, RUNS, AlreadyExists, Key, Kind, key_of, owner_reference
from dagpod_controller.engine.schedule_runs import dated_run_name, is_active, stated_date
from dagpod_controller.operator.shared import Shared


class FoundRun(NamedTuple):
    name: str
    phase: Phase


def live_runs(shared: Shared, dag: Json, zone: tzinfo) -> dict[datetime, FoundRun]:
    """The Dag's runs in the cluster by their stated dates. Of several for one date, the newest counts."""
    runs = sorted(
        shared.cache.runs_of(key_of(dag)).values(), key=lambda r: r["metadata"]["creationTimestamp"]
    )
    return {
        date: FoundRun(run["metadata"]["name"], Phase.RUNNING if is_active(run) else run["status"]["phase"])
        for run in runs
        if (date := stated_date(run, zone))
    }


async def find_runs(
    shared: Shared, dag: Json, zone: tzinfo, dates: Collection[datetime]
) -> dict[datetime, FoundRun]:
    """The runs that these dates have had, live or archived.

    A run is archived before it is deleted, so one that moves meanwhile is seen if the cache is read first.
    """
    found = {date: run for date, run in live_runs(shared, dag, zone).items() if date in dates}
    if not (open_dates := set(dates) - found.keys()):
        return found
    archive, dag_name = (await shared.store_of(dag)).archive, dag["metadata"]["name"]
    for date, name, phase in await archive.dates(dag_name, min(open_dates), max(open_dates)):
        if date in open_dates and (
            name == dated_run_name(dag_name, date)
            or ((run := await archive.at(dag_name, date)) and stated_date(run, zone))
        ):
            found[date] = FoundRun(name, phase if phase in FINISHED else Phase.CANCELLED)
    return found


async def create_run(
    shared: Shared,
    dag: Json,
    name: str,
    spec: Json,
    *,
    labels: Json | None = None,
    annotations: Json | None = None,
) -> Json:
    """Returns the new run, or the one that has this name and date already."""
    metadata = dag["metadata"]
    body: Json = {
        "apiVersion": API_VERSION,
        "kind": RUNS.name,
        "metadata": {
            "name": name,
            "namespace": metadata["namespace"],
            "labels": (labels or {}) | {DAG_LABEL: metadata["name"]},
            "annotations": annotations or {},
            "ownerReferences": [owner_reference(DAGS, metadata["name"], metadata["uid"])],
        },
        "spec": spec | {"dagName": metadata["name"]},
    }
    try:
        run = await shared.cluster.create(RUNS, body)
    except AlreadyExists:
        run = await shared.cluster.get(RUNS, Key(metadata["namespace"], name))
    shared.cache.remember(RUNS, run)
    if all(run["spec"].get(field) == body["spec"].get(field) for field in ("dagName", "logicalDate")):
        return run
    # Somebody gave the name to an unrelated run, which must not cost this date its own.
    other_name = suffixed_name(name, digest(run["metadata"]["uid"]))
    return await create_run(shared, dag, other_name, spec, labels=labels, annotations=annotations)


async def write_status(shared: Shared, kind: Kind, body: Json, status: Json) -> None:
    """Raises Conflict unless `body` is current. The cache has the result at once."""
    metadata = await shared.cluster.replace_status(
        kind, key_of(body), body["metadata"]["resourceVersion"], status
    )
    shared.cache.remember(kind, body | {"metadata": metadata, "status": status})
