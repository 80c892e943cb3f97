"""The controller's Prometheus metrics. `docs/metrics.md` lists them for users.

A label is a namespace, a Dag, a pool, a phase or a task that has an SLA, and never a run or a pod.
Histograms are by namespace only: their buckets would multiply the series of thousands of Dags.
"""

import asyncio
from collections.abc import Callable
from functools import partial
from importlib.metadata import version

from prometheus_client import (
    CollectorRegistry,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)

from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import Phase
from dagpod_controller.cluster.interface import DAGS, Key
from dagpod_controller.engine.notices import (
    AttemptEnded,
    AttemptStarted,
    Notice,
    RunFinished,
    RunStarted,
    SlaMissed,
    TaskDecided,
)
from dagpod_controller.operator.metrics_families import StateGauges, Tally, tally_families, task_label
from dagpod_controller.operator.shared import Shared

_WORK_BUCKETS = (1, 5, 15, 60, 300, 900, 1800, 3600, 3 * 3600, 6 * 3600, 24 * 3600)
_WAIT_BUCKETS = (0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 900, 3600)
_PASS_BUCKETS = (0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


def _is_alert(task: str) -> bool:
    return ":" in task


class Metrics:
    """Counts what the notices tell, for as long as their Dag exists."""

    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._tallies: dict[Key, Tally] = {}
        self._gauges = StateGauges(shared)
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self._registry = registry = CollectorRegistry()

        by_namespace = partial(Histogram, labelnames=["namespace"], registry=registry)
        self._run_duration = by_namespace(
            "dagpod_run_duration_seconds", "How long runs were active.", buckets=_WORK_BUCKETS
        )
        self._task_duration = by_namespace(
            "dagpod_task_duration_seconds", "How long tries of tasks took.", buckets=_WORK_BUCKETS
        )
        self._queue_time = by_namespace(
            "dagpod_task_queue_seconds",
            "From when an attempt was recorded to when its work began.",
            buckets=_WAIT_BUCKETS,
        )
        self._lag = by_namespace(
            "dagpod_schedule_lag_seconds", "From when a run was due to when it began.", buckets=_WAIT_BUCKETS
        )
        self._passes = Histogram(
            "dagpod_reconcile_duration_seconds",
            "How long passes over one object took.",
            ["queue", "result"],
            buckets=_PASS_BUCKETS,
            registry=registry,
        )
        self._leader = Gauge(
            "dagpod_leader", "Whether this replica holds the Lease and has synced.", registry=registry
        )
        build = Gauge("dagpod_build_info", "The controller's version.", ["version"], registry=registry)
        build.labels(version("dagpod")).set(1)
        ProcessCollector(registry=registry)

        shared.cache.subscribe(DAGS, self._on_dag)
        shared.notice_listeners.append(self._on_notice)

    async def run(self) -> None:
        for queue in self._shared.queues:
            queue.on_pass = self._pass_observer(queue.name)
        with self._leader.track_inprogress():
            await asyncio.Event().wait()

    def exposition(self) -> bytes:
        """Every metric in Prometheus' text format. It reads the cache, so call it on the event loop."""
        families = [*tally_families(self._tallies), *self._gauges.families()]
        return "".join(families).encode() + generate_latest(self._registry)

    def _pass_observer(self, queue: str) -> Callable[[float, bool], None]:
        results = {True: self._passes.labels(queue, "success"), False: self._passes.labels(queue, "error")}
        return lambda seconds, succeeded: results[succeeded].observe(seconds)

    def _on_dag(self, key: Key, old: Json | None, new: Json | None) -> None:
        if new is None:
            self._forget(key)
        elif old is None or old["metadata"]["generation"] != new["metadata"]["generation"]:
            self._tallies.setdefault(key, Tally()).follow_slas(new["spec"])

    def _forget(self, dag: Key) -> None:
        del self._tallies[dag]
        if not any(other.namespace == dag.namespace for other in self._tallies):
            for histogram in (self._run_duration, self._task_duration, self._queue_time, self._lag):
                histogram.remove(dag.namespace)

    def _on_notice(self, dag: Key, notice: Notice) -> None:
        if (tally := self._tallies.get(dag)) is None:
            return
        match notice:
            case RunStarted(lag):
                self._lag.labels(dag.namespace).observe(lag.total_seconds())
            case RunFinished(phase, duration=duration):
                tally.runs[phase] += 1
                tally.last_run_seconds = duration.total_seconds()
                self._run_duration.labels(dag.namespace).observe(tally.last_run_seconds)
            case AttemptStarted(attempt, queued) if not _is_alert(attempt.instance.task):
                self._queue_time.labels(dag.namespace).observe(queued.total_seconds())
            case AttemptEnded(record) if _is_alert(record.task):
                tally.alerts[record.phase] += 1
            case AttemptEnded(record) if record.phase != Phase.WAITING:
                tally.tasks[record.phase] += 1
                if record.start_time:
                    seconds = (record.end_time - record.start_time).total_seconds()
                    self._task_duration.labels(dag.namespace).observe(max(seconds, 0))
            case TaskDecided(task, phase) if not _is_alert(task):
                tally.tasks[phase] += 1
            case SlaMissed(task):
                tally.sla_misses[task_label(task)] += 1
