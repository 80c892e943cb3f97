"""Reading a run's XComs, as its status says that they stand."""

import json
from dataclasses import replace
from typing import Any

from dagpod import xcom
from dagpod.indexes import members
from dagpod_controller.api import limits
from dagpod_controller.api.attempt import UNMAPPED, Attempt, Instance
from dagpod_controller.api.run_status import Phase
from dagpod_controller.engine.outcome import Outcome, failure
from dagpod_controller.operator.live_run import LiveRun
from dagpod_controller.store.blobs import each


class Unreadable(Exception):
    """No later try will do better."""


async def read(run: LiveRun, instance: Instance, key: str) -> bytes | None:
    """JSON. For a mapped task as a whole it is the list of its instances' values."""
    task = run.plan.tasks.get(instance.task)
    if task and task.for_each and instance.map_index == UNMAPPED:
        return await _collect(run, instance.task, key)
    number = run.status.xcom_attempt(*instance)
    return await run.stored(Attempt(instance, number)).xcom(key) if number else None


async def _collect(run: LiveRun, id: str, key: str) -> bytes:
    entry = run.status.tasks.get(id)
    mapped = entry.mapped if entry else None
    succeeded = mapped.finished.get(Phase.SUCCEEDED, 0) if mapped else 0
    numbers = {
        index: int(number)
        for number, indexes in (mapped.attempts if mapped else {}).items()
        for index in members(indexes & succeeded)
    }
    attempts = [Attempt(Instance(id, index), number) for index, number in sorted(numbers.items())]
    size = 0

    async def value_of(attempt: Attempt) -> bytes | None:
        nonlocal size
        value = await run.stored(attempt).xcom(key)
        if (size := size + len(value or b"")) > limits.COLLECTED_XCOM_BYTES:
            raise Unreadable(
                f"the results of {id!r} add up to more than {limits.COLLECTED_XCOM_BYTES:,} bytes"
            )
        return value

    return b"[%b]" % b",".join(filter(None, await each(value_of, attempts)))


def parse(raw: bytes | None) -> Any:
    try:
        # Not orjson, which would round large integers.
        return None if raw is None else xcom.plain(json.loads(raw))
    except (ValueError, RecursionError, KeyError, TypeError) as error:
        raise Unreadable(f"the result cannot be read: {error}") from None


async def with_result(run: LiveRun, attempt: Attempt, outcome: Outcome) -> Outcome:
    """Adds the return value to a success, where the engine has to look at it."""
    if outcome.phase != Phase.SUCCEEDED or not run.plan.steers(attempt.instance.task):
        return outcome
    try:
        return replace(outcome, result=parse(await run.stored(attempt).xcom(xcom.RETURN_VALUE)))
    except Unreadable as error:
        return failure("InvalidXCom", str(error))
