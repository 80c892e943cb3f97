"""Looking into one run: its progress, and a task's log and results."""

import json
import sys

import click

from dagpod_controller.cli.command import DATA, RESOURCE, command
from dagpod_controller.cli.connection import open_client
from dagpod_controller.cli.flags import current_flags
from dagpod_controller.cli.output import LogText, note, print_data, print_json_text
from dagpod_controller.cli.parameters import run_argument, task_argument

_index_option = click.option(
    "--index", type=click.IntRange(min=0), metavar="N", help="Which instance of a mapped task. Also: TASK[N]."
)


def _instance(task: str, index: int | None) -> tuple[str, int | None]:
    """Also takes `load[3]`, as an instance is printed."""
    task_id, _, number = task.removesuffix("]").partition("[")
    return (task_id, int(number)) if number.isdecimal() and index is None else (task, index)


@command("watch", formats=RESOURCE)
@run_argument
async def watch_command(run: str) -> None:
    """Follow a run until it ends, and exit with 0 only if it succeeded. Ctrl-C leaves the run alone."""
    from dagpod_controller.cli.watching import watch_to_end

    async with open_client() as client:
        await watch_to_end(client, run)


@command("logs")
@run_argument
@task_argument
@click.option(
    "-f", "--follow", is_flag=True, help="Keep printing until the attempt ends, and wait for it to begin."
)
@click.option(
    "--attempt", type=click.IntRange(min=1), metavar="N", help="Which attempt. Default: the latest."
)
@click.option("--tail", type=click.IntRange(min=0), metavar="N", help="Only the last N lines.")
@_index_option
async def logs_command(
    run: str, task: str, follow: bool, attempt: int | None, tail: int | None, index: int | None
) -> None:
    """Print a task's log. It is kept in the store, so it outlives the pod and the run.

    On a terminal, control characters are spelt out. A pipe gets the bytes as they are.
    """
    async with open_client() as client:
        reader = await client.attempts.get(await client.runs.get(run), *_instance(task, index), attempt)
        text = LogText() if sys.stdout.isatty() else None
        async for data in reader.log(0 if tail is None else await reader.tail_offset(tail), follow=follow):
            click.echo(text.feed(data) if text else data, nl=False)
        if text and (rest := text.rest()):
            click.echo(rest, nl=False)
        if not await reader.log_size():
            note(f"Attempt {reader.number} of {reader.instance} has written no log.")


@command("xcom", formats=DATA)
@run_argument
@task_argument
@click.option("-k", "--key", default="return_value", metavar="KEY", help="Which XCom. Default: return_value.")
@_index_option
async def xcom_command(run: str, task: str, key: str, index: int | None) -> None:
    """Print a task's result as JSON. A mapped task gives a list."""
    task, index = _instance(task, index)
    async with open_client() as client:
        raw = await client.attempts.xcom(await client.runs.get(run), task, key, index)
    if current_flags().output == "yaml":
        print_data(json.loads(raw))
    else:
        print_json_text(raw.decode())
