"""`dagpod run`: the real controller, an in-memory cluster, and local processes for pods."""

import asyncio
import logging
import signal
from pathlib import Path
from typing import Any

import click

from dagpod_controller.api.base import API_VERSION, Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.cli.command import RESOURCE, command
from dagpod_controller.cli.display import DisplayHandler, display
from dagpod_controller.cli.loading import named_dag, only_dag, read_good_files
from dagpod_controller.cli.output import complain, note
from dagpod_controller.cli.parameters import (
    conf_option,
    date_option,
    import_options,
    paths_argument,
    tasks_option,
)
from dagpod_controller.cli.story import conclude
from dagpod_controller.cluster.interface import BACKFILLS, DAGS, POOLS, RUNS
from dagpod_controller.engine.checks import suggestion
from dagpod_controller.engine.plan import Plan
from dagpod_controller.manifests import Loaded, Manifest

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_ALL_RUNS = 1_000_000


@command("run", cluster=False, formats=RESOURCE)
@paths_argument
@click.option("--dag", metavar="ID", help="Which Dag, where the files define several.")
@tasks_option
@date_option
@conf_option
@click.option(
    "--workspace",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    metavar="DIR",
    help="The tasks' home and working directory. Default: a temporary one.",
)
@import_options
def run_command(
    paths: list[Path],
    dag: str | None,
    tasks: list[str],
    date: str | None,
    conf: Json | None,
    workspace: Path | None,
    **options: Any,
) -> None:
    """Run a Dag once on this machine, with no cluster. Tasks are local processes, and images are ignored.

    Progress and logs go to stderr, and -o json prints the finished DagRun. It exits with 0 only if the run
    succeeded. The files' Secrets, ConfigMaps and DagPools are used, and so are AIRFLOW_CONN_* and
    AIRFLOW_VAR_* in the environment. Ctrl-C cancels the run.
    """
    loaded = read_good_files(paths, dag, **options)
    chosen = named_dag(loaded, dag) if dag else _leading_dag(loaded)
    written: Json = next(
        (run.body["spec"] for run in loaded.of(RUNS) if run.body["spec"]["dagName"] == chosen.name), {}
    )
    asked = {"logicalDate": date, "tasks": tasks, "conf": written.get("conf", {}) | (conf or {})}
    spec: Json = (
        written | {"dagName": chosen.name} | {field: value for field, value in asked.items() if value}
    )
    plan = _plan(chosen, spec.get("tasks", []))
    for pool in sorted(
        {task.pool for task in plan.tasks.values() if task.pool} - {pool.name for pool in loaded.of(POOLS)}
    ):
        complain(
            f"no file defines the DagPool {pool!r}, so its tasks will wait: add one, or name its file too",
            "warning",
        )
    if workspace:
        workspace.mkdir(parents=True, exist_ok=True)
    run = {
        "apiVersion": API_VERSION,
        "kind": RUNS.name,
        "metadata": {"name": f"{chosen.name}-local"},
        "spec": spec,
    }
    asyncio.run(_carry_out(loaded, run, plan, workspace))


def _leading_dag(loaded: Loaded) -> Manifest:
    """The one that the files' DagRuns name, or else the one that no other starts."""
    dags = loaded.of(DAGS)
    named = {run.body["spec"]["dagName"] for run in loaded.of(RUNS)}
    started = {
        task["triggerDag"]["dagName"]
        for dag in dags
        for task in dag.body["spec"]["tasks"]
        if "triggerDag" in task
    }
    leaders = [dag for dag in dags if dag.name in named] or [
        dag
        for dag in dags
        if started.isdisjoint((dag.name, dag.body["spec"].get("dagId"))) and "assets" not in dag.body["spec"]
    ]
    return only_dag(leaders if len(leaders) == 1 else dags)


def _plan(dag: Manifest, tasks: list[str]) -> Plan:
    spec = DagSpec.model_validate(dag.body["spec"])
    known = [task.id for task in spec.tasks]
    if unknown := [task_id for task_id in tasks if task_id not in known]:
        raise click.ClickException(
            f"the Dag {dag.name} has no task {unknown[0]!r}{suggestion(unknown[0], known)}"
        )
    return Plan(spec, tasks)


def _for_this_run_alone(manifest: Manifest) -> Json:
    """In the session's one namespace. A suspended Dag makes no runs itself, yet it can be triggered."""
    metadata = {field: value for field, value in manifest.body["metadata"].items() if field != "namespace"}
    body = manifest.body | {"metadata": metadata}
    if manifest.kind == DAGS:
        tasks = list(map(_without_futile_retries, body["spec"]["tasks"]))
        body["spec"] = body["spec"] | {"suspend": True, "tasks": tasks}
    return body


def _without_futile_retries(task: Json) -> Json:
    """A container with no command cannot start here, however often it is tried."""
    return task | {"retries": 0} if "container" in task and not task["container"].get("command") else task


async def _carry_out(loaded: Loaded, run: Json, plan: Plan, workspace: Path | None) -> None:
    from dagpod_controller.cli.local_run import LocalRun
    from dagpod_controller.local.node import NOTICE
    from dagpod_controller.local.session import local_session

    note(NOTICE)
    received: list[signal.Signals] = []
    try:
        async with local_session(workspace=workspace, keep_runs=_ALL_RUNS) as session:
            for manifest in loaded.resources:
                if manifest.kind not in (RUNS, BACKFILLS):
                    await session.apply(_for_this_run_alone(manifest))
            with display(run["metadata"]["name"], err=True) as shown:
                logging.getLogger().addHandler(DisplayHandler(shown))
                local_run = LocalRun(session, plan, shown)
                following = asyncio.create_task(local_run.follow(run))

                def stop(number: signal.Signals) -> None:
                    received.append(number)
                    if len(received) > 1:
                        following.cancel()
                        return
                    local_run.cancel()
                    shown.print("Cancelling the run. Press Ctrl-C again to kill its tasks at once.")

                for number in _STOP_SIGNALS:
                    asyncio.get_running_loop().add_signal_handler(number, stop, number)
                finished = await following
        if not conclude(finished):
            raise click.exceptions.Exit(1)
    finally:
        if received:
            raise click.exceptions.Exit(128 + received[0])
