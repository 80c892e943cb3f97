"""Airflow's templates, with the values that a run supplies kept as data."""
