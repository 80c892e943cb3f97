"""The CustomResourceDefinitions and the reference page, made from the models.

python -m dagpod_controller.api.crds crds docs/reference.md
"""

import argparse
import json
import math
from pathlib import Path
from typing import NamedTuple

import yaml
from pydantic.alias_generators import to_camel

from dagpod_controller.api import limits
from dagpod_controller.api.backfill import DagBackfill
from dagpod_controller.api.base import GROUP, VERSION, Json, Resource
from dagpod_controller.api.bodies import CHECKS
from dagpod_controller.api.dag import Dag
from dagpod_controller.api.openapi import Amend, strip, structural_schema
from dagpod_controller.api.pool import DagPool
from dagpod_controller.api.reference import reference_page
from dagpod_controller.api.run import DagRun
from dagpod_controller.api.task import BODIES

_HEADER = "# Generated from the models in dagpod_controller.api by `python -m dagpod_controller.api.crds`.\n"
_RULES = "x-kubernetes-validations"
_ATOMIC = {"x-kubernetes-map-type": "atomic"}
"""One owner for the whole value. Owners by entry would cost more to store and to write than the value."""
_EVENTS = ("onFailure", "onRetry", "onSuccess", "onSlaMiss")


def _column(name: str, path: str, type: str = "string", *, wide: bool = False) -> Json:
    return {"name": name, "type": type, "jsonPath": path} | ({"priority": 1} if wide else {})


def _condition(type: str, field: str) -> str:
    return f'.status.conditions[?(@.type=="{type}")].{field}'


class _Definition(NamedTuple):
    model: type[Resource]
    short_names: list[str]
    selectable: list[str]
    columns: list[Json]


_AGE = _column("Age", ".metadata.creationTimestamp", "date")
_DAG = _column("DAG", ".spec.dagName")
_PROGRESS = (_column("Phase", ".status.phase"), _column("Progress", ".status.progress"))
_MESSAGE = _column("Message", ".status.message", wide=True)
_DEFINITIONS = (
    _Definition(
        Dag,
        ["dag"],
        [".spec.dagId"],
        [
            _column("Schedule", ".spec.schedule"),
            _column("Suspended", ".spec.suspend", "boolean"),
            _column("Ready", _condition("Ready", "status")),
            _column("Last result", ".status.lastRunPhase"),
            _column("Next run", ".status.nextRunTime"),  # A column of type date cannot show the future.
            _AGE,
            _column("Message", _condition("Ready", "message"), wide=True),
        ],
    ),
    _Definition(
        DagRun,
        ["dr"],
        [".spec.dagName", ".status.phase"],
        [
            _DAG,
            *_PROGRESS,
            _column("Logical date", ".status.logicalDate"),
            _column("Duration", ".status.duration"),
            _column("SLA met", _condition("SlaMet", "status")),
            _AGE,
            _MESSAGE,
        ],
    ),
    _Definition(
        DagBackfill,
        ["dbf"],
        [".spec.dagName", ".status.phase"],
        [
            _DAG,
            *_PROGRESS,
            _column("From", ".spec.startDate"),
            _column("To", ".spec.endDate"),
            _AGE,
            _MESSAGE,
        ],
    ),
    _Definition(
        DagPool,
        ["dpool"],
        [],
        [
            _column("Slots", ".spec.slots", "integer"),
            _column("Used", ".status.used", "integer"),
            _column("Waiting", ".status.waiting", "integer"),
            _AGE,
        ],
    ),
)


def _exactly_one(what: str, fields: tuple[str, ...]) -> Json:
    names = [to_camel(field) for field in fields]
    return {
        "rule": f"[{', '.join(f'has(self.{name})' for name in names)}].exists_one(stated, stated)",
        "message": f"{what} needs exactly one of {', '.join(names)}",
    }


def _immutable(field: str) -> Json:
    return {
        "rule": f"has(self.{field}) ? has(oldSelf.{field}) && self.{field} == oldSelf.{field}"
        f" : !has(oldSelf.{field})",
        "message": f"{field} cannot be changed",
        "fieldPath": f".{field}",
    }


