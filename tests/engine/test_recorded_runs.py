"""The engine against what Airflow really computed."""

import random

import pytest

from dagpod_controller.api.run_status import Phase
from dagpod_controller.engine.outcome import Outcome
from dagpod_controller.engine.rules import Decision, decide
from tests.engine.bench import FAILURE, PHASES, SKIP, Bench, recorded, task


def test_every_trigger_rule_decides_as_in_airflow():
    waits_for_a_failure = []
    for row in recorded("trigger-rules"):
        decision = decide(row["trigger_rule"], {PHASES[state] for state in row["upstream"]})
        if decision != Decision(row["decision"]):
            assert (row["trigger_rule"], row["decision"], decision) == (
                "all_success",
                "skipped",
                Decision.WAIT,
            )
            waits_for_a_failure.append(sorted(row["upstream"]))
    assert sorted(waits_for_a_failure) == [
        ["running", "running", "skipped"],
        ["running", "skipped"],
        ["running", "skipped", "skipped"],
        ["running", "skipped", "success"],
    ]


def as_task(row):
    fields = {"triggerRule": row["trigger_rule"], "retries": row.get("retries", 0)}
    if row["behaviour"] == "branch":
        fields["branch"] = True
    if row["behaviour"] == "short_circuit":
        fields |= {"shortCircuit": True, "respectTriggerRules": not row["ignore_downstream_trigger_rules"]}
    return task(row["id"], *row["upstream"], **fields)


def behaviour_of(rows):
    by_id = {row["id"]: row for row in rows}

    def behave(attempt):
        row = by_id[attempt.instance.task]
        if row["behaviour"] == "fail" or attempt.number <= row.get("failures", 0):
            return FAILURE
        if row["behaviour"] == "skip":
            return SKIP
        return Outcome(Phase.SUCCEEDED, result=row.get("follow", row.get("value")))

    return behave


@pytest.mark.parametrize("row", recorded("runs"), ids=lambda row: row["name"])
def test_a_run_ends_as_in_airflow_in_any_order(row):
    states, verdict = {id: PHASES[state] for id, state in row["states"].items()}, PHASES[row["run_state"]]
    if "quirk" in row:  # Airflow lets a skip hide the failure upstream of a leaf.
        states[row["tasks"][-1]["id"]] = Phase.UPSTREAM_FAILED
        verdict = Phase.FAILED
    for seed in range(4):
        bench = Bench(list(map(as_task, row["tasks"])), forgetful=seed == 0)
        bench.finish(behaviour_of(row["tasks"]), random.Random(seed))
        assert (bench.phases, bench.status.phase) == (states, verdict)
        assert {id: bench.status.tasks[id].try_number for id in row.get("tries", {})} == row.get("tries", {})


RULES = sorted({row["trigger_rule"] for row in recorded("trigger-rules")})


def random_rows(rng):
    ids = [f"t{number}" for number in range(rng.randint(2, 10))]
    return [
        {
            "id": id,
            "upstream": rng.sample(ids[:place], min(place, rng.randint(0, 3))),
            "trigger_rule": rng.choice([*RULES, *["all_success"] * 8]),
            "behaviour": (
                kind := rng.choice(["succeed", "succeed", "fail", "skip", "branch", "short_circuit"])
            ),
            "ignore_downstream_trigger_rules": rng.random() < 0.5,
            **(
                {"follow": rng.sample(ids, rng.randint(0, 2))}
                if kind == "branch"
                else {"value": rng.random() < 0.4}
            ),
        }
        for place, id in enumerate(ids)
    ]


def test_the_order_in_which_tasks_finish_changes_no_result():
    verdicts = set()
    for seed in range(300):
        rng = random.Random(seed)
        rows = random_rows(rng)
        tasks = [as_task(row) | rng.choice([{}] * 6 + [{"setup": True}, {"teardown": True}]) for row in rows]
        first, *others = (Bench(tasks, forgetful=False).finish(behaviour_of(rows), rng) for _ in range(5))
        for other in others:
            assert (other.phases, other.status.phase) == (first.phases, first.status.phase), seed
        verdicts.add(first.status.phase)
    assert verdicts == {Phase.SUCCEEDED, Phase.FAILED}
