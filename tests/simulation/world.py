"""What outlives a controller: the cluster, the store, the dice, and how bad this seed's weather is."""

import asyncio
import random
from collections import Counter
from collections.abc import Coroutine
from typing import Any

from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.store.root import Store
from tests.simulation.loop import Process, VirtualLoop

NAMESPACE = "default"

_WORST_ODDS = {
    # For each request of a controller:
    "crash": 0.02,
    "lost request": 0.1,
    "lost reply": 0.15,
    "slow request": 0.2,
    "conflict": 0.1,
    "quota": 0.4,
    "store error": 0.1,
    # For each event of a watch:
    "stale event": 0.5,
    "repeated event": 0.2,
    "dropped event": 0.3,
    # For each call of a pod:
    "lost call": 0.2,
    "lost answer": 0.2,
    # For each pod:
    "eviction": 0.2,
    "node pressure": 0.1,
    "lost node": 0.1,
    "forced deletion": 0.15,
    "stripped finalizer": 0.15,
    "stuck image": 0.1,
    # For each second:
    "second leader": 0.06,
    "store outage": 0.05,
    "API outage": 0.04,
    "silent watch": 0.04,
    "cancel": 0.04,
    "clear": 0.2,
    "mark": 0.1,
    "deleted run": 0.04,
    "edit": 0.05,
}


class World:
    def __init__(self, seed: int, loop: VirtualLoop, odds: dict[str, float] | None, *, verbose: bool) -> None:
        self.dice = random.Random(seed)
        self.loop = loop
        self.cluster = MemoryCluster(loop.now, seed)
        self.store = Store("memory:///")
        self.counts: Counter[str] = Counter()
        self.violations: list[str] = []
        self.stormy = True
        self._verbose = verbose
        self._process = Process()
        self._outages: dict[str, float] = {}
        # Each seed has only some kinds of fault, since some hide the effects of others.
        self._odds = {
            fault: worst * self.dice.uniform(0.2, 1) if self.dice.random() < 0.4 else 0
            for fault, worst in _WORST_ODDS.items()
        }
        if odds:
            self._odds = dict.fromkeys(_WORST_ODDS, 0) | odds

    def strikes(self, fault: str) -> bool:
        if struck := bool(self.stormy and self._odds[fault] and self.dice.random() < self._odds[fault]):
            self.counts[fault] += 1
            if "event" not in fault:
                self.trace(f"! {fault}")
        return struck

    def begin_outages(self) -> None:
        for outage in ("store outage", "API outage", "silent watch"):
            if self.strikes(outage):
                self._outages[outage] = self.loop.time() + self.dice.uniform(1, 20)

    def has(self, outage: str) -> bool:
        return self.loop.time() < self._outages.get(outage, 0)

    async def pause(self, longest: float) -> None:
        await asyncio.sleep(self.dice.uniform(0, longest))

    def start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Outside of any controller, so that it goes on after a crash."""
        return self._process.start(work)

    def require(self, holds: object, violation: str) -> None:
        if not holds:
            self.violations.append(violation)
            self.trace(f"VIOLATION {violation}")

    def trace(self, text: str) -> None:
        if self._verbose:
            print(f"{self.loop.time():8.3f} {text}")
