"""Running a Dag to its end on the in-memory cluster, with real task processes."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import yaml

from dagpod_controller.api.attempt import UNMAPPED, Attempt, Instance
from dagpod_controller.api.base import API_VERSION, Json
from dagpod_controller.api.run import RunSpec
from dagpod_controller.api.run_status import FINISHED, Phase, RunStatus, TaskStatus
from dagpod_controller.cluster.interface import RUNS, Key, key_of
from dagpod_controller.engine.checks import parse_dag
from dagpod_controller.local.session import Session
from dagpod_controller.store.attempts import AttemptStore
from tests.support.waiting import eventually


@dataclass(frozen=True)
class FinishedRun:
    session: Session
    body: Json

    def __repr__(self) -> str:
        return json.dumps(self.body["status"], indent=1)

    @property
    def status(self) -> RunStatus:
        return RunStatus.model_validate(self.body["status"])

    @property
    def phase(self) -> Phase | None:
        return self.status.phase

    @property
    def tasks(self) -> dict[str, TaskStatus]:
        return self.status.tasks

    @property
    def phases(self) -> dict[str, Phase]:
        return {name: task.phase for name, task in self.tasks.items()}

    async def attempt(self, task: str, index: int = UNMAPPED, attempt: int | None = None) -> AttemptStore:
        """What the store has of a task's or an alert's attempt, by default the latest."""
        entry = (self.status.alerts | self.tasks)[task]
        number = attempt or (entry if index == UNMAPPED else entry.mapped.instance(index)).attempts
        store = await self.session.controller.shared.store_of(self.body)
        return store.run(self.status.history_id).attempt(Attempt(Instance(task, index), number))

    async def log(self, task: str, index: int = UNMAPPED, attempt: int | None = None) -> str:
        stored = await self.attempt(task, index, attempt)
        return (await stored.read_log(0, await stored.log_size())).decode(errors="replace")

    async def xcom(self, task: str, key: str = "return_value", index: int = UNMAPPED) -> Any:
        """None if there is none. A mapped task without `index` gives a list."""
        if index == UNMAPPED and (mapped := self.tasks[task].mapped):
            return [await self.xcom(task, key, each) for each in range(mapped.count)]
        raw = await (await self.attempt(task, index)).xcom(key)
        return None if raw is None else json.loads(raw)


async def finished(session: Session, key: Key) -> FinishedRun:
    """Waits until a run has its verdict for its present spec, and its alerts have ended."""

    async def check() -> FinishedRun:
        run = FinishedRun(session, await session.cluster.get(RUNS, key))
        status = run.status
        assert status.observed_generation == run.body["metadata"]["generation"], run
        assert all(each.phase in FINISHED for each in (status, *status.alerts.values())), run
        return run

    return await eventually(check, seconds=180)


async def start_dag(
    session: Session, dag: Json | str, *, objects: Iterable[Json] = (), name: str = "example", **run: Any
) -> Key:
    """`dag` is a Dag or its spec, as data or YAML. `run` are fields of the run's spec, such as `conf`."""
    body = yaml.safe_load(dag) if isinstance(dag, str) else dag
    if "kind" not in body:
        body = {"apiVersion": API_VERSION, "kind": "Dag", "metadata": {"name": name}, "spec": body}
    body = json.loads(json.dumps(body, default=str))
    _, problems = parse_dag(body)
    assert not problems, problems
    for each in (*objects, body):
        await session.apply(each)
    name = body["metadata"]["name"]
    spec = RunSpec(dag_name=name, **run).to_json()
    return key_of(
        await session.apply({"kind": "DagRun", "metadata": {"generateName": f"{name}-"}, "spec": spec})
    )


async def run_dag(session: Session, dag: Json | str, **options: Any) -> FinishedRun:
    return await finished(session, await start_dag(session, dag, **options))
