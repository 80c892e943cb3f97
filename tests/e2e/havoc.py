"""Faults that only the node's owner can cause. They reach no further than hack/with-cluster's namespaces."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.e2e.harness import CONTROLLER, Cluster, Namespace, Refused, until

STATE = Path("/run/cluster")


def _run(*command: object, input: str = "") -> str:
    return subprocess.check_output(list(map(str, command)), input=input, text=True)


def controller_process(cluster: Cluster, selector: str = CONTROLLER) -> psutil.Process:
    """Waits for one to run."""
    [pod] = cluster.home.pods(selector)
    ours = (
        f'labels."io.kubernetes.pod.uid"=={pod["metadata"]["uid"]},labels."io.cri-containerd.kind"==container'
    )

    def running() -> psutil.Process | None:
        containers = _run("ctr", "--namespace", "k8s.io", "containers", "list", "--quiet", ours).split()
        for line in _run("ctr", "--namespace", "k8s.io", "tasks", "list").splitlines():
            container, pid, state = line.split()
            with suppress(psutil.NoSuchProcess):
                if container in containers and state == "RUNNING":
                    return psutil.Process(int(pid))
        return None

    return until(running)


def kill_controller(cluster: Cluster) -> psutil.Process:
    """Returns the next one."""
    killed = controller_process(cluster)
    with suppress(psutil.NoSuchProcess):
        killed.kill()
    until(lambda: not killed.is_running())
    return controller_process(cluster)


def start_of(process: psutil.Process) -> float:
    """psutil counts from the time of the boot, which Linux cuts to a whole second."""
    boot = time.time() - time.clock_gettime(time.CLOCK_BOOTTIME)
    return boot + process.create_time() - psutil.boot_time()


@contextmanager
def frozen(process: psutil.Process) -> Iterator[None]:
    process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        process.send_signal(signal.SIGCONT)


def restart_api_server() -> None:
    _run("restart-apiserver")


@contextmanager
def silent_connections(cluster: Cluster) -> Iterator[None]:
    """Nothing more arrives on the controller's connections to the API server, and nobody closes them."""
    inside = ("nsenter", "--target", controller_process(cluster).pid, "--net")
    connections = _run(
        *inside, "ss", "--tcp", "--numeric", "--no-header", "state", "established", "dport", ":443"
    )
    ports = ", ".join(line.split()[2].rpartition(":")[2] for line in connections.splitlines())
    chain = (
        f"chain input {{ type filter hook input priority 0; tcp sport 443 tcp dport {{ {ports} }} drop; }}"
    )
    _run(*inside, "nft", "--file", "-", input=f"table ip silence {{\n{chain}\n}}\n")
    try:
        yield
    finally:
        _run(
            "nsenter", "--target", controller_process(cluster).pid, "--net", "nft", "delete table ip silence"
        )


def evict(namespace: Namespace, pod: str) -> bool:
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
    path = f"/api/v1/namespaces/{namespace.name}/pods/{pod}/eviction"
    try:
        namespace.kubectl("create", "--raw", path, "--filename", "-", input=json.dumps(eviction))
    except Refused:  # It has ended meanwhile.
        return False
    return True


def small_disk(namespace: Namespace, name: str) -> Path:
    """Makes a claim of that name, and returns where the node has its files."""
    folder = STATE / name
    _run("mount", "--mkdir", "--types", "tmpfs", "--options", "size=128m,mode=777", "tmpfs", folder)
    size = {"storage": "128Mi"}
    kind = {"accessModes": ["ReadWriteOnce"], "storageClassName": name}
    namespace.apply(
        "PersistentVolume", name, kind | {"capacity": size, "hostPath": {"path": str(folder)}}, "v1"
    )
    namespace.apply("PersistentVolumeClaim", name, kind | {"resources": {"requests": size}}, "v1")
    return folder


@contextmanager
def full(disk: Path) -> Iterator[None]:
    ballast = disk / ".ballast"
    with ballast.open("wb", buffering=0) as file, suppress(OSError):
        while True:
            file.write(bytes(1 << 20))
    assert os.statvfs(disk).f_bavail == 0
    try:
        yield
    finally:
        ballast.unlink()
