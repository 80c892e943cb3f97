"""The `dagpod` command. A subcommand's module is imported only when it is used, so help is instant."""

import atexit
import gc
import importlib
import sys
from pathlib import Path

import click

from dagpod_controller.cli.flags import Flags, shared_options

_SECTIONS = {
    "Write and try Dags": [
        ("init", "files", "Start a project of Python Dags"),
        ("validate", "files", "Check files, and name each problem's line"),
        ("render", "files", "Print the resources that files define"),
        ("next", "upcoming", "List the runs that a schedule will make"),
        ("run", "run", "Run a Dag on this machine, with no cluster"),
        ("standalone", "serve", "Start a local cluster with the controller and the web UI"),
    ],
    "See what a cluster is doing": [
        ("list", "listing", "List Dags"),
        ("runs", "listing", "List runs, live and archived"),
        ("watch", "following", "Follow a run until it ends"),
        ("logs", "following", "Print a task's log"),
        ("xcom", "following", "Print a task's result as JSON"),
        ("ui", "serve", "Serve the web UI on this machine"),
    ],
    "Steer it": [
        ("apply", "apply", "Create or update Dags from files"),
        ("trigger", "steering", "Start a run"),
        ("pause", "steering", "Stop the schedule of Dags"),
        ("unpause", "steering", "Resume the schedule of Dags"),
        ("clear", "interventions", "Run tasks again"),
        ("mark", "interventions", "Give tasks a result by hand"),
        ("cancel", "steering", "Stop runs or backfills"),
        ("backfill", "backfill", "Run a Dag over a range of past dates"),
    ],
    "Set up": [
        ("connections", "settings", "List, set, import and delete connections"),
        ("variables", "settings", "List, set, import and delete variables"),
        ("doctor", "doctor", "Name what is wrong with an install"),
        ("completion", "completion", "Print the script that completes commands in a shell"),
    ],
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module, _ in section}
_INTERRUPTED = 130
_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = importlib.import_module(f"dagpod_controller.cli.commands.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _MODULES and not ctx.resilient_parsing:
            from dagpod_controller.engine.checks import suggestion

            ctx.fail(f"there is no command {args[0]!r}{suggestion(args[0], _MODULES)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _MODULES))
        for title, section in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), summary) for name, _, summary in section])


@click.group(
    cls=_LazyGroup,
    params=[*shared_options(cluster=True, all_namespaces=True, formats=("json", "yaml", "wide", "name"))],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="dagpod", message="dagpod %(version)s")
def dagpod() -> None:
    """Runs Airflow's model of work on Kubernetes: Dags and runs are resources, and each task is a pod."""


def main() -> None:
    # Most commands are mostly imports, and collecting what those make frees nothing.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    name = "kubectl dag" if Path(sys.argv[0]).stem == "kubectl-dag" else "dagpod"
    try:
        sys.exit(
            dagpod.main(prog_name=name, complete_var="_DAGPOD_COMPLETE", obj=Flags(), standalone_mode=False)
        )
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
    except click.ClickException as error:
        from dagpod_controller.cli.output import complain

        message = error.format_message()
        if isinstance(error, click.UsageError) and error.ctx:
            message = f"{message.rstrip('.')} (see `{error.ctx.command_path} --help`)"
        complain(message)
        sys.exit(error.exit_code)
    except click.Abort:
        sys.exit(_INTERRUPTED)
