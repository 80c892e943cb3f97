"""The promise holds for many seeds, and stops holding when a safeguard is taken away."""

import subprocess
import sys
from pathlib import Path

import pytest

from dagpod_controller.cluster.interface import RUNS
from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.engine.run import Run
from dagpod_controller.operator import pod_state
from dagpod_controller.store.attempts import AttemptStore
from tests.simulation.simulation import simulate


def command(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "tests.simulation", *map(str, arguments)],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("first", [0, 100])
def test_the_promise_holds(first):
    assert command("--first", first, "--seeds", 100).startswith("100 seeds, 0 failed")


def test_a_seed_repeats_exactly():
    assert command("--seeds", 8, "--trace") == command("--seeds", 8, "--trace")


def assert_caught(violation, odds):
    worlds = (simulate(seed, odds) for seed in range(300))
    assert any(violation in found for world in worlds for found in world.violations)


def test_without_the_claim_an_attempt_runs_twice(monkeypatch):
    async def granted(self, holder):
        return True

    monkeypatch.setattr(AttemptStore, "claim", granted)
    assert_caught("an attempt ran twice", {"crash": 0.04, "stripped finalizer": 1})


def test_without_the_version_guard_a_record_changes(monkeypatch):
    guarded = MemoryCluster.replace_status

    async def unguarded(self, kind, key, version, status):
        return await guarded(self, kind, key, "" if kind == RUNS else version, status)

    monkeypatch.setattr(MemoryCluster, "replace_status", unguarded)
    assert_caught("a record changed", {"second leader": 0.2, "stale event": 0.5})


def test_without_the_wait_for_the_old_pod_a_rerun_overlaps(monkeypatch):
    advance = Run.advance
    monkeypatch.setattr(Run, "advance", lambda self, now, admit, stopping: advance(self, now, admit))
    assert_caught("one attempt at a time", {"clear": 0.5})


def test_trusting_an_exit_on_a_deleted_pod_gives_a_false_success(monkeypatch):
    monkeypatch.setattr(pod_state, "_why_taken_away", lambda pod: None)
    assert_caught("a false success", {"eviction": 0.8})
