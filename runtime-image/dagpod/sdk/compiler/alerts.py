"""Callbacks and `email_on_*`, as alerts. They run in pods of their own, so they outlive a killed task."""

from __future__ import annotations

from typing import Any

from dagpod.sdk import findings
from dagpod.sdk.dags import DAG
from dagpod.sdk.operator import BaseOperator
from dagpod.sdk.operators.email import get_email_address_list
from dagpod.sdk.timetables import DeadlineAlert, DeadlineReference
from dagpod.sdk.values import Json, duration, listed, stated


def _callbacks(owner: DAG | BaseOperator, name: str) -> list[Json]:
    callbacks: list[Any] = listed(getattr(owner, name))
    if stray := [each for each in callbacks if not (callable(each) or isinstance(each, DeadlineAlert))]:
        raise ValueError(f"{name} must be a function, not {stray[0]!r}: pass it without calling it")
    names = [name] if len(callbacks) == 1 else [f"{name}[{position}]" for position in range(len(callbacks))]
    # Airflow calls a callback once, so one that fails halfway must not be repeated.
    return [{"python": {"callback": each}, "retries": 0} for each in names]


def of_task(task: BaseOperator) -> Json:
    mail = [{"email": {"to": to}}] if (to := get_email_address_list(task.email)) else []
    return stated(
        onFailure=_callbacks(task, "on_failure_callback") + (mail if task.email_on_failure else []),
        onRetry=(
            task.retries and _callbacks(task, "on_retry_callback") + (mail if task.email_on_retry else [])
        )
        or None,
        onSuccess=_callbacks(task, "on_success_callback"),
        onSlaMiss=task.sla and mail,
    )


def of_dag(dag: DAG) -> Json:
    deadlines = [each for each in listed(dag.deadline) if isinstance(each, DeadlineAlert)]
    if len({each.interval for each in deadlines} | ({dag.sla} if dag.sla else set())) > 1:
        raise ValueError("a run has one SLA: keep one deadline, and give tasks their own `sla`")
    if any(each.reference is DeadlineReference.DAGRUN_LOGICAL_DATE for each in deadlines):
        findings.warn("the deadline counts from when the run was due, not from its logical date", dag.place)
    return stated(
        sla=duration(deadlines[0].interval if deadlines else dag.sla),
        onFailure=_callbacks(dag, "on_failure_callback"),
        onSuccess=_callbacks(dag, "on_success_callback"),
        onSlaMiss=_callbacks(dag, "sla_miss_callback") + _callbacks(dag, "deadline"),
    )
