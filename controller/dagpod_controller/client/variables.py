"""Variables: keys of the ConfigMap `dagpod-variables`, or of the Secret of that name."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from dagpod_controller.api.names import VARIABLES
from dagpod_controller.client.audit import Audit
from dagpod_controller.client.errors import suggestion
from dagpod_controller.client.keys import Keys, require_env_value, require_key
from dagpod_controller.client.session import Session
from dagpod_controller.cluster.interface import CONFIG_MAPS, SECRETS, Forbidden, NotFound


class Variable(NamedTuple):
    key: str
    value: str | None
    """None for a secret."""
    secret: bool


def _as_text(value: object) -> str:
    """Airflow exports JSON as JSON, and wraps a value that has a description."""
    if isinstance(value, dict) and value.keys() == {"value", "description"}:
        value = value["value"]
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _looks_secret(key: str, text: str) -> bool:
    from dagpod.variables import looks_secret  # A slow import, which most commands do not need.

    return looks_secret(key, text)


class Variables:
    def __init__(self, session: Session, audit: Audit) -> None:
        self._plain = Keys(session, CONFIG_MAPS, VARIABLES)
        self._secret = Keys(session, SECRETS, VARIABLES)
        self._audit = audit

    async def all(self) -> list[Variable]:
        """Secrets are listed without their values, and only to those who could read them.

        What Airflow would mask is hidden too, such as a token that kubectl has put in the ConfigMap.
        """
        plain = {
            key: Variable(key, None, True) if _looks_secret(key, value) else Variable(key, value, False)
            for key, value in (await self._plain.read()).items()
        }
        secret = {key: Variable(key, None, True) for key in await self._secrets()}
        return sorted((plain | secret).values())

    async def reveal_all(self) -> dict[str, str]:
        """The values, even of secrets. For the user's own machine, never for a page."""
        return await self._plain.read() | await self._secrets()

    async def reveal(self, key: str) -> str:
        values = await self.reveal_all()
        if key not in values:
            raise NotFound(f"there is no variable {key!r}{suggestion(key, values)}")
        return values[key]

    async def set(self, key: str, value: str, *, secret: bool | None = None) -> None:
        await self.set_all({key: value}, secret=secret)

    async def set_all(self, values: Mapping[str, object], *, secret: bool | None = None) -> None:
        """Takes what `airflow variables export` writes. Nothing is set if any is refused.

        Unless `secret` says, a secret stays one, and what Airflow would mask, whole or in part, becomes one.
        """
        texts = {key: _as_text(value) for key, value in values.items()}
        for key in texts:
            require_key(key, "variable")
        was_plain, was_secret = await self._plain.read(), await self._secrets()
        hidden = {
            key: text
            for key, text in texts.items()
            if secret or (secret is None and (key in was_secret or _looks_secret(key, text)))
        }
        for key, text in hidden.items():
            require_env_value(text, f"the secret variable {key}")
        shown = {key: text for key, text in texts.items() if key not in hidden}
        await self._secret.write(hidden)
        await self._plain.write(shown)
        await self._plain.remove([key for key in hidden if key in was_plain])
        await self._secret.remove([key for key in shown if key in was_secret])
        for keys, changed in ((self._secret, hidden), (self._plain, shown)):
            if changed:
                await self._audit.report("Edit", "Variable", list(changed), keys.holder)

    async def delete(self, key: str) -> None:
        await self.reveal(key)
        for keys, values in ((self._plain, await self._plain.read()), (self._secret, await self._secrets())):
            if key in values:
                await keys.remove([key])
                await self._audit.report("Delete", "Variable", [key], keys.holder)

    async def _secrets(self) -> dict[str, str]:
        with suppress(Forbidden):
            return await self._secret.read()
        return {}
