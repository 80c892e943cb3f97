"""Provider packages from PyPI, on top of the SDK and against servers on loopback."""

# ruff: noqa: E501 (the DAG files in these tests are text)

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.runtime.servers import http_server
from tests.services.databases import postgresql
from tests.services.seaweedfs import s3_server  # noqa: F401
from tests.support.python_dags import connections, load, run_loaded, write

HOSTILE = "it's'); DROP TABLE notes; --"


@pytest.fixture(autouse=True)
def no_metadata_service(monkeypatch):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")


def loaded(folder, source):
    """Task processes get an environment of their own, so the file switches the look-up off again."""
    switch = "import os; os.environ['AWS_EC2_METADATA_DISABLED'] = 'true'"
    indent = source[1:][: -len(source.lstrip())]
    return load(write(folder, {"pipeline.py": f"{indent}{switch}{source}"}))


async def test_postgres(session, tmp_path):
    source = """
        from airflow import DAG
        from airflow.decorators import task
        from airflow.providers.common.sql.operators.sql import BranchSQLOperator, SQLExecuteQueryOperator
        from airflow.providers.postgres.hooks.postgres import PostgresHook
        from airflow.providers.postgres.operators.postgres import PostgresOperator
        from airflow.operators.empty import EmptyOperator

        with DAG("notes", default_args={"conn_id": "postgres_default"}):
            create = PostgresOperator(task_id="create", sql="CREATE TABLE notes (id int, body text)")
            add = SQLExecuteQueryOperator(task_id="add", sql="INSERT INTO notes VALUES (1, '{{ dag_run.conf.body }}')")

            @task
            def read():
                hook = PostgresHook()
                hook.insert_rows("notes", [(2, "second")])
                return [type(hook).__module__, *(body for (body,) in hook.get_records("SELECT body FROM notes ORDER BY id"))]

            create >> add >> read() >> BranchSQLOperator(
                task_id="any", sql="SELECT count(*) FROM notes", follow_task_ids_if_true=["some"], follow_task_ids_if_false=["none"]
            ) >> [EmptyOperator(task_id="some"), EmptyOperator(task_id="none")]
    """
    with postgresql() as uri:
        secret = connections(postgres_default=uri)
        run = await run_loaded(session, loaded(tmp_path, source), secret, conf={"body": HOSTILE})
    assert run.phase == "Succeeded", run
    assert await run.xcom("read") == ["airflow.providers.postgres.hooks.postgres", HOSTILE, "second"]
    assert (run.phases["some"], run.phases["none"]) == ("Succeeded", "Skipped")


async def test_s3(session, tmp_path, s3_server):  # noqa: F811
    source = """
        from airflow.sdk import DAG, task
        from airflow.providers.amazon.aws.hooks.s3 import S3Hook
        from airflow.providers.amazon.aws.operators.s3 import S3CreateObjectOperator
        from airflow.providers.amazon.aws.sensors.s3 import S3KeySensor

        class Provoking(S3KeySensor):
            def defer(self, **arguments):
                S3Hook().load_string("late", "late.txt", self.bucket_name)
                super().defer(**arguments)

        with DAG("objects", default_args={"bucket_name": "{{ params.bucket }}", "poke_interval": 0.2}):
            @task
            def read(params, ds):
                return S3Hook().read_key(f"{ds}.txt", params["bucket"])

            put = S3CreateObjectOperator(task_id="put", s3_bucket="{{ params.bucket }}", s3_key="{{ ds }}.txt", data="tea")
            put >> S3KeySensor(task_id="poke", bucket_key="{{ ds }}.txt") >> read()
            Provoking(task_id="deferred", bucket_key="late.txt", deferrable=True)
    """
    aws = {
        "conn_type": "aws",
        "login": s3_server.access_key,
        "password": s3_server.secret_key,
        "extra": {"endpoint_url": s3_server.endpoint, "region_name": s3_server.region},
    }
    secret = connections(aws_default=json.dumps(aws))
    run = await run_loaded(session, loaded(tmp_path, source), secret, conf={"bucket": s3_server.new_bucket()})
    assert run.phase == "Succeeded", run
    assert await run.xcom("read") == "tea"
    assert "Waiting for S3KeyTrigger" in await run.log("deferred")


async def test_slack_and_http(session, tmp_path):
    source = """
        from airflow import DAG
        from airflow.providers.http.operators.http import HttpOperator, SimpleHttpOperator
        from airflow.providers.slack.notifications.slack_webhook import SlackWebhookNotifier
        from airflow.providers.slack.operators.slack_webhook import SlackWebhookOperator

        done = SlackWebhookNotifier(slack_webhook_conn_id="slack", text="{{ dag.dag_id }} is done")
        with DAG("chat", on_success_callback=done):
            SlackWebhookOperator(task_id="say", slack_webhook_conn_id="slack", message="Loaded {{ ds }}")
            HttpOperator(task_id="new", method="GET", endpoint="new", deferrable=True)
            SimpleHttpOperator(task_id="old", method="GET", endpoint="old")
    """
    with http_server(lambda request: (200, b"ok")) as server:
        secret = connections(
            slack=json.dumps({"conn_type": "slackwebhook", "password": f"{server.url}/hook"}),
            http_default=server.url,
        )
        run = await run_loaded(session, loaded(tmp_path, source), secret, logical_date="2027-01-05")
    assert (run.phase, await run.xcom("new"), await run.xcom("old")) == ("Succeeded", "ok", "ok"), run
    posts = [json.loads(request.body)["text"] for request in server.received if request.path == "/hook"]
    assert posts == ["Loaded 2027-01-05", "chat is done"]


def test_old_spellings_reach_installed_providers(tmp_path):
    source = """
        from airflow import DAG
        from airflow.contrib.operators.gcs_to_bq import GoogleCloudStorageToBigQueryOperator as Load
        from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
        from airflow.providers.google.cloud.operators import kubernetes_engine as gke

        with DAG("old", default_args={"project_id": "p", "location": "l"}):
            Load(task_id="a", bucket="b", source_objects=[], destination_project_dataset_table="d.t", bigquery_conn_id="c")
            KubernetesPodOperator(task_id="b", image="here")
            gke.GKEStartPodOperator(task_id="c", cluster_name="far", name="pod", image="there")
            gke.GKEDeleteClusterOperator(task_id="d", name="far")
    """
    (file,) = loaded(tmp_path, source).files
    assert file.findings == []
    assert [task.get("python") or task["container"] for task in file.dags[0]["spec"]["tasks"]] == [
        {"operator": "GCSToBigQueryOperator"},
        {"image": "here"},
        {"operator": "GKEStartPodOperator"},
        {"operator": "GKEDeleteClusterOperator"},
    ]


@pytest.mark.parametrize("provider", ["amazon", "google"])
def test_nine_in_ten_modules_import(provider):
    errors = json.loads(
        subprocess.check_output([sys.executable, Path(__file__).with_name("import_all.py"), provider])
    )
    failed = {name: error for name, error in errors.items() if error}
    print(f"{len(errors) - len(failed)} of {len(errors)} modules of {provider} import")
    assert len(failed) <= len(errors) / 10, failed
    # The rest lack an optional package, and nothing of Airflow's.
    assert [
        error for error in failed.values() if "not supported" in error or "cannot import name" in error
    ] == []


def test_airflow_itself_still_works(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW_HOME", str(tmp_path))
    code = "from dagpod import DAG; import airflow.sdk; print(airflow.sdk.DAG.__module__)"
    assert (
        subprocess.check_output([sys.executable, "-c", code], text=True).split()[-1]
        == "airflow.sdk.definitions.dag"
    )
