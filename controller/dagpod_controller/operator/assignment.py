"""What an attempt is told when it claims its work."""

from datetime import datetime
from urllib.parse import urlencode

from dagpod.protocol import AlertInfo, Assignment, DagInfo, RunInfo
from dagpod_controller.api.attempt import UNMAPPED, Attempt
from dagpod_controller.api.run import DagRun
from dagpod_controller.api.run_status import AlertCause, AlertStatus, InstanceStatus
from dagpod_controller.api.scalars import format_duration
from dagpod_controller.api.task import Task
from dagpod_controller.engine.lifecycle import timeout_of
from dagpod_controller.engine.plan import ALERT_FIELDS
from dagpod_controller.engine.timetable import timetable_of
from dagpod_controller.operator.fan_out import fan_out_of
from dagpod_controller.operator.live_run import LiveRun
from dagpod_controller.operator.pod_spec import pod_settings
from dagpod_controller.operator.settings import Settings

_NOT_FOR_THE_POD = {"for_each", "pod", *ALERT_FIELDS.values()}


def _text(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def run_info(run: DagRun) -> RunInfo:
    status = run.status
    return {
        "name": run.metadata.name,
        "runId": status.run_id or "",
        "runType": run.spec.run_type,
        "logicalDate": _text(status.logical_date) or "",
        "dataIntervalStart": _text(status.data_interval_start) or "",
        "dataIntervalEnd": _text(status.data_interval_end) or "",
        "runAfter": _text(status.run_after) or "",
        "startTime": _text(status.start_time),
        "endTime": _text(status.end_time),
        "conf": run.spec.conf,
        "assetEvents": [event.to_json() for event in run.spec.asset_events],
    }


def _dag_info(run: LiveRun) -> DagInfo:
    spec = run.plan.spec
    return {
        "name": run.dag.name,
        "namespace": run.dag.namespace,
        "dagId": spec.dag_id or run.dag.name,
        "description": spec.description,
        "owner": spec.owner,
        "tags": spec.tags,
        "schedule": spec.schedule,
        "timeZone": spec.time_zone,
        "nativeTemplates": spec.native_templates,
        "source": spec.source.to_json() if spec.source else None,
    }


def _link(run: LiveRun, cause: AlertCause, settings: Settings) -> str:
    """To the log of the task that the alert is about; for a run, of its first task that failed."""
    namespace, name = run.key
    failed = (id for id, entry in run.status.tasks.items() if entry.phase == "Failed")
    task = cause.task or next(failed, None)
    options = {"index": cause.index if cause.index != UNMAPPED else None, "attempt": cause.attempt or None}
    stated = {option: value for option, value in options.items() if value is not None}
    if settings.ui_url:
        query = f"?{urlencode({'task': task} | stated)}" if task else ""
        return f"{settings.ui_url.rstrip('/')}/ns/{namespace}/runs/{name}{query}"
    if task is None:
        return f"dagpod watch -n {namespace} {name}"
    return " ".join(
        [
            f"dagpod logs -n {namespace} {name} {task}",
            *(f"--{option} {value}" for option, value in stated.items()),
        ]
    )


def _alert_info(run: LiveRun, cause: AlertCause, settings: Settings) -> AlertInfo:
    return {
        "event": cause.event,
        "declaredBy": cause.declared_by,
        "task": cause.task,
        "index": cause.index,
        "attempt": cause.attempt,
        "reason": cause.reason,
        "message": cause.message,
        "link": _link(run, cause, settings),
    }


async def assignment_of(
    run: LiveRun, attempt: Attempt, status: InstanceStatus, settings: Settings, now: datetime
) -> Assignment:
    """Raises Unreadable if a mapped instance's item cannot be had."""
    (id, index), work, spec = attempt.instance, run.work(attempt), run.plan.spec
    task = work.model_dump(mode="json", exclude_defaults=True, exclude=_NOT_FOR_THE_POD)
    if timeout := timeout_of(work):
        task["timeout"] = format_duration(timeout)
    timetable, date = timetable_of(spec), run.status.logical_date or now
    return {
        "dag": _dag_info(run),
        "run": run_info(run.resource),
        "taskId": id,
        "task": task,
        "params": spec.params | ((work.params or {}) if isinstance(work, Task) else {}),
        "index": index,
        "item": {} if index == UNMAPPED else (await fan_out_of(run, id)).item(index),
        "literalItems": isinstance(work, Task) and bool(work.for_each and not work.for_each.sources),
        "attempt": attempt.number,
        "tryNumber": status.try_number,
        "startTime": (status.start_time or now).isoformat(),
        "previousLogicalDate": _text(timetable.before(date)),
        "nextLogicalDate": _text(timetable.after(date)),
        "graceSeconds": pod_settings(settings, work).termination_grace_period_seconds or 0,
        "alert": _alert_info(run, status.cause, settings) if isinstance(status, AlertStatus) else None,
    }
