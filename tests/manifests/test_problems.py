"""Every refusal names its line and its cause."""

import random
from pathlib import Path

import pytest

from dagpod_controller.api import limits
from dagpod_controller.manifests import load
from tests.manifests.samples import DAG, HEAD, with_task

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
DEEP_ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 200))
CYCLE = (
    HEAD + "  tasks:\n  - id: a\n    dependsOn: [b]\n    bash: ls\n  - {id: b, dependsOn: [a], bash: ls}\n"
)
REFUSALS = {
    "misspelt field": (with_task("bash: ls", "retrys: 2"), 8, "did you mean 'retries'"),
    "unknown upstream": (with_task("bash: ls", "dependsOn:", "  - aa"), 9, "unknown task 'aa'"),
    "cycle": (CYCLE, 7, "a -> b -> a"),
    "two bodies": (with_task("bash: ls", "empty: {}"), 6, "bash and empty"),
    "duration": (with_task("bash: ls", "timeout: 30"), 8, "not a duration"),
    "template": (with_task("bash: echo {{ ds | }}"), 7, "tasks[0].bash"),
    "merged field": ("x-a: &a\n  retries: many\n" + with_task("bash: ls", "<<: *a"), 2, "integer"),
    "word for a number": (with_task("bash: ls", "retries: yes"), 8, "must be a number"),
    "boolean for a number": (HEAD.replace("Dag", "DagPool") + "  slots: true\n", 5, "must be a number"),
    "cron": (DAG.replace("  tasks:", "  schedule: 0 0 30 2 *\n  tasks:"), 9, "schedule"),
    "other kind": (HEAD.replace("Dag", "DagPool") + "  slots: -1\n", 5, "slots"),
    "second document": (DAG + "---\n" + with_task("bsh: ls").replace("etl", "other"), 27, "'bash'"),
    "duplicate key": (with_task("bash: ls", "bash: pwd"), 8, "already on line 7"),
    "one field in two spellings": (with_task("dependsOn: []", "depends_on: []"), 8, "same field"),
    "tab on a blank line": (with_task("bash: ls") + "\t\n", 8, "no tabs"),
    "equals sign": (with_task("bash: ls", "retries = 3"), 8, "key: value"),
    "chart's template": (HEAD + "  {{- if .Values.on }}\n", 5, "Helm"),
    "appended by PowerShell": (HEAD.encode() + "  tasks:".encode("utf-16-le"), 5, "UTF-16"),
    "label": (DAG.replace("name: etl", "name: etl, labels: {team: Data Eng}"), 3, "no label's value"),
    "key of a Secret": (
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a b: c}",
        4,
        "cannot be a key",
    ),
    "conf": (HEAD.replace("Dag", "DagRun") + f"  dagName: a\n  conf: {{a: {'x' * 140_000}}}", 6, "131,072"),
    "one long text": (with_task("bash: ls", f"timeout: {'1s' * 2_000_000}"), 8, "limit of 2 MiB"),
    "no separator": (DAG + DAG, 20, "--- between resources"),
    "tab": (HEAD + "  tasks:\n\t- id: a\n", 6, "no tabs"),
    "tab after a value": (HEAD + "  owner: me\n\ttags: []\n", 6, "no tabs"),
    "bare template": (with_task("bash: {{ params.command }}"), 7, "unquoted {{"),
    "template and more": (with_task("bash: {{ params.command }} --all"), 7, "unquoted {{"),
    "template in a list": (with_task("container: {image: a, args: [--day={{ ds }}]}"), 7, "unquoted {{"),
    "cron with a star": (HEAD + "  schedule: */5 * * * *\n", 5, "in quotes"),
    "cron of stars": (HEAD + "  schedule: * * * * *\n", 5, "in quotes"),
    "preset": (HEAD + "  schedule: @daily\n", 5, "in quotes"),
    "colon": (with_task('bash: echo "a: b"'), 7, "starts a new key"),
    "test command": (with_task("bash: [ -f a ] && cat a"), 7, "closing quote or bracket"),
    "negation": (with_task("bash: ! grep a b"), 7, "starts with !"),
    "python tag": (with_task("bash: !!python/object/apply:os.getcwd []"), 7, "for a tag"),
    "open quote": (with_task('bash: "ls', "retries: 1"), 7, "never closed"),
    "backslash": (with_task('bash: "grep \\d"'), 7, "single quotes"),
    "indentation": (with_task("bash: 'ls'") + "     retries: 1\n", 8, "indentation"),
    "no-break spaces": (HEAD + "\u00a0\u00a0tasks: []\n", 5, "no-break"),
    "no-break space after a colon": (DAG.replace("kind: ", "kind:\u00a0"), 2, "no-break"),
    "conflict": (with_task("bash: 'ls'") + "<<<<<<< HEAD\n      retries: 1\n", 8, "merge conflict"),
    "unknown alias": (with_task("<<: *nowhere"), 7, "no anchor &nowhere"),
    "alias of itself": (with_task("params: &p {a: *p}"), 7, "no anchor &p"),
    "latin-1": (DAG.replace("☕", "").encode("latin-1"), 5, "save the file as UTF-8"),
    "control character": (with_task("bash: \x1b[0m"), 7, "U+001B"),
    "huge integer": (with_task("params: {id: 12345678901234567890123}"), 7, "would round"),
    "infinity": (with_task("params: {limit: .inf}"), 7, "no number"),
    "name": (DAG.replace("name: etl", "name: My_ETL"), 3, "like 'my-etl'"),
    "no name": (DAG.replace("name: etl", ""), 3, "needs a name"),
    "kind": (DAG.replace("kind: Dag", "kind: DAG"), 2, "did you mean 'Dag'"),
    "version": (DAG.replace("v1alpha1", "v1"), 1, "dagpod.io/v1alpha1"),
    "outdented field": (DAG + "schedule: '@daily'\n", 20, "no field 'schedule' at the top"),
    "no resource": ("tasks: []\n", 1, "apiVersion"),
    "empty": ("# nothing\n", 0, "no resource"),
    "plain secret": (
        "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ndata:\n  a: pass word\n",
        5,
        "stringData",
    ),
    "nesting": ("a: " + "[" * 100_000, 1, f"limit of {limits.NESTING} levels"),
    "nesting by aliases": (DEEP_ALIASES, limits.NESTING, f"limit of {limits.NESTING} levels"),
    "alias bomb": (ALIAS_BOMB, 19, f"limit of {limits.YAML_NODES:,} values"),
    "aliases of long text": (
        with_task(f"params: {{a: &a {'x' * 100_000}, b: [{'*a, ' * 1000}]}}"),
        7,
        "64 MiB",
    ),
}


