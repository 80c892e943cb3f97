"""The pod of one attempt. Building it does no I/O."""

from collections.abc import Iterator
from dataclasses import dataclass

import orjson

from dagpod_controller.api import limits, names
from dagpod_controller.api.base import Json
from dagpod_controller.api.dag import DagSpec
from dagpod_controller.api.pod import PodSettings
from dagpod_controller.api.task import Alert
from dagpod_controller.cluster.interface import RUNS, owner_reference
from dagpod_controller.engine.lifecycle import Work
from dagpod_controller.engine.plan import merge
from dagpod_controller.engine.slots import Limit, Needs
from dagpod_controller.operator.runtime_zip import bootstrap_source
from dagpod_controller.operator.settings import Settings
from dagpod_controller.operator.ticket import TICKET_ANNOTATION, Ticket

CONTAINER = "task"
FINALIZER = "dagpod.io/outcome"
GATE = "dagpod.io/recorded"
SLOTS_ANNOTATION = "dagpod.io/slots"
BODY_ANNOTATION = "dagpod.io/body"

_SECONDS_FOR_THE_LOG = 5
"""The runtime gives its work the whole grace period, and then still has to upload."""
_WORKSPACE = "/workspace"
_USER = 1000
_DEFAULTS = PodSettings(
    resources={"requests": {"cpu": "25m", "memory": "64Mi"}},
    security_context={
        "runAsUser": _USER,
        "runAsGroup": _USER,
        "fsGroup": _USER,
        "fsGroupChangePolicy": "OnRootMismatch",
        "seccompProfile": {"type": "RuntimeDefault"},
    },
    container_security_context={"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    termination_grace_period_seconds=30,
)


class ValueTooLarge(Exception):
    pass


@dataclass(frozen=True)
class TaskApiAccess:
    url: str
    certificate: str
    secret_name: str


@dataclass(frozen=True)
class PodOrder:
    name: str
    ticket: Ticket
    dag_name: str
    spec: DagSpec
    work: Work
    needs: Needs


def pod_settings(settings: Settings, work: Work) -> PodSettings:
    merged: PodSettings = merge(merge(_DEFAULTS, settings.task_pod), work.pod)
    return merged


def workspace_claim(spec: DagSpec, ticket: Ticket) -> str | None:
    if spec.workspace is None:
        return None
    return spec.workspace.claim_name or names.suffixed_name(ticket.run.name, names.digest(ticket.run_uid))


def runtime_pod(order: PodOrder, settings: Settings, api: TaskApiAccess) -> Json:
    work = order.work
    own_image = work.image is not None and not settings.local
    env = [
        {"name": "DAGPOD_API", "value": api.url},
        {"name": "DAGPOD_CA", "value": api.certificate},
        {"name": "DAGPOD_ATTEMPT", "value": order.ticket.encode()},
        {"name": "DAGPOD_KEY", "valueFrom": {"secretKeyRef": {"name": api.secret_name, "key": "key"}}},
    ]
    secrets = {"DAGPOD_VAR_": names.VARIABLES} | (
        {"DAGPOD_CONN_": names.CONNECTIONS_SECRET} if order.spec.source else {}
    )
    container = {
        "image": work.image or settings.runtime_image,
        "command": ["python3", "-c", _literal("the bootstrap", bootstrap_source())]
        if own_image
        else settings.runtime_command,
        "env": env,
        "envFrom": [
            {"prefix": prefix, "secretRef": {"name": name, "optional": True}}
            for prefix, name in secrets.items()
        ],
    }
    pod = _pod(order, settings, container, home="/tmp")
    pod["spec"]["terminationGracePeriodSeconds"] += _SECONDS_FOR_THE_LOG
    return pod


def container_pod(order: PodOrder, settings: Settings, rendered: Json, env: dict[str, str]) -> Json:
    """`rendered` is the task's `container`, and `env` its `env`, with their templates filled in."""
    container: Json = {"image": rendered["image"], "terminationMessagePolicy": "FallbackToLogsOnError"}
    if "outputPath" in rendered:
        container["terminationMessagePath"] = rendered["outputPath"]
    for field in ("command", "args"):
        if field in rendered:
            container[field] = [
                _literal(f"container.{field}[{place}]", text) for place, text in enumerate(rendered[field])
            ]
    container["env"] = [
        {"name": name, "value": _literal(f"env.{name}", text, prefix=f"{name}=")}
        for name, text in env.items()
    ]
    pod = _pod(order, settings, container, home=None)
    pod["spec"]["schedulingGates"] = [{"name": GATE}]
    pod["metadata"]["annotations"][BODY_ANNOTATION] = "container"
    return pod


def _literal(place: str, value: object, prefix: str = "") -> str:
    """The kubelet expands `$(NAME)` and `$$`; doubling each `$` makes the text arrive as it is."""
    text, most = str(value), limits.POD_VALUE_BYTES - len(prefix.encode())
    if (size := len(text.encode())) > most:
        raise ValueTooLarge(f"{place} has {size:,} bytes, and Linux passes at most {most:,}")
    return text.replace("$", "$$")


def _pod(order: PodOrder, settings: Settings, container: Json, *, home: str | None) -> Json:
    spec = pod_settings(settings, order.work).to_json()
    container = {"name": CONTAINER} | container
    if claim := workspace_claim(order.spec, order.ticket):
        home = _WORKSPACE
        container["volumeMounts"] = [{"name": "workspace", "mountPath": home}]
        spec["volumes"] = [
            {"name": "workspace", "persistentVolumeClaim": {"claimName": claim}},
            *spec.get("volumes", []),
        ]
    if home:
        container["workingDir"] = home
        container["env"] = merge([{"name": "HOME", "value": home}], container["env"] or None)
    container["env"] += _connections(order)
    container["env"] = merge(container["env"], spec.pop("env", None) or None)
    for field in ("envFrom", "volumeMounts"):
        container[field] = container.get(field, []) + spec.pop(field, [])
    container |= {
        field: spec.pop(field) for field in ("resources", "workingDir", "imagePullPolicy") if field in spec
    }
    container["resources"] = _within_limits(container["resources"], order.work)
    container["securityContext"] = security = spec.pop("containerSecurityContext")
    if security.get("privileged"):
        del security["allowPrivilegeEscalation"]
    user = security.get("runAsUser", spec["securityContext"].get("runAsUser"))
    spec["securityContext"] = {"runAsNonRoot": user != 0} | spec["securityContext"]
    metadata = _metadata(order, spec.pop("labels", {}), spec.pop("annotations", {}))
    containers = [container, *spec.pop("sidecars", [])]
    fixed = {"restartPolicy": "Never", "enableServiceLinks": False, "containers": containers}
    spec = {"automountServiceAccountToken": "serviceAccountName" in spec} | spec | fixed
    return {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec}


def _within_limits(resources: Json, work: Work) -> Json:
    """A default request must not exceed a task's own limit. Without one, Kubernetes requests the limit."""
    own = (work.pod and work.pod.resources) or {}
    capped = own.get("limits", {}).keys() - own.get("requests", {}).keys()
    return resources | {
        "requests": {
            name: amount for name, amount in resources.get("requests", {}).items() if name not in capped
        }
    }


def _metadata(order: PodOrder, labels: Json, annotations: Json) -> Json:
    ticket = order.ticket
    task = ticket.attempt.instance.task
    held = [need[:3] for need in order.needs if need.limit != Limit.PENDING_PODS]
    return {
        "name": order.name,
        "namespace": ticket.run.namespace,
        "labels": labels
        | {
            names.DAG_LABEL: order.dag_name,
            names.RUN_LABEL: names.label_value(ticket.run.name),
            names.TASK_LABEL: names.label_value(task),
        },
        "annotations": annotations
        | {
            names.RUN_LABEL: ticket.run.name,
            names.TASK_LABEL: task,
            TICKET_ANNOTATION: ticket.encode(),
            SLOTS_ANNOTATION: orjson.dumps(held).decode(),
            "kubectl.kubernetes.io/default-container": CONTAINER,
        },
        "ownerReferences": [owner_reference(RUNS, ticket.run.name, ticket.run_uid)],
        "finalizers": [FINALIZER],
    }


def _connections(order: PodOrder) -> list[Json]:
    sources = {id: {"name": names.CONNECTIONS_SECRET, "key": id} for id in _named_connections(order.work)}
    for connection in order.spec.connections:
        usual = {"name": names.CONNECTIONS_SECRET, "key": connection.id}
        sources[connection.id] = connection.secret_key_ref.to_json() if connection.secret_key_ref else usual
    # Optional, so that a missing one fails the task with its name and does not hang the pod.
    return [
        {"name": f"DAGPOD_CONN_{id}", "valueFrom": {"secretKeyRef": source | {"optional": True}}}
        for id, source in sources.items()
    ]


def _named_connections(work: Work) -> Iterator[str]:
    yield from work.connections or ()
    webhook = work.webhook if isinstance(work, Alert) else None
    checks = (work.sensor.http, work.sensor.sql) if work.sensor else ()
    for body in (work.http, work.sql, work.email, webhook, *checks):
        if body and body.connection and names.is_secret_key(body.connection):
            yield body.connection
