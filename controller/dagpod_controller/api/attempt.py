"""One try at one task: how it is named, and what the store keeps about it."""

from typing import NamedTuple

from pydantic import AwareDatetime

from dagpod_controller.api.base import Model
from dagpod_controller.api.run_status import Phase

UNMAPPED = -1


class Instance(NamedTuple):
    """A task, one index of a mapped task, or an alert. An alert's id holds a colon, as no task's can."""

    task: str
    map_index: int = UNMAPPED

    def __str__(self) -> str:
        return self.task if self.map_index == UNMAPPED else f"{self.task}[{self.map_index}]"


class Attempt(NamedTuple):
    instance: Instance
    number: int


class AttemptRecord(Model):
    """How an attempt ended. Status holds only the latest attempt; the store has them all."""

    task: str
    index: int = UNMAPPED
    attempt: int
    phase: Phase
    pod_name: str | None = None
    queue_time: AwareDatetime | None = None
    start_time: AwareDatetime | None = None
    end_time: AwareDatetime
    exit_code: int | None = None
    reason: str | None = None
    message: str | None = None
