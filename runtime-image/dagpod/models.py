"""The objects of a task's context, under the names and with the attributes that Airflow gives them."""

from __future__ import annotations

import json
import os
from functools import cached_property
from types import SimpleNamespace

from dagpod import times, xcom
from dagpod.errors import TaskError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from datetime import datetime
    from typing import Any

    from dagpod.attempt import Attempt
    from dagpod.instance_key import TaskInstanceKey
    from dagpod.protocol import Assignment, DagInfo

_RUN_TYPES = {
    "Manual": "manual",
    "Scheduled": "scheduled",
    "Backfill": "backfill",
    "Asset": "asset_triggered",
    "Triggered": "manual",
}
_STATES = {
    "Queued": "queued",
    "Running": "running",
    "Retrying": "up_for_retry",
    "Waiting": "up_for_reschedule",
    "Succeeded": "success",
    "Failed": "failed",
    "Skipped": "skipped",
    "UpstreamFailed": "upstream_failed",
    "Cancelled": "failed",
}
_STATES_AFTER = {"onFailure": "failed", "onRetry": "up_for_retry", "onSuccess": "success"}
_ABSENT = object()


class _Time:
    """An attribute that reads a time from its object's `_times` when it is first used."""

    def __init__(self, field: str) -> None:
        self._field = field

    def __get__(self, instance: Any, owner: type) -> Any:
        return self if instance is None else times.moment(instance._times.get(self._field))


class DagRun:
    supplied_attributes = ("conf", "run_id")
    """What whoever starts a run decides. Templates quote it."""

    logical_date = execution_date = _Time("logicalDate")
    data_interval_start = _Time("dataIntervalStart")
    data_interval_end = _Time("dataIntervalEnd")
    run_after = _Time("runAfter")
    start_date = _Time("startTime")
    end_date = _Time("endTime")

    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        run = self._times = attempt.assignment["run"]
        alert = attempt.assignment["alert"]
        self.dag_id = attempt.assignment["dag"]["dagId"]
        self.name = run["name"]
        self.run_id = run["runId"]
        self.run_type = _RUN_TYPES[run["runType"]]
        self.external_trigger = self.run_type == "manual"
        self.conf = run["conf"]
        self.state = (
            _STATES_AFTER.get(alert["event"], "running") if alert and not alert["task"] else "running"
        )

    @property
    def id(self) -> int:
        """A number that is the same for all of the run's tasks. Unlike Airflow's, it does not count up."""
        from hashlib import sha256

        identity = f"{self._attempt.assignment['dag']['namespace']}/{self.name}/{self._times['runAfter']}"
        return int(sha256(identity.encode()).hexdigest()[:13], 16)

    def get_task_instances(self, state: str | Iterable[str] | None = None) -> list[TaskInstance]:
        """The tasks that have started or been decided."""
        entries = json.loads(self._attempt.api.send("GET", "/v1/tasks"))
        instances = [TaskInstance(self._attempt, task_id, entry) for task_id, entry in entries.items()]
        wanted = [state] if isinstance(state, str) else list(state or ())
        return [instance for instance in instances if not wanted or instance.state in wanted]

    def get_dag(self) -> Any:
        return self._attempt.context["dag"]

    def get_task_instance(self, task_id: str) -> TaskInstance | None:
        return next((instance for instance in self.get_task_instances() if instance.task_id == task_id), None)

    def __repr__(self) -> str:
        return f"<DagRun {self.name}>"


