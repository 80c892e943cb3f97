"""Variables and connections, as a DAG file sees them: in a task, and also while the file is imported."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from dagpod import connections, variables
from dagpod.errors import NotFound
from dagpod.sdk import findings

if TYPE_CHECKING:
    from dagpod.sdk.hooks import BaseHook


class _Unknown(str):
    """Stands for a variable that `validate` has no value for, so that the rest of the file is checked."""

    def __getitem__(self, key: Any) -> Any:
        return self if isinstance(key, str) else super().__getitem__(key)

    def get(self, key: str, default: object = None) -> _Unknown:
        return self

    def __int__(self) -> int:
        return 1

    def __float__(self) -> float:
        return 1.0


def _note_read() -> None:
    if findings.current is not None:
        findings.current.volatile = True


def _stand_in(error: NotFound, what: str) -> None:
    if findings.current is None or not findings.current.lenient:
        raise error
    findings.warn(f"{what} is read at import and has no value here: define it before `dagpod apply`")


class Variable(variables.Variable):
    """A setting that the Dags of a namespace share."""

    @classmethod
    def get(cls, key: str, *args: Any, **kwargs: Any) -> Any:
        _note_read()
        try:
            return super().get(key, *args, **kwargs)
        except NotFound as error:
            _stand_in(error, f"the variable {key!r}")
            return _Unknown(key)

    @classmethod
    def set(cls, key: str, value: Any, description: str | None = None, serialize_json: bool = False) -> None:
        if findings.current is None:
            super().set(key, value, description, serialize_json)
        else:
            findings.refuse(f"setting the variable {key!r} at import is not supported: set it in a task")

    @classmethod
    def update(cls, key: str, value: Any, serialize_json: bool = False) -> None:
        cls.get(key)
        cls.set(key, value, serialize_json=serialize_json)


class Connection(connections.Connection):
    """How to reach and sign in to another system."""

    EXTRA_KEY = "__extra__"

    @classmethod
    def get(cls, conn_id: str) -> Any:
        _note_read()
        try:
            return super().get(conn_id)
        except NotFound as error:
            _stand_in(error, f"the connection {conn_id!r}")
            return cls(conn_id, "generic", None, *[conn_id] * 4)

    @classmethod
    def get_connection_from_secrets(cls, conn_id: str) -> Any:
        return cls.get(conn_id)

    @classmethod
    def from_json(cls, value: str, conn_id: str = "") -> Any:
        return cls.parse(conn_id, value)

    @classmethod
    def from_uri(cls, uri: str, conn_id: str = "") -> Any:
        return cls.parse(conn_id, uri)

    def get_password(self) -> str | None:
        return self.password

    def get_extra(self) -> str | None:
        return self.extra

    def set_extra(self, extra: str | Mapping[str, Any] | None) -> None:
        self.extra = json.dumps(extra) if isinstance(extra, Mapping) else extra

    def get_extra_dejson(self, nested: bool = False) -> dict[str, Any]:
        return self.extra_dejson

    async def aextra_dejson(self) -> dict[str, Any]:
        return self.extra_dejson

    def get_hook(self, *, hook_params: Mapping[str, Any] | None = None) -> BaseHook:
        from dagpod.sdk.providers import hook_class

        hook = hook_class(self.conn_type or "")
        return hook(**{hook.conn_name_attr: self.conn_id}, **(hook_params or {}))
