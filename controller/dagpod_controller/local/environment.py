"""A container's environment variables, resolved as the kubelet resolves them."""

import base64
import re
from collections.abc import Mapping

from dagpod_controller.api.base import Json
from dagpod_controller.cluster.interface import CONFIG_MAPS, SECRETS, Cluster, Key, Kind, NotFound

_REFERENCE = re.compile(r"\$(?:\$|\(([^)]*)\))")
_KEYED_FIELD = re.compile(r"metadata\.(labels|annotations)\['(.*)'\]")


class MissingReference(Exception):
    """The container cannot start until a Secret or a ConfigMap has what it names."""


def expand(text: str, variables: Mapping[str, str]) -> str:
    """`$$` becomes `$`, and `$(NAME)` its value. A reference to an unknown name stays as it is."""
    return _REFERENCE.sub(lambda match: "$" if match[1] is None else variables.get(match[1], match[0]), text)


async def resolve_environment(cluster: Cluster, pod: Json, container: Json) -> dict[str, str]:
    sources = _Sources(cluster, pod)
    variables: dict[str, str] = {}
    for source in container.get("envFrom") or []:
        for field, kind in (("secretRef", SECRETS), ("configMapRef", CONFIG_MAPS)):
            if reference := source.get(field):
                data = await sources.data(kind, reference)
                variables |= {source.get("prefix", "") + key: value for key, value in data.items()}
    for variable in container.get("env") or []:
        if "valueFrom" not in variable:
            variables[variable["name"]] = expand(variable.get("value", ""), variables)
        elif (value := await sources.value(variable["valueFrom"])) is not None:
            variables[variable["name"]] = value
    return variables


class _Sources:
    def __init__(self, cluster: Cluster, pod: Json) -> None:
        self._cluster = cluster
        self._pod = pod
        self._read: dict[tuple[Kind, Key], dict[str, str] | None] = {}

    async def value(self, source: Json) -> str | None:
        for field, kind in (("secretKeyRef", SECRETS), ("configMapKeyRef", CONFIG_MAPS)):
            if reference := source.get(field):
                value = (await self.data(kind, reference)).get(reference["key"])
                if value is None and not reference.get("optional"):
                    owner = Key(self._pod["metadata"]["namespace"], reference["name"])
                    raise MissingReference(f"couldn't find key {reference['key']} in {kind.name} {owner}")
                return value
        return self._field(source["fieldRef"]["fieldPath"]) if "fieldRef" in source else None

    async def data(self, kind: Kind, reference: Json) -> dict[str, str]:
        key = Key(self._pod["metadata"]["namespace"], reference["name"])
        if (kind, key) not in self._read:
            self._read[kind, key] = await self._fetch(kind, key)
        if (data := self._read[kind, key]) is None and not reference.get("optional"):
            raise MissingReference(f'{kind.name.lower()} "{key.name}" not found')
        return data or {}

    async def _fetch(self, kind: Kind, key: Key) -> dict[str, str] | None:
        try:
            data: dict[str, str] = (await self._cluster.get(kind, key)).get("data", {})
        except NotFound:
            return None
        if kind == SECRETS:
            return {
                name: base64.b64decode(value).decode(errors="surrogateescape") for name, value in data.items()
            }
        return data

    def _field(self, path: str) -> str:
        if match := _KEYED_FIELD.fullmatch(path):
            return str(self._pod["metadata"].get(match[1], {}).get(match[2], ""))
        section, _, field = path.partition(".")
        return "127.0.0.1" if "IP" in field else str(self._pod.get(section, {}).get(field, ""))
