"""The metrics that are put together at each scrape: each Dag's counts, and gauges derived from status."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import ENDED_WELL, FINISHED, Phase
from dagpod_controller.cluster.interface import DAGS, PODS, POOLS, RUNS, Key
from dagpod_controller.operator.shared import Shared

_DAG = ["namespace", "dag"]


def _gauge(name: str, meaning: str, labels: list[str], values: Mapping[tuple[str, ...], float]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=labels)
    for label_values, value in values.items():
        family.add_metric(label_values, value)
    return family


@dataclass(slots=True)
class Tally:
    """What has happened in one Dag since the controller started.

    Runs and SLA misses are there at 0 beforehand, or `increase()` would not see the first.
    """

    runs: Counter[str] = field(default_factory=lambda: Counter({Phase.SUCCEEDED: 0, Phase.FAILED: 0}))
    tasks: Counter[str] = field(default_factory=Counter)
    alerts: Counter[str] = field(default_factory=Counter)
    sla_misses: Counter[str] = field(default_factory=Counter)
    last_run_seconds: float | None = None

    def follow_slas(self, spec: Json) -> None:
        """Keeps a count for exactly the SLAs that the Dag declares."""
        default = (spec.get("defaults") or {}).get("sla")
        declared = [task["id"] for task in spec["tasks"] if task.get("sla") or default]
        if spec.get("sla"):
            declared.append("")
        self.sla_misses = Counter({task: self.sla_misses[task] for task in declared})


class TallyCollector(Collector):
    def __init__(self, tallies: Mapping[str, Mapping[str, Tally]]) -> None:
        """`tallies` is by namespace, then by Dag."""
        self._tallies = tallies

    def collect(self) -> Iterator[Metric]:
        by_phase = [*_DAG, "phase"]
        runs = CounterMetricFamily("dagpod_runs_total", "Finished runs.", labels=by_phase)
        tasks = CounterMetricFamily("dagpod_tasks_total", "Outcomes of tasks' tries.", labels=by_phase)
        alerts = CounterMetricFamily("dagpod_alerts_total", "Outcomes of alerts' tries.", labels=by_phase)
        misses = CounterMetricFamily(
            "dagpod_sla_misses_total", "Missed SLAs. An empty task is the run.", labels=[*_DAG, "task"]
        )
        last_run = GaugeMetricFamily(
            "dagpod_dag_last_run_duration_seconds", "How long the latest finished run took.", labels=_DAG
        )
        for namespace, dags in self._tallies.items():
            for dag, tally in dags.items():
                for family, counts in (
                    (runs, tally.runs),
                    (tasks, tally.tasks),
                    (alerts, tally.alerts),
                    (misses, tally.sla_misses),
                ):
                    for label, count in counts.items():
                        family.add_metric((namespace, dag, label), count)
                if tally.last_run_seconds is not None:
                    last_run.add_metric((namespace, dag), tally.last_run_seconds)
        yield from (runs, tasks, alerts, misses, last_run)


class StateCollector(Collector):
    """These gauges come from the cluster's objects alone, so a restart changes none of them."""

    def __init__(self, shared: Shared) -> None:
        self._cache = shared.cache
        self._queues = shared.queues
        self._unfinished: dict[Key, Json] = {}
        shared.cache.subscribe(RUNS, self._on_run)

    def collect(self) -> Iterator[Metric]:
        yield from self._dags()
        yield from self._runs()
        yield from self._pools()
        pods = Counter[tuple[str, ...]](
            (key.namespace, pod.get("status", {}).get("phase", "Pending"))
            for key, pod in self._cache.all(PODS).items()
        )
        yield _gauge("dagpod_pods", "Task pods, by the pod's phase.", ["namespace", "phase"], pods)
        depths: dict[tuple[str, ...], float] = {(queue.name,): len(queue) for queue in self._queues}
        yield _gauge("dagpod_queue_depth", "Objects that wait for a pass.", ["queue"], depths)

    def _on_run(self, key: Key, old: Json | None, new: Json | None) -> None:
        """Finished runs far outnumber the rest, and a scrape does not walk them."""
        if new is None or new.get("status", {}).get("phase") in FINISHED:
            self._unfinished.pop(key, None)
        else:
            self._unfinished[key] = new

    def _dags(self) -> Iterator[Metric]:
        ready = GaugeMetricFamily("dagpod_dag_ready", "Whether the Dag can run.", labels=_DAG)
        last_success = GaugeMetricFamily(
            "dagpod_dag_last_success_timestamp_seconds", "When a run last succeeded.", labels=_DAG
        )
        for key, dag in self._cache.all(DAGS).items():
            status = dag.get("status", {})
            for condition in status.get("conditions", []):
                if condition["type"] == "Ready":
                    ready.add_metric(key, condition["status"] == "True")
            if time := status.get("lastSuccessTime"):
                last_success.add_metric(key, datetime.fromisoformat(time).timestamp())
        yield from (ready, last_success)

    def _runs(self) -> Iterator[Metric]:
        active = Counter[tuple[str, ...]]()
        breaches = Counter[tuple[str, ...]]()
        for key, run in self._unfinished.items():
            dag, status = Key(key.namespace, run["spec"]["dagName"]), run.get("status", {})
            if self._cache.get(DAGS, dag) is None:
                continue
            active[*dag, status.get("phase", Phase.QUEUED)] += 1
            for task in status.get("slaMisses", []):
                if status.get("tasks", {}).get(task, {}).get("phase") not in ENDED_WELL:
                    breaches[*dag, task] += 1
        yield _gauge("dagpod_active_runs", "Runs that have not finished.", [*_DAG, "phase"], active)
        yield _gauge(
            "dagpod_sla_breaches",
            "Unfinished runs in which the task is past its deadline and not done. An empty task is the run.",
            [*_DAG, "task"],
            breaches,
        )

    def _pools(self) -> Iterator[Metric]:
        for name, meaning, part, count in (
            ("dagpod_pool_slots", "The size of the pool.", "spec", "slots"),
            ("dagpod_pool_used_slots", "The slots that tasks hold.", "status", "used"),
            ("dagpod_pool_waiting_runs", "Runs that have a task waiting for a slot.", "status", "waiting"),
        ):
            values: dict[tuple[str, ...], float] = {
                key: pool.get(part, {}).get(count, 0) for key, pool in self._cache.all(POOLS).items()
            }
            yield _gauge(name, meaning, ["namespace", "pool"], values)
