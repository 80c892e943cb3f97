"""Finished runs, their definitions, and the indexes that find them: by Dag, by creation and by name."""

import json
from collections.abc import AsyncIterator, Container
from datetime import datetime
from typing import NamedTuple, Self

from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.names import digest
from dagpod_controller.api.run_status import Phase
from dagpod_controller.store.blobs import Blobs, each
from dagpod_controller.store.paths import is_hashed, segment
from dagpod_controller.store.recent import RecentResults
from dagpod_controller.store.summary import RunQuery, RunSummary, countdown, moment_of
from dagpod_controller.store.timeline import Timeline, past


def stamp_of(run: Json) -> str:
    """Tells one state of a finished run from the next, even without its tasks."""
    metadata, status = run["metadata"], run.get("status", {})
    facts = [
        status.get(field) or None for field in ("observedGeneration", "phase", "slaMisses", "alertCount")
    ]
    conditions = sorted(
        (condition["type"], condition["status"]) for condition in status.get("conditions", [])
    )
    return digest(metadata["uid"], metadata.get("generation"), *facts, conditions, length=16)


class DatedRun(NamedTuple):
    logical_date: datetime
    name: str
    phase: Phase


class _Entry(NamedTuple):
    """The fields of a name in an index. The file holds the run's summary."""

    first_time: str
    second_time: str
    history_id: str
    phase: str
    run_type: str
    sla: str
    stamp: str
    name: str

    @classmethod
    def of(cls, run: RunSummary, stamp: str, *, in_dag: bool) -> Self:
        sla = "missed" if run.sla_misses else "met"
        fields = [run.position(in_dag=in_dag), run.phase, run.run_type, sla, stamp, segment(run.name)]
        return cls.parse(",".join(fields))

    @classmethod
    def parse(cls, name: str) -> Self:
        return cls(*name.split(","))

    def __str__(self) -> str:
        return ",".join(self)


