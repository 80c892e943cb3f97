"""The chart through its life: rights, crashes, upgrades, a standby and the uninstall."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from tests.e2e.harness import CONTROLLER, HOME, Cluster, Namespace, Refused, Run, until
from tests.services.seaweedfs import create_bucket

HELLO = "tasks: [{id: hello, bash: echo hello}]"
STEPS = [f"{lane}{step}" for lane in "ab" for step in range(5)]


def start_counted_run(cluster: Cluster, namespace: Namespace) -> Run:
    """Two chains, of bash and of container tasks, that write down each execution."""
    script = "echo {{ ti.task_id }} >>ledger; echo begun; sleep 1; echo ended"
    bodies = {
        "a": {"bash": script},
        "b": {"container": {"image": cluster.python_image, "command": ["sh", "-c", script]}},
    }
    tasks = [
        {"id": f"{lane}{step}", "dependsOn": [f"{lane}{step - 1}"] if step else [], **body}
        for lane, body in bodies.items()
        for step in range(5)
    ]
    tasks.append({"id": "count", "dependsOn": ["a4", "b4"], "bash": "sort ledger | paste -sd,"})
    run = namespace.start({"workspace": {"size": "1Gi"}, "tasks": tasks})
    until(lambda: run.task("a0").get("phase") in ("Running", "Succeeded"))
    return run


def assert_each_task_ran_once(run: Run) -> None:
    assert run.finished()["phase"] == "Succeeded"
    assert run.xcom("count").split(",") == STEPS
    until(lambda: not run.pods())
    for task_id in ("a1", "b1"):
        assert run.log(task_id).count("begun") == run.log(task_id).count("ended") == 1


def kill_controller(cluster: Cluster) -> None:
    """Deleting its pod would let it shut down. Past a limit on CPU time, the kernel sends it SIGKILL."""
    with suppress(Refused):  # The command dies with the container.
        cluster.home.kubectl("exec", f"deployment/{HOME}", "--", "prlimit", "--pid=1", "--cpu=1:1")

    def last_exit() -> int | None:
        [container] = cluster.home.pods(CONTROLLER)[0]["status"]["containerStatuses"]
        return container["lastState"].get("terminated", {}).get("exitCode")

    assert until(last_exit) == 137


def may(namespace: Namespace, account: str, *request: str) -> bool:
    try:
        namespace.kubectl("auth", "can-i", *request, "--as", f"system:serviceaccount:{HOME}:{account}")
    except Refused as refusal:
        if not str(refusal).rstrip().endswith(": no"):
            raise
        return False
    return True


def test_the_controller_cannot_read_users_secrets_and_the_ui_has_no_rights(namespace: Namespace) -> None:
    assert may(namespace, HOME, "create", "pods")
    assert not may(namespace, HOME, "get", "secret/dagpod-connections")
    assert not may(namespace, HOME, "list", "secrets")
    assert not may(namespace, f"{HOME}-ui", "list", "dags.dagpod.io")


def test_the_charts_pods_meet_the_restricted_level(cluster: Cluster) -> None:
    cluster.install()
    level = "pod-security.kubernetes.io/enforce=restricted"
    cluster.home.kubectl("label", "namespace", HOME, level, "--dry-run=server", "--warnings-as-errors")


def test_the_metrics_and_the_ui_answer_behind_their_services(cluster: Cluster, namespace: Namespace) -> None:
    run = namespace.start("tasks: [{id: late, sla: 1ms, bash: 'true'}]")
    assert run.finished()["slaMisses"] == ["late"]
    services = f"/api/v1/namespaces/{HOME}/services/{HOME}"
    metrics = cluster.home.kubectl("get", "--raw", f"{services}-metrics:metrics/proxy/metrics")
    assert re.search(rf'dagpod_sla_misses_total{{namespace="{namespace.name}",.*task="late"}} 1\n', metrics)
    assert cluster.home.kubectl("get", "--raw", f"{services}-ui:http/proxy/healthz")


def test_the_built_in_roles_decide_who_reads_and_who_steers(cluster: Cluster, namespace: Namespace) -> None:
    users = {}
    for role in ("view", "edit"):
        namespace.kubectl("create", "serviceaccount", role)
        account = f"{namespace.name}:{role}"
        namespace.kubectl("create", "rolebinding", role, "--clusterrole", role, "--serviceaccount", account)
        users[role] = namespace.as_account(role)
    run = users["edit"].start(HELLO)
    assert run.finished()["phase"] == "Succeeded"

    assert "hello" in Run(users["view"], run.name).log("hello")
    with pytest.raises(Refused, match=r"(?i)forbidden"):
        users["view"].dagpod("clear", run.name, "hello")
    with pytest.raises(Refused, match=r"(?i)forbidden"):
        Run(namespace.as_account("default"), run.name).log("hello")


def test_no_task_runs_twice_when_the_controller_is_killed(cluster: Cluster, namespace: Namespace) -> None:
    run = start_counted_run(cluster, namespace)
    kill_controller(cluster)
    assert "count" not in run.status()["tasks"]
    assert_each_task_ran_once(run)


def test_an_upgrade_during_a_run_loses_nothing(cluster: Cluster, namespace: Namespace) -> None:
    [before] = cluster.home.pods(CONTROLLER)
    run = start_counted_run(cluster, namespace)
    cluster.install(keepRuns=10)
    assert before["metadata"]["uid"] not in [pod["metadata"]["uid"] for pod in cluster.home.pods(CONTROLLER)]
    assert_each_task_ran_once(run)


def test_uninstall_keeps_the_data_and_hangs_nothing(cluster: Cluster, namespace: Namespace) -> None:
    done = namespace.start(HELLO)
    done.finished()
    busy = cluster.namespace().start(
        "tasks: [{id: long, bash: echo waiting; sleep 600, pod: {terminationGracePeriodSeconds: 2}}]"
    )
    busy.pod_that_printed("long", "waiting")

    cluster.uninstall()
    assert not cluster.home.get("deployments,jobs,roles,services")["items"]
    namespace.kubectl("delete", "namespace", busy.namespace.name, "--timeout", "90s")
    assert done.status()["phase"] == "Succeeded"

    cluster.install()
    assert "hello" in done.log("hello")


def test_roles_alone_serve_the_listed_namespaces_and_no_other(cluster: Cluster) -> None:
    served, other = cluster.namespace(), cluster.namespace()
    cluster.install(watchNamespaces=[served.name])
    ours = f"--selector=app.kubernetes.io/instance={HOME}"
    assert not cluster.home.get("clusterroles,clusterrolebindings", ours)["items"]

    ignored, run = other.start(HELLO), served.start(HELLO)
    assert run.finished()["phase"] == "Succeeded"
    assert "hello" in run.log("hello")
    assert "phase" not in ignored.status()
    assert not may(other, HOME, "list", "pods")


def start_object_store(cluster: Cluster, namespace: Namespace) -> dict[str, str]:
    """SeaweedFS has no image here, so its program is copied into a pod. Returns a client's environment."""
    key = {"accessKey": "e2e", "secretKey": "e2e-secret"}
    identities = {
        "identities": [{"name": "e2e", "credentials": [key], "actions": ["Admin", "Read", "Write", "List"]}]
    }
    script = f"""
        cd /tmp; echo '{json.dumps(identities)}' >s3.json
        until test -x weed; do sleep 0.2; done
        WEED_MASTER_VOLUME_GROWTH_COPY_1=1 exec ./weed server -dir . -ip 127.0.0.1 -ip.bind 0.0.0.0 \
            -master.telemetry=false -volume.max 100 -volume.minFreeSpace 100MiB -s3 -s3.config s3.json
    """
    address = namespace.serve("s3", cluster.python_image, ["sh", "-c", script], 8333)
    program = Path(shutil.which("weed") or "weed").read_bytes()
    namespace.kubectl(
        "exec", "-i", "s3", "--", "sh", "-c", "cat >/tmp/weed; chmod +x /tmp/weed", input=program
    )
    shell = ("exec", "-i", "s3", "--", "/tmp/weed", "shell")
    create_bucket("dagpod", lambda script: namespace.kubectl(*shell, input=script))
    return {
        "AWS_ENDPOINT_URL": f"http://{address}",
        "AWS_ALLOW_HTTP": "true",
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": key["accessKey"],
        "AWS_SECRET_ACCESS_KEY": key["secretKey"],
    }


def install_with_standby(cluster: Cluster) -> Namespace:
    namespace = cluster.namespace()
    environment = start_object_store(cluster, namespace)
    literals = [f"--from-literal={name}={value}" for name, value in environment.items()]
    cluster.home.kubectl("create", "secret", "generic", "store", *literals)
    store = {"url": "s3://dagpod/e2e", "credentialsSecret": "store"}
    cluster.install(replicas=2, store=store, watchNamespaces=[namespace.name])
    return namespace


def test_a_standby_takes_over_on_an_object_store(cluster: Cluster) -> None:
    run = start_counted_run(cluster, install_with_standby(cluster))
    assert len(cluster.home.pods(CONTROLLER)) == 2
    [leader] = [pod["metadata"]["name"] for pod in cluster.home.pods("dagpod.io/leader")]
    cluster.home.kubectl("delete", "pod", leader, "--grace-period", 0, "--force")
    assert_each_task_ran_once(run)
    [successor] = [pod["metadata"]["name"] for pod in cluster.home.pods("dagpod.io/leader")]
    assert successor != leader
