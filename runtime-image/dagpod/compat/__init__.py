"""The import hook that makes `airflow` mean the SDK, and lets provider packages run on top of it.

Only dagpod's own processes install it: those that import a DAG file. It writes nothing, so an Airflow that is
installed beside dagpod goes on working in every other process.
"""

from __future__ import annotations

import sys


def install() -> None:
    from dagpod.compat.finder import AirflowFinder

    if any(isinstance(finder, AirflowFinder) for finder in sys.meta_path):
        return
    if "airflow" in sys.modules:
        raise RuntimeError(
            "this process has imported Airflow itself, so it cannot also load DAGs with dagpod"
        )
    sys.meta_path.insert(0, AirflowFinder())
