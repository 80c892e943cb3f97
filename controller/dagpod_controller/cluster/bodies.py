"""What an API server does to a body on its way in. Nothing here changes its arguments."""

import base64
import re
from typing import Any

import orjson

from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import SECRETS, Invalid, Kind

_LARGEST_OBJECT = 1536 * 1024
_NAME = re.compile(r"(?=.{1,253}$)[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*")
_LABEL_VALUE = re.compile(r"([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?")


def encode(body: object, *, sort: bool = False) -> bytes:
    try:
        return orjson.dumps(body, option=orjson.OPT_SORT_KEYS if sort else None)
    except orjson.JSONEncodeError as error:
        raise Invalid(f"Kubernetes cannot hold this value: {error}") from None


def received(body: Json) -> Json:
    """A copy that has been over the wire, where keys lose their order."""
    raw = encode(body, sort=True)
    if len(raw) > _LARGEST_OBJECT:
        raise Invalid("etcdserver: request is too large")
    copy: Json = orjson.loads(raw)
    return copy


def admitted(kind: Kind, body: Json) -> Json:
    """The body as it is stored."""
    metadata = {field: value for field, value in body["metadata"].items() if value not in (None, "", [], {})}
    name = metadata.get("name", "")
    if not _NAME.fullmatch(name):
        raise Invalid(
            f'{kind.name} "{name}" is invalid: metadata.name: must be a lowercase RFC 1123 subdomain'
        )
    for value in metadata.get("labels", {}).values():
        if not _LABEL_VALUE.fullmatch(value):
            raise Invalid(f'{kind.name} "{name}" is invalid: metadata.labels: Invalid value: "{value}"')
    body = body | {"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata}
    if kind == SECRETS and (texts := body.pop("stringData", None)):
        encoded = {key: base64.b64encode(text.encode()).decode() for key, text in texts.items()}
        body["data"] = body.get("data", {}) | encoded
    return body


def merge_patched(target: Any, patch: Any) -> Any:
    """RFC 7386."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge_patched(merged.get(key), value)
    return merged


def applied(live: Json, before: Json, now: Json) -> Json:
    """Server-side apply by one manager, which stated `before` last time. Lists are replaced whole."""
    result = dict(live)
    for key in sorted(before.keys() | now.keys()):
        old, new = before.get(key, {}), now.get(key, {})
        if all(isinstance(value, dict) for value in (live.get(key), old, new)):
            result[key] = applied(live[key], old, new)
            if not result[key] and key not in now:
                del result[key]
        elif key in now:
            result[key] = new
        else:
            result.pop(key, None)
    return result
