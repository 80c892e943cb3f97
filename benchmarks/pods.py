"""Real pods, against bare ones and Airflow's: `python -m benchmarks.pods [--airflow]` in hack/with-cluster.

The chart is installed with its defaults. Each figure is the median of three rounds, which take turns with the
bare pods' and begin with no pod left over.
"""

import asyncio
import os
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

import uvloop
from yarl import URL

from benchmarks import common
from benchmarks.common import new_dag, new_name, show, time_run
from dagpod_controller.api.base import Json
from dagpod_controller.cluster.api_server import ApiServer, connect
from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import PODS, key_of
from tests.e2e.harness import Cluster, Namespace

RUNTIME = f"localhost/dagpod-runtime:{version('dagpod')}"
AIRFLOW = f"localhost/dagpod-peer-airflow:{version('dagpod')}"
ROUNDS = 3

Timing = Callable[[], Awaitable[float]]


async def bare(
    cluster: ApiServer, namespace: str, count: int, *, chained: bool, command: list[str] | None = None
) -> float:
    """Pods with no engine.

    One with a `command` is done when its container exits, and another when its Python process calls back.
    """
    done = {new_name("bare"): asyncio.Event() for _ in range(count)}
    host = URL(cluster.credentials.server).host

    async def called(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        done[(await reader.read()).decode()].set()
        writer.close()

    async def watch_exits(since: str) -> None:
        async for _, pod in cluster.watch(PODS, namespace, since):
            if command and "terminated" in pod["status"].get("containerStatuses", [{}])[0].get("state", {}):
                done[pod["metadata"]["name"]].set()

    async def run(name: str) -> None:
        call = f"import socket; socket.create_connection(({host!r}, {port})).sendall(b'{name}')"
        container = {"name": "task", "image": RUNTIME, "command": command or ["python", "-c", call]}
        spec = {"restartPolicy": "Never", "automountServiceAccountToken": False, "containers": [container]}
        await cluster.create(PODS, {"metadata": {"namespace": namespace, "name": name}, "spec": spec})
        await done[name].wait()

    listing = await cluster.list(PODS, namespace)
    async with (
        await asyncio.start_server(called, host) as server,
        in_background(watch_exits(listing.version)),
    ):
        port, began = server.sockets[0].getsockname()[1], time.monotonic()
        for together in [[name] for name in done] if chained else [done]:
            await asyncio.gather(*map(run, together))
        seconds = time.monotonic() - began
    for pod in (await cluster.list(PODS, namespace)).items:
        await cluster.delete(PODS, key_of(pod))
    return seconds


async def medians(
    cluster: ApiServer, namespace: str, timings: dict[str, Timing], rounds: int
) -> dict[str, float]:
    seconds: dict[str, list[float]] = {name: [] for name in timings}
    for _ in range(rounds):
        for name, timing in timings.items():
            seconds[name].append(await timing())
            await common.until_no_pods(cluster, namespace)
            await asyncio.sleep(2)
    return {name: statistics.median(values) for name, values in seconds.items()}


def airflow(namespace: Namespace) -> dict[str, float]:
    """The better of two runs of each DAG."""
    namespace.kubectl(
        "create", "rolebinding", "peer", "--clusterrole=edit", f"--serviceaccount={namespace.name}:default"
    )
    env = [
        {"name": "IMAGE", "value": AIRFLOW},
        {"name": "NAMESPACE", "value": namespace.name},
        {"name": "POD_IP", "valueFrom": {"fieldRef": {"fieldPath": "status.podIP"}}},
    ]
    container = {"name": "airflow", "image": AIRFLOW, "command": ["/opt/airflow/measure"], "env": env}
    namespace.apply(
        "Pod",
        "airflow",
        {"restartPolicy": "Never", "containers": [container | {"resources": {"requests": {"cpu": "1"}}}]},
        "v1",
    )
    deadline = time.monotonic() + 900
    while (
        namespace.get("pod", "airflow")["status"]["phase"] in ("Pending", "Running")
        and time.monotonic() < deadline
    ):
        time.sleep(5)
    log = namespace.kubectl("logs", "airflow")
    rows = [words for words in map(str.split, log.splitlines()) if words[1:2] == ["success"]]
    assert len(rows) == 4, log
    return {dag: min(float(row[2]) for row in rows if row[0] == dag) for dag, *_ in rows}


def python_chain() -> list[Json]:
    def step(number: int) -> Json:
        args = {"last": f"{{{{ ti.xcom_pull('t{number - 1}') }}}}" if number else "0"}
        return {"python": {"source": "def main(last, ds): return int(last) + 1", "args": args}}

    return [task | step(number) for number, task in enumerate(common.chain(10, {}))]


def large_xcom() -> list[Json]:
    sources = [
        "def main(): return 'x' * (64 * 2**20 - 2)",
        "def main(ti): assert len(ti.xcom_pull('t0')) > 2**25",
    ]
    return [
        task | {"python": {"source": source}}
        for task, source in zip(common.chain(2, {}), sources, strict=True)
    ]


async def main() -> None:
    release = Cluster(Path(os.environ["KUBECONFIG"]), "localhost", RUNTIME)
    release.install()
    namespace = release.namespace()
    namespace.dagpod("apply", Path(__file__).with_name("taskflow_chain.py"))
    async with connect() as cluster:

        async def dagpod(tasks: list[Json]) -> Timing:
            return partial(time_run, cluster, namespace.name, await new_dag(cluster, namespace.name, tasks))

        floor = partial(bare, cluster, namespace.name)
        timings = {
            "floor of a chain": partial(floor, 10, chained=True),
            "bash": await dagpod(common.chain(10)),
            "python": await dagpod(python_chain()),
            "taskflow": partial(time_run, cluster, namespace.name, "taskflow-chain"),
            "floor of 32": partial(floor, 32, chained=False),
            "32": await dagpod(common.side_by_side(32)),
            "bare exits": partial(floor, 10, chained=True, command=["true"]),
            "container": await dagpod(
                common.chain(10, {"container": {"image": RUNTIME, "command": ["true"]}})
            ),
        }
        took = await medians(cluster, namespace.name, timings, ROUNDS)
        for work, name, base, target in (
            ("A chain of 10 bash tasks", "bash", "floor of a chain", "2x"),
            ("The same in YAML Python, with XComs and templates", "python", "floor of a chain", "2.5x"),
            ("The same as an Airflow TaskFlow file", "taskflow", "floor of a chain", "3x"),
            ("32 bash tasks at once", "32", "floor of 32", "1.5x"),
            ("A chain of 10 `container` tasks", "container", "bare exits", "1.15x"),
        ):
            show(
                work,
                f"{took[name]:.2f} s, {took[name] / took[base]:.2f}x the bare pods' {took[base]:.2f} s",
                target,
            )

        others = {
            "A 64 MiB XCom from one task to the next": await dagpod(large_xcom()),
            "A task that prints 10 million lines": await dagpod(common.chain(1, {"bash": "seq 10000000"})),
            "A bare pod that does": partial(floor, 1, chained=True, command=["seq", "10000000"]),
        }
        for work, seconds in (await medians(cluster, namespace.name, others, 1)).items():
            show(work, f"{seconds:.1f} s")

    if "--airflow" in sys.argv:
        peer = airflow(release.namespace())
        for work, theirs, ours in (("the chain", "chain", "bash"), ("32 at once", "side_by_side", "32")):
            show(
                f"Airflow on {work}",
                f"{peer[theirs]:.1f} s, {peer[theirs] / took[ours]:.1f}x dagpod's time",
                "7x",
            )


if __name__ == "__main__":
    uvloop.run(main())
