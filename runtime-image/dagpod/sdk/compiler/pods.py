"""Kubernetes objects from a DAG file, as a task's `pod` settings."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from dagpod.sdk.values import Json, stated

_OF_CONTAINER = {"securityContext": "containerSecurityContext"}
_FLAT_RESOURCE = re.compile(r"(request|limit)_(\w+)")
_RESOURCE_NAMES = {"ephemeral_storage": "ephemeral-storage", "gpu": "nvidia.com/gpu"}
_OLD_SETTINGS = {
    "image_pull_policy": "imagePullPolicy",
    "node_selectors": "nodeSelector",
    "service_account_name": "serviceAccountName",
    "volume_mounts": "volumeMounts",
}


def as_json(value: Any) -> Any:
    """The client's models become what the API server takes."""
    if isinstance(value, Mapping):
        return {key: as_json(part) for key, part in value.items() if part is not None}
    if isinstance(value, list | tuple):
        return [as_json(part) for part in value]
    if type(value).__module__.startswith("kubernetes"):
        from kubernetes.client import ApiClient

        return ApiClient().sanitize_for_serialization(value)  # type: ignore[no-untyped-call]
    return value


def split(pod: Any) -> tuple[Json, Json]:
    """A whole pod as its first container's image and command, and the settings for all the rest."""
    pod = as_json(pod)
    metadata, spec = pod.get("metadata", {}), dict(pod.get("spec", {}))
    if metadata.get("namespace") or spec.pop("restartPolicy", "Never") != "Never":
        raise ValueError("a pod's own namespace or restartPolicy is not supported: remove it")
    first, *sidecars = spec.pop("containers", None) or [{}]
    main = {field: first[field] for field in ("image", "command", "args") if field in first}
    own = {_OF_CONTAINER.get(field, field): first[field] for field in first.keys() - {*main, "name"}}
    extras = stated(labels=metadata.get("labels"), annotations=metadata.get("annotations"), sidecars=sidecars)
    return main, dict(sorted((spec | own | extras).items()))


def merged(base: Json, over: Json) -> Json:
    """Lists add up, and mappings are merged one level deep."""
    both = dict(base)
    for field, value in over.items():
        if field in both and isinstance(value, list):
            value = both[field] + value
        elif field in both and isinstance(value, dict):
            value = both[field] | value
        both[field] = value
    return both


def resources(given: Any) -> Json:
    """Takes Kubernetes' form, Airflow 1.10's `request_memory`, or `{"memory": {"request": ...}}`."""
    found: Json = {}
    for key, value in as_json(given).items():
        if key in ("requests", "limits", "claims"):
            found[key] = value
        elif flat := _FLAT_RESOURCE.fullmatch(key):
            found.setdefault(f"{flat[1]}s", {})[_RESOURCE_NAMES.get(flat[2], flat[2])] = str(value)
        elif isinstance(value, dict) and value.keys() <= {"request", "limit"}:
            for kind, amount in value.items():
                found.setdefault(f"{kind}s", {})[key] = str(amount)
        else:
            raise ValueError(f"the resources have the key {key!r}: use `requests` and `limits`")
    return found


def of_executor_config(config: Mapping[str, Any]) -> Json:
    """The task's `image` and `pod`."""
    if unknown := sorted(config.keys() - {"pod_override", "KubernetesExecutor"}):
        raise ValueError(f"executor_config[{unknown[0]!r}] is not supported: state the pod in `pod_override`")
    main, pod = split(config.get("pod_override") or {})
    if main.keys() - {"image"}:
        raise ValueError(
            "a command in `pod_override` is not supported: remove it, or use KubernetesPodOperator"
        )
    old = as_json(config.get("KubernetesExecutor", {}))
    flat = {key: old.pop(key) for key in list(old) if _FLAT_RESOURCE.fullmatch(key)}
    image = old.pop("image", main.get("image"))
    old = {_OLD_SETTINGS.get(key, key): value for key, value in old.items()} | stated(
        resources=resources(flat)
    )
    return stated(image=image, pod=merged(old, pod))
