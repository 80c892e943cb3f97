"""Assets: what tasks update, and what DAGs can be scheduled on."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from dagpod.sdk import findings


class AssetCondition:
    def __and__(self, other: AssetCondition) -> AssetAll:
        return AssetAll(self, other)

    def __or__(self, other: AssetCondition) -> AssetAny:
        return AssetAny(self, other)


class Asset(AssetCondition):
    """A piece of data. Its URI identifies it, or its name where it has none."""

    def __init__(
        self,
        name: str | None = None,
        uri: str | None = None,
        *,
        group: str = "asset",
        extra: Mapping[str, Any] | None = None,
        **others: Any,
    ) -> None:
        if not (name or uri):
            raise TypeError("an Asset needs a name or a URI")
        self.name = str(name or uri)
        self.uri = str(uri or name)
        self.group = group
        self.extra = dict(extra or {})
        for argument in (argument for argument, value in others.items() if value):
            findings.refuse(
                f"Asset({argument}=...) is not supported: only the namespace's tasks update an asset, "
                "so let a sensor with this asset in `outlets` watch the source"
            )

    @classmethod
    def ref(cls, *, name: str | None = None, uri: str | None = None) -> Asset:
        if uri is None:
            findings.warn(
                f"Asset.ref(name={name!r}) only matches an asset that has no other URI: refer to the URI"
            )
        return cls(name, uri)

    def __fspath__(self) -> str:
        return self.uri

    def __eq__(self, other: object) -> bool:
        """An asset also equals its URI, by which a run's asset events are keyed."""
        return (other.uri if isinstance(other, Asset) else other) == self.uri

    def __hash__(self) -> int:
        return hash(self.uri)

    def __repr__(self) -> str:
        return f"Asset({self.uri!r})"


class Dataset(Asset):
    """Airflow 2's name for an asset."""

    def __init__(self, uri: str, extra: Mapping[str, Any] | None = None) -> None:
        super().__init__(uri=uri, extra=extra)


class _Combination(AssetCondition):
    def __init__(self, *objects: AssetCondition) -> None:
        self.objects: list[AssetCondition] = []
        for part in objects:
            self.objects += part.objects if isinstance(part, type(self)) else [part]


class AssetAll(_Combination):
    """Holds once every part has been updated."""


class AssetAny(_Combination):
    """Holds once one part has been updated."""
