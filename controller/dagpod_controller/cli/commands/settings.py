"""`dagpod connections` and `dagpod variables`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from dagpod_controller.cli.command import DATA, Group
from dagpod_controller.cli.connection import open_client
from dagpod_controller.cli.output import counted, listed, note, print_data, print_table, printable, say
from dagpod_controller.client.errors import suggestion
from dagpod_controller.manifests.exports import parse_connections, parse_variables
from dagpod_controller.manifests.findings import Finding, InputError
from dagpod_controller.manifests.text import STDIN, read_document, read_text

_LONGEST_SHOWN = 80
_CONNECTION_COLUMNS = ["ID", "TYPE", "HOST", "PORT", "PROBLEM"]

_file_argument = click.argument("file", type=click.Path(path_type=Path, readable=False, allow_dash=True))
_secret_option = click.option(
    "--secret/--plain",
    default=None,
    help="Keep it in the Secret, or in the ConfigMap. Default: what Airflow would mask is secret.",
)


@contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise click.ClickException(str(Finding(str(file), error.line, str(error)))) from None


def _given_or_asked(value: str | None, prompt: str) -> str:
    """A secret on the command line would end up in the shell's history, and in `ps`."""
    if value is not None:
        return value
    if sys.stdin.isatty():
        return str(click.prompt(prompt, hide_input=True, err=True))
    with _reading(STDIN):
        if not (text := read_text(STDIN)):
            raise click.UsageError("give a value, as an argument or on standard input")
    return text.removesuffix("\n").removesuffix("\r")


def _print_value(value: str) -> None:
    """A pipe gets it as it is."""
    if not print_data(value):
        click.echo(printable(value) if sys.stdout.isatty() else value.encode())


@click.group("connections", cls=Group)
def connections_command() -> None:
    """Connections: the keys of the Secret dagpod-connections, in Airflow's URI or JSON form."""


@connections_command.command("list", formats=DATA)
async def list_connections() -> None:
    """List connections, without their secrets."""
    async with open_client() as client:
        connections = await client.connections.all()
    if print_data([connection._asdict() for connection in connections]):
        return
    if connections:
        print_table(_CONNECTION_COLUMNS, connections)
    else:
        note(f"No connections in the namespace {client.namespace}. Add one with `dagpod connections set ID`.")


@connections_command.command("get", formats=DATA)
@click.argument("id")
@click.option("--reveal", is_flag=True, help="Print the URI or JSON itself, with its password.")
async def get_connection(id: str, reveal: bool) -> None:
    """Show one connection."""
    async with open_client() as client:
        if reveal:
            _print_value(await client.connections.reveal(id))
            return
        known = {connection.id: connection for connection in await client.connections.all()}
    if id not in known:
        raise click.ClickException(f"there is no connection {id!r}{suggestion(id, known)}")
    if not print_data(known[id]._asdict()):
        print_table(_CONNECTION_COLUMNS, [known[id]])


@connections_command.command("set")
@click.argument("id")
@click.argument("value", metavar="[URI|JSON]", required=False)
async def set_connection(id: str, value: str | None) -> None:
    """Create or replace a connection. With no value, it asks for one or reads standard input.

    \b
      dagpod connections set warehouse postgresql://etl:secret@db:5432/sales
    """
    value = _given_or_asked(value, "URI or JSON")
    async with open_client() as client:
        await client.connections.set(id, value)
    say(f"connection/{id} set")


@connections_command.command("delete")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
async def delete_connections(ids: list[str]) -> None:
    """Delete connections."""
    async with open_client() as client:
        for each in ids:
            await client.connections.delete(each)
            say(f"connection/{each} deleted")


@connections_command.command("import")
@_file_argument
async def import_connections(file: Path) -> None:
    """Set the connections in a file from `airflow connections export`: JSON, YAML or .env. All or none."""
    with _reading(file):
        values = parse_connections(read_document(file))
    async with open_client() as client:
        await client.connections.set_all(values)
    _say_imported(values, "connection")


@click.group("variables", cls=Group)
def variables_command() -> None:
    """Variables: the keys of the ConfigMap dagpod-variables, or of the Secret of that name."""


@variables_command.command("list", formats=DATA)
async def list_variables() -> None:
    """List variables, without the values of secret ones."""
    async with open_client() as client:
        variables = await client.variables.all()
    if print_data([variable._asdict() for variable in variables]):
        return
    if variables:
        print_table(
            ["KEY", "VALUE"],
            [(key, "(secret)" if value is None else _cut(value)) for key, value, _ in variables],
        )
    else:
        note(f"No variables in the namespace {client.namespace}. Add one with `dagpod variables set KEY`.")


@variables_command.command("get", formats=DATA)
@click.argument("key")
async def get_variable(key: str) -> None:
    """Print a variable's value, even a secret one."""
    async with open_client() as client:
        _print_value(await client.variables.reveal(key))


@variables_command.command("set")
@click.argument("key")
@click.argument("value", required=False)
@_secret_option
async def set_variable(key: str, value: str | None, secret: bool | None) -> None:
    """Create or replace a variable. With no value, it asks for one or reads standard input."""
    value = _given_or_asked(value, "Value")
    async with open_client() as client:
        await client.variables.set(key, value, secret=secret)
    say(f"variable/{key} set")


@variables_command.command("delete")
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
async def delete_variables(keys: list[str]) -> None:
    """Delete variables."""
    async with open_client() as client:
        for key in keys:
            await client.variables.delete(key)
            say(f"variable/{key} deleted")


@variables_command.command("import")
@_file_argument
@_secret_option
async def import_variables(file: Path, secret: bool | None) -> None:
    """Set the variables in a file from `airflow variables export`: JSON, YAML or .env. All or none."""
    with _reading(file):
        values = parse_variables(read_document(file))
    async with open_client() as client:
        await client.variables.set_all(values, secret=secret)
    _say_imported(values, "variable")


def _say_imported(values: dict[str, Any], noun: str) -> None:
    say(f"{counted(len(values), noun)} set{': ' if values else ''}{listed(list(values))}")


def _cut(value: str) -> str:
    return value if len(value) <= _LONGEST_SHOWN else value[: _LONGEST_SHOWN - 1] + "…"
