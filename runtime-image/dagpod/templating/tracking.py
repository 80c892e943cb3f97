"""A Jinja environment that follows the values which a run supplies through a template.

Whatever a filter, function or operator makes of a supplied value is supplied too. Concatenation, `join`,
macros and blocks keep the author's text and the run's apart, so `IN ('{{ names | join("', '") }}')` quotes
each name and leaves the commas alone. In the output a token stands for each supplied piece, until `pieces`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import wraps
from numbers import Number
from typing import Any

from jinja2 import nodes, pass_environment
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import BlockReference, LoopContext, Macro
from jinja2.runtime import Context as JinjaContext
from jinja2.visitor import NodeTransformer

from dagpod.templating.environment import TaskEnvironment
from dagpod.templating.supplied import Ledger, Piece, assemble, pieces_of

# Unicode reserves these two characters for a program's own use.
_TOKEN = re.compile("\ufdd0([0-9]+)\ufdd1")


def _filtered(node: nodes.Expr | None, name: str, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(node, f"_{name}", list(arguments), [], None, None)


def _depth(target: nodes.Node) -> int:
    """How many levels of a value an assignment to `target` takes apart."""
    return 1 + max(map(_depth, target.items), default=0) if isinstance(target, nodes.Tuple) else 0


class _Rewriter(NodeTransformer):
    """Sends through filters the operations that Jinja's sandbox has no hook for."""

    def visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        node = self.generic_visit(node)
        if isinstance(node, nodes.Concat):
            return _filtered(nodes.List(node.nodes), "concat")
        if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
            bounds = (node.arg.start, node.arg.stop, node.arg.step)
            return _filtered(node.node, "slice", *(bound or nodes.Const(None) for bound in bounds))
        if isinstance(node, nodes.For):
            node.iter = _filtered(node.iter, "unpack", nodes.Const(1 + _depth(node.target)))  # type: ignore[arg-type]
        elif isinstance(node, nodes.Assign):
            node.node = _filtered(node.node, "unpack", nodes.Const(_depth(node.target)))  # type: ignore[arg-type]
        elif isinstance(node, nodes.With):
            depths = (nodes.Const(_depth(target)) for target in node.targets)
            node.values = [_filtered(value, "unpack", next(depths)) for value in node.values]
        elif isinstance(node, nodes.AssignBlock):
            node.filter = self._on_captured(node.filter)
        elif isinstance(node, nodes.FilterBlock):
            node.filter = _filtered(self._on_captured(node.filter), "output")
        elif isinstance(node, nodes.CallBlock):
            node.call.kwargs.append(nodes.Keyword("_as_output", nodes.Const(True)))
        return node

    def _on_captured(self, chain: nodes.Filter | None) -> nodes.Filter:
        """The filters of a block, applied to its text with the tokens read back."""
        if chain is None:
            return _filtered(None, "captured")
        chain.node = self._on_captured(chain.node)  # type: ignore[arg-type]
        return chain


class _Generator(CodeGenerator):
    def visit_Template(self, node: nodes.Template, frame: Frame | None = None) -> None:
        _Rewriter().visit(node)
        node.set_lineno(1).set_environment(self.environment)
        super().visit_Template(node, frame)


class _View(Mapping[str, Any]):
    """A context in which what the run supplied is marked."""

    def __init__(self, context: Mapping[str, Any], ledger: Ledger) -> None:
        self._context = context
        self._ledger = ledger

    def __getitem__(self, name: str) -> Any:
        value = self._context[name]
        if name in getattr(self._context, "supplied", ()):
            return self._ledger.mark(value)
        if name == "params" and (conf := getattr(self._context.get("dag_run"), "conf", None)):
            return {**value, **self._ledger.mark({key: value[key] for key in conf if key in value})}
        return value

    def __contains__(self, name: object) -> bool:
        return name in self._context

    def __iter__(self) -> Iterator[str]:
        return iter(self._context)

    def __len__(self) -> int:
        return len(self._context)


