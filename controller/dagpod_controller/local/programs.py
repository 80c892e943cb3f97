"""etcd and Kubernetes' own programs, fetched from conda-forge once for each user."""

import asyncio
import fcntl
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from dagpod_controller.local.errors import LocalError

KUBERNETES_VERSION = "1.34"
_PACKAGES = (
    f"kubernetes-server {KUBERNETES_VERSION}.*",
    f"kubernetes-client {KUBERNETES_VERSION}.*",
    "etcd >=3.4.16,<4",
)
_PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "kubectl")


async def programs_folder(say: Callable[[str], None]) -> Path:
    """The folder that holds the programs. `DAGPOD_KUBERNETES_BIN` names one for a machine with no network."""
    if stated := os.environ.get("DAGPOD_KUBERNETES_BIN"):
        return _checked(stated)
    cache = _cache()
    prefix = cache / f"kubernetes-{KUBERNETES_VERSION}"
    complete = prefix / "complete"
    if not complete.exists():
        say(
            f"Fetching etcd and Kubernetes {KUBERNETES_VERSION} from conda-forge into {cache}, once (150 MB)."
        )
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / "fetch.lock").open("w") as lock:
            while not try_lock(lock.fileno()):  # noqa: ASYNC110 (another process holds it)
                await asyncio.sleep(0.2)
            if not complete.exists():
                await _fetch(prefix, cache / "downloads")
                complete.touch()
    return prefix / "bin"


def _checked(folder: str) -> Path:
    if missing := [name for name in _PROGRAMS if not shutil.which(name, path=folder)]:
        raise LocalError(f"DAGPOD_KUBERNETES_BIN is {folder}, which has no {', '.join(missing)}")
    return Path(folder).absolute()


def _cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").absolute() / "dagpod"


def try_lock(descriptor: int) -> bool:
    """Locks a file until it is closed, unless another process has."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


async def _fetch(prefix: Path, downloads: Path) -> None:
    import rattler

    shutil.rmtree(prefix, ignore_errors=True)
    try:
        records = await rattler.solve(
            ["conda-forge"],
            _PACKAGES,
            gateway=rattler.Gateway(cache_dir=downloads / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=False)
    except Exception as error:  # rattler's errors have no base class of their own.
        raise LocalError(
            f"cannot fetch etcd and Kubernetes from conda-forge: {error}\n"
            f"To use your own, set DAGPOD_KUBERNETES_BIN to a folder with {', '.join(_PROGRAMS)}."
        ) from None
    finally:
        shutil.rmtree(downloads, ignore_errors=True)
