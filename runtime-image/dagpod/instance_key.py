"""What names one try of a task. It stands apart because `typing` is slow to import."""

from typing import NamedTuple


class TaskInstanceKey(NamedTuple):
    dag_id: str
    task_id: str
    run_id: str
    try_number: int = 1
    map_index: int = -1
