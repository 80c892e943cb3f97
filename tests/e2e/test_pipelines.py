"""Pipelines on real pods."""

import json
from email import message_from_string, policy
from pathlib import Path

import pytest

from tests.e2e.harness import Cluster, Namespace, Run, until

HERE = Path(__file__).parent


class TestDiamond:
    """It runs in a namespace that enforces the `restricted` Pod Security level."""

    @pytest.fixture(scope="class")
    @classmethod
    def run(cls, cluster: Cluster) -> Run:
        cluster.install()
        namespace = cluster.namespace()
        namespace.kubectl(
            "label", "namespace", namespace.name, "pod-security.kubernetes.io/enforce=restricted"
        )
        return namespace.start(f"""
            tasks:
              - id: top
                bash: echo "starting on $HOSTNAME"; echo 20
              - id: left
                dependsOn: [top]
                python:
                  source: "def main(n): return {{'sum': int(n) + 1, 'exact': 2**70}}"
                  args: {{n: "{{{{ ti.xcom_pull('top') }}}}"}}
              - id: right
                dependsOn: [top]
                container:
                  image: {cluster.python_image}
                  command: [sh, -c, 'echo doubling; expr "$0" + "$0" >/dev/termination-log']
                  args: ["{{{{ ti.xcom_pull('top') }}}}"]
                output: JSON
              - id: bottom
                dependsOn: [left, right]
                bash: echo {{{{ ti.xcom_pull('left').sum + ti.xcom_pull('right') }}}}
        """)

    def test_data_passes_through_bash_python_and_container_tasks(self, run: Run) -> None:
        assert run.finished()["phase"] == "Succeeded"
        assert run.xcom("left") == {"sum": 21, "exact": 2**70}
        assert run.xcom("bottom") == "61"

    def test_kubectl_shows_the_run_and_its_story(self, run: Run) -> None:
        run.finished()
        assert {"Succeeded", "4/4"} <= set(run.namespace.kubectl("get", "dagruns").split())
        selector = f"--field-selector=involvedObject.name={run.name}"
        until(lambda: "Succeeded" in run.namespace.kubectl("get", "events", selector))

    def test_logs_outlive_their_pods(self, run: Run) -> None:
        run.finished()
        until(lambda: not run.pods())
        assert f"starting on {run.name}" in run.log("top")
        assert "doubling" in run.log("right")


def test_a_retry_succeeds_and_a_failure_stops_what_is_downstream(namespace: Namespace) -> None:
    run = namespace.start("""
        tasks:
          - id: flaky
            bash: echo try {{ ti.try_number }}; test {{ ti.try_number }} = 2
            retries: 1
            retryDelay: 1s
          - {id: broken, bash: exit 7}
          - {id: raises, python: {source: "def main(): raise KeyError('city')"}}
          - {id: after, dependsOn: [flaky, broken], bash: "true"}
    """)
    status = run.finished()
    tasks = status["tasks"]
    assert status["phase"] == "Failed"
    assert (tasks["flaky"]["phase"], tasks["flaky"]["attempts"]) == ("Succeeded", 2)
    assert "try 1" in run.log("flaky", "--attempt", 1)
    assert (tasks["broken"]["phase"], tasks["broken"]["exitCode"]) == ("Failed", 7)
    assert "KeyError: 'city'" in tasks["raises"]["message"]
    assert tasks["after"]["phase"] == "UpstreamFailed"


def test_tasks_run_in_an_image_that_has_only_python(cluster: Cluster, namespace: Namespace) -> None:
    source = "import importlib.util\ndef main(day): return [day, bool(importlib.util.find_spec('pandas'))]"
    run = namespace.start(
        {
            "defaults": {"image": cluster.python_image},
            "tasks": [
                {"id": "plain", "python": {"source": source, "args": {"day": "{{ ds }}"}}},
                {"id": "shell", "dependsOn": ["plain"], "bash": "echo {{ ti.xcom_pull('plain')[0] }}"},
            ],
        }
    )
    status = run.finished()
    assert status["phase"] == "Succeeded"
    assert run.xcom("plain") == [status["logicalDate"][:10], False]
    assert run.xcom("shell") == status["logicalDate"][:10]