class TaskInstance:
    supplied_attributes = ("xcom_pull", "run_id", "key")

    logical_date = execution_date = _Time("logicalDate")
    start_date = _Time("startTime")
    end_date = _Time("endTime")

    def __init__(self, attempt: Attempt, task_id: str, entry: dict[str, Any]) -> None:
        assignment = attempt.assignment
        self._attempt = attempt
        self._times = {"logicalDate": assignment["run"]["logicalDate"], **entry}
        self.task_id = task_id
        self.dag_id = assignment["dag"]["dagId"]
        self.run_id = assignment["run"]["runId"]
        self.map_index: int = entry.get("index", -1)
        self.try_number: int = entry.get("attempts", 0)
        self.state = _STATES.get(entry.get("phase", ""))
        self.hostname = os.uname().nodename
        self.log_url = assignment["alert"]["link"] if assignment["alert"] else self._log_command()

    def _log_command(self) -> str:
        assignment = self._attempt.assignment
        where = f"-n {assignment['dag']['namespace']} {assignment['run']['name']} {self.task_id}"
        return f"dagpod logs {where}" + (f" --index {self.map_index}" if self.map_index >= 0 else "")

    @classmethod
    def of(cls, attempt: Attempt) -> TaskInstance:
        """The running instance. In an alert about a task it is that task, as in Airflow's callbacks."""
        assignment, alert = attempt.assignment, attempt.assignment["alert"]
        if alert is None or alert["task"] is None:
            entry = {
                "phase": "Running",
                "index": assignment["index"],
                "attempts": assignment["tryNumber"],
                "startTime": assignment["startTime"],
            }
            return cls(attempt, assignment["taskId"], entry)
        entry = json.loads(attempt.api.send("GET", "/v1/tasks")).get(alert["task"], {})
        instance = cls(
            attempt, alert["task"], entry | {"index": alert["index"], "attempts": alert["attempt"]}
        )
        instance.state = _STATES_AFTER.get(alert["event"], instance.state)
        return instance

    @cached_property
    def task(self) -> Any:
        context = self._attempt.context
        own = context["task"]
        return own if own.task_id == self.task_id else context["dag"].get_task(self.task_id)

    @cached_property
    def max_tries(self) -> int:
        return int(self.task.retries or 0)

    @property
    def key(self) -> TaskInstanceKey:
        from dagpod.instance_key import TaskInstanceKey

        return TaskInstanceKey(self.dag_id, self.task_id, self.run_id, self.try_number, self.map_index)

    @property
    def operator(self) -> str:
        return str(self.task.task_type)

    @property
    def pool(self) -> str:
        return self.task.pool or "default_pool"

    @property
    def log(self) -> Any:
        import logging

        return logging.getLogger("airflow.task")

    @property
    def dag_run(self) -> Any:
        return self._attempt.context["dag_run"]

    @property
    def duration(self) -> float | None:
        return (
            (self.end_date - self.start_date).total_seconds() if self.start_date and self.end_date else None
        )

    def get_dagrun(self) -> Any:
        return self.dag_run

    def get_template_context(self) -> Any:
        return self._attempt.context

    def current_state(self) -> str | None:
        return self.state

    def xcom_push(self, key: str, value: object) -> None:
        self._attempt.push(key, value)

    def xcom_pull(
        self,
        task_ids: str | Iterable[str] | None = None,
        dag_id: str | None = None,
        key: str | None = xcom.RETURN_VALUE,
        include_prior_dates: bool = False,
        *,
        map_indexes: int | Iterable[int] | None = None,
        default: object = None,
        run_id: str | None = None,
    ) -> Any:
        """One task's value, or a list for several tasks or indexes. With no task: the latest under `key`."""
        if include_prior_dates or dag_id not in (None, self.dag_id) or run_id not in (None, self.run_id):
            raise TaskError("a task can read only the XComs of its own run: share other values as variables")
        key = key or xcom.RETURN_VALUE
        if task_ids is None:
            return next(self._latest_first(key), default)
        tasks = [task_ids] if isinstance(task_ids, str) else task_ids
        one_index = map_indexes is None or isinstance(map_indexes, int)
        indexes: list[Any] = [map_indexes] if one_index else list(map_indexes)  # type: ignore[arg-type]
        values = [self._pull(task, key, index) for task in tasks for index in indexes]
        values = [default if value is _ABSENT else value for value in values]
        return values[0] if isinstance(task_ids, str) and one_index else values

    def _latest_first(self, key: str) -> Iterator[Any]:
        if (own := self._pull(self.task_id, key, None)) is not _ABSENT:
            yield own
        entries = json.loads(self._attempt.api.send("GET", "/v1/tasks"))
        ended = [(times.parse(each["endTime"]), task) for task, each in entries.items() if "endTime" in each]
        for _, task in sorted(ended, reverse=True):
            value = self._pull(task, key, None)
            # A mapped task gives a list even where no instance has pushed the key.
            if value is not _ABSENT and (value or "mapped" not in entries[task]):
                yield value

    def _pull(self, task: str, key: str, index: int | None) -> Any:
        attempt = self._attempt
        if task == attempt.assignment["taskId"] and index in (None, attempt.assignment["index"]):
            raw = attempt.pushed.get(key)
        else:
            where = {} if index is None or index < 0 else {"index": index}
            raw = attempt.api.get("/v1/xcom", task=task, key=key, **where)
        return _ABSENT if raw is None else xcom.decode(raw)

    def __repr__(self) -> str:
        return f"<TaskInstance {self.dag_id}.{self.task_id} [{self.state}]>"


