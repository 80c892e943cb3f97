import pytest


@pytest.fixture
async def world():
    """The controller on an in-memory cluster, at 09:30 on 5 January 2027."""
    from dagpod_controller.cluster.memory import MemoryCluster
    from tests.schedule.world import Clock, running_world

    clock = Clock()
    clock.set("2027-01-05T09:30")
    async with running_world(MemoryCluster(clock), "default", clock) as world:
        yield world
