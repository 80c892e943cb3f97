"""Renders templates in a task's context."""

from __future__ import annotations

import json
from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from jinja2 import FileSystemLoader, Template, TemplateSyntaxError, Undefined

from dagpod.errors import TaskError, TemplateError
from dagpod.templating import fields
from dagpod.templating.environment import NativeTaskEnvironment, TaskEnvironment

if TYPE_CHECKING:
    from dagpod.attempt import Attempt
    from dagpod.templating.fields import Path


class Renderer:
    """Renders text in one context. With a `language`, the values that the run supplies are quoted for it."""

    def __init__(
        self,
        context: Mapping[str, Any],
        *,
        native: bool = False,
        macros: Mapping[str, Any] | None = None,
        filters: Mapping[str, Callable[..., Any]] | None = None,
        searchpath: Sequence[str] = (),
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self._context = context
        self._native = native
        self._macros = macros or {}
        self._filters = filters or {}
        self._options = {"loader": FileSystemLoader(searchpath), **(options or {})}

    @cached_property
    def environment(self) -> TaskEnvironment:
        return self._equip(NativeTaskEnvironment(**self._options)) if self._native else self._for_text

    def text(self, source: str, language: str | None = None) -> str:
        if not self._options.keys() - {"loader", "undefined"} and not fields.is_template(source):
            return source
        return self._render(lambda environment: environment.from_string(source), language)

    def file(self, name: str, language: str | None = None) -> str:
        return self._render(lambda environment: environment.get_template(name), language)

    def value(self, source: str) -> Any:
        """Text, or with native templates whatever the template stands for."""
        if not self._native or not source:
            return self.text(source)
        value = _evaluate(self.environment.from_string(source), self._context)
        if isinstance(value, Undefined):
            str(value)  # Fails as it does inside text.
        return value

    def nested(self, value: Any) -> Any:
        return fields.map_texts(value, self.value)

    @cached_property
    def _for_text(self) -> TaskEnvironment:
        return self._equip(TaskEnvironment(**self._options))

    def _equip(self, environment: TaskEnvironment) -> TaskEnvironment:
        environment.globals.update(self._macros)
        environment.filters.update(self._filters)
        return environment

    def _render(self, load: Callable[[TaskEnvironment], Template], language: str | None) -> str:
        if language is None:
            return str(_evaluate(load(self._for_text), self._context))
        from dagpod.templating import quoting, tracking

        environment = tracking.TrackingEnvironment(**self._options)
        self._equip(environment)
        environment.track_filters(trusted=quoting.ESCAPING_FILTERS.get(language, ()))
        output = _evaluate(load(environment), environment.view(self._context))
        return quoting.join(environment.pieces(output), language)


def render_task(attempt: Attempt, task: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The task with its templates rendered, and by name the fields that this changed."""
    native = attempt.assignment["dag"]["nativeTemplates"]
    renderer = Renderer(attempt.context, native=native)
    changed = {}
    for path, source, language in fields.pending(task, native):
        try:
            if language == fields.VALUE:
                value = renderer.value(source)
            elif language == fields.OBJECT:
                value = _as_object(Renderer(attempt.context, native=True).value(source))
            else:
                value = renderer.text(source, _language(task, path, language))
        except TaskError as error:
            raise TemplateError(f"{fields.name_of(path)}: {error}", reason=error.reason) from None
        except Exception as error:
            line = f"line {error.lineno}: " if isinstance(error, TemplateSyntaxError) else ""
            raise TemplateError(f"{fields.name_of(path)}: {line}{type(error).__name__}: {error}") from None
        task = fields.replaced(task, path, value)
        changed[fields.name_of(path)] = value
    if "confFrom" in task.get("triggerDag", ()):
        order = dict(task["triggerDag"])
        order["conf"] = order.pop("confFrom") | order.get("conf", {})
        task = task | {"triggerDag": order}
    return task, changed


def _as_object(value: object) -> dict[str, Any]:
    found = json.loads(value) if value and isinstance(value, str) else value
    if found not in (None, "") and not isinstance(found, Mapping):
        raise TaskError(f"it must give an object, and gave a value of type {type(found).__name__}")
    return dict(found) if isinstance(found, Mapping) else {}


def _language(task: Any, path: Path, language: str) -> str | None:
    if language != fields.SQL:
        return None if language == fields.TEXT else language
    from dagpod.connections import Connection
    from dagpod.templating.sql import language_of

    return language_of(Connection.get(task.get("sensor", task)["sql"]["connection"]).conn_type)


def _evaluate(template: Template, context: Mapping[str, Any]) -> Any:
    # `Template.render` would copy the context, and so make every one of its values.
    names: Any = ChainMap({}, context, template.globals)  # type: ignore[arg-type]
    return template.environment.concat(template.root_render_func(template.new_context(names, shared=True)))
