"""As in Airflow, a task's priority adds up the weights of all the tasks below it, or above it."""

from __future__ import annotations

import graphlib

from dagpod.sdk.dags import DAG
from dagpod.sdk.values import text


def priorities(dag: DAG) -> dict[str, int]:
    """By task id. There are none where every task has the default weight."""
    if all(task.priority_weight == 1 for task in dag.tasks):
        return {}
    weights = {task.task_id: int(task.priority_weight) for task in dag.tasks}
    try:
        order = [task.task_id for task in dag.topological_sort()]
    except graphlib.CycleError:
        return {}  # The check of the graph names the cycle.
    by_rule = {
        "downstream": _totals(dag, weights, order[::-1], upstream=False),
        "upstream": _totals(dag, weights, order, upstream=True),
    }
    return {id: by_rule.get(text(task.weight_rule), weights)[id] for id, task in dag.task_dict.items()}


def _totals(dag: DAG, weights: dict[str, int], order: list[str], *, upstream: bool) -> dict[str, int]:
    """A set of tasks is the bits of an integer, so that no task walks the graph for itself."""
    reached: dict[str, int] = {}
    for position, id in enumerate(order):
        reached[id] = 1 << position
        for relative in dag.task_dict[id].get_direct_relative_ids(upstream):
            reached[id] |= reached[relative]
    # A set's weight is summed one binary digit at a time, by counting its tasks that have the digit.
    least = min(weights.values())
    having_digit = [
        sum(1 << position for position, id in enumerate(order) if (weights[id] - least) >> digit & 1)
        for digit in range((max(weights.values()) - least).bit_length())
    ]
    return {
        id: least * tasks.bit_count()
        + sum((tasks & having).bit_count() << digit for digit, having in enumerate(having_digit))
        for id, tasks in reached.items()
    }
