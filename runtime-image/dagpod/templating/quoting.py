"""Joins a template's output so that the pieces which a run supplied are data in the output's language."""

from __future__ import annotations

import glob
import html
import re
from collections.abc import Callable, Iterable
from urllib.parse import quote

from dagpod.errors import TemplateError
from dagpod.templating.supplied import Piece

ESCAPING_FILTERS = {"html": ("e", "escape", "forceescape"), "url": ("urlencode",)}
"""Filters with which an author has done the quoting already."""
HOLE = "\0"
"""Stands for a supplied value in a script while it is scanned. No script can hold one of its own."""


def join(pieces: list[Piece], language: str) -> str:
    if not any(supplied for _, supplied in pieces):
        return "".join(text for text, _ in pieces)
    if language in _ESCAPES:
        return "".join(_ESCAPES[language](text) if supplied else text for text, supplied in pieces)
    if any(HOLE in text for text, _ in pieces):
        raise TemplateError("a value holds a NUL character, which neither a shell nor SQL can take")
    source = "".join(HOLE if supplied else text for text, supplied in pieces)
    values = [text for text, supplied in pieces if supplied]
    if source.strip() == HOLE and len(values[0].split()) > 1:
        raise refusal("when it is the whole script or query")
    if language == "shell":
        from dagpod.templating import shell

        return shell.fill(source, values)
    from dagpod.templating import sql

    return sql.fill(source, values, language)


def refusal(place: str, advice: str = "") -> TemplateError:
    """Leaves the value out, since it may be long or secret."""
    return TemplateError(
        f"a value from the run cannot be kept as data {place}: {advice}add `| safe` if you trust it"
    )


def edited(source: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """The source with each `(start, end, text)` put in place."""
    parts, position = [], 0
    for start, end, text in sorted(edits):
        parts += [source[position:start], text]
        position = end
    return "".join([*parts, source[position:]])


def _url(text: str) -> str:
    if text in (".", ".."):
        raise refusal("in a URL when it is `.` or `..`")
    return quote(text, safe="", errors="surrogateescape")


def _address(text: str) -> str:
    if re.search(r'[,;:<>"]|=\?', text) or not text.isprintable():
        raise refusal("in a mail address when it holds more than one plain address")
    return text


_ESCAPES: dict[str, Callable[[str], str]] = {
    "url": _url,
    "html": html.escape,
    "glob": glob.escape,
    "address": _address,
}
