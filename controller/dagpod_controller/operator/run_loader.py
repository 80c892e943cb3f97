"""From a DagRun as the cluster has it to the machine that runs it, and what its spec asks of that machine."""

from contextlib import suppress

import orjson

from dagpod_controller.api import limits, names
from dagpod_controller.api.attempt import Attempt, AttemptRecord, Instance
from dagpod_controller.api.base import Json
from dagpod_controller.api.folding import unfold
from dagpod_controller.api.run import DagRun, Intervention
from dagpod_controller.api.run_status import Phase, RunStatus, TaskStatus
from dagpod_controller.cluster.interface import Key
from dagpod_controller.engine.checks import parse_resource, suggestion
from dagpod_controller.engine.interventions import problem_with
from dagpod_controller.engine.opening import first_status
from dagpod_controller.engine.plan import Plan
from dagpod_controller.engine.run import Run
from dagpod_controller.operator.other_runs import without_interventions
from dagpod_controller.operator.revisions import NoDefinition, Revisions
from dagpod_controller.operator.sandbox import Sandbox, SandboxError
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.errors import StoreError


class RunLoader:
    def __init__(self, shared: Shared, revisions: Revisions, sandbox: Sandbox) -> None:
        self._shared = shared
        self._revisions = revisions
        self._sandbox = sandbox
        self.watching_since = shared.clock()

    async def load(self, body: Json, known: RunStatus | None) -> Run:
        """Raises NoDefinition for a run that cannot have a machine.

        `known` is an earlier status, unfolded.
        """
        resource, problems = parse_resource(DagRun, without_interventions(body))
        if resource is None:
            raise NoDefinition("InvalidSpec", str(problems[0]))
        status = resource.status
        if status.revision is None and (
            history_id := resource.metadata.annotations.get(names.RESTORED_ANNOTATION)
        ):
            status = await self._archived_status(body, history_id)
        if status.revision is None:
            revision, plan = await self._revisions.pin(_dag_of(resource))
            status = first_status(resource, plan.spec, revision)
        else:
            plan = await self._revisions.plan_of(body, status.revision)
        if status.folded:
            status = await self._unfold(body, status, plan, known)
        resource = resource.model_copy(update={"status": status})
        return Run(resource, _chosen(plan, resource, body), self.watching_since)

    async def steer(self, machine: Run, body: Json) -> Run:
        """Carries out the new interventions, and checks a run that is about to start."""
        for stated in body["spec"].get("interventions", [])[machine.applied_interventions :]:
            machine = await self._intervene(machine, stated, body)
        if machine.phase == Phase.QUEUED and not machine.checked:
            if fault := await self._fault(machine):
                machine.reject(*fault, self._shared.clock())
            machine.checked = True
        return machine

    async def _intervene(self, machine: Run, stated: Json, body: Json) -> Run:
        intervention, problems = parse_resource(Intervention, stated)
        if intervention is None:
            machine.refuse(Intervention(action=stated["action"]), str(problems[0]))
            return machine
        revision, plan, problem = machine.revision, machine.plan, None
        if intervention.action == "Clear" and not intervention.keep_revision:
            try:
                revision, latest = await self._revisions.pin(_dag_of(machine.resource))
                plan = _chosen(latest, machine.resource, body)
            except NoDefinition as error:
                # With no Dag, the run's own definition is the latest. With a broken one, it is not what was
                # meant.
                problem = None if error.reason == "DagNotFound" else str(error)
        if problem := problem or problem_with(plan, intervention):
            machine.refuse(intervention, problem)
            return machine
        return machine.after(intervention, plan, revision, self._shared.clock())

    async def _fault(self, machine: Run) -> tuple[str, str] | None:
        spec, definition = machine.resource.spec, machine.plan.spec
        if unknown := next((id for id in spec.tasks if id not in machine.plan.tasks), None):
            hint = suggestion(unknown, [task.id for task in definition.tasks])
            return "UnknownTask", f"the Dag has no task {unknown!r}{hint}"
        if (size := len(orjson.dumps(spec.conf))) > limits.CONF_BYTES:
            return "InvalidConf", f"conf has {size:,} bytes, and the limit is {limits.CONF_BYTES:,}"
        if not definition.params_schema:
            return None
        try:
            values, namespace = definition.params | spec.conf, machine.resource.metadata.namespace
            problem = await self._sandbox.check_params(definition.params_schema, values, namespace)
        except SandboxError as error:
            problem = str(error)
        return ("InvalidConf", problem) if problem else None

    async def _unfold(self, body: Json, folded: RunStatus, plan: Plan, known: RunStatus | None) -> RunStatus:
        """The times that folding dropped come back from memory, or else from the attempts' records."""
        status = RunStatus.model_validate(unfold(folded.to_json(), plan.spec))
        tasks = dict(status.tasks)
        with suppress(StoreError):  # They are only for show.
            store = (await self._shared.store_of(body)).run(status.history_id or "")
            for id, entry in status.tasks.items():
                before = known.tasks.get(id) if known else None
                if before and (before.phase, before.attempts) == (entry.phase, entry.attempts):
                    times: TaskStatus | AttemptRecord | None = before
                else:
                    ran = entry.start_time and id not in folded.tasks
                    times = (
                        await store.attempt(Attempt(Instance(id), entry.attempts)).record() if ran else None
                    )
                if times and id not in folded.tasks:
                    start_time = entry.start_time and (times.start_time or entry.start_time)
                    tasks[id] = entry.model_copy(
                        update={"start_time": start_time, "end_time": times.end_time}
                    )
        return status.model_copy(update={"tasks": tasks})

    async def _archived_status(self, body: Json, history_id: str) -> RunStatus:
        archived = await (await self._shared.store_of(body)).archive.get(history_id)
        if archived is None:
            raise NoDefinition(
                "HistoryNotFound", f"the archive has no run with the history id {history_id!r}"
            )
        return RunStatus.model_validate(archived["status"])


def _dag_of(run: DagRun) -> Key:
    return Key(run.metadata.namespace, run.spec.dag_name)


def _chosen(plan: Plan, run: DagRun, body: Json) -> Plan:
    """A run of chosen tasks also has those that an intervention named, and never loses one that it began."""
    if not run.spec.tasks:
        return plan
    named = (
        id for intervention in body["spec"].get("interventions", []) for id in intervention.get("tasks", [])
    )
    return Plan(plan.spec, {*run.spec.tasks, *named, *run.status.tasks})
