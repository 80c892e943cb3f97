"""What Helm makes of the chart. tests/e2e runs it."""

import json
import subprocess
import tomllib
from pathlib import Path

import pytest
import yaml

from dagpod_controller.api.pod import PodSettings
from dagpod_controller.local.controller_process import ENVIRONMENT
from dagpod_controller.operator.settings import Settings

ROOT = Path(__file__).parents[3]
CHART = ROOT / "charts/dagpod"
DIGEST = "sha256:" + "0" * 64
EVERYTHING = {
    "imageRegistry": "registry.example.com/team/",
    "runtimeImage": {"digest": DIGEST},
    "imagePullSecrets": [{"name": "registry"}],
    "replicas": 2,
    "store": {"url": "s3://history/dagpod", "credentialsSecret": "s3", "retention": "90d"},
    "keepRuns": 0,
    "maxActivePods": 1_000_000,
    "taskPod": {"nodeSelector": {"pool": "batch"}},
    "serviceAccount": {"annotations": {"example.com/role": "history"}},
    "env": [{"name": "AWS_REGION", "value": "eu-west-1"}],
    "podLabels": {"team": "data"},
    "podAnnotations": {"example.com/note": "yes"},
    "priorityClassName": "high",
    "nodeSelector": {"pool": "system"},
    "tolerations": [{"operator": "Exists"}],
    "networkPolicy": {"metricsFrom": [{"podSelector": {}}], "readerFrom": [{"podSelector": {}}]},
    "ui": {
        "url": "https://dagpod.example.com/",
        "proxySignIn": True,
        "ingress": {"enabled": True, "className": "nginx", "tlsSecretName": "tls"},
    },
    "grafanaDashboard": {"enabled": True},
}


def helm_template(values, namespace="dagpod", release="dagpod"):
    command = ["helm", "template", release, CHART, "--namespace", namespace, "--values", "-"]
    return subprocess.run(command, input=json.dumps(values), capture_output=True, text=True)


def render(values, **options):
    done = helm_template(values, **options)
    assert done.returncode == 0, done.stderr
    return [body for body in yaml.load_all(done.stdout, yaml.CSafeLoader) if body]


def only(bodies, kind, name):
    [body] = [body for body in bodies if (body["kind"], body["metadata"]["name"]) == (kind, name)]
    return body


def settings(values):
    text = only(render(values), "ConfigMap", "dagpod-settings")["data"]["settings.json"]
    return Settings.model_validate_json(text)


@pytest.mark.parametrize("values", [{}, EVERYTHING], ids=["defaults", "everything"])
@pytest.mark.parametrize("release", ["dagpod", "x" * 53])
def test_an_api_server_accepts_every_resource(kubectl, namespace, values, release):
    bodies = render(values, namespace=namespace, release=release)
    manifest = yaml.dump_all(bodies, Dumper=yaml.CSafeDumper)
    kubectl("apply", "--server-side", "--force-conflicts", "--dry-run=server", "-f", "-", stdin=manifest)


def test_the_charts_defaults_are_the_controllers():
    stated, default = settings({}), Settings(store_url="")
    for field in (
        "runtime_image",
        "keep_runs",
        "keep_runs_for",
        "max_kept_runs",
        "max_active_pods",
        "max_pending_pods",
    ):
        assert getattr(stated, field) == getattr(default, field)


def test_values_reach_the_controller():
    stated = settings(EVERYTHING | {"watchNamespaces": ["data"]})
    assert stated.runtime_image == f"registry.example.com/team/dagpod-runtime@{DIGEST}"
    assert (stated.keep_runs, stated.max_active_pods, stated.store_retention.days) == (0, 1_000_000, 90)
    assert (stated.watch_namespaces, stated.labels_its_pod) == (["data"], True)
    assert (stated.ui_url, stated.task_pod.node_selector) == ("https://dagpod.example.com", {"pool": "batch"})


def test_listed_namespaces_need_nothing_cluster_wide():
    bodies = render({"watchNamespaces": ["a", "b"], "crds": {"enabled": False}})
    assert {body["metadata"].get("namespace") for body in bodies} == {"a", "b", "dagpod"}


@pytest.mark.parametrize(("namespaces", "by_label"), [([], True), (["data"], False)])
def test_one_replica_labels_its_pod_only_where_that_takes_no_new_right(namespaces, by_label):
    bodies = render(values := {"watchNamespaces": namespaces})
    service = only(bodies, "Service", "dagpod")["spec"]
    [pods] = [rule for rule in only(bodies, "Role", "dagpod-home")["rules"] if rule["resources"] == ["pods"]]
    assert settings(values).labels_its_pod == ("patch" in pods["verbs"]) == by_label
    assert ("dagpod.io/leader" in service["selector"]) == ("publishNotReadyAddresses" in service) == by_label


def test_the_crds_are_those_of_the_repository_and_are_kept():
    crds = [body for body in render({}) if body["kind"] == "CustomResourceDefinition"]
    files = [yaml.load(path.read_text(), yaml.CSafeLoader) for path in sorted((ROOT / "crds").iterdir())]
    assert [crd["spec"] for crd in crds] == [file["spec"] for file in files]
    assert {crd["metadata"]["annotations"]["helm.sh/resource-policy"] for crd in crds} == {"keep"}


def test_monitoring_is_wired_to_the_metrics_service_and_the_shipped_files():
    on = {"enabled": True, "labels": {"release": "prometheus"}}
    bodies = render({"serviceMonitor": on, "prometheusRule": on, "grafanaDashboard": on})
    monitor, service = only(bodies, "ServiceMonitor", "dagpod"), only(bodies, "Service", "dagpod-metrics")
    assert monitor["metadata"]["labels"]["release"] == "prometheus"
    assert monitor["spec"]["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["spec"]["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    rules, dashboard = (CHART / "files/rules.yaml").read_text(), (CHART / "files/dashboard.json").read_text()
    assert only(bodies, "PrometheusRule", "dagpod")["spec"] == yaml.safe_load(rules)
    assert only(bodies, "ConfigMap", "dagpod-dashboard")["data"]["dagpod.json"].strip() == dashboard.strip()


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"replicas": 2}, "needs an object store"),
        ({"store": {"url": "s3://a", "existingClaim": "b"}}, "not both"),
        ({"store": {"url": "file:///tmp"}}, "url"),
        ({"watchNamespace": "data"}, "watchNamespace"),
        ({"keepRunsFor": "a week"}, "keepRunsFor"),
        ({"taskPod": {"nodeSelectors": {}}}, "nodeSelectors"),
        ({"ui": {"ingress": {"enabled": True}}}, "needs ui.url"),
    ],
)
def test_bad_values_are_refused_by_name(values, cause):
    done = helm_template(values)
    assert done.returncode != 0
    assert cause in done.stderr


def test_the_schema_and_the_versions_follow_the_code():
    schema = json.loads((CHART / "values.schema.json").read_text())["properties"]
    assert schema["taskPod"]["propertyNames"]["enum"] == list(PodSettings.model_json_schema()["properties"])
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert yaml.safe_load((CHART / "Chart.yaml").read_text())["appVersion"] == version


def test_the_image_has_the_heap_settings_that_are_measured():
    settings = " ".join(f"{name}={value}" for name, value in ENVIRONMENT.items())
    assert f"ENV {settings}" in (ROOT / "controller/Dockerfile").read_text().splitlines()
