import csv
import os
import sqlite3
from pathlib import Path

from airflow.models import BaseOperator


class CountRowsOperator(BaseOperator):
    """Runs a query on a CSV file of the project's `include` folder."""

    template_fields = ("sql",)
    template_ext = (".sql",)

    def __init__(self, table, sql, **kwargs):
        super().__init__(**kwargs)
        self.table = table
        self.sql = sql

    def execute(self, context):
        with Path(os.environ["AIRFLOW_HOME"], "include", f"{self.table}.csv").open() as file:
            rows = list(csv.reader(file))
        database = sqlite3.connect(":memory:")
        database.execute(f"CREATE TABLE {self.table} (day, item)")
        database.executemany(f"INSERT INTO {self.table} VALUES (?, ?)", rows)
        self.log.info("Running %s", self.sql)
        return database.execute(self.sql).fetchone()[0]
