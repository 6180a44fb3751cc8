"""Read a page of open questions by fault. Counts use an index, and only shown rows are read."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import bindparam, func, select

from recovery_engine.ledger.journal import storable
from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.questions import Paused, paused_in
from recovery_engine.ledger.tables import questions
from recovery_engine.protocol.questions import Status

FAULTS_SHOWN = 20
LISTED = 120
"""The questions on a page, shared among its faults."""
LISTED_OF_ONE = 500
"""The questions on the page of one fault."""

_OPEN = questions.c.status == Status.OPEN
_IS_PARKED = (func.coalesce(questions.c.parked_until, 0) > bindparam("now")) & (
    questions.c.held_at.is_(None)
)
_TOTAL, _PARKED = func.count(), func.count().filter(_IS_PARKED)
_COUNTS = select(_TOTAL, _PARKED).where(_OPEN)
_FAULTS = (
    select(questions.c.fingerprint, _TOTAL.label("total"), _PARKED.label("parked"))
    .where(_OPEN)
    .group_by(questions.c.fingerprint)
    .order_by(_TOTAL == _PARKED, func.min(questions.c.seq))
    .limit(FAULTS_SHOWN + 1)
)
_OURS = questions.c.fingerprint == bindparam("fingerprint")
# Ordered by `seq` alone, PostgreSQL may walk the primary key through every closed question.
_IN_ORDER = (
    select(questions.c.seq)
    .where(_OURS, questions.c.status.between(Status.OPEN, Status.OPEN))
    .order_by(questions.c.status, questions.c.seq)
)
# With "+ 0" the planner searches the backlog's index, and not the rows in their order.
_FOR_A_PERSON = (
    select(questions.c.seq).where(_OPEN, _OURS, ~_IS_PARKED).order_by(questions.c.seq + 0)
)


@dataclass(frozen=True, slots=True)
class Counts:
    open: int = 0
    parked: int = 0

    @property
    def for_a_person(self) -> int:
        return self.open - self.parked


@dataclass(frozen=True, slots=True)
class ListedFault:
    listed: list[Paused]
    unlisted: int = 0


@dataclass(frozen=True, slots=True)
class Backlog:
    counts: Counts
    faults: list[ListedFault]
    """Faults that need a person come first, and then the oldest."""
    has_more: bool = False


def counts(store: Store) -> Counts:
    store.cut_off.find_dead()
    return Counts(*next(iter(store.journal.rows(_COUNTS, {"now": store.journal.now()})), ()))


def backlog(store: Store, page: int = 1, fault: str = "", question: str = "") -> Backlog:
    """Read a page of faults, one fault or one question, without threads that have moved on."""

    def read() -> Backlog:
        if not (fault or question):
            return _page(store, page)
        if fault:
            ours = open_with(store, fault)
            one = _fault(store, storable(fault), ours.open, ours.parked, LISTED_OF_ONE)
        else:
            one = ListedFault(store.questions.find(Status.OPEN, id=question))
        return Backlog(counts(store), [one] if one.listed else [])

    store.cut_off.find_dead()
    found, checked = read(), set[str]()
    while store.before_questions(new := _threads(found) - checked):
        found, checked = read(), checked | new
    return found


def open_with(store: Store, fingerprint: str) -> Counts:
    """Count the open questions about one fault."""
    values = {"fingerprint": storable(fingerprint), "now": store.journal.now()}
    return Counts(*next(iter(store.journal.rows(_COUNTS.where(_OURS), values)), ()))


def _threads(found: Backlog) -> set[str]:
    return {str(paused.question.thread_id) for fault in found.faults for paused in fault.listed}


def _page(store: Store, page: int) -> Backlog:
    query = _FAULTS.offset((page - 1) * FAULTS_SHOWN)
    if not (rows := store.journal.rows(query, {"now": store.journal.now()})):
        return _page(store, 1) if page > 1 else Backlog(Counts(), [])
    rows, more = rows[:FAULTS_SHOWN], rows[FAULTS_SHOWN:]
    room, shares = LISTED, {}
    # A small fault leaves the rest of its share to the larger ones.
    for done, row in enumerate(sorted(rows, key=lambda row: row.total)):
        shares[row.fingerprint] = share = min(row.total, max(1, room // (len(rows) - done)))
        room -= share
    faults = [_fault(store, r.fingerprint, r.total, r.parked, shares[r.fingerprint]) for r in rows]
    here = Counts(sum(row.total for row in rows), sum(row.parked for row in rows))
    every = counts(store) if more or page > 1 else here
    return Backlog(every, [fault for fault in faults if fault.listed], bool(more))


def _fault(store: Store, fingerprint: str, total: int, parked: int, limit: int) -> ListedFault:
    now = store.journal.now()

    def oldest(which: Any, limit: int) -> list[Any]:
        query = select(questions).where(questions.c.seq.in_(which.limit(limit)))
        return store.journal.rows(query, {"fingerprint": fingerprint, "now": now})

    if total > limit and 0 < parked < total:  # The parked ones must not hide those for a person.
        rows = oldest(_FOR_A_PERSON, limit)
        rows += oldest(_IN_ORDER.where(_IS_PARKED), limit - len(rows))
    else:
        rows = oldest(_IN_ORDER, limit)
    listed = [paused_in(row, now) for row in sorted(rows, key=lambda row: row.seq)]
    return ListedFault(listed, max(0, total - len(listed)))
