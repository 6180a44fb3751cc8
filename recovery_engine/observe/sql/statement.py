"""Follow one call of a database's driver, and what it does to the connection's transaction."""

from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from recovery_engine.core.effects import Report
from recovery_engine.observe.reporting import report
from recovery_engine.observe.sql.parsing import Statement, Verb, statements_in
from recovery_engine.observe.transactions import Transaction
from recovery_engine.observe.wrapping import Observing


class ConnectionState(Enum):
    """How a connection stands."""

    AUTOCOMMIT = auto()
    READY = auto()
    """A write would wait for a commit, and none can be waiting yet."""
    IN_TRANSACTION = auto()
    LOST = auto()


def statement(
    connection: Any,
    sql: str | bytes,
    state: Callable[[Any], ConnectionState],
    rows: Callable[[Any], int] = lambda result: -1,
    *,
    many: bool = False,
    remote: bool = True,
    on_write: Callable[[Report], None] = lambda made: None,
) -> Observing:
    """Observe one call.

    Args:
        state: Tells how the connection stands.
        rows: Given the call's result, tells how many rows it changed, or -1 if that is not known.
        many: It runs for several rows of values, so it may fail after some are written.
        on_write: Is given the report of a write that has changed rows.
    """
    parts = statements_in(sql.decode(errors="replace") if isinstance(sql, bytes) else sql)
    if (before := state(connection)) is ConnectionState.LOST:
        return
    transaction = Transaction.of(connection, is_open=before is ConnectionState.IN_TRANSACTION)
    names = dict.fromkeys(part.name for part in parts if part.verb is Verb.WRITE)
    what = f"SQL {', '.join(names)}"
    made = report(what, remote=remote) if names else None
    result, error = yield
    after = state(connection)
    commits = any(part.verb is Verb.COMMIT for part in parts)
    if error is None:
        if made is not None and parts[0].counts_rows and rows(result) == 0:
            made.withdraw()
        elif made is not None:
            on_write(made)
            transaction.add(what, made)
        for part in parts if made is None or commits else ():
            _control(transaction, part, may_roll_back=made is None)
        if after is ConnectionState.AUTOCOMMIT:
            transaction.commit()
        return
    gave_up = isinstance(error, TimeoutError) or not isinstance(error, Exception)
    unanswered = remote and (after is ConnectionState.LOST or gave_up)
    if made is not None:
        may_have_written = unanswered or many or len(parts) > 1
        transaction.add(what, made) if may_have_written else made.failed(refused=True)
    has_ended = after in (ConnectionState.AUTOCOMMIT, ConnectionState.LOST)
    by_itself = before is ConnectionState.AUTOCOMMIT and has_ended
    if (commits and (unanswered or made is not None)) or by_itself:
        transaction.commit(answered=False)
    elif has_ended or (commits and remote):
        transaction.roll_back()


def _control(transaction: Transaction, part: Statement, *, may_roll_back: bool) -> None:
    match part.verb:
        case Verb.COMMIT:
            transaction.commit()
        case Verb.ROLLBACK if may_roll_back:
            transaction.roll_back()
        case Verb.ROLLBACK_TO if may_roll_back:
            transaction.roll_back_to(part.name)
        case Verb.SAVEPOINT:
            transaction.save(part.name)
        case Verb.RELEASE:
            transaction.release(part.name)


def closing(
    state: Callable[[Any], ConnectionState], connection: Any, *args: Any, **kwargs: Any
) -> Observing:
    """Observe a rollback or a close. Even one that fails leaves nothing to be committed."""
    is_open = state(connection) is ConnectionState.IN_TRANSACTION
    yield
    Transaction.of(connection, is_open=is_open).roll_back()
