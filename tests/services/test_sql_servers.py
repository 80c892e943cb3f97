"""The `sql` body and sensor on PostgreSQL and MariaDB."""

import pytest

from tests.runtime.shapes import connections, python
from tests.runtime.sql_places import check_every_place
from tests.services import databases

SERVERS = {"postgresql": databases.postgresql, "mysql": databases.mariadb}


@pytest.fixture(scope="module", params=SERVERS)
def server(request):
    with SERVERS[request.param]() as uri:
        yield request.param, uri


def test_any_value_arrives_as_text_in_any_place(server, monkeypatch):
    language, uri = server
    monkeypatch.setenv("AIRFLOW_CONN_DB", uri)
    check_every_place("db", language)


async def test_tasks_load_check_and_read(server, run_dag):
    _, uri = server
    load = """
        CREATE TABLE sales (city VARCHAR(99), total DECIMAL(9, 2), day DATE);
        INSERT INTO sales VALUES ('{{ params.city }}', :total, '{{ ds }}');
        SELECT * FROM sales WHERE city LIKE '%DROP%' AND city IN :cities
    """
    parameters = {"total": "1.50", "cities": ["{{ params.city }}"]}
    tasks = [
        {"id": "load", "sql": {"connection": "db", "query": load, "parameters": parameters}},
        {
            "id": "undone",
            "dependsOn": ["load"],
            "sql": {"connection": "db", "query": "DELETE FROM sales; SELECT nope"},
        },
        {
            "id": "kept",
            "dependsOn": ["undone"],
            "triggerRule": "all_done",
            "sensor": {"sql": {"connection": "db", "query": "SELECT count(*) FROM sales"}, "timeout": "1s"},
        },
        python("read", "def main(ti): return list(map(str, ti.xcom_pull('load')[0]))", dependsOn=["load"]),
        {"id": "refused", "sql": {"connection": "wrong", "query": "SELECT 1"}},
    ]
    city = "\\'); DROP TABLE sales; --"
    secret = connections(db=uri, wrong=uri.replace(databases.PASSWORD, "mistaken"))
    run = await run_dag({"tasks": tasks}, conf={"city": city}, logical_date="2027-01-05", objects=[secret])
    assert await run.xcom("read") == [city, "1.50", "2027-01-05"]
    assert run.tasks["undone"].message.startswith("statement 2 of 2: ")
    assert await run.xcom("kept") == 1
    assert run.tasks["refused"].reason == "ConnectionFailed"
    assert "dagpod" in run.tasks["refused"].message
    assert "mistaken" not in run.tasks["refused"].message + await run.log("refused")
