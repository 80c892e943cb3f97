"""The real controller on an in-memory cluster, with local processes as pods. `dagpod run` is one of these."""

import sys
import tempfile
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from dagpod_controller.api.base import Json
from dagpod_controller.api.names import RUN_LABEL
from dagpod_controller.cluster.background import in_background
from dagpod_controller.cluster.interface import CUSTOM_KINDS, KINDS, PODS, Change, Kind
from dagpod_controller.cluster.memory import MemoryCluster
from dagpod_controller.local.node import ProcessNode
from dagpod_controller.operator.controller import Controller
from dagpod_controller.operator.settings import Settings
from dagpod_controller.store.root import Store


def local_settings(folder: Path, **changes: Any) -> Settings:
    """For a controller whose pods are processes of this Python, and whose store is in `folder`."""
    (store := folder.absolute() / "store").mkdir(mode=0o700, exist_ok=True)
    command = [sys.executable, "-m", "dagpod.runner"]
    return Settings(**{"local": True, "runtime_command": command, "store_url": store.as_uri(), **changes})


@dataclass(frozen=True)
class Session:
    cluster: MemoryCluster
    controller: Controller
    store: Store
    namespace: str = "default"

    async def apply(self, body: Json) -> Json:
        """An object of any kind that dagpod knows. One that names no namespace goes into the session's."""
        metadata = {"namespace": self.namespace} | body["metadata"]
        write = self.cluster.apply if metadata.get("name") else self.cluster.create
        return await write(KINDS[body["kind"]], body | {"metadata": metadata})


@asynccontextmanager
async def local_session(
    *,
    workspace: Path | None = None,
    clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    **settings: Any,
) -> AsyncIterator[Session]:
    """`workspace` is every task's home and working directory. All else is removed when the block ends."""
    async with AsyncExitStack() as stack:
        temporary = tempfile.TemporaryDirectory(prefix="dagpod-", ignore_cleanup_errors=True)
        folder = Path(stack.enter_context(temporary))
        chosen = local_settings(folder, **settings)
        cluster, store = MemoryCluster(clock), Store(chosen.store_url)
        node = ProcessNode(cluster, folder / "node", workspace=workspace)
        controller = Controller(chosen, cluster, store, clock)

        def watch(kind: Kind, change: Change) -> None:
            if kind in CUSTOM_KINDS or (
                kind == PODS and RUN_LABEL in change.body["metadata"].get("labels", {})
            ):
                controller.shared.cache.observe(kind, change)

        cluster.log_source = node.read_log
        cluster.subscribe(watch)
        # The node ends first, while its processes can still hand in their last output.
        await stack.enter_async_context(in_background(controller.run()))
        await stack.enter_async_context(in_background(node.run()))
        await controller.ready.wait()
        yield Session(cluster, controller, store)
