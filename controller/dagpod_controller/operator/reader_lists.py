"""Lists of runs: those in the controller's cache, over those in the archive.

A namespace can have tens of thousands of live runs, so they are sifted as plain JSON, and off the event loop.
"""

import asyncio
from collections import defaultdict
from datetime import datetime
from heapq import nlargest
from itertools import groupby
from operator import itemgetter

from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import Phase
from dagpod_controller.cluster.interface import RUNS, Key
from dagpod_controller.operator.cache import Cache
from dagpod_controller.store.archive import Archive
from dagpod_controller.store.recent import KEPT, Result, Results
from dagpod_controller.store.summary import (
    RunPage,
    RunQuery,
    RunSummary,
    dates_of,
    history_id_of,
    position_of,
)


def _live(cache: Cache, namespace: str, dag_name: str | None = None) -> list[Json]:
    if dag_name:
        return list(cache.runs_of(Key(namespace, dag_name)).values())
    return [run for key, run in cache.all(RUNS).items() if key.namespace == namespace]


def _phase(run: Json) -> str:
    return str(run.get("status", {}).get("phase", Phase.QUEUED))


def _first_rows(runs: list[Json], query: RunQuery) -> list[RunSummary]:
    """More than a page, if there are as many."""
    matches: list[tuple[tuple[datetime, datetime], Json]] = []
    for run in runs:
        logical_date, created = dates_of(run)
        missed = bool(run.get("status", {}).get("slaMisses"))
        if query.admits(_phase(run), run["spec"].get("runType", "Manual"), missed, logical_date):
            matches.append(((logical_date, created) if query.dag else (created, logical_date), run))
    rows: list[RunSummary] = []
    for (first, second), ties in groupby(sorted(matches, key=itemgetter(0), reverse=True), key=itemgetter(0)):
        rows += (
            RunSummary.of(run)
            for _, run in ties
            if position_of(first, second, history_id_of(run)) > (query.after or "")
        )
        if len(rows) > query.limit:
            break
    return rows


async def page_of_runs(cache: Cache, archive: Archive, namespace: str, query: RunQuery) -> RunPage:
    live = _live(cache, namespace, query.dag)
    rows, ids = await asyncio.to_thread(lambda: (_first_rows(live, query), set(map(history_id_of, live))))
    # A backup may have been restored into a namespace of another name.
    archived = [
        run.model_copy(update={"namespace": namespace}) for run in await archive.find(query, skip=ids)
    ]
    return query.page_of([*archived, *rows])


def _overlaid(results: Results, live: list[Json]) -> Results:
    by_dag: dict[str, dict[str, Json]] = defaultdict(dict)
    for run in live:
        by_dag[run["spec"]["dagName"]][history_id_of(run)] = run
    for dag_name, runs in by_dag.items():
        dated = nlargest(KEPT, ((dates_of(run), history_id) for history_id, run in runs.items()))
        newest = [
            Result(position_of(*dates, id_), runs[id_]["metadata"]["name"], id_, _phase(runs[id_]))
            for dates, id_ in dated
        ]
        archived = [result for result in results.get(dag_name, []) if result.history_id not in runs]
        results[dag_name] = sorted(newest + archived)[:KEPT]
    return results


async def recent_results(cache: Cache, archive: Archive, namespace: str, only: set[str]) -> Results:
    live = [run for dag in only for run in _live(cache, namespace, dag)] if only else _live(cache, namespace)
    return await asyncio.to_thread(_overlaid, await archive.recent.all(only), live)
