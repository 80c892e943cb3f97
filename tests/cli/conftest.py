import pytest

from tests.cli.command import Dagpod


@pytest.fixture
def dagpod(tmp_path):
    """The real command in an empty folder, with no cluster."""
    return Dagpod(tmp_path, {"KUBECONFIG": str(tmp_path / "no-kubeconfig")})


@pytest.fixture
def on_cluster(tmp_path, standalone, standalone_namespace):
    """The real command, in a fresh namespace of `dagpod standalone`."""
    return Dagpod(tmp_path, {"KUBECONFIG": str(standalone.kubeconfig)}, ("-n", standalone_namespace))
