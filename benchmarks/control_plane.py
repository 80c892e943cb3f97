"""The control plane alone, with a node that finishes pods at once.

python -m benchmarks.control_plane [CASE…]
"""

import asyncio
import re
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import cycle, islice
from statistics import fmean

import aiohttp
import uvloop

from benchmarks import common
from benchmarks.common import (
    new_dag,
    new_namespace,
    new_run,
    percentile,
    show,
    states,
    time_run,
    until_no_pods,
)
from benchmarks.fairness import requests_of_controller
from benchmarks.instant_node import EXITED, TIMED_DAG, InstantNode
from benchmarks.rig import Rig, fresh_rig
from dagpod_controller.api.base import Json
from dagpod_controller.api.names import DAG_LABEL
from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import BACKFILLS, DAGS, PODS, RUNS, key_of
from dagpod_controller.operator.janitor import release
from dagpod_controller.operator.pod_spec import FINALIZER
from dagpod_controller.store.blobs import each

CASES: dict[str, Callable[[Rig], Awaitable[None]]] = {}
_BARE_CYCLES = 3000


def case(function: Callable[[Rig], Awaitable[None]]) -> Callable[[Rig], Awaitable[None]]:
    CASES[function.__name__] = function
    return function


@contextmanager
def _showing_cpu(rig: Rig, unit: str, count: int) -> Iterator[None]:
    before, began = rig.cpu_by_part(), time.monotonic()
    yield
    spent = {part: seconds - before[part] for part, seconds in rig.cpu_by_part().items()}
    parts = ", ".join(f"{part} {seconds / count * 1000:.0f} ms" for part, seconds in spent.items())
    show(f"CPU time of {unit}", f"{parts}; {sum(spent.values()) / (time.monotonic() - began):.1f} cores busy")


async def _bare_rate(rig: Rig, *, deletes_first: bool = False) -> float:
    """Cycles a second of what any engine has to ask for: create, status, release and delete.

    With `deletes_first` a pod is seen out as the controller does it, which is cheaper.
    """
    cluster, namespace = rig.cluster, await new_namespace(rig.cluster)
    spec = {"restartPolicy": "Never", "containers": [{"name": "task", "image": "none"}]}

    async def one_cycle(number: int) -> None:
        metadata = {"namespace": namespace, "name": f"bare-{number}", "finalizers": [FINALIZER]}
        pod = await cluster.create(PODS, {"metadata": metadata, "spec": spec})
        await cluster.patch_status(PODS, key_of(pod), pod["metadata"]["uid"], EXITED)
        if deletes_first:
            await cluster.delete(PODS, key_of(pod))
            await release(cluster, pod)
        else:
            await cluster.patch(PODS, key_of(pod), {"metadata": {"finalizers": None}})
            await cluster.delete(PODS, key_of(pod))

    began = time.monotonic()
    await each(one_cycle, range(_BARE_CYCLES))
    return _BARE_CYCLES / (time.monotonic() - began)


async def _handoffs(rig: Rig) -> str:
    node = InstantNode(rig.cluster, rig.namespace, f"{DAG_LABEL}={TIMED_DAG}")
    async with in_background(node.run()):
        await time_run(rig.cluster, rig.namespace, TIMED_DAG)
    median, p99 = (percentile(node.handoffs, share) * 1000 for share in (0.5, 0.99))
    return f"{median:.0f} ms at the median, {p99:.0f} ms at p99"


async def _timed(rig: Rig, tasks: list[Json], **spec: object) -> tuple[float, int]:
    """The seconds until a run has succeeded and its pods are gone, and the bytes of status that it writes."""
    dag = await new_dag(rig.cluster, rig.namespace, tasks, **spec)
    began = time.monotonic()
    sizes = await states(rig.cluster, await new_run(rig.cluster, rig.namespace, dag))
    await until_no_pods(rig.cluster, rig.namespace)
    return time.monotonic() - began, sum(sizes)


async def _until_runs(rig: Rig, version: str, count: int, counts: Callable[[Json], bool]) -> None:
    seen = set()
    async for change in rig.cluster.watch(RUNS, rig.namespace, version):
        assert change.body["status"].get("phase") != "Failed", change.body["status"]
        if counts(change.body):
            seen.add(change.body["metadata"]["uid"])
        if len(seen) == count:
            return


def _succeeded(run: Json) -> bool:
    return bool(run["status"].get("phase") == "Succeeded")


async def _run_many(rig: Rig, dags: list[str], count: int) -> None:
    _, version = await rig.cluster.list(RUNS, rig.namespace)
    creating = each(lambda dag: new_run(rig.cluster, rig.namespace, dag), islice(cycle(dags), count))
    await asyncio.gather(creating, _until_runs(rig, version, count, _succeeded))


