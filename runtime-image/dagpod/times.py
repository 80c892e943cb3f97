"""Times and durations, as the controller writes them."""

from __future__ import annotations

import re
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from datetime import datetime

    from pendulum import DateTime

_UNIT_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def seconds(duration: str | float) -> float:
    """Reads `1h30m`, or a number of seconds."""
    if not isinstance(duration, str):
        return duration
    return sum(
        float(count) * _UNIT_SECONDS[unit] for count, unit in re.findall(r"([\d.]+) *(ms|\w)", duration)
    )


def parse(text: str) -> datetime:
    """A time in UTC. It costs far less to import than a `moment`."""
    from datetime import datetime, timezone

    return datetime.fromisoformat(text.replace("Z", "+00:00")).astimezone(timezone.utc)


def moment(text: str | None) -> DateTime | None:
    """A time of the kind that Airflow hands to tasks."""
    if text is None:
        return None
    import pendulum

    return pendulum.instance(parse(text)).in_timezone(pendulum.UTC)


def now() -> str:
    whole, microseconds = divmod(time.time_ns() // 1000, 1_000_000)
    return f"{time.strftime('%Y-%m-%dT%H:%M:%S', time.gmtime(whole))}.{microseconds:06}Z"
