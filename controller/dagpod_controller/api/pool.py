"""The DagPool resource."""

from typing import Literal

from pydantic import Field

from dagpod_controller.api.base import Model, Resource


class PoolSpec(Model):
    """The size of a pool."""

    slots: int = Field(ge=0)
    """How many slots the namespace's tasks can hold at once."""
    description: str | None = None
    """What the pool protects."""


class PoolStatus(Model):
    """The use of a pool."""

    used: int | None = None
    """The slots that tasks hold."""
    waiting: int | None = None
    """The runs that have a task waiting for a slot."""


class DagPool(Resource):
    """A limit on how many tasks use something at once, over all Dags of a namespace."""

    kind: Literal["DagPool"] = "DagPool"
    spec: PoolSpec
    """The size of the pool."""
    status: PoolStatus = Field(default_factory=PoolStatus)
    """The use of the pool."""
