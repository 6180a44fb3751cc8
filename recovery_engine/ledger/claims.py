"""Claims that keep two processes from doing one thing: intents and leases."""

import os
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    bindparam,
    delete,
    exists,
    extract,
    func,
    select,
    true,
    update,
)

from recovery_engine.ledger.journal import Journal, Write, storable
from recovery_engine.ledger.tables import intents, leases, runs
from recovery_engine.protocol.questions import short_id

LEASE_SECONDS = 30
OF_A_PROCESS = "recovery-process:"
"""How the name of a lease begins by which a process shows that it lives."""

_FROZEN_FOR = 600
_END = (
    update(intents)
    .where(intents.c.key == bindparam("intent"))
    .values(ended_at=bindparam("now"), step=bindparam("of_step"))
)
_FORGET = delete(intents).where(
    intents.c.run == bindparam("of_run"),
    intents.c.ended_at.is_not(None),
    ~exists().where(runs.c.thread_id == bindparam("thread"), runs.c.is_open == true()),
)
_LATEST_INTENTS = (
    select(intents).order_by(intents.c.ended_at.is_not(None), intents.c.at.desc()).limit(10_000)
)
_SERVER_TIME = select(extract("epoch", func.clock_timestamp()))


class Intents:
    """An unsafe call is recorded before it is made. The row stays until its run has finished."""

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._add = journal.database.insert(intents).on_conflict_do_nothing()
        self._claim = self._add.returning(intents.c.key)
        journal.database.must_keep[intents] = _LATEST_INTENTS

    def claim(
        self, key: str, thread_id: str | None, with_it: Sequence[Write] = (), run: str | None = None
    ) -> bool:
        """Record a call, and `with_it` too. Return False, and write nothing, if it is known."""
        _, values = self.adding(key, thread_id, run)
        with self._journal.transaction(durable=True) as connection:
            if new := connection.execute(self._claim, values).all():
                for write in with_it:
                    connection.execute(*write)
            return bool(new)

    def adding(self, key: str, thread_id: str | None, run: str | None = None) -> Write:
        values = {"key": key, "thread_id": thread_id and storable(thread_id), "run": run}
        return self._add, values | {"at": self._journal.now()}

    def exists(self, key: str) -> bool:
        return bool(self._journal.rows(select(intents.c.key).where(intents.c.key == key)))

    def ended(self, key: str, step: str | None = None) -> None:
        """Note that the call came back, so that its row may be pruned. This does no I/O."""
        values = {"intent": key, "now": self._journal.now(), "of_step": step}
        self._journal.write_later((_END, values))

    def finished_in(self, run: str) -> list[str]:
        """Return the steps of a run's unsafe calls that have no undo, newest first."""
        query = select(intents.c.step).where(intents.c.run == run).order_by(intents.c.at.desc())
        return [row.step for row in self._journal.rows(query) if row.step is not None]

    def forget_run(self, run: str, thread_id: str | None) -> None:
        """Drop a finished run's intents, unless another run could replay it. This does no I/O."""
        self._journal.write_later((_FORGET, {"of_run": run, "thread": thread_id}))

    def withdraw(self, key: str) -> None:
        self._journal.write((delete(intents).where(intents.c.key == key), {}))


