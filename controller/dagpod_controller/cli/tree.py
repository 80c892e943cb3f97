"""Lays a graph of tasks out as an outline: a chain runs straight down, and a fork branches."""

from collections.abc import Mapping, Sequence

_ROOT = ""


def outline(parents: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Each task's branch lines, in the order to print them. `parents` is in topological order.

    A task hangs from the last task that all its paths pass through, so a join follows the branches it joins.
    """
    above: dict[str, str] = {}
    depth = {_ROOT: 0}
    below: dict[str, list[str]] = {_ROOT: []}
    for task, upstream in parents.items():
        common, *others = upstream or [_ROOT]
        for other in others:
            while common != other:
                common, other = (
                    (above[common], other) if depth[common] > depth[other] else (common, above[other])
                )
        above[task], depth[task], below[task] = common, depth[common] + 1, []
        below[common].append(task)

    lines = {}
    stack = _branches(below[_ROOT], "")
    while stack:
        task, line, indent = stack.pop()
        lines[task] = line
        stack += _branches(below[task], indent)
    return lines


def _branches(tasks: list[str], indent: str) -> list[tuple[str, str, str]]:
    """Each task with its own line and the indent below it, last first."""
    if len(tasks) == 1 or len(indent) > 24:
        return [(task, indent, indent) for task in reversed(tasks)]
    last = [(task, indent + "└─ ", indent + "   ") for task in tasks[-1:]]
    return last + [(task, indent + "├─ ", indent + "│  ") for task in reversed(tasks[:-1])]
