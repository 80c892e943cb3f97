"""The attempts of one task: their records, logs, XComs and rendered fields."""

import asyncio
from collections.abc import AsyncIterator
from typing import Any

from dagpod_controller.api import limits
from dagpod_controller.api.attempt import UNMAPPED, AttemptRecord, Instance
from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import AlertStatus, InstanceStatus, Phase, RunStatus, TaskStatus
from dagpod_controller.client.errors import ClientError, suggestion
from dagpod_controller.client.runs import Runs, is_archived, require_tasks
from dagpod_controller.client.session import Session
from dagpod_controller.cluster.interface import EVENTS, NotFound, Unavailable
from dagpod_controller.store.blobs import each
from dagpod_controller.store.log_search import LogSearch
from dagpod_controller.store.reader_protocol import LOG_CHUNK, MOST_RECORDS
from dagpod_controller.store.summary import history_id_of, is_finished

_TAIL = 64 * limits.KIB
_POLL_SECONDS = 0.3
_FAILED_POLLS = 400


def _status_of(run: Json) -> RunStatus:
    return RunStatus.model_validate(run.get("status", {}))


def _instance_status(run: Json, instance: Instance) -> InstanceStatus | None:
    """One that has been cleared and waits to run again keeps the number of its attempts."""
    status = _status_of(run)
    if current := status.instance(*instance):
        return current
    entry = status.tasks.get(instance.task) or status.cleared.get(instance.task)
    if entry and entry.mapped:
        return InstanceStatus(phase=Phase.QUEUED, attempts=entry.mapped.attempts_of(instance.map_index))
    return entry


class AttemptReader:
    """One attempt, which need not have begun."""

    def __init__(self, session: Session, runs: Runs, run: Json, instance: Instance, number: int) -> None:
        self.instance = instance
        self.number = number
        self._session = session
        self._runs = runs
        self._run = run
        self._which: dict[str, Any] = {
            "history": history_id_of(run),
            "task": instance.task,
            "index": instance.map_index,
            "attempt": number,
        }

    async def records(self, count: int = MOST_RECORDS) -> list[AttemptRecord]:
        """How this attempt and those before it ended, oldest first. One that goes on has no record."""
        rows = await self._session.reader.json("records", count=count, **self._which)
        return [AttemptRecord.model_validate(row) for row in rows]

    async def log_size(self) -> int:
        return int(await self._session.reader.json("log-size", **self._which))

    async def read_log(self, start: int, end: int) -> bytes:
        """At most 8 MiB of the range."""
        return await self._session.reader.read("log", start=start, end=end, **self._which) or b""

    async def tail_offset(self, lines: int) -> int:
        """Where the last so many lines start."""
        end = await self.log_size()
        if lines <= 0:
            return end
        end -= 1  # The newline that ends the last line starts none.
        step = _TAIL
        while end > 0:
            start, step = max(end - step, 0), min(2 * step, LOG_CHUNK)
            data = await self.read_log(start, end)
            if (found := data.count(b"\n")) >= lines:
                return start + len(data.rsplit(b"\n", lines)[0]) + 1
            end, lines = start, lines - found
        return 0

    async def log(self, start: int = 0, *, follow: bool = False) -> AsyncIterator[bytes]:
        """From an offset to the end. With `follow`, until the attempt is over, across controller restarts."""
        quiet_polls_left, failures = (2 if follow and not self._is_over(self._run) else 1), 0
        while quiet_polls_left:
            try:
                if data := await self.read_log(start, start + LOG_CHUNK):
                    start += len(data)
                    yield data
                    continue
                # The last chunk can arrive just after the outcome.
                if quiet_polls_left == 1 or await self._has_ended():
                    quiet_polls_left -= 1
                failures = 0
            except Unavailable:
                if not follow or (failures := failures + 1) > _FAILED_POLLS:
                    raise
            await asyncio.sleep(_POLL_SECONDS if quiet_polls_left else 0)

    async def search_log(self, text: str, start: int = 0) -> LogSearch:
        """One stretch of the log. Call it again with the answer's `next` for more."""
        found = await self._session.reader.json("log-search", text=text, start=start, **self._which)
        return LogSearch.model_validate(found)

    async def xcom_sizes(self) -> dict[str, int]:
        """By key."""
        return dict(await self._session.reader.json("xcoms", **self._which))

    async def xcom(self, key: str = "return_value") -> bytes | None:
        """JSON, exactly as the task wrote it."""
        return await self._session.reader.read("xcom", key=key, **self._which)

    async def rendered(self) -> Json:
        """The fields that templates changed, with secrets masked."""
        return await self._session.reader.json("rendered", **self._which) or {}

    async def pod_events(self) -> list[Json]:
        """Oldest first. Kubernetes keeps them for an hour or so."""
        status = _instance_status(self._run, self.instance)
        pod = status.pod_name if status and status.attempts == self.number else None
        pod = pod or next((record.pod_name for record in await self.records(1)), None)
        events = await self._session.all(EVENTS, fields=f"involvedObject.name={pod}") if pod else []
        return sorted(events, key=lambda event: event["metadata"]["creationTimestamp"])

    async def _has_ended(self) -> bool:
        return self._is_over(await self._runs.get(self._run["metadata"]["name"], history_id_of(self._run)))

    def _is_over(self, run: Json) -> bool:
        status = _instance_status(run, self.instance)
        if is_archived(run) or (is_finished(run) and not isinstance(status, AlertStatus)):
            return True
        if status is None:
            return False
        return status.attempts > self.number or status.phase not in (Phase.QUEUED, Phase.RUNNING)


