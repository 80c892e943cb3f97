"""Drives the engine by hand: no cluster, no pods, and a clock that the test moves."""

import json
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from dagpod_controller.api.attempt import Attempt, Instance
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.folding import unfold
from dagpod_controller.api.run import DagRun, Intervention
from dagpod_controller.api.run_status import FINISHED, Phase, RunStatus
from dagpod_controller.engine.checks import check_dag
from dagpod_controller.engine.opening import first_status
from dagpod_controller.engine.outcome import Outcome, failure
from dagpod_controller.engine.plan import Plan
from dagpod_controller.engine.run import Run
from dagpod_controller.engine.slots import Refusal

START = datetime(2027, 1, 5, tzinfo=UTC)
SUCCESS = Outcome(Phase.SUCCEEDED)
SKIP = Outcome(Phase.SKIPPED)
FAILURE = failure("Error", "exit code 1")
PHASES = {
    "success": Phase.SUCCEEDED,
    "failed": Phase.FAILED,
    "skipped": Phase.SKIPPED,
    "upstream_failed": Phase.UPSTREAM_FAILED,
    "running": Phase.RUNNING,
}
"""By Airflow's name."""


def recorded(name):
    lines = (Path(__file__).parents[1] / "recorded" / f"{name}.jsonl").read_text().splitlines()
    return [json.loads(line) for line in lines]


def task(id, *upstream, **fields):
    body = {} if {"empty", "sensor", "container"} & fields.keys() else {"bash": "true"}
    return {"id": id, "dependsOn": list(upstream), **body, **fields}


def plan_of(tasks, only=(), **dag):
    spec = DagSpec.model_validate({"tasks": tasks, **dag})
    assert check_dag(spec) == []
    return Plan(spec, only)


class Bench:
    """With `forgetful`, the machine is built anew from the written status after every pass."""

    def __init__(self, tasks, *, run=None, forgetful=True, **dag):
        self.now = START
        self.notices = []
        self.stopping = set()
        self.written = {}
        self._forgetful = forgetful
        metadata = {"name": "run", "namespace": "default", "uid": "uid", "creationTimestamp": START}
        resource = DagRun.model_validate({"metadata": metadata, "spec": {"dagName": "dag", **(run or {})}})
        plan = plan_of(tasks, resource.spec.tasks, **dag)
        self.status = first_status(resource, plan.spec, "first")
        self.machine = Run(resource.model_copy(update={"status": self.status}), plan, START)
        self.settle()

    @property
    def live(self):
        return sorted(map(str, self.machine.tasks.in_progress))

    @property
    def phases(self):
        return {id: entry.phase for id, entry in self.status.tasks.items()}

    def condition(self, type):
        return next(((c.status, c.reason) for c in self.status.conditions if c.type == type), None)

    def attempt(self, id, index=-1):
        return Attempt(Instance(id, index), self.status.instance(id, index).attempts)

    def start(self, id, index=-1):
        self.machine.tasks.started(self.attempt(id, index), self.now, self.now)
        self.settle()

    def end(self, id, outcome=SUCCESS, index=-1):
        assert self.machine.tasks.is_live(self.attempt(id, index))
        self.machine.tasks.started(self.attempt(id, index), self.now, self.now)
        self.machine.tasks.ended(self.attempt(id, index), outcome, self.now)
        self.settle()

    def wait(self, **duration):
        """Passes happen only when the machine asked to be woken."""
        until = self.now + timedelta(**duration)
        while (wake := self.machine.wake_time(self.now)) and wake <= until:
            self.now = max(wake, self.now)
            self.settle()
        self.now = until

    def intervene(self, action, *tasks, plan=None, **options):
        intervention = Intervention.model_validate({"action": action, "tasks": tasks, **options})
        self.machine = self.machine.after(intervention, plan or self.machine.plan, "next", self.now)
        self.settle()

    def restart(self, **spec):
        resource = self.machine.resource
        changes = {"spec": resource.spec.model_copy(update=spec), "status": self.status}
        self.machine = Run(resource.model_copy(update=changes), self.machine.plan, self.now)
        self.settle()

    def finish(self, behave=lambda attempt: SUCCESS, rng=None):
        """Ends one attempt after another, in a random order if there is an `rng`."""
        while self.status.phase not in FINISHED or self.live:
            if not self.live:
                self.now = self.machine.wake_time(self.now)
                assert self.now, f"the run hangs: {self.phases}"
                self.settle()
                continue
            instances = sorted(self.machine.tasks.in_progress)
            id, index = rng.choice(instances) if rng else instances[0]
            self.end(id, behave(self.attempt(id, index)), index)
        return self

    def settle(self):
        machine = self.machine
        machine.keep_time(self.now)
        used = Counter(need[:2] for need in machine.holdings())

        def admit(needs, priority):
            if any(need.size and used[need[:2]] >= need.size for need in needs):
                return Refusal("WaitingForSlot", "full")
            used.update(need[:2] for need in needs)
            return None

        machine.advance(self.now, admit, self.stopping)
        self.status = machine.status(self.now)
        self.notices += machine.take_notices()
        self.written = machine.folder.fold(self.status).to_json()
        if self._forgetful and machine.wake_time(self.now) != self.now:
            read = RunStatus.model_validate(unfold(self.written, machine.plan.spec))
            assert "folded" in self.written or read == self.status
            self.machine = Run(machine.resource.model_copy(update={"status": read}), machine.plan, START)
