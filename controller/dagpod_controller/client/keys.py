"""The keys of one well-known Secret or ConfigMap."""

import base64
import re
from collections.abc import Mapping

from dagpod_controller.api import limits
from dagpod_controller.client.errors import ClientError
from dagpod_controller.client.session import Session, winning_races
from dagpod_controller.cluster.interface import SECRETS, Kind, NotFound

_KEY = re.compile(r"(?!\.\.|\.$)[-._a-zA-Z0-9]{1,200}")
_LONGEST_VALUE = limits.POD_VALUE_BYTES - limits.KIB + 1


def require_key(key: str, what: str) -> None:
    if not _KEY.fullmatch(key):
        raise ClientError(f"{key!r} cannot name a {what}: use up to 200 of a-z, A-Z, 0-9, '_', '.' and '-'")


def require_env_value(text: str, what: str) -> None:
    """Secrets reach tasks in the environment, where one bad value would keep every pod from starting."""
    if "\0" in text:
        raise ClientError(f"{what} holds a NUL character, which no environment variable can")
    if (size := len(text.encode())) > _LONGEST_VALUE:
        raise ClientError(f"{what} has {size:,} bytes, past the limit of {_LONGEST_VALUE // limits.KIB} KiB")


class Keys:
    def __init__(self, session: Session, kind: Kind, name: str) -> None:
        self.holder = kind, name
        self._session = session

    async def read(self) -> dict[str, str]:
        data: dict[str, str] = (await self._session.find(*self.holder) or {}).get("data") or {}
        if self.holder[0] == SECRETS:
            return {key: base64.b64decode(value).decode(errors="replace") for key, value in data.items()}
        return data

    async def write(self, values: Mapping[str, str]) -> None:
        """Leaves the other keys alone, whoever is changing them."""
        kind, name = self.holder
        cluster, key = self._session.cluster, self._session.key(name)
        if kind == SECRETS:
            values = {key: base64.b64encode(value.encode()).decode() for key, value in values.items()}

        async def write() -> None:
            try:
                await cluster.patch(kind, key, {"data": values})
            except NotFound:
                await cluster.create(kind, {"metadata": key._asdict(), "data": values})

        if values:
            await winning_races(write)

    async def remove(self, keys: list[str]) -> None:
        kind, name = self.holder
        if keys:
            await self._session.cluster.patch(kind, self._session.key(name), {"data": dict.fromkeys(keys)})
