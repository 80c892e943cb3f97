"""The sandbox's own side. It loads all that a job could need, and then forks a confined child for each."""

import json
import os
import pkgutil
import resource
import signal
import socket
import sys
import time
import zoneinfo
from importlib import import_module
from typing import Any, NoReturn

import pendulum
from dateutil import tz
from jsonschema import Draft202012Validator, SchemaError
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from dagpod.attempt import Attempt
from dagpod.errors import TaskError
from dagpod.taskapi import Api
from dagpod.templating.render import render_task
from dagpod_controller.operator import sandbox_wire as wire

_LOADED_LATE = """
    _strptime dagpod.connections dagpod.context dagpod.variables dagpod.xcom_types dateutil.easter
    dateutil.parser dateutil.relativedelta dateutil.rrule encodings.idna encodings.unicode_escape hashlib
    jinja2.constants jinja2.debug jinja2.ext pendulum.locales.en.locale pprint textwrap uuid yaml
"""
_FORBIDDEN_EVENTS = ("open", "os.", "socket.", "subprocess.", "ctypes.", "resource.", "shutil.", "signal.")


class _Controller(Api):
    """The task API's GETs, answered by the controller over the job's socket."""

    def __init__(self, descriptor: int) -> None:
        self._connection = socket.socket(fileno=descriptor)
        self._reader = self._connection.makefile("rb")

    def tell(self, **message: object) -> None:
        self._connection.sendall(wire.frame(json.dumps(message, default=str).encode()))

    def listen(self) -> bytes:
        return self._reader.read(int.from_bytes(self._reader.read(wire.HEADER_BYTES)))

    def exchange(self, method: str, target: str, body: bytes) -> tuple[int, bytes]:
        if method != "GET":
            return 405, b"the templates of a task with no runtime can only read"
        self.tell(fetch=target)
        answer = self.listen()
        return 200 if answer else 404, answer.removeprefix(wire.FOUND)


def main() -> NoReturn:
    control = socket.socket(fileno=0)
    zones = _warm_up()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        if os.fork() == 0:
            try:
                control.close()
                _serve(_Controller(descriptors[0]))
            finally:
                os._exit(0)
        os.close(descriptors[0])
    del zones
    os.killpg(0, signal.SIGKILL)
    sys.exit()


def _warm_up() -> list[object]:
    """Returns the time zones, which stay loaded only while something refers to them."""
    templating = import_module("dagpod.templating")
    ours = [module.name for module in pkgutil.iter_modules(templating.__path__, "dagpod.templating.")]
    for name in (*ours, *_LOADED_LATE.split()):
        import_module(name)
    for locale in pkgutil.iter_modules(import_module("pendulum.locales").__path__):
        if locale.ispkg:
            pendulum.locale(locale.name)
    pendulum.now("UTC").diff_for_humans()
    loaders = (pendulum.timezone, zoneinfo.ZoneInfo, tz.gettz)
    return [load(name) for name in zoneinfo.available_timezones() for load in loaders]


def _confine() -> None:
    os.close(1)
    os.close(2)
    os.nice(5)
    # A child that cannot sleep ends by its CPU limit, or when its socket closes.
    del time.sleep
    limits = {resource.RLIMIT_CPU: wire.CPU_SECONDS}
    limits |= dict.fromkeys((resource.RLIMIT_NOFILE, resource.RLIMIT_NPROC, resource.RLIMIT_CORE), 0)
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = wire.MEMORY_MIB * 1024 * 1024
    for kind, limit in limits.items():
        resource.setrlimit(kind, (limit, limit))
    sys.addaudithook(_forbid)


def _forbid(event: str, _: object) -> None:
    if event.startswith(_FORBIDDEN_EVENTS):
        raise PermissionError("a template here cannot use files, sockets or processes")


def _serve(controller: _Controller) -> None:
    _confine()
    controller.tell(ready=True)
    job = json.loads(controller.listen())
    try:
        if "schemas" in job:
            controller.tell(result=_check_params(job["schemas"], job["values"]))
        else:
            attempt = Attempt(job["assignment"], controller)
            attempt.activate()
            controller.tell(result=render_task(attempt, job["fields"])[0])
    except TaskError as error:
        controller.tell(error=_explained(error)[:2000])
    except Exception as error:
        controller.tell(error=f"{type(error).__name__}: {error}"[:2000])


def _explained(error: TaskError) -> str:
    field = str(error).partition(":")[0]
    if str(error).startswith(f"{field}: MemoryError"):
        return f"{field}: evaluating it takes more than {wire.MEMORY_MIB} MiB"
    if error.reason == "ConnectionNotFound":
        return f"{field}: the controller cannot read connections: give the container a Secret through `pod`"
    return str(error)


def _check_params(schemas: dict[str, Any], values: dict[str, Any]) -> str | None:
    for name, schema in schemas.items():
        if name not in values:
            return f"the param {name!r} has no value: give it in the run's conf"
        dialect = validator_for(schema, Draft202012Validator)
        try:
            dialect.check_schema(schema)
            # With a registry of its own, the validator fetches no remote reference.
            validator = dialect(schema, registry=Registry(), format_checker=dialect.FORMAT_CHECKER)
            error = best_match(validator.iter_errors(values[name]))
        except SchemaError as fault:
            raise TaskError(f"the schema of the param {name!r} is not valid: {fault.message}") from None
        except Unresolvable as fault:
            raise TaskError(
                f"the schema of the param {name!r} refers outside itself, to {fault.ref}"
            ) from None
        if error:
            return f"the param {name + error.json_path[1:]!r} breaks its schema: {error.message[:500]}"
    return None
