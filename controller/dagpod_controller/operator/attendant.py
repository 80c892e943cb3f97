"""Stays with one attempt's pod from its creation to its end, and tells the run what it sees.

It can begin at any point of that life, so a new controller simply starts over. A runtime's own report
usually ends the attempt first, and the attendant with it.
"""

import json
from contextlib import suppress
from datetime import datetime, timedelta

from dagpod.xcom import RETURN_VALUE
from dagpod_controller.api.attempt import Attempt
from dagpod_controller.api.base import Json
from dagpod_controller.api.run_status import InstanceStatus, Phase
from dagpod_controller.api.scalars import format_duration
from dagpod_controller.cluster.interface import PODS, Key, NotFound, key_of
from dagpod_controller.engine.lifecycle import START_TIMEOUT
from dagpod_controller.engine.outcome import Outcome, disruption, failure
from dagpod_controller.operator import pod_state, xcoms
from dagpod_controller.operator.launcher import Launcher
from dagpod_controller.operator.live_run import LiveRun
from dagpod_controller.operator.pod_spec import GATE
from dagpod_controller.operator.pod_state import Stage
from dagpod_controller.operator.pod_warnings import PodWarnings
from dagpod_controller.operator.shared import Shared
from dagpod_controller.operator.waiting import Changes
from dagpod_controller.store.errors import StoreError

_LOST = disruption("PodLost", "the pod disappeared before its task had ended")
_USUAL_START = timedelta(seconds=5)
"""After this long a pod's Events are read, since some reasons for not starting are found only there."""
_TO_RECONNECT = timedelta(seconds=30)


def _why_unclaimed(status: InstanceStatus) -> tuple[str, str]:
    if status.reason == StoreError.__name__:
        return status.reason, status.message or ""
    return "NotClaimed", "the container runs, but has not reached the controller's task API"


class Attendant:
    def __init__(self, shared: Shared, launcher: Launcher) -> None:
        self._shared = shared
        self._launcher = launcher
        self._changes = Changes()
        self._warnings = PodWarnings(shared.cluster)
        shared.cache.subscribe(PODS, lambda key, old, new: self._changes.announce(key))

    async def attend(self, run: LiveRun, attempt: Attempt) -> None:
        if (status := run.in_progress(attempt)) is None:
            return
        key = Key(run.key.namespace, status.pod_name or "")
        outcome = None
        if self._shared.cache.get(PODS, key) is None:
            if status.phase == Phase.QUEUED:
                # Should it have had a pod that is gone by now, its claim keeps the new one from working.
                outcome = await self._launcher.launch(run, attempt, status)
            else:
                await self._read_afresh(key)
        since = self._shared.clock()
        while outcome is None and (status := run.in_progress(attempt)):
            change, pod = self._changes.next(key), self._shared.cache.get(PODS, key)
            seen = _LOST if pod is None else await self._look(run, attempt, status, pod, since)
            if isinstance(seen, Outcome):
                outcome = seen
            else:
                await change.or_after(None if seen is None else seen.total_seconds())
        if outcome:
            run.ended(attempt, await xcoms.with_result(run, attempt, outcome))

    async def _look(
        self, run: LiveRun, attempt: Attempt, status: InstanceStatus, pod: Json, since: datetime
    ) -> Outcome | timedelta | None:
        """The outcome, or else how long to wait at most for the pod to change."""
        now = self._shared.clock()
        stage, is_container = pod_state.stage_of(pod, now), pod_state.is_container_task(pod)
        began = pod_state.started_at(pod)
        if began and status.phase == Phase.QUEUED and (is_container or stage == Stage.OVER):
            run.started(attempt, began)
        match stage:
            case Stage.OVER:
                return await self._outcome(run, attempt, pod)
            case Stage.DYING:
                return (pod_state.given_up_at(pod) or now) - now
            case Stage.GATED:
                return await self._lift_gate(run, attempt, pod)
            case _ if status.phase == Phase.QUEUED and not (began and is_container):
                return await self._await_start(run, attempt, status, pod, since)
        return None

    async def _lift_gate(self, run: LiveRun, attempt: Attempt, pod: Json) -> Outcome | None:
        """A container cannot claim its attempt, so the controller does that for it, in the name of its
        pod.
        """
        metadata = pod["metadata"]
        if not await run.stored(attempt).claim(metadata["uid"]):
            return _LOST
        gates = [gate for gate in pod["spec"]["schedulingGates"] if gate["name"] != GATE]
        change = {"metadata": {"uid": metadata["uid"]}, "spec": {"schedulingGates": gates or None}}
        with suppress(NotFound):
            self._shared.cache.remember(PODS, await self._shared.cluster.patch(PODS, key_of(pod), change))
        return None

    async def _await_start(
        self, run: LiveRun, attempt: Attempt, status: InstanceStatus, pod: Json, since: datetime
    ) -> Outcome | timedelta:
        now = self._shared.clock()
        created, began = (
            datetime.fromisoformat(pod["metadata"]["creationTimestamp"]),
            pod_state.started_at(pod),
        )
        timeout = run.work(attempt).start_timeout or START_TIMEOUT
        # A runtime that came up while no controller answered needs a moment to get through.
        deadline = max(created + timeout, since + min(timeout, _TO_RECONNECT))
        why = pod_state.why_waiting(pod)
        if why and why[0] == "InvalidImageName":
            return failure(*why, retry=False)
        if why is None and now >= min(since + _USUAL_START, deadline):
            if began and await run.stored(attempt).holder():
                run.started(attempt, began)
                return _USUAL_START
            why = _why_unclaimed(status) if began else await self._warnings.latest(pod)
        if now >= deadline:
            if await self._read_afresh(key_of(pod)) is not pod:
                return timedelta()
            cause = f": {why[0]}: {why[1]}" if why else ""
            return failure("StartTimeout", f"the pod did not start within {format_duration(timeout)}{cause}")
        if why:
            run.delayed(attempt, *why)
        return min(max(_USUAL_START, (now - since) / 4), deadline - now)

    async def _read_afresh(self, key: Key) -> Json | None:
        """No pod is called lost or late on the word of a watch that may be behind."""
        with suppress(NotFound):
            self._shared.cache.remember(PODS, await self._shared.cluster.get(PODS, key))
        return self._shared.cache.get(PODS, key)

    async def _outcome(self, run: LiveRun, attempt: Attempt, pod: Json) -> Outcome:
        outcome = pod_state.outcome_of(pod)
        output = pod_state.output_of(pod).removesuffix("\n")
        if outcome.phase == Phase.SUCCEEDED and pod_state.is_container_task(pod) and output:
            try:
                value = json.loads(output) if getattr(run.work(attempt), "output", None) == "JSON" else output
            except ValueError as error:
                return failure("InvalidXCom", f"the output is not JSON: {error}")
            await run.stored(attempt).put_xcom(RETURN_VALUE, json.dumps(value).encode())
        return outcome
