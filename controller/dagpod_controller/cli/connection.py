"""The cluster that kubectl's flags point at."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from dagpod_controller.cli.flags import Flags, current_flags
from dagpod_controller.client import Client
from dagpod_controller.cluster.api_server import connect


@asynccontextmanager
async def open_client(flags: Flags | None = None) -> AsyncIterator[Client]:
    flags = flags or current_flags()
    async with connect(flags.kubeconfig, flags.context) as cluster:
        yield Client(cluster, flags.namespace or cluster.namespace)
