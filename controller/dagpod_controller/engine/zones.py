"""Time zones, and the moments when their clocks shift. Instants are whole seconds since 1970 in UTC.

The data is the `tzdata` package's and never the machine's, so the CLI and the controller always agree.
"""

import difflib
import re
from bisect import bisect_left
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
SECOND = timedelta(seconds=1)
_SAMPLE = 2 * 86_400
"""No zone has shifted twice within so many seconds."""
_SPAN = 128 * _SAMPLE


class Shift(NamedTuple):
    """A change of a zone's offset from UTC."""

    at: int
    old: int
    new: int


@cache
def _zone_names() -> dict[str, str]:
    return {name.lower(): name for name in files("tzdata").joinpath("zones").read_text().split()}


@lru_cache(maxsize=1024)
def find_zone(name: str) -> tzinfo:
    """A zone by its IANA name or alias, or a fixed offset like `+05:30`."""
    if match := re.fullmatch(r"([+-])([01][0-9]|2[0-3]):([0-5][0-9])", name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3]))
        return timezone(-offset if match[1] == "-" else offset)
    names = _zone_names()
    if (key := names.get(name.lower())) is None:
        close = difflib.get_close_matches(name[:64].lower(), names, n=1, cutoff=0.8)
        hint = f"did you mean {names[close[0]]!r}?" if close else "use a name like Europe/Berlin or UTC"
        raise ValueError(f"{name[:64]!r} is not a known time zone: {hint}")
    with files("tzdata.zoneinfo").joinpath(*key.split("/")).open("rb") as data:
        return ZoneInfo.from_file(data, key=key)


def offset_at(zone: tzinfo, instant: int) -> int:
    offset = (EPOCH + instant * SECOND).astimezone(zone).utcoffset()
    return offset // SECOND if offset else 0


def _shift_within(zone: tzinfo, start: int, end: int) -> Shift:
    old = offset_at(zone, start)
    at = start + bisect_left(range(start, end), True, key=lambda instant: offset_at(zone, instant) != old)
    return Shift(at, old, offset_at(zone, at))


@lru_cache(maxsize=8192)
def _shifts_of_span(zone: tzinfo, span: int) -> list[Shift]:
    samples = {at: offset_at(zone, at) for at in range(span * _SPAN, (span + 1) * _SPAN + 1, _SAMPLE)}
    return [_shift_within(zone, a, b) for a, b in pairwise(samples) if samples[a] != samples[b]]


def shifts(zone: tzinfo, after: int, until: int) -> list[Shift]:
    """The shifts later than `after` and no later than `until`, oldest first."""
    return [
        shift
        for span in range(after // _SPAN, until // _SPAN + 1)
        for shift in _shifts_of_span(zone, span)
        if after < shift.at <= until
    ]
