"""What both clusters promise."""

import asyncio
import random
from contextlib import aclosing
from functools import partial, update_wrapper

import pytest

from dagpod_controller.cluster.interface import (
    CONFIG_MAPS,
    DAGS,
    NAMESPACES,
    PODS,
    POOLS,
    RUNS,
    SECRETS,
    AlreadyExists,
    Conflict,
    Invalid,
    Key,
    NotFound,
    key_of,
    owner_reference,
    version_of,
)
from dagpod_controller.cluster.memory import MemoryCluster
from tests.support.waiting import eventually

FINALIZER = "dagpod.io/outcome"


def run(namespace, name="a", dag="d", **metadata):
    return {"metadata": {"namespace": namespace, "name": name, **metadata}, "spec": {"dagName": dag}}


def pod(namespace, name="a", spec=None, **metadata):
    spec = {"restartPolicy": "Never", "containers": [{"name": "task", "image": "i"}], **(spec or {})}
    return {"metadata": {"namespace": namespace, "name": name, **metadata}, "spec": spec}


def version(body):
    return body["metadata"]["resourceVersion"]


async def names(cluster, kind, namespace, **selectors):
    return [body["metadata"]["name"] for body in (await cluster.list(kind, namespace, **selectors)).items]


async def create_with_defaults(cluster, kind, body):
    """A real server stores the default status with the first update, even one that changes nothing."""
    return await cluster.patch(kind, key_of(await cluster.create(kind, body)), {})


async def is_gone(cluster, kind, key):
    try:
        await cluster.get(kind, key)
    except NotFound:
        return True
    return False


async def test_create_fills_in_metadata_and_ignores_status(cluster, namespace):
    body = await cluster.create(RUNS, run(namespace) | {"status": {"phase": "Failed"}})
    assert (body["apiVersion"], body["kind"]) == ("dagpod.io/v1alpha1", "DagRun")
    assert body["metadata"].keys() >= {"uid", "resourceVersion", "creationTimestamp"}
    assert body["metadata"]["generation"] == 1
    assert body["status"] == {"observedGeneration": -1}
    assert await cluster.get(RUNS, key_of(body)) == body
    with pytest.raises(AlreadyExists, match='"a" already exists'):
        await cluster.create(RUNS, run(namespace))


async def test_a_pool_starts_with_no_status(cluster, namespace):
    pool = await cluster.create(POOLS, run(namespace) | {"spec": {"slots": 1}})
    assert "status" not in pool
    await cluster.replace_status(POOLS, key_of(pool), version(pool), {"used": 1})
    assert (await cluster.patch(POOLS, key_of(pool), {"spec": {"slots": 2}}))["status"] == {"used": 1}


async def test_a_generated_name_fits_a_label(cluster, namespace):
    made = [await cluster.create(RUNS, run(namespace, "", generateName="x" * 70)) for _ in range(2)]
    assert len({key_of(body) for body in made}) == 2
    assert {len(key_of(body).name) for body in made} == {63}


@pytest.mark.parametrize("name", ["absent", "../secrets", "a?b", "..", ""])
async def test_what_is_not_there_is_not_found(cluster, namespace, name):
    key = Key(namespace, name)
    for call in (cluster.get(RUNS, key), cluster.patch(RUNS, key, {}), cluster.delete(RUNS, key)):
        with pytest.raises(NotFound):
            await call


@pytest.mark.parametrize("metadata", [{"name": "Upper_Case"}, {"labels": {"a": "x" * 64}}, {"name": ""}])
async def test_bad_metadata_is_invalid(cluster, namespace, metadata):
    with pytest.raises(Invalid):
        await cluster.create(RUNS, run(namespace, **metadata))


@pytest.mark.parametrize(
    "value", [2**64, "\ud800", "x" * 1_700_000, "x" * 4_000_000], ids=["number", "surrogate", "large", "huge"]
)
async def test_what_cannot_be_stored_is_invalid(cluster, namespace, value):
    with pytest.raises(Invalid):
        await cluster.create(RUNS, run(namespace) | {"spec": {"dagName": "d", "conf": {"a": value}}})


async def test_free_form_values_come_back_exactly(cluster, namespace):
    conf = {"null": None, "deep": {"list": [1, None, {"é": 2.5}], "empty": {}}, "big": 2**62, "text": "1e-5"}
    body = await cluster.create(RUNS, run(namespace) | {"spec": {"dagName": "d", "conf": conf}})
    assert body["spec"]["conf"] == conf
    assert list(body["spec"]["conf"]) == sorted(conf)


