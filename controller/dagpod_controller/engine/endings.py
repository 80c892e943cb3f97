"""Ending a task from outside: by the graph's decision, a cancel, a timeout or a mark."""

from datetime import datetime

from dagpod_controller.api.attempt import AttemptRecord, Instance
from dagpod_controller.api.run_status import InstanceStatus
from dagpod_controller.engine import lifecycle, mapping
from dagpod_controller.engine.board import Board, shorten
from dagpod_controller.engine.notices import AttemptEnded, Notice, TaskDecided
from dagpod_controller.engine.outcome import Outcome
from dagpod_controller.engine.plan import literal_count


def notice_of_end(instance: Instance, before: InstanceStatus, after: InstanceStatus) -> AttemptEnded:
    assert after.end_time
    return AttemptEnded(
        AttemptRecord(
            task=instance.task,
            index=instance.map_index,
            attempt=before.attempts,
            phase=after.phase,
            pod_name=before.pod_name,
            queue_time=before.queue_time,
            start_time=before.start_time,
            end_time=after.end_time,
            exit_code=after.exit_code,
            reason=after.reason,
            message=after.message and shorten(after.message),
        )
    )


def interruptions(board: Board, id: str, outcome: Outcome, now: datetime, indexes: int = -1) -> list[Notice]:
    """The ends of the attempts that a task has in progress."""
    entry = board.new_entry(id)
    opened = (
        {
            Instance(id, int(index)): status
            for index, status in entry.mapped.open.items()
            if indexes >> int(index) & 1
        }
        if entry.mapped
        else {Instance(id): entry}
    )
    return [
        notice_of_end(instance, status, lifecycle.finish(status, outcome, now))
        for instance, status in opened.items()
        if status.in_progress
    ]


def end_task(
    board: Board, id: str, outcome: Outcome, now: datetime, indexes: int | None = None
) -> list[Notice]:
    """Of a mapped task it ends the instances in `indexes`, or else those that have not finished."""
    entry = board.new_entry(id)
    mapped = entry.mapped
    if mapped is None and (count := literal_count(board.plan.tasks[id])):
        mapped = board.new_instances(id, count)
    if mapped is None:
        notices = interruptions(board, id, outcome, now)
        board.put_entry(id, lifecycle.finish(entry, outcome, now))
    else:
        chosen = mapping.everything(mapped) & (~mapping.finished(mapped) if indexes is None else indexes)
        notices = interruptions(board, id, outcome, now, chosen)
        entry = lifecycle.explain(entry, outcome.reason, outcome.message)
        board.put_entry(id, mapping.summarize(entry, mapping.close(mapped, chosen, outcome.phase), now))
    return notices or [TaskDecided(id, outcome.phase)]
