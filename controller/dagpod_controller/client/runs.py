"""Runs, live and archived alike."""

import asyncio
from collections.abc import AsyncIterator
from typing import NamedTuple

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.folding import unfold
from dagpod_controller.api.names import ARCHIVED_ANNOTATION, READER_SECRET
from dagpod_controller.api.run import RunSpec
from dagpod_controller.api.run_status import Phase
from dagpod_controller.client.dags import Dags
from dagpod_controller.client.errors import ClientError, HistoryUnavailable, refusing_invalid, suggestion
from dagpod_controller.client.reader import NoReader, Reader
from dagpod_controller.client.session import Session
from dagpod_controller.cluster.bodies import encode
from dagpod_controller.cluster.interface import RUNS, SECRETS, Expired, Forbidden, NotFound, Unavailable
from dagpod_controller.cluster.revisions import load_revision
from dagpod_controller.store.blobs import each
from dagpod_controller.store.reader_protocol import MOST_CELL_RUNS, Cell, cells_of
from dagpod_controller.store.summary import RunPage, RunQuery, RunSummary, history_id_of, is_finished

_UNFINISHED = [f"status.phase!={phase}" for phase in (Phase.SUCCEEDED, Phase.FAILED, Phase.CANCELLED)]
_RECONNECT_SECONDS = 1
_RECONNECTS = 120


def is_archived(run: Json) -> bool:
    """Whether a run came from the store, and is no longer in the cluster."""
    return ARCHIVED_ANNOTATION in run["metadata"].get("annotations", {})


class Grid(NamedTuple):
    page: RunPage
    cells: dict[str, dict[str, Cell]]
    """By history id, then by task. A task that has not begun has no cell."""


