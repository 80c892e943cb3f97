"""Decides when updates of assets earn a Dag a run.

A consumer looks only at each asset's latest update, so updates that arrive while it waits share one run.
"""

from collections.abc import Mapping
from datetime import datetime

from dagpod_controller.api.dag import AssetSchedule
from dagpod_controller.api.dag_status import AssetCursor
from dagpod_controller.api.run import AssetEventRef


def listen(
    rule: AssetSchedule | None, cursors: list[AssetCursor], now: datetime, *, resumed: bool
) -> list[AssetCursor]:
    """The cursors for a new spec. As in Airflow, updates during a suspension do not count."""
    known = {cursor.uri: cursor for cursor in cursors}
    if resumed:
        known = {uri: cursor.model_copy(update={"start_time": now}) for uri, cursor in known.items()}
    uris = dict.fromkeys(rule.all or rule.any or []) if rule else {}
    return [known.get(uri) or AssetCursor(uri=uri, start_time=now) for uri in uris]


def absorb(cursors: list[AssetCursor], latest: Mapping[str, AssetEventRef | None]) -> list[AssetCursor]:
    return [
        cursor.model_copy(update={"sequence": update.sequence, "pending": update})
        if (update := latest[cursor.uri])
        and update.sequence != cursor.sequence
        and update.time >= cursor.start_time
        else cursor
        for cursor in cursors
    ]


def earned(rule: AssetSchedule, cursors: list[AssetCursor]) -> list[AssetEventRef]:
    """The updates that start a run now. Empty while the rule is not met."""
    pending = [cursor.pending for cursor in cursors if cursor.pending]
    return pending if rule.any or len(pending) == len(cursors) else []


def spent(cursors: list[AssetCursor]) -> list[AssetCursor]:
    return [cursor.model_copy(update={"pending": None}) for cursor in cursors]
