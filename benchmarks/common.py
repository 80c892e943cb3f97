"""What the benchmarks share: shapes of Dags, timing a run, and the table that they print."""

import asyncio
import random
import time
import uuid
from collections.abc import Sequence

import orjson

from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import FINISHED
from dagpod_controller.cluster.interface import DAGS, NAMESPACES, PODS, RUNS, Cluster

TRUE = {"bash": "true"}


def show(work: str, figure: str, target: str = "") -> None:
    print(f"| {work} | {figure} | {target} |", flush=True)


def percentile(values: Sequence[float], share: float) -> float:
    return sorted(values)[min(int(len(values) * share), len(values) - 1)]


def chain(count: int, body: Json = TRUE) -> list[Json]:
    return [{"id": f"t{n}", "dependsOn": [f"t{n - 1}"] if n else [], **body} for n in range(count)]


def side_by_side(count: int, body: Json = TRUE) -> list[Json]:
    return [{"id": f"t{n}", **body} for n in range(count)]


def layers(count: int, width: int, parents: int) -> list[Json]:
    """Each task depends on so many random tasks of the layer before."""
    chance = random.Random(count)

    def upstream(n: int) -> list[str]:
        end = n - n % width
        return [f"t{other}" for other in chance.sample(range(end - width, end), parents)] if end else []

    return [{"id": f"t{n}", "dependsOn": upstream(n), **TRUE} for n in range(count)]


def fan_out(count: int) -> list[Json]:
    axes = [{"as": "x", "items": list(range(100))}, {"as": "y", "items": list(range(count // 100))}]
    return [{"id": "each", "forEach": {"product": axes}, **TRUE}]


def new_name(prefix: str) -> str:
    return f"{prefix}-{uuid.uuid4().hex[:12]}"


async def new_namespace(cluster: Cluster, prefix: str = "bench") -> str:
    await cluster.create(NAMESPACES, {"metadata": {"name": (name := new_name(prefix))}})
    return name


async def new_dag(cluster: Cluster, namespace: str, tasks: list[Json], name: str = "", **spec: object) -> str:
    metadata = {"namespace": namespace, "name": (name := name or new_name("dag"))}
    await cluster.create(DAGS, {"metadata": metadata, "spec": {"tasks": tasks, **spec}})
    return name


async def new_run(cluster: Cluster, namespace: str, dag: str, **spec: object) -> Json:
    metadata = {"namespace": namespace, "name": new_name(dag)}
    return await cluster.create(RUNS, {"metadata": metadata, "spec": {"dagName": dag, **spec}})


async def states(cluster: Cluster, run: Json) -> list[int]:
    """Waits for the run to succeed. Gives the size of each version of it that was written on the way."""
    metadata, sizes = run["metadata"], []
    only_it = f"metadata.name={metadata['name']}"
    async for change in cluster.watch(
        RUNS, metadata["namespace"], metadata["resourceVersion"], fields=only_it
    ):
        sizes.append(len(orjson.dumps(change.body)))
        status = change.body["status"]
        if status.get("phase") in FINISHED and status["observedGeneration"] == metadata["generation"]:
            assert status["phase"] == "Succeeded", status.get("message")
            break
    return sizes


async def until_no_pods(cluster: Cluster, namespace: str) -> None:
    while (await cluster.list(PODS, namespace, metadata_only=True)).items:  # noqa: ASYNC110
        await asyncio.sleep(0.1)


async def time_run(cluster: Cluster, namespace: str, dag: str) -> float:
    """From the request that creates a run to the news of its success."""
    began = time.monotonic()
    await states(cluster, await new_run(cluster, namespace, dag))
    return time.monotonic() - began
