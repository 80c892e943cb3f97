"""What the store keeps about the attempts of one run."""

import orjson

from dagpod_controller.api.attempt import UNMAPPED, Attempt, AttemptRecord
from dagpod_controller.store.blobs import Blobs
from dagpod_controller.store.documents import Documents
from dagpod_controller.store.errors import StoreError
from dagpod_controller.store.log import Log
from dagpod_controller.store.paths import segment


class AttemptStore:
    def __init__(self, blobs: Blobs, folder: str) -> None:
        self._blobs = blobs
        self._folder = folder
        self._log = Log(blobs, f"{folder}/log")
        self._xcoms = Documents(blobs, f"{folder}/xcom", nested=False)

    async def claim(self, holder: str) -> bool:
        """Whether the attempt belongs to `holder`. The first to ask gets it, durably and for good."""
        if await self._blobs.create(f"{self._folder}/claim", holder.encode()):
            return True
        if (first := await self.holder()) is None:
            # S3 also refuses a write that overlaps another, which may be this holder's own and may yet fail.
            raise StoreError("the store is busy with another claim of this attempt")
        return first == holder

    async def holder(self) -> str | None:
        data = await self._blobs.read(f"{self._folder}/claim")
        return None if data is None else data.decode()

    async def append_log(self, offset: int, data: bytes) -> None:
        """Chunks may repeat and overlap, as long as they agree."""
        await self._log.append(offset, data)

    async def log_size(self) -> int:
        return await self._log.size()

    async def read_log(self, start: int, end: int) -> bytes:
        """From `start` up to but not including `end`, or as far as the log goes."""
        return await self._log.read(start, end)

    async def put_xcom(self, key: str, raw: bytes) -> None:
        await self._xcoms.write(key, raw)

    async def xcom(self, key: str) -> bytes | None:
        return await self._xcoms.read(key)

    async def xcom_sizes(self) -> dict[str, int]:
        """By key."""
        return await self._xcoms.sizes()

    async def put_rendered(self, raw: bytes) -> None:
        await self._blobs.write(f"{self._folder}/rendered.json", raw)

    async def rendered(self) -> bytes | None:
        return await self._blobs.read(f"{self._folder}/rendered.json")

    async def put_record(self, record: AttemptRecord) -> None:
        await self._blobs.write(f"{self._folder}/record.json", orjson.dumps(record.to_json()))

    async def record(self) -> AttemptRecord | None:
        data = await self._blobs.read(f"{self._folder}/record.json")
        return None if data is None else AttemptRecord.model_validate_json(data)


class RunStore:
    def __init__(self, blobs: Blobs, folder: str) -> None:
        self._blobs = blobs
        self._folder = folder

    def attempt(self, attempt: Attempt) -> AttemptStore:
        task, index = attempt.instance
        name = f"{attempt.number:d}" if index == UNMAPPED else f"{index:d}.{attempt.number:d}"
        return AttemptStore(self._blobs, f"{self._folder}/tasks/{segment(task)}/{name}")
