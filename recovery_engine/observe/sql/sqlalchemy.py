"""Observe SQLAlchemy over any driver that has no observer of its own."""

from functools import partial
from typing import Any

from recovery_engine.observe.sql.statement import ConnectionState, closing, statement
from recovery_engine.observe.wrapping import Observing, Wrappers, around

_OBSERVED_DRIVERS = ("pysqlite", "aiosqlite", "psycopg", "psycopg2", "asyncpg")


def _state(connection: Any) -> ConnectionState:
    if connection.closed or connection.invalidated:
        return ConnectionState.LOST
    if connection._is_autocommit_isolation():
        return ConnectionState.AUTOCOMMIT
    return ConnectionState.IN_TRANSACTION if connection.in_transaction() else ConnectionState.READY


def _execute(
    connection: Any, dialect: Any, constructor: Any, sql: Any, values: Any, *args: Any, **_: Any
) -> Observing:
    if dialect.driver not in _OBSERVED_DRIVERS:
        many = isinstance(values, list) and len(values) > 1
        yield from statement(connection, str(sql), _state, lambda got: got.rowcount, many=many)


def _control(sql: str, connection: Any, *args: Any) -> Observing:
    if connection.dialect.driver not in _OBSERVED_DRIVERS:
        is_rollback = sql == "rollback"
        yield from (
            closing(_state, connection) if is_rollback else statement(connection, sql, _state)
        )


WRAPPERS: Wrappers = {
    "sqlalchemy.engine.base": {
        "Connection._execute_context": around(_execute),
        "Connection._begin_impl": around(partial(_control, "begin")),
        "Connection._commit_impl": around(partial(_control, "commit")),
        "Connection._rollback_impl": around(partial(_control, "rollback")),
    }
}
