"""Inside a mapped group, a skip reaches only the later tasks of its own instance.

The controller decides for all instances of a task at once, so each instance looks at its parents for itself.
"""

from __future__ import annotations

import json
from typing import Any

from dagpod.attempt import Attempt
from dagpod.errors import SkipTask
from dagpod.indexes import parse_indexes
from dagpod.sdk.mapping import class_of
from dagpod.sdk.operator import BaseOperator
from dagpod.sdk.values import text


def follows_instance(task: BaseOperator) -> bool:
    """Whether the task comes after another one of the same mapped group."""
    return task.expansion is not None and any(each.expansion is task.expansion for each in task.upstream_list)


def skips_alone(task: BaseOperator) -> bool:
    return (
        follows_instance(task)
        and text(task.trigger_rule) == "all_success"
        and class_of(task).runs_in_pod
        and not task.is_teardown
    )


def skip_with_parents(attempt: Attempt, task: BaseOperator) -> None:
    entries = json.loads(attempt.api.send("GET", "/v1/tasks"))
    for parent in task.upstream_list:
        index = attempt.assignment["index"] if parent.expansion is task.expansion else None
        if is_skipped(entries[parent.task_id], index):
            raise SkipTask(f"{parent.task_id} was skipped")


def is_skipped(entry: dict[str, Any], index: int | None) -> bool:
    """With no index, whether any instance is."""
    skipped = entry.get("mapped", {}).get("finished", {}).get("Skipped")
    if not skipped or index is None:
        return bool(skipped or entry["phase"] == "Skipped")
    return bool(parse_indexes(skipped) >> index & 1)
