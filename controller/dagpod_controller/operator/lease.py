"""One controller acts at a time: the one that holds the Lease.

The holder gives up ten seconds after it sent its last renewal that succeeded. Another takes over once it has
seen no renewal for fifteen. Each counts on its own clock, so the clocks need not agree.
"""

import asyncio
import logging
import os
import secrets
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import datetime
from typing import NamedTuple

from dagpod_controller.api.base import GROUP, Json
from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import (
    LEASES,
    PODS,
    AlreadyExists,
    Cluster,
    ClusterError,
    Conflict,
    Key,
    NotFound,
)
from dagpod_controller.operator.queue import Clock
from dagpod_controller.operator.settings import Settings

log = logging.getLogger(__name__)

_POD_ANNOTATION = f"{GROUP}/holder-pod"
_THIS_PROCESS = secrets.token_hex(4)


class LeaseLost(Exception):
    """Another controller may be acting by now."""


class Timing(NamedTuple):
    """In seconds."""

    duration: int = 15
    renew_deadline: float = 10
    renew_every: float = 2
    retry_every: float = 0.5


_TIMING = Timing()


@asynccontextmanager
async def hold(
    cluster: Cluster, settings: Settings, clock: Clock, timing: Timing = _TIMING
) -> AsyncIterator[None]:
    """Waits for the Lease. If it is lost, the block is cancelled and LeaseLost is raised."""
    lease = _Lease(cluster, Key(settings.namespace, settings.name), clock, timing)
    await lease.acquire()
    try:
        async with in_background(lease.keep()):
            yield
    finally:
        await lease.release()


def _has_ended(holder: str, host: str) -> bool:
    """Whether the holder was a process beside us that is gone, such as this pod's previous container."""
    match holder.rsplit("_", 3):
        case [its_host, pid, process, _] if its_host == host and pid.isdecimal() and process != _THIS_PROCESS:
            try:
                os.kill(int(pid), 0)
            except OSError as error:
                return isinstance(error, ProcessLookupError)
            return int(pid) == os.getpid()
    return False


class _Lease:
    def __init__(self, cluster: Cluster, key: Key, clock: Clock, timing: Timing) -> None:
        self._cluster = cluster
        self._key = key
        self._clock = clock
        self._timing = timing
        self._pod = os.environ.get("POD_NAME")
        self._host = self._pod or socket.gethostname()
        self._identity = f"{self._host}_{os.getpid()}_{_THIS_PROCESS}_{secrets.token_hex(2)}"
        self._monotonic = asyncio.get_running_loop().time
        self._deadline = 0.0
        self._seen: tuple[Json, float] = ({}, 0.0)

    async def acquire(self) -> None:
        while True:
            try:
                async with asyncio.timeout(self._timing.renew_deadline / 2):
                    if await self._try_to_acquire():
                        log.info("holding the Lease %s", self._key)
                        return
            except (AlreadyExists, Conflict):
                pass
            except (ClusterError, TimeoutError) as error:
                log.warning("cannot take the Lease %s: %s", self._key, str(error) or "timed out")
            await asyncio.sleep(self._timing.retry_every)

    async def keep(self) -> None:
        pause, cause = self._timing.renew_every, "no answer"
        with suppress(TimeoutError):
            while True:
                async with asyncio.timeout_at(self._deadline):
                    await asyncio.sleep(pause)
                    try:
                        # Not all the time that is left, or one dead connection would cost the Lease.
                        async with asyncio.timeout(self._timing.renew_deadline / 3):
                            await self._renew()
                        pause = self._timing.renew_every
                    except (ClusterError, TimeoutError) as error:
                        pause, cause = self._timing.retry_every, str(error) or "no answer"
        raise LeaseLost(f"could not renew the Lease {self._key} for {self._timing.renew_deadline} s: {cause}")

    async def release(self) -> None:
        with suppress(ClusterError, TimeoutError):
            async with asyncio.timeout(self._timing.renew_every):
                lease = await self._cluster.get(LEASES, self._key)
                if lease["spec"].get("holderIdentity") == self._identity:
                    await self._write(lease, {"holderIdentity": None})

    async def _try_to_acquire(self) -> bool:
        try:
            lease = await self._cluster.get(LEASES, self._key)
        except NotFound:
            lease = await self._cluster.create(LEASES, {"metadata": self._key._asdict(), "spec": {}})
            if self._seen[0]:  # It was deleted under a holder, who has to notice that first.
                await asyncio.sleep(self._timing.renew_every)
        if not await self._is_free(lease):
            return False
        await self._claim(
            lease,
            holderIdentity=self._identity,
            leaseDurationSeconds=self._timing.duration,
            leaseTransitions=lease["spec"].get("leaseTransitions", -1) + 1,
            acquireTime=self._now(),
        )
        return True

    async def _is_free(self, lease: Json) -> bool:
        spec = lease["spec"]
        holder = spec.get("holderIdentity")
        if not holder or holder == self._identity or _has_ended(holder, self._host):
            return True
        if spec != self._seen[0]:
            if holder != self._seen[0].get("holderIdentity"):
                log.info("waiting for the Lease %s, which %s holds", self._key, holder)
            self._seen = (spec, self._monotonic())
        silence = self._monotonic() - self._seen[1]
        return silence >= spec.get("leaseDurationSeconds", 0) or await self._lost_its_pod(lease)

    async def _lost_its_pod(self, lease: Json) -> bool:
        """A holder whose pod is gone and who has missed a renewal is not waited for."""
        pod = lease["metadata"].get("annotations", {}).get(_POD_ANNOTATION)
        if not pod or "renewTime" not in lease["spec"]:
            return False
        age = self._clock() - datetime.fromisoformat(lease["spec"]["renewTime"])
        if age.total_seconds() < 1.5 * self._timing.renew_every:
            return False
        try:
            await self._cluster.get(PODS, Key(self._key.namespace, pod))
        except ClusterError as error:
            return isinstance(error, NotFound)
        return False

    async def _renew(self) -> None:
        try:
            lease = await self._cluster.get(LEASES, self._key)
        except NotFound:
            raise LeaseLost(f"the Lease {self._key} was deleted") from None
        if (holder := lease["spec"].get("holderIdentity")) != self._identity:
            raise LeaseLost(f"the Lease {self._key} has gone to {holder or 'nobody'}")
        await self._claim(lease)

    async def _claim(self, lease: Json, **spec: object) -> None:
        sent = self._monotonic()
        await self._write(lease, {"renewTime": self._now(), **spec})
        self._deadline = sent + self._timing.renew_deadline

    async def _write(self, lease: Json, spec: Json) -> None:
        version = lease["metadata"]["resourceVersion"]
        metadata = {"resourceVersion": version, "annotations": {_POD_ANNOTATION: self._pod}}
        await self._cluster.patch(LEASES, self._key, {"metadata": metadata, "spec": spec})

    def _now(self) -> str:
        return self._clock().strftime("%Y-%m-%dT%H:%M:%S.%fZ")
