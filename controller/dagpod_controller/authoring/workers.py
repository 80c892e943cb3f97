"""Imports files in forked processes, so that one that hangs, crashes or changes globals harms no other.

The process that forks them imports no code of the user's. It does import the libraries that earlier files
needed, so that a provider's seconds of start-up are paid once and not for every file.
"""

import contextlib
import faulthandler
import gc
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib import import_module
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import IO

from dagpod import compat
from dagpod.sdk.findings import Finding, Place, Reading
from dagpod_controller.authoring.reading import Outcome, read
from dagpod_controller.authoring.results import AuthoringError, Options

Job = tuple[str, str]
"""A project's root, and a file in it."""

_MOST_AT_ONCE = 8


def read_all(jobs: list[Job], options: Options) -> list[Outcome]:
    """Starts a fresh interpreter, which is safe to fork whatever threads the caller has."""
    environment = {
        **os.environ,
        **{f"DAGPOD_VAR_{key}": value for key, value in options.variables.items()},
        **{f"DAGPOD_CONN_{id}": value for id, value in options.connections.items()},
        # Sets of tasks and tags are then in the same order every time.
        "PYTHONHASHSEED": "0",
    }
    command = [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"]
    done = subprocess.run(command, input=pickle.dumps((jobs, options)), capture_output=True, env=environment)
    if done.returncode:
        raise AuthoringError(f"cannot import Python files: {done.stderr.decode(errors='replace')[-2000:]}")
    outcomes: list[Outcome] = pickle.loads(done.stdout)
    return outcomes


@dataclass
class _Worker:
    job: Job
    process: BaseProcess
    stack: IO[bytes]
    """Where the worker writes what it is doing when it is told to."""
    deadline: float

    def stop(self) -> None:
        assert self.process.pid is not None
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join()
        self.stack.close()

    def failure(self, message: str) -> Outcome:
        self.stack.seek(0)
        frames = re.findall(r'File "(.*)", line (\d+)', self.stack.read().decode(errors="replace"))
        own = (Place(file, int(line)) for file, line in frames if Reading(*self.job).owns(file))
        return Outcome(findings=[Finding(next(own, Place(self.job[1], None)), "error", message)])


def serve() -> None:
    jobs, options = pickle.load(sys.stdin.buffer)
    # What files and libraries print must not mix with the answer.
    answer = os.fdopen(os.dup(1), "wb")
    with Path(os.devnull).open("wb") as nothing:
        os.dup2(nothing.fileno(), 1)
    compat.install()
    outcomes = _run(jobs, options, answer)
    with answer:
        pickle.dump([outcomes[job] for job in jobs], answer)
    os._exit(0)


def _run(jobs: list[Job], options: Options, answer: IO[bytes]) -> dict[Job, Outcome]:
    slots = min(_MOST_AT_ONCE, (os.cpu_count() or 1) + 1)
    waiting = jobs[::-1]
    workers: dict[Connection, _Worker] = {}
    outcomes: dict[Job, Outcome] = {}
    try:
        while waiting or workers:
            while waiting and len(workers) < slots:
                workers.update([_start(waiting.pop(), options, answer)])
            ready = wait(workers, min(worker.deadline for worker in workers.values()) - time.monotonic())
            late = [pipe for pipe, worker in workers.items() if worker.deadline <= time.monotonic()]
            for pipe in [each for each in workers if each in ready or each in late]:
                worker = workers.pop(pipe)
                with pipe, contextlib.closing(worker.stack):
                    outcomes[worker.job] = outcome = _collect(pipe, worker, options)
                    worker.stop()
                if len(waiting) >= slots:
                    _preload(outcome.libraries)
                outcome.libraries = []
    finally:
        for worker in workers.values():
            worker.stop()
    return outcomes


def _start(job: Job, options: Options, answer: IO[bytes]) -> tuple[Connection, _Worker]:
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    stack = tempfile.TemporaryFile()  # noqa: SIM115

    def work() -> None:
        os.setsid()
        answer.close()
        os.dup2(1, 2)
        faulthandler.enable(stack)
        faulthandler.register(signal.SIGUSR1, stack, all_threads=False, chain=True)
        sender.send(read(*job, options))
        os._exit(0)

    gc.freeze()  # A collection in the worker would touch, and so copy, every page that it shares with us.
    process = context.Process(target=work)
    process.start()
    sender.close()
    return receiver, _Worker(job, process, stack, time.monotonic() + options.timeout)


def _collect(pipe: Connection, worker: _Worker, options: Options) -> Outcome:
    assert worker.process.pid is not None
    if not pipe.poll():
        os.kill(worker.process.pid, signal.SIGUSR1)
        worker.process.join(1)
        return worker.failure(
            f"the import was still here after {options.timeout:g}s: "
            "move slow work into a task, or allow more with --import-timeout"
        )
    try:
        outcome: Outcome = pipe.recv()
    except EOFError:
        worker.process.join(1)
        return worker.failure(f"the import ended its process, with exit code {worker.process.exitcode}")
    return outcome


def _preload(modules: list[str]) -> None:
    """Facades are left out: what they hold depends on the project."""
    for name in modules:
        if name not in sys.modules and (
            name.startswith("airflow.providers.") or not name.startswith("airflow")
        ):
            with contextlib.suppress(BaseException):
                import_module(name)
