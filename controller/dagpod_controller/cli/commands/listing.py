"""`dagpod list` and `dagpod runs`."""

from collections.abc import Sequence
from datetime import UTC, datetime

import click

from dagpod_controller.api.base import Json, find_condition
from dagpod_controller.api.dag_status import DagStatus
from dagpod_controller.api.run_status import Phase
from dagpod_controller.cli import completing
from dagpod_controller.cli.command import TABLE, command
from dagpod_controller.cli.connection import open_client
from dagpod_controller.cli.flags import current_flags
from dagpod_controller.cli.output import age, complain, note, print_resources, print_rows, span, timestamp
from dagpod_controller.cli.parameters import resource_name
from dagpod_controller.client import Client
from dagpod_controller.client.errors import refusing_invalid
from dagpod_controller.store.blobs import each
from dagpod_controller.store.summary import LONGEST_PAGE, RunQuery, RunSummary

_RUN_PHASES = [Phase.QUEUED, Phase.RUNNING, Phase.SUCCEEDED, Phase.FAILED, Phase.CANCELLED]


def _nothing(what: str, client: Client, advice: str = "") -> None:
    place = "any namespace" if current_flags().all_namespaces else f"the namespace {client.namespace}"
    note(f"No {what} in {place}. {advice}")


@command("list", all_namespaces=True, formats=TABLE)
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="Only Dags with this tag. Can be repeated.")
async def list_command(tags: Sequence[str]) -> None:
    """List Dags, with their schedule, latest result and next run."""
    async with open_client() as client:
        dags = await client.dags.all(everywhere=current_flags().all_namespaces)
    dags = [dag for dag in dags if set(tags) <= set(dag["spec"].get("tags", []))]
    if print_resources(dags):
        return
    if not dags:
        _nothing(
            "such Dags" if tags else "Dags", client, "" if tags else "Add some with `dagpod apply PATH`."
        )
        return
    statuses = [DagStatus.model_validate(dag.get("status", {})) for dag in dags]
    print_rows(
        list(map(_dag_row, dags, statuses)), wide=("DAG ID", "TASKS", "ZONE", "OWNER", "TAGS", "DESCRIPTION")
    )
    for dag, status in zip(dags, statuses, strict=True):
        if (ready := find_condition(status.conditions, "Ready")) and ready.status == "False":
            complain(ready.message, "warning", f"dag/{dag['metadata']['name']}")


def _dag_row(dag: Json, status: DagStatus) -> dict[str, object]:
    spec, ready = dag["spec"], find_condition(status.conditions, "Ready")
    wait = status.next_run_time and status.next_run_time - datetime.now(UTC)
    return {
        "NAMESPACE": dag["metadata"]["namespace"],
        "NAME": dag["metadata"]["name"],
        "SCHEDULE": spec.get("schedule") or ("assets" if "assets" in spec else None),
        "STATE": "Invalid"
        if ready and ready.status == "False"
        else "Paused"
        if spec.get("suspend")
        else "Active"
        if ready
        else "New",
        "LAST RUN": status.last_run_phase,
        "ENDED": status.last_run_time and f"{age(status.last_run_time)} ago",
        "NEXT RUN": wait and (f"in {span(wait)}" if wait.total_seconds() > 0 else "due"),
        "DAG ID": spec.get("dagId"),
        "TASKS": len(spec["tasks"]),
        "ZONE": spec.get("timeZone", "UTC"),
        "OWNER": spec.get("owner"),
        "TAGS": ",".join(spec.get("tags", [])),
        "DESCRIPTION": spec.get("description"),
    }


@command("runs", all_namespaces=True, formats=TABLE)
@click.argument("dag", required=False, type=resource_name, shell_complete=completing.dags)
@click.option(
    "--phase",
    "phases",
    multiple=True,
    type=click.Choice([phase.value for phase in _RUN_PHASES], case_sensitive=False),
    help="Only runs in this phase. Can be repeated.",
)
@click.option("--sla-missed", is_flag=True, help="Only runs that missed an SLA.")
@click.option(
    "--limit", type=click.IntRange(min=1), default=50, metavar="N", help="How many runs. Default: 50."
)
async def runs_command(dag: str | None, phases: list[Phase], sla_missed: bool, limit: int) -> None:
    """List the runs of one Dag or of all, newest first. Live and archived runs are one list.

    -o json and -o yaml print the whole DagRuns.
    """
    flags = current_flags()
    async with open_client() as client:
        name = await client.dags.name_of(dag) if dag and not flags.all_namespaces else dag
        with refusing_invalid():
            query = RunQuery(dag=name, phases=phases, sla_missed=sla_missed)
        runs, more = await _newest(client, query, limit)
        if flags.output in ("json", "yaml"):
            print_resources(
                await each(
                    lambda run: client.in_namespace(run.namespace).runs.get(run.name, run.history_id), runs
                )
            )
        elif flags.output == "name":
            print_resources([{"kind": "DagRun", "metadata": {"name": run.name}} for run in runs])
        elif runs:
            print_rows(list(map(_run_row, runs)), wide=("TYPE", "BY", "ARCHIVED", "MESSAGE"))
        else:
            _nothing("such runs" if dag or phases or sla_missed else "runs", client)
    if more:
        note(f"These are the latest {limit:,}. For more, raise --limit.")


async def _newest(client: Client, query: RunQuery, limit: int) -> tuple[list[RunSummary], bool]:
    """The runs, and whether there are more."""
    runs: list[RunSummary] = []
    while True:
        query = query.model_copy(update={"limit": min(limit - len(runs), LONGEST_PAGE)})
        page = await client.runs.page(query, everywhere=current_flags().all_namespaces)
        runs += page.runs
        if page.next is None or len(runs) >= limit:
            if page.warning:
                complain(page.warning, "warning")
            return runs, page.next is not None
        query = query.model_copy(update={"after": page.next})


def _run_row(run: RunSummary) -> dict[str, object]:
    return {
        "NAMESPACE": run.namespace,
        "NAME": run.name,
        "DAG": run.dag_name,
        "PHASE": run.phase,
        "PROGRESS": run.progress,
        "LOGICAL DATE": timestamp(run.logical_date),
        "DURATION": run.start_time and span((run.end_time or datetime.now(UTC)) - run.start_time),
        "SLA": "Missed" if run.sla_misses else None,
        "AGE": age(run.creation_time),
        "TYPE": run.run_type,
        "BY": run.actor,
        "ARCHIVED": "yes" if run.archived else None,
        "MESSAGE": run.message,
    }
