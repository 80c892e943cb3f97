"""The commands that need a cluster, against `dagpod standalone`."""

import json
import re
import signal
import urllib.request

from tests.cli.command import Dagpod, dag
from tests.cli.test_files import AIRFLOW, BAD

ETL = dag("""
    dagId: weather_etl
    description: "Loads \\e[2Jthings"
    tags: [daily]
    params: {city: NYC}
    tasks:
    - id: extract
      python:
        source: |
          def main(params):
              print("first line\\nlast line")
              return {"city": params["city"], "big": 2**70}
    - {id: load, dependsOn: [extract], bash: echo broken; exit 3}
    - {id: report, dependsOn: [load], empty: }
""")
WAITS = """\
from datetime import timedelta
from airflow.sdk import DAG
from airflow.providers.standard.sensors.time_delta import TimeDeltaSensor
with DAG("waits"):
    TimeDeltaSensor(task_id="wait", delta=timedelta(hours=5))
"""


def test_a_failed_run_is_found_read_mended_and_cleared(on_cluster, standalone_namespace):
    dagpod = on_cluster
    assert dagpod("apply", dagpod.write("etl.yaml", ETL)).stdout == "dag/etl created\n"
    result = dagpod(
        "trigger", "weather_etl", "--name", "first", "--conf", "{'city': 'Oslo'}", "--wait", code=1
    )
    assert re.search(r"extract Succeeded.*load Failed.*dagrun/first Failed", result.stdout, re.DOTALL)

    [row] = dagpod.table("runs", "weather_etl", "--phase", "failed")
    assert (row["NAME"], row["DAG"], row["PHASE"]) == ("first", "etl", "Failed")
    [row] = [
        row for row in dagpod.table("list", "-A", "-o", "wide") if row["NAMESPACE"] == standalone_namespace
    ]
    assert row["DESCRIPTION"] == r"Loads \x1b[2Jthings"
    assert json.loads(dagpod("xcom", "dagrun/first", "extract").stdout) == {"city": "Oslo", "big": 2**70}
    assert "first line\nlast line\n" in dagpod("logs", "first", "extract").stdout
    assert "did you mean 'load'" in dagpod.refusal("logs", "first", "lod")
    assert "give --from and --to" in dagpod.refusal("clear", "etl", code=2)

    assert (
        dagpod("apply", dagpod.write("etl.yaml", ETL.replace("broken; exit 3", "mended"))).stdout
        == "dag/etl configured\n"
    )
    assert dagpod.json("clear", "first", "--failed", "--dry-run")[0]["tasks"] == ["load", "report"]
    story = dagpod("clear", "first", "--failed", "--wait").stdout
    assert "dagrun/first Succeeded" in story and "Failed" not in story
    assert "broken" in dagpod("logs", "first", "load", "--attempt", "1").stdout
    assert dagpod("logs", "first", "load", "--tail", "1").stdout.count("\n") == 1
    [run] = dagpod.json("runs")["items"]
    assert (run["status"]["phase"], len(run["spec"]["interventions"])) == ("Succeeded", 1)

    words = f"dagpod -n {standalone_namespace} logs first l"
    assert (
        dagpod(env={"_DAGPOD_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": "5"}).stdout
        == "plain,load\n"
    )


def test_live_runs_are_followed_marked_and_cancelled(on_cluster):
    dagpod = on_cluster
    dagpod("apply", "-", stdin=dag("tasks: [{id: long, bash: echo begun; sleep 600}]"))
    marked, cancelled = (dagpod("trigger", "etl", "-o", "name").stdout.strip() for _ in range(2))
    with dagpod.start("logs", marked, "long", "-f") as follower:
        assert "begun\n" in iter(follower.stdout.readline, "")
        assert "1 task marked as succeeded: long" in dagpod("mark", "succeeded", marked, "long").stdout
        assert follower.wait() == 0
    assert "✔" in dagpod.on_terminal("watch", marked)
    result = dagpod("cancel", "nonesuch", cancelled, code=1)
    assert (result.stdout, result.stderr[:22]) == (f"{cancelled} cancelled\n", "error: there is no run")
    assert dagpod.json("watch", cancelled, code=1)["status"]["phase"] == "Cancelled"