@case
async def handoff(rig: Rig) -> None:
    await asyncio.sleep(2)
    show("Controller memory, idle", f"{rig.memory:.0f} MiB", "130 MiB")
    await new_dag(rig.cluster, rig.namespace, common.chain(200), TIMED_DAG)
    show("From an outcome to the next pod", await _handoffs(rig), "25 ms, 100 ms")
    beside = await new_run(
        rig.cluster, rig.namespace, await new_dag(rig.cluster, rig.namespace, common.fan_out(10_000))
    )
    await asyncio.sleep(1)
    figure, status = await _handoffs(rig), (await rig.cluster.get(RUNS, key_of(beside)))["status"]
    assert status["phase"] == "Running"
    assert set(status["tasks"]["each"]["mapped"]["finished"]) == {"Succeeded"}
    show("The same, beside a 10,000-way fan-out", figure, "250 ms at p99")


@case
async def punctuality(rig: Rig) -> None:
    due = (datetime.now(UTC) + timedelta(seconds=3)).replace(microsecond=0)
    once = {"schedule": f"{due.minute} {due.hour} * * * {due.second}", "timetable": "Trigger"}
    _, version = await rig.cluster.list(RUNS, rig.namespace)
    await new_dag(
        rig.cluster, rig.namespace, common.chain(1, {"sensor": {"time": {"wait": "1h"}}}), sla="2s", **once
    )
    await _until_runs(rig, version, 1, lambda run: run["status"].get("phase") == "Running")
    show(
        "From a tick to its run's start", f"{(datetime.now(UTC) - due).total_seconds() * 1000:.0f} ms", "1 s"
    )
    async with aiohttp.ClientSession() as http:
        metrics = ""
        while not re.search(r"dagpod_sla_misses_total\{.*\} 1", metrics):
            await asyncio.sleep(0.01)
            metrics = await (await http.get(rig.metrics_url)).text()
    show(
        "From a deadline to its miss in /metrics",
        f"{(datetime.now(UTC) - due).total_seconds() * 1000 - 2000:.0f} ms",
        "1 s",
    )


@case
async def fan_out(rig: Rig) -> None:
    """A machine's speed drifts, so each round stands between two floors, and the median round counts."""
    with _showing_cpu(rig, "a bare cycle", _BARE_CYCLES):
        floors = [await _bare_rate(rig)]
    rounds = []
    for _ in range(3):
        with _showing_cpu(rig, "an instance of a fan-out", 10_000):
            rate = 10_000 / (await _timed(rig, common.fan_out(10_000)))[0]
        floors.append(await _bare_rate(rig))
        rounds.append((rate / fmean(floors[-2:]), rate))
    (least, _), (share, rate), (most, _) = sorted(rounds)
    figure = f"{rate:.0f} tasks a second, {share:.0%} of bare cycles ({least:.0%} to {most:.0%})"
    show("A 10,000-way fan-out", figure, "40%")
    show(
        "Bare cycles that delete first",
        f"{await _bare_rate(rig, deletes_first=True) / floors[-1]:.2f}x the rate",
    )


@case
async def one_task_runs(rig: Rig, count: int = 700) -> None:
    dags = [await new_dag(rig.cluster, rig.namespace, common.chain(1)) for _ in range(10)]
    await _run_many(rig, dags, 300)  # More runs than the Dags keep, so that the timed ones pay for pruning.
    began = time.monotonic()
    with _showing_cpu(rig, "a one-task run", count):
        await _run_many(rig, dags, count)
        await until_no_pods(rig.cluster, rig.namespace)
    show("One-task runs", f"{count / (time.monotonic() - began) * 60:,.0f} a minute", "4,200")


def _show_memory(rig: Rig, done: int) -> None:
    show(
        f"The controller's memory after {done:,} tasks", f"{rig.memory:.0f} MiB, {rig.own_memory:.1f} its own"
    )


