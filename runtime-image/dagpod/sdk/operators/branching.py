"""Operators that choose which tasks run, and the empty ones that shape a graph."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any, ClassVar

from dagpod import attempt
from dagpod.errors import FailTask
from dagpod.sdk import findings
from dagpod.sdk.logs import LoggingMixin
from dagpod.sdk.operator import BaseOperator, Context, task_ids_of
from dagpod.sdk.states import WeekDay
from dagpod.sdk.values import Json, listed


class EmptyOperator(BaseOperator):
    """Does nothing, and needs no pod."""

    def execute(self, context: Context) -> None:
        pass

    def plain_body(self) -> Json | None:
        return {"empty": {}}


class LatestOnlyOperator(EmptyOperator):
    """Skips its direct downstream tasks in a scheduled run that is not the latest."""

    flow: ClassVar[Json] = {"latestOnly": True}


class ExternalTaskMarker(EmptyOperator):
    def __init__(
        self,
        *,
        external_dag_id: str,
        external_task_id: str,
        logical_date: object = None,
        execution_date: object = None,
        recursion_depth: int = 10,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        findings.warn(
            f"clearing {self.task_id!r} does not clear {external_task_id!r} of {external_dag_id!r}: "
            "clear that too with `dagpod clear`"
        )


class SkipMixin(LoggingMixin):
    """Lets an operator skip its direct downstream tasks. Those further down follow their trigger rules."""

    def skip(self, *args: Any, tasks: Any = None, **kwargs: Any) -> None:
        """The tasks come second in Airflow 3, and third before that."""
        running = attempt.current()
        named = task_ids_of(tasks if tasks is not None else args[min(len(args), 3) - 1])
        children = running.context["task"].downstream_task_ids
        running.skip += [id for id in named if id in children]
        if further := sorted(set(named) - children):
            self.log.warning(
                "Not directly downstream, so left to their trigger rules: %s", ", ".join(further)
            )

    def skip_all_except(self, ti: Any, branch_task_ids: Iterable[str] | str | None) -> None:
        task: BaseOperator = ti.task
        followed = _chosen(task, branch_task_ids)
        if task.flow.get("branch"):
            task.verdict = branch_task_ids if followed == [branch_task_ids] else followed
            return
        kept = {*followed}.union(*(task.dag.get_task(id).get_flat_relative_ids() for id in followed))
        attempt.current().skip += sorted(task.downstream_task_ids - kept)


def _chosen(task: BaseOperator, choice: Any) -> list[str]:
    """The ids of the tasks that a branch names. A group stands for its first tasks."""
    ids = []
    for id in listed(choice):
        if not isinstance(id, str):
            raise FailTask(f"a branch gives a task's id, a list of them or None, but not {id!r}")
        if id not in task.dag.task_group_dict and not task.dag.has_task(id):
            known = ", ".join(sorted(task.downstream_task_ids))
            raise FailTask(
                f"the branch chose {id!r}, which is no task of the DAG: its downstream tasks are {known}"
            )
        ids += task_ids_of(task.dag.task_group_dict.get(id, id))
    return ids


class BranchMixIn(SkipMixin):
    def do_branch(self, context: Context, branches_to_execute: Iterable[str] | str | None) -> Any:
        self.skip_all_except(context["ti"], branches_to_execute)
        return branches_to_execute


class BaseBranchOperator(BaseOperator, BranchMixIn):
    """Follows the tasks that `choose_branch` names, and skips its other direct downstream tasks."""

    flow: ClassVar[Json] = {"branch": True}

    def choose_branch(self, context: Context) -> Iterable[str] | str | None:
        raise NotImplementedError(f"{self.task_type} has no `choose_branch` method")

    def execute(self, context: Context) -> Any:
        return self.do_branch(context, self.choose_branch(context))


def moment_of(task: BaseOperator, context: Context, logical: bool) -> datetime:
    """The run's logical date or the present, in the DAG's zone."""
    zone = task.dag.timezone
    moment: datetime = context["logical_date"].astimezone(zone) if logical else datetime.now(zone)
    return moment


def week_days(days: Any) -> set[WeekDay]:
    return {WeekDay.convert(day) for day in listed(days)}


class _BranchOnTime(BaseBranchOperator):
    def __init__(
        self,
        *,
        follow_task_ids_if_true: Iterable[str] | str,
        follow_task_ids_if_false: Iterable[str] | str,
        use_task_logical_date: bool = False,
        use_task_execution_date: bool = False,
        use_task_execution_day: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.follow_task_ids_if_true = follow_task_ids_if_true
        self.follow_task_ids_if_false = follow_task_ids_if_false
        self.use_task_logical_date = (
            use_task_logical_date or use_task_execution_date or use_task_execution_day
        )

    def holds(self, moment: datetime) -> bool:
        raise NotImplementedError

    def choose_branch(self, context: Context) -> Iterable[str] | str:
        holds = self.holds(moment_of(self, context, self.use_task_logical_date))
        return self.follow_task_ids_if_true if holds else self.follow_task_ids_if_false


class BranchDayOfWeekOperator(_BranchOnTime):
    def __init__(self, *, week_day: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.week_day = week_days(week_day)

    def holds(self, moment: datetime) -> bool:
        return moment.isoweekday() in self.week_day


class BranchDateTimeOperator(_BranchOnTime):
    """Asks whether the time is between two moments, or between two times of day."""

    def __init__(
        self, *, target_lower: datetime | time | None, target_upper: datetime | time | None, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        if target_lower is None and target_upper is None:
            raise ValueError("BranchDateTimeOperator needs target_lower, target_upper or both")
        self.target_lower = target_lower
        self.target_upper = target_upper

    def holds(self, moment: datetime) -> bool:
        lower, upper = (self._on(moment.date(), bound) for bound in (self.target_lower, self.target_upper))
        if lower and upper and upper < lower and isinstance(self.target_upper, time):
            upper += timedelta(days=1)
        return (lower is None or lower <= moment) and (upper is None or moment <= upper)

    def _on(self, day: date, bound: datetime | time | None) -> datetime | None:
        moment = datetime.combine(day, bound) if isinstance(bound, time) else bound
        return moment and (moment if moment.tzinfo else moment.replace(tzinfo=self.dag.timezone))