def test_apply_takes_the_good_files_and_never_changes_a_pause(on_cluster, standalone_kubectl):
    dagpod = on_cluster

    source = AIRFLOW.replace('"echo hi"', 'Variable.get("script")').replace(
        "with DAG", "from airflow.models import Variable\nwith DAG"
    )
    dagpod("variables", "set", "script", "echo from the cluster")
    dagpod.write("dags/bad.yaml", BAD)
    dagpod.write("dags/etl.py", source)
    result = dagpod("apply", "dags", code=1)
    [name] = [row["NAME"] for row in dagpod.table("list")]
    assert f"dag/{name} created (paused, read with Airflow 2's defaults)" in result.stdout
    assert re.search(
        r"bad.yaml:7: error: .*Shipping \d files? .*etl.py.*1 file could not be applied",
        result.stderr,
        re.DOTALL,
    )

    def is_paused():
        return bool(standalone_kubectl.get("dag", name)["spec"].get("suspend"))

    (dagpod.folder / "dags" / "bad.yaml").unlink()
    dagpod("apply", dagpod.write("dags/etl.py", source + "# edited\n"))
    assert is_paused()
    assert dagpod("unpause", "from_airflow").stdout == f"dag/{name} unpaused\n"
    assert f"dag/{name} unchanged" in dagpod("apply", "dags/etl.py").stdout
    assert not is_paused()
    dagpod("pause", name)
    assert is_paused()


def test_apply_deletes_old_code_that_nothing_uses(on_cluster, standalone_kubectl):
    def ship(version):
        on_cluster("apply", on_cluster.write("waits.py", WAITS + f"# {version}\n"))
        digest = standalone_kubectl("get", "dag", "waits", "-o", "jsonpath={.spec.source.bundle.digest}")
        return f"configmap/dagpod-bundle-{digest}-0"

    running = ship("running")
    on_cluster("trigger", "waits", "--name", "run")
    standalone_kubectl("wait", "dagrun/run", "--for", "jsonpath={.status.phase}=Running")
    unused, recent, previous = map(ship, ("unused", "recent", "previous"))
    long_ago = "dagpod.io/changed-by=2020-01-01T00:00:00Z someone"
    standalone_kubectl("annotate", "--overwrite", running, unused, previous, long_ago)
    latest = ship("latest")
    left = standalone_kubectl("get", "configmaps", "-l", "dagpod.io/bundle", "-o", "name").split()
    assert set(left) == {running, recent, previous, latest}


def test_apply_refuses_a_namespace_that_contradicts_the_flag(on_cluster):
    result = on_cluster(
        "apply", "-", stdin=dag("tasks: [{id: a, empty: }]", name="etl, namespace: default"), code=1
    )
    assert (result.stdout, "but -n says" in result.stderr) == ("", True)


def test_a_dry_run_of_apply_names_everything_and_creates_nothing(on_cluster, standalone_kubectl):
    on_cluster.write("dags/etl.py", AIRFLOW)
    result = on_cluster("apply", "dags", "--dry-run")
    names = on_cluster("apply", "dags", "--dry-run", "-o", "name").stdout.splitlines()
    assert [name.partition("/")[0] for name in names] == ["configmap", "dag"]
    assert result.stdout.splitlines() == [f"{name} (dry run)" for name in names]
    assert "etl.py" in result.stderr
    assert standalone_kubectl("get", *names, "--ignore-not-found") == ""


def test_a_backfill_is_cancelled_once_by_either_form_of_its_name(on_cluster, standalone_kubectl):
    dagpod = on_cluster
    waiting = 'schedule: "0 9 * * *"\nsuspend: true\ntasks: [{id: a, sensor: {time: {wait: 1h}}}]'
    dagpod("apply", "-", stdin=dag(waiting))
    dagpod("backfill", "etl", "--from", "2024-01-01", "--to", "2024-01-01", "--name", "fill")
    standalone_kubectl("wait", "dagrun/etl-20240101-090000", "--for=create", "--timeout=120s")
    assert dagpod("cancel", "fill").stdout == "dagbackfill/fill cancelled\n"
    standalone_kubectl("wait", "dagbackfill/fill", "--for=condition=Finished", "--timeout=120s")
    assert standalone_kubectl.get("dagrun/etl-20240101-090000")["status"]["phase"] == "Cancelled"
    assert "has finished already: it is Cancelled" in dagpod.refusal("cancel", "dagbackfill/fill")


def test_backfill_and_clearing_a_range(on_cluster):
    dagpod = on_cluster
    dagpod("apply", "-", stdin=dag('schedule: "@daily"\nsuspend: true\ntasks: [{id: a, empty: }]'))
    assert len(dagpod.json("next", "etl", "--count", "3")) == 3
    dagpod("backfill", "etl", "--from", "2024-01-01", "--to", "2024-01-02", "--wait")
    plan = dagpod.json(
        "backfill", "etl", "--from", "2024-01-02", "--to", "2024-01-03", "--redo", "all", "--dry-run"
    )
    assert [(row["logicalDate"][:10], row["action"]) for row in plan] == [
        ("2024-01-02", "Redo"),
        ("2024-01-03", "Create"),
    ]
    assert [(row["PHASE"], row["PROGRESS"]) for row in dagpod.table("backfill")] == [("Succeeded", "2/2")]
    [cleared] = dagpod.json("clear", "etl", "--from", "2024-01-02")
    assert (cleared["logicalDate"], cleared["tasks"]) == ("2024-01-02T00:00:00Z", ["a"])
    newest = dagpod("runs", "etl", "--limit", "1", "-o", "name")
    assert (newest.stdout, "--limit" in newest.stderr) == (f"dagrun/{cleared['run']}\n", True)


