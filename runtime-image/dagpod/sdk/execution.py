"""Runs a task or an alert of a Dag that was written in Python. The runner calls `execute`."""

from __future__ import annotations

from dagpod import bodies

TYPE_CHECKING = False
if TYPE_CHECKING:
    from dagpod.attempt import Attempt


def execute(attempt: Attempt) -> object:
    """A plain body needs neither the file nor the SDK, and pays for neither."""
    task = attempt.assignment["task"]
    python = task.get("sensor", task).get("python") or {}
    if not (python.get("operator") or python.get("callback")):
        return bodies.run(attempt)
    from dagpod.sdk import callbacks, running, source

    dag = source.find_dag(attempt)
    if python.get("operator"):
        return running.run_task(attempt, dag)
    callbacks.call(attempt, dag, python["callback"])
    return None
