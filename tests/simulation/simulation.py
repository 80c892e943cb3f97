"""One seed: a storm of faults, then a calm in which everything has to come to rest."""

import asyncio
import logging
import traceback
from typing import Any
from unittest.mock import patch

from dagpod_controller.cluster.interface import PODS, RUNS, ClusterError, key_of
from dagpod_controller.operator import queue
from dagpod_controller.operator.cache import is_settled
from dagpod_controller.store.errors import StoreError
from tests.simulation.controllers import Deployment
from tests.simulation.kubelet import Kubelet
from tests.simulation.loop import VirtualLoop
from tests.simulation.promise import Promise
from tests.simulation.workload import Workload
from tests.simulation.world import NAMESPACE, World

_STILL_SECONDS = 200
"""Longer than any pause that a seed has reason for."""
_LONGEST_CALM = 3_000
_TIDYING_SECONDS = 45
"""For the archive, and for a list to bring what the watches dropped."""


class _Surprises(logging.Handler):
    """The controller logs a traceback only for an error that it did not expect."""

    def __init__(self, world: World) -> None:
        super().__init__()
        self._world = world

    def emit(self, record: logging.LogRecord) -> None:
        self._world.trace(record.getMessage())
        if record.exc_info:
            self._world.require(
                False, f"an unexpected error: {''.join(traceback.format_exception(record.exc_info[1]))}"
            )

    def on_loop_error(self, loop: object, context: dict[str, Any]) -> None:
        error = context.get("exception")
        if error and not isinstance(error, ClusterError | StoreError):
            self._world.require(False, f"an unexpected error: {''.join(traceback.format_exception(error))}")


def simulate(seed: int, odds: dict[str, float] | None = None, *, verbose: bool = False) -> World:
    """With `odds`, those faults strike and no others."""
    loop, logger = VirtualLoop(), logging.getLogger("dagpod_controller")
    world = World(seed, loop, odds, verbose=verbose)
    surprises = _Surprises(world)
    loop.set_exception_handler(surprises.on_loop_error)
    with (
        patch.multiple(logger, handlers=[surprises], propagate=False),
        patch.object(queue, "_LONGEST_SLEEP", _LONGEST_CALM),  # This clock is never set.
        asyncio.Runner(loop_factory=lambda: loop) as runner,
    ):
        try:
            runner.run(_live_through(world))
        except AssertionError as error:
            world.require(False, str(error))
    return world


async def _live_through(world: World) -> None:
    workload = Workload(world)
    world.trace(f"{workload.specs} pool={workload.pool_slots} {workload.settings.to_json()}")
    promise, deployment = Promise(world, workload), Deployment(world, workload.settings)
    Kubelet(world, deployment, promise)
    world.start(deployment.run())
    await workload.begin()
    for _ in range(world.dice.randint(10, 40)):
        await world.pause(2)
        world.begin_outages()
        await workload.meddle({run.name: history_id for history_id, run in promise.runs.items()})
    world.stormy = False
    world.trace("the calm begins")
    await _come_to_rest(world, workload, promise)
    if not world.violations:
        await promise.check_the_end()


async def _come_to_rest(world: World, workload: Workload, promise: Promise) -> None:
    calm_since = world.loop.time()
    while not world.violations:
        await asyncio.sleep(15)
        still = world.loop.time() - max(promise.last_change, calm_since)
        runs = [run for run in (await world.cluster.list(RUNS, NAMESPACE)).items if not is_settled(run)]
        pods = (await world.cluster.list(PODS, NAMESPACE)).items
        left = [key_of(body).name for body in runs + pods] + ([] if promise.has_every_tick() else ["a tick"])
        if not left and still > _TIDYING_SECONDS:
            return
        if still > _STILL_SECONDS and (held := [run for run in runs if promise.waits_with_reason(run)]):
            await workload.cancel(key_of(held[0]))
        else:
            hangs = still > _STILL_SECONDS or world.loop.time() > calm_since + _LONGEST_CALM
            world.require(not hangs, f"these hang: {left}")
