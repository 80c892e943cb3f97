"""Starts, follows and cancels the runs of one backfill. Every step is safe to repeat."""

from dataclasses import dataclass
from datetime import datetime

from dagpod_controller.api import limits
from dagpod_controller.api.backfill import BackfillRun, DagBackfill
from dagpod_controller.api.base import Json
from dagpod_controller.api.names import ACTOR_ANNOTATION, BACKFILL_LABEL, label_value
from dagpod_controller.api.run import Intervention
from dagpod_controller.cluster.interface import RUNS, Conflict, Key, key_of
from dagpod_controller.engine.backfill import Outcome, outcome_of
from dagpod_controller.engine.schedule_runs import is_active
from dagpod_controller.engine.timetable import Timetable
from dagpod_controller.operator.dags_runs import create_run, find_runs, live_runs
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.summary import restored


@dataclass(frozen=True)
class BackfillRuns:
    shared: Shared
    body: Json
    backfill: DagBackfill

    async def follow(self, entry: BackfillRun) -> BackfillRun | Outcome:
        """What has become of a run that was started."""
        run = self.shared.cache.get(RUNS, self._key(entry.name))
        if run is None:
            archived = await (await self.shared.store_of(self.body)).archive.named(entry.name)
            return outcome_of(entry, archived, live=False) or entry
        if outcome := outcome_of(entry, run, live=True):
            return outcome
        if self.backfill.spec.cancel and not run["spec"].get("cancel"):
            await self._patch(run, {"uid": run["metadata"]["uid"]}, {"cancel": True})
        return entry

    async def start(self, entry: BackfillRun, dag: Json, timetable: Timetable) -> BackfillRun | Outcome:
        """Under a cancel, this only finds out whether the run was started before a restart."""
        if entry.redo:
            return await self._redo(entry, dag, timetable)
        date = entry.logical_date
        if found := (await find_runs(self.shared, dag, timetable.zone, [date])).get(date):
            run = self.shared.cache.get(RUNS, self._key(found.name)) or await self._archived(date)
        elif self.backfill.spec.cancel:
            return "failed"
        else:
            spec = timetable.interval_of(date).to_json() | self._own_fields() | self._chosen_tasks()
            annotations = {ACTOR_ANNOTATION: self._actor}
            run = await create_run(
                self.shared, dag, entry.name, spec, labels=self._label, annotations=annotations
            )
        if run is None or not self._label.items() <= run["metadata"].get("labels", {}).items():
            return "skipped"
        return entry.model_copy(update={"name": run["metadata"]["name"], "started": True})

    async def _redo(self, entry: BackfillRun, dag: Json, timetable: Timetable) -> BackfillRun | Outcome:
        live = live_runs(self.shared, dag, timetable.zone).get(entry.logical_date)
        run = await (
            self.shared.cluster.get(RUNS, self._key(live.name))
            if live
            else self._archived(entry.logical_date)
        )
        if run is None:
            return await self.start(entry.model_copy(update={"redo": False}), dag, timetable)
        if self._clear_number(run) is None:
            if live and "deletionTimestamp" in run["metadata"]:
                raise Conflict(f"the run {live.name} is on its way to the archive")
            if live and is_active(run):
                return "skipped"
            if self.backfill.spec.cancel or len(run["spec"].get("interventions", ())) >= limits.INTERVENTIONS:
                return "failed"
            run = await (self._clear(run) if live else self._restore(run, dag))
        elif live:
            self.shared.cache.remember(RUNS, run)
        if (number := self._clear_number(run)) is None:
            raise Conflict(f"the run {entry.name} was restored by somebody else")
        return entry.model_copy(
            update={"name": run["metadata"]["name"], "started": True, "interventions": number}
        )

    async def _clear(self, run: Json) -> Json:
        metadata = {"resourceVersion": run["metadata"]["resourceVersion"], "labels": self._label}
        return await self._patch(run, metadata, self._redone(run))

    async def _restore(self, run: Json, dag: Json) -> Json:
        body = restored(run, self.backfill.metadata.namespace, self._redone(run))
        metadata = body["metadata"]
        return await create_run(
            self.shared,
            dag,
            metadata["name"],
            body["spec"],
            labels=metadata["labels"] | self._label,
            annotations=metadata["annotations"],
        )

    def _redone(self, run: Json) -> Json:
        """The changes to a finished run's spec that make it run again as one of this backfill's."""
        spec, chosen = run["spec"], self.backfill.spec.tasks
        return self._own_fields() | {
            # A run that had only some of the tasks gains those that this backfill asks for.
            "tasks": list(dict.fromkeys(spec["tasks"] + chosen)) if spec.get("tasks") and chosen else [],
            "conf": spec.get("conf", {}) | self.backfill.spec.conf,
            "cancel": False,
            "interventions": [*spec.get("interventions", ()), self._mark() | self._chosen_tasks()],
        }

    def _mark(self) -> Json:
        """A Clear that no other backfill writes, so that a run tells whether it has been redone."""
        return Intervention(action="Clear", actor=self._actor, time=self.backfill.status.start_time).to_json()

    def _clear_number(self, run: Json) -> int | None:
        """This backfill's place among the run's interventions, from 1."""
        mark = self._mark().items()
        return next(
            (n for n, i in enumerate(run["spec"].get("interventions", ()), 1) if mark <= i.items()), None
        )

    def _own_fields(self) -> Json:
        return {"runType": "Backfill", "slaExempt": True, "conf": self.backfill.spec.conf}

    def _chosen_tasks(self) -> Json:
        return {"tasks": self.backfill.spec.tasks} if self.backfill.spec.tasks else {}

    @property
    def _label(self) -> Json:
        return {BACKFILL_LABEL: label_value(self.backfill.metadata.name)}

    @property
    def _actor(self) -> str:
        return f"backfill/{self._label[BACKFILL_LABEL]}"

    def _key(self, name: str) -> Key:
        return Key(self.backfill.metadata.namespace, name)

    async def _archived(self, date: datetime) -> Json | None:
        return await (await self.shared.store_of(self.body)).archive.at(self.backfill.spec.dag_name, date)

    async def _patch(self, run: Json, metadata: Json, spec: Json) -> Json:
        run = await self.shared.cluster.patch(RUNS, key_of(run), {"metadata": metadata, "spec": spec})
        self.shared.cache.remember(RUNS, run)
        return run
