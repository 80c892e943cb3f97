"""`upcoming` gives the runs that Airflow gave."""

import json
from datetime import datetime
from itertools import islice
from pathlib import Path

import pytest

from dagpod_controller.api.dag import Dag
from dagpod_controller.engine.schedule import upcoming

RECORDED = Path(__file__).parents[1] / "recorded" / "schedules.jsonl"
ROWS = [json.loads(line) for line in RECORDED.read_text().splitlines()]
LEFT_OUT_BY_AIRFLOW = {
    "new-york-spring-start-just-after-gap": "2024-03-10T07:30:00Z",
    "new-york-fall-start-in-first-pass-of-fold": "2024-11-03T06:30:00Z",
}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['name']}-{row['family']}")
def test_recorded_row(row):
    schedule = row["schedule"]
    spec = {
        "schedule": schedule if isinstance(schedule, str) else f"@every {schedule['seconds']}s",
        "timeZone": row["timezone"],
        "timetable": row["family"].title(),
        "startDate": row["start_date"],
        "endDate": row["end_date"],
        "catchup": row["catchup"],
        "tasks": [],
    }
    ticks = upcoming(Dag(metadata={"name": "d"}, spec=spec), datetime.fromisoformat(row["now"]))
    if "quirk" in row:
        assert next(ticks).to_json()["logicalDate"] == LEFT_OUT_BY_AIRFLOW[row["name"]]
    fields = ("logical_date", "data_interval_start", "data_interval_end", "run_after")
    expected = [[run[field] for field in fields] for run in [*row["runs"], row["next"]] if run]
    assert [list(tick.to_json().values()) for tick in islice(ticks, len(row["runs"]) + 1)] == expected
