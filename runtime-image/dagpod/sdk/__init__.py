"""DAGs in Python, under Airflow's names. Authors import these from `dagpod`."""
