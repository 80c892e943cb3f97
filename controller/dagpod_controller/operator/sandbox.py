"""Runs what users wrote and the controller has to evaluate: templates of tasks with no runtime, and schemas.

Jinja's own sandbox bounds neither time nor memory. So one long-lived process (`sandbox_process.py`), with an
empty environment, forks a confined child for each job. A job sees nothing of any other, and a namespace has
one job at a time, so a hostile template holds up only its own namespace.
"""

import asyncio
import json
import socket
import subprocess
import sys
from collections.abc import Awaitable, Callable
from typing import Any
from weakref import WeakValueDictionary

from dagpod.protocol import Assignment
from dagpod.templating import fields as template_fields
from dagpod_controller.api.base import Json
from dagpod_controller.operator import sandbox_wire as wire

Fetch = Callable[[str], Awaitable[bytes | None]]
JOBS_AT_ONCE = 3
START_SECONDS = 60


class SandboxError(Exception):
    """The template or schema is at fault. The message is for its author."""


class Sandbox:
    def __init__(self) -> None:
        self._parent: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._room = asyncio.Semaphore(JOBS_AT_ONCE)

    async def render(self, fields: Json, assignment: Assignment, fetch: Fetch) -> Json:
        """Renders `fields`, which have the shape of a task. `fetch` answers the task API's GETs."""
        if not template_fields.pending(fields, assignment["dag"]["nativeTemplates"]):
            return fields
        job = {"fields": fields, "assignment": assignment}
        rendered: Json = await self._run(assignment["dag"]["namespace"], job, fetch)
        return rendered

    async def check_params(self, schemas: dict[str, Json], values: Json, namespace: str = "") -> str | None:
        """What is wrong with the values, if anything."""
        if not schemas:
            return None
        problem: str | None = await self._run(namespace, {"schemas": schemas, "values": values}, None)
        return problem

    async def close(self) -> None:
        if self._parent:
            process, control = self._parent
            self._parent = None
            # It kills its children and exits when the socket closes.
            control.close()
            await asyncio.to_thread(process.wait)

    async def _run(self, namespace: str, job: Json, fetch: Fetch | None) -> Any:
        async with self._turns.setdefault(namespace, asyncio.Lock()), self._room:
            reader, writer = await self._ready_child()
            try:
                writer.write(wire.frame(json.dumps(job).encode()))
                return await _converse(reader, writer, fetch)
            except (asyncio.IncompleteReadError, ConnectionError, TimeoutError):
                raise SandboxError(
                    f"evaluating it takes more than {wire.CPU_SECONDS} seconds or {wire.MEMORY_MIB} MiB"
                ) from None
            finally:
                writer.close()

    async def _ready_child(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """A failure here is no template's fault, so it is an OSError and no SandboxError."""
        if self._parent is None or self._parent[0].poll() is not None:
            self._parent = self._start()
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self._parent[1], [b"."], [theirs.fileno()])
        reader, writer = await asyncio.open_unix_connection(sock=ours)
        try:
            async with asyncio.timeout(START_SECONDS):
                await _receive(reader)
        except BaseException as error:
            writer.close()
            if isinstance(error, asyncio.IncompleteReadError):
                raise ConnectionError("the sandbox's process has ended") from None
            raise
        return reader, writer

    def _start(self) -> tuple[subprocess.Popen[bytes], socket.socket]:
        if self._parent:
            self._parent[1].close()
        control, theirs = socket.socketpair()
        start = (
            f"import sys; sys.path[:] = {sys.path!r}; from {__package__}.sandbox_process import main; main()"
        )
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-I", "-c", start],
                stdin=theirs.fileno(),
                env={},
                cwd="/",
                start_new_session=True,
            )
        return process, control


async def _converse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, fetch: Fetch | None) -> Any:
    for _ in range(wire.FETCHES + 1):
        async with asyncio.timeout(wire.WALL_SECONDS):
            message = json.loads(await _receive(reader))
        if "error" in message:
            raise SandboxError(message["error"])
        if "fetch" not in message or fetch is None:
            return message["result"]
        found = await fetch(message["fetch"])
        writer.write(wire.frame(b"" if found is None else wire.FOUND + found))
        async with asyncio.timeout(wire.WALL_SECONDS):
            await writer.drain()
    raise SandboxError(f"the templates read more than {wire.FETCHES} XComs and variables")


async def _receive(reader: asyncio.StreamReader) -> bytes:
    size = int.from_bytes(await reader.readexactly(wire.HEADER_BYTES))
    if size > wire.OUTPUT_BYTES:
        raise SandboxError(f"the templates give {size:,} bytes, and the limit is {wire.OUTPUT_BYTES:,}")
    return await reader.readexactly(size)
