"""Kubernetes Events. They tell a story and decide nothing, so under load or on an error they are dropped."""

import asyncio
import logging
from collections import deque

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import EVENTS, Cluster, ClusterError
from dagpod_controller.operator.queue import Clock

log = logging.getLogger(__name__)

_BACKLOG = 1_000
_PAUSE = 0.05
"""Keeps Events from competing with the writes that tasks wait for."""


class EventRecorder:
    def __init__(self, cluster: Cluster, clock: Clock) -> None:
        self._cluster = cluster
        self._clock = clock
        self._warnings: deque[Json] = deque(maxlen=_BACKLOG)
        self._others: deque[Json] = deque(maxlen=_BACKLOG)
        self._pending = asyncio.Event()

    def record(self, subject: Json, reason: str, message: str, *, warning: bool = False) -> None:
        """`subject` is the body of the object that the Event is about."""
        metadata = subject["metadata"]
        time = self._clock().strftime("%Y-%m-%dT%H:%M:%SZ")
        (self._warnings if warning else self._others).append(
            {
                "apiVersion": "v1",
                "kind": "Event",
                "metadata": {"generateName": f"{metadata['name']}-", "namespace": metadata["namespace"]},
                "involvedObject": {field: subject[field] for field in ("apiVersion", "kind")}
                | {field: metadata[field] for field in ("namespace", "name", "uid")},
                "type": "Warning" if warning else "Normal",
                "reason": reason,
                "message": message[: limits.MESSAGE_LENGTH],
                "source": {"component": "dagpod"},
                "firstTimestamp": time,
                "lastTimestamp": time,
                "count": 1,
            }
        )
        self._pending.set()

    async def run(self) -> None:
        while True:
            await self._pending.wait()
            await asyncio.sleep(_PAUSE)
            event = (self._warnings or self._others).popleft()
            if not (self._warnings or self._others):
                self._pending.clear()
            try:
                await self._cluster.create(EVENTS, event)
            except ClusterError as error:
                log.debug("dropped the Event %s: %s", event["reason"], error)
