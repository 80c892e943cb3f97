"""An Airflow file with a helper package, a mapped task and a classic operator."""

import pendulum
from airflow.decorators import dag, task
from airflow.operators.bash import BashOperator
from shop.prices import PRICES


@dag(schedule=None, start_date=pendulum.datetime(2026, 1, 1))
def basket():
    @task
    def price(fruit):
        return PRICES[fruit]

    @task
    def total(prices):
        import pandas

        return int(pandas.Series(list(prices)).sum())

    announce = BashOperator(task_id="announce", bash_command="echo total {{ ti.xcom_pull('total') }}")
    total(price.expand(fruit=list(PRICES))) >> announce


basket()
