"""A real API server, the controller as its own process with default settings, and an instant node."""

import asyncio
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from pathlib import Path

import aiohttp
import psutil

from benchmarks.common import new_namespace
from benchmarks.fairness import as_service_account
from dagpod_controller.cluster.api_server import ApiServer
from dagpod_controller.cluster.background import in_background
from dagpod_controller.local.control_plane import ControlPlane, free_port
from dagpod_controller.local.controller_process import ENVIRONMENT
from dagpod_controller.local.programs import programs_folder
from dagpod_controller.local.session import local_settings


async def _fail_at_end(process: asyncio.subprocess.Process, module: str) -> None:
    raise RuntimeError(f"{module} ended with exit code {await process.wait()}")


@asynccontextmanager
async def _process(
    module: str, *arguments: str | Path, env: dict[str, str] | None = None
) -> AsyncIterator[asyncio.subprocess.Process]:
    process = await asyncio.create_subprocess_exec(
        sys.executable,
        "-m",
        module,
        *arguments,
        env=env,
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        async with in_background(_fail_at_end(process, module)):
            yield process
    finally:
        with suppress(ProcessLookupError):
            process.terminate()
        await process.wait()


class Rig:
    def __init__(self, folder: Path, kubeconfig: Path, cluster: ApiServer, namespace: str) -> None:
        """`kubeconfig` is the controller's."""
        self.cluster = cluster
        self.namespace = namespace
        """The instant node serves this one."""
        self._folder = folder
        self._kubeconfig = kubeconfig
        self._running = AsyncExitStack()

    @property
    def memory(self) -> float:
        """The controller's resident memory, in MiB."""
        return self._controller.memory_info().rss / 2**20

    @property
    def own_memory(self) -> float:
        """The part of it that no file backs.

        The kernel takes the rest back at will, which could hide growth.
        """
        memory = self._controller.memory_info()
        return (memory.rss - memory.shared) / 2**20

    @property
    def peak_memory(self) -> float:
        status = Path(f"/proc/{self._controller.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 2**10

    @property
    def cpu_seconds(self) -> float:
        return sum(self._controller.cpu_times()[:2])

    def cpu_by_part(self) -> dict[str, float]:
        """The CPU seconds so far of all that the rig consists of."""
        ours = psutil.Process()
        seconds = dict.fromkeys(("Kubernetes and etcd", "controller", "node and client"), 0.0)
        for process in (ours, *ours.children(recursive=True)):
            part = "Kubernetes and etcd" if process.name().startswith(("kube", "etcd")) else "node and client"
            seconds["controller" if process == self._controller else part] += sum(process.cpu_times()[:2])
        return seconds

    async def load_over(self, seconds: float) -> float:
        """The share of a core that the controller uses in the coming seconds."""
        before = self.cpu_seconds
        await asyncio.sleep(seconds)
        return (self.cpu_seconds - before) / seconds

    async def restart(self) -> float:
        """The seconds from starting the process until it is ready."""
        await self.stop()
        port, file = free_port(), self._folder / "settings.json"
        file.write_text(local_settings(self._folder, metrics_port=port).model_dump_json())
        self.metrics_url = f"http://127.0.0.1:{port}/metrics"
        began = time.monotonic()
        env = ENVIRONMENT | {"KUBECONFIG": str(self._kubeconfig)}
        starting = _process("dagpod_controller.operator", "--settings", file, env=env)
        self._controller = psutil.Process((await self._running.enter_async_context(starting)).pid)
        async with aiohttp.ClientSession() as http, asyncio.timeout(120):
            while True:
                with suppress(aiohttp.ClientError):
                    async with http.get(f"http://127.0.0.1:{port}/readyz", raise_for_status=True):
                        return time.monotonic() - began
                await asyncio.sleep(0.05)

    async def stop(self) -> None:
        await self._running.aclose()


@asynccontextmanager
async def fresh_rig() -> AsyncIterator[Rig]:
    with tempfile.TemporaryDirectory() as folder:
        plane = ControlPlane(Path(folder), await programs_folder(print))
        async with plane.run() as cluster:
            account = await as_service_account(cluster, plane.kubeconfig)
            rig = Rig(plane.folder, account, cluster, await new_namespace(cluster))
            try:
                await rig.restart()
                async with _process("benchmarks.instant_node", plane.kubeconfig, rig.namespace) as node:
                    assert node.stdout and await node.stdout.readline()
                    yield rig
            finally:
                await rig.stop()
