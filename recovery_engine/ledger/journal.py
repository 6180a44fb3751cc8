"""Writes that must never take the agent down: they wait in a buffer while the ledger is away."""

import logging
import re
import threading
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from sqlalchemy import Connection, Executable, Row, Table, select
from sqlalchemy.exc import DataError, IntegrityError

from recovery_engine.diagnosis import redact
from recovery_engine.ledger import forks
from recovery_engine.ledger.database import Database
from recovery_engine.protocol.errors import LedgerError, UnknownId

BUFFER_SIZE = 15_000
"""Writes kept while the ledger is away. Beyond that the oldest are dropped."""

Write = tuple[Executable, dict[str, Any]]
T = TypeVar("T")

_ID_LENGTH = 12
_TOO_BIG_TO_INDEX = "54000"
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_log = logging.getLogger("recovery_engine")


def storable(text: str) -> str:
    """Return `text` without what a database refuses: NUL and lone surrogates."""
    if text.isascii() and "\0" not in text:
        return text
    return _UNSTORABLE.sub("\ufffd", text)


class Journal:
    """The way to the database for every part of the ledger."""

    def __init__(self, database: Database, now: Callable[[], float]) -> None:
        self.database = database
        self.now = now
        self._waiting: deque[Write] = deque()
        self._flushing = threading.Lock()
        self._dropped = 0
        self._away = False
        forks.reset_in_child(self)

    def write(self, *writes: Write) -> None:
        """Write now if the ledger is there, else later. Never raises."""
        self._keep(writes)
        self.softly(self.flush)
        self._trim()

    def write_later(self, *writes: Write) -> None:
        """Leave these for the next flush. It does no I/O, so an event loop may call it."""
        self._keep(writes)
        self._trim()

    def softly(self, action: Callable[[], T], *, insist: bool = False) -> T | None:
        """Run a ledger action that recovery can do without: a failure warns and gives None.

        After a stall the action is not even tried for a while, unless the caller insists.
        """
        if self.database.patience.spent and not insist:
            return None
        try:
            return action()
        except LedgerError as error:
            if not self._away:
                _log.warning("%s. Recovery goes on; records are buffered.", redact(str(error)))
            self._away = True
            return None

    def flush(self) -> None:
        """Write what is waiting, or raise LedgerError and keep it."""
        # Even with nothing waiting, another thread may be writing this thread's records.
        try:
            with self.database.patience.turn(self._flushing):
                while self._waiting and not self._write_waiting():
                    pass
        except TimeoutError as error:
            raise self.database.error(error) from error

    def rows(self, query: Executable, values: dict[str, Any] | None = None) -> list[Row[Any]]:
        """Read, after anything that is waiting. A ledger with no file is empty."""
        self.flush()
        if self.database.create and self.database.missing:
            return []
        with self.database.reading() as connection:
            return list(connection.execute(query, values))

    def by_prefix(self, table: Table, prefix: str, what: str) -> Row[Any]:
        """Return the one row whose id starts with `prefix`. Errors call the record `what`."""
        start = storable(str(prefix)).strip().lower()
        # A range uses the index where LIKE would not. No character of an id sorts after "z".
        near = table.c.id.between(start, start.ljust(_ID_LENGTH, "z"))
        found = self.rows(select(table).where(near).order_by(table.c.id).limit(4)) if start else []
        rows = [row for row in found if row.id.startswith(start)]
        if not rows:
            raise UnknownId(f"No {what} has the id {prefix!r} in {self.database.name}.")
        if len(rows) > 1:
            ids = ", ".join(row.id for row in rows)
            raise UnknownId(f"The id {prefix!r} fits several {what}s ({ids}). Give more of it.")
        return rows[0]

    def transaction(self, *, durable: bool = False) -> AbstractContextManager[Connection]:
        """Open a transaction for a write whose caller must know the result."""
        self.flush()
        return self.database.writing(durable=durable)

    def write_at_once(self, sql: str, values: dict[str, Any]) -> bool:
        """Try `Database.write_at_once`, unless earlier writes are waiting."""
        is_next = not (self._waiting or self._flushing.locked())
        return is_next and self.database.write_at_once(sql, _storable(values))

    def write_with(self, connection: Connection, writes: Iterable[Write]) -> None:
        """Make writes a part of an open transaction."""
        for statement, values in writes:
            connection.execute(statement, _storable(values))

    def forget_parent(self) -> None:
        """Empty the buffer in a forked child, because it is the parent's to write."""
        self._waiting, self._flushing = deque(), threading.Lock()

    def _keep(self, writes: Iterable[Write]) -> None:
        # A list goes in at one stroke, so no other thread's flush can split the writes.
        self._waiting.extend([(statement, _storable(values)) for statement, values in writes])

    def _trim(self) -> None:
        while len(self._waiting) > BUFFER_SIZE:
            self._waiting.popleft()
            self._dropped += 1

    def _write_waiting(self) -> bool:
        """Write the buffer. If the database refuses one write, drop it and return False."""
        taken: list[Write] = []
        try:
            with self.database.writing() as connection:
                for write in _drain(self._waiting):
                    taken.append(write)
                    connection.execute(*write)
        except BaseException as error:
            refused = bool(taken) and _would_fail_for_ever(error.__cause__)
            self._waiting.extendleft(reversed(taken[:-1] if refused else taken))
            if not refused:
                raise
            _log.warning("%s. That one record is dropped.", redact(str(error)))
            return False
        if self._away:
            _log.warning("The ledger is back; %d buffered records were lost.", self._dropped)
        self._away, self._dropped = False, 0
        return True


def _storable(values: dict[str, Any]) -> dict[str, Any]:
    return {name: storable(v) if isinstance(v, str) else v for name, v in values.items()}


def _would_fail_for_ever(error: BaseException | None) -> bool:
    too_big = getattr(getattr(error, "orig", None), "sqlstate", None) == _TOO_BIG_TO_INDEX
    return too_big or isinstance(error, DataError | IntegrityError)


def _drain(waiting: deque[Write]) -> Iterable[Write]:
    for _ in range(len(waiting)):
        try:
            yield waiting.popleft()
        except IndexError:
            return
