"""A run before its first pass: its dates, and what it shows while it has no definition."""

from datetime import datetime

from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.run import DagRun
from dagpod_controller.api.run_status import FINISHED, Phase, RunStatus
from dagpod_controller.api.scalars import parse_logical_date
from dagpod_controller.engine.timetable import timetable_of
from dagpod_controller.engine.verdict import CANCELLED, Verdict, conditions_of

_RUN_ID_PREFIXES = {"Asset": "asset_triggered", "Triggered": "manual"}


def first_status(run: DagRun, definition: DagSpec, revision: str) -> RunStatus:
    spec, created = run.spec, run.metadata.creation_timestamp
    assert created
    timetable = timetable_of(definition)
    run_after = spec.run_after or created
    if spec.logical_date:
        logical_date = parse_logical_date(spec.logical_date, timetable.zone)
        start, end = timetable.interval_of(logical_date)
    else:
        logical_date = run_after
        start, end = timetable.manual_interval(run_after)
    prefix = _RUN_ID_PREFIXES.get(spec.run_type, spec.run_type.lower())
    return RunStatus(
        phase=Phase.QUEUED,
        conditions=run.status.conditions,
        revision=revision,
        history_id=run.metadata.uid,
        run_id=spec.run_id or f"{prefix}__{_id_time(run, run_after).isoformat()}",
        logical_date=logical_date,
        data_interval_start=spec.data_interval_start or start,
        data_interval_end=spec.data_interval_end or end,
        run_after=run_after,
    )


def _id_time(run: DagRun, run_after: datetime) -> datetime:
    """A creation time has whole seconds. The UID fills in the rest, so that runs made together differ."""
    if run.spec.run_after:
        return run_after
    return run_after.replace(microsecond=int.from_bytes(run.metadata.uid.encode()) % 999_983)


def status_without_definition(
    status: RunStatus, verdict: Verdict, generation: int, now: datetime, *, cancel: bool
) -> RunStatus:
    """For a run that waits for its Dag, or that can never start."""
    verdict = CANCELLED if cancel else verdict
    end_time = (status.end_time or now) if verdict.phase in FINISHED else None
    status = status.model_copy(
        update=verdict._asdict() | {"observed_generation": generation, "end_time": end_time}
    )
    return status.model_copy(update={"conditions": conditions_of(status, now, busy=False)})
