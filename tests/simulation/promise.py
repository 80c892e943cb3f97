"""The promise, checked from outside: against what pods really did, and against every write to the cluster."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from dagpod_controller.api.attempt import Attempt, Instance
from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.folding import unfold
from dagpod_controller.api.run_status import ENDED_WELL, FINISHED, InstanceStatus, Phase, RunStatus
from dagpod_controller.cluster.interface import PODS, POOLS, RUNS, Change, Kind
from dagpod_controller.engine import graph
from dagpod_controller.engine.plan import Plan
from dagpod_controller.operator.cache import is_settled
from dagpod_controller.operator.pod_state import is_container_task
from dagpod_controller.operator.ticket import Ticket, ticket_of
from tests.simulation.workload import MAIN, Workload
from tests.simulation.world import NAMESPACE, World

_EAGER_RULES = ("always", "one_success", "one_failed", "one_done")


@dataclass
class Execution:
    ticket: Ticket
    succeeded: bool | None = None
    """None unless the work has run to its end."""


@dataclass
class Run:
    """As it was last written."""

    body: Json
    status: RunStatus
    plan: Plan
    gone: bool = False

    @property
    def name(self) -> str:
        return self.body["metadata"]["name"]


def _instances(status: RunStatus) -> dict[Instance, InstanceStatus]:
    found: dict[Instance, InstanceStatus] = {}
    for id, entry in status.tasks.items():
        found[Instance(id)] = entry
        for index in range(entry.mapped.count if entry.mapped else 0):
            if inner := status.instance(id, index):
                found[Instance(id, index)] = inner
    return found


class Promise:
    def __init__(self, world: World, workload: Workload) -> None:
        self.workload = workload
        self.runs: dict[str, Run] = {}
        """By history id."""
        self.disturbed: set[Ticket] = set()
        """The attempts whose pods the cluster took away."""
        self.last_change = 0.0
        self._world = world
        self._require = world.require
        self._plans = {name: Plan(DagSpec.model_validate(spec)) for name, spec in workload.specs.items()}
        self._executions: dict[tuple[str, Instance], dict[int, Execution]] = defaultdict(dict)
        self._working: list[Ticket] = []
        self._created: Counter[str] = Counter()
        world.cluster.subscribe(self._written)

    @property
    def _had_one_leader(self) -> bool:
        """Limits are kept in one controller's memory. The Lease, which is left out here, guards them."""
        return not self._world.counts["second leader"]

    @contextmanager
    def executing(self, ticket: Ticket) -> Iterator[Execution]:
        (instance, number), name = ticket.attempt, ticket.run.name
        earlier = self._executions[ticket.history_id, instance]
        self._world.trace(f"{name} {instance} attempt {number} begins its work")
        self._world.counts["execution"] += 1
        self._require(number not in earlier, f"an attempt ran twice: {name} {ticket.attempt}")
        task = self.runs[ticket.history_id].plan.tasks.get(instance.task)
        if name not in self.workload.meddled and not (task and task.timeout):
            done = [old for old in earlier.values() if old.succeeded and old.ticket not in self.disturbed]
            self._require(not done, f"a success was lost: {name} {instance}")
        self._working.append(ticket)
        if self._had_one_leader:
            self._check_limits(ticket)
        earlier[number] = Execution(ticket)
        try:
            yield earlier[number]
        finally:
            self._working.remove(ticket)

    def refused(self, ticket: Ticket) -> None:
        """Of two leaders, one can turn an attempt away because it has not heard of it."""
        if not self._had_one_leader:
            self.disturbed.add(ticket)

    def acknowledged(self, ticket: Ticket) -> None:
        run = self.runs[ticket.history_id]
        status = run.status.instance(*ticket.attempt.instance)
        in_progress = status and status.in_progress and status.attempts == ticket.attempt.number
        self._require(not in_progress or run.gone, f"a report was answered before it was recorded: {ticket}")

    def _check_limits(self, new: Ticket) -> None:
        instance, plan = new.attempt.instance, self.runs[new.history_id].plan
        tasks = [(t, self.runs[t.history_id].plan.tasks.get(t.attempt.instance.task)) for t in self._working]
        task = tasks[-1][1]
        in_run = [(ticket, other) for ticket, other in tasks if other and ticket.history_id == new.history_id]
        uses = {
            "one attempt at a time": (sum(ticket.attempt.instance == instance for ticket, _ in in_run), 1),
            "maxActivePods": (len(tasks), self.workload.settings.max_active_pods),
            "maxActiveTasks": (len(in_run), plan.spec.max_active_tasks),
            "the pool": (sum(bool(other and other.pool) for _, other in tasks), self.workload.pool_slots),
            "maxActivePerDag": (sum(other is task for _, other in tasks), task and task.max_active_per_dag),
            "forEach.maxActive": (
                sum(other is task for _, other in in_run),
                task and task.for_each and task.for_each.max_active,
            ),
        }
        for limit, (used, size) in uses.items():
            self._require(used <= (size or used), f"past the limit of {limit}: {new.run.name} {instance}")

    def _written(self, kind: Kind, change: Change) -> None:
        if kind in (RUNS, PODS):
            self.last_change = self._world.loop.time()
        if kind == PODS:
            metadata = change.body["metadata"]
            marks = [field for field in ("deletionTimestamp", "finalizers") if field in metadata]
            self._world.trace(
                f"pod {metadata['name']} {change.type} {change.body['status']['phase']} {marks}"
            )
            # A start timeout can meet a container that has begun, before its kubelet has told anyone.
            unannounced = change.body["status"]["phase"] == "Pending" and is_container_task(change.body)
            if unannounced and "deletionTimestamp" in metadata:
                self.disturbed.add(ticket_of(change.body))
        elif kind == RUNS:
            self._run_written(change)

    def _run_written(self, change: Change) -> None:
        body, metadata = change.body, change.body["metadata"]
        name, plan = metadata["name"], self._plans[body["spec"]["dagName"]]
        if change.type == "ADDED" and "interventions" not in body["spec"]:
            self._created[name] += 1
            self._require(
                self._created[name] == 1 or name in self.workload.deleted, f"a run was doubled: {name}"
            )
        status = RunStatus.model_validate(unfold(body["status"], plan.spec))
        tasks = {
            str(i): f"{s.phase}/{s.attempts}/{s.reason}" for i, s in list(_instances(status).items())[:12]
        }
        self._world.trace(f"run {name} {change.type} {status.phase} {status.reason} {tasks}")
        if status.history_id is None:
            return
        run, before = Run(body, status, plan, gone=change.type == "DELETED"), self.runs.get(status.history_id)
        self.runs[status.history_id] = run
        old = before.status if before else RunStatus()
        self._check_records_stand(run, old)
        self._check_new_results(run, old)
        if status.phase == Phase.RUNNING != old.phase and self._had_one_leader:
            active = sum(
                r.plan is plan and r.status.phase == Phase.RUNNING and not r.gone for r in self.runs.values()
            )
            self._require(active <= plan.spec.max_active_runs, f"past the limit of maxActiveRuns: {name}")

    def _check_records_stand(self, run: Run, old: RunStatus) -> None:
        new, now = run.status, _instances(run.status)
        applied = run.body["spec"].get("interventions", [])[
            old.applied_interventions : new.applied_interventions
        ]
        touched = graph.reachable(run.plan.children, [id for deed in applied for id in deed["tasks"]])
        for instance, was in _instances(old).items():
            if instance.task not in touched:
                status = now.get(instance)
                stands = status and (status.phase, status.attempts) == (was.phase, was.attempts)
                goes_on = status and was.phase not in FINISHED and status.attempts >= was.attempts
                self._require(stands or goes_on, f"a record changed: {run.name} {instance}")
        stands = applied or old.phase not in FINISHED or new.phase == old.phase
        self._require(
            stands and new.applied_interventions >= old.applied_interventions, f"a record changed: {run.name}"
        )
        misses = new.sla_misses
        once = misses[: len(old.sla_misses)] == old.sla_misses and len(set(misses)) == len(misses)
        self._require(once, f"an SLA miss was lost or doubled: {run.name}")

    def _check_new_results(self, run: Run, old: RunStatus) -> None:
        deeds, before = run.body["spec"].get("interventions", []), _instances(old)
        marked = any(deed["action"] == "MarkSucceeded" for deed in deeds)
        for instance, status in _instances(run.status).items():
            task, was = run.plan.tasks[instance.task], before.get(instance)
            if (
                status.phase == Phase.SUCCEEDED
                and task.needs_pod
                and not (marked or getattr(status, "mapped", None))
            ):
                execution = self._executions[run.status.history_id, instance].get(status.attempts)
                self._require(execution and execution.succeeded, f"a false success: {run.name} {instance}")
            if status.attempts and not (was and was.attempts) and not deeds:
                self._check_order(run, instance.task)

    def _check_order(self, run: Run, id: str) -> None:
        task = run.plan.tasks[id]
        rule = task.trigger_rule or "all_success"
        for parent in () if rule in _EAGER_RULES else run.plan.parents[id]:
            entry = run.status.tasks.get(parent)
            allowed = {Phase.SUCCEEDED} if rule == "all_success" else FINISHED
            ready = entry and entry.phase in allowed and id not in entry.skips
            self._require(ready, f"a task began out of order: {run.name} {id}")
        if not self.workload.meddled and self._had_one_leader:
            self._require(
                not self._is_held_by_past(run, id), f"a task did not wait for its past: {run.name} {id}"
            )

    def _is_held_by_past(self, run: Run, id: str) -> bool:
        if not run.plan.tasks[id].depends_on_past:
            return False
        earlier = [
            r
            for r in self.runs.values()
            if r.plan is run.plan and r.status.logical_date < run.status.logical_date
        ]
        return any(not (entry := r.status.tasks.get(id)) or entry.phase not in ENDED_WELL for r in earlier)

    def waits_with_reason(self, body: Json) -> bool:
        """Whether a run says that it waits for its past, and is right."""
        run = self.runs.get(body["status"].get("historyId"))
        return run is not None and any(
            entry.reason == "DependsOnPast" and self._is_held_by_past(run, id)
            for id, entry in run.status.tasks.items()
        )

    def has_every_tick(self) -> bool:
        dates = {run.status.logical_date for run in self.runs.values() if run.plan is self._plans[MAIN]}
        return dates.issuperset(self.workload.ticks)

    async def check_the_end(self) -> None:
        for pool in (await self._world.cluster.list(POOLS, NAMESPACE)).items:
            self._require(not any(pool.get("status", {}).values()), f"a slot leaked: {pool['status']}")
        for history_id, run in self.runs.items():
            if run.name in self.workload.deleted:
                continue
            self._require(is_settled(run.body), f"a run was pruned before it had settled: {run.name}")
            archived = await self.workload.archived(history_id)
            same = archived and archived["status"] == run.body["status"]
            self._require(same, f"the archive differs from the record: {run.name}")
            if run.name not in self.workload.meddled and len(run.plan.tasks) < 10:
                self._check_slas(run)
                await self._check_results(run)

    def _check_slas(self, run: Run) -> None:
        slas = {"": run.plan.spec.sla} | {id: task.sla for id, task in run.plan.tasks.items()}
        missed = set()
        for id, sla in slas.items():
            status = run.status.tasks[id] if id else run.status
            done: datetime | None = status.end_time if status.phase in ENDED_WELL else None
            if (
                sla
                and not run.body["spec"].get("slaExempt")
                and not (done and done <= run.status.run_after + sla)
            ):
                missed.add(id)
        # The news of a success can come after its deadline was judged.
        self._require(missed <= set(run.status.sla_misses), f"an SLA miss went unrecorded: {run.name}")

    async def _check_results(self, run: Run) -> None:
        [namespace] = await self._world.store.namespace_uids()
        stored = self._world.store.namespace(namespace).run(run.status.history_id)
        for instance, status in _instances(run.status).items():
            if status.phase == Phase.SUCCEEDED and self._executions[run.status.history_id, instance]:
                result = await stored.attempt(Attempt(instance, status.attempts)).xcom("return_value")
                self._require(result, f"an XCom was lost: {run.name} {instance}")