@pytest.mark.parametrize("case", REFUSALS)
def test_refusal(load_text, case):
    content, line, words = REFUSALS[case]
    loaded = load_text(content)
    assert [error for error in loaded.errors if error.line == line and words in error.message], loaded.errors
    assert loaded.resources == []


def test_a_file_without_end_is_refused():
    [error] = load([Path("/dev/zero")]).errors
    assert "larger than the limit" in error.message


def test_a_bad_file_does_not_hide_a_good_one(tmp_path):
    (tmp_path / "good.yaml").write_text(DAG)
    (tmp_path / "bad.yaml").write_text(HEAD + "\t[")
    loaded = load([tmp_path, tmp_path / "missing.yaml", tmp_path / ("long" * 100)])
    assert [manifest.name for manifest in loaded.resources] == ["etl"]
    assert [Path(error.file).name[:4] for error in loaded.errors] == ["bad.", "long", "miss"]


def test_two_dags_of_one_name_point_at_each_other(tmp_path):
    (tmp_path / "a.yaml").write_text(DAG)
    (tmp_path / "b.yaml").write_text(DAG.replace("Oslo", "Rome"))
    loaded = load([tmp_path])
    assert [error.message[-8:] for error in loaded.errors] == ["b.yaml:1", "a.yaml:1"]
    assert loaded.resources == []


PIECES = [
    *"\n\t -:,[]{}#&*!|>'\"%@`?\\0~\r\x00\x85\ufeff",
    *(
        "\n---\n",
        "<<: ",
        "*patient",
        "&a ",
        "!!int ",
        "!!str ",
        "{{",
        "null",
        "1e999",
        "[]",
        "{}",
        ": ",
        "- ",
    ),
    *(
        "kind: List\nitems: ",
        "metadata: ",
        "name: ",
        "spec: ",
        "from_: ",
        "json: ",
        "Secret",
        "DagRun",
        "\\ud800",
    ),
]


def mutated(text, dice):
    for _ in range(dice.randint(1, 3)):
        lines = text.splitlines(keepends=True) or [""]
        at, line = dice.randrange(len(text) + 1), dice.randrange(len(lines))
        match dice.randrange(4):
            case 0:
                text = text[:at] + dice.choice(PIECES) + text[at + dice.choice([0, 1, 8]) :]
            case 1:
                text = "".join(
                    [
                        *lines[:line],
                        lines[line].partition(":")[0],
                        ": ",
                        dice.choice(PIECES),
                        "\n",
                        *lines[line + 1 :],
                    ]
                )
            case 2:
                text = "".join([*lines[:line], dice.choice(lines), *lines[line:]])
            case 3:
                text = "".join(lines[:line] + lines[line + dice.choice([1, 1, 5]) :])
    return text


def test_a_damaged_file_gives_a_resource_or_a_finding_and_never_an_exception(load_text):
    dice, accepted = random.Random(1), 0
    for _ in range(1500):
        text = mutated(DAG, dice)
        loaded = load_text(text)
        assert loaded.resources or loaded.findings, text
        assert all(0 <= finding.line <= len(text.splitlines()) + 1 for finding in loaded.findings), text
        accepted += bool(loaded.resources)
    assert 50 < accepted < 1400


@pytest.mark.parametrize("filler", ["A", "A "])
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DAG.replace("name: etl", "name: HUGE"), "is no Kubernetes name"),
        (DAG.replace("kind: Dag", "kind: HUGE"), "did you mean"),
        (with_task("bash: ls", "timeout: HUGE"), "is not a duration"),
        (with_task("bash: ls", "dependsOn: [HUGE]"), "unknown task"),
        (with_task("bash: ls", "? HUGE", ": 1", "? HUGE", ": 2"), "would be lost"),
    ],
    ids=["name", "kind", "duration", "upstream", "key"],
)
def test_a_huge_value_is_quoted_in_part_and_the_cause_is_kept(load_text, text, cause, filler):
    [error] = load_text(text.replace("HUGE", filler * 50_000)).errors
    assert cause in error.message
    assert len(error.message) < 1000


def test_python_under_another_name_is_told_from_bad_yaml(tmp_path):
    (tmp_path / "etl.py.txt").write_text("import airflow\nwith DAG('a'):\n    pass\n")
    [error] = load([tmp_path / "etl.py.txt"]).errors
    assert "ends in .py" in error.message
