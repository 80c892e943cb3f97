"""`python -m dagpod_controller.operator`: the controller's process."""

import argparse
import asyncio
import logging
import signal
import sys
from collections.abc import Awaitable
from contextlib import suppress
from pathlib import Path

import uvloop
from pydantic import ValidationError
from pythonjsonlogger.orjson import OrjsonFormatter

from dagpod_controller.cluster.interface import ClusterError
from dagpod_controller.operator.lease import LeaseLost
from dagpod_controller.operator.main import release_pods, serve
from dagpod_controller.operator.settings import Settings
from dagpod_controller.store.errors import StoreError


async def _until_stopped(work: Awaitable[None]) -> None:
    task = asyncio.ensure_future(work)
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    with suppress(asyncio.CancelledError):
        await task


def main() -> None:
    parser = argparse.ArgumentParser(prog="dagpod-controller", description="Runs the dagpod controller.")
    parser.add_argument("--settings", type=Path, required=True, help="a JSON file")
    parser.add_argument(
        "--release", action="store_true", help="remove dagpod's finalizer from every pod, and exit"
    )
    arguments = parser.parse_args()

    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger"}
    handler.setFormatter(
        OrjsonFormatter("%(levelname)s %(name)s %(message)s", rename_fields=names, timestamp=True)
    )
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    try:
        settings = Settings.model_validate_json(arguments.settings.read_bytes())
        uvloop.run(_until_stopped(release_pods(settings) if arguments.release else serve(settings)))
    except (LeaseLost, ClusterError, StoreError, ValidationError, OSError) as error:
        logging.critical("stopping: %s", error)
        sys.exit(1)


if __name__ == "__main__":
    main()
