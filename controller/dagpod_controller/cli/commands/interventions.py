"""`dagpod clear` and `dagpod mark`."""

from typing import Any

import click

from dagpod_controller.api.run import Intervention
from dagpod_controller.cli import completing
from dagpod_controller.cli.command import DATA, command
from dagpod_controller.cli.connection import open_client
from dagpod_controller.cli.flags import current_flags
from dagpod_controller.cli.output import counted, listed, note, print_data, say, timestamp
from dagpod_controller.cli.parameters import range_options, resource_name, run_argument, task_ids, together
from dagpod_controller.client import Client
from dagpod_controller.client.errors import refusing_invalid
from dagpod_controller.client.interventions import Preview
from dagpod_controller.cluster.interface import NotFound
from dagpod_controller.store.summary import RunSummary

_MARKS = {"succeeded": "MarkSucceeded", "failed": "MarkFailed"}

_selection = together(
    click.argument(
        "tasks", metavar="[TASK]...", nargs=-1, callback=task_ids, shell_complete=completing.tasks
    ),
    click.option("-t", "--task", "more_tasks", multiple=True, callback=task_ids, hidden=True),
    click.option("-d", "--downstream", is_flag=True, help="And everything downstream of the tasks."),
    click.option("-u", "--upstream", is_flag=True, help="And everything upstream of them."),
    click.option(
        "--index", "indexes", metavar="RANGES", help="Only these instances of mapped tasks, like 0-4,7."
    ),
    click.option("--dry-run", is_flag=True, help="Say which tasks it would touch, and change nothing."),
)


@command("clear", formats=DATA)
@click.argument("run", metavar="RUN|DAG", type=resource_name, shell_complete=completing.runs)
@_selection
@range_options
@click.option(
    "--failed", "only_failed", is_flag=True, help="Only tasks that are Failed, UpstreamFailed or Cancelled."
)
@click.option("--keep-revision", is_flag=True, help="Run the Dag as it was. Default: as it is now.")
@click.option("-w", "--wait", is_flag=True, help="Follow the runs, and exit with 0 only if they succeed.")
async def clear_command(
    run: str, start: str | None, end: str | None, dry_run: bool, wait: bool, **chosen: Any
) -> None:
    """Run tasks again: those that are named, or all. It works on archived runs too.

    With --from or --to, it takes a Dag and clears each of its runs in that range of logical dates.

    \b
      dagpod clear weather-x7k2p --failed
      dagpod clear weather load --downstream --from 2027-01-01 --to 2027-01-31
    """
    if wait and current_flags().output:
        raise click.UsageError("--wait takes no -o: use `dagpod watch RUN -o json` afterwards")
    intervention = _intervention("Clear", **chosen)
    async with open_client() as client:
        if start or end:
            previews = await client.interventions.preview_range(run, start, end, intervention)
        else:
            previews = await _preview(client, run, intervention, takes_range=True)
        await _carry_out(client, previews, intervention, "cleared", dry_run=dry_run)
        if wait and not dry_run:
            from dagpod_controller.cli.watching import watch_to_end

            await watch_to_end(client, *(preview.run.name for preview in previews))


@command("mark", formats=DATA)
@click.argument("result", type=click.Choice(list(_MARKS), case_sensitive=False))
@run_argument
@_selection
async def mark_command(result: str, run: str, dry_run: bool, **chosen: Any) -> None:
    """Give tasks a result by hand: those that are named, or all. One that is running is stopped.

    \b
      dagpod mark succeeded weather-x7k2p wait_for_file
    """
    intervention = _intervention(_MARKS[result], **chosen)
    async with open_client() as client:
        previews = await _preview(client, run, intervention)
        await _carry_out(client, previews, intervention, f"marked as {result}", dry_run=dry_run)


def _intervention(action: str, tasks: list[str], more_tasks: list[str], **fields: Any) -> Intervention:
    with refusing_invalid():
        return Intervention.model_validate({"action": action, "tasks": tasks + more_tasks, **fields})


async def _preview(
    client: Client, name: str, intervention: Intervention, *, takes_range: bool = False
) -> list[Preview]:
    try:
        run = await client.runs.get(name)
    except NotFound:
        if takes_range and any(
            name in (dag["metadata"]["name"], dag["spec"].get("dagId")) for dag in await client.dags.all()
        ):
            raise click.UsageError(
                f"{name} is a Dag: name one of its runs, or give --from and --to"
            ) from None
        raise
    tasks = await client.interventions.preview(name, intervention)
    return [Preview(RunSummary.of(run), tasks)] if tasks else []


async def _carry_out(
    client: Client, previews: list[Preview], intervention: Intervention, done: str, *, dry_run: bool
) -> None:
    for run, tasks in previews:
        if not dry_run:
            await client.interventions.apply(run.name, intervention, run.history_id)
        what = f"{counted(len(tasks), 'task')} {'would be ' if dry_run else ''}{done}"
        tell = note if current_flags().output else say
        tell(f"dagrun/{run.name}: {what}: {listed(tasks, len(tasks) if dry_run else 8)}")
    if not previews:
        note(f"No task matches, so none {'would be' if dry_run else 'was'} {done}.")
    print_data(
        [
            {"run": run.name, "logicalDate": timestamp(run.logical_date), "tasks": tasks}
            for run, tasks in previews
        ]
    )
