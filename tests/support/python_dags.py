"""Writing Python DAG files, loading them as `dagpod apply` does, and running them."""

import base64
from pathlib import Path
from textwrap import dedent

from dagpod_controller import authoring
from dagpod_controller.api import names
from dagpod_controller.local.session import Session
from tests.support.runs import FinishedRun, run_dag


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text).lstrip("\n"))
    return folder


def load(path: Path, **options) -> authoring.Loaded:
    return authoring.load([path], authoring.Options(**{"timeout": 200, **options}))


def connections(**uris: str) -> dict:
    data = {name: base64.b64encode(uri.encode()).decode() for name, uri in uris.items()}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": names.CONNECTIONS_SECRET},
        "data": data,
    }


async def run_loaded(session: Session, loaded: authoring.Loaded, *objects: dict, **run) -> FinishedRun:
    """Runs the first Dag. The others are applied too."""
    assert [str(each) for each in loaded.findings if each.severity == "error"] == []
    first, *others = loaded.dags
    return await run_dag(session, first, objects=[*loaded.config_maps, *others, *objects], **run)
