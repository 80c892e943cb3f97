"""A file as it was written for Airflow 2, with a helper package, a plugin's macro and a template file.

dagpod run examples/airflow/dags/orders.py
"""

from datetime import timedelta

from airflow import DAG
from airflow.operators.bash_operator import BashOperator
from airflow.operators.python import PythonOperator
from airflow.utils.dates import days_ago
from shop.operators import CountRowsOperator


def report(ti, execution_date, **context):
    return f"{ti.xcom_pull(task_ids='count')} orders on {execution_date:%Y-%m-%d}"


with DAG(
    "orders_report",
    schedule_interval="0 6 * * *",
    default_args={"owner": "shop", "start_date": days_ago(1), "retry_delay": timedelta(minutes=1)},
) as dag:
    announce = BashOperator(task_id="announce", bash_command="echo {{ macros.calendar.quarter(ds) }}")
    count = CountRowsOperator(task_id="count", table="orders", sql="sql/count.sql")
    announce >> count >> PythonOperator(task_id="report", python_callable=report, provide_context=True)
