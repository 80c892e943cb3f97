"""Sets of map indexes: the bits of an integer in memory, ranges like `0-4,7` in status."""

import base64
import re
import zlib
from collections.abc import Iterator

FAN_OUT = 100_000
"""The most instances that a task can have."""
_PACKED = "z:"
_LONGEST_RANGES = 1024


def _ranges(bits: int) -> Iterator[tuple[int, int]]:
    return (run.span() for run in re.finditer("1+", f"{bits:b}"[::-1]))


def members(bits: int) -> Iterator[int]:
    """The indexes in the set, in rising order."""
    return (index for start, end in _ranges(bits) for index in range(start, end))


def format_indexes(bits: int) -> str:
    """Ranges, or a compressed bitmap for a set so scattered that its ranges would swell the status."""
    if (bits & ~(bits << 1)).bit_count() > _LONGEST_RANGES:
        packed = zlib.compress(bits.to_bytes(bits.bit_length() // 8 + 1, "little"))
        return _PACKED + base64.b64encode(packed).decode()
    return ",".join(str(start) if end == start + 1 else f"{start}-{end - 1}" for start, end in _ranges(bits))


def parse_indexes(value: int | str) -> int:
    if isinstance(value, int):
        return value
    if value.startswith(_PACKED):
        packed = base64.b64decode(value.removeprefix(_PACKED))
        return int.from_bytes(zlib.decompressobj().decompress(packed, FAN_OUT // 8 + 1), "little")
    bits = 0
    for part in filter(None, value.replace(" ", "").split(",")):
        match = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", part)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (1, 0)
        if not first <= last < FAN_OUT:
            raise ValueError(f"{part!r} is not an index or a rising range below {FAN_OUT}, like 3 or 0-4")
        bits |= (1 << last + 1) - (1 << first)
    return bits
