"""The CRDs, as kubectl's users meet them."""

import json
import re
from pathlib import Path

import pytest
import yaml

from dagpod_controller.api.crds import crd_files, crds, reference
from dagpod_controller.api.openapi import children
from dagpod_controller.cluster.interface import DAGS, KINDS, RUNS, Invalid, Key

ROOT = Path(__file__).parents[2]
REGENERATE = "run: python -m dagpod_controller.api.crds crds docs/reference.md"
TASKS = "tasks: [{id: a, bash: 'true'}]"


def manifest(kind, spec, name="it"):
    return f"apiVersion: dagpod.io/v1alpha1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n"


def test_the_files_are_what_the_models_give():
    is_current = {path.name: path.read_text() for path in (ROOT / "crds").glob("*.yaml")} == crd_files()
    assert is_current, REGENERATE
    is_current = (ROOT / "docs" / "reference.md").read_text() == reference()
    assert is_current, REGENERATE


def test_only_the_observed_generation_has_a_default():
    waiting = [crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"] for crd in crds()]
    for schema in waiting:
        assert schema.get("default", -1) in (-1, {"observedGeneration": -1})
        waiting += children(schema)


def test_the_files_fit_a_client_side_apply(kubectl):
    assert all(len(json.dumps(crd, separators=(",", ":"))) < 200 * 1024 for crd in crds())
    assert kubectl("apply", "--dry-run=server", "-f", ROOT / "crds").count("configured") == 4


@pytest.mark.parametrize(
    ("kind", "spec", "message"),
    [
        ("Dag", "tasks: [{id: a, bash: x, empty: {}}]", "the task a needs exactly one of bash, python"),
        ("Dag", "tasks: [{id: a}]", "the task a needs exactly one"),
        ("Dag", "tasks: [{id: a, bash: x}, {id: a, bash: x}]", "Duplicate value"),
        ("Dag", "tasks: [{id: a b, bash: x}]", r"spec.tasks\[0\].id"),
        ("Dag", "tasks: [{id: a, bash: x, dependOn: [b]}]", r'unknown field "spec.tasks\[0\].dependOn"'),
        ("Dag", "tasks: [{id: a, bash: x, timeout: soon}]", r"spec.tasks\[0\].timeout"),
        ("Dag", "tasks: [{id: a, bash: x, triggerRule: some}]", "supported values"),
        ("Dag", "tasks: [{id: a, sensor: {mode: poke}}]", "a sensor needs exactly one"),
        ("Dag", "tasks: [{id: a, bash: x, onRetry: [{retries: 1}]}]", "an alert needs exactly one"),
        ("Dag", f"{TASKS}, maxActiveRuns: 0", "greater than or equal to 1"),
        ("Dag", "schedule: '@daily'", "spec.tasks: Required"),
        ("DagRun", "dagName: a, logicalDate: yesterday", "spec.logicalDate"),
        ("DagBackfill", "dagName: a, startDate: 2027-01-01", "spec.endDate: Required"),
        ("DagPool", "slots: -1", "greater than or equal to 0"),
    ],
)
def test_bad_input_is_refused(kubectl, kind, spec, message):
    result = kubectl.run("apply", "-f", "-", stdin=manifest(kind, spec))
    assert result.returncode == 1
    assert re.search(message, result.stderr), result.stderr


def test_a_dags_name_fits_a_label(kubectl):
    kubectl.apply(manifest("Dag", TASKS, "a" * 63))
    assert "63" in kubectl.run("apply", "-f", "-", stdin=manifest("Dag", TASKS, "a" * 64)).stderr


def test_a_spec_is_stored_as_written(kubectl):
    text = manifest(
        "Dag",
        """startDate: '2027-01-01', params: {deep: {list: [1, {a: b}]}}, defaults: {retryDelay: 1h30m},
        onFailure: [{email: {to: [a@example.com]}}],
        tasks: [
          {id: campaña.日本_1, empty: {}, env: {PORT: 80}, pod: {resources: {limits: {memory: 1Gi}}}},
          {id: b, http: {json: [1, x]}, forEach: {items: [1, null, {a: [b]}]}}]""",
    )
    kubectl.apply(text)
    assert kubectl.get("dag", "it")["spec"] == yaml.safe_load(text)["spec"]
    kubectl.apply(manifest("DagRun", "dagName: it, logicalDate: 2027-01-05"))
    assert kubectl.get("dr", "it")["spec"]["logicalDate"] == "2027-01-05"


async def test_the_largest_dag_is_within_the_rules_budget(api, namespace):
    tasks = [{"id": f"t{n}", "bash": "true", "onFailure": [{"bash": "true"}]} for n in range(5000)]
    stored = await api.apply(
        DAGS, {"metadata": {"namespace": namespace, "name": "it"}, "spec": {"tasks": tasks}}
    )
    assert stored["spec"]["tasks"] == tasks


async def test_a_runs_identity_and_past_interventions_stay(api, namespace, kubectl):
    kubectl.apply(manifest("DagRun", "dagName: a"))
    key, clear, mark = Key(namespace, "it"), {"action": "Clear"}, {"action": "MarkFailed"}
    for interventions in ([], [clear], [clear, mark]):
        await api.patch(RUNS, key, {"spec": {"interventions": interventions, "cancel": False}})
    for change, message in [
        ({"dagName": "b"}, "dagName cannot be changed"),
        ({"logicalDate": "2027-01-01"}, "logicalDate cannot be changed"),
        *(({"interventions": edited}, "only be appended") for edited in (None, [mark], [mark, clear, mark])),
    ]:
        with pytest.raises(Invalid, match=message):
            await api.patch(RUNS, key, {"spec": change})


async def test_no_intervention_of_many_can_be_edited(api, namespace, kubectl):
    async def write(interventions):
        await api.patch(RUNS, Key(namespace, "it"), {"spec": {"interventions": interventions}})

    kubectl.apply(manifest("DagRun", "dagName: a"))
    past = [{"action": "Clear", "tasks": ["a", "b"], "time": "2027-01-01T00:00:00Z"}] * 998
    await write(past)
    for place in (0, 31, 32, 500, 996):
        edited = [*past[:place], past[0] | {"tasks": ["a", "c"]}, *past[place + 1 :]]
        for added in ([], past[:1]):
            with pytest.raises(Invalid, match="only be appended"):
                await write(edited + added)
    await write(past + past[:2])


def test_explain_describes_the_fields(kubectl):
    assert "The ids of the upstream tasks" in kubectl("explain", "dag.spec.tasks.dependsOn")
    assert "Recipients" in kubectl("explain", "dag.spec.onFailure.email")


async def test_columns(api, namespace, kubectl):
    def condition(type):
        return [
            {"type": type, "status": "False", "reason": "A", "lastTransitionTime": "2027-01-01T00:00:00Z"}
        ]

    async def row(kind, spec, status, *options):
        kubectl.apply(manifest(kind, spec))
        version = kubectl.get(kind, "it")["metadata"]["resourceVersion"]
        await api.replace_status(KINDS[kind], Key(namespace, "it"), version, status)
        header, cells = (re.split(r"\s{3,}", line) for line in kubectl("get", kind, *options).splitlines())
        return {name: cell for name, cell in zip(header, cells, strict=True) if name not in ("NAME", "AGE")}

    time = "2099-01-01T00:00:00Z"
    status = {"conditions": condition("Ready"), "lastRunPhase": "Failed", "nextRunTime": time}
    assert await row("Dag", f"{TASKS}, schedule: '@daily', suspend: true", status) == {
        "SCHEDULE": "@daily",
        "SUSPENDED": "true",
        "READY": "False",
        "LAST RESULT": "Failed",
        "NEXT RUN": time,
    }
    status = {"phase": "Failed", "progress": "1/3", "logicalDate": time, "duration": "4s", "message": "why"}
    assert await row("DagRun", "dagName: a", status | {"conditions": condition("SlaMet")}, "-owide") == {
        "DAG": "a",
        "PHASE": "Failed",
        "PROGRESS": "1/3",
        "LOGICAL DATE": time,
        "DURATION": "4s",
        "SLA MET": "False",
        "MESSAGE": "why",
    }
    assert set(kubectl("get", "dagpod", "-oname").split()) == {"dagrun.dagpod.io/it", "dag.dagpod.io/it"}