class Leases:
    """Lets one process at a time run a thread. Leases use real time, not the engine's clock.

    Real time can be set. So a lease notes its offset from the machine's monotonic clock, with which
    another process on that machine can tell how long it really has left.
    """

    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        journal.database.must_keep[leases] = select(leases)

    def take(self, thread_id: str, holder: str) -> bool:
        """Take the lease if it is free, has run out, or its process is dead."""
        thread_id = storable(thread_id)
        row = leases.c.thread_id == thread_id
        with self._journal.transaction() as connection:
            now = self._now(connection)
            mine = _term(now) | {"holder": holder, "process": this_process()}
            add = self._journal.database.insert(leases).values(thread_id=thread_id, **mine)
            if connection.execute(add.on_conflict_do_nothing().returning(leases.c.holder)).all():
                return True
            held = connection.execute(select(leases).where(row).with_for_update()).first()
            if held is None:
                return False
            if (left := _seconds_left(held, now)) <= 0:
                connection.execute(update(leases).where(row).values(**mine))
                return True
            if left > LEASE_SECONDS:
                # The clock has gone back. A holder that lives will renew within one more term.
                connection.execute(update(leases).where(row).values(**_term(now)))
            return False

    def renew(self, thread_id: str, holder: str) -> bool:
        """Start a new term. Return False if another process has taken over."""
        held = update(leases).where(_held(thread_id, holder))
        with self._journal.transaction() as connection:
            return connection.execute(held.values(_term(self._now(connection)))).rowcount == 1

    def show_life(self, name: str, *, first: bool) -> None:
        """Start a new term of this process's own lease. The first clears away those left over."""
        with self._journal.transaction() as connection:
            term = _term(now := self._now(connection))
            add = self._journal.database.insert(leases)
            add = add.values(thread_id=name, holder=name, process=this_process(), **term)
            connection.execute(add.on_conflict_do_update(index_elements=["thread_id"], set_=term))
            if first:
                over = leases.c.thread_id.startswith(OF_A_PROCESS), leases.c.until < now
                needed = exists().where(runs.c.owner == leases.c.thread_id)
                connection.execute(delete(leases).where(*over, ~needed))

    def lives(self, name: str, process: str) -> bool:
        """Return whether the process with this lease of its own still renews it."""
        if is_dead(process):
            return False
        if rows := self._journal.rows(select(leases).where(leases.c.thread_id == name)):
            with self._journal.database.reading() as connection:
                # One that is still there may be stopped in a debugger, or may only have its id.
                grace = _FROZEN_FOR if ran_here(process) and os.name == "posix" else 0
                return _seconds_left(rows[0], self._now(connection)) + grace > 0
        # Its run was written late, after an outage. It gets one term in which to show itself.
        with self._journal.transaction() as connection:
            add = self._journal.database.insert(leases).on_conflict_do_nothing()
            until = self._now(connection) + LEASE_SECONDS
            connection.execute(
                add.values(thread_id=name, holder=name, process=process, until=until)
            )
        return True

    def release(self, thread_id: str, holder: str) -> None:
        self._journal.write((delete(leases).where(_held(thread_id, holder)), {}))

    def _now(self, connection: Connection) -> float:
        """Return the database's time, which is the same for every machine that uses it."""
        if self._journal.database.is_sqlite:
            return time.time()
        return float(connection.execute(_SERVER_TIME).scalar_one())


def _seconds_left(lease: Row[Any], now: float) -> float:
    if is_dead(lease.process):
        return 0
    if lease.clock_offset is not None and ran_here(lease.process):
        return float(lease.until - lease.clock_offset - time.monotonic())
    return float(lease.until - now)


def _term(now: float) -> dict[str, float]:
    return {"until": now + LEASE_SECONDS, "clock_offset": now - time.monotonic()}


def _held(thread_id: str, holder: str) -> ColumnElement[bool]:
    return (leases.c.thread_id == storable(thread_id)) & (leases.c.holder == holder)


def this_process() -> str:
    """Name this process, so that another on the same machine can tell if it lives."""
    return f"{_PROCESS_SPACE}/{os.getpid()}"


def ran_here(process: str) -> bool:
    """Return whether that process ran on this machine, and in this container."""
    return process.rpartition("/")[0] == _PROCESS_SPACE


def is_dead(process: str) -> bool:
    """Return True only if that process ran on this machine and is certainly gone."""
    pid = process.rpartition("/")[2]
    if not ran_here(process) or os.name != "posix":
        return False
    try:
        os.kill(int(pid), 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    with suppress(OSError):  # A killed process keeps its id until its parent collects it.
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].startswith(b"Z")
    return False


def _process_space() -> str:
    """Name the space in which process ids are unique. Containers can share a host name."""
    parts = [socket.gethostname()]
    with suppress(OSError):
        parts.append(Path("/proc/sys/kernel/random/boot_id").read_text())
        parts.append(str(Path("/proc/self/ns/pid").readlink()))
    return short_id("".join(parts))


_PROCESS_SPACE = _process_space()
