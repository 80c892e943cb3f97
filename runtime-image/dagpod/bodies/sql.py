"""Runs SQL through SQLAlchemy."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from dagpod import xcom
from dagpod.connections import Connection
from dagpod.errors import FailTask, TaskError
from dagpod.templating import sql as lexer
from dagpod.templating.quoting import edited

try:
    import sqlalchemy
except ModuleNotFoundError:
    raise FailTask(
        "`sql` needs SQLAlchemy: install it in the task's image, or use the runtime image"
    ) from None

if TYPE_CHECKING:
    from dagpod.attempt import Attempt

CONNECT_SECONDS = 30
_DRIVERS = {"postgresql": "postgresql+psycopg", "mysql": "mysql+pymysql", "sqlite": "sqlite"}
_AIRFLOWS_EXTRAS = {
    "iam",
    "redshift",
    "cursor",
    "cluster-identifier",
    "aws_conn_id",
    "client",
    "sqlalchemy_scheme",
}
_PLACEHOLDER = re.compile(r"(?<![:\w]):([^\W\d]\w*)")


def perform(attempt: Attempt, body: dict[str, Any]) -> list[list[Any]] | None:
    return run(body["connection"], body["query"], body.get("parameters"), body.get("autocommit", False))


def url(connection: Connection) -> sqlalchemy.URL:
    language = lexer.language_of(connection.conn_type)
    if language not in _DRIVERS:
        raise FailTask(
            f"the connection {connection.conn_id!r} has the type {connection.conn_type!r}, "
            "and `sql` takes postgres, mysql or sqlite"
        )
    if language == "sqlite":
        # Airflow has the path in `host`, and a URI like sqlite:////data/a.db has it in `schema`.
        path = "/".join(filter(None, (connection.host, connection.schema)))
        return sqlalchemy.URL.create("sqlite", database=path)
    extras = {
        name: str(value) for name, value in connection.extra_dejson.items() if name not in _AIRFLOWS_EXTRAS
    }
    return sqlalchemy.URL.create(
        _DRIVERS[language],
        connection.login,
        connection.password,
        connection.host or None,
        connection.port,
        connection.schema or None,
        {"connect_timeout": str(CONNECT_SECONDS)} | extras,
    )


def engine(connection: Connection) -> sqlalchemy.Engine:
    try:
        return sqlalchemy.create_engine(url(connection), poolclass=sqlalchemy.NullPool, hide_parameters=True)
    except ModuleNotFoundError as error:
        raise FailTask(f"the connection {connection.conn_id!r} needs the package {error.name}") from None


def run(
    connection_id: str, query: str, parameters: Mapping[str, Any] | None = None, autocommit: bool = False
) -> list[list[Any]] | None:
    """Runs the statements, by default in one transaction, and returns the last one's rows."""
    connection = Connection.get(connection_id)
    language = lexer.language_of(connection.conn_type)
    statements = lexer.statements(query, language)
    place, reason = f"cannot connect to {connection_id!r}", "ConnectionFailed"
    rows = None
    try:
        options = {"isolation_level": "AUTOCOMMIT"} if autocommit else {}
        with engine(connection).execution_options(**options).begin() as database:
            reason = "SqlError"
            if language == "sqlite" and not autocommit:
                # Its driver would commit whatever comes before the first INSERT, UPDATE or DELETE.
                database.exec_driver_sql("BEGIN")
            for number, statement in enumerate(statements, 1):
                place = f"statement {number} of {len(statements)}"
                result = database.exec_driver_sql(*_bound(statement, parameters or {}, language))
                rows = [list(row) for row in result] if result.returns_rows else None
                count = max(result.rowcount, 0) if rows is None else len(rows)
                print(f"Ran {place}: {count} {'row' if count == 1 else 'rows'}")
            place = "the commit"
    except sqlalchemy.exc.DBAPIError as error:
        raise TaskError(f"{place}: {' '.join(str(error.orig).split())}", reason=reason) from None
    return rows


def _bound(statement: str, parameters: Mapping[str, Any], language: str) -> tuple[str, dict[str, Any]]:
    """The statement as its driver takes it. SQLAlchemy's `text` would see placeholders inside quotes too."""
    if language != "sqlite":
        statement = statement.replace("%", "%%")
    found = [
        match for match in _PLACEHOLDER.finditer(lexer.code_of(statement, language)) if match[1] in parameters
    ]
    edits: list[tuple[int, int, str]] = []
    values: dict[str, Any] = {}
    for match in found:
        value = parameters[match[1]]
        names = [f"p{len(values) + index}" for index in range(len(value) if isinstance(value, list) else 1)]
        values.update(zip(names, map(_scalar, value if isinstance(value, list) else [value]), strict=True))
        marks = ", ".join(f":{name}" if language == "sqlite" else f"%({name})s" for name in names)
        edits.append(
            (*match.span(), f"({marks or 'SELECT NULL WHERE 1 = 0'})" if isinstance(value, list) else marks)
        )
    return edited(statement, edits), values


def _scalar(value: object) -> object:
    return xcom.encode(value).decode() if isinstance(value, (dict, list)) else value
