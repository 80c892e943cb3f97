"""These tests install the chart and kill its pods, so they touch only a context that is named to them."""

import subprocess
from collections.abc import Generator, Iterator
from contextlib import suppress
from importlib.metadata import version

import pytest

from tests.e2e.harness import Cluster, Namespace, Refused

_CLUSTER = pytest.StashKey[Cluster]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--context", help="the kubeconfig context of a cluster that has no dagpod yet")
    parser.addoption("--registry", default="localhost", help="where `make push` put the images")


@pytest.fixture(scope="session")
def cluster(pytestconfig: pytest.Config, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Cluster]:
    context, registry = pytestconfig.getoption("context"), pytestconfig.getoption("registry")
    if not context:
        pytest.exit("name a cluster with --context, or run `make e2e`", returncode=2)
    kubeconfig = tmp_path_factory.mktemp("cluster") / "kubeconfig"
    view = ["kubectl", "config", "view", "--minify", "--flatten", "--context", context]
    kubeconfig.write_bytes(subprocess.check_output(view))
    loaded_base = f"localhost/dagpod-base:{version('dagpod')}"
    cluster = Cluster(kubeconfig, registry, loaded_base if registry == "localhost" else "python:3.13-slim")
    if cluster.home.kubectl("get", "crd", "dags.dagpod.io", "--ignore-not-found"):
        pytest.exit(f"{context} already has dagpod's CRDs: use a cluster without them", returncode=2)
    pytestconfig.stash[_CLUSTER] = cluster
    yield cluster
    cluster.remove()


@pytest.fixture
def namespace(cluster: Cluster) -> Namespace:
    """A new namespace, served by a release with the default values."""
    cluster.install()
    return cluster.namespace()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and _CLUSTER in item.config.stash:
        with suppress(Refused):
            report.sections.append(("The cluster", item.config.stash[_CLUSTER].report()))
    return report
