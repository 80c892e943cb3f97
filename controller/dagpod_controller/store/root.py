"""The store, and one namespace's part of it. `docs/store.md` draws the layout."""

from pathlib import Path
from urllib.parse import unquote, urlsplit

from dagpod_controller.store.archive import Archive
from dagpod_controller.store.attempts import RunStore
from dagpod_controller.store.audit import AuditLog
from dagpod_controller.store.blobs import Blobs, Medium
from dagpod_controller.store.documents import Documents
from dagpod_controller.store.errors import LayoutError
from dagpod_controller.store.folder import Folder
from dagpod_controller.store.paths import segment

LAYOUT_VERSION = 1
_VERSION_FILE = "layout-version"


def _medium(url: str) -> Medium:
    parts = urlsplit(url)
    if parts.scheme == "file" and not parts.netloc and parts.path.startswith("/"):
        return Folder(Path(unquote(url.removeprefix("file:").removeprefix("//"))))
    if parts.scheme == "memory" or (parts.scheme in ("s3", "gs", "az") and parts.netloc):
        from dagpod_controller.store.bucket import Bucket

        try:
            return Bucket(url)
        except OSError as error:
            raise LayoutError(f"the store {url} is not set up: {error}") from None
    raise LayoutError(
        f"{url!r} is not a store: write file:///folder, s3://bucket/prefix, gs://bucket/prefix, "
        "az://container/prefix or memory:///"
    )


class NamespaceStore(Documents):
    """Its own documents are small things such as asset logs and bundles."""

    def __init__(self, blobs: Blobs, folder: str) -> None:
        super().__init__(blobs, f"{folder}/documents")
        self.archive = Archive(blobs, folder)
        self.audit = AuditLog(blobs, f"{folder}/audit")
        self._runs = f"{folder}/runs"
        self._name = f"{folder}/name"

    async def name(self) -> str | None:
        """What the namespace is or was called."""
        data = await self._blobs.read(self._name)
        return None if data is None else data.decode().strip()

    async def set_name(self, name: str) -> None:
        await self._blobs.write(self._name, f"{name}\n".encode())

    def run(self, history_id: str) -> RunStore:
        return RunStore(self._blobs, f"{self._runs}/{segment(history_id)}")


class Store:
    def __init__(self, url: str) -> None:
        self.url = url
        self.blobs = Blobs(_medium(url))
        self._namespaces: dict[str, NamespaceStore] = {}

    async def check(self) -> None:
        """Marks a new store with the layout's version. Raises LayoutError for one that must not be used."""
        if await self.blobs.read(_VERSION_FILE) is None:
            await self.blobs.create(_VERSION_FILE, b"%d\n" % LAYOUT_VERSION)
        mark = await self.blobs.read(_VERSION_FILE) or b""
        if not mark.strip().isdigit():
            raise LayoutError(f"the file {_VERSION_FILE} in the store {self.url} does not hold a number")
        if int(mark) > LAYOUT_VERSION:
            raise LayoutError(
                f"the store {self.url} has layout {int(mark)}, and this dagpod knows only layout "
                f"{LAYOUT_VERSION}: upgrade dagpod, or restore a backup from before the store was upgraded"
            )
        if await self.blobs.create(_VERSION_FILE, mark):
            raise LayoutError(
                f"the store {self.url} ignores conditional writes (If-None-Match), so a task could run twice"
            )

    def namespace(self, uid: str) -> NamespaceStore:
        if uid not in self._namespaces:
            self._namespaces[uid] = NamespaceStore(self.blobs, f"namespaces/{segment(uid)}")
        return self._namespaces[uid]

    async def namespace_uids(self) -> list[str]:
        """Those of deleted namespaces too."""
        return await self.blobs.folders("namespaces")