class Attempts:
    """`run` is a whole DagRun, from `Runs.get`. `task` is a task's id, or an alert's."""

    def __init__(self, session: Session, runs: Runs) -> None:
        self._session = session
        self._runs = runs

    async def get(
        self, run: Json, task: str, index: int | None = None, number: int | None = None
    ) -> AttemptReader:
        """Without a number, the latest attempt, or the first if there has been none."""
        entry = await self._entry(run, task)
        mapped = entry and entry.mapped
        if mapped and mapped.count and not (index is not None and 0 <= index < mapped.count):
            raise ClientError(f"the task {task!r} is mapped: choose an index from 0 to {mapped.count - 1}")
        if index not in (None, UNMAPPED) and entry and entry.attempts and not mapped:
            raise ClientError(f"the task {task!r} is not mapped, so it has no index {index}")
        instance = Instance(task, UNMAPPED if index is None else index)
        status = _instance_status(run, instance)
        latest = max(status.attempts if status else 0, 1)
        if number is not None and not 1 <= number <= latest:
            raise NotFound(f"the task {instance} has no attempt {number}: its latest is {latest}")
        return AttemptReader(self._session, self._runs, run, instance, number or latest)

    async def xcom(self, run: Json, task: str, key: str = "return_value", index: int | None = None) -> bytes:
        """What downstream tasks see, as JSON. A mapped task without an index gives a list."""
        entry, status = await self._entry(run, task), _status_of(run)

        async def read(index: int) -> bytes | None:
            if (number := status.xcom_attempt(task, index)) is None:
                return None
            return await AttemptReader(self._session, self._runs, run, Instance(task, index), number).xcom(
                key
            )

        if entry and entry.mapped and index is None:
            return b"[" + b",".join(filter(None, await each(read, range(entry.mapped.count)))) + b"]"
        attempt = await self.get(run, task, index)
        if (value := await read(attempt.instance.map_index)) is None:
            hint = suggestion(key, (await attempt.xcom_sizes()).keys() - {key})
            raise NotFound(f"the task {attempt.instance} has no XCom {key!r}{hint}")
        return value

    async def _entry(self, run: Json, task: str) -> TaskStatus | None:
        status = _status_of(run)
        if (entry := status.tasks.get(task) or status.cleared.get(task)) is None and ":" not in task:
            known = [task.id for task in (await self._runs.definition(run)).tasks]
            require_tasks([task], known, f"the run {run['metadata']['name']}")
        return entry
