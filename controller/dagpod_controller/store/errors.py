"""How the store fails."""


class StoreError(Exception):
    """The store could not answer. That never means absent, and a write may have happened."""


class LayoutError(StoreError):
    """The store cannot be used by this version of dagpod. Trying again will not help."""
