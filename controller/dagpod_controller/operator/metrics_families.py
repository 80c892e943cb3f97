"""The metrics that are put together at each scrape: each Dag's counts, and gauges derived from status."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import ENDED_WELL, FINISHED, Phase
from dagpod_controller.cluster.interface import DAGS, PODS, POOLS, RUNS, Key
from dagpod_controller.operator.shared import Shared

_DAG = ("namespace", "dag")
_ESCAPES = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})


def _family(name: str, meaning: str, labels: tuple[str, ...], rows: Iterable[tuple[object, ...]]) -> str:
    """One metric in Prometheus' text format. A row is its label values, and then its value.

    With thousands of Dags, prometheus-client's objects would hold up the event loop ten times as long.
    Label values are Kubernetes names and phases, which need no escapes, or come from `task_label`.
    """
    kind = "counter" if name.endswith("_total") else "gauge"
    line = name + "{" + ",".join(f'{label}="%s"' for label in labels) + "} %s\n"
    return f"# HELP {name} {meaning}\n# TYPE {name} {kind}\n" + "".join([line % row for row in rows])


def task_label(task: str) -> str:
    """A Dag that is not Ready can hold any text as an id."""
    return task.translate(_ESCAPES)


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
        declared = [task_label(task["id"]) for task in spec["tasks"] if task.get("sla") or default]
        if spec.get("sla"):
            declared.append("")
        self.sla_misses = Counter({task: self.sla_misses[task] for task in declared})


def tally_families(tallies: Mapping[Key, Tally]) -> Iterator[str]:
    for name, meaning, label, counts_of in (
        ("dagpod_runs_total", "Finished runs.", "phase", attrgetter("runs")),
        ("dagpod_tasks_total", "Outcomes of tasks.", "phase", attrgetter("tasks")),
        ("dagpod_alerts_total", "Outcomes of alerts.", "phase", attrgetter("alerts")),
        ("dagpod_sla_misses_total", "Missed SLAs. No task: the run's.", "task", attrgetter("sla_misses")),
    ):
        rows = (dag + count for dag, tally in tallies.items() for count in counts_of(tally).items())
        yield _family(name, meaning, (*_DAG, label), rows)
    yield _family(
        "dagpod_dag_last_run_duration_seconds",
        "How long the latest finished run took.",
        _DAG,
        ((*dag, each.last_run_seconds) for dag, each in tallies.items() if each.last_run_seconds is not None),
    )


def _rows(counts: Counter[tuple[str, ...]]) -> Iterator[tuple[object, ...]]:
    return ((*labels, count) for labels, count in counts.items())


class StateGauges:
    """These come from the cluster's objects alone, so a restart changes none of them."""

    def __init__(self, shared: Shared) -> None:
        self._cache = shared.cache
        self._queues = shared.queues
        self._unfinished: dict[Key, Json] = {}
        shared.cache.subscribe(RUNS, self._on_run)

    def families(self) -> Iterator[str]:
        yield from self._dags()
        yield from self._runs()
        yield from self._pools()
        pods = Counter[tuple[str, ...]](
            (key.namespace, pod.get("status", {}).get("phase", "Pending"))
            for key, pod in self._cache.all(PODS).items()
        )
        yield _family("dagpod_pods", "Task pods, by the pod's phase.", ("namespace", "phase"), _rows(pods))
        depths = ((queue.name, len(queue)) for queue in self._queues)
        yield _family("dagpod_queue_depth", "Objects that wait for a pass.", ("queue",), depths)

    def _on_run(self, key: Key, old: Json | None, new: Json | None) -> None:
        """Finished runs far outnumber the rest, and a scrape does not walk them."""
        if new is None or new.get("status", {}).get("phase") in FINISHED:
            self._unfinished.pop(key, None)
        else:
            self._unfinished[key] = new

    def _dags(self) -> Iterator[str]:
        ready, successes = [], []
        for key, dag in self._cache.all(DAGS).items():
            status = dag.get("status", {})
            for condition in status.get("conditions", []):
                if condition["type"] == "Ready":
                    ready.append((*key, int(condition["status"] == "True")))
            if time := status.get("lastSuccessTime"):
                successes.append((*key, datetime.fromisoformat(time).timestamp()))
        yield _family("dagpod_dag_ready", "Whether the Dag can run.", _DAG, ready)
        yield _family(
            "dagpod_dag_last_success_timestamp_seconds", "When a run last succeeded.", _DAG, successes
        )

    def _runs(self) -> Iterator[str]:
        active = Counter[tuple[str, ...]]()
        breaches = Counter[tuple[str, ...]]()
        for key, run in self._unfinished.items():
            dag, status = Key(key.namespace, run["spec"]["dagName"]), run.get("status", {})
            if self._cache.get(DAGS, dag) is None:
                continue
            active[*dag, status.get("phase", Phase.QUEUED)] += 1
            for task in status.get("slaMisses", []):
                if status.get("tasks", {}).get(task, {}).get("phase") not in ENDED_WELL:
                    breaches[*dag, task_label(task)] += 1
        yield _family("dagpod_active_runs", "Runs that have not finished.", (*_DAG, "phase"), _rows(active))
        yield _family(
            "dagpod_sla_breaches",
            "Unfinished runs in which the task is past its deadline and not done. No task: the run's SLA.",
            (*_DAG, "task"),
            _rows(breaches),
        )

    def _pools(self) -> Iterator[str]:
        for name, meaning, part, count in (
            ("dagpod_pool_slots", "The size of the pool.", "spec", "slots"),
            ("dagpod_pool_used_slots", "The slots that tasks hold.", "status", "used"),
            ("dagpod_pool_waiting_runs", "Runs that have a task waiting for a slot.", "status", "waiting"),
        ):
            rows = (
                (*key, pool.get(part, {}).get(count) or 0) for key, pool in self._cache.all(POOLS).items()
            )
            yield _family(name, meaning, ("namespace", "pool"), rows)
