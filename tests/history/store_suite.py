"""What every medium must do. A module that imports this gives the fixture `store`."""

import asyncio
import random
from datetime import UTC, datetime, timedelta

import pytest

from dagpod_controller.api.attempt import Attempt, AttemptRecord, Instance
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.run_status import Phase
from dagpod_controller.store.audit import AuditEntry, AuditQuery
from dagpod_controller.store.blobs import each
from dagpod_controller.store.errors import LayoutError, StoreError
from dagpod_controller.store.log_search import search_log
from dagpod_controller.store.summary import RunQuery, RunSummary
from tests.history.bodies import dag, day, finished_run

AWKWARD_NAMES = [
    *("", ".", "..", "../../up", "/", "a", "A", "a/b", "a//b", "a/", "a.dat", "a.dat/b"),
    *("a.", "a b", "a%20b", "a#1", "a,b", "a=b", "a\nb", "a\0b", "\\", "campaña", "campan\u0303a"),
    *("任务" * 125, "x" * 250, "x" * 249 + "y", "d/" * 600, "\ud800"),
]  # fmt: skip


def attempt_of(store, task="extract", index=-1, number=1, history="run", namespace="uid"):
    return store.namespace(namespace).run(history).attempt(Attempt(Instance(task, index), number))


def names(runs):
    return [run.name for run in runs]


