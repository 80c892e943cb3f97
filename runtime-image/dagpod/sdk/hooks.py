"""The base classes of hooks and notifiers."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from dagpod.sdk.logs import LoggingMixin
from dagpod.sdk.operator import Context
from dagpod.sdk.settings import Connection


class BaseHook(LoggingMixin):
    """A client of another system, made from a connection."""

    conn_name_attr: ClassVar[str]

    def __init__(self, logger_name: str | None = None, source: object = None) -> None:
        super().__init__()

    @classmethod
    def get_connection(cls, conn_id: str) -> Connection:
        connection: Connection = Connection.get(conn_id)
        return connection

    @classmethod
    async def aget_connection(cls, conn_id: str) -> Connection:
        return cls.get_connection(conn_id)

    @classmethod
    def get_connections(cls, conn_id: str) -> list[Connection]:
        return [cls.get_connection(conn_id)]

    @classmethod
    def get_hook(cls, conn_id: str, hook_params: Mapping[str, Any] | None = None) -> Any:
        return cls.get_connection(conn_id).get_hook(hook_params=hook_params)

    def get_conn(self) -> Any:
        raise NotImplementedError(f"{type(self).__name__} has no `get_conn` method")


class BaseNotifier(LoggingMixin):
    """A callback whose `template_fields` are rendered before `notify` is called."""

    template_fields: Sequence[str] = ()
    template_ext: Sequence[str] = ()

    def __init__(self, context: Context | None = None) -> None:
        super().__init__()

    def notify(self, context: Context) -> None:
        raise NotImplementedError(f"{type(self).__name__} has no `notify` method")

    def __call__(self, context: Context, *others: Any) -> None:
        from dagpod import attempt
        from dagpod.sdk.rendering import Renderer

        if others:
            context = attempt.current().context  # type: ignore[assignment]
        context.update({name: getattr(self, name) for name in self.template_fields})
        Renderer(context["task"], context, self.template_ext).fields(self)
        self.notify(context)