async def test_only_the_spec_moves_the_generation(cluster, namespace):
    key = key_of(await create_with_defaults(cluster, RUNS, run(namespace)))
    first = await cluster.get(RUNS, key)
    assert await cluster.patch(RUNS, key, {"spec": {"dagName": "d"}}) == first
    labelled = await cluster.patch(
        RUNS, key, {"metadata": {"labels": {"a": "b"}}, "status": {"phase": "Failed"}}
    )
    assert (labelled["metadata"]["generation"], labelled["status"]) == (1, first["status"])
    cancelled = await cluster.replace(RUNS, labelled | {"spec": {"dagName": "d", "cancel": True}})
    assert cancelled["metadata"]["generation"] == 2
    assert version_of(first) < version_of(labelled) < version_of(cancelled)


async def test_replacing_the_status_leaves_all_else(cluster, namespace):
    before = await cluster.apply(RUNS, run(namespace, labels={"a": "b"}, finalizers=[FINALIZER]))
    key = key_of(before)
    tasks = {"observedGeneration": 1, "reason": "Old", "tasks": {"a": {"phase": "Queued"}}}
    metadata = await cluster.replace_status(RUNS, key, version(before), tasks)
    status = {"observedGeneration": 1, "phase": "Running"}
    metadata = await cluster.replace_status(RUNS, key, metadata["resourceVersion"], status)
    after = await cluster.get(RUNS, key)
    assert (after["metadata"], after["spec"], after["status"]) == (metadata, before["spec"], status)
    assert (metadata["labels"], metadata["finalizers"], metadata["generation"]) == (
        {"a": "b"},
        [FINALIZER],
        1,
    )
    assert await cluster.replace_status(RUNS, key, metadata["resourceVersion"], status) == metadata


async def test_a_failed_precondition_is_a_conflict(cluster, namespace):
    stale = await cluster.create(RUNS, run(namespace))
    key = key_of(stale)
    current = await cluster.patch(RUNS, key, {"spec": {"cancel": True}})
    for call in (
        cluster.replace(RUNS, stale),
        cluster.replace_status(RUNS, key, version(stale), {"phase": "Failed"}),
        cluster.patch(
            RUNS, key, {"metadata": {"resourceVersion": version(stale)}, "spec": {"cancel": False}}
        ),
        cluster.patch(RUNS, key, {"metadata": {"uid": "other"}, "spec": {"cancel": False}}),
        cluster.apply(RUNS, run(namespace, resourceVersion=version(stale))),
        cluster.delete(RUNS, key, uid="other"),
        cluster.delete(RUNS, key, version=version(stale)),
    ):
        with pytest.raises(Conflict):
            await call
    assert await cluster.get(RUNS, key) == current


async def test_apply_removes_only_what_it_stated_before(cluster, namespace):
    def dag(**spec):
        return run(namespace) | {"spec": {"tasks": [{"id": "a", "empty": {}}], **spec}}

    labelled = dag(owner="me", params={"a": 1, "b": 2}) | {
        "metadata": run(namespace, labels={"a": "b"})["metadata"]
    }
    key = key_of(first := await cluster.apply(DAGS, labelled))
    await cluster.replace_status(DAGS, key, version(first), {"observedGeneration": 1})
    with pytest.raises(Conflict):
        await cluster.replace_status(DAGS, key, version(first), {"observedGeneration": 2})
    await cluster.patch(DAGS, key, {"spec": {"suspend": True}})
    after = await cluster.apply(DAGS, dag(params={"a": 3}))
    assert after["spec"] == dag(params={"a": 3}, suspend=True)["spec"]
    assert ("labels" in after["metadata"], after["status"]) == (False, {"observedGeneration": 1})
    assert version(await cluster.apply(DAGS, dag(params={"a": 3}))) == version(after)


async def test_a_secret_takes_text_and_an_immutable_map_no_change(cluster, namespace):
    metadata = {"namespace": namespace, "name": "a"}
    secret = await cluster.create(SECRETS, {"metadata": metadata, "stringData": {"k": "é"}})
    assert (secret["data"], secret.get("stringData")) == ({"k": "w6k="}, None)
    await cluster.create(CONFIG_MAPS, {"metadata": metadata, "data": {"k": "v"}, "immutable": True})
    with pytest.raises(Invalid, match="immutable"):
        await cluster.patch(CONFIG_MAPS, key_of(secret), {"data": {"k": "w"}})


