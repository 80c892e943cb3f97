"""Work that goes on beside a block of code."""

import asyncio
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any


@asynccontextmanager
async def in_background(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Runs `work` until the block ends. If it fails, it interrupts the block, which raises its error.

    Unlike a TaskGroup, this wraps no error in a group.
    """
    block = asyncio.current_task()
    assert block
    task = asyncio.create_task(work)
    inside, interrupted = True, False

    def interrupt(_: object) -> None:
        nonlocal interrupted
        if inside and not task.cancelled() and task.exception():
            interrupted = block.cancel()

    task.add_done_callback(interrupt)
    try:
        yield
    finally:
        inside = False
        if interrupted:
            block.uncancel()
        task.cancel()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()
