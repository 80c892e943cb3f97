"""What users see through kubectl, on a real API server."""

import os
import signal
from itertools import accumulate
from pathlib import Path

from tests.engine.bench import task
from tests.support.waiting import eventually


def resource(kind, name, **spec):
    return {"apiVersion": "dagpod.io/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec}


def test_the_example_succeeds_and_shows_in_the_columns(standalone_kubectl):
    kubectl = standalone_kubectl
    kubectl("apply", "-f", Path(__file__).parents[2] / "examples" / "etl.yaml")
    kubectl("wait", "--for=condition=Succeeded", "--timeout=120s", "dagrun/etl-first")
    assert kubectl("get", "dagruns", "--no-headers").split()[:4] == ["etl-first", "etl", "Succeeded", "3/3"]


async def test_competing_runs_never_overdraw_a_pool_although_the_controller_is_killed(
    standalone, standalone_kubectl, tmp_path
):
    kubectl, log = standalone_kubectl, tmp_path / "log"
    log.touch()
    script = f'echo "1 {{{{ run_id }}}}{{{{ item }}}}" >> {log}; sleep 0.2; echo "-1 ." >> {log}'
    kubectl.apply(resource("DagPool", "two", slots=2))
    kubectl.apply(
        resource("Dag", "greedy", tasks=[task("a", bash=script, pool="two", forEach={"items": [0, 1, 2, 3]})])
    )
    for number in range(4):
        kubectl.apply(resource("DagRun", f"greedy-{number}", dagName="greedy"))
    killed = []
    for lines in (5, 17):
        await eventually(lambda lines=lines: len(log.read_text().splitlines()) >= lines)
        await eventually(lambda: standalone.controller_pid not in killed)
        killed.append(standalone.controller_pid)
        os.kill(killed[-1], signal.SIGKILL)
    kubectl("wait", "--for=condition=Succeeded", "--timeout=170s", "dagruns", "--all")
    steps, names = zip(*map(str.split, log.read_text().splitlines()), strict=True)
    assert max(accumulate(map(int, steps))) == 2
    assert (len(set(names) - {"."}), len(names)) == (16, 32)
    await eventually(lambda: kubectl.get("dagpool", "two")["status"] == {"used": 0, "waiting": 0})
