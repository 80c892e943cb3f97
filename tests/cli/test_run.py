"""`dagpod run`."""

import json
import os
import re
import signal

import pytest

from tests.cli.command import dag
from tests.support.processes import is_alive


def read_until(process, words):
    seen = ""
    while words not in seen:
        line = process.stderr.readline()
        assert line, seen
        seen += line
    return seen


def test_logs_go_to_stderr_in_order_and_the_run_to_stdout(dagpod):
    file = dagpod.write(
        "etl.yaml",
        dag("""
            schedule: "* * * * *"
            startDate: 2020-01-01
            catchup: true
            suspend: true
            params: {city: NYC}
            tasks:
            - {id: extract, bash: 'echo "{{ params.city }} on {{ ds }}"'}
            - id: fan
              dependsOn: [extract]
              forEach: {items: [x, z]}
              bash: echo {{ item }} >> seen; printf 'no newline {{ item }}'
            - {id: left_out, bash: exit 1}
        """),
    )
    options = (
        "--conf",
        "{city: Oslo}",
        "--date",
        "2027-01-05",
        "--workspace",
        "work",
        "--task",
        "extract,fan",
    )
    result = dagpod("run", file, *options, "-o", "json")
    status = json.loads(result.stdout)["status"]
    assert (status["phase"], sorted(status["tasks"])) == ("Succeeded", ["extract", "fan"])
    story = [
        "[extract] Oslo on 2027-01-05\n",
        "extract Succeeded",
        "[fan[1]] no newline z\n",
        "fan Succeeded",
    ]
    places = [result.stderr.index(words) for words in story]
    assert places == sorted(places)
    assert sorted((dagpod.folder / "work" / "seen").read_text().split()) == ["x", "z"]


def test_a_failure_tells_of_its_retry_and_waits_for_its_alert(dagpod):
    file = dagpod.write(
        "etl.yaml",
        dag("""
            sla: 1d
            onFailure: [{bash: sleep 0.3; echo sent > alert}]
            tasks:
            - {id: a, bash: 'echo try {{ ti.try_number }}; exit 3', retries: 1, retryDelay: 5s}
        """),
    )
    result = dagpod("run", file, "--workspace", ".", code=1)
    assert re.search(
        r"\[a\] try 1\n.*a Retrying.*next try in.*\[a\] try 2\n.*a Failed", result.stderr, re.DOTALL
    )
    assert result.stdout.startswith("dagrun/etl-local Failed")
    assert (dagpod.folder / "alert").read_text() == "sent\n"


def test_the_files_secrets_pools_and_other_dags_and_airflows_environment_are_used(dagpod):
    file = dagpod.write(
        "all.yaml",
        dag("tasks: [{id: start, triggerDag: {dagName: child}}]"),
        dag(
            """
            suspend: true
            connections: [{id: a}, {id: b}]
            tasks:
            - id: work
              pool: db
              bash: echo {{ conn.a.host }} {{ conn.b.host }} {{ var.value.region }} {{ conn.a.password }}
            """,
            name="child, namespace: elsewhere",
        ),
        "{apiVersion: dagpod.io/v1alpha1, kind: DagPool, metadata: {name: db}, spec: {slots: 1}}\n",
        "apiVersion: v1\nkind: Secret\nmetadata: {name: dagpod-connections}\n"
        "stringData: {a: 'http://u:hunter22@one'}\n",
    )
    result = dagpod("run", file, env={"AIRFLOW_CONN_B": "http://two", "AIRFLOW_VAR_REGION": "north"})
    assert "[child/work] one two north ***\n" in result.stderr


def test_a_large_run_tells_of_a_task_when_it_ends_and_not_at_last(dagpod):
    many = "".join(f"- {{id: t{number}, empty: }}\n" for number in range(250))
    file = dagpod.write("etl.yaml", dag(f"tasks:\n{many}- {{id: last, dependsOn: [t249], bash: echo hi}}"))
    stderr = dagpod("run", file).stderr
    assert stderr.index("t249 Succeeded") < stderr.index("[last] hi")
    assert len(re.findall(r" t\d+ Succeeded", stderr)) == 250


def test_a_container_with_no_command_fails_at_once(dagpod):
    file = dagpod.write(
        "etl.yaml", dag("defaults: {retries: 2, retryDelay: 1s}\ntasks: [{id: a, container: {image: mine}}]")
    )
    task = dagpod.json("run", file, code=1)["status"]["tasks"]["a"]
    assert (task["phase"], task["attempts"]) == ("Failed", 1)
    assert "states no `command`" in task["message"]


def test_which_dag_and_task(dagpod):
    one, two = (
        dag(f"dagId: {name}_id\ntasks: [{{id: {name}, empty: }}]", name=name) for name in ("one", "two")
    )
    file = dagpod.write("two.yaml", one, two)
    assert "--dag: one, two" in dagpod.refusal("run", file, code=2)
    assert dagpod.json("run", file, dagpod.write("bad.yaml", "["), "--dag", "one")["spec"]["dagName"] == "one"
    assert "did you mean 'two'" in dagpod.refusal("run", file, "--dag", "two_id", "--task", "too")
    run = dag("dagName: two\nconf: {a: 1, b: 1}").replace("kind: Dag", "kind: DagRun")
    spec = dagpod.json("run", file, dagpod.write("run.yaml", run), "--conf", '{"b": 2}')["spec"]
    assert (spec["dagName"], spec["conf"]) == ("two", {"a": 1, "b": 2})


@pytest.mark.parametrize("stubborn", [False, True])
def test_ctrl_c_cancels_and_leaves_nothing_running(dagpod, stubborn):
    script = ("trap '' TERM; " if stubborn else "") + "sleep 600 & echo pids $$ $!; wait"
    file = dagpod.write(
        "etl.yaml",
        dag(f"""
            tasks:
            - {{id: long, bash: "{script}", pod: {{terminationGracePeriodSeconds: 600}}}}
            - {{id: pooled, bash: ls, pool: absent}}
        """),
    )
    with dagpod.start("run", file, start_new_session=True) as process:
        seen = read_until(process, "pids")
        os.killpg(process.pid, signal.SIGINT)
        if stubborn:
            read_until(process, "Ctrl-C again")
            os.killpg(process.pid, signal.SIGINT)
        stdout, stderr = process.communicate()
    assert process.returncode == 130
    assert "Traceback" not in stderr
    assert stubborn or "Cancelled" in stdout
    assert re.search("pooled Queued: .*absent", seen)
    for pid in re.search(r"pids (\d+) (\d+)", seen).groups():
        assert not is_alive(int(pid))


def test_a_terminal_gets_a_tree_and_no_escape_from_a_task(dagpod):
    file = dagpod.write(
        "etl.yaml",
        dag(r"""
            tasks:
            - {id: first, bash: "printf '\\033]0;title\\007[bold]plain[/]\\n'"}
            - {id: left, dependsOn: [first], empty: }
            - id: right
              dependsOn: [first]
              python: {source: "def main(): raise ValueError('[/oops] \\x1b[2J\\x9b')"}
        """),
    )
    sent = dagpod.on_terminal("run", file, code=1)
    assert not re.search("\x1b]|\x1b\\[2J|\x07|\x9b", sent)
    text = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", sent)
    assert r"[first] \x1b]0;title\x07[bold]plain[/]" in text
    assert re.search(r"✔ first .*\n +├─ ✔ left .*\n +└─ ✘ right +Failed .*\[/oops\]", text)
