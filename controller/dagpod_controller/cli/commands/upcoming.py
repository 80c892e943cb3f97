"""`dagpod next`."""

from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import click

from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import Dag
from dagpod_controller.api.scalars import parse_moment
from dagpod_controller.cli import completing
from dagpod_controller.cli.command import DATA, command
from dagpod_controller.cli.loading import named_dag, only_dag, read_good_files
from dagpod_controller.cli.output import note, print_data, print_table, span, timestamp
from dagpod_controller.cli.parameters import import_options, moment
from dagpod_controller.cluster.interface import DAGS
from dagpod_controller.engine.schedule import upcoming
from dagpod_controller.engine.timetable import ScheduleError, timetable_of

_FILE_SUFFIXES = (".yaml", ".yml", ".json", ".py")


@command("next", formats=DATA)
@click.argument("source", metavar="DAG|FILE", shell_complete=completing.dags)
@click.option("--dag", "dag_id", metavar="ID", help="Which Dag, where the file defines several.")
@click.option("--now", type=moment, metavar="TIME", help="Pretend that it is this time, in the Dag's zone.")
@click.option(
    "--count", type=click.IntRange(1, 100_000), default=5, metavar="N", help="How many runs. Default: 5."
)
@import_options
async def next_command(
    source: str, dag_id: str | None, now: str | None, count: int, **options: object
) -> None:
    """List the runs of a Dag that are due or to come.

    A file's Dag has had no runs, as if it were applied now. A run covers the interval from its logical
    date to when it is due.
    """
    if _is_path(source):
        loaded = read_good_files([Path(source)], dag_id, **options)
        body = (named_dag(loaded, dag_id) if dag_id else only_dag(loaded.of(DAGS))).body
    else:
        body = await _from_cluster(source)
    dag = Dag.model_validate(body)
    try:
        zone = timetable_of(dag.spec).zone
        present = parse_moment(now, zone) if now else datetime.now(UTC)
        ticks = list(islice(upcoming(dag, present), count))
    except ScheduleError as error:
        raise click.ClickException(f"{error.field}: {error.message}") from None
    if not ticks:
        note(f"The Dag {dag.metadata.name} has {'no runs to come' if dag.spec.schedule else 'no schedule'}.")
    elif dag.spec.suspend:
        note(f"The Dag {dag.metadata.name} is paused. These are its runs if it is unpaused now.")
    if not print_data([tick.to_json() for tick in ticks]) and ticks:
        rows = [
            (
                *(timestamp(time.astimezone(zone)) for time in tick),
                f"in {span(tick.run_after - present)}" if tick.run_after > present else "now",
            )
            for tick in ticks
        ]
        print_table(["LOGICAL DATE", "RUN AFTER", "DUE"], rows)


def _is_path(source: str) -> bool:
    """A folder is written with a slash, since one may well be named after its Dag."""
    return source == "-" or "/" in source or source.endswith(_FILE_SUFFIXES) or Path(source).is_file()


async def _from_cluster(name: str) -> Json:
    from dagpod_controller.cli.connection import open_client

    async with open_client() as client:
        return await client.dags.get(name)
