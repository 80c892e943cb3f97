import pytest

from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.store.root import Store
from tests.history.rig import Clock, Rig


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def rig(clock):
    return Rig(MemoryCluster(clock), Store("memory:///"), clock)
