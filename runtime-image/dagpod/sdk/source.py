"""Brings a Dag's code into its task's process."""

from __future__ import annotations

import atexit
import contextlib
import io
import logging
import os
import shutil
import sys
import tempfile
import zipfile

from dagpod.attempt import Attempt
from dagpod.errors import FailTask
from dagpod.sdk import findings, loading
from dagpod.sdk.dags import DAG
from dagpod.sdk.operator import BaseOperator

_CHANGED = "it defines other ids here than where it was applied, so apply it again or make its ids constant"


def find_dag(attempt: Attempt) -> DAG:
    logging.basicConfig(level=logging.INFO, format="%(levelname)s %(name)s: %(message)s", stream=sys.stdout)
    info = attempt.assignment["dag"]
    source = info["source"] or {}
    root = source.get("root") or _unpack(attempt)
    file = os.path.join(root, source["file"])
    if not os.path.isfile(file):
        raise FailTask(f"the task's image has no file {file}", reason="SourceNotFound")
    if source.get("airflowVersion"):
        # Airflow makes this folder when it is imported, and files count on it.
        with contextlib.suppress(OSError):
            os.mkdir(os.path.expanduser("~/airflow"))
    for dag in loading.import_file(findings.Reading(root, file)):
        if dag.dag_id == info["dagId"]:
            return dag
    raise FailTask(f"{source['file']} has no DAG {info['dagId']!r}: {_CHANGED}", reason="SourceChanged")


def find_task(dag: DAG, task_id: str) -> BaseOperator:
    if not dag.has_task(task_id):
        raise FailTask(f"the DAG's file has no task {task_id!r}: {_CHANGED}", reason="SourceChanged")
    return dag.get_task(task_id)


def _unpack(attempt: Attempt) -> str:
    archive = attempt.api.get("/v1/bundle")
    if archive is None:
        raise FailTask("the ConfigMaps with the Dag's code are gone: apply it again", reason="SourceNotFound")
    root = os.path.realpath(tempfile.mkdtemp(prefix="dagpod-source-"))
    owner = os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:
            shutil.rmtree(root, ignore_errors=True)

    with zipfile.ZipFile(io.BytesIO(archive)) as bundle:
        for member in bundle.infolist():
            path = bundle.extract(member, root)
            if member.external_attr >> 16 & 0o100:
                os.chmod(path, 0o755)
    return root
