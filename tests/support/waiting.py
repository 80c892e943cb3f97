"""Waiting for something to become true, with no fixed sleeps."""

import asyncio
import inspect
import time
from collections.abc import Callable
from typing import Any

from dagpod_controller.cluster.interface import NotFound


async def eventually(check: Callable[[], Any], seconds: float = 90) -> Any:
    """The first true result of `check`, which may be async. A failed assertion or NotFound means not yet."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            result = check()
            if result := await result if inspect.isawaitable(result) else result:
                return result
            raise AssertionError(f"still {result!r} after {seconds} s")
        except (AssertionError, NotFound):
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(0.05)
