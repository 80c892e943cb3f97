"""Backfills."""

from typing import TYPE_CHECKING, NamedTuple

from dagpod_controller.api.backfill import BackfillSpec
from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.run_status import FINISHED
from dagpod_controller.client.dags import Dags
from dagpod_controller.client.errors import ClientError
from dagpod_controller.client.runs import Runs
from dagpod_controller.client.session import Session
from dagpod_controller.cluster.interface import BACKFILLS
from dagpod_controller.store.summary import LONGEST_PAGE, RunQuery, RunSummary

if TYPE_CHECKING:
    from dagpod_controller.engine.backfill import Action
    from dagpod_controller.engine.timetable import Tick


class PlannedRun(NamedTuple):
    tick: "Tick"
    action: "Action"
    existing: RunSummary | None


class Backfills:
    def __init__(self, session: Session, dags: Dags, runs: Runs) -> None:
        self._session = session
        self._dags = dags
        self._runs = runs

    async def all(self, *, everywhere: bool = False) -> list[Json]:
        return await self._session.all(BACKFILLS, everywhere=everywhere)

    async def get(self, name: str) -> Json:
        return await self._session.cluster.get(BACKFILLS, self._session.key(name))

    async def dry_run(self, spec: BackfillSpec) -> list[PlannedRun]:
        """What the backfill would do about each of its dates, oldest first."""
        from dagpod_controller.engine.backfill import action_for

        ticks = await self._ticks(spec)
        since, until = ticks[0].logical_date, ticks[-1].logical_date
        query = RunQuery(dag=spec.dag_name, since=since, until=until, limit=LONGEST_PAGE)
        # Of several runs for one date, the latest counts.
        existing = {run.logical_date: run for run in reversed([run async for run in self._runs.all(query)])}
        return [
            PlannedRun(tick, action_for(spec.redo, run.phase if run else None), run)
            for tick in ticks
            for run in [existing.get(tick.logical_date)]
        ]

    async def create(self, spec: BackfillSpec, name: str | None = None) -> Json:
        await self._ticks(spec)
        body = await self._session.new_object(name, spec.dag_name, f"{spec.dag_name[:48]}-backfill-")
        return await self._session.cluster.create(BACKFILLS, body | {"spec": spec.to_json()})

    async def cancel(self, name: str) -> Json:
        if (phase := (await self.get(name)).get("status", {}).get("phase")) in FINISHED:
            raise ClientError(f"the backfill {name} has finished already: it is {phase}")
        return await self._session.change_spec(BACKFILLS, name, cancel=True)

    async def _ticks(self, spec: BackfillSpec) -> "list[Tick]":
        from dagpod_controller.engine.backfill import backfill_dates
        from dagpod_controller.engine.timetable import ScheduleError

        dag = await self._dags.get(spec.dag_name)
        if (name := dag["metadata"]["name"]) != spec.dag_name:
            raise ClientError(f"{spec.dag_name!r} is the dagId of the Dag {name}: a backfill takes that name")
        try:
            return backfill_dates(DagSpec.model_validate(dag["spec"]), spec, self._session.clock())
        except ScheduleError as error:
            raise ClientError(error.message) from None
