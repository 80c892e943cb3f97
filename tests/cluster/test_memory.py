"""What only the twin promises."""

from contextlib import aclosing
from datetime import UTC, datetime

import pytest

from dagpod_controller.cluster.interface import CONFIG_MAPS, NAMESPACES, Expired, Key, key_of
from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.cluster.mirror import mirror


def config_map(**metadata):
    return {"metadata": {"namespace": "new", **metadata}}


async def test_the_same_seed_and_clock_give_the_same_objects():
    async def made(seed):
        cluster = MemoryCluster(lambda: datetime(2027, 1, 1, tzinfo=UTC), seed)
        return await cluster.create(CONFIG_MAPS, config_map(generateName="a-"))

    assert await made(1) == await made(1) != await made(2)


async def test_a_subscriber_hears_of_old_objects_and_of_a_namespace_on_first_use():
    cluster, heard = MemoryCluster(), []
    await cluster.get(NAMESPACES, Key("", "old"))
    stop = cluster.subscribe(lambda kind, change: heard.append((kind, key_of(change.body).name)))
    await cluster.create(CONFIG_MAPS, config_map(name="a"))
    stop()
    await cluster.create(CONFIG_MAPS, config_map(name="b"))
    assert heard == [(NAMESPACES, "old"), (NAMESPACES, "new"), (CONFIG_MAPS, "a")]


async def test_a_mirror_whose_watch_has_expired_tells_what_vanished():
    cluster = MemoryCluster()
    gone, kept = [key_of(await cluster.create(CONFIG_MAPS, config_map(name=name))) for name in "ab"]
    async with aclosing(mirror(cluster, CONFIG_MAPS, None)) as changes:
        assert [(await anext(changes)).type for _ in "ab"] == ["ADDED", "ADDED"]
        await cluster.delete(CONFIG_MAPS, gone)
        for count in range(200):
            await cluster.patch(CONFIG_MAPS, kept, {"data": {"count": str(count)}})
        with pytest.raises(Expired):
            await anext(cluster.watch(CONFIG_MAPS, None, "1"))
        deletion, update = await anext(changes), await anext(changes)
    assert (deletion.type, key_of(deletion.body)) == ("DELETED", gone)
    assert update.body["data"] == {"count": "199"}
