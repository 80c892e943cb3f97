"""The in-memory session."""

import asyncio
import subprocess
import sys

import pytest

from dagpod_controller.cluster.background import in_background
from dagpod_controller.local.session import local_session
from tests.support.runs import run_dag

HANDOVER = """
tasks:
  - {id: write, bash: "echo {{ params.word }} | tee file"}
  - id: read
    dependsOn: [write]
    container: {image: ignored, command: [sh, -c, "echo reading; cat file > /dev/termination-log"]}
"""


async def test_a_dag_runs_in_the_users_workspace(tmp_path):
    async with local_session(workspace=tmp_path) as session:
        run = await run_dag(session, HANDOVER, conf={"word": "handed"})
        assert run.phase == "Succeeded", run
        assert (await run.xcom("write"), (await run.xcom("read")).strip()) == ("handed", "handed")
        assert "reading\n" in await run.log("read")
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


async def test_a_container_with_no_command_fails_and_says_why(run_dag):
    run = await run_dag({"tasks": [{"id": "a", "container": {"image": "my/loader:1"}}]})
    assert run.phase == "Failed"
    assert "states no `command`" in run.tasks["a"].message


def test_a_session_needs_no_slow_import():
    script = (
        "import sys, dagpod_controller.local.session; sys.exit(len({'kopf', 'kubernetes'} & {*sys.modules}))"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


async def test_work_that_fails_in_the_background_ends_its_block():
    async def fail():
        raise ValueError("broken")

    with pytest.raises(ValueError, match="broken"):
        async with in_background(fail()):
            await asyncio.Future()
    assert asyncio.current_task().cancelling() == 0
