import pytest

from dagpod_controller.engine.checks import parse_dag
from tests.engine.bench import task

A = task("a")


@pytest.mark.parametrize(
    ("spec", "problem"),
    [
        ({"tasks": [task("a", "c"), task("b", "a"), task("c", "b")]}, "cycle: a -> b -> c -> a"),
        ({"tasks": [task("a", "a")]}, "tasks[0].dependsOn: the tasks form a cycle: a -> a"),
        (
            {"tasks": [task("extract"), task("b", "extrct")]},
            "tasks[1].dependsOn[0]: 'b' depends on the unknown task 'extrct'; did you mean 'extract'?",
        ),
        (
            {"tasks": [task("a", forEach={"from": "b"})]},
            "tasks[0].forEach: 'a' depends on the unknown task 'b'",
        ),
        ({"tasks": [A, A]}, "tasks[1].id: the id 'a' is used twice"),
        ({"tasks": [task("a b")]}, "tasks[0].id: the id 'a b' holds ' '"),
        ({"tasks": [A | {"retrys": 1}]}, "tasks[0].retrys: unknown field 'retrys'; did you mean 'retries'?"),
        ({"tasks": [A | {"pod": {"resource": {}}}]}, "did you mean 'resources'?"),
        ({"tasks": [A], "onFailure": [{"emial": {}}]}, "did you mean 'email'?"),
        ({"tasks": [A | {"empty": {}}]}, "but has bash and empty"),
        ({"tasks": [{"id": "a"}]}, "but has none"),
        ({"tasks": [A | {"timeout": "5 minutes"}]}, "tasks[0].timeout: '5 minutes' is not a duration"),
        ({"tasks": [A | {"timeout": 30}]}, "30 is not a duration"),
        ({"tasks": [A | {"bash": "echo {{ ds"}]}, "tasks[0].bash: "),
        ({"tasks": [A], "onFailure": [{"bash": "{% if %}"}]}, "onFailure[0].bash: "),
        ({"tasks": [A], "schedule": "0 0 30 2 *"}, "schedule: "),
        ({"tasks": [task("a", branch=True, forEach={"items": [1]})]}, "is mapped, so it cannot choose"),
        (
            {"tasks": [task("a", forEach={"product": [{"as": x, "items": [0] * 50} for x in "xyz"]})]},
            "fans out to 125,000 instances, and the limit is 100,000",
        ),
        (
            {"tasks": [task(f"t{n}", *(f"t{m}" for m in range(n))) for n in range(450)]},
            "101,025 edges, and the limit is 100,000",
        ),
    ],
)
def test_a_bad_dag_gets_its_cause_and_place(spec, problem):
    _, problems = parse_dag({"metadata": {"name": "dag"}, "spec": spec})
    assert problem in str(problems[0])


def test_any_airflow_id_is_accepted():
    ids = ["campaña", "日本語", "Upper.case_", "a-b", "a_b", "x" * 250]
    assert parse_dag({"metadata": {"name": "dag"}, "spec": {"tasks": list(map(task, ids))}})[1] == []