def test_connections_and_variables(on_cluster):
    dagpod = on_cluster
    dagpod("connections", "set", "db", stdin="postgresql://etl:hunter22@db.example.com:5432/sales\n")
    dagpod("connections", "import", dagpod.write("c.yaml", "api: {conn_type: http, host: h, password: 0042}"))
    assert [(row["ID"], row["HOST"]) for row in dagpod.table("connections", "list")] == [
        ("api", "h"),
        ("db", "db.example.com"),
    ]
    assert "hunter22" not in dagpod("connections", "get", "db", "-o", "yaml").stdout
    assert json.loads(dagpod("connections", "get", "api", "--reveal").stdout)["password"] == "0042"
    assert dagpod("connections", "delete", "db").stdout == "connection/db deleted\n"

    dagpod("variables", "import", dagpod.write("v.json", '{"version": 1.10, "api_key": "s3cret", "gone": 1}'))
    dagpod("variables", "delete", "gone")
    assert dagpod.table("variables", "list") == [
        {"KEY": "api_key", "VALUE": "(secret)"},
        {"KEY": "version", "VALUE": "1.10"},
    ]
    assert dagpod("variables", "get", "api_key").stdout == "s3cret\n"
    assert "v.env:2: " in dagpod.refusal("variables", "import", dagpod.write("v.env", "a=1\na=2\n"))


def test_ui_serves_until_it_is_interrupted(on_cluster):
    with on_cluster.start("ui", "--port", "0") as process:
        try:
            browser = urllib.request.build_opener(
                urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
            )
            with browser.open(process.stdout.readline().strip()) as page:
                assert b"dagpod" in page.read()
        finally:
            process.send_signal(signal.SIGINT)
        assert process.wait() == 0


def faults(dagpod, *arguments, code=1):
    return {
        row["subject"]: row["message"]
        for row in dagpod.json("doctor", *arguments, code=code)
        if row["level"] == "error"
    }


def test_doctor_finds_nothing_wrong_with_standalone_but_a_broken_dag(on_cluster, standalone_kubectl):
    assert faults(on_cluster, code=0) == {}
    standalone_kubectl.apply(dag("schedule: 0 0 30 2 *\ntasks: [{id: a, empty: {}}]"))
    standalone_kubectl("wait", "dag/etl", "--for=condition=Ready=False", "--timeout=120s")
    assert list(faults(on_cluster)) == ["dags"]


def test_doctor_names_what_is_missing(dagpod, control_plane, tmp_path):
    assert list(faults(dagpod)) == ["kubeconfig"]
    bare = Dagpod(tmp_path, {}, ("--kubeconfig", str(control_plane.kubeconfig)))
    assert "no namespace 'nowhere'" in faults(bare, "-n", "nowhere")["namespace"]


def test_doctor_says_why_the_controller_does_not_run(control_plane, kubectl, tmp_path):
    labels = {"name": "dagpod", "component": "controller", "version": "0.0.1"}
    crashing = {
        "name": "main",
        "image": "i",
        "imageID": "",
        "ready": False,
        "restartCount": 3,
        "state": {"waiting": {"reason": "CrashLoopBackOff"}},
        "lastState": {"terminated": {"exitCode": 137, "reason": "OOMKilled"}},
    }
    statuses = {
        "crashing": {"containerStatuses": [crashing]},
        "homeless": {"conditions": [{"type": "PodScheduled", "status": "False", "message": "no memory"}]},
        "old": {"phase": "Running"},
    }
    for name, status in statuses.items():
        metadata = {"name": name, "labels": {f"app.kubernetes.io/{k}": v for k, v in labels.items()}}
        spec = {"containers": [{"name": "main", "image": "i"}]}
        kubectl.apply({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})
        kubectl("patch", "pod", name, "--subresource=status", "-p", json.dumps({"status": status}))
    dagpod = Dagpod(tmp_path, {}, ("--kubeconfig", str(control_plane.kubeconfig), "-n", kubectl.namespace))
    messages = [row["message"] for row in dagpod.json("doctor", code=1) if row["subject"] == "controller"]
    assert messages[:2] == [
        f"the pod {kubectl.namespace}/crashing is in CrashLoopBackOff: OOMKilled",
        f"the pod {kubectl.namespace}/homeless has no node: no memory",
    ]
    assert messages[2].startswith("it is version 0.0.1, and this command")
