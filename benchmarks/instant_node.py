"""A node that finishes every pod at once: `python -m benchmarks.instant_node KUBECONFIG NAMESPACE`.

Each pod opens its own TLS connection and goes through the real claim and report. No process is started, so
figures taken with it are the control plane's alone.
"""

import asyncio
import base64
import ssl
import sys
import time
from contextlib import suppress
from functools import cache

import uvloop
from yarl import URL

from dagpod.taskapi import FIRST_PAUSE
from dagpod_controller.api.base import Json
from dagpod_controller.api.names import DAG_LABEL
from dagpod_controller.cluster.api_server import ApiServer, connect
from dagpod_controller.cluster.interface import PODS, SECRETS, Key, NotFound, key_of

TIMED_DAG = "timed"
"""The node's process leaves this Dag's pods to a node of the benchmark's own, which times them."""
REPORT = '{"phase":"Succeeded"}'
EXITED = {
    "phase": "Succeeded",
    "containerStatuses": [
        {
            "name": "task",
            "image": "none",
            "imageID": "",
            "ready": False,
            "restartCount": 0,
            "state": {"terminated": {"exitCode": 0, "message": REPORT}},
        }
    ],
}


@cache
def _trusting(certificate: str) -> ssl.SSLContext:
    context = ssl.create_default_context(cadata=certificate)
    context.check_hostname = False
    context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    context.set_ecdh_curve("X25519")  # What the runtime image offers, whatever this machine prefers.
    return context


class InstantNode:
    def __init__(self, cluster: ApiServer, namespace: str, labels: str) -> None:
        self.handoffs: list[float] = []
        """The seconds from sending each report to hearing of the next pod. It makes sense for a chain."""
        self._cluster = cluster
        self._namespace = namespace
        self._labels = labels
        self._keys: dict[str, asyncio.Task[Json]] = {}
        self._reported_at: float | None = None

    async def run(self) -> None:
        _, version = await self._cluster.list(PODS, self._namespace)
        async with asyncio.TaskGroup() as pods:
            async for change in self._cluster.watch(PODS, self._namespace, version, labels=self._labels):
                if change.type == "ADDED":
                    if self._reported_at:
                        self.handoffs.append(time.monotonic() - self._reported_at)
                    pods.create_task(self._finish(change.body))

    async def _finish(self, pod: Json) -> None:
        env = {
            each["name"]: each.get("value") or each["valueFrom"]
            for each in pod["spec"]["containers"][0]["env"]
        }
        secret = env["DAGPOD_KEY"]["secretKeyRef"]["name"]
        if secret not in self._keys:
            self._keys[secret] = asyncio.create_task(self._cluster.get(SECRETS, Key(self._namespace, secret)))
        key = base64.b64decode((await self._keys[secret])["data"]["key"]).decode()
        url = URL(env["DAGPOD_API"])
        reader, writer = await asyncio.open_connection(url.host, url.port, ssl=_trusting(env["DAGPOD_CA"]))

        async def post(target: str, body: str = "") -> None:
            headers = f"Host: api\r\nAuthorization: Bearer {key}\r\nX-Dagpod-Attempt: {env['DAGPOD_ATTEMPT']}"
            writer.write(
                f"POST {target} HTTP/1.1\r\n{headers}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            answer = await reader.readexactly(int(head.partition(b"content-length:")[2].split()[0]))
            if head.split()[1] == b"503":  # The controller has yet to hear of the pod. A runtime waits too.
                await asyncio.sleep(FIRST_PAUSE)
                await post(target, body)
            else:
                assert head.split()[1] == b"200", answer

        await post(f"/v1/claim?holder={pod['metadata']['uid']}")
        self._reported_at = time.monotonic()
        await post("/v1/report", REPORT)
        writer.close()
        with suppress(NotFound):
            await self._cluster.patch_status(PODS, key_of(pod), pod["metadata"]["uid"], EXITED)


async def _serve(kubeconfig: str, namespace: str) -> None:
    async with connect(kubeconfig) as cluster:
        labels = f"{DAG_LABEL},{DAG_LABEL}!={TIMED_DAG}"
        node = asyncio.create_task(InstantNode(cluster, namespace, labels).run())
        await asyncio.sleep(0.2)
        print("ready", flush=True)
        await node


if __name__ == "__main__":
    uvloop.run(_serve(*sys.argv[1:]))
