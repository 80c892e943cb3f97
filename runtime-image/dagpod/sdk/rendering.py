"""Renders an operator's template fields, and puts other tasks' results in their places."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from dagpod.compat import configuration
from dagpod.errors import TaskError, TemplateError
from dagpod.sdk.values import listed
from dagpod.sdk.xcom_arg import Reference
from dagpod.templating.fields import is_template

if TYPE_CHECKING:
    from dagpod.sdk.dags import DAG
    from dagpod.sdk.operator import BaseOperator
    from dagpod.templating import render

_LANGUAGE_OF_FIELD = {
    "bash_command": "shell",
    "sql": "sql",
    "endpoint": "url",
    "html_content": "html",
    **dict.fromkeys(("to", "cc", "bcc"), "address"),
}
_LANGUAGE_OF_RENDERER = {"bash": "shell", "sql": "sql", "postgresql": "postgresql", "mysql": "mysql"}
_AIRFLOW_HOMES = ("/opt/airflow/", "/usr/local/airflow/", "/home/airflow/gcs/")


@dataclass
class LiteralValue:
    value: Any


def literal(value: Any) -> Any:
    """Keeps a value in a template field from being rendered, or read as the name of a file."""
    return LiteralValue(value)


def search_path(dag: DAG) -> list[str]:
    """Where template files are. A path below one of Airflow's usual homes also means the project's own."""
    folders = [dag.folder]
    for folder in map(os.fspath, dag.template_searchpath):
        below_home = next((folder[len(home) :] for home in _AIRFLOW_HOMES if folder.startswith(home)), folder)
        folders += [folder, os.path.join(configuration.AIRFLOW_HOME, below_home)]
    return folders


def language_of(owner: object, field: str) -> str | None:
    """What values from a run are quoted for in this field."""
    renderer = getattr(owner, "template_fields_renderers", {}).get(field, "")
    return _LANGUAGE_OF_FIELD.get(field) or _LANGUAGE_OF_RENDERER.get(renderer)


def template_file(operator: BaseOperator, name: str) -> str | None:
    paths = (os.path.join(folder, name.lstrip("/")) for folder in search_path(operator.dag))
    return next((path for path in paths if os.path.isfile(path)), None)


def texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple | set):
        for part in value.values() if isinstance(value, Mapping) else value:
            yield from texts_in(part)


class Renderer:
    def __init__(
        self,
        operator: BaseOperator,
        context: Mapping[str, Any],
        extensions: Collection[str] | None = None,
        data: Iterable[object] = (),
    ) -> None:
        """`data` are values that stay as they are wherever they turn up, such as a mapped task's items."""
        self._operator = operator
        self._dag = operator.owning_dag or context["dag"]
        self._context = context
        self._extensions = tuple(listed(operator.template_ext if extensions is None else extensions))
        self._finished = {id(value): value for value in data}
        native = operator.render_template_as_native_obj
        self._native = self._dag.render_template_as_native_obj if native is None else native

    @cached_property
    def _jinja(self) -> render.Renderer:
        from dagpod.sdk.plugins import add_plugin_macros
        from dagpod.templating import render

        add_plugin_macros()
        dag = self._dag
        undefined = {"undefined": dag.template_undefined} if dag.template_undefined else {}
        return render.Renderer(
            self._context,
            native=self._native,
            macros=dag.user_defined_macros,
            filters=dag.user_defined_filters,
            searchpath=search_path(dag),
            options={**undefined, **(dag.jinja_environment_kwargs or {})},
        )

    @property
    def environment(self) -> Any:
        return self._jinja.environment

    def fields(self, owner: object, names: Iterable[str] | None = None) -> dict[str, Any]:
        """Renders the fields in place, and returns those that changed."""
        changed = {}
        for name in listed(getattr(owner, "template_fields", ()) if names is None else names):
            if not hasattr(owner, name):
                raise TemplateError(
                    f"{type(owner).__name__} has no attribute for its template field {name!r}"
                )
            before = getattr(owner, name)
            try:
                after = self.value(before, language_of(owner, name))
            except TaskError:
                raise
            except Exception as error:
                if type(error).__module__.startswith("jinja2"):
                    raise TemplateError(f"{name}: {type(error).__name__}: {error}") from None
                raise
            if after is not before:
                setattr(owner, name, after)
                changed[name] = after
        return changed

    def value(self, value: Any, language: str | None = None) -> Any:
        """`value` itself where there is nothing to render in it."""
        if id(value) in self._finished:
            return value
        if isinstance(value, str):
            return self._text(value, language)
        if isinstance(value, Reference):
            return self._finish(value.resolve(self._context))
        if isinstance(value, LiteralValue):
            return self._finish(value.value)
        if isinstance(value, dict):
            parts = {key: self.value(part, language) for key, part in value.items()}
            return value if all(parts[key] is value[key] for key in parts) else parts
        if isinstance(value, list | tuple | set):
            items = [self.value(part, language) for part in value]
            same = all(after is before for after, before in zip(items, value, strict=True))
            return value if same else getattr(type(value), "_make", type(value))(items)
        self._nested(value)
        return value

    def _nested(self, value: object) -> None:
        """Renders an object's own template fields, through the operator, which may know more kinds."""
        if value is None or isinstance(value, type | int | float):
            return
        self._finish(value)
        self._operator._render_nested_template_fields(value, self._context, None, set())

    def _finish(self, value: Any) -> Any:
        self._finished[id(value)] = value
        return value

    def _text(self, text: str, language: str | None) -> Any:
        # A command that merely ends in a script's name is a command.
        if text.endswith(self._extensions) and (language != "shell" or template_file(self._operator, text)):
            return self._jinja.file(text, self._dialect(language))
        if not (is_template(text) or self._native or self._dag.jinja_environment_kwargs):
            return text
        return self._jinja.text(text, self._dialect(language)) if language else self._jinja.value(text)

    def _dialect(self, language: str | None) -> str | None:
        conn_id = getattr(self._operator, "conn_id", None)
        if language != "sql" or not isinstance(conn_id, str):
            return language
        from dagpod.sdk.settings import Connection
        from dagpod.templating import sql

        return sql.language_of(Connection.get(self.value(conn_id)).conn_type)
