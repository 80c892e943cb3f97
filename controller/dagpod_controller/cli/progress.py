"""Signs of life during long work, on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dagpod_controller.cli.output import note, one_line

Advance = Callable[[int, int | None, str], None]
"""Takes how much is done, out of how much, and a remark."""


@contextmanager
def working(message: str) -> Iterator[None]:
    """A spinner, on a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console

    with Console(stderr=True).status(message):
        yield


@contextmanager
def progress() -> Iterator[Advance]:
    """A bar on a terminal, and elsewhere a line for each change."""
    if not sys.stderr.isatty():
        last = ""

        def print_line(done: int, total: int | None, remark: str) -> None:
            nonlocal last
            if last != (last := f"{done:,}/{total or 0:,} {remark}"):
                note(last)

        yield print_line
        return
    from rich import progress as bars
    from rich.console import Console

    remarks = bars.TextColumn("{task.description}", markup=False)
    columns = bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeRemainingColumn(), remarks
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total, remark: bar.update(
            task, completed=done, total=total, description=one_line(remark)
        )
