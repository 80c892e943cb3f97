"""The latest results of every Dag in a namespace, in a few files, so that a list of Dags is quick to draw."""

import asyncio
import zlib
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple, Self

import orjson

from dagpod_controller.api.run_status import Phase
from dagpod_controller.store.blobs import Blobs, each
from dagpod_controller.store.summary import RunSummary, moment_of

KEPT = 10
_SHARDS = 64


class Result(NamedTuple):
    """How one run stands. Results sort newest first."""

    position: str
    name: str
    history_id: str
    phase: str

    @classmethod
    def of(cls, run: RunSummary) -> Self:
        return cls(run.position(in_dag=True), run.name, run.history_id, Phase(run.phase).value)

    @property
    def logical_date(self) -> datetime:
        return moment_of(self.position.partition(",")[0])


Results = dict[str, list[Result]]
"""By the name of the Dag."""


def _shard_of(dag_name: str) -> int:
    return zlib.crc32(dag_name.encode()) % _SHARDS


def parse_results(data: bytes, only: Collection[str] = ()) -> Results:
    rows_by_dag = orjson.loads(data).items()
    return {dag: [Result(*row) for row in rows] for dag, rows in rows_by_dag if not only or dag in only}


def dump_results(results: Results) -> bytes:
    return orjson.dumps(results, default=tuple)


class RecentResults:
    """Only for display: nothing is decided from it. Changes that arrive together share one write."""

    def __init__(self, blobs: Blobs, folder: str) -> None:
        self._blobs = blobs
        self._folder = folder
        self._pending: dict[int, list[tuple[RunSummary, bool]]] = defaultdict(list)
        self._locks: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def all(self, only: Collection[str] = ()) -> Results:
        """Of the Dags that `only` names, or else of all."""
        files = await each(self._read, {_shard_of(dag) for dag in only} or range(_SHARDS))
        return {dag: results for file in files for dag, results in parse_results(file, only).items()}

    async def update(self, run: RunSummary, *, present: bool) -> None:
        shard = _shard_of(run.dag_name)
        pending = self._pending[shard]
        pending.append((run, present))
        async with self._locks[shard]:
            if changes := list(pending):
                await self._apply(shard, changes)
                del pending[: len(changes)]

    async def _apply(self, shard: int, changes: list[tuple[RunSummary, bool]]) -> None:
        results = parse_results(await self._read(shard))
        for run, present in changes:
            others = [
                result for result in results.pop(run.dag_name, []) if result.history_id != run.history_id
            ]
            if kept := sorted([*others, Result.of(run)] if present else others)[:KEPT]:
                results[run.dag_name] = kept
        await self._blobs.write(f"{self._folder}/{shard}.json", dump_results(results))

    async def _read(self, shard: int) -> bytes:
        return await self._blobs.read(f"{self._folder}/{shard}.json") or b"{}"
