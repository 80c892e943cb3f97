"""At most one due time for each key."""

from datetime import datetime

from dagpod_controller.engine.ranking import K, Ranking


class Timers(Ranking[K, datetime]):
    def next(self) -> datetime | None:
        first = self.first()
        return first[0] if first else None

    def due(self, now: datetime) -> list[K]:
        """Takes out the keys whose time has come."""
        keys = []
        while (first := self.first()) and first[0] <= now:
            keys.append(first[1])
            self.set(first[1], None)
        return keys
