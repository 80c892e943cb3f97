"""Operators that start or wait for another DAG. The controller does their work, with no pod."""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import datetime, timedelta
from typing import Any

from dagpod.context import arguments_for
from dagpod.sdk import findings
from dagpod.sdk.operator import BaseOperator
from dagpod.sdk.operators.sensors import DeferrableSensor
from dagpod.sdk.values import Json, duration, listed, stated, text
from dagpod.sdk.xcom_arg import XComArg
from dagpod.templating.fields import is_template

_PHASES = {
    "success": ["Succeeded"],
    "failed": ["Failed", "Cancelled"],
    "skipped": ["Skipped"],
    "upstream_failed": ["UpstreamFailed"],
}


def _phases(states: Iterable[str] | None) -> list[str]:
    names = [text(state) for state in listed(states)]
    if unknown := [name for name in names if name not in _PHASES]:
        raise ValueError(f"waiting for the state {unknown[0]!r} is not supported: use {', '.join(_PHASES)}")
    return [phase for name in names for phase in _PHASES[name]]


class TriggerDagRunOperator(BaseOperator):
    """Starts a run of another Dag in the namespace."""

    template_fields: Collection[str] = ("trigger_dag_id", "trigger_run_id", "logical_date", "conf")
    runs_in_pod = False

    def __init__(
        self,
        *,
        trigger_dag_id: str,
        trigger_run_id: str | None = None,
        conf: Mapping[str, Any] | XComArg | str | None = None,
        logical_date: datetime | str | None = None,
        execution_date: datetime | str | None = None,
        reset_dag_run: bool = False,
        skip_when_already_exists: bool = False,
        wait_for_completion: bool = False,
        allowed_states: Iterable[str] | None = None,
        failed_states: Iterable[str] | None = None,
        poke_interval: float = 60,
        deferrable: bool = False,
        openlineage_inject_parent_info: bool = True,
        python_callable: object = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if python_callable is not None:
            findings.refuse(
                "TriggerDagRunOperator(python_callable=...) is not supported: "
                "pass the payload as `conf`, and put a ShortCircuitOperator before it for the condition"
            )
        if trigger_run_id and not (logical_date or execution_date or reset_dag_run):
            findings.warn(
                "a run that already has the trigger_run_id does not keep another from starting: "
                "pass `logical_date` too, by which an earlier run is found"
            )
        self.trigger_dag_id = trigger_dag_id
        self.trigger_run_id = trigger_run_id
        self.conf = conf
        self.logical_date = logical_date or execution_date
        self.reset_dag_run = reset_dag_run
        self.skip_when_already_exists = self.may_skip_itself = skip_when_already_exists
        self.wait_for_completion = wait_for_completion
        self.allowed_states = allowed_states
        self.failed_states = failed_states

    def plain_body(self) -> Json | None:
        date = self.logical_date
        failing = _phases(["failed"] if self.failed_states is None else self.failed_states)
        allowed = [phase for phase in _phases(self.allowed_states or ["success"]) if phase not in failing]
        body = stated(
            dagName=self.trigger_dag_id,
            runId=self.trigger_run_id,
            **self._conf(),
            logicalDate=date.isoformat() if isinstance(date, datetime) else date,
            wait=self.wait_for_completion,
            allowedPhases=self.wait_for_completion and allowed != ["Succeeded"] and allowed,
            ifExists=date
            and not self.reset_dag_run
            and ("Skip" if self.skip_when_already_exists else "Fail"),
        )
        return {"triggerDag": body}

    def _conf(self) -> Json:
        try:
            conf = json.loads(self.conf) if isinstance(self.conf, str) else self.conf
        except ValueError:
            conf = self.conf
        if isinstance(conf, Mapping | None):
            return {"conf": conf}
        if isinstance(conf, XComArg) or (isinstance(conf, str) and is_template(conf)):
            return {"confFrom": conf}
        raise ValueError("`conf` must be a dict, its JSON, a template or a task's result")


class ExternalTaskSensor(DeferrableSensor):
    """Waits for another Dag's run of the same logical date, or for tasks of it."""

    template_fields: Collection[str] = ("external_dag_id", "external_task_ids", "external_task_group_id")
    runs_in_pod = False

    def __init__(
        self,
        *,
        external_dag_id: str,
        external_task_id: str | None = None,
        external_task_ids: Collection[str] | None = None,
        external_task_group_id: str | None = None,
        allowed_states: Iterable[str] | None = None,
        skipped_states: Iterable[str] | None = None,
        failed_states: Iterable[str] | None = None,
        execution_delta: timedelta | None = None,
        execution_date_fn: Callable[..., Any] | None = None,
        check_existence: bool = False,
        poll_interval: float = 2,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        if check_existence:
            findings.warn(
                "check_existence has no effect: the sensor waits for a missing Dag until its timeout"
            )
        self.external_dag_id = external_dag_id
        self.external_task_ids = listed(external_task_id or external_task_ids)
        self.external_task_group_id = external_task_group_id
        self.allowed_states = allowed_states
        self.skipped_states = skipped_states
        self.failed_states = failed_states
        self.execution_delta = execution_delta
        self.execution_date_fn = execution_date_fn
        self.may_skip_itself = bool(self.soft_fail or self.never_fail or skipped_states)

    def plain_body(self) -> Json | None:
        offset = _constant_offset(self.execution_date_fn) if self.execution_date_fn else self.execution_delta
        ahead = offset is not None and offset < timedelta(0)
        failed, skipped = _phases(self.failed_states), _phases(self.skipped_states)
        check = stated(
            dagName=self.external_dag_id,
            tasks=self.external_task_ids,
            group=self.external_task_group_id,
            offset=duration(offset) if offset and not ahead else None,
            logicalDate=ahead and offset and _later_by(-offset),
            allowedPhases=_phases(self.allowed_states),
            failedPhases=[] if self.soft_fail else failed,
            skippedPhases=skipped + failed if self.soft_fail else skipped,
        )
        return {"sensor": {"external": check}}


def _later_by(delta: timedelta) -> str:
    return f"{{{{ (logical_date + macros.timedelta(seconds={delta.total_seconds():.0f})).isoformat() }}}}"


def _constant_offset(function: Callable[..., Any]) -> timedelta:
    """Tries the function on every day of a leap year, and at every hour."""
    import pendulum

    start = pendulum.datetime(2024, 1, 1)
    dates = [start.add(days=day, hours=day % 24, minutes=day % 60) for day in range(366)]
    try:
        offsets = {
            (date - function(date, **arguments_for(function, {}, {"logical_date": date}, 1))).total_seconds()
            for date in dates
        }
    except Exception:
        offsets = set()
    if len(offsets) != 1:
        raise ValueError(
            "an execution_date_fn that is not one constant offset is not supported: "
            "use execution_delta, or schedule this DAG on an asset that the other one updates"
        )
    return timedelta(seconds=offsets.pop())
