"""Reads enough SQL to tell code from quotes and comments: to put values in as data, and to split it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from dagpod.templating.quoting import HOLE, edited, refusal

GENERIC = "sql"
_LANGUAGES = {"postgres": "postgresql", "mysql": "mysql", "mariadb": "mysql", "sqlite": "sqlite"}


def _between(quote: str, backslash: bool = False) -> str:
    inside = rf"\\.|[^{quote}\\]" if backslash else f"[^{quote}]"
    return f"{quote}(?:{inside}|{quote}{quote})*{quote}?"


_SINGLE, _DOUBLE = _between("'"), _between('"')
_SINGLE_ESCAPED, _DOUBLE_ESCAPED = _between("'", backslash=True), _between('"', backslash=True)
_BLOCK_COMMENT = r"/\*.*?(?:\*/|\Z)"
_SYNTAX = {
    "postgresql": {
        "comment": r"--[^\n\r]*",
        "nested": r"/\*",
        # A string on the next line continues this one, and keeps its escapes.
        "escaped": rf"(?<![\w$])[eE]{_SINGLE_ESCAPED}(?:[ \t]*[\n\r]\s*{_SINGLE_ESCAPED})*",
        "unicode": rf"(?<![\w$])[uU]&(?:{_SINGLE}|{_DOUBLE})",
        "quoted": f"{_SINGLE}|{_DOUBLE}",
        "dollar": r"(?<![\w$])(?P<tag>\$(?:[^\W\d]\w*)?\$).*?(?:(?P=tag)|\Z)",
    },
    "mysql": {
        "comment": rf"(?:#|--(?=\s|\Z))[^\n]*|(?!/\*M?!){_BLOCK_COMMENT}",
        "escaped": f"{_SINGLE_ESCAPED}|{_DOUBLE_ESCAPED}",
        "quoted": _between("`"),
    },
    "sqlite": {
        "comment": rf"--[^\n]*|{_BLOCK_COMMENT}",
        "quoted": "|".join(map(_between, "'\"`")),
        "bracketed": r"\[[^\]]*\]?",
    },
    GENERIC: {
        "comment": rf"--[^\n]*|{_BLOCK_COMMENT}",
        "unknown": "|".join(_between(quote, True) for quote in "'\"`") + r"|\$\$.*?(?:\$\$|\Z)",
    },
}
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_NAME = re.compile(r"\w+(\.\w+)*")
_SORT_KEYS = r"\bby\s+([\w.\0]+(\s+(asc|desc|\0))?\s*,\s*)*"
_BEFORE_A_DIRECTION = re.compile(rf"(?i){_SORT_KEYS}[\w.\0?]+\s+\Z")
_BEFORE_A_NAME = re.compile(
    r"(?i)\b((?<!distinct )from|join|into|update|table|view|schema|exists|truncate)\s+\Z"
    rf"|{_SORT_KEYS}\Z"
)
_BEFORE_A_CONDITION = re.compile(r"(?i)\b(where|having|on|when|and|or|not)\b[\s(]*\Z")
_COMPARISON = re.compile(r"(?i)\s*([=<>]|!=|(is|in|not|like|ilike|between)\b)")
_BEFORE_A_BODY = re.compile(r"(?i)\b(do(\s+language\s+\w+)?|as)\s*\Z")
_HAS_A_BODY = re.compile(r"(?is)\s*create\b[^(]*?\b(trigger|procedure|function|event)\b")
_NESTING = re.compile(
    r"(?i)\bend\s+(?:if|loop|while|repeat)\b|\b(begin|case)\b|\b(end)\b(?:\s+case\b)?|([;()])"
)


class Span(NamedTuple):
    kind: str
    start: int
    end: int


def language_of(conn_type: str | None) -> str:
    return _LANGUAGES.get(conn_type or "", GENERIC)


@cache
def _pattern(language: str) -> re.Pattern[str]:
    return re.compile("|".join(f"(?P<{kind}>{rule})" for kind, rule in _SYNTAX[language].items()), re.S)


def spans(source: str, language: str) -> Iterator[Span]:
    """The whole source, cut into `code` and the kinds of `_SYNTAX`."""
    position = 0
    while found := _pattern(language).search(source, position):
        yield Span("code", position, found.start())
        if found.lastgroup == "nested":
            position = _end_of_nested_comment(source, found.start())
            yield Span("comment", found.start(), position)
        else:
            position = found.end()
            yield Span(found.lastgroup or "", found.start(), position)
    yield Span("code", position, len(source))


def _end_of_nested_comment(source: str, start: int) -> int:
    depth = 0
    for mark in re.compile(r"/\*|\*/").finditer(source, start):
        depth += 1 if mark[0] == "/*" else -1
        if depth == 0:
            return mark.end()
    return len(source)


def code_of(source: str, language: str) -> str:
    """The source at its own length, with comments blanked and quotes filled with `?`."""
    return "".join(
        source[start:end] if kind == "code" else (" " if kind == "comment" else "?") * (end - start)
        for kind, start, end in spans(source, language)
    )


def statements(source: str, language: str) -> list[str]:
    """Splits at each `;`, except inside parentheses or the `BEGIN … END` of a trigger or routine."""
    code = code_of(source, language)
    ends, depth = [-1], 0
    for mark in _NESTING.finditer(code):
        opens, closes, sign = mark.groups()
        if sign == ";" and depth <= 0:
            ends.append(mark.start())
            depth = 0
        elif sign in ("(", ")") or ((opens or closes) and _HAS_A_BODY.match(code, ends[-1] + 1)):
            depth += 1 if opens or sign == "(" else -1
    bounds = zip(ends, [*ends[1:], len(code)], strict=True)
    return [source[start + 1 : end].strip() for start, end in bounds if code[start + 1 : end].strip()]


def fill(source: str, values: list[str], language: str) -> str:
    return _fill(source, iter(values), language)


def _fill(source: str, values: Iterator[str], language: str) -> str:
    code, edits = code_of(source, language), []
    for kind, start, end in spans(source, language):
        text = source[start:end]
        if HOLE not in text:
            continue
        if kind == "code":
            for hole in re.compile(HOLE).finditer(source, start, end):
                before = code[max(hole.start() - 100, 0) : hole.start()]
                following = code[hole.end() : hole.end() + 100]
                edits.append((*hole.span(), _bare(next(values), before, following, language)))
        elif kind == "dollar":
            is_code = bool(_BEFORE_A_BODY.search(code[max(start - 100, 0) : start]))
            edits.append((start, end, _dollar_quoted(text, values, is_code)))
        else:
            edits.append((start, end, _quoted(kind, text, values)))
    return edited(source, edits)


def _bare(value: str, before: str, following: str, language: str) -> str:
    """Outside quotes a value is a number or a string, or a name where only a name can stand."""
    after = following[:1]
    in_a_name = re.match(r"[\w.]", before[-1:]) or re.match(r"[\w.]", after)
    if _NUMBER.fullmatch(value):
        return f" {value}" if value[0] == "-" and before[-1:] in ("-", HOLE) else value
    if not in_a_name and (before[-1:] == HOLE or after == HOLE):
        raise refusal("right beside another outside SQL quotes")
    if in_a_name or (_BEFORE_A_NAME.search(before) and _NAME.fullmatch(value)):
        if not _NAME.fullmatch(value):
            raise refusal("in an SQL name unless it is letters, digits and `_`", "quote the name, or ")
        return value
    if value.lower() in ("asc", "desc") and _BEFORE_A_DIRECTION.search(before):
        return value
    if _NAME.fullmatch(value) and _BEFORE_A_CONDITION.search(before) and _COMPARISON.match(following):
        # As a string, a column's name would make the condition hold for every row or for none.
        raise refusal("where it could be a column or a string", "put the quotes of either around it, or ")
    kind = {"mysql": "escaped", GENERIC: "unknown"}.get(language, "quoted")
    # Spaces keep it from merging with a prefix or a string next to it.
    return (
        " " * (before[-1:] in ("?", "&")) + _quoted(kind, f"'{HOLE}'", iter([value])) + " " * (after == "?")
    )


def _quoted(kind: str, text: str, values: Iterator[str]) -> str:
    quote = next(character for character in text if character in "'\"`[$-/#")
    tripled = text.startswith(quote * 3)

    def escape(hole: re.Match[str]) -> str:
        value, backslashes = next(values), hole[1]
        if kind == "comment":
            return backslashes + re.sub(r"[^\w .,:@-]", "?", value) + " "
        if kind == "bracketed" and "]" in value:
            raise refusal("in a [name] when it holds `]`")
        if kind == "unknown" and (
            re.search(r"\\|\$\$", value) or ((quote != "'" or tripled) and quote in value)
        ):
            raise refusal(
                "in the quotes of this database when it holds a backslash or a quote", "bind it, or "
            )
        if kind in ("escaped", "unicode", "unknown"):
            # The author's last backslash would take the first character of the value.
            backslashes += "\\" * (len(backslashes) % 2)
            value = value.replace("\\", "\\\\")
        return backslashes + (value if quote == "[" else value.replace(quote, quote * 2))

    return re.sub(rf"(\\*){HOLE}", escape, text)


def _dollar_quoted(text: str, values: Iterator[str], is_code: bool) -> str:
    """Nothing is escaped between dollar quotes, so they get a tag that the text does not hold."""
    tag = text[: text.index("$", 1) + 1]
    body = text[len(tag) :].removesuffix(tag)
    body = _fill(body, values, "postgresql") if is_code else re.sub(HOLE, lambda _: next(values), body)
    while tag in body + tag[:-1]:
        tag = f"{tag[:-1]}q$"
    return tag + body + tag
