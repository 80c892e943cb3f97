"""Names from the cluster, for a shell's tab key. Whatever goes wrong, there are just no suggestions."""

from collections.abc import Callable

import click

from dagpod_controller.cli.flags import Flags
from dagpod_controller.cluster.interface import DAGS, RUNS, ClusterError, Kind

_PATIENCE_SECONDS = 2

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


async def _names(ctx: click.Context, kind: Kind | None) -> list[str]:
    """With no kind, the tasks of the run that is named already."""
    import asyncio

    from dagpod_controller.cli.connection import open_client

    async with asyncio.timeout(_PATIENCE_SECONDS), open_client(ctx.ensure_object(Flags)) as client:
        if kind is None:
            spec = await client.runs.definition(await client.runs.get(ctx.params["run"]))
            return [task.id for task in spec.tasks]
        listing = await client.cluster.list(kind, client.namespace, metadata_only=True)
        return [body["metadata"]["name"] for body in listing.items]


def _completer(kind: Kind | None) -> Completer:
    def complete(ctx: click.Context, parameter: click.Parameter, start: str) -> list[str]:
        import asyncio

        try:
            names = asyncio.run(_names(ctx, kind))
        except (ClusterError, OSError):
            return []
        return [name for name in names if name.startswith(start)]

    return complete


dags, runs, tasks = map(_completer, (DAGS, RUNS, None))
