"""The metrics of a real controller on the in-memory cluster."""

import asyncio
import json
import re
from pathlib import Path

import pytest
import yaml
from prometheus_client.parser import text_string_to_metric_families

from dagpod_controller.cluster.interface import DAGS, RUNS, Key
from dagpod_controller.operator.metrics import Metrics
from tests.support.runs import finished, start_dag
from tests.support.waiting import eventually


@pytest.fixture
async def metrics(session):
    metrics = Metrics(session.controller.shared)
    running = asyncio.create_task(metrics.run())
    yield metrics
    running.cancel()


def exposition(metrics):
    return metrics.exposition().decode()


def series(metrics, name, label="namespace"):
    """A metric's values, by one of its labels."""
    return {
        sample.labels.get(label): sample.value
        for family in text_string_to_metric_families(exposition(metrics))
        for sample in family.samples
        if sample.name == name
    }


async def becomes(metrics, name, label, expected):
    def check():
        assert series(metrics, name, label) == expected
        return True

    await eventually(check)


async def apply(session, kind, name, spec):
    body = {"apiVersion": "dagpod.io/v1alpha1", "kind": kind, "metadata": {"name": name}}
    await session.apply(body | {"spec": yaml.safe_load(spec)})


async def test_every_declared_sla_is_there_at_zero_and_follows_edits(session, metrics):
    await apply(
        session,
        "Dag",
        "sales",
        "{sla: 1h, defaults: {sla: 5m}, tasks: [{id: a, empty: {}}, {id: b, empty: {}}]}",
    )
    await becomes(metrics, "dagpod_sla_misses_total", "task", {"": 0, "a": 0, "b": 0})

    await apply(session, "Dag", "sales", "tasks: [{id: a, empty: {}}, {id: c, empty: {}, sla: 1m}]")
    await becomes(metrics, "dagpod_sla_misses_total", "task", {"c": 0})


async def test_a_breach_lasts_until_the_task_is_done_and_the_miss_counts_once(session, metrics):
    await apply(session, "DagPool", "gate", "slots: 1")
    holder = await start_dag(session, "tasks: [{id: holds, bash: sleep 600, pool: gate}]", name="holder")
    await becomes(metrics, "dagpod_pool_used_slots", "pool", {"gate": 1})
    dag = "{sla: 1h, tasks: [{id: late, bash: 'true', pool: gate, sla: 100ms}]}"
    run = await start_dag(session, dag)
    await becomes(metrics, "dagpod_sla_breaches", "task", {"late": 1})
    await becomes(metrics, "dagpod_pool_waiting_runs", "pool", {"gate": 1})
    assert series(metrics, "dagpod_active_runs", "dag") == {"holder": 1, "example": 1}

    await session.cluster.delete(RUNS, holder)
    done = await finished(session, run)
    await becomes(metrics, "dagpod_sla_breaches", "task", {})
    assert series(metrics, "dagpod_sla_misses_total", "task") == {"": 0, "late": 1}
    assert series(metrics, "dagpod_pool_slots", "pool") == {"gate": 1}
    assert series(metrics, "dagpod_active_runs") == {}
    last_success = await eventually(lambda: series(metrics, "dagpod_dag_last_success_timestamp_seconds"))
    assert last_success["default"] == pytest.approx(done.status.end_time.timestamp(), abs=1)


async def test_outcomes_are_counted_and_alerts_are_no_tasks(metrics, run_dag):
    await run_dag("""
        onFailure: [{bash: "true"}]
        tasks:
          - {id: good, bash: "true"}
          - {id: bad, bash: "false", retries: 1, retryDelay: 1ms}
          - {id: after, dependsOn: [bad], empty: {}}
    """)
    await becomes(metrics, "dagpod_alerts_total", "phase", {"Succeeded": 1})
    tasks = {"Succeeded": 1, "Retrying": 1, "Failed": 1, "UpstreamFailed": 1}
    assert series(metrics, "dagpod_tasks_total", "phase") == tasks
    assert series(metrics, "dagpod_runs_total", "phase") == {"Succeeded": 0, "Failed": 1}
    for name, count in {"task_duration": 3, "task_queue": 3, "run_duration": 1, "schedule_lag": 1}.items():
        assert series(metrics, f"dagpod_{name}_seconds_count") == {"default": count}
    assert series(metrics, "dagpod_reconcile_duration_seconds_count", "result").keys() == {"success", "error"}
    assert series(metrics, "dagpod_leader") == {None: 1}


async def test_a_dag_that_cannot_run_is_not_ready(session, metrics):
    await apply(session, "Dag", "loop", "tasks: [{id: a, empty: {}, dependsOn: [a]}]")
    await apply(session, "Dag", "sound", "tasks: [{id: a, empty: {}}]")
    await becomes(metrics, "dagpod_dag_ready", "dag", {"loop": 0, "sound": 1})


async def test_any_text_as_an_id_stays_one_label(session, metrics):
    hostile = 'a"} 1\n\\ %s 数'
    await apply(session, "Dag", "odd", json.dumps({"tasks": [{"id": hostile, "empty": {}, "sla": "1m"}]}))
    await becomes(metrics, "dagpod_sla_misses_total", "task", {hostile: 0})


async def test_a_deleted_dag_leaves_no_series(session, metrics, run_dag):
    await run_dag("{sla: 1h, tasks: [{id: a, empty: {}}]}")
    assert 'dag="example"' in exposition(metrics)

    await session.cluster.delete(DAGS, Key("default", "example"))
    await eventually(lambda: "namespace=" not in exposition(metrics))


async def test_the_docs_list_exactly_the_metrics_that_exist(metrics):
    page = (Path(__file__).parents[2] / "docs/metrics.md").read_text()
    documented = set(re.findall(r"^\| `(dagpod_\w+)`", page, re.MULTILINE))
    assert documented == set(re.findall(r"^# TYPE (dagpod_\w+)", exposition(metrics), re.MULTILINE))
