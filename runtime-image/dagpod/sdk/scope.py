"""The `with` blocks that are open while a file defines its DAGs."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dagpod.sdk.dags import DAG
    from dagpod.sdk.graph import GuardedBlock
    from dagpod.sdk.groups import TaskGroup

dags: list[DAG] = []
groups: list[TaskGroup] = []
guarded: list[GuardedBlock] = []
registered: list[DAG] = []
"""The DAGs of `with` blocks and `@dag` functions, which count even if no variable holds them."""


def current_dag() -> DAG | None:
    return dags[-1] if dags else None


def current_group(dag: DAG | None) -> TaskGroup | None:
    return groups[-1] if groups and groups[-1].dag is dag else None


def reset() -> None:
    for stack in (dags, groups, guarded, registered):
        stack.clear()
