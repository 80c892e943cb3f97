"""Names of a task's context whose values Airflow's files count on."""

from datetime import UTC, datetime

import pytest

from dagpod.attempt import Attempt
from dagpod.errors import TaskError
from dagpod.sdk.assets import Asset
from dagpod.taskapi import Api
from tests.runtime.shapes import assignment
from tests.support.python_dags import load, run_loaded, write


@pytest.mark.parametrize(
    ("run", "version", "key"),
    [
        ({"runType": "Scheduled"}, 3, "d__t__20270105"),
        ({"logicalDate": "2026-12-24T00:00:00Z"}, 3, "d__t__20261224"),
        ({}, 2, "d__t__20270105"),
        ({}, 3, "d__t__manual__1"),
    ],
)
def test_an_instances_key_ends_in_the_day_of_a_dated_run(run, version, key):
    given = assignment()
    given["run"] |= run
    given["dag"]["source"] = {"airflowVersion": version}
    assert Attempt(given, Api()).context["task_instance_key_str"] == key


def test_asset_events_are_found_by_asset_or_by_uri():
    given = assignment()
    given["run"]["assetEvents"] = [{"uri": "s3://orders", "time": "2027-01-05T00:00:00Z"}]
    events = Attempt(given, Api()).context["triggering_asset_events"]
    assert events[Asset("s3://orders")][0].uri == events["s3://orders"][0].uri == "s3://orders"


async def test_an_instance_describes_its_own_task(session, tmp_path):
    source = """
        from airflow import DAG
        from airflow.operators.bash import BashOperator
        from airflow.operators.python import PythonOperator

        def look(dag_run, triggering_dataset_events=None):
            other = dag_run.get_task_instance("owners")
            return [other.task.task_id, other.operator, other.max_tries, triggering_dataset_events]

        def report(context):
            print("retries:", context["ti"].max_tries)

        with DAG("habits"):
            BashOperator(
                task_id="owners",
                bash_command="echo {{ task.owner }} {{ dag.owner }}",
                retries=3,
                on_success_callback=report,
            ) >> PythonOperator(task_id="look", python_callable=look)
    """
    write(tmp_path, {"dags/habits.py": source})
    run = await run_loaded(session, load(tmp_path / "dags"))
    assert await run.xcom("owners") == "airflow airflow"
    assert await run.xcom("look") == ["owners", "BashOperator", 3, {}]
    (callback,) = run.status.alerts
    assert "retries: 3" in await run.log(callback)


def test_a_runs_id_is_a_number_of_its_own():
    def id_in(namespace):
        return Attempt(assignment(namespace=namespace), Api()).context["dag_run"].id

    assert id_in("a") == id_in("a") != id_in("b")
    assert 0 <= id_in("a") < 2**53


def test_ticks_beside_another_date_are_right_or_refused():
    def dag_on(schedule):
        given = assignment()
        given["dag"]["schedule"] = schedule
        return Attempt(given, Api()).context["dag"]

    day = datetime(2026, 3, 1, tzinfo=UTC)
    assert dag_on(None).following_schedule(day) is None
    assert dag_on("@every 1h30m").following_schedule(day) == datetime(2026, 3, 1, 1, 30, tzinfo=UTC)
    assert dag_on("@every 1d").previous_schedule(day) == datetime(2026, 2, 28, tzinfo=UTC)
    with pytest.raises(TaskError, match="only the run's logical date"):
        dag_on("@daily").following_schedule(day)
