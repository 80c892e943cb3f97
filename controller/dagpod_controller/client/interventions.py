"""Clearing and marking tasks."""

from typing import TYPE_CHECKING, NamedTuple

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.run import Intervention
from dagpod_controller.api.run_status import RunStatus
from dagpod_controller.client.dags import Dags
from dagpod_controller.client.errors import ClientError
from dagpod_controller.client.runs import Runs, is_archived, require_tasks
from dagpod_controller.client.session import Session, winning_races
from dagpod_controller.cluster.interface import DAGS, RUNS, Conflict, NotFound
from dagpod_controller.store.summary import LONGEST_PAGE, RunQuery, RunSummary, history_id_of, restored

if TYPE_CHECKING:
    from dagpod_controller.engine.plan import Plan


class Preview(NamedTuple):
    run: RunSummary
    tasks: list[str]
    """The tasks that the intervention would touch."""


class Interventions:
    def __init__(self, session: Session, dags: Dags, runs: Runs) -> None:
        self._session = session
        self._dags = dags
        self._runs = runs

    async def preview(
        self, name: str, intervention: Intervention, history_id: str | None = None
    ) -> list[str]:
        """The tasks of a run that it would touch."""
        run = await self._runs.get(name, history_id)
        dag = await self._session.find(DAGS, run["spec"]["dagName"]) if _takes_latest(intervention) else None
        if dag is None and "revision" not in run.get("status", {}):
            dag = await self._dags.get(run["spec"]["dagName"])
        plan = _plan(_checked(dag) if dag else await self._runs.definition(run), run)
        require_tasks(intervention.tasks, plan.order, f"the run {name}")
        return _affected(plan, run, intervention)

    async def preview_range(
        self, dag: str, start: str | None, end: str | None, intervention: Intervention
    ) -> list[Preview]:
        """The runs from one logical date to another that it would touch, oldest first.

        Dates that state no offset are in the Dag's time zone, and a last day is included whole.
        Give each run to `apply`, with its history id.
        """
        from dagpod_controller.engine.timetable import ScheduleError, read_range, timetable_of

        body = await self._dags.get(dag)
        name, latest = body["metadata"]["name"], _checked(body)
        require_tasks(intervention.tasks, [task.id for task in latest.tasks], f"the Dag {name}")
        try:
            since, until = read_range(start, end, timetable_of(latest).zone, whole_days=True)
        except ScheduleError as error:
            raise ClientError(str(error)) from None
        previews = []
        async for summary in self._runs.all(RunQuery(dag=name, since=since, until=until, limit=LONGEST_PAGE)):
            run = await self._runs.get(summary.name, summary.history_id)
            spec = latest if _takes_latest(intervention) else await self._runs.definition(run)
            plan = _plan(spec, run)
            if plan.tasks.keys() >= set(intervention.tasks) and (tasks := _affected(plan, run, intervention)):
                previews.append(Preview(summary, tasks))
        return previews[::-1]

    async def apply(self, name: str, intervention: Intervention, history_id: str | None = None) -> Json:
        """Appends it to the run, which is brought back to the cluster if it is archived."""
        await self.preview(name, intervention, history_id)
        signed = intervention.model_copy(
            update={"actor": await self._session.actor(), "time": self._session.clock()}
        )

        async def append() -> Json:
            run = await self._runs.get(name, history_id)
            earlier = run["spec"].get("interventions", [])
            if len(earlier) >= limits.INTERVENTIONS:
                raise ClientError(
                    f"the run {name} has had {len(earlier):,} interventions, which is the limit"
                )
            changes: Json = {"interventions": [*earlier, signed.to_json()]}
            if intervention.action == "Clear" and run["spec"].get("cancel"):
                changes["cancel"] = False
            return await (self._restore if is_archived(run) else self._change)(run, changes)

        return await winning_races(append)

    async def _change(self, run: Json, changes: Json) -> Json:
        name, version = run["metadata"]["name"], run["metadata"]["resourceVersion"]
        patch = {"metadata": {"resourceVersion": version}, "spec": changes}
        try:
            return await self._session.cluster.patch(RUNS, self._session.key(name), patch)
        except NotFound:
            raise Conflict(f"the run {name} was pruned meanwhile") from None

    async def _restore(self, run: Json, changes: Json) -> Json:
        name, history_id = run["metadata"]["name"], history_id_of(run)
        if (other := await self._session.find(RUNS, name)) and history_id_of(other) != history_id:
            raise ClientError(f"the archived run {name} cannot be continued while a later run has its name")
        return await self._session.cluster.create(RUNS, restored(run, self._session.namespace, changes))


def _takes_latest(intervention: Intervention) -> bool:
    return intervention.action == "Clear" and not intervention.keep_revision


def _checked(body: Json) -> DagSpec:
    from dagpod_controller.engine.checks import parse_dag

    dag, problems = parse_dag(body)
    if dag is None or problems:
        raise ClientError(f"the Dag {body['metadata']['name']} is not ready: {problems[0]}")
    return dag.spec


def _plan(spec: DagSpec, run: Json) -> "Plan":
    from dagpod_controller.engine.plan import Plan

    return Plan(spec, only=run["spec"].get("tasks", ()))


def _affected(plan: "Plan", run: Json, intervention: Intervention) -> list[str]:
    from dagpod_controller.engine.interventions import affected

    return affected(plan, RunStatus.model_validate(run.get("status", {})), intervention)
