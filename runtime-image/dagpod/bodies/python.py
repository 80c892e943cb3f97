"""Calls a function that the Dag spells out, or that the image holds."""

from __future__ import annotations

import linecache
import logging
import sys
from collections.abc import Coroutine
from importlib import import_module
from types import ModuleType

from dagpod.context import arguments_for
from dagpod.errors import FailTask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from dagpod.attempt import Attempt

SOURCE_MODULE = "dagpod_task"
SOURCE_FILE = "python.source"


def perform(attempt: Attempt, body: dict[str, Any]) -> object:
    return prepare(attempt, body)()


def prepare(attempt: Attempt, body: dict[str, Any]) -> Callable[[], object]:
    """The call, with the function loaded and its arguments chosen."""
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(name)s: %(message)s", stream=sys.stdout)
    if body.get("source") is not None:
        function = _main_of(body["source"])
    elif body.get("callable") is not None:
        function = _imported(body["callable"])
    else:
        raise FailTask("`python.operator` and `python.callback` need the Dag's `source`")
    arguments = arguments_for(function, body.get("args") or {}, attempt.context)

    def call() -> object:
        result = function(**arguments)
        return import_module("asyncio").run(result) if isinstance(result, Coroutine) else result

    return call


def _main_of(source: str) -> Any:
    module = sys.modules[SOURCE_MODULE] = ModuleType(SOURCE_MODULE)
    linecache.cache[SOURCE_FILE] = (len(source), None, source.splitlines(keepends=True), SOURCE_FILE)
    exec(compile(source, SOURCE_FILE, "exec", dont_inherit=True), vars(module))
    if not callable(main := getattr(module, "main", None)):
        raise FailTask("`python.source` defines no function `main`")
    return main


def _imported(reference: str) -> Any:
    module, _, path = reference.partition(":")
    if not (module and path):
        raise FailTask(f"`python.callable` is {reference!r}: write it like package.module:function")
    found: Any = import_module(module)
    for name in path.split("."):
        found = getattr(found, name, None)
    if not callable(found):
        raise FailTask(f"the module {module} has no function {path!r}")
    return found