class TrackingEnvironment(TaskEnvironment):
    code_generator_class = _Generator
    intercepted_binops = frozenset(("+", "*", "%"))

    def __init__(self, **options: Any) -> None:
        self._ledger = Ledger()
        self._emitted: list[str] = []
        self._shown: Callable[[Any], Any] = options.pop("finalize", None) or (lambda value: value)
        # A filter that takes the environment is never applied to the template's own text.
        super().__init__(
            **options, finalize=pass_environment(lambda _, value: self._output(self._shown(value)))
        )

    def track_filters(self, trusted: Container[str]) -> None:
        """Call it once all filters are in place. What `safe` and the `trusted` ones give is not quoted."""
        for name, function in self.filters.items():
            if name != "safe" and name not in trusted:
                self.filters[name] = self._tracked(function)
        self.filters.update(
            join=self._join,
            _concat=self._join,
            _slice=lambda value, *bounds: self._part(value, value[slice(*bounds)]),
            _unpack=self._unpack,
            _captured=lambda text: assemble(self.pieces(text)),
            _output=self._output,
        )

    def view(self, context: Mapping[str, Any]) -> Mapping[str, Any]:
        return _View(context, self._ledger)

    def pieces(self, output: str) -> list[Piece]:
        parts = _TOKEN.split(output)
        return [
            (self._emitted[int(part)], True) if index % 2 else (part, False)
            for index, part in enumerate(parts)
            if part
        ]

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self._part(obj, super().getattr(obj, attribute), attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        return self._part(obj, super().getitem(obj, argument), argument)

    def call(self, context: JinjaContext, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        as_output = kwargs.pop("_as_output", False)
        if isinstance(function, LoopContext):
            args = tuple(self._unpack(argument, 1) for argument in args)
        result = super().call(context, function, *args, **kwargs)
        if isinstance(function, (Macro, BlockReference, LoopContext)):
            return result if as_output else assemble(self.pieces(result))
        owner = getattr(function, "__self__", None)
        if function is dict or (type(owner) in (dict, list, set) and not self._ledger.is_marked(function)):
            # These only move their elements about.
            return result
        if isinstance(owner, str) and getattr(function, "__name__", "") == "join":
            return (
                self._join(args[0], owner) if not isinstance(args[0], Iterator) else self._ledger.mark(result)
            )
        passed = [value for name, value in kwargs.items() if name not in ("_loop_vars", "_block_vars")]
        result = self._derived(result, [function, *args, *passed])
        return self._output(result) if as_output else result

    def call_binop(self, context: JinjaContext, operator: str, left: Any, right: Any) -> Any:
        result = super().call_binop(context, operator, left, right)
        if not isinstance(result, (str, bytes)):
            return result
        if operator == "+" and isinstance(result, str) and not hasattr(result, "__html__"):
            return self._join([left, right])
        return self._derived(result, [left, right])

    def _tracked(self, function: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(function)
        def tracked(*args: Any, **kwargs: Any) -> Any:
            return self._derived(function(*args, **kwargs), [*args, *kwargs.values()])

        return tracked

    def _derived(self, result: Any, inputs: list[Any]) -> Any:
        """An input that comes back as it is, like a default, stays what it was."""
        if any(result is value for value in inputs) or not any(map(self._ledger.holds, inputs)):
            return result
        return result if type(result).__name__ == "Namespace" else self._ledger.mark(result)

    def _part(self, whole: Any, part: Any, name: object = None) -> Any:
        if self._ledger.is_marked(whole) or name in getattr(type(whole), "supplied_attributes", ()):
            return self._ledger.mark(part)
        return part

    def _unpack(self, value: Any, depth: int) -> Any:
        if not depth or not (self._ledger.is_marked(value) or (depth > 1 and self._ledger.holds(value))):
            return value
        return [self._unpack(self._part(value, item), depth - 1) for item in value]

    def _pieces(self, value: object) -> Iterable[Piece]:
        # After a minus sign in SQL, even a number could start a comment.
        negative = isinstance(value, Number) and str(value).startswith("-")
        return pieces_of(value, negative or self._ledger.holds(value))

    def _join(self, value: Any, d: str = "", attribute: str | int | None = None) -> str:
        """Jinja's `join`, whose names its parameters have."""
        pieces: list[Piece] = []
        for index, item in enumerate(self._unpack(value, 1)):
            for step in () if attribute is None else str(attribute).split("."):
                item = self.getitem(item, int(step) if step.isdigit() else step)
            pieces += [*(self._pieces(d) if index else ()), *self._pieces(item)]
        return assemble(pieces)

    def _output(self, value: object) -> str:
        output = []
        for text, supplied in self._pieces(value):
            output.append(f"\ufdd0{len(self._emitted)}\ufdd1" if supplied else text)
            self._emitted += [text] * supplied
        return "".join(output)
