"""A cron expression on a wall clock that never shifts. Times are whole seconds since 1970 on that clock.

croniter reads the expression and says which days of a month match. The time of day is found by bisection,
so a step costs the same however dense or sparse the expression is.
"""

import calendar
import re
from bisect import bisect_left, bisect_right
from datetime import date, datetime, timedelta
from functools import lru_cache
from itertools import takewhile

from croniter import CroniterBadDateError, croniter
from croniter.croniter import DOW_ALPHAS, M_ALPHAS

DAY = 86_400
_EPOCH = date(1970, 1, 1).toordinal()
_FIELDS = ("minute", "hour", "day of the month", "month", "day of the week", "second")
_HIGHEST = (59, 23, 31, 12, 6, 59)
_ALLOWED = ("0-59", "0-23", "1-31, L or 15W", "1-12 or JAN-DEC", "0-7, SUN-SAT, 5#2 or L5", "0-59")
_NAMES = {3: M_ALPHAS, 4: DOW_ALPHAS}
_MODEL_YEARS = {(calendar.isleap(year), date(year, 1, 1).weekday()): year for year in range(2001, 2029)}
"""There are only fourteen calendars. One year of each stands for all the others."""


def _plain_item(item: str, position: int) -> str:
    """croniter takes a range of one value, like `5-5` or `59/10`, for a full circle."""
    for name, number in _NAMES.get(position, {}).items():
        item = item.replace(name, str(number))
    if match := re.fullmatch(r"([0-9]+)(?:-([0-9]+))?(?:/0*[1-9][0-9]*)?", item):
        first, last = int(match[1]), int(match[2] or _HIGHEST[position])
        if first == last:
            return str(first)
    return item


def _checked_field(field: str, position: int) -> str:
    plain = ",".join(_plain_item(item, position) for item in field.lower().split(","))
    alone = " ".join(plain if other == position else "*" for other in range(len(_FIELDS)))
    # `R` and `H` would pick another time at each reading.
    if re.search("[rh]", plain) or not plain.isascii() or not croniter.is_valid(alone):
        raise ValueError(f"has {field!r} as its {_FIELDS[position]}: use {_ALLOWED[position]}")
    return plain


@lru_cache(maxsize=16_384)
def _matching_days(day_fields: str, model_year: int, month: int) -> tuple[int, ...]:
    eve = datetime(model_year, month, 1) - timedelta(days=1)  # noqa: DTZ001
    midnights = croniter(f"0 0 {day_fields}", eve, max_years_between_matches=1).all_next(datetime)
    try:
        return tuple(
            day.day for day in takewhile(lambda d: (d.year, d.month) == (model_year, month), midnights)
        )
    except CroniterBadDateError:
        return ()


class CronFields:
    """Raises a ValueError whose text continues a sentence that starts with the expression."""

    def __init__(self, expression: str) -> None:
        written = expression.split()
        if len(written) not in (5, 6):
            raise ValueError(
                "is not a schedule: write five cron fields like '0 9 * * MON-FRI', "
                "a preset like @daily, @once, or '@every 90m'"
            )
        fields = [_checked_field(field, position) for position, field in enumerate([*written, "0"][:6])]
        expanded = croniter.expand(" ".join(fields))[0]
        self._minutes, self._hours, self._seconds = (
            [n for n in range(_HIGHEST[position] + 1) if n in expanded[position] or "*" in expanded[position]]
            for position in (0, 1, 5)
        )
        self._months = {n for n in range(1, 13) if n in expanded[3] or "*" in expanded[3]}
        self._day_fields = " ".join(fields[2:5])
        self._times_a_day = range(len(self._hours) * len(self._minutes) * len(self._seconds))
        if not any(self._days(year, month) for year in _MODEL_YEARS.values() for month in self._months):
            raise ValueError("never fires: none of its months has such a day")

    @property
    def covers_every_hour(self) -> bool:
        return len(self._hours) == 24

    def first_from(self, wall: int) -> int:
        """The first match at or after `wall`."""
        day, time = divmod(wall, DAY)
        index = bisect_left(self._times_a_day, time, key=self._time)
        found = self._nearest_day(day + (index == len(self._times_a_day)), 1)
        return found * DAY + self._time(index if found == day else 0)

    def last_until(self, wall: int) -> int:
        """The last match at or before `wall`."""
        day, time = divmod(wall, DAY)
        index = bisect_right(self._times_a_day, time, key=self._time) - 1
        found = self._nearest_day(day - (index < 0), -1)
        return found * DAY + self._time(index if found == day else self._times_a_day[-1])

    def count(self, start: int, end: int) -> int:
        """The matches from one time to another, both included."""
        matches, day = 0, start // DAY - 1
        while (day := self._nearest_day(day + 1, 1)) <= end // DAY:
            matches += len(self._times_a_day)
            if day == start // DAY:
                matches -= bisect_left(self._times_a_day, start % DAY, key=self._time)
            if day == end // DAY:
                matches -= len(self._times_a_day) - bisect_right(self._times_a_day, end % DAY, key=self._time)
        return matches

    def _time(self, index: int) -> int:
        rest, second = divmod(index, len(self._seconds))
        hour, minute = divmod(rest, len(self._minutes))
        return self._hours[hour] * 3600 + self._minutes[minute] * 60 + self._seconds[second]

    def _days(self, year: int, month: int) -> tuple[int, ...]:
        if month not in self._months:
            return ()
        model_year = _MODEL_YEARS[calendar.isleap(year), date(year, 1, 1).weekday()]
        return _matching_days(self._day_fields, model_year, month)

    def _nearest_day(self, day: int, direction: int) -> int:
        """`day` if it matches, or else the first that does in a direction (1 or -1)."""
        start = date.fromordinal(day + _EPOCH)
        year, month = start.year, start.month
        days = self._days(year, month)
        days = (
            days[bisect_left(days, start.day) :] if direction > 0 else days[: bisect_right(days, start.day)]
        )
        while not days:
            year, months = divmod(year * 12 + month - 1 + direction, 12)
            month = months + 1
            days = self._days(year, month)
        return date(year, month, days[0 if direction > 0 else -1]).toordinal() - _EPOCH