def test_an_airflow_folder_runs_from_its_bundle(namespace: Namespace) -> None:
    namespace.dagpod("apply", HERE / "dags")
    run = namespace.trigger("basket")
    assert run.finished()["phase"] == "Succeeded"
    assert run.xcom("total") == 36
    assert run.xcom("announce") == "total 36"


def test_a_task_reads_its_connection_and_nothing_shows_the_password(namespace: Namespace) -> None:
    def connect_with(password: str) -> None:
        uri = f"--from-literal=warehouse=postgres://loader:{password}@db/sales"
        secret = namespace.kubectl(
            "create", "secret", "generic", "dagpod-connections", uri, "--dry-run=client", "-oyaml"
        )
        namespace.kubectl("apply", "--filename", "-", input=secret)

    connect_with("first-password")
    run = namespace.start("""
        tasks:
          - id: login
            connections: [warehouse]
            bash: |
              echo "{{ conn.warehouse.password }}"; sleep 3
              echo "{{ conn.warehouse.login }} {{ conn.warehouse.password | length }}"
    """)
    pods = until(run.pods)
    assert run.finished()["phase"] == "Succeeded"
    assert run.xcom("login") == "loader 14"
    assert "***" in run.log("login")
    assert "first-password" not in json.dumps([pods, run.log("login"), namespace.get("dagruns,events")])

    connect_with("a-rotated-password")
    second = namespace.trigger(namespace.get("dagrun", run.name)["spec"]["dagName"])
    assert second.finished()["phase"] == "Succeeded"
    assert second.xcom("login") == "loader 18"


def test_a_rescheduled_sensor_sees_a_file_appear_in_the_workspace(namespace: Namespace) -> None:
    namespace.apply("DagPool", "gate", {"slots": 0})
    run = namespace.start("""
        workspace: {size: 1Gi}
        tasks:
          - {id: wait, sensor: {file: {path: "inbox/*.csv"}, mode: reschedule, interval: 5s}}
          - {id: deliver, pool: gate, bash: "mkdir new; echo 1,2 >new/day.csv; mv new inbox"}
          - {id: read, dependsOn: [wait], bash: cat inbox/day.csv}
    """)
    first_check = until(run.pods)[0]["metadata"]["name"]
    until(lambda: not namespace.kubectl("get", "pod", first_check, "--ignore-not-found"))
    assert run.task("wait")["phase"] in ("Waiting", "Queued", "Running")
    namespace.apply("DagPool", "gate", {"slots": 1})
    assert run.finished()["phase"] == "Succeeded"
    assert run.xcom("read") == "1,2"


def test_a_task_that_is_killed_for_memory_says_so_and_sends_its_mail(
    cluster: Cluster, namespace: Namespace
) -> None:
    command = ["python", "-u", "-c", (HERE / "mail_sink.py").read_text()]
    address = namespace.serve("mail", cluster.python_image, command, 2525)
    connection = (
        f"smtp_default=smtp://{address}?disable_tls=true&disable_ssl=true&from_email=dagpod@example.com"
    )
    namespace.kubectl("create", "secret", "generic", "dagpod-connections", "--from-literal", connection)
    run = namespace.start("""
        tasks:
          - id: glutton
            python: {source: "def main(): return len(b'x' * 2**30)"}
            pod: {resources: {requests: {memory: 100Mi}, limits: {memory: 100Mi}}}
            onFailure: [{email: {to: [oncall@example.com]}}]
    """)
    task = run.ended("glutton")
    assert (task["phase"], task["reason"], task["exitCode"]) == ("Failed", "OOMKilled", 137)
    assert "100Mi" in task["message"]

    mail = message_from_string(until(lambda: namespace.kubectl("logs", "mail")), policy=policy.default)
    assert mail["To"] == "oncall@example.com"
    assert "glutton" in mail["Subject"]
    assert "100Mi" in mail.get_body().get_content()
