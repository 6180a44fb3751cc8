"""Parked questions, and the outages that they wait out."""

import math
from collections.abc import Callable, Collection
from dataclasses import asdict
from typing import Any, TypeVar

from sqlalchemy import Connection, Row, bindparam, delete, exists, select, tuple_, update

from recovery_engine.ledger.journal import Journal, storable
from recovery_engine.ledger.questions import (
    IS_UNSETTLED,
    UNPARKED,
    WAKE,
    Paused,
    answering,
    dump_answer,
    paused_in,
)
from recovery_engine.ledger.tables import outages, questions
from recovery_engine.protocol.outage import PROBE_EVERY, Outage
from recovery_engine.protocol.questions import Status

T = TypeVar("T")

Place = tuple[float, int]
"""Where a question stands in its dependency's queue."""

_PAGE = 10
_OPEN = questions.c.status == Status.OPEN
_OUTAGE = select(outages).where(outages.c.dependency == bindparam("name"))


class Parking:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._add = journal.database.insert(outages).on_conflict_do_nothing()

    def outages(self) -> dict[str, Outage]:
        """Return every outage, by its dependency."""
        return {row.dependency: _outage(row) for row in self._journal.rows(select(outages))}

    def outage(self, dependency: str) -> Outage | None:
        rows = self._journal.rows(_OUTAGE, {"name": storable(dependency)})
        return next(map(_outage, rows), None)

    def parked(
        self, dependency: str, not_before: float | None, *, woken: bool, reached: bool
    ) -> None:
        """Note a question parked on a dependency, as a failure only if the call `reached` it."""
        first_probe = min(self._journal.now() + PROBE_EVERY, not_before or math.inf)

        def note(outage: Outage, now: float) -> None:
            if reached:
                outage.failed(now)
            if woken and not_before is not None:
                outage.wait_until(not_before)

        with self._journal.transaction() as connection:
            connection.execute(self._add, _new(dependency, first_probe))
            self._change(connection, dependency, note)

    def restore_outages(self) -> None:
        """Add the outage for any parked question that lacks one, as after a crash."""
        name, known = questions.c.dependency, self.outages()
        following = select(name).where(name > bindparam("after")).order_by(name).limit(1)
        after = ""
        while rows := self._journal.rows(following, {"after": after}):
            if (after := rows[0].dependency) not in known and self._waits_on(after):
                self._journal.write((self._add, _new(after, 0)))

    def served(self, dependency: str) -> None:
        if self.outage(dependency) is not None:
            with self._journal.transaction() as connection:
                self._change(connection, dependency, Outage.served)

    def queue(self, dependency: str, after: Place | None) -> list[tuple[Place, Paused]]:
        """Return the next few questions that may be woken, longest waiting first."""
        place = questions.c.wake_at, questions.c.seq
        query = select(questions).where(*self._ready(dependency)).order_by(*place).limit(_PAGE)
        if after is not None:
            query = query.where(tuple_(*place) > after)
        now = self._journal.now()
        return [((row.wake_at, row.seq), paused_in(row, now)) for row in self._journal.rows(query)]

    def wake(self, dependency: str, thread_id: str) -> bool:
        """Answer a thread's parked questions, as far as the pace allows. Return False if none."""
        ours = select(questions.c.id, *(ready.label(None) for ready in self._ready(dependency)))
        found = self._journal.rows(ours.where(questions.c.thread_id == storable(thread_id)))
        ids = [row.id for row in found if all(row[1:])]

        def take(outage: Outage, now: float) -> int:
            return outage.take(len(ids), now)

        with self._journal.transaction() as connection:
            chosen = ids[: self._change(connection, dependency, take) or 0]
            waking = answering(WAKE, Status.ANSWERED, self._journal.now())
            waking = waking.where(questions.c.id.in_(chosen), questions.c.held_at.is_(None))
            waking = waking.where(questions.c.parked_until.is_not(None))
            if woken := connection.execute(waking.returning(questions.c.id)).all():
                return bool(woken)
            connection.rollback()  # Another worker was first, so the ticket is not spent.
            return False

    def take_back(self, ids: Collection[str]) -> None:
        """Open the questions again whose wakes no step has read. The caller holds the lease."""
        unread = questions.c.wake_at.is_not(None), questions.c.taken_at.is_(None)
        woken = questions.c.id.in_(ids), questions.c.answer == dump_answer(WAKE), *unread
        unanswered = dict.fromkeys(("answer", "choice", "answered_at"))
        again = {"status": Status.OPEN, "wake_at": self._journal.now() + PROBE_EVERY}
        self._journal.write((update(questions).where(*woken).values(unanswered | again), {}))

    def end_overdue(self) -> list[Paused]:
        """End the parking that has lasted too long, and give those questions."""
        now = self._journal.now()
        over = questions.c.parked_until <= now, questions.c.answer.is_(None)
        # With no order, PostgreSQL may scan the table in the hope of an early match.
        first = select(questions.c.seq).where(*over).order_by(questions.c.parked_until).limit(1)
        if not self._journal.rows(first):
            return []
        with self._journal.transaction() as connection:
            ending = update(questions).where(*over).values(UNPARKED).returning(questions)
            return [paused_in(row, now) for row in connection.execute(ending)]

    def forget(self, dependency: str) -> None:
        """Drop an outage that is over for every thread."""
        over = delete(outages).where(outages.c.dependency == storable(dependency))
        if not self._waits_on(dependency):
            self._journal.write((over.where(~exists().where(*_waiting_on(dependency))), {}))

    def _waits_on(self, dependency: str) -> bool:
        first = select(questions.c.seq).where(*_waiting_on(dependency)).limit(1)
        return bool(self._journal.rows(first))

    def _ready(self, dependency: str) -> list[Any]:
        now = self._journal.now()
        in_time = questions.c.wake_at <= now, questions.c.parked_until > now
        ours = questions.c.dependency == storable(dependency)
        return [ours, _OPEN, questions.c.held_at.is_(None), *in_time]

    def _change(
        self, connection: Connection, dependency: str, change: Callable[[Outage, float], T]
    ) -> T | None:
        found = connection.execute(_OUTAGE.with_for_update(), {"name": storable(dependency)})
        if (row := found.first()) is None:
            return None
        result = change(outage := _outage(row), self._journal.now())
        same = outages.c.dependency == row.dependency
        connection.execute(update(outages).where(same).values(asdict(outage)))
        return result


def _new(dependency: str, first_probe: float) -> dict[str, Any]:
    return asdict(Outage(next_at=first_probe)) | {"dependency": storable(dependency)}


def _waiting_on(dependency: str) -> list[Any]:
    return [questions.c.dependency == storable(dependency), IS_UNSETTLED]


def _outage(row: Row[Any]) -> Outage:
    return Outage(**{name: getattr(row, name) for name in Outage.__slots__})
