"""The keys that open the reader: one for each namespace, replaced every hour, and kept in a Secret there."""

import base64
import hmac
import logging
from collections import Counter
from datetime import datetime, timedelta

from dagpod_controller.api.base import Json
from dagpod_controller.api.names import READER_SECRET
from dagpod_controller.cluster.interface import DAGS, NAMESPACES, RUNS, SECRETS, Forbidden, Key, NotFound
from dagpod_controller.operator.identity import Identity
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.blobs import each
from dagpod_controller.store.reader_protocol import SECRET_KEY, Access, Service

log = logging.getLogger(__name__)

PERIOD = timedelta(hours=1)
_REWRITE = timedelta(minutes=5)
"""We cannot watch Secrets, so this is how one that was deleted comes back."""
_STORED_NAMESPACES = Key("", "")


class ReaderKeys:
    """A key is `NAMESPACE/UID/SIGNATURE`. It is good for its own period and the next."""

    def __init__(self, shared: Shared, identity: Identity) -> None:
        self._shared = shared
        self._identity = identity
        self._port = 0
        self._population: Counter[str] = Counter()
        self._written: dict[str, tuple[str, datetime]] = {}
        self._named: set[str] = set()
        self._queue = shared.queue("reader-keys", self._reconcile, workers=2)
        shared.cache.subscribe(DAGS, self._count)
        shared.cache.subscribe(RUNS, self._count)

    async def run(self, port: int) -> None:
        self._port = port
        self._queue.add(_STORED_NAMESPACES)
        await self._queue.run()

    async def opens(self, key: str) -> tuple[str, str] | None:
        """The name and the UID of the namespace that a key is good for."""
        if not key.isascii() or key.count("/") != 2:
            return None
        name, uid, _ = key.split("/")
        if not any(hmac.compare_digest(key, self._key(name, uid, age)) for age in (0, 1)):
            return None
        # Live runs are found by name, and the name may belong to somebody else by now.
        return (name, uid) if await self._uid(name) == uid else None

    def _key(self, name: str, uid: str, age: int = 0) -> str:
        period = int(self._shared.clock().timestamp() // PERIOD.total_seconds()) - age
        return f"{name}/{uid}/{self._identity.sign('reader', name, uid, str(period))}"

    def _count(self, key: Key, old: Json | None, new: Json | None) -> None:
        self._population[key.namespace] += (new is not None) - (old is not None)
        if old is None and new and (new["kind"] == DAGS.name or self._population[key.namespace] == 1):
            self._queue.add(Key(key.namespace, READER_SECRET))

    async def _reconcile(self, secret: Key) -> datetime | None:
        if secret == _STORED_NAMESPACES:
            await self._recall_namespaces()
            return None
        name, now = secret.namespace, self._shared.clock()
        if (uid := await self._uid(name)) is None:
            self._written.pop(name, None)
            return None
        key = self._key(name, uid)
        written, due = self._written.get(name, (None, now))
        if written != key or due <= now:
            try:
                await self._write(secret, key)
            except Forbidden as error:
                # So it is in a namespace that is being deleted.
                log.warning("cannot write the Secret %s: %s", secret, error)
                return now + _REWRITE / 10
            self._written[name] = key, now + _REWRITE
        if uid not in self._named:
            await self._shared.store.namespace(uid).set_name(name)
            self._named.add(uid)
        return self._written[name][1]

    async def _recall_namespaces(self) -> None:
        """History outlives a namespace's last Dag, so its key has to."""
        store, served = self._shared.store, self._shared.settings.watch_namespaces

        async def recall(uid: str) -> None:
            name = await store.namespace(uid).name()
            if name and (not served or name in served) and await self._uid(name) == uid:
                self._queue.add(Key(name, READER_SECRET))

        await each(recall, await store.namespace_uids())

    async def _uid(self, name: str) -> str | None:
        try:
            return str((await self._shared.cluster.get(NAMESPACES, Key("", name)))["metadata"]["uid"])
        except NotFound:
            return None

    async def _write(self, secret: Key, key: str) -> None:
        settings = self._shared.settings
        if settings.local:
            access = Access(key=key, loopback_port=self._port)
        else:
            access = Access(key=key, service=Service(namespace=settings.namespace, name=settings.name))
        data = base64.b64encode(access.model_dump_json(exclude_none=True).encode()).decode()
        labels = {"app.kubernetes.io/managed-by": "dagpod"}
        body = {"metadata": secret._asdict() | {"labels": labels}, "data": {SECRET_KEY: data}}
        try:
            await self._shared.cluster.replace(SECRETS, body)
        except NotFound:
            await self._shared.cluster.create(SECRETS, body)
