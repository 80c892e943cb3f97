"""Real control planes for tests: a bare one in a thread, and `dagpod standalone` as a process."""

import asyncio
import re
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from dagpod_controller.cluster.interface import NAMESPACES, Cluster
from dagpod_controller.local.control_plane import ControlPlane
from dagpod_controller.local.programs import programs_folder
from tests.support.kubectl import Kubectl


@contextmanager
def running_control_plane(folder: Path) -> Iterator[ControlPlane]:
    """It has its own event loop, so that it can outlast any one test's."""
    started: Future[ControlPlane] = Future()
    finished = threading.Event()

    async def serve() -> None:
        try:
            plane = ControlPlane(folder, await programs_folder(print))
            async with plane.run():
                started.set_result(plane)
                while not finished.is_set():
                    await asyncio.sleep(0.1)
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)

    thread = threading.Thread(target=lambda: asyncio.run(serve()), daemon=True)
    thread.start()
    try:
        yield started.result()
    finally:
        finished.set()
        thread.join()


@dataclass(frozen=True)
class Standalone:
    folder: Path
    process: subprocess.Popen[bytes]
    output: Path
    address: str
    """The UI's, with its token."""

    @property
    def url(self) -> str:
        return self.address.partition("/?")[0]

    @property
    def kubeconfig(self) -> Path:
        return self.folder / "kubeconfig"

    @property
    def controller_pid(self) -> int:
        """A controller that is killed is started again."""
        return int((self.folder / "controller.pid").read_text())

    def kubectl(self, namespace: str = "default") -> Kubectl:
        return Kubectl(self.folder / "bin" / "kubectl", self.kubeconfig, namespace)


@contextmanager
def running_standalone(folder: Path, *arguments: str | Path) -> Iterator[Standalone]:
    output = folder.with_name(f"{folder.name}.out")
    command = [
        Path(sys.executable).with_name("dagpod"),
        "standalone",
        "--dir",
        folder,
        "--port",
        "0",
        *arguments,
    ]
    with output.open("wb") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            while not (address := re.search(r"(http://\S+token=\S+)\s", output.read_text())):
                assert process.poll() is None, output.read_text()
                time.sleep(0.05)
            yield Standalone(folder, process, output, address[1])
        finally:
            process.terminate()


async def fresh_namespace(cluster: Cluster) -> str:
    name = f"test-{secrets.token_hex(4)}"
    await cluster.create(NAMESPACES, {"metadata": {"name": name}})
    return name
