"""From the pod's environment to a claimed attempt with its two processes."""

from __future__ import annotations

import gc
import os
import signal
import sys

from dagpod import masking, processes, xcom
from dagpod.attempt import Attempt
from dagpod.errors import AttemptOver, TaskError
from dagpod.runner import work
from dagpod.runner.supervisor import TERMINATED, Supervisor, write_termination_message
from dagpod.taskapi import HttpsApi

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT}


def main() -> NoReturn:
    # Process 1 of a container ignores every signal that it has no handler for.
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: os._exit(TERMINATED))
    if "DAGPOD_KEY" not in os.environ:
        sys.exit("dagpod: this runs only in a task's pod; try a Dag with `dagpod run FILE`")
    api = HttpsApi(
        os.environ["DAGPOD_API"], os.environ["DAGPOD_CA"], _take_key(), os.environ["DAGPOD_ATTEMPT"]
    )
    try:
        assignment = xcom.parse_json(api.send("POST", "/v1/claim", holder=os.urandom(16).hex()))
    except AttemptOver as error:
        sys.exit(f"dagpod: this pod does nothing, since its attempt is over or taken: {error}")
    except TaskError as error:
        message = f"the controller refused the pod: {error}"
        write_termination_message({"phase": "Failed", "reason": "Error", "message": message})
        sys.exit(f"dagpod: {message}")
    _mask_environment()
    _fork(Attempt(assignment, api), api)


def _fork(attempt: Attempt, api: HttpsApi) -> NoReturn:
    output, output_end = os.pipe()
    messages, messages_end = os.pipe()
    processes.adopt_orphans()
    gc.freeze()
    # Each side gets a stop signal only once it has its own handlers.
    signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
    if (pid := os.fork()) == 0:
        os.setpgid(0, 0)
        os.close(output)
        os.close(messages)
        api.take_over()
        work.perform(attempt, output_end, messages_end, STOP_SIGNALS)
    api.close()
    os._exit(Supervisor(attempt, pid, output, messages).run(STOP_SIGNALS))


def _take_key() -> str:
    """Removes the key from the environment, and from the copy of it that /proc shows."""
    import ctypes

    key = os.environ["DAGPOD_KEY"]
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_void_p
    ctypes.memset(getenv(b"DAGPOD_KEY"), ord("*"), len(key))
    del os.environ["DAGPOD_KEY"]
    return key


def _mask_environment() -> None:
    for name, value in os.environ.items():
        if name.startswith(("DAGPOD_CONN_", "AIRFLOW_CONN_")):
            _mask_connection(value)
        elif name.startswith("DAGPOD_VAR_") or _looks_secret(name, value):
            from dagpod import variables

            variables.mask(value, secret=True)


def _looks_secret(name: str, value: str) -> bool:
    """For what `pod.env` takes from Secrets. A flag, a port or a path is none, whatever its name."""
    return masking.is_sensitive(name) and len(value) >= masking.SHORTEST_PART and not os.path.exists(value)


def _mask_connection(text: str) -> None:
    from dagpod.connections import Connection

    try:
        connection = Connection.parse("", text)
    except TaskError:
        # Only a task that uses it fails.
        masking.add_secret(text)
        return
    connection.mask()
    # A bare address is no secret, and masking it would hide where a request went.
    if connection.password or connection.extra or "/" in (connection.schema or "").strip("/"):
        masking.add_secret(text)