class Archive:
    def __init__(self, blobs: Blobs, folder: str) -> None:
        self.recent = RecentResults(blobs, f"{folder}/recent")
        self._blobs = blobs
        self._folder = folder

    async def put(self, run: Json, spec: DagSpec | None) -> None:
        """Replaces what was archived under the run's history id. After a failure, put it again."""
        summary = RunSummary.of(run, archived=True)
        if spec is not None and (revision := run.get("status", {}).get("revision")):
            await self.put_definition(revision, spec)
        if earlier := await self.get(summary.history_id):
            await self._unlist(earlier)
        metadata = {field: value for field, value in run["metadata"].items() if field != "managedFields"}
        await self._blobs.write(
            self._body(summary.history_id), json.dumps(run | {"metadata": metadata}).encode()
        )
        await self._blobs.write(self._alias(summary.name), summary.history_id.encode())
        await self.recent.update(summary, present=True)
        row = json.dumps(summary.to_json()).encode()
        for index, entry in self._entries(run):
            await index.add(str(entry), row)

    async def holds(self, run: Json) -> bool:
        """Whether this very state of the run is wholly archived."""
        index, entry = self._entries(run)[-1]
        return await index.read(str(entry)) is not None

    async def stamps(self, dag_name: str, since: datetime) -> set[str]:
        """The `stamp_of` each run from a logical date on: `holds` for many runs at once."""
        return {entry.stamp async for entry in self._search(RunQuery(dag=dag_name, since=since))}

    async def delete(self, run: RunSummary) -> None:
        """With its logs and XComs. The entry that finds it goes last, so a failure leaves no orphan."""
        await self._blobs.delete_folder(f"{self._folder}/runs/{segment(run.history_id)}")
        if await self._blobs.read(self._alias(run.name)) == run.history_id.encode():
            await self._blobs.delete(self._alias(run.name))
        await self.recent.update(run, present=False)
        for dag_name in (run.dag_name, None):
            index, position = self._index(dag_name), run.position(in_dag=dag_name is not None)
            async for name in index.names(after=position):
                if name > past(position):
                    break
                await index.remove(name)

    async def put_definition(self, revision: str, spec: DagSpec) -> None:
        """A revision's name holds the digest of its content, so each is stored once."""
        await self._blobs.create(self._definition(revision), json.dumps(spec.to_json()).encode())

    async def definition(self, revision: str) -> DagSpec | None:
        data = await self._blobs.read(self._definition(revision))
        return None if data is None else DagSpec.model_validate(json.loads(data))

    async def get(self, history_id: str) -> Json | None:
        data = await self._blobs.read(self._body(history_id))
        return None if data is None else dict(json.loads(data))

    async def at(self, dag_name: str, logical_date: datetime) -> Json | None:
        """The run for this logical date that was created last."""
        return await self._first(RunQuery(dag=dag_name, since=logical_date, until=logical_date))

    async def before(self, dag_name: str, logical_date: datetime, phase: Phase | None = None) -> Json | None:
        """The latest run with an earlier logical date."""
        query = RunQuery(dag=dag_name, phases=[phase] if phase else [])
        return await self._first(query, after=past(countdown(logical_date)))

    async def named(self, name: str) -> Json | None:
        """The run of this name that was archived last."""
        data = await self._blobs.read(self._alias(name))
        return None if data is None else await self.get(data.decode())

    async def dates(self, dag_name: str, start: datetime, end: datetime) -> list[DatedRun]:
        """Oldest first, with both ends included."""
        found = []
        async for entry in self._search(RunQuery(dag=dag_name, since=start, until=end)):
            name = entry.name
            if is_hashed(name) and (summary := await self._summary(dag_name, entry)):
                name = summary.name
            found.append(DatedRun(moment_of(entry.first_time), name, Phase(entry.phase)))
        return found[::-1]

    async def find(self, query: RunQuery, *, skip: Container[str] = ()) -> list[RunSummary]:
        """One more than the query's limit, if there are as many. `skip` holds history ids."""
        entries = []
        async for entry in self._search(query):
            if entry.history_id not in skip:
                entries.append(entry)
            if len(entries) > query.limit:
                break
        return list(filter(None, await each(lambda entry: self._summary(query.dag, entry), entries)))

    async def created_before(self, moment: datetime) -> AsyncIterator[RunSummary]:
        async for entry in self._search(RunQuery(), after=past(countdown(moment))):
            if summary := await self._summary(None, entry):
                yield summary

    async def _search(self, query: RunQuery, after: str = "") -> AsyncIterator[_Entry]:
        by_date = query.dag is not None
        start = countdown(query.until) if by_date and query.until else ""
        async for name in self._index(query.dag).names(
            max(after, start, past(query.after) if query.after else "")
        ):
            entry = _Entry.parse(name)
            logical_date = moment_of(entry.first_time if by_date else entry.second_time)
            if by_date and query.since and logical_date < query.since:
                return
            if query.admits(entry.phase, entry.run_type, entry.sla == "missed", logical_date):
                yield entry

    async def _first(self, query: RunQuery, after: str = "") -> Json | None:
        async for entry in self._search(query, after):
            if (summary := await self._summary(query.dag, entry)) and (
                run := await self.get(summary.history_id)
            ):
                return run
        return None

    async def _summary(self, dag_name: str | None, entry: _Entry) -> RunSummary | None:
        data = await self._index(dag_name).read(str(entry))
        return None if data is None else RunSummary.model_validate_json(data)

    async def _unlist(self, run: Json) -> None:
        for index, entry in reversed(self._entries(run)):
            await index.remove(str(entry))

    def _entries(self, run: Json) -> list[tuple[Timeline, _Entry]]:
        """The last is written last and removed first: it proves the rest."""
        summary, stamp = RunSummary.of(run), stamp_of(run)
        return [
            (self._index(None), _Entry.of(summary, stamp, in_dag=False)),
            (self._index(summary.dag_name), _Entry.of(summary, stamp, in_dag=True)),
        ]

    def _index(self, dag_name: str | None) -> Timeline:
        folder = "by-creation" if dag_name is None else f"by-dag/{segment(dag_name)}"
        return Timeline(self._blobs, f"{self._folder}/{folder}")

    def _body(self, history_id: str) -> str:
        return f"{self._folder}/runs/{segment(history_id)}/run.json"

    def _alias(self, name: str) -> str:
        return f"{self._folder}/by-name/{segment(name)}"

    def _definition(self, revision: str) -> str:
        return f"{self._folder}/definitions/{segment(revision)}.json"