@pytest.mark.parametrize(
    ("selectors", "expected"),
    [
        ({}, "abc"),
        ({"labels": "x"}, "ab"),
        ({"labels": "!x"}, "c"),
        ({"labels": "x=1"}, "a"),
        ({"labels": "x!=1"}, "bc"),
        ({"labels": "x in (1, 2),x notin (1)"}, "b"),
        ({"fields": "spec.dagName=e"}, "bc"),
        ({"fields": "status.phase!=Failed,metadata.name!=c"}, "b"),
        ({"fields": "status.phase="}, "bc"),
    ],
)
async def test_selectors(cluster, namespace, selectors, expected):
    await cluster.create(RUNS, run(namespace, "c", "e"))
    await cluster.create(RUNS, run(namespace, "b", "e", labels={"x": "2"}))
    failed = await cluster.create(RUNS, run(namespace, "a", labels={"x": "1"}))
    await cluster.replace_status(RUNS, key_of(failed), version(failed), {"phase": "Failed"})
    assert await names(cluster, RUNS, namespace, **selectors) == list(expected)


async def test_a_list_has_all_its_pages_and_can_be_metadata_only(cluster, namespace, monkeypatch):
    monkeypatch.setattr("dagpod_controller.cluster.api_server._PAGE", 2)
    made = [await cluster.create(PODS, pod(namespace, name)) for name in "abcde"]
    assert (await cluster.list(PODS, namespace)).items == made
    listing = await cluster.list(PODS, namespace, metadata_only=True)
    assert listing.items == [{"apiVersion": "v1", "kind": "Pod", "metadata": b["metadata"]} for b in made]
    assert int(listing.version) >= version_of(made[-1])
    assert await names(cluster, PODS, "elsewhere", metadata_only=True) == []


async def test_a_watch_tells_what_enters_and_leaves_its_selection(cluster, namespace):
    start = (await cluster.list(RUNS, namespace)).version
    key = key_of(await cluster.create(RUNS, run(namespace)))
    for patch in ({"x": "1"}, {"y": "1"}, {"x": None}, {"x": "1"}):
        await cluster.patch(RUNS, key, {"metadata": {"labels": patch}})
    async with aclosing(cluster.watch(RUNS, namespace, start, labels="x")) as changes:
        seen = [await anext(changes) for _ in range(4)]
        await cluster.patch(RUNS, key, {"spec": {"conf": {"long": "x" * 900_000}}})
        await cluster.delete(RUNS, key)
        seen += [await anext(changes) for _ in range(2)]
    assert [change.type for change in seen] == ["ADDED", "MODIFIED", "DELETED"] * 2
    versions = [version_of(change.body) for change in seen]
    assert versions == sorted(set(versions))


async def test_a_finalizer_holds_a_deleted_object(cluster, namespace):
    key = key_of(await cluster.create(RUNS, run(namespace, finalizers=[FINALIZER])))
    await cluster.delete(RUNS, key)
    metadata = (await cluster.get(RUNS, key))["metadata"]
    assert ("deletionTimestamp" in metadata, metadata["generation"]) == (True, 2)
    await cluster.patch(RUNS, key, {"metadata": {"finalizers": []}})
    assert await is_gone(cluster, RUNS, key)


async def test_a_pod_on_a_node_is_deleted_gracefully(cluster, namespace):
    body = await cluster.create(PODS, pod(namespace, finalizers=[FINALIZER]))
    key = key_of(body)
    await cluster.bind(key, body["metadata"]["uid"], "node")
    for asked, grace in ((None, 30), (10, 10), (20, 10)):
        await cluster.delete(PODS, key, grace_seconds=asked)
        assert (await cluster.get(PODS, key))["metadata"]["deletionGracePeriodSeconds"] == grace
    await cluster.patch(PODS, key, {"metadata": {"finalizers": None}})
    assert not await is_gone(cluster, PODS, key)
    await cluster.delete(PODS, key, grace_seconds=0)
    assert await is_gone(cluster, PODS, key)


