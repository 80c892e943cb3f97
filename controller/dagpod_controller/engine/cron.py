"""The ticks of a cron expression in a time zone. They are one fixed set of instants, as Airflow walks it.

An expression that covers every hour follows the clock: a time that the clock skips has no tick, and a time
that it repeats has two. Any other names times of day: a repeated time ticks on its second pass only, and
the first skipped time ticks late by the length of the jump, in place of all the times that it passes.
"""

from datetime import datetime, tzinfo

from dagpod_controller.engine.cron_fields import DAY, CronFields
from dagpod_controller.engine.zones import EPOCH, SECOND, Shift, offset_at, shifts

PRESETS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@quarterly": "0 0 1 */3 *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}


class Cron:
    def __init__(self, expression: str, zone: tzinfo) -> None:
        self._fields = CronFields(PRESETS.get(expression.lower(), expression))
        self._zone = zone

    def after(self, moment: datetime) -> datetime:
        return EPOCH + self._first_from((moment - EPOCH) // SECOND + 1) * SECOND

    def before(self, moment: datetime) -> datetime:
        return EPOCH + self._last_until(-((EPOCH - moment) // SECOND) - 1) * SECOND

    def round_up(self, moment: datetime) -> datetime:
        return self.after(moment - moment.resolution)

    def round_down(self, moment: datetime, origin: datetime) -> datetime:
        return self.before(moment + moment.resolution)

    def rough_count(self, start: datetime, end: datetime) -> int:
        """The ticks from one moment to another, without walking them. Only a clock change makes it rough."""
        instants = ((moment - EPOCH) // SECOND for moment in (start, end))
        return self._fields.count(*(instant + offset_at(self._zone, instant) for instant in instants))

    def _first_from(self, instant: int) -> int:
        tick = self._first_on_clock(instant)
        for shift in self._disturbances(instant, tick):
            if _in_first_pass(tick, shift):
                return self._first_from(shift.at)
            if (late := self._late_tick(shift)) is not None and instant <= late and shift.at <= tick:
                return late
        return tick

    def _last_until(self, instant: int) -> int:
        tick = self._last_on_clock(instant)
        for shift in reversed(self._disturbances(tick, instant)):
            if _in_first_pass(tick, shift):
                return self._last_until(shift.at - (shift.old - shift.new) - 1)
            if (late := self._late_tick(shift)) is not None and tick < late and shift.at <= instant:
                return late if late <= instant else self._last_until(shift.at - 1)
        return tick

    def _disturbances(self, start: int, end: int) -> list[Shift]:
        """The shifts that can move a tick between two instants. None is longer than a day."""
        return [] if self._fields.covers_every_hour else shifts(self._zone, start - DAY, end + DAY)

    def _late_tick(self, shift: Shift) -> int | None:
        if shift.new < shift.old:
            return None
        wall = self._fields.first_from(shift.at + shift.old)
        return wall - shift.old if wall < shift.at + shift.new else None

    def _first_on_clock(self, instant: int) -> int:
        """The first instant from this one on when the zone's clock shows a match."""
        while True:
            offset = offset_at(self._zone, instant)
            tick = self._fields.first_from(instant + offset) - offset
            if not (crossed := shifts(self._zone, instant, tick)):
                return tick
            instant = crossed[0].at

    def _last_on_clock(self, instant: int) -> int:
        while True:
            offset = offset_at(self._zone, instant)
            tick = self._fields.last_until(instant + offset) - offset
            if not (crossed := shifts(self._zone, tick, instant)):
                return tick
            instant = crossed[-1].at - 1


def _in_first_pass(instant: int, shift: Shift) -> bool:
    return shift.at - (shift.old - shift.new) <= instant < shift.at