async def _growth(rig: Rig, what: str, shape: Callable[[int], list[Json]], count: int) -> None:
    small, few = await _timed(rig, shape(count // 10))
    _show_memory(rig, count // 10)
    large, many = await _timed(rig, shape(count))
    figure = f"{large:.0f} s; {large / small:.1f}x the time and {many / few:.1f}x the status bytes of a tenth"
    show(f"{count:,} {what}", f"{figure}; {rig.peak_memory:.0f} MiB at most", "12x; 400 MiB")
    _show_memory(rig, count // 10 + count)


@case
async def declared(rig: Rig) -> None:
    await _growth(rig, "declared tasks in random layers", lambda count: common.layers(count, 50, 3), 5000)


@case
async def long_chain(rig: Rig) -> None:
    await _growth(rig, "tasks in a chain", common.chain, 5000)


@case
async def mapped(rig: Rig) -> None:
    """It goes on to 200,000 tasks, over which the memory has to stay flat."""
    await _growth(rig, "mapped tasks", common.fan_out, 100_000)
    for done in range(120_000, 200_001, 10_000):
        await _timed(rig, common.fan_out(10_000))
        _show_memory(rig, done)


@case
async def scheduled(rig: Rig) -> None:
    cluster, namespace = rig.cluster, rig.namespace
    far = f"0 0 1 {(datetime.now(UTC).month + 5) % 12 + 1} *"
    tasks = common.chain(5, {"empty": {}})
    dags = await each(lambda _: new_dag(cluster, namespace, tasks, schedule=far), range(4000))
    await _run_many(rig, dags, 10_000)  # As many as stay in the cluster.
    due = (datetime.now(UTC) + timedelta(seconds=260)).replace(microsecond=0)
    once = {"schedule": f"{due.minute} {due.hour} * * * {due.second}", "timetable": "Trigger"}
    await each(lambda _: new_dag(cluster, namespace, common.chain(1), **once), range(1000))
    while any("conditions" not in dag["status"] for dag in (await cluster.list(DAGS, namespace)).items):  # noqa: ASYNC110
        await asyncio.sleep(2)
    show("5,000 scheduled Dags and 10,000 finished runs", f"{rig.peak_memory:.0f} MiB at most", "400 MiB")
    show("The same: ready after a restart", f"{await rig.restart():.1f} s", "15 s")
    began = time.monotonic()
    while await rig.load_over(3) > 0.1:
        pass
    show("The same: history checked against the store", f"{time.monotonic() - began:.0f} s later")
    idle = await rig.load_over(95)  # Long enough for one of the lists that mend the cache.
    show(
        "The same, idle",
        f"{idle:.1%} of a core; {rig.memory:.0f} MiB, {rig.peak_memory:.0f} at most",
        "2%; 400 MiB",
    )
    _, version = await cluster.list(RUNS, namespace, metadata_only=True)
    assert datetime.now(UTC) < due, "the steps before took so long that the tick has passed"
    await _until_runs(rig, version, 1000, lambda run: run["spec"].get("runType") == "Scheduled")
    show(
        "The same: 1,000 due at once all have runs",
        f"{(datetime.now(UTC) - due).total_seconds():.1f} s",
        "10 s",
    )


@case
async def other_shapes(rig: Rig) -> None:
    cluster, namespace = rig.cluster, rig.namespace
    show(
        "1,000 tasks in 10 fully joined layers",
        f"{(await _timed(rig, common.layers(1000, 100, 100)))[0]:.1f} s",
    )

    waits = common.side_by_side(1000, {"sensor": {"time": {"wait": "5s"}}})
    show("1,000 sensors that each wait 5 s", f"{(await _timed(rig, waits))[0]:.1f} s")

    run = await new_run(
        cluster, namespace, await new_dag(cluster, namespace, common.chain(5000, {"empty": {}}))
    )
    await states(cluster, run)
    began = time.monotonic()
    await states(
        cluster, await cluster.patch(RUNS, key_of(run), {"spec": {"interventions": [{"action": "Clear"}]}})
    )
    show("Clearing and redoing 5,000 empty tasks", f"{time.monotonic() - began:.1f} s")

    dag = await new_dag(cluster, namespace, common.chain(3), schedule="@daily", suspend=True)
    _, version = await cluster.list(RUNS, namespace)
    began, year = time.monotonic(), {"dagName": dag, "startDate": "2025-01-01", "endDate": "2025-12-31"}
    await cluster.create(BACKFILLS, {"metadata": {"namespace": namespace, "name": "year"}, "spec": year})
    await _until_runs(rig, version, 365, lambda run: run["spec"]["dagName"] == dag and _succeeded(run))
    show("A year's backfill of 3 daily tasks", f"{time.monotonic() - began:.1f} s")


async def main(names: list[str]) -> None:
    if unknown := set(names) - CASES.keys():
        sys.exit(f"no such case: {', '.join(unknown)}. There are: {', '.join(CASES)}")
    for name in names or CASES:
        async with fresh_rig() as rig:
            await CASES[name](rig)
            served, refused = await requests_of_controller(rig.cluster)
            show(
                f"`{name}`: requests that the API server turned away", f"{refused:,} of {served + refused:,}"
            )


if __name__ == "__main__":
    uvloop.run(main(sys.argv[1:]))
