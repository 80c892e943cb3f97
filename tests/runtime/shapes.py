"""Short ways to write what the runtime's tests need."""

import json
import textwrap

from dagpod.attempt import Attempt
from dagpod.taskapi import Api
from dagpod.templating.render import Renderer

HOSTILE = [
    "it's",
    'say "hi"',
    "$(touch pwned)",
    "`touch pwned`",
    "'; touch pwned; '",
    '"; touch pwned; "',
    "a\ntouch pwned\n#",
    "x\nEOF\ntouch pwned\n",
    "EOF",
    "a[$(touch pwned)]",
    "back\\slash\\",
    "\\'; DROP TABLE canary; --",
    "'; DROP TABLE canary; --",
    "$$; DROP TABLE canary; $$",
    "*/ DROP TABLE canary; /*",
    "100% :name %(name)s ?",
    "  two  spaces\t* ~ {a,b} $HOME !! ",
    "naïve ☃ {{ ds }}",
    "",
]


def python(id, source, **fields):
    args = fields.pop("args", {})
    return {"id": id, "python": {"source": textwrap.dedent(source), "args": args}, **fields}


def secret(name, **values):
    values = {key: value if isinstance(value, str) else json.dumps(value) for key, value in values.items()}
    return {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": values}


def connections(**values):
    return secret("dagpod-connections", **values)


def assignment(task=None, conf=None, params=None, namespace="default", native=False):
    day = "2027-01-05T00:00:00Z"
    dag = {"name": "d", "namespace": namespace, "dagId": "d", "description": None, "owner": None, "tags": []}
    run = {"name": "d-1", "runId": "manual__1", "runType": "Manual", "conf": conf or {}, "assetEvents": []}
    times = ("logicalDate", "dataIntervalStart", "dataIntervalEnd", "runAfter", "startTime")
    return {
        "dag": dag
        | {"schedule": None, "timeZone": "Europe/Berlin", "nativeTemplates": native, "source": None},
        "run": run | dict.fromkeys(times, day) | {"endTime": None},
        "taskId": "t",
        "task": task or {},
        "params": params or {},
        "index": -1,
        "item": {},
        "literalItems": False,
        "attempt": 1,
        "tryNumber": 1,
        "startTime": day,
        "previousLogicalDate": None,
        "nextLogicalDate": None,
        "graceSeconds": 5,
        "alert": None,
    }


def render(template, language, params=None, **conf):
    """The template's text in a run that has `conf`."""
    context = Attempt(assignment(conf=conf, params=params), Api()).context
    return Renderer(context).text(template, language)
