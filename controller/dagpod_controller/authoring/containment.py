"""Tells from a file's syntax that importing it can have changed nothing but its own objects.

Such a file only declares DAGs: outside the bodies of its tasks it uses the SDK, dates, and Python's plain
values. The lists here say what is allowed, so whatever they do not know costs a process and never a result.
"""

import ast
import builtins
import sys
from collections.abc import Iterator
from types import ModuleType

from dagpod.compat.finder import Facade
from dagpod.sdk import decorators
from dagpod_controller.authoring.sources import Source, nodes_below, targets_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_HARMLESS_BUILTINS = _words("""
    __doc__ __name__ abs all any bool dict enumerate float int isinstance len list max min print range
    reversed round set sorted str sum tuple zip
""")
_OTHER_BUILTINS = {*vars(builtins), "__builtins__"} - _HARMLESS_BUILTINS
_HARMLESS_ATTRIBUTES = _words("""
    as_setup as_teardown bash branch concat dag_id doc_md expand expand_kwargs map output override partial
    python sensor set_downstream set_upstream short_circuit task_id virtualenv zip
    date datetime day days days_ago dedent duration isoformat month now strftime subtract timedelta timezone
    today utc utcnow year yesterday
    append copy extend format get items join keys lower replace split strip update upper values
""")
"""None of them leads from a class, a function or a module to something that can be changed."""
_DATES_AND_TEXT = ("datetime", "pendulum", "textwrap", "dagpod.compat")
_MODULES = ("dagpod", "datetime", "pendulum", "textwrap")


def is_contained(source: Source) -> bool:
    imported: dict[str, object] = {}
    for node in source.imports:
        for module, name, local in targets_of(node):
            value = getattr(sys.modules.get(module), name, None) if name else sys.modules.get(module)
            if name == "*" or imported.setdefault(local, value) is not value:
                return False
    later = {node for body in _task_bodies(source, imported) for node in nodes_below(body)}
    return all(node in later or _is_harmless(node, imported) for node in source.nodes)


def _is_harmless(node: ast.AST, imported: dict[str, object]) -> bool:
    if isinstance(node, ast.Name):
        return _is_trusted(imported[node.id]) if node.id in imported else node.id not in _OTHER_BUILTINS
    if isinstance(node, ast.Attribute):
        if not isinstance(node.ctx, ast.Load):
            return node.attr == "doc_md"
        if isinstance(node.value, ast.Name) and isinstance(owner := imported.get(node.value.id), ModuleType):
            return _is_trusted(getattr(owner, node.attr, None))
        return node.attr in _HARMLESS_ATTRIBUTES or node.attr.isupper()
    return not isinstance(node, ast.ClassDef | ast.Match)


def _is_trusted(value: object) -> bool:
    if isinstance(value, ModuleType):
        return isinstance(value, Facade) or value.__name__ in _MODULES
    home = str(getattr(value, "__module__", ""))
    return home.startswith("dagpod.sdk.") or (
        home.startswith(_DATES_AND_TEXT) and getattr(value, "__name__", "") in _HARMLESS_ATTRIBUTES
    )


def _task_bodies(source: Source, imported: dict[str, object]) -> Iterator[ast.stmt]:
    """The statements of functions that only a pod calls: those under `@task`, and `python_callable`s."""
    functions = [node for node in source.nodes if isinstance(node, ast.FunctionDef)]
    names = [node for node in source.nodes if isinstance(node, ast.Name)]
    rebound = {each.name for each in functions} | {each.id for each in names if type(each.ctx) is ast.Store}
    rebound |= {node.arg for node in source.nodes if isinstance(node, ast.arg)}
    certain = {name: value for name, value in imported.items() if name not in rebound}
    handed_over = {
        keyword.value
        for call in source.nodes
        if isinstance(call, ast.Call) and _first_name(call) in certain
        for keyword in call.keywords
        if keyword.arg == "python_callable"
    }
    used_here = {each.id for each in names if each not in handed_over}
    for function in functions:
        if function.decorator_list:
            if certain.get(_first_name(function.decorator_list[-1])) is decorators.task:
                yield from function.body
        elif function.name not in used_here:
            yield from function.body


def _first_name(node: ast.expr) -> str:
    """The `task` of `task.branch(retries=2)`."""
    node = node.func if isinstance(node, ast.Call) else node
    node = node.value if isinstance(node, ast.Attribute) else node
    return node.id if isinstance(node, ast.Name) else ""
