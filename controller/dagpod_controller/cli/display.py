"""Shows a run while it goes on: as a live tree on a terminal, and as plain lines elsewhere."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime

import click

from dagpod_controller.api.run_status import FINISHED, InstanceStatus, RunStatus
from dagpod_controller.cli.output import printable
from dagpod_controller.cli.story import details, event_line, is_news, verdict
from dagpod_controller.engine.plan import Plan


class Display:
    """Plain lines. All that it is given to print must be printable already."""

    def __init__(self, name: str, *, err: bool) -> None:
        self.name = name
        self._err = err
        self._last_said: str | None = None

    def print(self, lines: str) -> None:
        click.echo(lines, err=self._err)

    def show(self, status: RunStatus, plan: Plan | None) -> None:
        """The run as a whole, which is told only when something holds it up."""
        if status.phase not in FINISHED and status.message not in (None, "", self._last_said):
            self.print(verdict(self.name, status))
        self._last_said = status.message

    def tell(self, name: str, status: InstanceStatus) -> None:
        """A change of one task."""
        if is_news(status):
            clock = click.style(f"{datetime.now().astimezone():%H:%M:%S}", dim=True)
            self.print(f"{clock} {event_line(name, status, details(status))}")


class DisplayHandler(logging.Handler):
    """The controller's warnings quote users' text, and must not land in the middle of a tree."""

    def __init__(self, display: Display) -> None:
        super().__init__(logging.WARNING)
        self._display = display

    def emit(self, record: logging.LogRecord) -> None:
        self._display.print(f"{record.levelname.lower()}: {printable(self.format(record))}")


@contextmanager
def display(name: str, *, err: bool) -> Iterator[Display]:
    if (sys.stderr if err else sys.stdout).isatty():
        from dagpod_controller.cli.live_tree import LiveTree

        if (tree := LiveTree(name, err=err)).live.console.is_interactive:
            with tree.live:
                yield tree
                tree.finish()
            return
    yield Display(name, err=err)
