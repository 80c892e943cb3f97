import sqlite3

import pytest

from dagpod.errors import TemplateError
from dagpod.templating.sql import statements
from tests.runtime.shapes import connections, render
from tests.runtime.sql_places import check_every_place


def test_any_value_arrives_as_text_in_any_place(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW_CONN_DB", f"sqlite:///{tmp_path}/a.db")
    check_every_place("db", "sqlite")


@pytest.mark.parametrize(
    ("template", "value", "query"),
    [
        ("LIMIT {{ params.x }}", "10", "LIMIT 10"),
        ("WHERE a = {{ params.x }}", "a", "WHERE a = 'a'"),
        ("SELECT 1 -{{ params.x }}", -1, "SELECT 1 - -1"),
        ("FROM {{ params.x }} JOIN t_{{ params.x }}", "s.eu", "FROM s.eu JOIN t_s.eu"),
        ("SELECT {{ params.x }} ORDER BY a {{ params.x }}", "desc", "SELECT 'desc' ORDER BY a desc"),
        ("ORDER BY a DESC, {{ params.x }}, {{ params.x }}", "b", "ORDER BY a DESC, b, b"),
        ("WHERE \"{{ params.x }}\" = '{{ params.x }}'", "a", "WHERE \"a\" = 'a'"),
        ("WHERE a BETWEEN 'a' AND {{ params.x }} OR b", "c", "WHERE a BETWEEN 'a' AND 'c' OR b"),
        ("FROM {{ params.x }}", "a; DROP", "FROM 'a; DROP'"),
        ("IN ({{ params.x | join(', ') }})", [1, "b'"], "IN (1, 'b''')"),
        ("IN ('{{ params.x | join(\"', '\") }}')", ["a", "b'"], "IN ('a', 'b''')"),
        ("WHERE {{ params.x | safe }}", "a = 'b'", "WHERE a = 'b'"),
    ],
)
def test_a_value_outside_quotes_takes_the_form_that_fits(template, value, query):
    assert render(template, "postgresql", x=value) == query


@pytest.mark.parametrize(
    ("template", "language"),
    [("FROM t_{{ params.x }}", "mysql"), ("'{{ params.x }}'", "sql"), ("{{ params.x }}", "sqlite")],
)
def test_a_value_that_cannot_be_quoted_is_refused(template, language):
    with pytest.raises(TemplateError, match="cannot be kept as data"):
        render(template, language, x="a\\'; --")


@pytest.mark.parametrize("condition", ["@ <> 'kept'", "a AND (@ IS NOT NULL)", "NOT @ IN (1)", "a OR @=1"])
def test_a_column_never_turns_into_a_string_that_matches_every_row(condition):
    with pytest.raises(TemplateError, match="a column or a string"):
        render(f"DELETE FROM t WHERE {condition}".replace("@", "{{ params.x }}"), "sqlite", x="state")


def test_a_routine_is_one_statement():
    routine = "CREATE PROCEDURE p() BEGIN IF a THEN SELECT CASE WHEN b THEN 1 END; END IF; SELECT ';'; END"
    assert statements(f"BEGIN; {routine}; -- c;\nSELECT 1;;", "mysql") == [
        "BEGIN",
        routine,
        "-- c;\nSELECT 1",
    ]


async def test_statements_share_a_transaction_and_bind_parameters(run_dag, tmp_path):
    good = """
        CREATE TABLE t (v TEXT); CREATE TABLE log (v TEXT);
        CREATE TRIGGER copy AFTER INSERT ON t BEGIN INSERT INTO log VALUES (new.v); END;
        INSERT INTO t VALUES (:city), (':city 5%'), ('other');
        SELECT v FROM log WHERE v IN :wanted ORDER BY v;
    """
    parameters = {"city": "{{ params.city }}", "wanted": ["O'Hare", ":city 5%"]}
    tasks = [
        {"id": "good", "sql": {"connection": "db", "query": good, "parameters": parameters}},
        {
            "id": "bad",
            "dependsOn": ["good"],
            "sql": {"connection": "db", "query": "DROP TABLE t; SELECT nope"},
        },
        {"id": "ready", "dependsOn": ["good"], "sensor": {"sql": {"connection": "db", "query": "SELECT 3"}}},
        {
            "id": "vacuum",
            "dependsOn": ["bad"],
            "triggerRule": "all_done",
            "sql": {"connection": "db", "query": "VACUUM", "autocommit": True},
        },
        {"id": "lost", "sql": {"connection": "absent", "query": "SELECT 1"}},
    ]
    database = connections(db={"conn_type": "sqlite", "host": f"{tmp_path}/a.db"})
    run = await run_dag({"tasks": tasks}, conf={"city": "O'Hare"}, objects=[database])
    assert await run.xcom("good") == [[":city 5%"], ["O'Hare"]]
    assert run.tasks["bad"].message == "statement 2 of 2: no such column: nope"
    assert sqlite3.connect(tmp_path / "a.db").execute("SELECT count(*) FROM t").fetchall() == [(3,)]
    assert await run.xcom("ready") == 3
    assert run.phases["vacuum"] == "Succeeded"
    assert run.tasks["lost"].reason == "ConnectionNotFound"
