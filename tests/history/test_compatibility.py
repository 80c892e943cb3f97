import pytest

from dagpod_controller.api.backfill import DagBackfill
from dagpod_controller.api.dag import Dag
from dagpod_controller.api.pool import DagPool
from dagpod_controller.api.run import DagRun, Intervention
from dagpod_controller.client import Client
from dagpod_controller.cluster.interface import KINDS, NAMESPACES, Key, key_of
from dagpod_controller.cluster.revisions import load_revision
from dagpod_controller.local.session import local_session
from dagpod_controller.store.root import Store
from tests.history.releases import RELEASES, check_store, resources_of, unpack
from tests.support.waiting import eventually

MODELS = {model.__name__: model for model in (Dag, DagRun, DagBackfill, DagPool)}

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


def test_there_is_a_release_to_check():
    assert RELEASES


@each_release
async def test_its_store_opens(release, tmp_path):
    await check_store(Store(unpack(release, tmp_path).as_uri()), release)


@each_release
async def test_its_resources_pass_todays_schemas_whole(release, api, namespace):
    for body in resources_of(release):
        kind, metadata = KINDS[body["kind"]], {"name": body["metadata"]["name"], "namespace": namespace}
        made = await api.create(kind, body | {"metadata": metadata})
        if body["kind"] not in MODELS:
            assert (await load_revision(api, *key_of(made))).tasks
            continue
        await api.replace_status(kind, key_of(made), made["metadata"]["resourceVersion"], body["status"])
        then, now = map(MODELS[body["kind"]].model_validate, (body, await api.get(kind, key_of(made))))
        assert (now.spec, now.status) == (then.spec, then.status)


@each_release
async def test_its_archived_run_can_be_continued(release, tmp_path):
    async with local_session(store_url=unpack(release, tmp_path).as_uri()) as session:
        (old,) = (tmp_path / "namespaces").iterdir()
        old.rename(
            old.with_name((await session.cluster.get(NAMESPACES, Key("", "default")))["metadata"]["uid"])
        )
        client = Client(session.cluster, session.namespace)
        for body in resources_of(release):
            if body["kind"] in ("Dag", "DagPool"):
                await client.apply(body | {"metadata": {"name": body["metadata"]["name"]}})
        await eventually(lambda: client.runs.get("failed"))
        await client.interventions.apply(
            "failed", Intervention(action="Clear", tasks=["load"], keep_revision=True)
        )
        status = [run async for run in client.runs.watch("failed")][-1]["status"]
        assert (status["phase"], status["tasks"]["load"]["attempts"]) == ("Succeeded", 5)
