"""Raising alerts. One is pending in status from the write that records its cause until it has run."""

from datetime import datetime

from dagpod_controller.api.attempt import Instance
from dagpod_controller.api.run_status import AlertCause, AlertStatus, InstanceStatus, Phase
from dagpod_controller.engine.board import Board, shorten

EVENT_OF_PHASE = {Phase.SUCCEEDED: "onSuccess", Phase.FAILED: "onFailure", Phase.RETRYING: "onRetry"}
BACKLOG = 200
"""With this many pending, a run starts no further task, so that its status stays bounded."""


def is_alert(id: str) -> bool:
    return ":" in id


def about(event: str, instance: Instance, status: InstanceStatus) -> AlertCause:
    return AlertCause(
        event=event,
        task=instance.task,
        index=instance.map_index,
        attempt=status.attempts,
        reason=status.reason,
        message=status.message and shorten(status.message),
    )


class Alerts:
    def __init__(self, board: Board, count: int) -> None:
        self._board = board
        self.count = count

    @property
    def pending(self) -> int:
        return sum(Instance(id) in self._board.open for id in self._board.alerts)

    def raise_all(self, declared_by: str | None, cause: AlertCause, now: datetime) -> list[Instance]:
        """Queues the alerts that a task, or with None the Dag, declares for the event."""
        raised = []
        for position in range(len(self._board.plan.alerts(cause.event, declared_by))):
            self.count += 1
            raised.append(Instance(f"{cause.event}:{self.count}"))
            placed = cause.model_copy(update={"declared_by": declared_by, "position": position})
            self._board.put(raised[-1], AlertStatus(phase=Phase.QUEUED, cause=placed), now)
        return raised
