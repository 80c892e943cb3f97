"""`dagpod standalone`: the embedded control plane, the process node, the controller and the UI."""

import asyncio
import os
import secrets
import shlex
import signal
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path

from aiohttp import web

from dagpod_controller.client import Client
from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import Unavailable
from dagpod_controller.local.certificates import LOOPBACK
from dagpod_controller.local.control_plane import ControlPlane, free_port, write_private
from dagpod_controller.local.controller_process import ControllerProcess
from dagpod_controller.local.errors import LocalError
from dagpod_controller.local.kubelet_api import serve_logs
from dagpod_controller.local.node import NOTICE, ProcessNode
from dagpod_controller.local.programs import programs_folder, try_lock
from dagpod_controller.local.session import local_settings
from dagpod_controller.web.server import serve_locally

DEFAULT_FOLDER = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "dagpod"

_MARK = "dagpod.lock"
_OURS = ("kubeconfig", "bin", "control-plane", "node", "store", "settings.json", "ui-token")
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


async def standalone(
    folder: Path, *, port: int, dags: Path | None = None, say: Callable[[str], None]
) -> None:
    """Runs until a signal asks it to stop. `port` is the UI's, and 0 takes any."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in _STOP_SIGNALS:
        loop.add_signal_handler(number, stop.set)
    try:
        with _own(folder) as owned:
            async with in_background(_serve(owned, _ui_port(port), dags, say)):
                await stop.wait()
    except OSError as error:
        raise LocalError(str(error)) from error
    finally:
        for number in _STOP_SIGNALS:
            loop.remove_signal_handler(number)


@contextmanager
def _own(folder: Path) -> Iterator[Path]:
    """`kubeconfig` is in the folder only while the cluster is ready, so that scripts can wait for it."""
    folder = folder.absolute()
    if not (folder / _MARK).exists() and (taken := [name for name in _OURS if (folder / name).exists()]):
        raise LocalError(f"{folder} has a {taken[0]!r} that dagpod did not make: choose another with --dir")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with (folder / _MARK).open("w") as lock:
        if not try_lock(lock.fileno()):
            raise LocalError(
                f"another `dagpod standalone` is using {folder}: stop it, or choose another with --dir"
            )
        (folder / "kubeconfig").unlink(missing_ok=True)
        try:
            yield folder
        finally:
            for name in ("kubeconfig", "controller.pid"):
                (folder / name).unlink(missing_ok=True)


def _ui_port(wanted: int) -> int:
    port = free_port(wanted)
    if wanted not in (0, port):
        raise LocalError(f"cannot listen on port {wanted}, which may be in use: choose another with --port")
    return port


async def _serve(folder: Path, port: int, dags: Path | None, say: Callable[[str], None]) -> None:
    plane = ControlPlane(folder / "control-plane", await programs_folder(say))
    # Fixed, so that running tasks find a controller that was started again.
    ports = {name: free_port() for name in ("task_api_port", "reader_port", "metrics_port")}
    settings = local_settings(folder, ui_url=f"http://{LOOPBACK}:{port}", **ports)
    controller = ControllerProcess(folder, settings, plane.kubeconfig, say)
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        cluster = await enter(plane.run())
        node = ProcessNode(cluster, folder / "node")
        await enter(serve_logs(node, cluster, plane.folder))
        await enter(in_background(node.run()))
        # It ends before the node does, so a task that our own stop interrupts is lost, and has not failed.
        await enter(in_background(controller.run()))
        await controller.ready.wait()
        client = Client(cluster, cluster.namespace)
        files = None
        if dags:
            from dagpod_controller.local.dag_folder import DagFolder  # Brings in all that reads Dag files.

            files = DagFolder(dags, client, say)
        address = await enter(
            serve_locally(
                client,
                port=port,
                token=_ui_token(folder / "ui-token"),
                routes=[_metrics_route(controller)],
                findings=files.errors if files else None,
            )
        )
        say(_publish(folder, plane, address))
        await (files.run() if files else asyncio.Future())


def _ui_token(file: Path) -> str:
    """It is kept, so that open pages carry on after a restart."""
    if not file.exists():
        write_private(file, secrets.token_urlsafe(24))
    return file.read_text()


def _metrics_route(controller: ControllerProcess) -> web.RouteDef:
    async def metrics(_: web.Request) -> web.Response:
        try:
            body, content_type = await controller.get("/metrics")
        except Unavailable as error:
            raise web.HTTPServiceUnavailable(text=str(error)) from None
        return web.Response(body=body, headers={"Content-Type": content_type})

    return web.get("/metrics", metrics)


def _publish(folder: Path, plane: ControlPlane, address: str) -> str:
    """Puts kubectl and the kubeconfig into the folder, and says how to use them."""
    (programs := folder / "bin").mkdir(exist_ok=True)
    (programs / "kubectl").unlink(missing_ok=True)
    (programs / "kubectl").symlink_to(plane.kubectl)
    write_private(kubeconfig := folder / "kubeconfig", plane.kubeconfig.read_text())
    return (
        f"dagpod is ready. {NOTICE}\n\n"
        f"  UI:  {address}\n\n"
        "For kubectl and dagpod in another terminal:\n\n"
        f'  export KUBECONFIG={shlex.quote(str(kubeconfig))} PATH={shlex.quote(str(programs))}:"$PATH"\n\n'
        "Press Ctrl-C to stop."
    )
