"""The commands that stay in the foreground and serve the web UI."""

import asyncio
import signal
from pathlib import Path

import click

from dagpod_controller.cli.command import command
from dagpod_controller.cli.output import note, printable, say

_port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8080,
    metavar="N",
    help="The UI's port; 0 takes any. Default: 8080.",
)


@command("standalone", cluster=False)
@click.option(
    "--dir",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Where its state is kept. Default: ~/.local/state/dagpod.",
)
@_port_option
@click.option(
    "--dags",
    type=click.Path(exists=True, path_type=Path),
    metavar="DIR",
    help="A folder of YAML and Python Dags, which are applied whenever one is saved.",
)
async def standalone_command(folder: Path | None, port: int, dags: Path | None) -> None:
    """Start a real API server, the controller and the web UI on this machine, with no root and no Docker.

    Tasks run as local processes. DIR/kubeconfig is written once all is ready. The first start downloads
    etcd, kube-apiserver and kubectl.
    """
    from dagpod_controller.local.errors import LocalError
    from dagpod_controller.local.standalone import DEFAULT_FOLDER, standalone

    try:
        await standalone(
            folder or DEFAULT_FOLDER, port=port, dags=dags, say=lambda text: click.echo(printable(text))
        )
    except LocalError as error:
        for line in printable(error).splitlines()[1:]:
            click.echo(f"    {line}", err=True)
        raise click.ClickException(str(error).partition("\n")[0]) from None


@command("ui")
@_port_option
async def ui_command(port: int) -> None:
    """Serve the web UI on loopback, with your own rights in the cluster. Its address holds a token."""
    from dagpod_controller.cli.connection import open_client
    from dagpod_controller.web.server import serve_locally

    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with open_client() as client:
        user = await client.actor()
        try:
            async with serve_locally(client, port=port) as address:
                say(address)
                note(f"Serving the UI as {user}. Press Ctrl-C to stop.")
                await stop.wait()
        except OSError as error:
            raise click.ClickException(
                f"cannot listen on port {port}: {error.strerror}; choose another with --port"
            ) from None
