"""A run's tasks as a tree that is redrawn in place. It is built from `Text`, in which nothing is markup."""

import time

from rich.cells import cell_len
from rich.console import Console, Group
from rich.live import Live
from rich.segment import Segment, Segments
from rich.text import Text

from dagpod_controller.api.run_status import ENDED_WELL, InstanceStatus, Phase, RunStatus, TaskStatus
from dagpod_controller.cli.display import Display
from dagpod_controller.cli.output import PHASE_COLOURS, listed, one_line
from dagpod_controller.cli.story import details, elapsed
from dagpod_controller.cli.tree import outline
from dagpod_controller.engine.plan import Plan

_MARKS = {
    Phase.QUEUED: "◌",
    Phase.RETRYING: "↻",
    Phase.WAITING: "◔",
    Phase.SUCCEEDED: "✔",
    Phase.FAILED: "✘",
    Phase.SKIPPED: "↷",
    Phase.UPSTREAM_FAILED: "⊘",
    Phase.CANCELLED: "■",
}
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_FRAMES_A_SECOND = 8
_WIDEST_NAME = 48
_MOST_FINAL_ROWS = 200


class LiveTree(Display):
    def __init__(self, name: str, *, err: bool) -> None:
        super().__init__(name, err=err)
        self._console = Console(stderr=err)
        self._view: tuple[RunStatus, Plan | None, dict[str, str]] = RunStatus(), None, {}
        """Replaced whole, since another thread draws it."""
        self._has_printed = self._is_finished = False
        self.live = Live(
            console=self._console, get_renderable=self._draw, refresh_per_second=_FRAMES_A_SECOND
        )

    def print(self, lines: str) -> None:
        self._has_printed = True
        self._console.print(Segments([Segment(lines + "\n")]), crop=False)

    def show(self, status: RunStatus, plan: Plan | None) -> None:
        _, known, branches = self._view
        if plan and plan is not known:
            branches = outline({task_id: plan.parents[task_id] for task_id in plan.order})
        self._view = status, plan or known, branches

    def tell(self, name: str, status: InstanceStatus) -> None:
        """The tree shows the present, so only what it would cut short or forget gets a line."""
        if status.phase in (Phase.RETRYING, Phase.FAILED):
            super().tell(name, status)

    def finish(self) -> None:
        self._is_finished = True

    def _draw(self) -> Group:
        status, plan, branches = self._view
        room = _MOST_FINAL_ROWS if self._is_finished else max(self._console.height * 2 // 3, 3)
        shown = list(branches)
        if len(shown) > room:
            chosen = set(sorted(shown, key=lambda task_id: _dullness(status.tasks.get(task_id)))[:room])
            shown = [task_id for task_id in shown if task_id in chosen]
            branches = dict.fromkeys(branches, "")
        width = (
            min(max((cell_len(branches[task_id] + task_id) for task_id in shown), default=0), _WIDEST_NAME)
            + 2
        )
        rows = [Text()] if self._has_printed else []
        rows.append(self._heading(status))
        rows += [
            _row(branches[task_id], task_id, status.tasks.get(task_id), plan.parents[task_id], width)
            for task_id in shown
            if plan
        ]
        rows += [_row("", task_id, alert, [], width) for task_id, alert in status.alerts.items()][-3:]
        if hidden := len(branches) - len(shown):
            rows.append(Text(f"  … and {hidden:,} more", "dim"))
        for row in rows:
            row.no_wrap, row.overflow = True, "ellipsis"
        return Group(*rows)

    def _heading(self, status: RunStatus) -> Text:
        phase = status.phase or Phase.QUEUED
        facts = [status.progress, elapsed(status), status.message if phase != Phase.SUCCEEDED else None]
        return Text.assemble(
            (one_line(self.name), "bold"),
            "  ",
            (phase, f"bold {PHASE_COLOURS.get(phase, '')}"),
            "".join(f"  {one_line(fact)}" for fact in facts if fact),
        )


def _dullness(status: TaskStatus | None) -> int:
    if status is None:
        return 3
    return {Phase.FAILED: 0, Phase.RUNNING: 1, Phase.UPSTREAM_FAILED: 4}.get(
        status.phase, 5 if status.phase in ENDED_WELL else 2
    )


def _row(branch: str, task_id: str, status: InstanceStatus | None, parents: list[str], width: int) -> Text:
    if status is None:
        mark, colour, rest = "○", "dim", Text(f"after {listed(parents, 3)}" if parents else "", "dim")
    else:
        spinner = _SPINNER[int(time.monotonic() * _FRAMES_A_SECOND) % len(_SPINNER)]
        mark, colour = _MARKS.get(status.phase, spinner), PHASE_COLOURS.get(status.phase, "")
        notes = "  ".join(filter(None, [_instances(status), details(status)]))
        rest = Text.assemble((f"{status.phase:9}", colour), f" {elapsed(status):>6}  ", notes)
    name = Text.assemble((branch, "dim"), (mark, colour), " ", (one_line(task_id), "" if status else "dim"))
    name.truncate(width, overflow="ellipsis", pad=True)
    return Text.assemble("  ", name, "  ", rest)


def _instances(status: InstanceStatus) -> str:
    if not isinstance(status, TaskStatus) or status.mapped is None:
        return ""
    counts = {phase: indexes.bit_count() for phase, indexes in status.mapped.finished.items()}
    others = "".join(
        f", {count:,} {phase}" for phase, count in counts.items() if count and phase != Phase.SUCCEEDED
    )
    return f"{sum(counts.values()):,}/{status.mapped.count:,} done{others}"
