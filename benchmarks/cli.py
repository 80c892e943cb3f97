"""The command line, as whole processes: `python -m benchmarks.cli [PATH_OF_AIRFLOW'S_PYTHON]`."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.common import show
from tests.support.clusters import running_standalone

DAGPOD = Path(sys.executable).with_name("dagpod")
ETL = Path(__file__).parents[1] / "examples" / "etl.yaml"
HISTORY = """
apiVersion: dagpod.io/v1alpha1
kind: Dag
metadata: {name: daily}
spec: {schedule: "@daily", suspend: true, tasks: [{id: a, empty: {}}, {id: b, empty: {}}, {id: c, empty: {}}]}
---
apiVersion: dagpod.io/v1alpha1
kind: DagBackfill
metadata: {name: year}
spec: {dagName: daily, startDate: "2025-01-01", endDate: "2025-12-31"}
"""
ROUNDS = 7
FILES = 500
DAG_FILE = """
import pendulum
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task

with DAG("dag_NUMBER", schedule="@daily", start_date=pendulum.datetime(2026, 1, 1)):

    @task
    def transform(day):
        return day

    extracts = [BashOperator(task_id=f"extract_{n}", bash_command="echo {{ ds }}") for n in range(8)]
    extracts >> transform("{{ ds }}") >> BashOperator(task_id="load", bash_command="true")
"""
PARSE_WITH_AIRFLOW = f"""
import sys
from airflow.dag_processing.dagbag import DagBag
assert len(DagBag(sys.argv[1]).dags) == {FILES}
"""


def median_seconds(*command: str | Path, **env: str) -> float:
    def once() -> float:
        began = time.monotonic()
        subprocess.run(command, check=True, capture_output=True, env=os.environ | env)
        return time.monotonic() - began

    return statistics.median(once() for _ in range(ROUNDS))


def main(folder: Path) -> None:
    show("`dagpod --help`", f"{median_seconds(DAGPOD, '--help'):.2f} s", "0.15 s")
    show("`dagpod run` of three tasks", f"{median_seconds(DAGPOD, 'run', ETL):.2f} s", "1.5 s")
    with running_standalone(folder / "standalone") as standalone:
        kubectl = standalone.kubectl()
        kubectl.apply(HISTORY)
        kubectl("wait", "--for=condition=Finished", "--timeout=120s", "dagbackfill/year")
        seconds = median_seconds(DAGPOD, "runs", KUBECONFIG=str(standalone.kubeconfig))
        show("`dagpod runs`, with a year of daily runs", f"{seconds:.2f} s", "0.5 s")
    (dags := folder / "dags").mkdir()
    for number in range(FILES):
        (dags / f"dag_{number}.py").write_text(DAG_FILE.replace("NUMBER", str(number)))
    ours = median_seconds(DAGPOD, "validate", dags)
    figure = f"{ours:.2f} s"
    if sys.argv[1:]:
        settings = {"AIRFLOW_HOME": str(folder / "airflow"), "AIRFLOW__CORE__LOAD_EXAMPLES": "False"}
        theirs = median_seconds(sys.argv[1], "-c", PARSE_WITH_AIRFLOW, dags, **settings)
        figure += f", {ours / theirs:.3f} of the {theirs:.2f} s that Airflow's DagBag takes"
    show(f"`dagpod validate` of {FILES} Python files", figure, "0.2")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
