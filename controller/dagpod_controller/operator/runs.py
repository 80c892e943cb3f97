"""One pass over a run: observe, decide, record, act.

Nothing is done for a run until the status that asks for it is written, guarded by the version that it was
decided from. After a write that failed, the machine is thrown away and built again from a fresh read.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial

from dagpod_controller.api import names
from dagpod_controller.api.attempt import Attempt, Instance
from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import Phase, RunStatus
from dagpod_controller.cluster.interface import DAGS, PODS, RUNS, Key, NotFound, version_of
from dagpod_controller.engine.notices import Notice
from dagpod_controller.engine.opening import status_without_definition
from dagpod_controller.engine.run import Run
from dagpod_controller.engine.slots import Need, needs_of
from dagpod_controller.engine.verdict import Verdict
from dagpod_controller.operator import pod_state
from dagpod_controller.operator.admission import Admission, usage_of
from dagpod_controller.operator.cache import is_settled, run_of_pod
from dagpod_controller.operator.errands import Errands
from dagpod_controller.operator.janitor import Janitor
from dagpod_controller.operator.live_run import LiveRun
from dagpod_controller.operator.revisions import NoDefinition
from dagpod_controller.operator.run_loader import RunLoader
from dagpod_controller.operator.shared import Shared
from dagpod_controller.operator.story import Story
from dagpod_controller.operator.ticket import ticket_of
from dagpod_controller.operator.waiting import persist

_WORKERS = 32
_PAUSE_PER_ATTEMPT = timedelta(milliseconds=3)
_LONGEST_PAUSE = timedelta(milliseconds=100)
"""A run with many attempts in progress pauses after a write, so that the next one carries many outcomes."""
_WAITS_FOR_DAG = ("DagNotFound", "DagNotReady")


@dataclass
class _Work:
    run: LiveRun
    machine: Run | None
    """None while it is not known to match what is recorded."""
    unconfirmed: tuple[Json, list[Notice]] = field(default_factory=lambda: ({}, []))
    """The last write that got no answer, and what it would have told."""
    paused_until: datetime | None = None


def _dag_name(machine: Run | None, pods: list[Json]) -> str:
    """A run that is gone leaves it on its pods."""
    if machine:
        return machine.resource.spec.dag_name
    return str(pods[0]["metadata"]["labels"].get(names.DAG_LABEL, "")) if pods else ""


class Runs:
    def __init__(
        self,
        shared: Shared,
        live: dict[Key, LiveRun],
        loader: RunLoader,
        errands: Errands,
        janitor: Janitor,
        story: Story,
    ) -> None:
        """It keeps `live` up to date for the other parts."""
        self._shared = shared
        self._live = live
        self._loader = loader
        self._errands = errands
        self._janitor = janitor
        self._story = story
        self._work: dict[Key, _Work] = {}
        self._stale: set[Key] = set()
        """The runs that the cache may be behind on. Their next pass reads them afresh."""
        self._queue = shared.queue("runs", self._reconcile, _WORKERS)
        self.admission = Admission(shared.settings, shared.cache, self._queue.add)
        shared.intake.let_in = self._queue.add
        shared.cache.subscribe(RUNS, self._run_changed)
        shared.cache.subscribe(PODS, self._pod_changed)
        shared.cache.subscribe(DAGS, self._dag_changed)

    async def take_over(self) -> None:
        """Learns what every run holds, before any is given a slot."""
        cache = self._shared.cache
        self._loader.watching_since = self._shared.clock()
        at_once = asyncio.Semaphore(_WORKERS)

        async def learn(key: Key) -> None:
            async with at_once:
                body, machine = cache.get(RUNS, key), None
                if body and "revision" in body.get("status", {}) and not is_settled(body):
                    with suppress(NoDefinition):
                        machine = (await self._open(key, body)).machine
                self._tend_pods(key, machine)

        keys = {*cache.all(RUNS), *map(run_of_pod, cache.all(PODS).values())}
        await asyncio.gather(*(persist(partial(learn, key)) for key in sorted(keys)))

    async def run(self) -> None:
        try:
            await self._queue.run()
        finally:
            for run in self._live.values():
                self._errands.stop(run)

    def _run_changed(self, key: Key, old: Json | None, new: Json | None) -> None:
        run = self._live.get(key)
        if new and not run and "phase" not in new.get("status", {}):
            self._shared.intake.add(key)
        elif new is None or (version_of(new) > version_of(run.body) if run else not is_settled(new)):
            self._queue.add(key)

    def _pod_changed(self, key: Key, old: Json | None, new: Json | None) -> None:
        """A pod whose attempt is in progress has its attendant. Another matters while it may hold slots."""
        pod = new or old
        if pod and (ticket := ticket_of(pod)) and not self._janitor.is_harmless(pod):
            run = self._live.get(ticket.run)
            if not (run and run.ticket(ticket.attempt) == ticket and run.in_progress(ticket.attempt)):
                if old is None:  # An earlier controller made it, perhaps for a status that we have not seen.
                    self._stale.add(ticket.run)
                self._queue.add(ticket.run)

    def _dag_changed(self, key: Key, old: Json | None, new: Json | None) -> None:
        if new and (old is None or old["metadata"]["generation"] != new["metadata"]["generation"]):
            for name, run in self._shared.cache.runs_of(key).items():
                if "revision" not in run.get("status", {}):
                    self._queue.add(Key(key.namespace, name))

    async def _reconcile(self, key: Key) -> datetime | None:
        try:
            until = self._work[key].paused_until if key in self._work else None
            if until and timedelta() < until - self._shared.clock() <= _LONGEST_PAUSE:
                return until
            body = await self._current(key)
            if body is None or is_settled(body) or "deletionTimestamp" in body["metadata"]:
                self._close(key)
                return self._tend_pods(key, None)
            try:
                return await self._pass(key, body)
            except NoDefinition as error:
                self._close(key)
                await self._record_without_definition(key, body, error)
                return self._tend_pods(key, None)
        except Exception:
            self._stale.add(key)
            if work := self._work.get(key):
                work.machine = None
            self.admission.withdraw(key)
            raise
        finally:
            self._shared.intake.passed(key)

    async def _current(self, key: Key) -> Json | None:
        cache = self._shared.cache
        if key in self._stale:
            self._stale.remove(key)
            cached = cache.get(RUNS, key)
            try:
                cache.remember(RUNS, fresh := await self._shared.cluster.get(RUNS, key))
            except NotFound:
                if cached:
                    cache.forget(RUNS, cached)
            else:
                self._confirm(key, fresh)
        body, run = cache.get(RUNS, key), self._live.get(key)
        if run and body and body["metadata"]["uid"] != run.resource.metadata.uid:
            self._close(key)
        return body

    def _confirm(self, key: Key, fresh: Json) -> None:
        if work := self._work.get(key):
            (status, notices), work.unconfirmed = work.unconfirmed, ({}, [])
            if fresh.get("status") == status:
                self._story.tell(work.run, notices)

    async def _open(self, key: Key, body: Json) -> _Work:
        work = self._work.get(key)
        machine = await self._loader.load(body, work.run.status if work else None)
        if work:
            work.machine = machine
            work.run.body, work.run.resource, work.run.plan = body, machine.resource, machine.plan
        else:
            store = await self._shared.store_of(body)
            run = self._live[key] = LiveRun(
                body, machine.resource, machine.plan, store, partial(self._queue.add, key)
            )
            work = self._work[key] = _Work(run, machine)
        return work

    def _close(self, key: Key) -> None:
        self.admission.withdraw(key)
        if work := self._work.pop(key, None):
            del self._live[key]
            self._errands.stop(work.run)
            work.run.close()

    async def _pass(self, key: Key, body: Json) -> datetime | None:
        work = self._work.get(key)
        if work is None or work.machine is None or version_of(body) > version_of(work.run.body):
            work = await self._open(key, body)
        run, machine = work.run, work.machine
        assert machine

        observed, on_the_way = len(run.inbox), self._pods_on_the_way(key, machine)
        for observation in run.inbox:
            observation.apply(machine, self._shared.clock())
        machine = work.machine = await self._loader.steer(machine, body)

        now = self._shared.clock()
        machine.keep_time(now)
        stopping, held = self._stopping(key, machine, now)
        # Until its end is recorded, such an attempt can still get its pod and begin its work.
        called_off = [attempt for attempt in on_the_way if not machine.tasks.is_live(attempt)]
        stopping |= {attempt.instance for attempt in called_off}
        held += (need for attempt in called_off for need in needs_of(run.plan, run.work(attempt)))
        usage = usage_of(machine.holdings() + held, key, run.dag.name)
        self.admission.decide(key, run.dag.name, usage, lambda admit: machine.advance(now, admit, stopping))

        await self._record(work, machine, machine.status(now))
        run.acknowledge(observed)

        self._errands.follow(run, machine)
        wake = min(filter(None, (machine.wake_time(now), self._tend_pods(key, machine))), default=None)
        if is_settled(run.body):
            self._close(key)
        return now if called_off else wake

    def _pods_on_the_way(self, key: Key, machine: Run) -> list[Attempt]:
        """The recorded attempts whose pods have not been seen yet."""
        seen = self._shared.cache.pods_of(key)
        return [
            Attempt(instance, status.attempts)
            for instance, status in machine.tasks.in_progress.items()
            if status.phase == Phase.QUEUED and status.pod_name and status.pod_name not in seen
        ]

    async def _record(self, work: _Work, machine: Run, status: RunStatus) -> None:
        run, notices = work.run, machine.take_notices()
        if status != run.status or "revision" not in run.body.get("status", {}):
            work.unconfirmed = (written := machine.folder.fold(status).to_json(), notices)
            body = await self._write(run.key, run.body, written)
            work.unconfirmed = ({}, [])
            run.body, run.plan = body, machine.plan
            run.resource = machine.resource.model_copy(update={"status": status})
            self._shared.cache.remember(RUNS, body)
            others = max(len(machine.tasks.in_progress) - 1, 0)
            work.paused_until = self._shared.clock() + min(others * _PAUSE_PER_ATTEMPT, _LONGEST_PAUSE)
        self._story.tell(run, notices)

    async def _write(self, key: Key, body: Json, status: Json) -> Json:
        cluster, metadata = self._shared.cluster, body["metadata"]
        if metadata.get("labels", {}).get(names.DAG_LABEL) != body["spec"]["dagName"]:
            guard = {"resourceVersion": metadata["resourceVersion"]}
            labels = {names.DAG_LABEL: body["spec"]["dagName"]}
            metadata = await cluster.patch_metadata(RUNS, key, guard | {"labels": labels})
        metadata = await cluster.replace_status(RUNS, key, metadata["resourceVersion"], status)
        return body | {"metadata": metadata, "status": status}

    async def _record_without_definition(self, key: Key, body: Json, error: NoDefinition) -> None:
        before = RunStatus.model_validate(body.get("status", {}))
        verdict = Verdict(
            Phase.QUEUED if error.reason in _WAITS_FOR_DAG else Phase.FAILED, error.reason, str(error)
        )
        cancel, now = bool(body["spec"].get("cancel")), self._shared.clock()
        status = status_without_definition(
            before, verdict, body["metadata"]["generation"], now, cancel=cancel
        )
        if status != before:
            self._shared.cache.remember(RUNS, await self._write(key, body, status.to_json()))
            self._shared.events.record(
                body, status.reason or error.reason, status.message or "", warning=True
            )

    def _pods_to_retire(self, key: Key, machine: Run | None) -> list[Json]:
        return [
            pod
            for pod in self._shared.cache.pods_of(key).values()
            if (ticket := ticket_of(pod))
            and not (
                machine
                and ticket.run_uid == machine.resource.metadata.uid
                and machine.tasks.is_live(ticket.attempt)
            )
        ]

    def _stopping(self, key: Key, machine: Run | None, now: datetime) -> tuple[set[Instance], list[Need]]:
        """The instances whose attempt is over while its pod may still be at work, and the slots that they
        keep.
        """
        pods = [pod for pod in self._pods_to_retire(key, machine) if self._janitor.may_be_working(pod, now)]
        instances = {ticket.attempt.instance for pod in pods if (ticket := ticket_of(pod))}
        return instances, [need for pod in pods for need in pod_state.needs_held(pod)]

    def _tend_pods(self, key: Key, machine: Run | None) -> datetime | None:
        """Call it only with a machine that is as recorded. Returns when a silent pod is given up on."""
        now, pods = self._shared.clock(), self._pods_to_retire(key, machine)
        held = self._stopping(key, machine, now)[1] + (machine.holdings() if machine else [])
        self.admission.hold(key, usage_of(held, key, _dag_name(machine, pods)))
        for pod in () if key in self._stale else pods:
            self._janitor.retire(pod)
        return min(
            (limit for pod in pods if (limit := pod_state.given_up_at(pod)) and limit > now), default=None
        )
