"""What the reader answers. `store/reader_protocol.py` describes the routes."""

import json
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import orjson
from multidict import MultiMapping

from dagpod_controller.api import limits
from dagpod_controller.api.attempt import UNMAPPED, Attempt, Instance
from dagpod_controller.api.base import Model
from dagpod_controller.operator.cache import Cache
from dagpod_controller.operator.reader_lists import page_of_runs, recent_results
from dagpod_controller.store.assets import list_assets
from dagpod_controller.store.attempts import AttemptStore
from dagpod_controller.store.audit import AuditQuery
from dagpod_controller.store.blobs import each
from dagpod_controller.store.log_search import search_log
from dagpod_controller.store.reader_protocol import (
    LOG_CHUNK,
    MOST_CELL_RUNS,
    MOST_RECORDS,
    bundle_document,
    cells_of,
)
from dagpod_controller.store.recent import dump_results
from dagpod_controller.store.root import NamespaceStore
from dagpod_controller.store.summary import RunQuery

M = TypeVar("M", bound=Model)

_LARGEST_NUMBER = 10**11


class BadQuestion(Exception):
    pass


@dataclass(frozen=True)
class Question:
    """A request whose key has been checked. It can reach nothing but its own namespace's store."""

    namespace: str
    store: NamespaceStore
    cache: Cache
    parameters: MultiMapping[str]

    def text(self, name: str) -> str:
        if not self.parameters.get(name):
            raise BadQuestion(f"{name} must not be empty")
        return self.parameters[name]

    def number(self, name: str, least: int = 0, most: int = _LARGEST_NUMBER) -> int:
        text = self.text(name)
        if len(text) > 20 or not text.removeprefix("-").isdecimal() or not least <= int(text) <= most:
            raise BadQuestion(f"{name} must be a whole number from {least} to {most:,}")
        return int(text)

    def query(self, model: type[M]) -> M:
        try:
            return model.model_validate_json(self.text("query"))
        except ValueError as error:
            raise BadQuestion(str(error)) from None

    def attempt(self, number: int | None = None) -> AttemptStore:
        instance = Instance(self.text("task"), self.number("index", UNMAPPED, limits.FAN_OUT))
        return self.store.run(self.text("history")).attempt(
            Attempt(instance, number or self.number("attempt"))
        )


def _rows(models: Iterable[Model | None]) -> bytes:
    return orjson.dumps([model.to_json() for model in models if model])


async def _runs(asked: Question) -> bytes:
    page = await page_of_runs(asked.cache, asked.store.archive, asked.namespace, asked.query(RunQuery))
    return orjson.dumps(page.to_json())


async def _run(asked: Question) -> bytes | None:
    archive = asked.store.archive
    run = await (
        archive.get(asked.text("history"))
        if "history" in asked.parameters
        else archive.named(asked.text("name"))
    )
    return json.dumps(run).encode() if run else None


async def _cells(asked: Question) -> bytes:
    async def cells(history_id: str) -> orjson.Fragment:
        return orjson.Fragment(
            orjson.dumps(cells_of(await asked.store.archive.get(history_id) or {}), default=tuple)
        )

    ids = asked.parameters.getall("history", [])
    if len(ids) > MOST_CELL_RUNS:
        raise BadQuestion(f"ask for at most {MOST_CELL_RUNS} runs at once")
    return orjson.dumps(dict(zip(ids, await each(cells, ids), strict=True)))


async def _recent(asked: Question) -> bytes:
    only = set(asked.parameters.getall("dag", []))
    return dump_results(await recent_results(asked.cache, asked.store.archive, asked.namespace, only))


async def _definition(asked: Question) -> bytes | None:
    spec = await asked.store.archive.definition(asked.text("revision"))
    return json.dumps(spec.to_json()).encode() if spec else None


async def _assets(asked: Question) -> bytes:
    return _rows(await list_assets(asked.store))


async def _audit(asked: Question) -> bytes:
    return _rows(await asked.store.audit.find(asked.query(AuditQuery)))


async def _records(asked: Question) -> bytes:
    numbers = range(1, asked.number("attempt") + 1)[-asked.number("count", 1, MOST_RECORDS) :]
    return _rows(await each(lambda number: asked.attempt(number).record(), numbers))


async def _log_size(asked: Question) -> bytes:
    return orjson.dumps(await asked.attempt().log_size())


async def _log(asked: Question) -> bytes:
    start = asked.number("start")
    return await asked.attempt().read_log(start, min(asked.number("end"), start + LOG_CHUNK))


async def _log_search(asked: Question) -> bytes:
    found = await search_log(asked.attempt(), asked.text("text"), asked.number("start"))
    return orjson.dumps(found.to_json())


async def _xcoms(asked: Question) -> bytes:
    return orjson.dumps(await asked.attempt().xcom_sizes())


ROUTES: dict[str, Callable[[Question], Awaitable[bytes | None]]] = {
    "/v1/runs": _runs,
    "/v1/run": _run,
    "/v1/cells": _cells,
    "/v1/recent": _recent,
    "/v1/definition": _definition,
    "/v1/bundle": lambda asked: asked.store.read(bundle_document(asked.text("digest"))),
    "/v1/assets": _assets,
    "/v1/audit": _audit,
    "/v1/records": _records,
    "/v1/log-size": _log_size,
    "/v1/log": _log,
    "/v1/log-search": _log_search,
    "/v1/xcoms": _xcoms,
    "/v1/xcom": lambda asked: asked.attempt().xcom(asked.text("key")),
    "/v1/rendered": lambda asked: asked.attempt().rendered(),
}
"""None stands for 404."""
