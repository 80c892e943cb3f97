"""A runtime's report, checked: it comes from a process that runs users' code."""

from datetime import timedelta
from typing import Literal

from pydantic import AwareDatetime, ConfigDict, Field

from dagpod_controller.api.base import Model
from dagpod_controller.api.run_status import Phase
from dagpod_controller.api.scalars import LONGEST_DURATION
from dagpod_controller.engine.outcome import Outcome


class Report(Model):
    """`dagpod.protocol.Report` describes the fields. A newer runtime may send more."""

    model_config = ConfigDict(extra="ignore")

    phase: Literal["Succeeded", "Failed", "Skipped", "Waiting"]
    reason: str | None = None
    message: str | None = None
    exit_code: int | None = Field(None, ge=-255, le=255)
    end_time: AwareDatetime | None = None
    retry: bool = True
    wait_seconds: float | None = Field(None, ge=0, le=LONGEST_DURATION.total_seconds())
    skip: list[str] = []

    def outcome(self) -> Outcome:
        # A condition's reason is one word, and the engine gives some reasons a meaning.
        reason = self.reason if self.reason and self.reason.isalnum() and self.phase != "Succeeded" else None
        return Outcome(
            Phase(self.phase),
            reason and reason[:64],
            self.message,
            self.exit_code,
            self.end_time,
            retry=self.retry,
            wait=None if self.wait_seconds is None else timedelta(seconds=self.wait_seconds),
            skips=tuple(self.skip),
        )
