"""The examples that need more than one run."""

from pathlib import Path

import yaml

from dagpod_controller.cluster.interface import BACKFILLS, DAGS, Key
from tests.support.waiting import eventually

EXAMPLES = Path(__file__).parents[2] / "examples"


async def apply(session, path):
    for body in yaml.safe_load_all((EXAMPLES / path).read_text()):
        await session.apply(body)


async def status_with(session, kind, name, field):
    async def check():
        status = (await session.cluster.get(kind, Key(session.namespace, name)))["status"]
        return field in status and status

    return await eventually(check)


async def test_the_backfill_example(session):
    await apply(session, "backfill/first-week.yaml")
    status = await status_with(session, BACKFILLS, "first-week", "endTime")
    assert (status["phase"], status["succeeded"]) == ("Succeeded", 7)


async def test_the_assets_example(session):
    await apply(session, "assets/dashboard.yaml")
    await session.apply({"kind": "DagRun", "metadata": {"name": "load"}, "spec": {"dagName": "ingest"}})
    assert (await status_with(session, DAGS, "dashboard", "lastRunPhase"))["lastRunPhase"] == "Succeeded"
