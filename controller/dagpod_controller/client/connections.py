"""Connections: keys of the Secret `dagpod-connections`, in Airflow's URI or JSON form."""

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from dagpod_controller.api.names import CONNECTIONS_SECRET
from dagpod_controller.client.audit import Audit
from dagpod_controller.client.errors import ClientError, suggestion
from dagpod_controller.client.keys import Keys, require_env_value, require_key
from dagpod_controller.client.session import Session
from dagpod_controller.cluster.interface import SECRETS, NotFound

_FIELDS = ("conn_type", "description", "host", "login", "password", "schema", "port", "extra", "uri")
_DERIVED = ("id", "conn_id", "is_encrypted", "is_extra_encrypted", "extra_dejson", "get_uri", "team_name")
"""What Airflow's listings add to the fields."""


class ConnectionInfo(NamedTuple):
    """What is safe to show. A host can be a secret too, such as a webhook's address, so it has no path."""

    id: str
    type: str | None = None
    host: str | None = None
    port: int | None = None
    problem: str | None = None
    """Why tasks cannot read it."""


def _describe(conn_id: str, text: str) -> ConnectionInfo:
    from dagpod.connections import Connection
    from dagpod.errors import TaskError

    try:
        connection = Connection.parse(conn_id, text)
    except TaskError as error:
        return ConnectionInfo(conn_id, problem=str(error))
    host = re.split(r"[/?#]", str(connection.host or "").rpartition("@")[2].split("://")[-1])[0]
    return ConnectionInfo(conn_id, connection.conn_type, host or None, connection.port)


def _as_text(conn_id: str, value: object) -> str:
    """Tasks would pass over a field that they do not know, so it is refused here."""
    if isinstance(value, str):
        text = value.lstrip("\ufeff").strip()
        try:
            value = json.loads(text)
        except (ValueError, RecursionError):
            return text
    if not isinstance(value, Mapping):
        raise ClientError(f"the connection {conn_id!r} must be a URI or a JSON object")
    fields = {"extra": value.get("extra_dejson")} | {
        name: value[name] for name in value if name not in _DERIVED
    }
    if unknown := [name for name in fields if name not in _FIELDS]:
        raise ClientError(
            f"the connection {conn_id!r} has no field {unknown[0]!r}{suggestion(unknown[0], _FIELDS)}"
        )
    return json.dumps({name: field for name, field in fields.items() if field is not None})


class Connections:
    def __init__(self, session: Session, audit: Audit) -> None:
        self._keys = Keys(session, SECRETS, CONNECTIONS_SECRET)
        self._audit = audit

    async def all(self) -> list[ConnectionInfo]:
        return [_describe(conn_id, text) for conn_id, text in sorted((await self._keys.read()).items())]

    async def reveal_all(self) -> dict[str, str]:
        """Each URI or JSON, with its password. For the user's own machine, never for a page."""
        return await self._keys.read()

    async def reveal(self, conn_id: str) -> str:
        values = await self.reveal_all()
        if conn_id not in values:
            raise NotFound(f"there is no connection {conn_id!r}{suggestion(conn_id, values)}")
        return values[conn_id]

    async def set(self, conn_id: str, value: str | Mapping[str, object]) -> None:
        await self.set_all({conn_id: value})

    async def set_all(self, values: Mapping[str, object]) -> None:
        """Takes what `airflow connections export` writes. Nothing is set if any is refused."""
        texts = {conn_id: _as_text(conn_id, value) for conn_id, value in values.items()}
        for conn_id, text in texts.items():
            require_key(conn_id, "connection")
            require_env_value(text, f"the connection {conn_id}")
            if problem := _describe(conn_id, text).problem:
                raise ClientError(problem)
        if texts:
            await self._keys.write(texts)
            await self._audit.report("Edit", "Connection", list(texts), self._keys.holder)

    async def delete(self, conn_id: str) -> None:
        await self.reveal(conn_id)
        await self._keys.remove([conn_id])
        await self._audit.report("Delete", "Connection", [conn_id], self._keys.holder)
