"""Observe psycopg 3, whose generators serve both its sync and async classes, and psycopg2."""

from functools import partial
from typing import Any

from recovery_engine.observe.sql.statement import ConnectionState, closing, statement
from recovery_engine.observe.wrapping import Observing, Wrappers, around

_IN_A_TRANSACTION = (2, 3)
"""libpq's statuses for an open transaction, and for one that has had an error."""


def _state(connection: Any) -> ConnectionState:
    if connection.closed:
        return ConnectionState.LOST
    if connection.info.transaction_status in _IN_A_TRANSACTION:
        return ConnectionState.IN_TRANSACTION
    # In a pipeline the status lags behind the commands.
    if not connection.autocommit or getattr(connection, "_num_transactions", False):
        return ConnectionState.READY
    return ConnectionState.AUTOCOMMIT


def _text(query: Any, connection: Any) -> str | bytes:
    if isinstance(query, str | bytes):
        return query
    if hasattr(query, "strings"):  # A template string.
        return " x ".join(query.strings)
    return str(query.as_string(connection))


def _execute(cursor: Any, query: Any, *args: Any, **kwargs: Any) -> Observing:
    connection = cursor.connection
    return statement(connection, _text(query, connection), _state, lambda _: cursor.rowcount)


def _execute_many(cursor: Any, query: Any, *args: Any, **kwargs: Any) -> Observing:
    return statement(cursor.connection, _text(query, cursor.connection), _state, many=True)


def _command(connection: Any, command: Any, *args: Any, **kwargs: Any) -> Observing:
    return statement(connection, _text(command, connection), _state)


def _named(verb: str, cursor: Any, name: object, *args: Any, **kwargs: Any) -> Observing:
    return statement(cursor.connection, verb.format(name), _state)


def _copy_from(cursor: Any, file: object, table: object, *args: Any, **kwargs: Any) -> Observing:
    return _named("copy {} from stdin", cursor, table)


_CURSOR_3 = {
    "BaseCursor._execute_gen": around(_execute),
    "BaseCursor._executemany_gen_pipeline": around(_execute_many),
    "BaseCursor._executemany_gen_no_pipeline": around(_execute_many),
    "BaseCursor._stream_send_gen": around(_execute_many),
    "BaseCursor._start_copy_gen": around(_execute_many),
}

WRAPPERS: Wrappers = {
    "psycopg._cursor_base": _CURSOR_3,
    "psycopg": {
        "BaseConnection._exec_command": around(_command),
        "Connection.close": around(partial(closing, _state)),
        "AsyncConnection.close": around(partial(closing, _state)),
    },
    "psycopg2.extensions": {
        "cursor.execute": around(_execute),
        "cursor.executemany": around(_execute_many),
        "cursor.copy_expert": around(lambda cursor, sql, *a, **k: _execute_many(cursor, sql)),
        "cursor.copy_from": around(_copy_from),
        "cursor.callproc": around(partial(_named, "call {}")),
        "connection.commit": around(partial(_command, command="commit")),
        "connection.rollback": around(partial(closing, _state)),
        "connection.close": around(partial(closing, _state)),
    },
}