class Dag:
    """What a task knows of a Dag that was written in YAML."""

    def __init__(self, assignment: Assignment) -> None:
        dag = assignment["dag"]
        self._assignment = assignment
        self._zone = dag["timeZone"]
        self.dag_id = dag["dagId"]
        self.description = dag["description"]
        self.owner = _owner(dag)
        self.tags = dag["tags"]
        self.schedule = self.schedule_interval = dag["schedule"]
        self.params = assignment["params"]

    @property
    def timezone(self) -> Any:
        import pendulum

        return pendulum.timezone(self._zone)

    def following_schedule(self, dttm: datetime) -> datetime | None:
        return self._tick_beside(dttm, 1)

    def previous_schedule(self, dttm: datetime) -> datetime | None:
        return self._tick_beside(dttm, -1)

    def _tick_beside(self, moment: datetime, direction: int) -> datetime | None:
        """Only the controller reads cron, so a task knows just the ticks around its own logical date."""
        from datetime import timedelta, timezone

        if self.schedule is None or self.schedule == "@once":
            return None
        utc = times.parse(moment.replace(tzinfo=moment.tzinfo or timezone.utc).isoformat())
        if self.schedule.startswith("@every"):
            step = timedelta(seconds=times.seconds(self.schedule))
            return times.moment((utc + direction * step).isoformat())
        assignment = self._assignment
        if utc != times.parse(assignment["run"]["logicalDate"]):
            raise TaskError(
                "on a cron schedule, following_schedule and previous_schedule take only the run's "
                "logical date: use croniter for other dates"
            )
        return times.moment(assignment["nextLogicalDate" if direction > 0 else "previousLogicalDate"])

    def __repr__(self) -> str:
        return f"<DAG: {self.dag_id}>"


def _owner(dag: DagInfo) -> str | None:
    """A Python file's Dag leaves out the owner that operators have by default."""
    return dag["owner"] or ("airflow" if dag["source"] else None)


def task_of(assignment: Assignment) -> SimpleNamespace:
    """What a task knows of itself where it was written in YAML."""
    task, alert = assignment["task"], assignment["alert"]
    return SimpleNamespace(
        task_id=(alert and alert["task"]) or assignment["taskId"],
        dag_id=assignment["dag"]["dagId"],
        owner=task.get("owner") or _owner(assignment["dag"]),
        retries=task.get("retries") or 0,
        trigger_rule=task.get("triggerRule") or "all_success",
        pool=task.get("pool"),
        priority_weight=task.get("priority") or 0,
        depends_on_past=bool(task.get("dependsOnPast")),
        upstream_task_ids=set(task.get("dependsOn") or ()),
        params=assignment["params"],
        doc_md=task.get("doc"),
    )
