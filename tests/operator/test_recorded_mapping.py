"""Fan-outs against what Airflow really computed, with real task processes."""

import pytest

from tests.engine.bench import PHASES, recorded

SOURCE = """
from dagpod.errors import SkipTask

def main(ti, row, reads, x=None, y=None):
    x = ti.xcom_pull(task_ids=reads) if reads else x
    if row["fn"] == "fail" or x in row.get("fail_on", []):
        raise RuntimeError("on purpose")
    if row["fn"] == "skip" or x in row.get("skip_on", []):
        raise SkipTask("on purpose")
    if x in row.get("none_on", []):
        return None
    return {
        "const": lambda: dict(row["pairs"]) if "pairs" in row else row.get("value"),
        "times10": lambda: x * 10,
        "echo": lambda: list(x) if isinstance(x, tuple) else x,
        "kwargs": lambda: {"x": x, "y": y},
    }[row["fn"]]()
"""


def axis(name, values):
    if isinstance(values, list):
        return {"as": name, "items": values}
    return {"as": name} | ({"zip": [{"from": id} for id in values["zip"]]} if "zip" in values else values)


def as_task(row):
    args = dict(row.get("args", {}))
    reads = args.pop("x")["from"] if isinstance(args.get("x"), dict) else None
    if isinstance(row.get("value"), dict):  # Kubernetes keeps no order among keys.
        row = row | {"pairs": list(row["value"].items())}
    task = {
        "id": row["id"],
        "dependsOn": row.get("upstream", []) + ([reads] if reads else []),
        "triggerRule": row.get("trigger_rule", "all_success"),
        "python": {"source": SOURCE, "args": args | {"row": row, "reads": reads or ""}},
    }
    if "expand" in row:
        task["forEach"] = {"product": [axis(*entry) for entry in row["expand"].items()]}
    if "expand_kwargs" in row:
        task["forEach"] = row["expand_kwargs"] | {"spread": True}
    return task


@pytest.mark.parametrize("row", recorded("mapping"), ids=lambda row: row["name"])
async def test_a_fan_out_ends_as_in_airflow(run_dag, row):
    run = await run_dag({"tasks": list(map(as_task, row["tasks"]))})
    assert run.phase == PHASES[row["run_state"]], run
    for id, instances in row["instances"].items():
        mapped = run.tasks[id].mapped
        assert [each["map_index"] for each in instances] == (list(range(mapped.count)) if mapped else [-1])
        for each in instances:
            assert run.status.instance(id, each["map_index"]).phase == PHASES[each["state"]], run
            if "value" in each:
                assert await run.xcom(id, index=each["map_index"]) == each["value"]
