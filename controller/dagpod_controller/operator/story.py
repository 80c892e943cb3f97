"""Passes on what happened in a run, once it is recorded: as Events, to listeners, and as attempt records."""

import asyncio
from functools import partial

from dagpod_controller.api.attempt import Attempt, AttemptRecord, Instance
from dagpod_controller.api.run_status import Phase
from dagpod_controller.engine.notices import (
    AttemptEnded,
    Intervened,
    Notice,
    RunFinished,
    RunStarted,
    SlaMissed,
)
from dagpod_controller.operator.live_run import LiveRun
from dagpod_controller.operator.shared import Shared
from dagpod_controller.operator.waiting import persist

_SMALL_RUN = 50
"""In a run with more tasks than this, only trouble is worth an Event."""
_RECORDS_AT_ONCE = 8
_RECORD_BACKLOG = 50_000


class Story:
    def __init__(self, shared: Shared) -> None:
        self._shared = shared
        self._records: asyncio.Queue[tuple[LiveRun, AttemptRecord]] = asyncio.Queue(_RECORD_BACKLOG)

    async def run(self) -> None:
        await asyncio.gather(*(self._write_records() for _ in range(_RECORDS_AT_ONCE)))

    def tell(self, run: LiveRun, notices: list[Notice]) -> None:
        for notice in notices:
            for listener in self._shared.notice_listeners:
                listener(run.dag, notice)
            if isinstance(notice, AttemptEnded) and not self._records.full():
                self._records.put_nowait((run, notice.record))
            if event := _event(notice, small=len(run.plan.tasks) <= _SMALL_RUN):
                self._shared.events.record(run.body, *event[:2], warning=event[2])

    async def _write_records(self) -> None:
        while True:
            run, record = await self._records.get()
            attempt = Attempt(Instance(record.task, record.index), record.attempt)
            await persist(partial(run.stored(attempt).put_record, record))


def _event(notice: Notice, *, small: bool) -> tuple[str, str, bool] | None:
    """The reason, the message, and whether it is a warning."""
    match notice:
        case RunStarted():
            return "RunStarted", "the run started", False
        case RunFinished(phase, _, message, _):
            return f"Run{phase}", message or "the run succeeded", phase == Phase.FAILED
        case SlaMissed(_, message):
            return "SlaMissed", message, True
        case Intervened(intervention, problem):
            what = f"{intervention.action} of {', '.join(intervention.tasks[:20]) or 'all tasks'}"
            what += f" by {intervention.actor}" if intervention.actor else ""
            return (
                ("InterventionRefused", f"{what}: {problem}", True)
                if problem
                else (intervention.action, what, False)
            )
        case AttemptEnded(record):
            instance = Instance(record.task, record.index)
            trouble = record.phase in (Phase.FAILED, Phase.RETRYING)
            if trouble or (small and record.index < 0 and record.phase != Phase.WAITING):
                why = f": {record.message or record.reason}" if record.reason else ""
                return f"Task{record.phase}", f"{instance}, attempt {record.attempt}{why}", trouble
    return None
