"""The log of each asset: one document with its latest updates, so that an append is one atomic write."""

from collections.abc import Callable

from pydantic import AwareDatetime, ConfigDict

from dagpod_controller.api.base import Model
from dagpod_controller.api.names import digest
from dagpod_controller.store.blobs import each
from dagpod_controller.store.documents import Documents

KEPT_UPDATES = 50
_FOLDER = "assets/"


class Producer(Model):
    """One success of a task. It updates each of its outlets once."""

    dag_name: str
    run_name: str
    history_id: str
    task: str
    attempt: int


class AssetEvent(Model):
    model_config = ConfigDict(extra="ignore")

    sequence: int
    time: AwareDatetime
    producer: Producer


class AssetLog(Model):
    model_config = ConfigDict(extra="ignore")

    uri: str
    updates: list[AssetEvent] = []
    """Newest first. The sequence numbers rise by one with each update, from 1."""

    def appended(
        self, producer: Producer, time: AwareDatetime, may_repeat: Callable[[Producer], bool]
    ) -> "AssetLog":
        """The same log if it has the update. An old one is kept for as long as it may be published again."""
        if any(update.producer == producer for update in self.updates):
            return self
        sequence = self.updates[0].sequence + 1 if self.updates else 1
        updates = [AssetEvent(sequence=sequence, time=time, producer=producer), *self.updates]
        unconfirmed = [update for update in updates[KEPT_UPDATES:] if may_repeat(update.producer)]
        return AssetLog(uri=self.uri, updates=updates[:KEPT_UPDATES] + unconfirmed)


def _name(uri: str) -> str:
    return _FOLDER + digest(uri, length=32)


async def read_asset(store: Documents, uri: str) -> AssetLog:
    data = await store.read(_name(uri))
    return AssetLog(uri=uri) if data is None else AssetLog.model_validate_json(data)


async def write_asset(store: Documents, log: AssetLog) -> None:
    await store.write(_name(log.uri), log.model_dump_json().encode())


async def list_assets(store: Documents) -> list[AssetLog]:
    """Every asset of a namespace that has been updated, in order of URI."""
    documents = await each(store.read, await store.names(_FOLDER))
    return sorted((AssetLog.model_validate_json(data) for data in documents if data), key=lambda log: log.uri)
