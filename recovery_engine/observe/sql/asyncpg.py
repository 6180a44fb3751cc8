"""Observe asyncpg."""

from functools import partial
from typing import Any

from recovery_engine.observe.sql.statement import ConnectionState, closing, statement
from recovery_engine.observe.wrapping import Observing, Wrappers, around


def _state(connection: Any) -> ConnectionState:
    if connection.is_closed():
        return ConnectionState.LOST
    return (
        ConnectionState.IN_TRANSACTION
        if connection.is_in_transaction()
        else ConnectionState.AUTOCOMMIT
    )


def _rows(status: object) -> int:
    """Read the count from a status such as "UPDATE 3"."""
    count = str(status).rpartition(" ")[2]
    return int(count) if count.isdigit() else -1


def _execute(connection: Any, query: str, *args: Any, **kwargs: Any) -> Observing:
    return statement(connection, query, _state, _rows)


def _fetch(connection: Any, query: str = "", *args: Any, command: str = "", **_: Any) -> Observing:
    return statement(connection, query or command, _state)


def _copy(connection: Any, table_name: str, *args: Any, **kwargs: Any) -> Observing:
    return statement(connection, f"copy {table_name} from stdin", _state)


def _prepared(prepared: Any, *args: Any, many: bool = False, **kwargs: Any) -> Observing:
    def rows(result: object) -> int:
        return -1 if many else _rows(prepared.get_statusmsg())

    return statement(prepared._connection, prepared._query, _state, rows)


_FETCHES, _MANY = ("fetch", "fetchval", "fetchrow"), ("executemany", "fetchmany")

WRAPPERS: Wrappers = {
    "asyncpg.connection": {
        "Connection.execute": around(_execute),
        **{f"Connection.{name}": around(_fetch) for name in (*_FETCHES, *_MANY)},
        "Connection.copy_to_table": around(_copy),
        "Connection.copy_records_to_table": around(_copy),
        "Connection.close": around(partial(closing, _state)),
        "Connection.terminate": around(partial(closing, _state)),
    },
    "asyncpg.prepared_stmt": {
        **{f"PreparedStatement.{name}": around(_prepared) for name in _FETCHES},
        **{f"PreparedStatement.{name}": around(partial(_prepared, many=True)) for name in _MANY},
    },
}
