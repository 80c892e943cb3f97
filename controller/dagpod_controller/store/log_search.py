"""Finds text in a log, a bounded stretch at a time."""

import asyncio
from collections.abc import Iterator

from dagpod_controller.api import limits
from dagpod_controller.api.base import Model
from dagpod_controller.store.attempts import AttemptStore

_STRETCH = 8 * limits.MIB
_MOST_MATCHES = 200
_CONTEXT = 300


class LogMatch(Model):
    offset: int
    """Where `line` starts in the log."""
    line: str
    """Of a long line, the part around the match."""


class LogSearch(Model):
    matches: list[LogMatch]
    next: int | None = None
    """Where to go on. Absent: the end of the log was reached."""


def _lines_with(needle: bytes, data: bytes, begin: int) -> Iterator[tuple[int, int]]:
    haystack = data.lower()
    while 0 <= (found := haystack.find(needle, begin)) < _STRETCH:
        earliest, latest = max(found - _CONTEXT, 0), min(found + len(needle) + _CONTEXT, len(data))
        newline = data.find(b"\n", found + len(needle), latest)
        begin = latest if newline < 0 else newline
        yield max(data.rfind(b"\n", earliest, found) + 1, earliest), begin


async def search_log(attempt: AttemptStore, text: str, start: int) -> LogSearch:
    """`text` is literal. The case of ASCII letters is ignored."""
    needle = text.encode().lower()
    origin = max(start - _CONTEXT, 0)
    data = await attempt.read_log(origin, origin + _STRETCH + len(needle) + _CONTEXT)

    def search() -> LogSearch:
        matches = []
        end = 0
        for first, end in _lines_with(needle, data, start - origin):
            matches.append(LogMatch(offset=origin + first, line=data[first:end].decode(errors="replace")))
            if len(matches) == _MOST_MATCHES:
                return LogSearch(matches=matches, next=origin + end)
        return LogSearch(matches=matches, next=origin + max(end, _STRETCH) if len(data) > _STRETCH else None)

    return await asyncio.to_thread(search)
