"""The fixtures that earlier versions wrote, and what must be found in each one's store."""

import json
import tarfile
from pathlib import Path

from dagpod_controller.api.attempt import Attempt, Instance
from dagpod_controller.store.assets import list_assets
from dagpod_controller.store.audit import AuditQuery
from dagpod_controller.store.root import Store
from dagpod_controller.store.summary import RunQuery
from tests.history.bodies import day

RELEASES = sorted(file.parent for file in (Path(__file__).parents[1] / "fixtures").glob("*/resources.json"))


def resources_of(release: Path) -> list[dict]:
    return json.loads((release / "resources.json").read_text())


def unpack(release: Path, folder: Path) -> Path:
    with tarfile.open(release / "store.tar.gz") as packed:
        packed.extractall(folder, filter="data")
    return folder


async def check_store(store: Store, release: Path) -> None:
    await store.check()
    (namespace,) = map(store.namespace, await store.namespace_uids())
    archive = namespace.archive
    (live,) = (body for body in resources_of(release) if body["metadata"]["name"] == "failed")
    assert await archive.holds(live)
    assert await archive.at("etl", day(1)) == await archive.named("failed") == live
    assert [run.phase for run in await archive.find(RunQuery(dag="etl"))] == ["Failed", "Succeeded"]
    assert len(await archive.find(RunQuery())) == len((await archive.recent.all())["etl"]) == 2
    assert (await archive.definition(live["status"]["revision"])).dag_id == "Weather_ETL"

    run = namespace.run(live["status"]["historyId"])
    assert await run.attempt(Attempt(Instance("Extraño"), 1)).xcom("return_value") == b'"Lima"'
    assert await run.attempt(Attempt(Instance("each", 1), 1)).xcom("return_value") == b'"2"'
    load = run.attempt(Attempt(Instance("load"), 4))
    assert b"loading\n" in await load.read_log(0, await load.log_size())
    assert (await load.record()).phase == "Failed"
    assert not await load.claim("somebody else")
    assert [asset.uri for asset in await list_assets(namespace)] == ["s3://weather"]
    assert {"Create", "Trigger", "Clear"} <= {
        entry.action for entry in await namespace.audit.find(AuditQuery())
    }
