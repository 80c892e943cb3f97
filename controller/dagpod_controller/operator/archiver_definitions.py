"""Copies what a run follows to the store as soon as it starts: its Dag may be deleted before it ends."""

import asyncio
import logging
from weakref import WeakValueDictionary

from dagpod_controller.api.source import Bundle
from dagpod_controller.cluster.interface import Key, NotFound
from dagpod_controller.cluster.revisions import load_bundle, load_revision
from dagpod_controller.operator.shared import Shared
from dagpod_controller.store.reader_protocol import bundle_document
from dagpod_controller.store.root import NamespaceStore

log = logging.getLogger(__name__)

_REMEMBERED = 20_000


class DefinitionKeeper:
    def __init__(self, shared: Shared) -> None:
        self._cluster = shared.cluster
        self._kept: dict[tuple[NamespaceStore, str], None] = {}
        self._locks: WeakValueDictionary[Key, asyncio.Lock] = WeakValueDictionary()

    async def keep(self, store: NamespaceStore, revision: Key) -> None:
        async with self._locks.setdefault(revision, asyncio.Lock()):
            if (store, revision.name) in self._kept:
                return
            try:
                spec = await load_revision(self._cluster, *revision)
                await store.archive.put_definition(revision.name, spec)
                if spec.source and spec.source.bundle:
                    await self._keep_bundle(store, revision.namespace, spec.source.bundle)
            except (NotFound, KeyError, ValueError) as error:
                # The run is still worth archiving.
                log.info("cannot archive all of the definition %s: %r", revision, error)
                return
            self._kept[store, revision.name] = None
            if len(self._kept) > _REMEMBERED:
                del self._kept[next(iter(self._kept))]

    async def _keep_bundle(self, store: NamespaceStore, namespace: str, bundle: Bundle) -> None:
        if not await store.names(name := bundle_document(bundle.digest)):
            await store.write(name, await load_bundle(self._cluster, namespace, bundle))
