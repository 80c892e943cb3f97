"""Text that remembers which of its parts came from a run's `conf` or XComs, and not from the Dag's author."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MappingView
from datetime import date, time, timedelta
from numbers import Number
from typing import Any

from jinja2 import Undefined
from jinja2.utils import Namespace

Piece = tuple[str, bool]
"""Some text, and whether the run supplied it."""

_COLLECTIONS = (list, tuple, set, frozenset)
_INERT = (type(None), Number, timedelta, Undefined)
_NO_TEXT = (date, time)


class Supplied(str):
    """A string of which the run supplied all, or else the `parts` that say so."""

    parts: tuple[Piece, ...] = ()

    def __iter__(self) -> Iterator[str]:
        """A run can send text where its template expects a list."""
        return map(Supplied, super().__iter__())


def pieces_of(value: object, supplied: bool = False) -> Iterable[Piece]:
    if isinstance(value, Supplied) and value.parts:
        return value.parts
    return [(str(value), supplied or isinstance(value, Supplied))]


def assemble(pieces: Iterable[Piece]) -> str:
    parts = tuple(pieces)
    text = "".join(text for text, _ in parts)
    if not any(supplied for _, supplied in parts):
        return text
    marked = Supplied(text)
    marked.parts = parts
    return marked


class Ledger:
    """Knows which values are supplied. Strings carry that themselves; other objects are listed here."""

    def __init__(self) -> None:
        self._objects: dict[int, object] = {}

    def mark(self, value: Any) -> Any:
        """The value, or an equal one, with all the text in it supplied."""
        if isinstance(value, (Supplied, *_INERT)):
            return value
        if isinstance(value, str):
            return Supplied(value)
        if type(value) in _COLLECTIONS:
            return type(value)(map(self.mark, value))
        if type(value) is dict:
            return {self.mark(key): self.mark(item) for key, item in value.items()}
        if isinstance(value, Iterator) and not hasattr(value, "cycle"):
            return [self.mark(item) for item in value]
        if not isinstance(value, _NO_TEXT):
            self._objects[id(value)] = value
        return value

    def is_marked(self, value: object) -> bool:
        """Whether all that can be taken out of the value is supplied."""
        return isinstance(value, Supplied) or id(value) in self._objects

    def holds(self, value: Any) -> bool:
        """Whether any supplied text is in the value."""
        if self.is_marked(value):
            return True
        if isinstance(value, Namespace):
            value = value._Namespace__attrs
        if isinstance(value, dict):
            value = value.items()
        if isinstance(value, (*_COLLECTIONS, MappingView)):
            return any(map(self.holds, value))  # type: ignore[arg-type]
        return hasattr(type(value), "supplied_attributes")
