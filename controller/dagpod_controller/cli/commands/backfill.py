"""`dagpod backfill`."""

import asyncio
from collections import Counter
from typing import Any

import click

from dagpod_controller.api.backfill import BackfillSpec, BackfillStatus
from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import FINISHED, Phase
from dagpod_controller.cli import completing
from dagpod_controller.cli.command import TABLE, command
from dagpod_controller.cli.connection import open_client
from dagpod_controller.cli.flags import current_flags
from dagpod_controller.cli.output import (
    counted,
    note,
    print_data,
    print_resource,
    print_resources,
    print_rows,
    print_table,
    reference,
    say,
    timestamp,
)
from dagpod_controller.cli.parameters import conf_option, range_options, resource_name, tasks_option
from dagpod_controller.cli.progress import progress
from dagpod_controller.client import Client
from dagpod_controller.client.errors import refusing_invalid
from dagpod_controller.cluster.interface import Unavailable

_POLL_SECONDS = 0.5


@command("backfill", formats=TABLE)
@click.argument("dag", required=False, type=resource_name, shell_complete=completing.dags)
@range_options
@tasks_option
@conf_option
@click.option(
    "--redo",
    type=click.Choice(["None", "Failed", "All"], case_sensitive=False),
    help="Which of the runs that exist are run again. Default: none.",
)
@click.option(
    "--max-active-runs", type=int, metavar="N", help="How many of its runs are active at once. Default: 10."
)
@click.option("--name", metavar="NAME", help="The DagBackfill's name.")
@click.option("--dry-run", is_flag=True, help="List the dates and what would be done about each.")
@click.option("-w", "--wait", is_flag=True, help="Show progress, and exit with 0 only if every run succeeds.")
async def backfill_command(
    dag: str | None,
    start: str | None,
    end: str | None,
    name: str | None,
    dry_run: bool,
    wait: bool,
    **fields: Any,
) -> None:
    """Run a Dag for each date of its schedule from one logical date to another, both included.

    With no argument, it lists the backfills and their progress. `dagpod cancel` stops one.

    \b
      dagpod backfill weather --from 2026-01-01 --to 2026-12-31 --redo failed --wait
    """
    stated = {field: value for field, value in fields.items() if value not in (None, [])}
    lists = not (dag or start or end or name or dry_run or wait or stated)
    if not lists and not (dag and start and end):
        raise click.UsageError("a backfill needs a Dag, --from and --to", click.get_current_context())
    async with open_client() as client:
        if dag is None:
            _print_backfills(await client.backfills.all())
            return
        dates = {"dagName": await client.dags.name_of(dag), "startDate": start, "endDate": end}
        with refusing_invalid():
            spec = BackfillSpec.model_validate(dates | stated)
        if dry_run:
            await _print_plan(client, spec)
            return
        backfill = await client.backfills.create(spec, name)
        if wait:
            note(f"{reference(backfill)} created")
            await _wait(client, backfill["metadata"]["name"])
        elif not print_resource(backfill):
            say(f"{reference(backfill)} created")


def _status_of(backfill: Json) -> BackfillStatus:
    return BackfillStatus.model_validate(backfill.get("status", {}))


def _print_backfills(backfills: list[Json]) -> None:
    if print_resources(backfills):
        return
    if not backfills:
        note("No backfills. Start one with `dagpod backfill DAG --from DATE --to DATE`.")
        return
    rows = [
        {
            "NAME": backfill["metadata"]["name"],
            "DAG": backfill["spec"]["dagName"],
            "FROM": backfill["spec"]["startDate"],
            "TO": backfill["spec"]["endDate"],
            "PHASE": status.phase,
            "PROGRESS": status.progress,
            "FAILED": status.failed,
            "MESSAGE": status.message,
        }
        for backfill, status in zip(backfills, map(_status_of, backfills), strict=True)
    ]
    print_rows(rows, wide=("MESSAGE",))


async def _print_plan(client: Client, spec: BackfillSpec) -> None:
    plan = await client.backfills.dry_run(spec)
    data = [tick.to_json() | {"action": action, "existing": run and run.name} for tick, action, run in plan]
    if not print_data(data):
        rows = [
            (timestamp(tick.logical_date), action, run and run.name, run and run.phase)
            for tick, action, run in plan
        ]
        print_table(["LOGICAL DATE", "ACTION", "EXISTING RUN", "PHASE"], rows)
    actions = Counter(planned.action for planned in plan)
    totals = (
        f"{actions['Create']:,} to create, {actions['Redo']:,} to redo, {actions['Skip']:,} to leave alone"
    )
    note(f"{counted(len(plan), 'date')}: {totals}. Nothing was changed.")


async def _wait(client: Client, name: str) -> None:
    status = BackfillStatus()
    with progress() as advance:
        while status.phase not in FINISHED:
            await asyncio.sleep(_POLL_SECONDS)
            try:
                status = _status_of(backfill := await client.backfills.get(name))
                advance(status.succeeded + status.failed + status.skipped, status.total, _summary(status))
            except Unavailable as error:
                advance(status.succeeded + status.failed + status.skipped, status.total, str(error))
    print_resource(backfill)
    (note if current_flags().output else say)(f"{reference(backfill)} {status.phase}: {_summary(status)}")
    if status.phase != Phase.SUCCEEDED:
        raise click.exceptions.Exit(1)


def _summary(status: BackfillStatus) -> str:
    counts = {
        "succeeded": status.succeeded,
        "failed": status.failed,
        "left alone": status.skipped,
        "active": len(status.active),
    }
    summary = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return summary or status.message or ""
