import asyncio

from dagpod_controller.cluster.interface import DAGS, Key
from dagpod_controller.operator.fresh_reads import FreshReads


class SlowCluster:
    def __init__(self):
        self.version = self.reads = 0
        self.answer = asyncio.Event()

    async def get(self, kind, key):
        self.reads += 1
        seen = self.version
        await self.answer.wait()
        return seen


async def test_many_callers_share_a_read_but_never_one_that_began_before_they_asked():
    cluster = SlowCluster()
    reads, key = FreshReads(cluster), Key("default", "dag")
    first = asyncio.create_task(reads.get(DAGS, key))
    while not cluster.reads:
        await asyncio.sleep(0)
    cluster.version = 1
    later = asyncio.gather(*(reads.get(DAGS, key) for _ in range(50)))
    await asyncio.sleep(0)
    cluster.answer.set()
    assert (await first, set(await later), cluster.reads) == (0, {1}, 2)
