import pytest

from dagpod_controller.cluster.memory import MemoryCluster
from tests.support.clusters import fresh_namespace


@pytest.fixture(params=["memory", "real"])
def cluster(request):
    """Each test that takes this runs against the twin and against a real API server."""
    return MemoryCluster() if request.param == "memory" else request.getfixturevalue("api")


@pytest.fixture
async def namespace(cluster):
    return await fresh_namespace(cluster)
