"""Serves the UI in a cluster, where everybody signs in as themselves."""

import asyncio
import gc
import signal
from pathlib import Path

import click
import uvloop

from dagpod_controller.cluster.api_server import connect
from dagpod_controller.cluster.credentials import ConfigurationError
from dagpod_controller.web.access import ProxySignIn, TokenSignIn
from dagpod_controller.web.server import build_app, serve

_OBJECTS_BETWEEN_COLLECTIONS = 100_000
"""With Python's default, collecting takes half the time of a long list."""


@click.command()
@click.option("--bind", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", default=8080, show_default=True, help="The port to listen on.")
@click.option("--allowed-host", "hosts", multiple=True, help="A name that people reach the UI by.")
@click.option("--proxy-sign-in", is_flag=True, help="Take bearer tokens from a proxy, and show no form.")
@click.option("--kubeconfig", type=Path, help="Says where the API server is. Its user is never used.")
def main(bind: str, port: int, hosts: list[str], proxy_sign_in: bool, kubeconfig: Path | None) -> None:
    """Serve dagpod's web UI to people who sign in with Kubernetes tokens."""

    async def run() -> None:
        stopped = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
        async with connect(kubeconfig) as cluster:
            access = ProxySignIn(cluster) if proxy_sign_in else TokenSignIn(cluster)
            async with serve(build_app(access, hosts=hosts), bind, port) as bound:
                click.echo(f"The web UI listens on {bind}:{bound}")
                await stopped.wait()

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        uvloop.run(run())
    except (ConfigurationError, OSError) as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
