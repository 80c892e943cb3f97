"""Counts the operations on a store's medium, and makes chosen ones fail."""

from collections import Counter
from functools import partial

from dagpod_controller.store.root import Store


class Calls(Counter):
    def __init__(self, store: Store) -> None:
        self.down = False
        self._failing = 0
        medium = store.blobs.medium
        for name in ("read", "write", "write_at", "walk", "folders", "delete", "delete_folder"):
            setattr(medium, name, partial(self._call, name, getattr(medium, name)))

    def __repr__(self) -> str:
        return repr(dict(self))

    def fail_at(self, step: int) -> None:
        """So many operations from now."""
        self._failing = self.total() + step

    def _call(self, name, operation, *arguments, **options):
        self[name] += 1
        if self.down or self.total() == self._failing:
            raise OSError("the disk is away")
        return operation(*arguments, **options)
