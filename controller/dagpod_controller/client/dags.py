"""Dags, their code and their latest results."""

import io
import zipfile
from collections.abc import Sequence

from dagpod_controller.api import limits
from dagpod_controller.api.base import Json
from dagpod_controller.api.source import Bundle, Source
from dagpod_controller.client.errors import ClientError, suggestion
from dagpod_controller.client.reader import NoReader
from dagpod_controller.client.session import Session
from dagpod_controller.cluster.interface import DAGS, NotFound
from dagpod_controller.cluster.revisions import load_bundle
from dagpod_controller.store.recent import Results, parse_results


class Dags:
    """A Dag is named by its name or by its `dagId`."""

    def __init__(self, session: Session) -> None:
        self._session = session

    async def all(self, *, everywhere: bool = False) -> list[Json]:
        return await self._session.all(DAGS, everywhere=everywhere)

    async def get(self, dag: str) -> Json:
        if body := await self._session.find(DAGS, dag):
            return body
        dags = await self.all()
        found = [body for body in dags if body["spec"].get("dagId") == dag]
        if len(found) > 1:
            names = ", ".join(body["metadata"]["name"] for body in found)
            raise ClientError(f"several Dags have the dagId {dag!r}: name one of {names}")
        if not found:
            hint = suggestion(dag, (body["metadata"]["name"] for body in dags))
            raise NotFound(f"there is no Dag {dag!r} in the namespace {self._session.namespace}{hint}")
        return found[0]

    async def name_of(self, dag: str) -> str:
        """What a Dag's history is under. A Dag that has been deleted is known only by its name."""
        try:
            return str((await self.get(dag))["metadata"]["name"])
        except NotFound:
            if dag in await self.recent([dag]):
                return dag
            raise

    async def pause(self, dag: str, paused: bool = True) -> Json:
        name = (await self.get(dag))["metadata"]["name"]
        return await self._session.change_spec(DAGS, name, suspend=paused)

    async def recent(self, only: Sequence[str] = ()) -> Results:
        """The ten latest runs of each Dag, or of those that `only` names, newest first."""
        try:
            return parse_results(await self._session.reader.read("recent", dag=list(only)) or b"{}")
        except NoReader:
            return {}

    async def code(self, source: Source) -> str | None:
        """The text of a Dag's Python file. None if its code is in an image, or is gone."""
        if source.bundle is None or (data := await self._bundle(source.bundle)) is None:
            return None
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as bundle, bundle.open(source.file) as file:
                return file.read(limits.BUNDLE_BYTES).decode("utf-8-sig", errors="replace")
        except (KeyError, zipfile.BadZipFile):
            raise ClientError(f"the bundle {source.bundle.digest} does not hold {source.file!r}") from None

    async def _bundle(self, bundle: Bundle) -> bytes | None:
        try:
            return await load_bundle(self._session.cluster, self._session.namespace, bundle)
        except NotFound:
            return await self._session.reader.read("bundle", digest=bundle.digest)
