"""The latest warning about each pod. The server reads all of a namespace's Events for any list of them."""

import asyncio

from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import EVENTS, Cluster, ClusterError, version_of

_SHARED_SECONDS = 1
_Warnings = dict[str, tuple[str, str]]
"""A reason and a message, by the pod's UID."""


class PodWarnings:
    """One list serves all of a namespace's pods for a moment."""

    def __init__(self, cluster: Cluster) -> None:
        self._cluster = cluster
        self._lists: dict[str, asyncio.Task[_Warnings]] = {}

    async def latest(self, pod: Json) -> tuple[str, str] | None:
        namespace = pod["metadata"]["namespace"]
        if namespace not in self._lists:
            self._lists[namespace] = asyncio.create_task(self._list(namespace))
        return (await asyncio.shield(self._lists[namespace])).get(pod["metadata"]["uid"])

    async def _list(self, namespace: str) -> _Warnings:
        try:
            # A full cluster makes thousands of the one that is left out, and a pod's status tells of it.
            about = "involvedObject.kind=Pod,type=Warning,reason!=FailedScheduling"
            events = (await self._cluster.list(EVENTS, namespace, fields=about)).items
        except ClusterError:
            return {}
        finally:
            asyncio.get_running_loop().call_later(_SHARED_SECONDS, self._lists.pop, namespace)
        return {
            event["involvedObject"].get("uid", ""): (event.get("reason", "Warning"), event.get("message", ""))
            for event in sorted(events, key=version_of)
        }
