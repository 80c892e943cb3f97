"""A real cluster as a user meets it: through kubectl, helm and the dagpod command."""

import json
import os
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import yaml

CHART = Path(__file__).parents[2] / "charts/dagpod"
HOME = "dagpod-e2e"
"""The name of the release, and of its namespace."""
CONTROLLER = "app.kubernetes.io/name=dagpod,app.kubernetes.io/component=controller"
PATIENCE = 180

Json = dict[str, Any]
T = TypeVar("T")


def until(check: Callable[[], T]) -> T:
    """The first true result."""
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.3)
    return result


class Refused(Exception):
    """A command failed. The text is what it printed."""


@dataclass(frozen=True)
class Namespace:
    name: str
    kubeconfig: Path

    def command(self, program: str, *arguments: object, input: str | bytes = b"") -> str:
        done = subprocess.run(
            [program, "--namespace", self.name, *map(str, arguments)],
            input=input.encode() if isinstance(input, str) else input,
            env=os.environ | {"KUBECONFIG": str(self.kubeconfig)},
            capture_output=True,
            timeout=PATIENCE + 30,
        )
        if done.returncode:
            raise Refused(f"{program} {arguments}: {done.stdout.decode()}{done.stderr.decode()}")
        return done.stdout.decode()

    def kubectl(self, *arguments: object, input: str | bytes = b"") -> str:
        return self.command("kubectl", *arguments, input=input)

    def dagpod(self, *arguments: object) -> str:
        return self.command(str(Path(sys.executable).with_name("dagpod")), *arguments)

    def get(self, *what: str) -> Json:
        return json.loads(self.kubectl("get", *what, "--output", "json"))

    def pods(self, selector: str) -> list[Json]:
        return self.get("pods", "--selector", selector)["items"]

    def apply(self, kind: str, name: str, spec: Json, api_version: str = "dagpod.io/v1alpha1") -> None:
        body = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}
        self.kubectl("apply", "--filename", "-", input=json.dumps(body))

    def start(self, spec: str | Json) -> "Run":
        """Applies a Dag with this spec, and a run of it."""
        name = f"dag-{uuid.uuid4().hex[:6]}"
        self.apply("Dag", name, yaml.safe_load(spec) if isinstance(spec, str) else spec)
        return self.trigger(name)

    def trigger(self, dag: str) -> "Run":
        name = f"{dag}-{uuid.uuid4().hex[:4]}"
        self.apply("DagRun", name, {"dagName": dag})
        return Run(self, name)

    def serve(self, name: str, image: str, command: list[str], port: int) -> str:
        """Starts a server's pod, and returns its address."""
        container = {"name": name, "image": image, "command": command, "ports": [{"containerPort": port}]}
        self.apply("Pod", name, {"containers": [container], "terminationGracePeriodSeconds": 0}, "v1")
        self.kubectl("wait", "--for", "condition=Ready", f"pod/{name}", "--timeout", f"{PATIENCE}s")
        return f"{self.get('pod', name)['status']['podIP']}:{port}"

    def as_account(self, account: str) -> "Namespace":
        """The same namespace, with the rights of one of its service accounts."""
        config = yaml.safe_load(self.kubeconfig.read_text())
        config["users"][0]["user"] = {"token": self.kubectl("create", "token", account).strip()}
        path = self.kubeconfig.with_name(f"{self.name}-{account}")
        path.write_text(json.dumps(config))
        return Namespace(self.name, path)


@dataclass(frozen=True)
class Run:
    namespace: Namespace
    name: str

    def status(self) -> Json:
        return self.namespace.get("dagrun", self.name).get("status", {})

    def task(self, id: str) -> Json:
        return self.status().get("tasks", {}).get(id, {})

    def finished(self) -> Json:
        """Waits for the run's end, and returns its status."""
        until(lambda: self.status().get("phase") in ("Succeeded", "Failed", "Cancelled"))
        return self.status()

    def ended(self, id: str) -> Json:
        """Waits for a task's end, and returns its status."""
        until(lambda: self.task(id).get("phase") not in (None, "Queued", "Running", "Retrying", "Waiting"))
        return self.task(id)

    def pod_that_printed(self, id: str, text: str) -> str:
        """Waits for a task to run and print something, and returns its pod's name."""
        until(lambda: self.task(id).get("phase") == "Running" and text in self.log(id))
        return self.task(id)["podName"]

    def pods(self) -> list[Json]:
        return self.namespace.pods(f"dagpod.io/run={self.name}")

    def log(self, id: str, *options: object) -> str:
        return self.namespace.dagpod("logs", self.name, id, *options)

    def xcom(self, id: str) -> Any:
        return json.loads(self.namespace.dagpod("xcom", self.name, id))


class Cluster:
    """The release under test, and the namespaces that the tests made."""

    def __init__(self, kubeconfig: Path, registry: str, python_image: str) -> None:
        self.home = Namespace(HOME, kubeconfig)
        self.python_image = python_image
        self._registry = registry
        self._installed: Json | None = None
        self._namespaces = [HOME]

    def install(self, **values: Any) -> None:
        """Installs or upgrades the release, unless it has just these values."""
        if values != self._installed:
            self._installed = None
            self.home.command(
                *("helm", "upgrade", "--install", HOME, CHART, "--create-namespace", "--values", "-"),
                *("--wait", "--timeout", f"{PATIENCE}s"),
                input=json.dumps({"imageRegistry": self._registry} | values),
            )
            # Helm waits for the pods. The Service learns of them a moment later.
            addresses = ("endpoints", HOME, "--output", "jsonpath={.subsets[*].addresses}")
            until(lambda: self.home.kubectl("get", *addresses))
            self._installed = values

    def uninstall(self) -> None:
        self._installed = None
        self.home.command(
            "helm", "uninstall", HOME, "--ignore-not-found", "--wait", "--timeout", f"{PATIENCE}s"
        )

    def namespace(self) -> Namespace:
        namespace = Namespace(f"e2e-{uuid.uuid4().hex[:6]}", self.home.kubeconfig)
        namespace.kubectl("create", "namespace", namespace.name)
        self._namespaces.append(namespace.name)
        namespace.kubectl("wait", "--for", "create", "serviceaccount/default")
        return namespace

    def report(self) -> str:
        """What helps to understand a failure."""
        runs = self.home.get("dagruns", "--all-namespaces")["items"]
        newest = sorted(runs, key=lambda run: run["metadata"]["creationTimestamp"])[-1:]
        return "\n".join(
            [
                self.home.kubectl("get", "pods,dagruns", "--all-namespaces"),
                *(yaml.safe_dump({run["metadata"]["name"]: run.get("status")}) for run in newest),
                self.home.kubectl("logs", "--selector", CONTROLLER, "--tail", 60, "--ignore-errors"),
            ]
        )

    def remove(self) -> None:
        self.uninstall()
        self.home.kubectl("delete", "namespace", *self._namespaces, "--ignore-not-found", "--timeout", "120s")
        self.home.kubectl("delete", "crd", "--selector", f"app.kubernetes.io/instance={HOME}")
