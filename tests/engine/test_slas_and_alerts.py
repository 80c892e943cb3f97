from dagpod_controller.api.run_status import Phase
from dagpod_controller.engine.notices import SlaMissed
from dagpod_controller.engine.outcome import disruption
from tests.engine.bench import FAILURE, SKIP, SUCCESS, Bench, task

ALERT = [{"bash": "true"}]


def misses(bench):
    return [notice.task for notice in bench.notices if isinstance(notice, SlaMissed)]


def causes(bench):
    return [(a.cause.event, a.cause.declared_by, a.cause.task) for a in bench.status.alerts.values()]


def test_a_miss_is_raised_once_at_its_deadline_and_kills_nothing():
    bench = Bench([task("slow", sla="5m"), task("next", "slow", sla="6m")], sla="1h")
    bench.wait(seconds=299)
    assert bench.condition("SlaMet") == ("Unknown", "Pending")
    bench.wait(seconds=1)
    assert (misses(bench), bench.live) == (["slow"], ["slow"])
    bench.wait(minutes=10)
    bench.restart()
    bench.finish().wait(days=1)
    assert (misses(bench), bench.status.phase) == (["slow", "next"], Phase.SUCCEEDED)
    assert bench.condition("SlaMet") == ("False", "SlaMissed")


def test_a_success_or_a_skip_in_time_settles_the_run_early():
    bench = Bench([task("a", sla="1h"), task("b", sla="1h")], sla="1h")
    bench.end("a", SKIP)
    bench.end("b")
    assert (bench.condition("SlaMet"), bench.condition("Reconciling")) == (
        ("True", "Met"),
        ("False", "Settled"),
    )


def test_an_early_failure_is_a_miss_at_the_deadline():
    bench = Bench([task("a", sla="3h")], sla="3h", onSlaMiss=ALERT).finish(lambda attempt: FAILURE)
    assert (misses(bench), bench.condition("Reconciling")) == ([], ("True", "AwaitingDeadline"))
    bench.wait(hours=3)
    assert (misses(bench), causes(bench)) == (["", "a"], [("onSlaMiss", None, None)])
    assert bench.finish().condition("Reconciling") == ("False", "Settled")


def test_the_clock_starts_when_the_run_was_due_unless_it_is_exempt():
    due = {"runType": "Scheduled", "runAfter": "2027-01-04T00:00:00Z"}
    assert misses(Bench([task("a")], sla="1h", run=due, forgetful=False)) == [""]
    exempt = Bench([task("a")], sla="1h", run=due | {"slaExempt": True})
    assert (misses(exempt), exempt.condition("SlaMet")) == ([], None)


def test_a_met_sla_stays_met_when_the_task_is_cleared_later():
    bench = Bench([task("a", sla="1h")]).finish()
    bench.wait(days=1)
    bench.intervene("Clear")
    assert (misses(bench.finish()), bench.condition("SlaMet")) == ([], ("True", "Met"))


def test_each_event_raises_its_alerts_and_a_lost_pod_none():
    hooks = {"onFailure": ALERT, "onRetry": ALERT, "onSuccess": ALERT}
    bench = Bench([task("a", retries=1, retryDelay="0s", **hooks), task("b", **hooks)], **hooks)
    for id, outcome in [("b", SUCCESS), ("a", disruption("PodLost", "")), ("a", FAILURE), ("a", FAILURE)]:
        bench.end(id, outcome)
    assert causes(bench) == [
        ("onSuccess", "b", "b"),
        ("onRetry", "a", "a"),
        ("onRetry", None, "a"),
        ("onFailure", "a", "a"),
        ("onFailure", None, None),
    ]


def test_an_alert_is_retried_and_never_changes_the_verdict():
    bench = Bench([task("a")], onSuccess=ALERT, defaults={"retries": 9})
    bench.end("a")
    for _ in range(3):
        assert bench.condition("Reconciling") == ("True", "Alerting")
        bench.end("onSuccess:1", FAILURE)
        bench.wait(seconds=10)
    assert (bench.status.phase, bench.condition("Reconciling")) == (Phase.SUCCEEDED, ("False", "Settled"))


def test_a_flood_of_alerts_all_go_out_and_status_stays_bounded():
    bench = Bench(
        [task(f"t{n}") for n in range(300)], defaults={"sla": "1m", "onSlaMiss": ALERT}, forgetful=False
    )
    bench.wait(minutes=1)
    most = []
    bench.finish(lambda attempt: most.append(len(bench.status.alerts)) or SUCCESS)
    assert (bench.status.alert_count, len(misses(bench))) == (300, 300)
    assert max(most) <= 220
