"""One holder at a time."""

import asyncio
import os
import socket
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from dagpod_controller.cluster.interface import LEASES, PODS, Key, Unavailable
from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.operator.lease import LeaseLost, Timing, hold
from dagpod_controller.operator.settings import Settings
from tests.support.waiting import eventually

QUICK = Timing(duration=9, renew_deadline=6, renew_every=0.1, retry_every=0.02)
PATIENT = QUICK._replace(duration=3600, renew_deadline=600)
KEY = Key("default", "dagpod")


def holding(cluster, timing=PATIENT, namespace="default"):
    return hold(
        cluster, Settings(store_url="memory:///", namespace=namespace), lambda: datetime.now(UTC), timing
    )


async def take(cluster, timing=PATIENT, namespace="default"):
    async with holding(cluster, timing, namespace):
        return (await cluster.get(LEASES, Key(namespace, "dagpod")))["spec"]


class Link:
    """One controller's way to the cluster, which can break."""

    def __init__(self, cluster):
        self.cluster, self.fault, self.reads = cluster, None, 0
        self.create = cluster.create

    async def get(self, *arguments):
        self.reads += 1
        return await self.cluster.get(*arguments)

    async def patch(self, *arguments):
        if self.fault == "hang":
            await asyncio.Future()
        reply = await self.cluster.patch(*arguments)
        if self.fault == "lose one reply":
            self.fault = None
            raise Unavailable("no answer")
        return reply


async def assert_waits(link, standby):
    reads = link.reads
    await eventually(lambda: standby.done() or link.reads > reads + 10)
    assert not standby.done()


async def left_behind(cluster, holder, pod=None):
    renewed = (datetime.now(UTC) - timedelta(seconds=5)).isoformat()
    metadata = KEY._asdict() | {"annotations": {"dagpod.io/holder-pod": pod} if pod else {}}
    spec = {"holderIdentity": holder, "leaseDurationSeconds": 3600, "renewTime": renewed}
    await cluster.create(LEASES, {"metadata": metadata, "spec": spec})


async def test_a_standby_waits_for_a_clean_exit(api, namespace):
    link = Link(api)
    # A release has only the time between two renewals, and loses to one that is still on its way.
    async with holding(api, PATIENT._replace(renew_every=120), namespace):
        standby = asyncio.create_task(take(link, namespace=namespace))
        await assert_waits(link, standby)
    assert (await standby)["leaseTransitions"] == 1


async def test_a_hung_renewal_ends_the_holder_before_a_standby_begins():
    cluster, story = MemoryCluster(), []
    link = Link(cluster)

    async def lead():
        async with holding(link, QUICK):
            link.fault = "hang"
            try:
                await asyncio.Future()
            finally:
                story.append("the first stopped")

    first = asyncio.create_task(lead())
    await eventually(lambda: link.fault)
    async with holding(cluster, QUICK):
        story.append("the second began")
    assert story == ["the first stopped", "the second began"]
    with pytest.raises(LeaseLost, match="could not renew"):
        await first


async def test_a_lost_reply_does_not_cost_the_lease():
    link = Link(MemoryCluster())
    link.fault = "lose one reply"
    async with holding(link):
        link.fault = "lose one reply"
        await eventually(lambda: link.fault is None and link.reads > 5)
    assert "holderIdentity" not in (await link.get(LEASES, KEY))["spec"]


async def test_a_holder_that_finds_another_stops_and_leaves_the_lease_alone():
    cluster = MemoryCluster()

    async def lead():
        async with holding(cluster):
            await cluster.patch(LEASES, KEY, {"spec": {"holderIdentity": "other"}})
            await asyncio.Future()

    with pytest.raises(LeaseLost, match="gone to other"):
        await lead()
    assert (await cluster.get(LEASES, KEY))["spec"]["holderIdentity"] == "other"


@pytest.mark.parametrize("pid", [os.getpid, None], ids=["a restarted container", "a process beside us"])
async def test_a_holder_that_has_ended_on_this_host_is_not_waited_for(pid):
    link = Link(MemoryCluster())
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        await left_behind(link, f"{socket.gethostname()}_{pid() if pid else other.pid}_earlier_0")
        standby = asyncio.create_task(take(link))
        if not pid:
            await assert_waits(link, standby)
    assert "earlier" not in (await standby)["holderIdentity"]


async def test_a_holder_whose_pod_is_gone_is_not_waited_for(monkeypatch):
    monkeypatch.setenv("POD_NAME", "new")
    link = Link(cluster := MemoryCluster())
    await cluster.create(PODS, {"metadata": {"namespace": "default", "name": "old"}, "spec": {}})
    await left_behind(cluster, "old_1_earlier_0", pod="old")
    standby = asyncio.create_task(take(link))
    await assert_waits(link, standby)
    await cluster.delete(PODS, Key("default", "old"))
    assert (await standby)["holderIdentity"].startswith("new_")
