"""A scheduler, its nodes and the processes in their pods, and all that a cluster does to a pod."""

import asyncio
import base64
import json
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime

from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import PODS, SECRETS, Change, Conflict, Key, Kind, NotFound, key_of
from dagpod_controller.operator.ticket import Ticket, ticket_of
from tests.simulation.controllers import Call, Deployment
from tests.simulation.promise import Execution, Promise
from tests.simulation.world import World

_MISHAPS = ("eviction", "node pressure", "lost node", "forced deletion", "stripped finalizer")
_LOG = b"working\n"


def _time(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def _disrupted(reason: str) -> Json:
    return {"conditions": [{"type": "DisruptionTarget", "status": "True", "reason": reason}]}


class Kubelet:
    def __init__(self, world: World, deployment: Deployment, promise: Promise) -> None:
        self._world = world
        self._make_pod = lambda body: _Pod(world, deployment, promise, body)
        self._pods: dict[str, _Pod] = {}
        world.cluster.subscribe(self._changed)
        world.cluster.log_source = self._log

    def _changed(self, kind: Kind, change: Change) -> None:
        if kind != PODS:
            return
        metadata = change.body["metadata"]
        if pod := self._pods.get(metadata["uid"]):
            if change.type == "DELETED" or "deletionTimestamp" in metadata:
                pod.on_deletion()
        elif not change.body["spec"].get("schedulingGates"):
            pod = self._pods[metadata["uid"]] = self._make_pod(change.body)
            self._world.start(pod.live())

    async def _log(self, key: Key, container: str, follow: bool, timestamps: bool) -> AsyncIterator[bytes]:
        pod = self._pods[(await self._world.cluster.get(PODS, key))["metadata"]["uid"]]
        yield _LOG
        if follow and pod.process:
            await asyncio.wait([pod.process])


class _Refused(Exception):
    """The task API said that the attempt is over, or the run's key is gone."""


class _Pod:
    def __init__(self, world: World, deployment: Deployment, promise: Promise, body: Json) -> None:
        self.process: asyncio.Task[int] | None = None
        self._world = world
        self._deployment = deployment
        self._promise = promise
        self._key, self._uid = key_of(body), body["metadata"]["uid"]
        self._ticket: Ticket = ticket_of(body)
        self._env = {entry["name"]: entry for entry in body["spec"]["containers"][0]["env"]}
        self._deleted = asyncio.Event()
        self._node_is_lost = False
        self._message = ""

    def on_deletion(self) -> None:
        if not self._deleted.is_set() and self.process:
            self._world.loop.call_later(self._world.dice.uniform(0, 4), self.process.cancel)
        self._deleted.set()

    async def live(self) -> None:
        world = self._world
        with suppress(NotFound, Conflict):  # The pod is gone.
            await world.pause(0.3)
            await world.cluster.bind(self._key, self._uid, "node")
            if mishap := next(filter(world.strikes, _MISHAPS), None):
                world.start(self._suffer(mishap))
            if world.strikes("stuck image"):
                await self._show({"waiting": {"reason": "ImagePullBackOff"}})
                await world.pause(30)
            await world.pause(1)
            if not (self._deleted.is_set() or self._node_is_lost):
                await self._run_container()
            await self._deleted.wait()
            if not self._node_is_lost:
                await self._remove()

    async def _run_container(self) -> None:
        world, started = self._world, {"startedAt": _time(self._world.loop.now())}
        self.process = world.start(self._runtime() if "DAGPOD_KEY" in self._env else self._container())
        await world.pause(1)
        await self._show({"running": started}, phase="Running")
        await asyncio.wait([self.process])
        # Half of all processes trap SIGTERM, and exit as if they had done their work.
        code = world.dice.choice([0, 143]) if self.process.cancelled() else self.process.result()
        ending = started | {"exitCode": code, "finishedAt": _time(world.loop.now()), "message": self._message}
        await world.pause(2)
        await self._show({"terminated": ending}, phase="Failed" if code else "Succeeded")

    async def _show(self, state: Json, **status: str) -> None:
        if not self._node_is_lost:
            await self._patch({"containerStatuses": [{"name": "task", "state": state}], **status})

    async def _patch(self, status: Json) -> None:
        await self._world.cluster.patch_status(PODS, self._key, self._uid, status)

    async def _remove(self) -> None:
        await self._world.cluster.delete(PODS, self._key, uid=self._uid, grace_seconds=0)

    def _power_off(self) -> None:
        self._node_is_lost = True
        if self.process:
            self.process.cancel()

    async def _suffer(self, mishap: str) -> None:
        world, cluster = self._world, self._world.cluster
        await world.pause(5)
        world.trace(f"{mishap} of {self._key.name}")
        self._promise.disturbed.add(self._ticket)
        with suppress(NotFound, Conflict):
            match mishap:
                case "eviction":
                    await self._patch(_disrupted("EvictionByEvictionAPI"))
                    await cluster.delete(PODS, self._key, uid=self._uid)
                case "node pressure":
                    self._power_off()
                    await self._patch({"phase": "Failed", "reason": "Evicted", "message": "low on disk"})
                    await self._deleted.wait()
                    await self._remove()
                case "lost node":
                    self._power_off()
                    await world.pause(20)
                    await self._patch(_disrupted("DeletionByTaintManager"))
                    await cluster.delete(PODS, self._key, uid=self._uid)
                    await asyncio.sleep(120)  # Then somebody removes the node.
                    await self._remove()
                case "forced deletion":
                    await self._remove()
                case "stripped finalizer":
                    self._power_off()
                    await self._remove()
                    await cluster.patch(PODS, self._key, {"metadata": {"uid": self._uid, "finalizers": None}})

    async def _work(self) -> Execution:
        with self._promise.executing(self._ticket) as execution:
            await self._world.pause(self._world.dice.choice([0.1, 2, 8]))
            execution.succeeded = self._world.dice.random() < 0.8
        return execution

    def _result(self) -> str:
        return json.dumps(self._promise.workload.result_of(self._ticket.attempt.instance.task))

    async def _container(self) -> int:
        if not (await self._work()).succeeded:
            return 1
        self._message = self._result()
        return 0

    async def _runtime(self) -> int:
        """The calls of `dagpod.runner`, in its order."""
        try:
            await self._send("POST", "/v1/claim", holder=self._uid)
            execution = await self._work()
            if execution.succeeded:
                await self._send("PUT", "/v1/xcom", self._result().encode(), key="return_value")
            await self._send("PUT", "/v1/log", _LOG, offset="0")
        except _Refused:
            return 1
        phase = "Succeeded" if execution.succeeded else "Failed"
        self._message = json.dumps({"phase": phase, "endTime": self._world.loop.now().isoformat()})
        with suppress(_Refused):
            await self._send("POST", "/v1/report", self._message.encode())
            self._promise.acknowledged(self._ticket)
        return int(not execution.succeeded)

    async def _send(self, method: str, path: str, body: bytes = b"", **query: str) -> None:
        name = self._env["DAGPOD_KEY"]["valueFrom"]["secretKeyRef"]["name"]
        try:
            secret = await self._world.cluster.get(SECRETS, Key(self._key.namespace, name))
        except NotFound:
            raise _Refused from None
        headers = {
            "Authorization": f"Bearer {base64.b64decode(secret['data']['key']).decode()}",
            "X-Dagpod-Attempt": self._env["DAGPOD_ATTEMPT"]["value"],
        }
        while (status := (await self._deployment.call(Call(method, path, query, headers, body)))[0]) >= 500:
            await self._world.pause(2)
        self._world.trace(f"{self._key.name} {path} {status}")
        self._world.require(status in (200, 410), f"{path} was answered with {status}")
        if status != 200:
            self._promise.refused(self._ticket)
            raise _Refused
