from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, chain


def tasks(count):
    return [BashOperator(task_id=f"t{number}", bash_command="true") for number in range(count)]


with DAG("chain"):
    chain(*tasks(10))

with DAG("side_by_side", max_active_tasks=32):
    tasks(32)