class StoreSuite:
    async def test_a_newer_layout_is_refused(self, store):
        await store.check()
        await store.check()
        await store.blobs.write("layout-version", b"2\n")
        with pytest.raises(LayoutError, match="has layout 2, and this dagpod knows only layout 1"):
            await store.check()

    async def test_one_of_many_racing_claims_wins_and_can_ask_again(self, store):
        for number in range(1, 3):
            attempt = attempt_of(store, number=number)
            assert await attempt.holder() is None
            won = await asyncio.gather(*(attempt.claim(f"holder-{n}") for n in range(5)))
            assert won.count(True) == 1
            assert await attempt.holder() == f"holder-{won.index(True)}"
            assert await attempt.claim(f"holder-{won.index(True)}")

    async def test_every_id_has_a_place_of_its_own(self, store):
        places = [{part: name} for part in ("task", "history", "namespace") for name in AWKWARD_NAMES]
        places += [{"index": 1, "number": 11}, {"index": 11, "number": 1}, {"index": 0}, {"number": 111}]
        assert all(await each(lambda place: attempt_of(store, **place).claim(repr(place)), places))
        paths = [blob.name async for blob in store.blobs.walk("namespaces")]
        assert len({path.lower() for path in paths}) == len(places)
        assert all(path.isascii() and path.count("/") == 6 and len(path) < 400 for path in paths)

    async def test_documents_and_xcoms_take_any_name(self, store):
        documents, attempt = store.namespace("uid"), attempt_of(store)
        values = {name: b"\n%d\n" % position * position for position, name in enumerate(AWKWARD_NAMES)}
        for name, value in values.items():
            await documents.write(name, value)
            await attempt.put_xcom(name, value)
        assert {name: await documents.read(name) for name in values} == values
        assert {name: await attempt.xcom(name) for name in values} == values
        assert await attempt.xcom_sizes() == {name: len(value) for name, value in values.items()}
        assert await documents.names() == sorted(values)
        assert await documents.names("a/") == ["a/", "a//b", "a/b"]
        await documents.delete("a/b")
        assert await documents.read("a/b") is None
        assert await store.namespace("other").names() == []

    async def test_records_and_rendered_fields(self, store):
        attempt = attempt_of(store)
        assert (await attempt.record(), await attempt.rendered(), await attempt.xcom("k")) == (
            None,
            None,
            None,
        )
        record = AttemptRecord(task="extract", attempt=1, phase=Phase.FAILED, end_time=day(1), exit_code=3)
        await attempt.put_record(record)
        await attempt.put_rendered(b"{}")
        assert (await attempt.record(), await attempt.rendered()) == (record, b"{}")

    @pytest.mark.parametrize("seed", range(4))
    async def test_a_log_reads_the_same_however_its_chunks_repeat(self, store, seed):
        chance, attempt = random.Random(seed), attempt_of(store)
        assert (await attempt.log_size(), await attempt.read_log(0, 10)) == (0, b"")
        whole, size = chance.randbytes(3000), 0
        while size < len(whole):
            offset = size if chance.random() < 0.6 else chance.choice([0, chance.randint(0, size)])
            chunk = whole[offset : offset + chance.randint(0, 400)]
            await attempt.append_log(offset, chunk)
            size = max(size, offset + len(chunk))
            start, end = chance.randint(0, size + 9), chance.randint(0, size + 9)
            assert await attempt.log_size() == size
            assert await attempt.read_log(start, end) == whole[:size][start:end]
        assert await attempt.read_log(0, 10**15) == whole

    async def test_the_tail_of_a_long_log_costs_one_listing_and_one_read(self, store, calls):
        attempt, gigabyte = attempt_of(store), 2**30
        await each(lambda n: attempt.append_log(n * 4, b"%4d" % n), range(1200))
        await attempt.append_log(gigabyte, b"the end\n")
        assert await attempt.log_size() == gigabyte + 8
        calls.clear()
        assert await attempt.read_log(gigabyte + 4, gigabyte + 100) == b"end\n"
        assert calls == {"walk": 1, "read": 1}
        assert await attempt.read_log(4796, 4802) in (b"1199", b"1199\0\0")
        assert await attempt.read_log(0, 4800) == b"".join(b"%4d" % n for n in range(1200))

    async def test_a_search_finds_each_line_once_across_stretches(self, store):
        attempt, stretch = attempt_of(store), 8 * 2**20
        data = b"Error a.* error\nfine\n".ljust(stretch - 9, b"\n") + b"split ERROR here\n" + b"error\n" * 450
        await attempt.append_log(0, data)
        matches, start = [], 0
        while start is not None:
            found = await search_log(attempt, "error", start)
            matches, start = matches + found.matches, found.next
        assert [match.line for match in matches] == ["Error a.* error", "split ERROR here", *["error"] * 450]
        assert all(data.startswith(match.line.encode(), match.offset) for match in matches)
        assert len((await search_log(attempt, ".*", 0)).matches) == 1

    async def test_runs_are_found_by_date(self, store):
        archive, long_name = store.namespace("uid").archive, "n" * 253
        runs = {
            "ancient": finished_run("ancient", datetime(1900, 1, 1, tzinfo=UTC), created=day(9)),
            "one": finished_run("one", day(1)),
            "two": finished_run("two", day(2), "Failed"),
            "two-again": finished_run("two-again", day(2), "Cancelled", created=day(5)),
            long_name: finished_run(long_name, day(2) + timedelta(microseconds=1)),
            "other": finished_run("other", day(1.5), dag_name="etl-2"),
        }
        for run in runs.values():
            await archive.put(run, None)
        assert await archive.at("etl", day(2)) == runs["two-again"]
        assert await archive.at("etl", day(1.5)) is None
        assert await archive.before("etl", day(2)) == runs["one"]
        assert await archive.before("etl", day(1)) == runs["ancient"]
        assert await archive.before("etl", day(400), Phase.FAILED) == runs["two"]
        assert await archive.before("etl-2", day(1.5)) is None
        assert await archive.named(long_name) == runs[long_name]
        assert [(run.name, run.phase) for run in await archive.dates("etl", day(1), day(3))] == [
            ("one", "Succeeded"), ("two", "Failed"), ("two-again", "Cancelled"), (long_name, "Succeeded"),
        ]  # fmt: skip
        assert await archive.dates("etl", day(1), day(1)) == [(day(1), "one", "Succeeded")]

    async def test_pages_agree_with_sorting_and_filtering_every_run(self, store):
        chance, archive = random.Random(1), store.namespace("uid").archive
        bodies = [
            finished_run(
                f"run-{n}",
                day(chance.randrange(40)),
                chance.choice(["Succeeded", "Failed"]),
                dag_name=chance.choice(["a", "a-b"]),
                created=day(chance.randrange(20)),
                run_type=chance.choice(["Manual", "Scheduled"]),
                slaMisses=chance.choice([[], [""]]),
            )
            for n in range(150)
        ]
        await each(lambda body: archive.put(body, None), bodies)
        runs = [RunSummary.of(body, archived=True) for body in bodies]
        filters = [
            ({}, lambda run: True),
            (
                {"phases": ["Failed"], "sla_missed": True},
                lambda run: run.phase == "Failed" and run.sla_misses,
            ),
            ({"run_types": ["Manual"]}, lambda run: run.run_type == "Manual"),
            ({"since": day(10), "until": day(25)}, lambda run: day(10) <= run.logical_date <= day(25)),
        ]
        for dag_name in (None, "a"):
            for fields, wanted in filters:
                listed, query = [], RunQuery(dag=dag_name, limit=17, **fields)
                while (page := query.page_of(await archive.find(query))).next:
                    listed, query = listed + page.runs, query.model_copy(update={"after": page.next})
                listed += page.runs
                assert sorted(names(listed)) == sorted(
                    names(run for run in runs if wanted(run) and dag_name in (None, run.dag_name))
                )
                times = [run.logical_date if dag_name else run.creation_time for run in listed]
                assert times == sorted(times, reverse=True)
        recent = await archive.recent.all()
        assert names(recent["a"]) == names((await archive.find(RunQuery(dag="a")))[:10])

    async def test_the_newest_page_reads_only_that_page(self, store, calls):
        archive = store.namespace("uid").archive
        await each(lambda n: archive.put(finished_run(f"run-{n}", day(n)), None), range(200))
        calls.clear()
        assert names(await archive.find(RunQuery(dag="etl", limit=2))) == ["run-199", "run-198", "run-197"]
        assert calls == {"walk": 1, "read": 3}
        calls.clear()
        assert len(await archive.dates("etl", day(0), day(200))) == 200
        assert calls == {"walk": 2}

    async def test_a_put_that_fails_at_any_step_can_be_repeated(self, store, calls):
        archive = store.namespace("uid").archive
        for step in range(1, 100):
            first = finished_run("run", day(1), "Failed", dag_name=f"dag-{step}")
            again = finished_run(
                "run", day(1), dag_name=f"dag-{step}", created=day(7), historyId=first["metadata"]["uid"]
            )
            await archive.put(first, None)
            calls.fail_at(step)
            try:
                await archive.put(again, None)
                break
            except StoreError:
                assert not await archive.holds(again)
            await archive.put(again, None)
            assert (await archive.holds(first), await archive.holds(again)) == (False, True)
            assert [run.phase for run in await archive.find(RunQuery(dag=f"dag-{step}"))] == ["Succeeded"]
            assert [run.phase for run in await archive.find(RunQuery())] == ["Succeeded"] * step
            assert [run.phase for run in (await archive.recent.all())[f"dag-{step}"]] == ["Succeeded"]
        assert step > 5

    async def test_deleting_a_run_leaves_only_what_others_share(self, store):
        namespace, spec = store.namespace("uid"), DagSpec.model_validate(dag()["spec"])
        run, kept = (finished_run(name, day(1), revision="etl-abc") for name in ("run", "kept"))
        await namespace.archive.put(kept, spec)
        before = await store.blobs.page("namespaces")
        await namespace.archive.put(run, spec)
        await attempt_of(store, history=run["status"]["historyId"]).append_log(0, b"text")
        await namespace.archive.delete(RunSummary.of(run))
        assert await store.blobs.page("namespaces") == before
        assert await namespace.archive.definition("etl-abc") == spec
        assert await store.namespace_uids() == ["uid"]

    async def test_the_audit_log_pages_and_keeps_each_deed_once(self, store):
        audit = store.namespace("uid").audit
        entries = [
            AuditEntry(
                id=str(n),
                time=day(n),
                action="Pause",
                kind="Dag",
                name="x",
                dag_name=["a", "b-a", None][n % 3],
            )
            for n in range(7)
        ]
        for entry in entries * 2:
            await audit.add(entry)
        assert await audit.find(AuditQuery()) == entries[::-1]
        assert await audit.find(AuditQuery(dag="a", after=entries[6].position)) == [entries[3], entries[0]]
