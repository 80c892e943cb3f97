"""The arguments and options that several commands take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from dagpod_controller.api.base import Json
from dagpod_controller.api.scalars import is_day, parse_moment
from dagpod_controller.cli import completing

F = TypeVar("F", bound=Callable[..., Any])


def _conf(ctx: click.Context, option: click.Parameter, text: str | None) -> Json | None:
    if text is None:
        return None
    from dagpod_controller.manifests.conf import read_conf
    from dagpod_controller.manifests.findings import InputError

    try:
        return read_conf(text)
    except InputError as error:
        place = f"{text[1:]}:{error.line}: " if error.line else f"{text[1:]}: "
        raise click.BadParameter(f"{place if text.startswith('@') else ''}{error}") from None


def moment(text: str) -> str:
    """In the form that a CRD takes. It stays text, since one with no offset is in the Dag's zone."""
    from datetime import datetime

    parse_moment(text := text.strip())
    stated = datetime.fromisoformat(text)
    return stated.date().isoformat() if is_day(text) else stated.isoformat()


def resource_name(text: str) -> str:
    """Also takes what `-o name` prints, ours or kubectl's."""
    kind, _, name = text.partition("/")
    return name if name and kind.startswith("dag") else text


def task_ids(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> list[str]:
    """No id holds a comma, so a list may be written with them."""
    ids = [task_id.strip() for value in values for task_id in value.split(",")]
    if not all(ids):  # An unset shell variable must not come to mean every task.
        raise click.BadParameter("a task's id cannot be empty")
    return ids


def together(*decorators: Callable[[F], F]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


paths_argument = click.argument(
    "paths",
    metavar="PATH...",
    nargs=-1,
    required=True,
    type=click.Path(path_type=Path, readable=False, allow_dash=True),
)
dag_argument = click.argument("dag", type=resource_name, shell_complete=completing.dags)
run_argument = click.argument("run", type=resource_name, shell_complete=completing.runs)
task_argument = click.argument("task", shell_complete=completing.tasks)
conf_option = click.option(
    "-c", "--conf", metavar="JSON|@FILE", callback=_conf, help="Values that override the Dag's params."
)
date_option = click.option(
    "--date",
    type=moment,
    metavar="DATE",
    help="The logical date, like 2027-01-31 or 2027-01-31T09:00Z. Default: now.",
)
tasks_option = click.option(
    "-t",
    "--task",
    "tasks",
    metavar="ID",
    multiple=True,
    callback=task_ids,
    help="Run only this task. Can be repeated.",
)
import_options = together(
    click.option(
        "--airflow-version",
        type=click.Choice([2, 3]),
        help="Whose defaults Airflow files get. Default: 3 for a file that imports airflow.sdk, else 2.",
    ),
    click.option(
        "--import-timeout",
        "timeout",
        type=click.FloatRange(min=0, min_open=True),
        default=30,
        metavar="SECONDS",
        help="How long one Python file may take to import. Default: 30.",
    ),
)
packaging_options = together(
    click.option("--image", metavar="IMAGE", help="The image for the tasks of Python Dags."),
    click.option(
        "--workspace",
        metavar="SIZE|CLAIM",
        help="A shared folder for Python Dags: a size like 1Gi, or a claim's name.",
    ),
    click.option(
        "--code-root", metavar="DIR", help="Where the image holds the code, so that none is shipped."
    ),
    import_options,
)
range_options = together(
    click.option(
        "--from", "--start-date", "start", type=moment, metavar="DATE", help="The earliest logical date."
    ),
    click.option(
        "--to",
        "--end-date",
        "end",
        type=moment,
        metavar="DATE",
        help="The latest logical date. A day is included whole.",
    ),
)
