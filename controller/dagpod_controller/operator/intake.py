"""Lets each namespace's new runs in a few at a time.

A burst of them then delays neither the runs that are under way, nor the ticks that are due with it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dagpod_controller.cluster.interface import Key

AT_ONCE = 4


class Intake:
    def __init__(self) -> None:
        self.let_in: Callable[[Key], None] = lambda run: None
        """Asks for a run's first pass, which has to end in `passed`."""
        self._waiting: dict[str, dict[Key, None]] = defaultdict(dict)
        self._places: dict[str, set[object]] = defaultdict(set)

    def add(self, run: Key) -> None:
        self._waiting[run.namespace][run] = None
        self._fill(run.namespace)

    def passed(self, run: Key) -> None:
        self._leave(run.namespace, run)

    @contextmanager
    def ahead(self, namespace: str) -> Iterator[None]:
        """The block takes a place at once, even if none is free."""
        self._places[namespace].add(holder := object())
        try:
            yield
        finally:
            self._leave(namespace, holder)

    def _leave(self, namespace: str, holder: object) -> None:
        self._places[namespace].discard(holder)
        self._fill(namespace)

    def _fill(self, namespace: str) -> None:
        waiting, places = self._waiting[namespace], self._places[namespace]
        while waiting and len(places) < AT_ONCE:
            del waiting[run := next(iter(waiting))]
            places.add(run)
            self.let_in(run)
        if not places:
            del self._waiting[namespace], self._places[namespace]
