"""Observe sqlite3, and aiosqlite, which runs it on a thread.

A trace callback would need no patch. But it takes the place of the program's own, and it deadlocks
a connection that threads share.
"""

import os
import re
import weakref
from functools import partial
from typing import Any

from recovery_engine.core.abandoned import is_abandoned, timeouts
from recovery_engine.core.call import Call, handed_over_by, running
from recovery_engine.core.effects import Report, calls_around, watching
from recovery_engine.observe.files import is_temporary
from recovery_engine.observe.sql.parsing import statements_in
from recovery_engine.observe.sql.statement import ConnectionState, closing, statement
from recovery_engine.observe.threads import followed
from recovery_engine.observe.transactions import Transaction
from recovery_engine.observe.upkeep import is_upkeep
from recovery_engine.observe.wrapping import Method, Observing, Wrap, Wrappers, around

_ATTACH = re.compile(r"(?i)\battach\b")


def _state(connection: Any) -> ConnectionState:
    try:
        if not connection.in_transaction:
            return ConnectionState.AUTOCOMMIT
        return ConnectionState.IN_TRANSACTION if connection.total_changes else ConnectionState.READY
    except Exception:  # It is closed.
        return ConnectionState.LOST


def _connect(database: Any = None, *args: Any, **kwargs: Any) -> Observing:
    """Mark a scratch database: one in memory, or in a temporary file of this attempt's."""
    connection, error = yield
    path, calls = os.fsdecode(database), watching()
    if error is None and calls and (path in (":memory:", "") or is_temporary(path, calls[0])):
        # A connection takes no weak reference, and its id is used again. Its functions die with it.
        connection.create_function("recovery_engine_scratch", 0, marker := lambda: None)
        for call in calls:
            call.notes["scratch", id(connection)] = weakref.ref(marker)


def _is_scratch(call: Call, connection: Any, sql: str) -> bool:
    marker = call.notes.get(key := ("scratch", id(connection)))
    if marker is not None and "attach" in sql.lower() and _ATTACH.search(sql):
        for each in (call, *watching()):
            each.notes.pop(key, None)
        return False
    return marker is not None and marker() is not None


def _run(owner: Any, sql: Any = "", *args: Any, many: bool = False) -> Observing:
    connection, call = getattr(owner, "connection", owner), calls_around(running.get())[0]
    if not isinstance(sql, str) or (state := _state(connection)) is ConnectionState.LOST:
        return
    if _is_scratch(call, connection, sql):
        return
    transaction = Transaction.of(connection, is_open=state is ConnectionState.IN_TRANSACTION)
    if call.notes.get(key := ("sqlite", id(connection)), [None])[0] is not transaction:
        call.notes[key] = transaction, {}
    _, known = call.notes[key]

    def remember(made: Report) -> None:
        # In a graph that a retry resumes, each node's write has to be reported.
        bars = made.entries and not any(entry.in_saved_graph for _, entry in made.entries)
        if bars and len(parts := statements_in(sql)) == 1:
            known[parts[0].name] = connection.in_transaction and transaction.level

    rows = partial(_changes_since, connection, connection.total_changes)
    yield from statement(connection, sql, _state, rows, many=many, remote=False, on_write=remember)


def _tells_nothing_new(call: Call, connection: Any, sql: str) -> bool:
    """Return whether the statement reads, or is a write like one that is reported already."""
    seen = call.notes.get(("sqlite", id(connection)))
    if seen is None or ("scratch", id(connection)) in call.notes:
        return _is_scratch(call, connection, sql)
    if not (parts := statements_in(sql)):
        return True
    transaction, known = seen
    is_known = known.get(parts[0].name) is (connection.in_transaction and transaction.level)
    return is_known and not (timeouts.get() and is_abandoned())


def _changes_since(connection: Any, before: int, result: object) -> int:
    return int(connection.total_changes - before)


def _run_script(owner: Any, sql: Any = "") -> Observing:
    connection = getattr(owner, "connection", owner)
    if getattr(connection, "autocommit", None) is not False:
        Transaction.of(connection).commit()  # sqlite3 does that before any script.
    return _run(owner, sql)


def _commit(connection: Any) -> Observing:
    return _run(connection, "commit")


def _close(connection: Any) -> Observing:
    if not _is_scratch(calls_around(running.get())[0], connection, ""):
        yield from closing(_state, connection)


def _exit(connection: Any, raised: Any, *rest: Any) -> Observing:
    return _commit(connection) if raised is None else _close(connection)


def _execute(original: Method) -> Method:
    """Wrap `execute` with a quicker check than `around`'s, as a statement takes microseconds."""
    observed, call_here, calls_elsewhere = around(_run)(original), running.get, handed_over_by.get

    def execute(self: Any, sql: Any, parameters: Any = (), /) -> Any:
        if (call := call_here()) is None and not calls_elsewhere():
            return original(self, sql, parameters)
        call, connection = call or calls_elsewhere()[-1], getattr(self, "connection", self)
        if type(sql) is not str or not _tells_nothing_new(call, connection, sql):
            return observed(self, sql, parameters)
        try:
            return original(self, sql, parameters)
        except Exception:
            if _state(connection) is ConnectionState.AUTOCOMMIT:  # An error can end a transaction.
                Transaction.of(connection).roll_back()
            raise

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
        "connect": around(_connect),
        **{f"Connection.{name}": wrap for name, wrap in _STATEMENTS.items()},
        **{f"Cursor.{name}": wrap for name, wrap in _STATEMENTS.items()},
        "Connection.commit": around(_commit),
        "Connection.__exit__": around(_exit),
        "Connection.rollback": around(_close),
        "Connection.close": around(_close),
    },
    "aiosqlite": {"Connection._execute": _on_its_thread},
}
