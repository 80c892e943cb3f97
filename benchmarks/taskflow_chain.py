"""The chain of ten, as an Airflow TaskFlow file."""

from airflow.sdk import dag, task


@task
def add_one(number):
    return number + 1


@dag
def taskflow_chain():
    number = 0
    for _ in range(10):
        number = add_one(number)


taskflow_chain()
