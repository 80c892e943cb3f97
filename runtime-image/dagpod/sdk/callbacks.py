"""Calls a DAG's or a task's callbacks, in the pod of the alert that stands for them."""

from __future__ import annotations

import inspect
import pkgutil
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from dagpod.attempt import Attempt
from dagpod.context import arguments_for
from dagpod.errors import FailTask, TaskError
from dagpod.sdk.dags import DAG
from dagpod.sdk.operator import BaseOperator, Context
from dagpod.sdk.running import prepare_context
from dagpod.sdk.source import find_task
from dagpod.sdk.timetables import DeadlineAlert
from dagpod.sdk.values import listed


def call(attempt: Attempt, dag: DAG, reference: str) -> None:
    """`reference` is the attribute that holds the callback, with its position in a list, as in `name[1]`."""
    alert = attempt.assignment["alert"]
    assert alert is not None
    name, _, position = reference.removesuffix("]").partition("[")
    owner = find_task(dag, alert["declaredBy"]) if alert["declaredBy"] else dag
    callbacks = listed(getattr(owner, name, None))[int(position or 0) :]
    if not callbacks:
        raise FailTask(f"the DAG's file has no {reference} any more: apply it again", reason="SourceChanged")
    task = find_task(dag, alert["task"]) if alert["task"] else _last_task(attempt, dag)
    context = prepare_context(attempt, dag, task)
    if alert["message"]:
        context["exception"] = TaskError(alert["message"], reason=alert["reason"])
    if name == "deadline":
        if alert["task"] is None:
            _call_for_deadline(callbacks[0], context)
    elif name == "sla_miss_callback":
        _call_for_sla(callbacks[0], context, task)
    else:
        callbacks[0](context)


def _last_task(attempt: Attempt, dag: DAG) -> BaseOperator:
    """Airflow gives a run's callbacks the context of one of its tasks: a failed one, if there is one."""
    context = attempt.context
    instances = context["dag_run"].get_task_instances("failed") or context["dag_run"].get_task_instances()
    instances = [instance for instance in instances if dag.has_task(instance.task_id)]
    if not instances:
        return dag.tasks[-1]
    context["ti"] = context["task_instance"] = instances[-1]
    return dag.get_task(instances[-1].task_id)


def _call_for_sla(callback: Callable[..., Any], context: Context, task: BaseOperator) -> None:
    date = context["logical_date"]
    miss = SimpleNamespace(dag_id=task.dag_id, task_id=task.task_id, execution_date=date)
    blocking = context["dag_run"].get_task_instances(
        ["queued", "running", "up_for_retry", "up_for_reschedule"]
    )
    lines = [
        "\n".join(f"{each.task_id} on {date.isoformat()}" for each in late) for late in ([miss], blocking)
    ]
    callback(task.dag, *lines, [miss], blocking)


def _call_for_deadline(deadline: DeadlineAlert, context: Context) -> None:
    target = deadline.callback.callback_callable
    function = pkgutil.resolve_name(target) if isinstance(target, str) else target
    given = dict(deadline.callback.kwargs or {})
    if isinstance(function, type):
        function(**given)(context)
    elif inspect.iscoroutine(result := function(**arguments_for(function, given, {"context": context}))):
        import asyncio

        asyncio.run(result)
