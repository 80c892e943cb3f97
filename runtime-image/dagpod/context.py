"""The names that templates and Python functions can use: Airflow 3's, and those that it dropped from 2."""

from __future__ import annotations

import json
from collections.abc import MutableMapping
from functools import cache, partial
from importlib import import_module
from types import SimpleNamespace

from dagpod import models, times
from dagpod.attempt import current

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Mapping
    from typing import Any

    from dagpod.attempt import Attempt
    from dagpod.protocol import Assignment

    Makers = dict[str, Callable[[], Any]]

_ON_SCHEDULE = ("Scheduled", "Backfill")
_ASSET_EVENTS = ("triggering_asset_events", "triggering_dataset_events")
_SUPPLIED = ("run_id", "task_instance_key_str", *_ASSET_EVENTS, "alert", "exception", "reason")


class _Pending:
    def __init__(self, make: Callable[[], object]) -> None:
        self.make = cache(make)


class Context(MutableMapping[str, "Any"]):
    """A mapping whose values are made on first use, since some cost an import or a request."""

    def __init__(self, values: Mapping[str, Any] | None = None, /, **more: Any) -> None:
        self._values = dict(values or {}, **more)
        self.supplied: set[str] = set()
        """The names whose values come from the run and not from the Dag's author. Templates quote them."""

    def __getitem__(self, name: str) -> Any:
        value = self._values[name]
        return value.make() if isinstance(value, _Pending) else value

    def __setitem__(self, name: str, value: Any) -> None:
        self._values[name] = value

    def __delitem__(self, name: str) -> None:
        del self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return repr(dict(self))

    def copy(self) -> Context:
        twin = Context(self._values)
        twin.supplied = set(self.supplied)
        return twin

    __copy__ = copy


class _Lookup:
    """`var.value`, `var.json` and `conn`: a name is an attribute, an item or the argument of `get`."""

    def __init__(self, read: Callable[[str], object]) -> None:
        self._read = read

    def __getattr__(self, name: str) -> object:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._read(name)

    def get(self, name: str, default: object = None) -> object:
        try:
            return self._read(name)
        except KeyError:
            return default


def current_context() -> Context:
    return current().context


def context_of(attempt: Attempt) -> Context:
    assignment = attempt.assignment
    run, alert = assignment["run"], assignment["alert"]
    instance = cache(partial(models.TaskInstance.of, attempt))
    makers: Makers = {
        "ti": instance,
        "task_instance": instance,
        "dag_run": partial(models.DagRun, attempt),
        "dag": partial(models.Dag, assignment),
        "task": partial(models.task_of, assignment),
        "macros": partial(import_module, "dagpod.templating.macros"),
        "var": _variables,
        "conn": lambda: _Lookup(import_module("dagpod.connections").Connection.get),
        "task_instance_key_str": lambda: f"{instance().dag_id}__{instance().task_id}__{_run_key(assignment)}",
        **dict.fromkeys(_ASSET_EVENTS, partial(_asset_events, assignment)),
        **_dates(assignment),
        **_previous_success(attempt),
    }
    context = Context(
        {name: _Pending(make) for name, make in makers.items()},
        run_id=run["runId"],
        params=assignment["params"] | run["conf"],
        try_number=assignment["tryNumber"],
        inlets=[],
        outlets=assignment["task"].get("outlets") or [],
        test_mode=False,
    )
    if alert:
        context.update(alert=alert, exception=alert["message"], reason=alert["reason"])
    context.update(attempt.items)
    context.supplied = {*_SUPPLIED, *(() if assignment.get("literalItems") else attempt.items)}
    return context


def arguments_for(
    function: Callable[..., object], given: Mapping[str, Any], context: Mapping[str, Any], positional: int = 0
) -> dict[str, Any]:
    """`given`, and from the context what else the function names. One with `**kwargs` gets all of it."""
    import inspect

    parameters = list(inspect.signature(function).parameters.values())
    by_position = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    if any(p.kind is p.VAR_KEYWORD for p in parameters):
        wanted = list(context)
    else:
        wanted = [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    taken = {*given, *by_position[:positional]}
    return {name: context[name] for name in wanted if name in context and name not in taken} | dict(given)


def _run_key(assignment: Assignment) -> str:
    """The run's day, or its id where Airflow 3 would have given it no date."""
    run, source = assignment["run"], assignment["dag"]["source"] or {}
    dated = run["runType"] in _ON_SCHEDULE or run["logicalDate"] != run["runAfter"]
    if dated or source.get("airflowVersion") == 2:
        return times.parse(run["logicalDate"]).strftime("%Y%m%d")
    return run["runId"]


def _dates(assignment: Assignment) -> Makers:
    run = assignment["run"]
    logical = run["logicalDate"]
    # Airflow 2 gives a run that is not on the schedule its own date as both neighbours.
    on_schedule = run["runType"] in _ON_SCHEDULE
    before = (on_schedule and assignment["previousLogicalDate"]) or logical
    after = (on_schedule and assignment["nextLogicalDate"]) or logical

    def written(text: str, form: str, days: int = 0) -> str:
        from datetime import timedelta

        return (times.parse(text) + timedelta(days)).strftime(form)

    makers: Makers = {
        "logical_date": partial(times.moment, logical),
        "execution_date": partial(times.moment, logical),
        "prev_execution_date": partial(times.moment, before),
        "next_execution_date": partial(times.moment, after),
        "data_interval_start": partial(times.moment, run["dataIntervalStart"]),
        "data_interval_end": partial(times.moment, run["dataIntervalEnd"]),
        "ts": lambda: times.parse(logical).isoformat(),
        "ts_nodash": partial(written, logical, "%Y%m%dT%H%M%S"),
        "ts_nodash_with_tz": lambda: times.parse(logical).isoformat().replace("-", "").replace(":", ""),
    }
    for name, text, days in (
        ("ds", logical, 0),
        ("yesterday_ds", logical, -1),
        ("tomorrow_ds", logical, 1),
        ("prev_ds", before, 0),
        ("next_ds", after, 0),
    ):
        makers[name] = partial(written, text, "%Y-%m-%d", days)
        makers[f"{name}_nodash"] = partial(written, text, "%Y%m%d", days)
    return makers


def _previous_success(attempt: Attempt) -> Makers:
    previous = cache(lambda: json.loads(attempt.api.get("/v1/previous") or "{}"))
    fields = {
        "prev_data_interval_start_success": "dataIntervalStart",
        "prev_data_interval_end_success": "dataIntervalEnd",
        "prev_start_date_success": "startTime",
        "prev_end_date_success": "endTime",
        "prev_execution_date_success": "logicalDate",
    }

    def read(field: str) -> object:
        return times.moment(previous().get(field))

    return {name: partial(read, field) for name, field in fields.items()}


def _variables() -> SimpleNamespace:
    from dagpod.variables import Variable

    return SimpleNamespace(
        value=_Lookup(Variable.get), json=_Lookup(partial(Variable.get, deserialize_json=True))
    )


def _asset_events(assignment: Assignment) -> dict[str, list[SimpleNamespace]]:
    return {
        event["uri"]: [SimpleNamespace(uri=event["uri"], timestamp=times.moment(event["time"]), extra={})]
        for event in assignment["run"]["assetEvents"]
    }
