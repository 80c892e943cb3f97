"""The commands that need nothing but files."""

from pathlib import Path
from typing import Any

import click

from dagpod_controller.cli.command import DATA, RESOURCE, command
from dagpod_controller.cli.flags import current_flags
from dagpod_controller.cli.loading import read_files, read_good_files, report
from dagpod_controller.cli.output import complain, counted, listed, note, print_data, print_resources, say
from dagpod_controller.cli.parameters import import_options, packaging_options, paths_argument
from dagpod_controller.cluster.interface import DAGS
from dagpod_controller.manifests.writer import to_yaml


@command("init", cluster=False)
@click.argument("folder", metavar="[DIR]", default=".", type=click.Path(file_okay=False, path_type=Path))
def init_command(folder: Path) -> None:
    """Start a project of Python Dags: dags/, requirements.txt, a Dockerfile and a test."""
    from dagpod_controller import authoring

    try:
        written = authoring.init_project(folder)
    except authoring.AuthoringError as error:
        raise click.ClickException(str(error)) from None
    for path in written:
        say(f"created {path}")
    note(f"Try it: dagpod run {folder / 'dags'}")


@command("validate", cluster=False, formats=DATA)
@paths_argument
@import_options
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
def validate_command(paths: list[Path], strict: bool, **options: Any) -> None:
    """Check YAML and Python files, or folders of them, and name each problem's file and line.

    It needs no cluster, and exits with 1 if a file has an error. A PATH of - reads standard input.
    """
    loaded = read_files(paths, lenient=True, **options)
    failing = {finding.file for finding in (loaded.findings if strict else loaded.errors)}
    ready = [file for file in loaded.files if file not in failing]
    dags = [dag.name for dag in loaded.of(DAGS)]
    findings = [vars(finding) for finding in loaded.findings]
    if not print_data({"files": loaded.files, "ready": ready, "dags": dags, "findings": findings}):
        report(loaded)
        share = len(ready) * 100 // max(len(loaded.files), 1)
        errors, warnings = len(loaded.errors), len(loaded.findings) - len(loaded.errors)
        totals = [counted(len(dags), "Dag"), counted(errors, "error"), counted(warnings, "warning")]
        say(f"{len(ready):,} of {counted(len(loaded.files), 'file')} ready ({share}%): {', '.join(totals)}")
    if failing:
        raise click.exceptions.Exit(1)


@command("render", cluster=False, formats=RESOURCE)
@paths_argument
@packaging_options
def render_command(paths: list[Path], **options: Any) -> None:
    """Print the resources that YAML and Python files define, ready for `kubectl apply --server-side`.

    The same files always give the same output. If a file has an error, nothing is printed.
    """
    loaded = read_good_files(paths, **options)
    if airflow_dags := [dag.name for dag in loaded.of(DAGS) if dag.starts_suspended]:
        message = (
            f"rendered Dags are not suspended, so the schedule of {listed(airflow_dags, 3)} starts at once"
        )
        complain(f"{message}; `dagpod apply` creates them suspended, as Airflow would", "warning")
    flags = current_flags()
    bodies = [
        item.in_namespace(flags.namespace) if flags.namespace else item.body for item in loaded.resources
    ]
    if flags.output in (None, "yaml"):
        click.echo(to_yaml(*bodies), nl=False)
    else:
        print_resources(bodies)
