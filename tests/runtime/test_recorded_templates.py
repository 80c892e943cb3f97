"""Every template that was recorded from Airflow, rendered by a real task process."""

import json
from collections import defaultdict
from pathlib import Path

import pytest

from tests.runtime.shapes import python

ROWS = [json.loads(line) for line in (Path(__file__).parents[1] / "recorded/templates.jsonl").open()]
GROUPS = defaultdict(list)
for row in ROWS:
    GROUPS[json.dumps([row["context"], row["native"]])].append(row)

AIRFLOW_2 = {
    "{{ execution_date }}": "2024-02-29 00:00:00+00:00",
    "{{ next_ds }}": "2024-03-01",
    "{{ prev_ds }}": "2024-02-28",
    "{{ yesterday_ds }}": "2024-02-28",
}
QUIRKS = {
    "{{ dag_run.run_type }}": {"type": "str", "value": "scheduled"},
    "{{ logical_date.in_timezone('America/New_York') | ts_nodash_with_tz }}": {
        "type": "str",
        "value": "20240228T190000-0500",
    },
    "{{ nope }}": {"error": "UndefinedError"},
}
ALWAYS_DATED = {
    "{{ ds }}": "2024-05-15",
    **dict.fromkeys(
        ("{{ logical_date }}", "{{ data_interval_start }}", "{{ dag_run.logical_date }}"),
        "2024-05-15 10:20:30+00:00",
    ),
}
# The templates arrive in the source, which is not rendered, so that one process can try them all.
RENDER_ALL = """
from dagpod.attempt import current
from dagpod.templating.render import render_task

def outcome(template):
    try:
        value = render_task(current(), {"python": {"args": {"x": template}}})[0]["python"]["args"]["x"]
    except Exception as error:
        return {"error": str(error)}
    return {"type": type(value).__name__, "value": list(value) if type(value) is tuple else value}

def main():
    return [outcome(template) for template in TEMPLATES]
"""


def expected(row):
    template = row["template"]
    if "quirk" in row:
        return QUIRKS[template]
    ours = ALWAYS_DATED if row["context"]["logical_date"] is None else AIRFLOW_2
    if template in ours:
        return {"type": "str", "value": ours[template]}
    return {key: row[key] for key in ("type", "value", "error") if key in row}


async def run_in(run_dag, context, native, task):
    dag = {
        "dagId": context["dag_id"],
        "timeZone": context["timezone"],
        "schedule": context["schedule"],
        "suspend": True,
        "owner": context["owner"],
        "params": context["dag_params"],
        "nativeTemplates": native,
        "tasks": [task | {"params": context["task_params"]}],
    }
    date = context["logical_date"] or context["run_after"]
    return await run_dag(
        dag,
        conf=context["conf"],
        run_type=context["run_type"].title(),
        run_id="my-run" if context["run_id"] == "my-run" else None,
        logical_date=date,
        data_interval_start=context["data_interval_start"] or date,
        data_interval_end=context["data_interval_end"] or date,
        run_after=context["run_after"],
    )


@pytest.mark.parametrize("rows", GROUPS.values())
async def test_templates_render_as_in_airflow(run_dag, rows):
    source = f"{RENDER_ALL}\nTEMPLATES = {[row['template'] for row in rows]!r}"
    run = await run_in(run_dag, rows[0]["context"], rows[0]["native"], python("load", source))
    assert run.phase == "Succeeded", run
    for row, outcome in zip(rows, await run.xcom("load"), strict=True):
        if error := expected(row).get("error"):
            assert error.replace("AirflowRuntimeError", "is not defined") in outcome.get("error", ""), row
        else:
            assert outcome == expected(row), row["template"]


@pytest.mark.parametrize("rows", [rows for rows in GROUPS.values() if not rows[0]["native"]])
async def test_quoting_for_a_shell_changes_no_text(run_dag, rows):
    rows = [row for row in rows if "value" in expected(row) and "\n" not in row["template"]]
    script = "\n".join(["cat <<'EOF'", *(row["template"] for row in rows), "EOF"])
    run = await run_in(run_dag, rows[0]["context"], False, {"id": "load", "bash": script})
    assert (await run.log("load")).splitlines() == [expected(row)["value"] for row in rows]
