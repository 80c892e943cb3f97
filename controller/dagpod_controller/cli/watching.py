"""Follows a run in a cluster to its end."""

from contextlib import suppress

import click

from dagpod_controller.api.base import Json
from dagpod_controller.cli.display import display
from dagpod_controller.cli.flags import current_flags
from dagpod_controller.cli.story import Story, conclude, status_of
from dagpod_controller.client import Client
from dagpod_controller.cluster.interface import ClusterError
from dagpod_controller.engine.plan import Plan


async def watch_to_end(client: Client, *names: str) -> None:
    """One after another. Exits with 1 unless they all succeed."""
    verdicts = [conclude(await _watch(client, name)) for name in names]
    if not all(verdicts):
        raise click.exceptions.Exit(1)


async def _watch(client: Client, name: str) -> Json:
    run = await client.runs.get(name)
    story, plan, revision = Story(), None, None
    with display(name, err=bool(current_flags().output)) as shown:
        async for run in client.runs.watch(name):
            status = status_of(run)
            if status.revision != revision:
                plan, revision = await _plan_of(client, run), status.revision
            # Just after a clear, the status still tells of the tasks' earlier ends.
            is_current = status.observed_generation >= run["metadata"]["generation"]
            for instance, now in story.changes(status) if is_current else ():
                shown.tell(str(instance), now)
            shown.show(status, plan)
    return run


async def _plan_of(client: Client, run: Json) -> Plan | None:
    """A definition that is gone, or out of the user's reach, costs only the tree."""
    with suppress(ClusterError):
        return Plan(await client.runs.definition(run), run["spec"].get("tasks", ()))
    return None