class Runs:
    def __init__(self, session: Session, dags: Dags) -> None:
        self._session = session
        self._dags = dags
        self._last_unfolded: dict[str, DagSpec] = {}

    async def page(self, query: RunQuery, *, everywhere: bool = False) -> RunPage:
        """While the controller is away, the runs that are in the cluster and a warning.

        Finished runs come from the controller, which spares us listing thousands. Active ones come from the
        cluster, so that a run is there the moment it has been triggered.
        """
        of_dag = [] if query.dag is None else [f"spec.dagName={query.dag}"]
        live = await self._session.all(RUNS, everywhere=everywhere, fields=",".join(of_dag + _UNFINISHED))
        try:
            pages = await each(lambda reader: _read_page(reader, query), await self._readers(everywhere))
        except (HistoryUnavailable, Forbidden) as error:
            live = await self._session.all(RUNS, everywhere=everywhere, fields=",".join(of_dag))
            warning = None if isinstance(error, NoReader) else f"archived runs are not listed: {error}"
            return query.page_of(map(RunSummary.of, live)).model_copy(update={"warning": warning})
        # The controller's rows were read later, so they count, unless it has yet to see a run restored.
        runs = [*map(RunSummary.of, live), *(run for page in pages for run in page.runs)]
        runs.sort(key=lambda run: not run.archived)
        return query.page_of(runs, more=any(page.next for page in pages))

    async def all(self, query: RunQuery) -> AsyncIterator[RunSummary]:
        """Every page. It fails where a page would carry a warning."""
        while True:
            page = await self.page(query)
            if page.warning:
                raise HistoryUnavailable(page.warning)
            for run in page.runs:
                yield run
            if page.next is None:
                return
            query = query.model_copy(update={"after": page.next})

    async def get(self, name: str, history_id: str | None = None) -> Json:
        """The whole DagRun. A history id picks one of several runs that have had the same name."""
        live = await self._session.find(RUNS, name)
        if live and history_id in (None, history_id_of(live)):
            return await self.unfolded(live)
        if run := await self.archived(name, history_id):
            return await self.unfolded(run)
        raise NotFound(f"there is no run {name!r} in the namespace {self._session.namespace}")

    async def archived(self, name: str, history_id: str | None = None) -> Json | None:
        try:
            which = {"history": history_id} if history_id else {"name": name}
            run: Json | None = await self._session.reader.json("run", **which)
        except NoReader:
            return None
        if run:
            run["metadata"]["namespace"] = self._session.namespace
            run["metadata"].setdefault("annotations", {})[ARCHIVED_ANNOTATION] = "true"
        return run

    async def watch(self, name: str) -> AsyncIterator[Json]:
        """The run now and after each change, until it has finished. It outlasts a lost connection."""
        cluster, namespace, fields = self._session.cluster, self._session.namespace, f"metadata.name={name}"
        yield (run := await self.get(name))
        history_id, failures = history_id_of(run), 0
        while not is_finished(run):
            try:
                listing = await cluster.list(RUNS, namespace, fields=fields)
                if not (listing.items and history_id_of(listing.items[0]) == history_id):
                    yield await self._last_state(name, history_id)
                    return
                if listing.items[0] != run:
                    yield await self.unfolded(run := listing.items[0])
                failures = 0
                changes = cluster.watch(RUNS, namespace, listing.version, fields=fields)
                while not is_finished(run) and (change := await anext(changes)).type != "DELETED":
                    yield await self.unfolded(run := change.body)
            except (Expired, Unavailable):
                if (failures := failures + 1) > _RECONNECTS:
                    raise
                await asyncio.sleep(_RECONNECT_SECONDS)

    async def unfolded(self, run: Json) -> Json:
        """A run as the cluster has it, with an entry for each task even while it is large and active."""
        if "folded" not in (status := run.get("status", {})):
            return run
        spec = self._last_unfolded.get(status["revision"]) or await self.definition(run)
        self._last_unfolded = {status["revision"]: spec}
        return run | {"status": unfold(status, spec)}

    async def definition(self, run: Json) -> DagSpec:
        """What the run follows, or will follow once it starts."""
        revision = run.get("status", {}).get("revision")
        if revision is None:
            return DagSpec.model_validate((await self._dags.get(run["spec"]["dagName"]))["spec"])
        try:
            return await load_revision(self._session.cluster, self._session.namespace, revision)
        except NotFound:
            if data := await self._session.reader.read("definition", revision=revision):
                return DagSpec.model_validate_json(data)
            raise NotFound(f"the definition of the run {run['metadata']['name']} is gone") from None

    async def grid(self, query: RunQuery) -> Grid:
        """The tasks of one Dag's runs."""
        if query.dag is None:
            raise ClientError("a grid shows the runs of one Dag")
        page = await self.page(query)
        cells = {}
        if not all(run.archived for run in page.runs):
            live = await self._session.all(RUNS, fields=f"spec.dagName={query.dag}")
            cells = {history_id_of(run): cells_of(await self.unfolded(run)) for run in live}
        missing = [run.history_id for run in page.runs if run.history_id not in cells]
        for start in range(0, len(missing), MOST_CELL_RUNS):
            found = await self._session.reader.json("cells", history=missing[start : start + MOST_CELL_RUNS])
            cells |= {
                run: {task: Cell(*cell) for task, cell in tasks.items()} for run, tasks in found.items()
            }
        return Grid(page, {run.history_id: cells.get(run.history_id, {}) for run in page.runs})

    async def trigger(
        self,
        dag: str,
        *,
        conf: Json | None = None,
        logical_date: str | None = None,
        name: str | None = None,
        run_id: str | None = None,
        tasks: list[str] | None = None,
    ) -> Json:
        body = await self._dags.get(dag)
        dag_name = body["metadata"]["name"]
        require_tasks(tasks or [], [task["id"] for task in body["spec"]["tasks"]], f"the Dag {dag_name}")
        with refusing_invalid():
            spec = RunSpec(
                dag_name=dag_name,
                conf=conf or {},
                logical_date=logical_date,
                run_id=run_id,
                tasks=tasks or [],
            ).to_json()
        if (size := len(encode(spec.get("conf", {})))) > limits.CONF_BYTES:
            raise ClientError(
                f"conf has {size:,} bytes, past the limit of {limits.CONF_BYTES // limits.KIB} KiB"
            )
        run = await self._session.new_object(name, dag_name, f"{dag_name}-")
        return await self._session.cluster.create(RUNS, run | {"spec": spec})

    async def cancel(self, name: str) -> Json:
        run = await self.get(name)
        if is_finished(run):
            raise ClientError(f"the run {name} has finished already: it is {run['status']['phase']}")
        return await self._session.change_spec(RUNS, name, cancel=True)

    async def _readers(self, everywhere: bool) -> list[Reader]:
        if not everywhere:
            return [self._session.reader]
        cluster = self._session.cluster
        keys = await cluster.list(SECRETS, None, fields=f"metadata.name={READER_SECRET}", metadata_only=True)
        return [Reader(cluster, secret["metadata"]["namespace"]) for secret in keys.items]

    async def _last_state(self, name: str, history_id: str) -> Json:
        """A run that has just been deleted reaches the archive a moment later."""
        for _ in range(20):
            if run := await self.archived(name, history_id):
                return run
            await asyncio.sleep(0.1)
        raise NotFound(f"the run {name} has been deleted")


def require_tasks(wanted: list[str], known: list[str], owner: str) -> None:
    if unknown := sorted(set(wanted).difference(known)):
        raise ClientError(f"{owner} has no task {unknown[0]!r}{suggestion(unknown[0], known)}")


async def _read_page(reader: Reader, query: RunQuery) -> RunPage:
    return RunPage.model_validate(
        await reader.json("runs", query=query.model_dump_json(exclude_defaults=True))
    )
