"""Connections to the ledger's database. Every failure leaves as a LedgerError."""

import asyncio
import itertools
import logging
import os
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

import tenacity
from sqlalchemy import (
    URL,
    Connection,
    Engine,
    Executable,
    QueuePool,
    Table,
    create_engine,
    event,
    make_url,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, OperationalError, SQLAlchemyError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from recovery_engine.ledger import forks, schema
from recovery_engine.ledger.files import Files, connect, create_file
from recovery_engine.ledger.patience import Patience
from recovery_engine.protocol.errors import LedgerError
from recovery_engine.resources import require

DEFAULT_PATH = ".recovery/ledger.db"
PATIENCE = 5
"""Seconds to wait for a lock or a server."""

# A server that vanishes sends no reset, and the kernel would wait for it for many minutes.
_LIBPQ = {
    "connect_timeout": PATIENCE,
    "tcp_user_timeout": 2 * PATIENCE * 1000,
    "keepalives_idle": PATIENCE,
    "keepalives_interval": 1,
}

_NEVER_WAIT = "PRAGMA busy_timeout = 0; PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 0"
_BETWEEN_CHECKPOINTS = 150
_LOCK_NOT_AVAILABLE = "55P03"
_FAILURES = (SQLAlchemyError, sqlite3.Error, OSError)
_log = logging.getLogger("recovery_engine")
_on_disk: "weakref.WeakValueDictionary[int, Database]" = weakref.WeakValueDictionary()

Location = str | os.PathLike[str] | None


class _Opened(NamedTuple):
    engine: Engine
    files: Files | None = None
    anchor: Connection | None = None
    """Keeps the files open, so that they can be told from new ones and read once deleted."""

    @property
    def outdated(self) -> bool:
        return self.files is not None and self.files.changed

    def close(self) -> None:
        if self.anchor is not None:
            self.anchor.close()
        self.engine.pool.dispose()


class Database:
    """Connects on first use, and again after a failure, a fork or a change of its file."""

    def __init__(self, location: Location, *, create: bool) -> None:
        self._opened: _Opened | None = None
        self._given = _url(location or os.environ.get("RECOVERY_LEDGER") or DEFAULT_PATH)
        self.is_sqlite = self._given.get_backend_name() == "sqlite"
        self.create = create
        self.patience = Patience(PATIENCE)
        self.must_keep: dict[Table, Executable] = {}
        """Queries for the rows to copy from a file that is deleted or replaced to the next."""
        self._rescued: dict[Table, list[dict[str, Any]]] = {}
        self._existed, self._writes_at_once = False, itertools.count(2)
        self._opening, self._writing = threading.Lock(), threading.Lock()
        forks.reset_in_child(self)
        try:
            asyncio.get_running_loop()
        except RuntimeError:
            # Settled now, a relative path outlives a later chdir. On an event loop it waits for
            # its first use, because LangGraph's server counts getcwd as a blocking call.
            _ = self.path

    @cached_property
    def path(self) -> Path | None:
        on_disk = self.is_sqlite and self._given.database != ":memory:"
        return Path(str(self._given.database)).expanduser().absolute() if on_disk else None

    @cached_property
    def url(self) -> URL:
        return self._given.set(database=str(self.path)) if self.path else self._given

    @property
    def name(self) -> str:
        return str(self.path or self.url.set(query={}))

    @cached_property
    def key(self) -> object:
        """Return a value that two objects for one ledger share. Unlike `name`, it never blocks."""
        return id(self) if self._given.database == ":memory:" else str(self._given)

    @property
    def missing(self) -> bool:
        """Return whether the ledger is a file that is not there: not yet, or no longer."""
        self._notice_change()
        return self.path is not None and not os.path.exists(self.path)  # noqa: PTH110

    @property
    def is_open(self) -> bool:
        return self._opened is not None

    def insert(self, table: Table) -> Any:
        """Return an INSERT that can take ON CONFLICT."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def reading(self) -> AbstractContextManager[Connection]:
        return self._connection(write=False, durable=False)

    def writing(self, *, durable: bool = False) -> AbstractContextManager[Connection]:
        """Open a transaction. A `durable` one survives a power cut, at the price of an fsync."""
        return self._connection(write=True, durable=durable)

    def write_at_once(self, sql: str, values: Mapping[str, Any]) -> bool:
        """Run one statement on an open SQLite file, and return whether it changed a row.

        It gives up rather than wait for a lock or the disk, so an event loop may call it. It takes
        a third of the time of `writing`.
        """
        # Now and then it leaves the write to `writing`, which moves the log into the file.
        if next(self._writes_at_once) % _BETWEEN_CHECKPOINTS < 2:
            return False
        with self._no_fork():
            if not self._opening.acquire(blocking=False):
                return False
            try:
                if (opened := self._opened) is None or opened.anchor is None or opened.outdated:
                    return False
                driver: Any = opened.anchor.connection.driver_connection
                if not opened.anchor.info.get("never waits"):
                    driver.executescript(_NEVER_WAIT)
                    opened.anchor.info["never waits"] = True
                return bool(driver.execute(sql, values).rowcount)
            except Exception:  # Also that of a tool which forbids any I/O on an event loop.
                return False
            finally:
                self._opening.release()

    def close(self) -> None:
        with self._no_fork(), suppress(OSError):
            if self._opened is not None:
                with self.patience.turn(self._opening):
                    self._let_go()

    def __del__(self) -> None:
        # Left to the cycle collector, the connections could still be open at a fork.
        if self._opened is not None:
            self._opened.close()

    def forget_parent(self) -> None:
        """Drop the parent's connections in a forked child, without closing them."""
        if self._opened is not None:
            self._opened.engine.dispose(close=False)
        self._opened, self._opening, self._writing = None, threading.Lock(), threading.Lock()

    def error(self, cause: BaseException) -> LedgerError:
        text = str(getattr(cause, "orig", None) or cause).strip().partition("\n")[0]
        return LedgerError(f"Cannot use the ledger {self.name}: {text}")

    @contextmanager
    def _connection(self, *, write: bool, durable: bool) -> Iterator[Connection]:
        started = time.monotonic()
        # SQLite has one writer at a time, so one thread waits for the file and the rest for it.
        turn = self.patience.turn(self._writing) if write and self.is_sqlite else nullcontext()
        try:
            with self._no_fork(), turn, self._using() as opened, opened.engine.connect() as made:
                self._limit_wait(made)
                if write:
                    self._begin(made, durable)
                yield made
                if write:
                    made.commit()
                    self.patience.got_through()
                    if opened.outdated:
                        raise FileNotFoundError("its file went away during a write")
        except _FAILURES as error:
            self.patience.failed(started)
            raise self.error(error) from error

    def _no_fork(self) -> AbstractContextManager[None]:
        return forks.held_off(self.path) if self.is_sqlite else nullcontext()

    @contextmanager
    def _using(self) -> Iterator[_Opened]:
        opened = self._opened
        if opened is None or opened.outdated:
            with self.patience.turn(self._opening):
                if self._opened is not None and self._opened.outdated:
                    self._let_go()
                opened = self._opened = self._opened or self._open()
        try:
            yield opened
        except _FAILURES as error:
            if self._opened is opened and self.url.database != ":memory:" and not _is_a_wait(error):
                self.close()
            raise
        finally:
            if self._opened is not opened:  # It was closed while this connection was out.
                opened.engine.pool.dispose()

    def _limit_wait(self, connection: Connection) -> None:
        driver: Any = connection.connection.driver_connection
        if self.is_sqlite:
            wait = 0 if self.patience.spent else self.patience.seconds
            if connection.info.get("wait") != wait:
                driver.execute(f"PRAGMA busy_timeout = {wait * 1000:.0f}")
                connection.info["wait"] = wait
        elif self.patience.stalled_lately:
            # Its locks are per table, so a write that got through says nothing of the next.
            driver.execute("SET LOCAL lock_timeout = '10ms'")

    def _begin(self, connection: Connection, durable: bool) -> None:
        if self.is_sqlite:
            driver: Any = connection.connection.driver_connection
            if connection.info.get("durable") is not durable:
                driver.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                connection.info["durable"] = durable
            connection.begin()
            # A deferred BEGIN fails at once, without waiting, if another process wrote meanwhile.
            driver.execute("BEGIN IMMEDIATE")
            self.patience.got_through()

    def _notice_change(self) -> None:
        with suppress(OSError):  # The next use reports it.
            if (opened := self._opened) is not None and opened.outdated:
                self.close()

    def _let_go(self) -> None:
        opened, self._opened = self._opened, None
        if opened is None:
            return
        try:
            if opened.files is not None and opened.anchor is not None and opened.outdated:
                self._warn_of_change()
                self._rescue(opened.anchor, opened.files)
                opened.files.remove_orphaned_logs()
        finally:
            opened.close()

    def _warn_of_change(self) -> None:
        self._existed = False
        _log.warning(
            "The ledger %s was deleted, moved or replaced while in use. From now on the file at "
            "that path is used, and earlier records and questions may be missing from it.",
            self.name,
        )

    def _rescue(self, old: Connection, files: Files) -> None:
        with suppress(*_FAILURES):
            for table, query in self.must_keep.items() if self.create else ():
                rows = [row._asdict() for row in old.execute(query)]
                self._rescued[table] = self._rescued.get(table, []) + rows
            if files.replaced:
                # A file that was moved has its latest records in the log that it left behind.
                old.exec_driver_sql("PRAGMA wal_checkpoint(PASSIVE)")

    def _open(self) -> _Opened:
        files = None if self.path is None else self._find_file(self.path)
        engine = self._new_engine()
        with ExitStack() as undo:
            undo.callback(engine.dispose)
            connection = undo.enter_context(engine.connect())
            self._limit_wait(connection)
            self._check_schema(connection)
            if any(self._rescued.values()):
                self._restore(connection)
            if files is None:
                connection.close()
            else:
                files.opened()
            undo.pop_all()
        self._existed, self._rescued = True, {}
        return _Opened(engine) if files is None else _Opened(engine, files, connection)

    def _find_file(self, path: Path) -> Files:
        if forks.was_in_use(path):
            raise OSError("this process was forked in the middle of using it, and must restart")
        # SQLite shares a log's index within a process, so no other may keep an outdated one.
        for weak in _on_disk.valuerefs():
            if (other := weak()) is not None and other.path == path:
                other._notice_change()
        if self._existed and not path.exists():
            self._warn_of_change()
        if self.create:
            create_file(path)
        elif not path.exists():
            raise LedgerError(
                f"There is no ledger at {self.name}. One is created when an agent first "
                "needs it; name another with --ledger or RECOVERY_LEDGER."
            )
        forks.close_before(self)
        _on_disk[id(self)] = self
        return Files(path)

    def _restore(self, connection: Connection) -> None:
        self._begin(connection, durable=True)
        for table, rows in self._rescued.items():
            if rows:
                connection.execute(self.insert(table).on_conflict_do_nothing(), rows)
        connection.commit()

    def _new_engine(self) -> Engine:
        if not self.is_sqlite:
            unset = {name: value for name, value in _LIBPQ.items() if name not in self.url.query}
            engine = create_engine(
                self.url, connect_args=unset, pool_pre_ping=True, pool_timeout=PATIENCE
            )
            event.listen(engine, "connect", _limit_waits)
            return engine
        engine = create_engine(
            self.url,
            creator=partial(connect, self.path),
            poolclass=QueuePool,
            pool_size=5 if self.path else 1,
            max_overflow=-1 if self.path else 0,
            pool_use_lifo=True,
            pool_reset_on_return=None,
        )
        event.listen(engine, "reset", _end_open_transaction)
        return engine

    def _check_schema(self, connection: Connection) -> None:
        found = schema.revision(connection)
        connection.rollback()
        if found is None and not self.create:
            raise LedgerError(f"{self.name} is a database, but it holds no ledger.")
        if self._is_behind(found):
            upgrade = found and schema.prepare_upgrade()
            if self.is_sqlite:
                switch_to_wal(connection)
            self._begin(connection, durable=True)
            schema.lock(connection)
            if schema.is_absent(connection):
                schema.create(connection)
            elif self._is_behind(schema.revision(connection)):
                (upgrade or schema.prepare_upgrade())(connection)
            connection.commit()

    def _is_behind(self, found: str | None) -> bool:
        if found is not None and found not in schema.REVISIONS:
            raise LedgerError(
                f"The ledger {self.name} was written by a newer release (format {found}). "
                "Upgrade recovery-engine to open it; it has not been changed."
            )
        return found != schema.REVISIONS[-1]


def _end_open_transaction(driver: sqlite3.Connection, *_: object) -> None:
    """The collector may drop an engine on an event loop, where a rollback counts as blocking."""
    with suppress(sqlite3.ProgrammingError):  # It has closed this connection first.
        if driver.in_transaction:
            driver.rollback()


def _limit_waits(driver: Any, _: object) -> None:
    """Wait for no lock for long, and hold none for long if this process freezes."""
    driver.execute(f"SET lock_timeout = '{PATIENCE}s'")
    driver.execute(f"SET idle_in_transaction_session_timeout = '{6 * PATIENCE}s'")
    driver.commit()


def _is_a_wait(error: BaseException) -> bool:
    """Return whether a lock or a connection was only taken by someone else."""
    cause = getattr(error, "orig", None) or error
    return (
        isinstance(error, PoolTimeout)
        or getattr(cause, "sqlstate", None) == _LOCK_NOT_AVAILABLE
        or getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
    )


def switch_to_wal(connection: Connection) -> None:
    # This pragma ignores the busy timeout.
    for attempt in tenacity.Retrying(
        retry=tenacity.retry_if_exception(
            lambda e: isinstance(e, OperationalError) and "lock" in str(e)
        ),
        wait=tenacity.wait_random(0.005, 0.05),
        stop=tenacity.stop_after_delay(connection.info.get("wait", PATIENCE)),
        reraise=True,
    ):
        with attempt:
            try:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            finally:
                connection.rollback()


def _url(location: object) -> URL:
    if not isinstance(location, str | os.PathLike):
        raise TypeError(f"A ledger is a path or a database URL, not {type(location).__name__}.")
    text = os.fspath(location)
    try:
        url = make_url(text) if "://" in text else URL.create("sqlite", database=text)
    except (ArgumentError, ValueError):
        raise LedgerError(
            "The ledger's URL is malformed. Try postgresql://user@host/name."
        ) from None
    match url.get_backend_name():
        case "sqlite" if url.database in (None, "", ":memory:"):
            return URL.create("sqlite", database=":memory:")
        case "sqlite":
            return URL.create("sqlite", database=url.database)
        case "postgres" | "postgresql":
            require("postgres", "psycopg")
            return url.set(drivername="postgresql+psycopg")
        case other:
            raise LedgerError(f"A ledger runs on SQLite or PostgreSQL, not on '{other}'.")
