"""Hooks for PostgreSQL, MySQL and SQLite, for images without their providers."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from typing import Any, ClassVar

from dagpod.sdk.hooks import BaseHook
from dagpod.sdk.values import listed


def fetch_all_handler(cursor: Any) -> list[tuple[Any, ...]] | None:
    return list(cursor.fetchall()) if cursor.description else None


def fetch_one_handler(cursor: Any) -> Any:
    return cursor.fetchone() if cursor.description else None


class DbApiHook(BaseHook):
    """Runs SQL through the database's own driver, whose placeholders `parameters` fill."""

    conn_name_attr = "conn_id"
    default_conn_name: ClassVar[str] = "default_conn_id"
    placeholder: ClassVar[str] = "%s"

    def __init__(
        self,
        conn_id: str | None = None,
        schema: str | None = None,
        database: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__()
        setattr(self, self.conn_name_attr, conn_id or kwargs.pop(self.conn_name_attr, self.default_conn_name))
        if kwargs:
            raise TypeError(
                f"{type(self).__name__} takes `{min(kwargs)}` only with its provider package installed"
            )
        self.database = database or schema

    def _connection(self) -> Any:
        connection = self.get_connection(getattr(self, self.conn_name_attr))
        connection.schema = self.database or connection.schema
        return connection

    def get_sqlalchemy_engine(self) -> Any:
        from dagpod.bodies import sql

        return sql.engine(self._connection())

    def get_uri(self) -> str:
        return str(self.get_sqlalchemy_engine().url.render_as_string(hide_password=False))

    def get_conn(self) -> Any:
        pooled = self.get_sqlalchemy_engine().raw_connection()
        driver = pooled.driver_connection
        pooled.detach()
        return driver

    def get_cursor(self) -> Any:
        return self.get_conn().cursor()

    def set_autocommit(self, conn: Any, autocommit: bool) -> None:
        conn.autocommit = autocommit

    def run(
        self,
        sql: str | Iterable[str],
        autocommit: bool = False,
        parameters: Any = None,
        handler: Callable[[Any], Any] | None = None,
        split_statements: bool = False,
        return_last: bool = True,
    ) -> Any:
        """What `handler` makes of the last statement's cursor, or for a list of statements of each one's."""
        from dagpod.templating.sql import language_of, statements

        # A driver takes several statements at once only without parameters, and SQLite's never does.
        language = language_of(self._connection().conn_type)
        parts = [part for text in listed(sql) for part in statements(text, language)]
        results = []
        with closing(self.get_conn()) as conn:
            if autocommit:
                self.set_autocommit(conn, True)
            with closing(conn.cursor()) as cursor:
                for statement in parts:
                    cursor.execute(statement, *([parameters] if parameters else []))
                    results.append(handler(cursor) if handler else None)
            conn.commit()
        if not (handler and results):
            return None
        return results[-1] if isinstance(sql, str) and (return_last or not split_statements) else results

    def get_records(self, sql: str | Iterable[str], parameters: Any = None) -> Any:
        return self.run(sql, parameters=parameters, handler=fetch_all_handler)

    def get_first(self, sql: str | Iterable[str], parameters: Any = None) -> Any:
        return self.run(sql, parameters=parameters, handler=fetch_one_handler)

    def get_pandas_df(self, sql: str, parameters: Any = None, **kwargs: Any) -> Any:
        from importlib import import_module

        return import_module("pandas").read_sql(
            sql, self.get_sqlalchemy_engine(), params=parameters, **kwargs
        )

    get_df = get_pandas_df

    def insert_rows(
        self,
        table: str,
        rows: Iterable[Sequence[Any]],
        target_fields: Sequence[str] | None = None,
        commit_every: int = 0,
    ) -> None:
        """Inserts all rows in one transaction."""
        if not (values := [tuple(row) for row in rows]):
            return
        columns = f"({', '.join(target_fields)})" if target_fields else ""
        placeholders = ", ".join([self.placeholder] * len(values[0]))
        with closing(self.get_conn()) as conn, closing(conn.cursor()) as cursor:
            cursor.executemany(f"INSERT INTO {table} {columns} VALUES ({placeholders})", values)
            conn.commit()


class PostgresHook(DbApiHook):
    conn_name_attr = "postgres_conn_id"
    default_conn_name = "postgres_default"


class MySqlHook(DbApiHook):
    conn_name_attr = "mysql_conn_id"
    default_conn_name = "mysql_default"

    def set_autocommit(self, conn: Any, autocommit: bool) -> None:
        conn.autocommit(autocommit)


class SqliteHook(DbApiHook):
    conn_name_attr = "sqlite_conn_id"
    default_conn_name = "sqlite_default"
    placeholder = "?"

    def set_autocommit(self, conn: Any, autocommit: bool) -> None:
        conn.isolation_level = None if autocommit else ""
