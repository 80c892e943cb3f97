from dagpod_controller.api.backfill import BackfillSpec
from dagpod_controller.api.run import Intervention
from dagpod_controller.cluster.interface import DAGS, EVENTS, RUNS, Key, key_of
from dagpod_controller.store.audit import AUDIT_LABEL, AuditQuery
from tests.history.bodies import dag


async def story(rig, **query):
    await rig.idle()
    entries, after = [], None
    while (page := await rig.client.audit.page(AuditQuery(limit=3, after=after, **query))).next:
        entries, after = entries + page.entries, page.next
    return [
        (entry.actor, entry.action, entry.name, entry.detail) for entry in reversed(entries + page.entries)
    ]


async def test_the_log_tells_who_did_what_and_outlives_events_runs_and_restarts(rig):
    client, etl = rig.client, Key("default", "etl")
    backfill = BackfillSpec(dag_name="etl", start_date="2026-01-01", end_date="2026-01-02")
    clear = Intervention(action="Clear", tasks=["extract"], downstream=True)
    deeds = [
        (lambda: client.apply(dag()), ("tester", "Create", "etl", "")),
        (lambda: client.apply(dag(schedule="@daily")), ("tester", "Edit", "etl", "schedule")),
        (lambda: client.apply(dag(schedule="@daily")), None),
        (lambda: client.dags.pause("etl"), ("tester", "Pause", "etl", "")),
        (lambda: rig.cluster.patch(DAGS, etl, {"spec": {"suspend": False}}), (None, "Unpause", "etl", "")),
        (lambda: rig.start("tick", runType="Scheduled"), None),
        (lambda: client.runs.trigger("etl", name="run"), ("tester", "Trigger", "run", "")),
        (lambda: client.runs.cancel("run"), ("tester", "Cancel", "run", "")),
        (
            lambda: client.interventions.apply("run", clear),
            ("tester", "Clear", "run", "extract (downstream)"),
        ),
        (
            lambda: client.backfills.create(backfill, "fill"),
            ("tester", "Create", "fill", "2026-01-01 to 2026-01-02"),
        ),
        (lambda: client.backfills.cancel("fill"), ("tester", "Cancel", "fill", "")),
        (lambda: rig.cluster.delete(RUNS, Key("default", "tick")), (None, "Delete", "tick", "")),
        (lambda: client.connections.set("db", "sqlite:///x"), ("tester", "Edit", "db", "")),
    ]
    expected = [entry for _, entry in deeds if entry]
    async with rig.running():
        for deed, _ in deeds:
            await deed()
            rig.clock.skip(seconds=2)
        assert await story(rig) == expected
        await rig.skip(minutes=6)
        assert await story(rig) == expected
    for event in (await rig.cluster.list(EVENTS, None)).items:
        await rig.cluster.delete(EVENTS, key_of(event))
    await client.runs.trigger("etl", name="meanwhile")
    async with rig.running():
        assert await story(rig) == [*expected, ("tester", "Trigger", "meanwhile", "")]
        assert len(await story(rig, dag="etl")) == len(expected)


async def test_deeds_wait_for_a_store_that_is_away_and_bad_entries_stop_nothing(rig):
    async with rig.running():
        rig.calls.down = True
        for time in ("0001-01-01T00:00:00+10:00", "9999-12-31T23:59:59-10:00", "soon"):
            await rig.start(
                f"run-{time[:4]}", runType="Scheduled", interventions=[{"action": "Clear", "time": time}]
            )
        metadata = {"name": "odd", "namespace": "default", "labels": {AUDIT_LABEL: "true"}}
        await rig.cluster.create(EVENTS, {"metadata": metadata | {"annotations": {AUDIT_LABEL: "[]"}}})
        await rig.client.apply(dag())
        await rig.idle()
        rig.calls.down = False
        await rig.skip(minutes=6)
        assert ("tester", "Create", "etl", "") in await story(rig)
