"""One pod on the process node, from its binding to its removal."""

import asyncio
import os
import shutil
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TypeVar

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import PODS, Conflict, NodeCluster, NotFound, Unavailable, key_of
from dagpod_controller.local.container_log import ContainerLog
from dagpod_controller.local.environment import MissingReference, resolve_environment
from dagpod_controller.local.launch import Folders, prepare
from dagpod_controller.local.processes import Processes, send_signal

T = TypeVar("T")

RETRY_SECONDS = 0.25
_SHORTEST_GRACE = 2
_NEVER_STARTED = {"exitCode": 137, "reason": "ContainerStatusUnknown"}
_SHUTDOWN = "Pod was terminated in response to imminent node shutdown."


async def patiently(call: Callable[[], Awaitable[T]]) -> T:
    """Repeats a call for as long as the API server is away."""
    while True:
        try:
            return await call()
        except Unavailable:
            await asyncio.sleep(RETRY_SECONDS)


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def _termination_message(path: Path) -> str:
    try:
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - limits.TERMINATION_MESSAGE_BYTES))
            return file.read().decode(errors="replace")
    except OSError:
        return ""


class LocalPod:
    """Its containers run once, as with `restartPolicy: Never`."""

    def __init__(self, body: Json, cluster: NodeCluster, processes: Processes, folders: Folders) -> None:
        self.key = key_of(body)
        self._body = body
        self.uid = body["metadata"]["uid"]
        self._cluster = cluster
        self._processes = processes
        self._folders = folders
        self._folder = folders.of_pod(body)
        self._initial: list[Json] = body["spec"].get("initContainers") or []
        self._main: list[Json] = body["spec"]["containers"]
        names = [container["name"] for container in self._initial + self._main]
        self.logs = {name: ContainerLog(self._folder / f"{name}.log") for name in names}
        self._states: dict[str, Json] = {name: {"waiting": {"reason": "ContainerCreating"}} for name in names}
        self._running: list[asyncio.subprocess.Process] = []
        self._start_time = _now()
        self._reporting = asyncio.Lock()
        self._stopping = False
        self._abandoned = False
        self._deleted = asyncio.Event()
        self._gone = asyncio.Event()

    def delete(self, grace_seconds: int, *, gone: bool = False) -> None:
        """The object is being deleted, or is `gone` already."""
        self._deleted.set()
        if gone:
            self._gone.set()
        self._stop(max(grace_seconds, _SHORTEST_GRACE))

    async def abandon(self) -> None:
        """Stops the processes and reports nothing: the node's next start tells that the pod was lost."""
        self._abandoned = True
        self._stop(_SHORTEST_GRACE)
        await asyncio.gather(*(process.wait() for process in self._running))

    async def play(self, node: str, *, lost: bool) -> None:
        """`lost`: an earlier life of the node took the pod, so it may have run and must not run again."""
        try:
            with suppress(NotFound, Conflict):  # The object is gone, or belongs to another node.
                if not lost:
                    await self._bind(node)
                    await self._run_containers()
                elif self._body["status"].get("phase") not in ("Succeeded", "Failed"):
                    await self._report_lost()
                await self._deleted.wait()
                await patiently(lambda: self._cluster.delete(PODS, self.key, uid=self.uid, grace_seconds=0))
            await self._gone.wait()
        finally:
            await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)

    async def _bind(self, node: str) -> None:
        try:
            await patiently(lambda: self._cluster.bind(self.key, self.uid, node))
        except Conflict:
            pod = await patiently(lambda: self._cluster.get(PODS, self.key))
            if (pod["metadata"]["uid"], pod["spec"].get("nodeName")) != (self.uid, node):
                raise
        self._body = self._body | {"spec": self._body["spec"] | {"nodeName": node}}

    async def _run_containers(self) -> None:
        async with asyncio.TaskGroup() as sidecars:
            for container in self._initial:
                if container.get("restartPolicy") == "Always":
                    sidecars.create_task(self._run(container))
                elif not await self._run(container):
                    succeeded = False
                    break
            else:
                succeeded = all(await asyncio.gather(*map(self._run, self._main)))
            self._stop(self._body["spec"].get("terminationGracePeriodSeconds", 30))
        await self._report({"phase": "Succeeded" if succeeded else "Failed"})

    async def _run(self, container: Json) -> bool:
        """Whether it exited with 0."""
        variables = await self._await_environment(container)
        started = _now()
        try:
            ending = (
                _NEVER_STARTED if variables is None else await self._execute(container, variables, started)
            )
        except (OSError, ValueError) as error:
            if isinstance(error, FileNotFoundError):
                error.strerror = "images are ignored here, and this machine does not have"
            ending = {"exitCode": 128, "reason": "StartError", "message": str(error)}
        await self._set_state(container, "terminated", {"startedAt": started, "finishedAt": _now(), **ending})
        return ending["exitCode"] == 0

    async def _await_environment(self, container: Json) -> dict[str, str] | None:
        """None if the pod is stopped first."""
        while not self._stopping:
            try:
                variables = await patiently(lambda: resolve_environment(self._cluster, self._body, container))
                return None if self._stopping else variables
            except MissingReference as error:
                waiting = {"reason": "CreateContainerConfigError", "message": str(error)}
                await self._set_state(container, "waiting", waiting)
                await asyncio.sleep(RETRY_SECONDS)
        return None

    async def _execute(self, container: Json, variables: dict[str, str], started: str) -> Json:
        self._folder.mkdir(parents=True, exist_ok=True)
        argv, env, cwd = prepare(self._folders, self._body, container, variables)
        with self.logs[container["name"]].capture() as output:
            async with self._processes.spawn(argv, env=env, cwd=cwd, output=output) as process:
                self._running.append(process)
                if self._stopping:
                    self._terminate(process, _SHORTEST_GRACE)
                await self._set_state(container, "running", {"startedAt": started})
                code = await process.wait()
                self._running.remove(process)
        ending = {"exitCode": code if code >= 0 else 128 - code, "reason": "Error" if code else "Completed"}
        message = _termination_message(self._folders.termination_log(self._body, container))
        if code and not message and container.get("terminationMessagePolicy") == "FallbackToLogsOnError":
            message = await self.logs[container["name"]].ending()
        return ending | ({"message": message} if message else {})

    def _stop(self, grace_seconds: float) -> None:
        """A second call can bring SIGKILL forward, and sends no second SIGTERM."""
        for process in self._running:
            self._terminate(process, grace_seconds, ask=not self._stopping)
        self._stopping = True

    def _terminate(self, process: asyncio.subprocess.Process, grace_seconds: float, ask: bool = True) -> None:
        if ask:
            send_signal(process, signal.SIGTERM)
        asyncio.get_running_loop().call_later(grace_seconds, send_signal, process, signal.SIGKILL)

    async def _set_state(self, container: Json, name: str, details: Json) -> None:
        if self._states[container["name"]] != {name: details}:
            self._states[container["name"]] = {name: details}
            waits = any("waiting" in self._states[main["name"]] for main in self._main)
            await self._report({"phase": "Pending" if waits else "Running"})

    async def _report_lost(self) -> None:
        self._states = {name: {"terminated": _NEVER_STARTED} for name in self._states}
        for status in self._body["status"].get("containerStatuses", []):
            if "terminated" in status["state"]:
                self._states[status["name"]] = status["state"]
        self._start_time = self._body["status"].get("startTime", self._start_time)
        cause = {"reason": "TerminationByKubelet", "message": _SHUTDOWN, "lastTransitionTime": _now()}
        condition = {"type": "DisruptionTarget", "status": "True", **cause}
        await self._report(
            {"phase": "Failed", "reason": "Terminated", "message": _SHUTDOWN, "conditions": [condition]}
        )

    async def _report(self, status: Json) -> None:
        async with self._reporting:
            if self._abandoned:
                return
            status = status | {
                "startTime": self._start_time,
                "containerStatuses": [self._container_status(container) for container in self._main],
                "initContainerStatuses": [self._container_status(each) for each in self._initial] or None,
            }
            with suppress(NotFound, Conflict):
                await patiently(lambda: self._cluster.patch_status(PODS, self.key, self.uid, status))

    def _container_status(self, container: Json) -> Json:
        state = self._states[container["name"]]
        return {
            "name": container["name"],
            "image": container.get("image", ""),
            "imageID": "",
            "ready": "running" in state,
            "started": "running" in state,
            "restartCount": 0,
            "state": state,
        }