async def test_a_pod_with_no_process_is_deleted_at_once(cluster, namespace):
    waiting, ended = [await cluster.create(PODS, pod(namespace, name)) for name in "ab"]
    await cluster.bind(key_of(ended), ended["metadata"]["uid"], "node")
    with pytest.raises(Conflict):
        await cluster.patch_status(PODS, key_of(ended), "other", {"phase": "Failed"})
    await cluster.patch_status(PODS, key_of(ended), ended["metadata"]["uid"], {"phase": "Succeeded"})
    for body in (waiting, ended):
        await cluster.delete(PODS, key_of(body))
    assert await names(cluster, PODS, namespace) == []


async def test_a_pod_is_bound_once_and_not_behind_a_gate(cluster, namespace):
    body = await cluster.create(PODS, pod(namespace, spec={"schedulingGates": [{"name": "dagpod.io/gate"}]}))
    key, uid = key_of(body), body["metadata"]["uid"]
    with pytest.raises(Conflict):
        await cluster.bind(key, uid, "node")
    await cluster.patch(PODS, key, {"spec": {"schedulingGates": None}})
    await cluster.bind(key, uid, "node")
    with pytest.raises(Conflict):
        await cluster.bind(key, uid, "other")


async def test_an_object_goes_with_its_last_owner(cluster, namespace):
    first, second = [await cluster.create(RUNS, run(namespace, name)) for name in "ab"]
    one, two = (owner_reference(RUNS, key_of(b).name, b["metadata"]["uid"]) for b in (first, second))
    await cluster.create(PODS, pod(namespace, "own", ownerReferences=[one]))
    await cluster.create(PODS, pod(namespace, "shared", ownerReferences=[one, two | {"controller": False}]))
    await cluster.delete(RUNS, key_of(first))
    await cluster.create(PODS, pod(namespace, "late", ownerReferences=[one]))
    for name in ("own", "late"):
        await eventually(lambda name=name: is_gone(cluster, PODS, Key(namespace, name)))
    assert await names(cluster, PODS, namespace) == ["shared"]
    await cluster.delete(RUNS, key_of(second))
    await eventually(lambda: is_gone(cluster, PODS, Key(namespace, "shared")))


async def test_a_namespace_takes_its_objects_with_it(cluster, namespace):
    key = key_of(await cluster.create(RUNS, run(namespace)))
    await cluster.delete(NAMESPACES, Key("", namespace))
    await eventually(lambda: is_gone(cluster, RUNS, key))


async def random_history(cluster, namespace, seed):
    """What each of 120 random calls gives, without the values that a server chooses."""
    rng, history, versions = random.Random(seed), [], {}
    create = update_wrapper(partial(create_with_defaults, cluster), cluster.create)
    for _ in range(120):
        key = Key(namespace, rng.choice("ab"))
        known = versions.setdefault(key, ["1"])[-rng.randint(1, 2) :][0]
        value = rng.choice([None, 1, {"deep": rng.choice([None, "x"])}, [1]])
        calls = [
            (create, run(*key, finalizers=rng.choice([[], [FINALIZER]]))),
            (cluster.patch, key, {"spec": {"conf": {rng.choice("xy"): value}}}),
            (cluster.patch, key, {"metadata": {"resourceVersion": known, "labels": {"a": rng.choice("xy")}}}),
            (cluster.patch, key, {"metadata": {"finalizers": rng.choice([None, [FINALIZER]])}}),
            (cluster.replace_status, key, known, {"observedGeneration": rng.randint(1, 2)}),
            (cluster.delete, key),
        ]
        call, *arguments = rng.choice(calls)
        try:
            await call(RUNS, *arguments)
            body = await cluster.get(RUNS, key)
        except (AlreadyExists, Conflict, Invalid, NotFound) as error:
            history.append((call.__name__, type(error)))
            continue
        metadata = body["metadata"]
        stated = [metadata.get(field) for field in ("generation", "labels", "finalizers")]
        # A real server also counts a change of managedFields, which writing the same status can be.
        is_new = call == cluster.replace_status or version(body) not in versions[key]
        versions[key].append(version(body))
        history.append(
            (call.__name__, is_new, "deletionTimestamp" in metadata, stated, body["spec"], body["status"])
        )
    return history


@pytest.mark.parametrize("cluster", ["real"], indirect=True)
@pytest.mark.parametrize("seed", range(3))
async def test_random_calls_end_alike(cluster, namespace, seed):
    real, twin = await asyncio.gather(
        random_history(cluster, namespace, seed), random_history(MemoryCluster(), namespace, seed)
    )
    assert twin == real