def _keyed_by(key: str) -> Json:
    return {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": [key]}


def _abridge_alerts(schema: Json, events: tuple[str, ...] = _EVENTS) -> None:
    """A Dag's schema holds an alert's twelve times. Described once, it fits in `kubectl apply`'s 256 KiB."""
    for event in events:
        alerts = schema["properties"][event]
        strip(alerts, "description")
        alerts["description"] += " The fields are those of `spec.onFailure`."


def _task(schema: Json) -> None:
    _abridge_alerts(schema)
    rule = _exactly_one("a task", BODIES)
    naming = f"'the task ' + self.id + '{rule['message'].removeprefix('a task')}'"
    schema |= _ATOMIC | {_RULES: [rule | {"messageExpression": naming}]}
    schema["properties"]["id"]["pattern"] = r"^[\p{L}\p{N}_.-]+$"
    schema["properties"]["sensor"][_RULES] = [_exactly_one("a sensor", CHECKS)]


def _dag_spec(schema: Json) -> None:
    _abridge_alerts(schema, _EVENTS[1:])
    schema["properties"]["tasks"] |= _keyed_by("id")


def _only_grows(most: int) -> str:
    """Kubernetes 1.30's CEL has no slices and no loop over indexes, so two short lists spell them out."""
    width = math.isqrt(most) + 1
    kept = "i + j >= size(oldSelf) || self[i + j] == oldSelf[i + j]"
    all_kept = f"{list(range(0, most, width))}.all(i, {list(range(width))}.all(j, {kept}))"
    # A rule runs on every status write too, and there the first comparison settles it.
    return f"self == oldSelf || size(self) > size(oldSelf) && {all_kept}"


def _run_spec(schema: Json) -> None:
    append_only = {"message": "interventions can only be appended to"}
    stays = {
        "rule": "has(self.interventions) || !has(oldSelf.interventions) || size(oldSelf.interventions) == 0",
        "fieldPath": ".interventions",
    }
    schema[_RULES] = [_immutable("dagName"), _immutable("logicalDate"), stays | append_only]
    schema["properties"]["interventions"][_RULES] = [
        {"rule": _only_grows(limits.INTERVENTIONS)} | append_only
    ]
    schema["properties"]["conf"] |= _ATOMIC


def _status(schema: Json) -> None:
    """Until the controller has seen an object, tools such as kstatus must not take it for settled."""
    schema["default"] = {"observedGeneration": -1}
    schema["properties"]["observedGeneration"]["default"] = -1
    schema["properties"]["conditions"] |= _keyed_by("type")


def _run_status(schema: Json) -> None:
    _status(schema)
    for field in ("tasks", "cleared", "alerts"):
        schema["properties"][field] |= _ATOMIC


_AMENDMENTS: dict[str, Amend] = {
    "Task": _task,
    "TaskSettings": _abridge_alerts,
    "Alert": lambda schema: schema.update({_RULES: [_exactly_one("an alert", (*BODIES, "webhook"))]}),
    "DagSpec": _dag_spec,
    "RunSpec": _run_spec,
    "BackfillSpec": lambda schema: schema.update({_RULES: [_immutable("dagName")]}),
    "DagStatus": _status,
    "BackfillStatus": _status,
    "RunStatus": _run_status,
}


def _schema(model: type[Resource]) -> Json:
    schema = structural_schema(model, _AMENDMENTS)
    strip(schema, "title")
    metadata: Json = {"type": "object"}
    if model is Dag:  # Its name is the value of a label on its runs and pods.
        metadata["properties"] = {"name": {"type": "string", "maxLength": 63}}
    schema["properties"] |= {
        "apiVersion": {"type": "string"},
        "kind": {"type": "string"},
        "metadata": metadata,
    }
    del schema["title"]
    return schema | {"required": ["spec"]}


def _crd(definition: _Definition) -> Json:
    kind = definition.model.__name__
    singular, plural = kind.lower(), f"{kind.lower()}s"
    selectable = [{"jsonPath": path} for path in definition.selectable]
    version = {
        "name": VERSION,
        "served": True,
        "storage": True,
        "subresources": {"status": {}},
        "additionalPrinterColumns": definition.columns,
        **({"selectableFields": selectable} if selectable else {}),
        "schema": {"openAPIV3Schema": _schema(definition.model)},
    }
    names = {"kind": kind, "listKind": f"{kind}List", "singular": singular, "plural": plural}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{GROUP}"},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": names | {"shortNames": definition.short_names, "categories": ["dagpod"]},
            "versions": [version],
        },
    }


def crds() -> list[Json]:
    return [_crd(definition) for definition in _DEFINITIONS]


def crd_files() -> dict[str, str]:
    """The text of each file in crds/, by its name."""
    return {
        f"{crd['spec']['names']['plural']}.yaml": _HEADER
        # Through JSON, or an object that is used twice would become a YAML alias.
        + yaml.dump(json.loads(json.dumps(crd)), Dumper=yaml.CSafeDumper, sort_keys=False, width=1000)
        for crd in crds()
    }


def reference() -> str:
    return reference_page([definition.model for definition in _DEFINITIONS])


def main() -> None:
    parser = argparse.ArgumentParser(description="Writes the CRDs, and the reference page if it is named.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("page", type=Path, nargs="?")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for name, text in crd_files().items():
        (arguments.folder / name).write_text(text)
    if arguments.page:
        arguments.page.write_text(reference())


if __name__ == "__main__":
    main()
