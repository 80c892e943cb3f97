"""Connections, which the kubelet hands to the pod in Airflow's URI or JSON form."""

from __future__ import annotations

import json
import os
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from dagpod import attempt, masking
from dagpod.errors import NotFound, TaskError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_FIELDS = ("conn_type", "description", "host", "login", "password", "schema", "port", "extra")
_NESTED_EXTRA = "__extra__"


class Connection:
    """How to reach and sign in to another system. Making one in a task masks its secrets."""

    def __init__(
        self,
        conn_id: str = "",
        conn_type: str | None = None,
        description: str | None = None,
        host: str | None = None,
        login: str | None = None,
        password: str | None = None,
        schema: str | None = None,
        port: int | str | None = None,
        extra: str | dict[str, Any] | None = None,
        uri: str | None = None,
    ) -> None:
        self.conn_id = conn_id
        self.conn_type = _normal_type(conn_type) if conn_type else None
        self.description = description
        self.host = host
        self.login = login
        self.password = None if password is None else str(password)
        self.schema = schema
        self.port = int(port) if port else None
        self.extra = json.dumps(extra) if isinstance(extra, dict) else extra
        self._written_password = ""
        if uri:
            self._read_uri(uri)
        if attempt.active():
            self.mask()

    def mask(self) -> None:
        masking.add_secret(self._written_password)
        masking.add_secret(self.password or "")
        masking.add_sensitive(self.extra_dejson)

    @classmethod
    def get(cls, conn_id: str) -> Connection:
        text = os.environ.get(f"DAGPOD_CONN_{conn_id}") or os.environ.get(f"AIRFLOW_CONN_{conn_id.upper()}")
        if not text:
            raise NotFound(
                f"the connection {conn_id!r} is not defined: add it with `dagpod connections set`, "
                "and name it in the `connections` of the task or its Dag",
                reason="ConnectionNotFound",
            )
        return cls.parse(conn_id, text)

    @classmethod
    def parse(cls, conn_id: str, text: str) -> Connection:
        text = text.lstrip("\ufeff").strip()
        try:
            if not text.startswith("{"):
                return cls(conn_id, uri=text)
            fields = json.loads(text)
            return cls(conn_id, **{name: fields.get(name) for name in (*_FIELDS, "uri")})
        except (ValueError, TypeError, AttributeError):
            # The cause would quote the text, which is a secret.
            raise TaskError(
                f"the connection {conn_id!r} is neither a JSON object nor a URI like "
                "postgres://user:password@host:5432/db, with special characters percent-encoded",
                reason="InvalidConnection",
            ) from None

    @property
    def extra_dejson(self) -> dict[str, Any]:
        try:
            extra = json.loads(self.extra or "{}")
        except ValueError:
            return {}
        return extra if isinstance(extra, dict) else {}

    def flag(self, name: str, default: bool = False) -> bool:
        """An extra that is true or false. In a URI it is text."""
        return str(self.extra_dejson.get(name, default)).lower() in ("true", "1", "yes")

    def get_uri(self) -> str:
        protocol, separator, host = (self.host or "").rpartition("://")
        uri = f"{(self.conn_type or '').replace('_', '-')}://{protocol}{separator}"
        if self.login is not None or self.password is not None:
            password = "" if self.password is None else f":{quote(self.password, safe='')}"
            uri += f"{quote(self.login or '', safe='')}{password}@"
        uri += quote(host, safe="") + (f":{self.port}" if self.port else "")
        uri += f"/{quote(self.schema, safe='')}" if self.schema else ""
        if self.extra:
            extra = self.extra_dejson
            flat = extra and all(isinstance(value, str) for value in extra.values())
            uri += ("?" if self.schema else "/?") + urlencode(extra if flat else {_NESTED_EXTRA: self.extra})
        return uri

    def as_json(self) -> str:
        fields = {name: getattr(self, name) for name in _FIELDS} | {"extra": self.extra_dejson}
        return json.dumps({name: value for name, value in fields.items() if value})

    def __repr__(self) -> str:
        return f"Connection({self.conn_id!r})"

    def _read_uri(self, uri: str) -> None:
        conn_type, rest = uri.split("://", 1)
        # The host can have a scheme of its own, as in http://https://example.com.
        protocol, separator, after = rest.partition("://")
        if not (separator and protocol.isalnum()):
            protocol, separator, after = "", "", rest
        parts = urlsplit(f"//{after}")
        host = parts.netloc.rpartition("@")[2]
        host = host.rpartition(":")[0] if parts.port is not None else host
        self.conn_type = _normal_type(conn_type)
        self.host = protocol + separator + unquote(host.strip("[]"))
        self.login = parts.username and unquote(parts.username)
        self.password = parts.password and unquote(parts.password)
        self.port = parts.port
        self.schema = unquote(parts.path[1:])
        self._written_password = parts.password or ""
        if query := dict(parse_qsl(parts.query, keep_blank_values=True)):
            self.extra = query.get(_NESTED_EXTRA) or json.dumps(query)


def _normal_type(conn_type: str) -> str:
    """Also takes SQLAlchemy's names, like `postgresql+psycopg2`."""
    conn_type = conn_type.partition("+")[0]
    return "postgres" if conn_type == "postgresql" else conn_type.replace("-", "_")
