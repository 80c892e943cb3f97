"""The variables that tasks read and set through the controller.

What a task sets goes to the namespace's ConfigMap, unless it is a secret. That goes to a Secret of the
controller's own, since the controller has no access to the users' Secret of variables.
"""

import base64
from contextlib import suppress

from dagpod_controller.api.names import TASK_SECRETS, VARIABLES
from dagpod_controller.cluster.interface import (
    CONFIG_MAPS,
    SECRETS,
    AlreadyExists,
    Cluster,
    Key,
    Kind,
    NotFound,
)


async def read_variable(cluster: Cluster, namespace: str, name: str, *, secrets: bool) -> bytes | None:
    with suppress(NotFound, KeyError):
        return str((await cluster.get(CONFIG_MAPS, Key(namespace, VARIABLES)))["data"][name]).encode()
    with suppress(NotFound, KeyError):
        if secrets:
            return base64.b64decode((await cluster.get(SECRETS, Key(namespace, TASK_SECRETS)))["data"][name])
    return None


async def write_variable(
    cluster: Cluster, namespace: str, name: str, value: bytes | None, *, secret: bool
) -> None:
    """None deletes it."""
    plain, hidden = (CONFIG_MAPS, Key(namespace, VARIABLES)), (SECRETS, Key(namespace, TASK_SECRETS))
    stale = [plain, hidden]
    if value is not None:
        text = base64.b64encode(value).decode() if secret else value.decode(errors="replace")
        home = hidden if secret else plain
        await _put(cluster, *home, name, text)
        stale.remove(home)
    for kind, key in stale:
        with suppress(NotFound):
            await cluster.patch(kind, key, {"data": {name: None}})


async def _put(cluster: Cluster, kind: Kind, key: Key, name: str, text: str) -> None:
    with suppress(NotFound):
        await cluster.patch(kind, key, {"data": {name: text}})
        return
    with suppress(AlreadyExists):
        await cluster.create(kind, {"metadata": key._asdict()})
    await cluster.patch(kind, key, {"data": {name: text}})
