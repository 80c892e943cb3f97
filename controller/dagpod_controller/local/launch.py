"""From a container's spec to a process of this machine, which has no image and can mount nothing."""

import os
import site
import sys
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from dagpod_controller.api.base import Json
from dagpod_controller.local.environment import expand

_TERMINATION_LOG = "/dev/termination-log"
_SCRATCH = "/tmp"


class Launch(NamedTuple):
    argv: list[str]
    env: dict[str, str]
    cwd: Path


@dataclass(frozen=True)
class Folders:
    """What stands in for volumes. Only a container's working directory and HOME lead there."""

    root: Path
    workspace: Path | None = None
    """If set, it stands for every claim and for the scratch folder."""

    @property
    def pods(self) -> Path:
        return self.root / "pods"

    def of_pod(self, pod: Json) -> Path:
        return self.pods / str(pod["metadata"]["uid"])

    def of_claim(self, namespace: str, name: str) -> Path:
        return self.root / "claims" / namespace / name.replace(os.sep, "_")

    def termination_log(self, pod: Json, container: Json) -> Path:
        return self.of_pod(pod) / f"{container['name']}.termination"

    def locate(self, pod: Json, container: Json, path: str) -> Path:
        """Where a folder of the container is on this machine."""
        inside = PurePosixPath(path)
        volumes = {volume["name"]: volume for volume in pod["spec"].get("volumes") or []}
        for mount in sorted(container.get("volumeMounts") or [], key=lambda mount: -len(mount["mountPath"])):
            if inside.is_relative_to(mount["mountPath"]) and mount["mountPath"] != _SCRATCH:
                top = self._of_volume(pod, volumes.get(mount["name"], {"name": mount["name"]}))
                return _made(top / mount.get("subPath", "") / inside.relative_to(mount["mountPath"]))
        return _made(self.workspace or self.of_pod(pod) / "tmp") if path == _SCRATCH else Path(path)

    def _of_volume(self, pod: Json, volume: Json) -> Path:
        if claim := volume.get("persistentVolumeClaim"):
            return self.workspace or self.of_claim(pod["metadata"]["namespace"], claim["claimName"])
        if host := volume.get("hostPath"):
            return Path(host["path"])
        return self.of_pod(pod) / "volumes" / str(volume["name"])


def _made(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def prepare(folders: Folders, pod: Json, container: Json, variables: dict[str, str]) -> Launch:
    """The user's environment stands in for the image's, with this Python first on the PATH."""
    if not container.get("command"):
        raise ValueError(
            f"the container {container['name']!r} states no `command`. Here it runs as a local process and "
            f"its image {container.get('image')!r} is ignored, so there is no entrypoint to run"
        )
    termination_log = folders.termination_log(pod, container)
    termination_log.touch()
    stated_log = container.get("terminationMessagePath", _TERMINATION_LOG)
    argv = [
        expand(word, variables).replace(stated_log, str(termination_log))
        for word in (*container["command"], *(container.get("args") or []))
    ]
    env = {
        **os.environ,
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        "PYTHONUSERBASE": site.getuserbase(),  # Or a new HOME would hide `pip install --user`.
        "HOSTNAME": pod["metadata"]["name"],
        **variables,
        "DAGPOD_TERMINATION_LOG": str(termination_log),
    }
    if "HOME" in variables:
        env["HOME"] = str(folders.locate(pod, container, variables["HOME"]))
    cwd = folders.locate(pod, container, container.get("workingDir") or _SCRATCH)
    return Launch(argv, env | {"PWD": str(cwd)}, cwd)
