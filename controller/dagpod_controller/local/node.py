"""The process node: scheduler and kubelet in one, for either cluster. Containers are local processes.

Images, resource limits, users and mounts are ignored. A task can do whatever the user who runs this can.
"""

import asyncio
import logging
import shutil
from collections.abc import AsyncIterator
from pathlib import Path

from dagpod_controller.cluster.interface import CLAIMS, PODS, Change, Key, NodeCluster, NotFound, key_of
from dagpod_controller.cluster.mirror import mirror
from dagpod_controller.local.launch import Folders
from dagpod_controller.local.pod import LocalPod
from dagpod_controller.local.processes import Processes, open_processes

log = logging.getLogger(__name__)

NOTICE = "Tasks run as processes of this machine, under your user: images and resource limits are ignored."


class ProcessNode:
    def __init__(
        self,
        cluster: NodeCluster,
        workdir: Path,
        *,
        workspace: Path | None = None,
        name: str = "local",
        namespace: str | None = None,
    ) -> None:
        """`workspace` stands for every claim and scratch folder. `namespace` limits it to those pods."""
        self.name = name
        self.ready = asyncio.Event()
        """Set once it knows the pods that were there before it."""
        self._cluster = cluster
        self._folders = Folders(workdir.absolute(), workspace and workspace.absolute())
        self._namespace = namespace
        self._pods: dict[str, LocalPod] = {}

    async def run(self) -> None:
        """Runs pods until it is cancelled. Its processes then get two seconds to end."""
        log.info(NOTICE)
        self._folders.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        shutil.rmtree(self._folders.pods, ignore_errors=True)
        async with open_processes() as processes, asyncio.TaskGroup() as tasks:
            tasks.create_task(self._remove_deleted_claims())
            playing: set[asyncio.Task[None]] = set()
            try:
                async for change in mirror(self._cluster, PODS, self._namespace, on_listed=self.ready.set):
                    if pod := self._admit(change, processes):
                        lost = "nodeName" in change.body["spec"] and not self.ready.is_set()
                        playing.add(task := asyncio.create_task(self._play(pod, lost)))
                        task.add_done_callback(playing.discard)
                    self._observe(change)
            finally:
                await asyncio.gather(*(pod.abandon() for pod in self._pods.values()))
                for task in playing:
                    task.cancel()
                await asyncio.gather(*playing, return_exceptions=True)

    def read_log(
        self, key: Key, container: str, follow: bool, timestamps: bool, tail: int | None = None
    ) -> AsyncIterator[bytes]:
        for pod in reversed(self._pods.values()):
            if pod.key == key and container in pod.logs:
                return pod.logs[container].read(follow, timestamps, tail)
        raise NotFound(f"the node has no container {container!r} of the pod {key}")

    def _admit(self, change: Change, processes: Processes) -> LocalPod | None:
        """The pod, if this change makes it ours to run."""
        metadata, spec = change.body["metadata"], change.body.get("spec", {})
        if change.type == "DELETED" or metadata["uid"] in self._pods or spec.get("schedulingGates"):
            return None
        if spec.get("nodeName", self.name) != self.name:
            return None
        pod = self._pods[metadata["uid"]] = LocalPod(change.body, self._cluster, processes, self._folders)
        return pod

    def _observe(self, change: Change) -> None:
        metadata, gone = change.body["metadata"], change.type == "DELETED"
        if (pod := self._pods.get(metadata["uid"])) and (gone or "deletionTimestamp" in metadata):
            pod.delete(0 if gone else metadata["deletionGracePeriodSeconds"], gone=gone)

    async def _play(self, pod: LocalPod, lost: bool) -> None:
        try:
            await pod.play(self.name, lost=lost)
        except Exception:
            log.exception("the node cannot run the pod %s", pod.key)
        else:
            del self._pods[pod.uid]

    async def _remove_deleted_claims(self) -> None:
        async for change in mirror(self._cluster, CLAIMS, self._namespace):
            if change.type == "DELETED":
                folder = self._folders.of_claim(*key_of(change.body))
                await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
