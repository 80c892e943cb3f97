"""`dagpod doctor`."""

import click

from dagpod_controller.cli.checkup import check_install
from dagpod_controller.cli.command import DATA, command
from dagpod_controller.cli.flags import current_flags
from dagpod_controller.cli.output import one_line, print_data

_MARKS = {"ok": ("✔", "green"), "warning": ("!", "yellow"), "error": ("✘", "red")}


@command("doctor", formats=DATA)
async def doctor_command() -> None:
    """Check the way from your kubeconfig to a running task, and say what to do about each fault.

    It changes nothing, and exits with 1 if it finds an error.
    """
    results = []
    async for subject, result in check_install(current_flags()):
        results.append({"subject": subject} | result._asdict())
        if not current_flags().output:
            mark, colour = _MARKS[result.level]
            click.echo(f"{click.style(mark, fg=colour, bold=True)} {subject:13}{one_line(result.message)}")
            if result.advice:
                click.secho(f"  {'':13}{one_line(result.advice)}", dim=True)
    print_data(results)
    if any(result["level"] == "error" for result in results):
        raise click.exceptions.Exit(1)
