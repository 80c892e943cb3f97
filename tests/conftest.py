"""Fixtures for every test. Each imports what it needs, so that a test of the engine starts at once."""

from functools import partial

import pytest

pytest.register_assert_rewrite("tests.support")


@pytest.fixture
async def session():
    """The controller and the process node on an in-memory cluster."""
    from dagpod_controller.local.session import local_session

    async with local_session() as session:
        yield session


@pytest.fixture
def run_dag(session):
    """`await run_dag(spec or YAML, conf=…, objects=[…])` gives a `FinishedRun`."""
    from tests.support.runs import run_dag

    return partial(run_dag, session)


@pytest.fixture(scope="session")
def control_plane(tmp_path_factory):
    """A real API server with the CRDs, and with no controller and no node."""
    from tests.support.clusters import running_control_plane

    with running_control_plane(tmp_path_factory.mktemp("control-plane")) as plane:
        yield plane


@pytest.fixture
async def api(control_plane):
    from dagpod_controller.cluster.api_server import connect

    async with connect(control_plane.kubeconfig) as cluster:
        yield cluster


@pytest.fixture
async def namespace(api):
    from tests.support.clusters import fresh_namespace

    return await fresh_namespace(api)


@pytest.fixture
def kubectl(control_plane, namespace):
    from tests.support.kubectl import Kubectl

    return Kubectl(control_plane.kubectl, control_plane.kubeconfig, namespace)


@pytest.fixture(scope="session")
def standalone(tmp_path_factory):
    """`dagpod standalone`: another real API server, with the controller, the node and the UI."""
    from tests.support.clusters import running_standalone

    with running_standalone(tmp_path_factory.mktemp("standalone") / "state") as running:
        yield running


@pytest.fixture
async def standalone_api(standalone):
    from dagpod_controller.cluster.api_server import connect

    async with connect(standalone.kubeconfig) as cluster:
        yield cluster


@pytest.fixture
async def standalone_namespace(standalone_api):
    from tests.support.clusters import fresh_namespace

    return await fresh_namespace(standalone_api)


@pytest.fixture
def standalone_kubectl(standalone, standalone_namespace):
    return standalone.kubectl(standalone_namespace)
