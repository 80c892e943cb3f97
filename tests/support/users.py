"""People with limited rights on a real API server."""

import secrets
from typing import Literal

from dagpod_controller.cluster.api_server import ApiServer, path_of
from dagpod_controller.cluster.interface import DAGS, Forbidden, Kind
from tests.support.waiting import eventually

_RBAC = "rbac.authorization.k8s.io"
_ACCOUNTS = Kind("v1", "ServiceAccount", "serviceaccounts")
_ROLES = Kind(f"{_RBAC}/v1", "Role", "roles")
_BINDINGS = Kind(f"{_RBAC}/v1", "RoleBinding", "rolebindings")


def _rule(group: str, resources: str, verbs: str, names: str = "") -> dict[str, list[str]]:
    return {
        "apiGroups": [group],
        "resources": resources.split(),
        "verbs": verbs.split(),
        "resourceNames": names.split(),
    }


_VIEWER = [
    _rule("dagpod.io", "*", "get list watch"),
    _rule("", "secrets", "get", "dagpod-reader"),
    _rule("", "configmaps events", "get list"),
    _rule("apps", "controllerrevisions", "get"),
]
_EDITOR = [*_VIEWER, _rule("dagpod.io", "*", "*"), _rule("", "secrets configmaps events", "get create patch")]


async def token_of_new(role: Literal["viewer", "editor"], cluster: ApiServer, namespace: str) -> str:
    """For a service account that has this role in one namespace, and no other rights."""
    name = f"{role}-{secrets.token_hex(3)}"
    named = {"metadata": {"name": name, "namespace": namespace}}
    await cluster.create(_ACCOUNTS, named)
    await cluster.create(_ROLES, named | {"rules": _VIEWER if role == "viewer" else _EDITOR})
    subject = {"kind": _ACCOUNTS.name, **named["metadata"]}
    binding = {"subjects": [subject], "roleRef": {"apiGroup": _RBAC, "kind": _ROLES.name, "name": name}}
    await cluster.create(_BINDINGS, named | binding)
    issued = await cluster.request("POST", path_of(_ACCOUNTS, namespace, name, "token"), {"spec": {}})
    token: str = issued["status"]["token"]

    async def is_bound() -> bool:
        try:
            return bool(await cluster.with_token(token).list(DAGS, namespace))
        except Forbidden:
            return False

    await eventually(is_bound)
    return token
