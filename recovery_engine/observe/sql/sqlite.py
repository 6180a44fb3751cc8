"""Observe sqlite3, and aiosqlite, which runs it on a thread.

A trace callback would need no patch. But it takes the place of the program's own, and it deadlocks
a connection that threads share.
"""

from functools import partial
from typing import Any

from recovery_engine.core.call import handed_over_by, running
from recovery_engine.observe.sql.statement import ConnectionState, closing, statement
from recovery_engine.observe.threads import followed
from recovery_engine.observe.transactions import Transaction
from recovery_engine.observe.upkeep import is_upkeep
from recovery_engine.observe.wrapping import Method, Observing, Wrap, Wrappers, around


def _state(connection: Any) -> ConnectionState:
    try:
        return (
            ConnectionState.IN_TRANSACTION
            if connection.in_transaction
            else ConnectionState.AUTOCOMMIT
        )
    except Exception:  # It is closed.
        return ConnectionState.LOST


def _run(owner: Any, sql: Any = "", *args: Any, many: bool = False) -> Observing:
    connection = getattr(owner, "connection", owner)
    if isinstance(sql, str) and _state(connection) is not ConnectionState.LOST:
        before = connection.total_changes
        rows = partial(_changes_since, connection, before)
        yield from statement(connection, sql, _state, rows, many=many, remote=False)


def _changes_since(connection: Any, before: int, result: object) -> int:
    return int(connection.total_changes - before)


def _run_script(owner: Any, sql: Any = "") -> Observing:
    connection = getattr(owner, "connection", owner)
    if getattr(connection, "autocommit", None) is not False:
        Transaction.of(connection).commit()  # sqlite3 does that before any script.
    return _run(owner, sql)


def _commit(connection: Any) -> Observing:
    return _run(connection, "commit")


def _exit(connection: Any, raised: Any, *rest: Any) -> Observing:
    return _commit(connection) if raised is None else closing(connection)


def _execute(original: Method) -> Method:
    """A statement can take a microsecond, so this has its own check and a fixed signature."""
    observed, call_here, calls_elsewhere = around(_run)(original), running.get, handed_over_by.get

    def execute(self: Any, sql: Any, parameters: Any = (), /) -> Any:
        if call_here() is None and not calls_elsewhere():
            return original(self, sql, parameters)
        return observed(self, sql, parameters)

    return execute


def _on_its_thread(original: Method) -> Method:
    async def execute(self: Any, fn: Method, /, *args: Any, **kwargs: Any) -> Any:
        work = followed(fn)
        return await original(self, fn if work is None or is_upkeep() else work, *args, **kwargs)

    return execute


_STATEMENTS: dict[str, Wrap] = {
    "execute": _execute,
    "executemany": around(partial(_run, many=True)),
    "executescript": around(_run_script),
}

WRAPPERS: Wrappers = {
    "sqlite3": {
        **{f"Connection.{name}": wrap for name, wrap in _STATEMENTS.items()},
        **{f"Cursor.{name}": wrap for name, wrap in _STATEMENTS.items()},
        "Connection.commit": around(_commit),
        "Connection.__exit__": around(_exit),
        "Connection.rollback": around(closing),
        "Connection.close": around(closing),
    },
    "aiosqlite": {"Connection._execute": _on_its_thread},
}
