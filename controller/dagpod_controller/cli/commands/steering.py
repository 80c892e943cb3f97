"""Starting and stopping: trigger, pause, unpause and cancel."""

from collections.abc import Awaitable, Callable, Sequence

import click

from dagpod_controller.api.base import Json
from dagpod_controller.cli import completing
from dagpod_controller.cli.command import RESOURCE, command
from dagpod_controller.cli.connection import open_client
from dagpod_controller.cli.flags import current_flags
from dagpod_controller.cli.output import complain, note, print_resource, reference, say
from dagpod_controller.cli.parameters import (
    conf_option,
    dag_argument,
    date_option,
    resource_name,
    tasks_option,
)
from dagpod_controller.client import Client, ClientError
from dagpod_controller.cluster.interface import Forbidden, NotFound

_dags_argument = click.argument(
    "dags", metavar="DAG...", nargs=-1, required=True, type=resource_name, shell_complete=completing.dags
)


@command("trigger", formats=RESOURCE)
@dag_argument
@conf_option
@date_option
@tasks_option
@click.option("--name", metavar="NAME", help="The DagRun's name. Default: the Dag's, with a random ending.")
@click.option("--run-id", metavar="ID", help="The run_id that templates see.")
@click.option("-w", "--wait", is_flag=True, help="Follow the run, and exit with 0 only if it succeeds.")
async def trigger_command(
    dag: str,
    conf: Json | None,
    date: str | None,
    tasks: list[str],
    name: str | None,
    run_id: str | None,
    wait: bool,
) -> None:
    """Start a run of a Dag, whether or not it is paused."""
    async with open_client() as client:
        run = await client.runs.trigger(
            dag, conf=conf, logical_date=date, name=name, run_id=run_id, tasks=tasks
        )
        if wait:
            from dagpod_controller.cli.watching import watch_to_end

            note(f"{reference(run)} created")
            await watch_to_end(client, run["metadata"]["name"])
        elif not print_resource(run):
            say(f"{reference(run)} created")


async def _change_each(
    names: Sequence[str], done: str, change: Callable[[Client, str], Awaitable[Json]]
) -> None:
    """One that cannot be changed does not stop the rest."""
    failed = False
    async with open_client() as client:
        for name in names:
            try:
                changed = reference(await change(client, name))
                say(changed if current_flags().output else f"{changed} {done}")
            except (ClientError, Forbidden, NotFound) as error:
                complain(error)
                failed = True
    if failed:
        raise click.exceptions.Exit(1)


@command("pause", formats=("name",))
@_dags_argument
async def pause_command(dags: Sequence[str]) -> None:
    """Stop the schedule of Dags. Active runs go on, and `trigger` still works."""
    await _change_each(dags, "paused", lambda client, dag: client.dags.pause(dag))


@command("unpause", formats=("name",))
@_dags_argument
async def unpause_command(dags: Sequence[str]) -> None:
    """Resume the schedule of Dags. `dagpod next` shows beforehand which runs that will make."""
    await _change_each(dags, "unpaused", lambda client, dag: client.dags.pause(dag, paused=False))


@command("cancel", formats=("name",))
@click.argument("names", metavar="RUN|BACKFILL...", nargs=-1, required=True, shell_complete=completing.runs)
async def cancel_command(names: Sequence[str]) -> None:
    """Stop runs, or backfills and their runs. Running tasks get SIGTERM, and then their grace period."""
    await _change_each(names, "cancelled", _cancel)


async def _cancel(client: Client, typed: str) -> Json:
    name = resource_name(typed)
    if typed.startswith("dagbackfill") and name != typed:
        return await client.backfills.cancel(name)
    try:
        return await client.runs.cancel(name)
    except NotFound:
        if any(backfill["metadata"]["name"] == name for backfill in await client.backfills.all()):
            return await client.backfills.cancel(name)
        raise
