"""Which channel has been told of which fault. One atomic update decides which worker tells it.

A fault is ripe when a question about it needs a person, or has been parked for `page_after`. A row
is added then, and deleted once the channel has heard that the fault is over. Its `due_at` is set
while a notice is owed, and whoever moves that forward sends the notice.

A failure that the program has handled leaves no question. If it needs an operator, the agent
writes a row under `_SEEN` in place of a channel: `found_at` is when the fault began, and `due_at`
is when it will have been quiet for long enough to count as new. A channel's row for such a fault
has `_HANDLED` after its name, and the `found_at` of the latest beginning that it is told of.

A notice that reached only some of a channel's recipients counts as sent. A row with `_REST` after
the channel's name then holds it for the others, until they have it or the fault has a later one.
"""

import json
from collections.abc import Collection
from dataclasses import asdict, dataclass
from typing import Any

from sqlalchemy import ColumnElement, case, delete, func, or_, select, update

from recovery_engine.diagnosis import Diagnosis
from recovery_engine.diagnosis.access import needs_an_operator
from recovery_engine.ledger.journal import Journal
from recovery_engine.ledger.questions import IS_UNSETTLED, WAKE, dump_answer, paused_in
from recovery_engine.ledger.tables import incidents, notices, page_times, questions
from recovery_engine.protocol.questions import ANSWER_WAITS, Status, short_id
from recovery_engine.protocol.vocabulary import Result

PAGE = 200
"""The most questions, and the most faults, that one query of a look reads."""

_CLAIM_LASTS = 120
_ANSWER_TAKES = 3600
"""An answer that nobody carries out must not keep its fault alive, and silence the next one."""
_RETRY_TAKES = 300
_NEW_AFTER = 6 * 3600
"""A handled fault that returns after so many quiet seconds is announced again."""
_SEEN, _HANDLED, _REST = "seen", "/handled", "/rest"

_WITH_PAGE_TIMES = questions.outerjoin(page_times, page_times.c.question_id == questions.c.id)
_IN_HAND = questions.c.status.in_(ANSWER_WAITS)
_OPEN = questions.c.status == Status.OPEN


@dataclass(frozen=True, slots=True, kw_only=True)
class WaitingFault:
    """The waiting questions that share a fingerprint. The texts are those of the oldest."""

    steps: list[str]
    error: str
    hint: str
    incident_id: str
    threads: int
    since: float
    may_have_acted: bool
    parked_until: float | None
    """When the first of them will need a person. None if one does already."""


@dataclass(frozen=True, slots=True, kw_only=True)
class HandledFault:
    """A fault that the program handles and only an operator can mend, as it was last seen."""

    step: str
    error: str
    hint: str
    incident_id: str
    since: float


@dataclass(frozen=True, slots=True)
class Owed:
    """A notice that this process has claimed."""

    channel: str
    fingerprint: str
    told: WaitingFault | None
    """What the channel has heard. If anything, the notice is that the fault is over."""
    failures: int
    found_at: float
    unfinished: str | None = None
    """If some recipients have the notice already, what `owe_the_rest` kept for the others."""

    @property
    def alert(self) -> str:
        """Return a key that this spell of the fault has in every process, and no other has."""
        return f"recovery-{short_id(f'{self.channel} {self.fingerprint} {self.found_at}', 20)}"

    @property
    def is_handled(self) -> bool:
        """Return whether the notice is about a `HandledFault`."""
        return self.channel.endswith(_HANDLED)


class Notices:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._add = journal.database.insert(notices).on_conflict_do_nothing()
        self._add_time = journal.database.insert(page_times).on_conflict_do_nothing()
        row = journal.database.insert(notices)
        key, new = ["channel", "fingerprint"], row.excluded
        began = case((notices.c.due_at <= new.found_at, new.found_at), else_=notices.c.found_at)
        self._see = row.on_conflict_do_update(
            index_elements=key, set_={"told": new.told, "due_at": new.due_at, "found_at": began}
        )
        self._owe_again = row.on_conflict_do_update(
            index_elements=key,
            set_={name: new[name] for name in ("due_at", "failures", "found_at")},
            where=notices.c.found_at < new.found_at,
        )

    def page_at(self, question_id: str, at: float) -> None:
        """Set when a parked question is announced. This is written along with the question."""
        self._journal.write_later((self._add_time, {"question_id": question_id, "at": at}))

    def note_handled(self, incident_id: str, step: str, said: Diagnosis) -> None:
        """Record a handled failure, if it needs an operator. It is written with its incident."""
        if needs_an_operator(said):
            now = self._journal.now()
            told = {"step": step, "error": said.summary, "hint": said.hint}
            # Each address has a fingerprint of its own, and a tool may be refused at thousands.
            fault = f"{said.code} in {step}" if "://" in said.summary else said.fingerprint
            row = {"channel": _SEEN, "fingerprint": fault, "failures": 0}
            row |= {"told": json.dumps(told | {"incident_id": incident_id})}
            self._journal.write_later(
                (self._see, row | {"found_at": now, "due_at": now + _NEW_AFTER})
            )

    def find_handled(self, channel: str) -> None:
        """Owe a notice for each handled fault that has begun since the channel last heard of it."""
        channel, seen, now = channel + _HANDLED, notices.alias("seen"), self._journal.now()
        heard = select(notices.c.found_at).where(*_row(channel, seen.c.fingerprint))
        query = select(seen.c.fingerprint, seen.c.found_at).where(
            seen.c.channel == _SEEN,
            seen.c.due_at > now,
            func.coalesce(heard.scalar_subquery(), -1) < seen.c.found_at,
        )
        # In one order, so that two workers cannot deadlock.
        if begun := sorted(self._journal.rows(query.limit(PAGE))):
            owed = {"channel": channel, "due_at": now, "failures": 0}
            with self._journal.transaction() as connection:
                connection.execute(self._owe_again, [owed | row._asdict() for row in begun])

    def find_begun(self, channel: str, after: int, page_after: float) -> list[int]:
        """Owe a notice for each ripe fault in a page of open questions, and give their `seq`s."""
        ours = notices.c.channel == channel, notices.c.fingerprint == questions.c.fingerprint
        known = select(notices.c.channel).where(*ours).scalar_subquery()
        new = case((self._ripe(page_after) & known.is_(None), questions.c.fingerprint))
        query = select(questions.c.seq, new.label("new")).select_from(_WITH_PAGE_TIMES)
        query = query.where(_OPEN, questions.c.seq > after).order_by(questions.c.seq).limit(PAGE)
        rows, now = self._journal.rows(query), self._journal.now()
        # In one order, so that two workers cannot deadlock.
        if begun := sorted({row.new for row in rows if row.new}):
            owed = {"channel": channel, "due_at": now, "failures": 0, "found_at": now}
            with self._journal.transaction() as connection:
                connection.execute(self._add, [owed | {"fingerprint": each} for each in begun])
        return [row.seq for row in rows]

    def find_ended(self, channel: str, after: str) -> list[str]:
        """Owe a notice for each fault that is over in a page of them, and give that page."""
        over = notices.c.due_at.is_(None) & ~self._goes_on(notices.c.fingerprint)
        query = select(notices.c.fingerprint, over.label("over"))
        query = query.where(notices.c.channel == channel, notices.c.fingerprint > after)
        rows = self._journal.rows(query.order_by(notices.c.fingerprint).limit(PAGE))
        for fingerprint in (row.fingerprint for row in rows if row.over):
            at_rest = *_row(channel, fingerprint), notices.c.due_at.is_(None)
            with self._journal.transaction() as connection:
                connection.execute(
                    update(notices).where(*at_rest).values(due_at=self._journal.now())
                )
        return [row.fingerprint for row in rows]

    def claim(self, channel: str) -> Owed | None:
        """Claim a notice that is due, questions' first. If this process dies, it is due again."""
        names = (channel + kind for kind in ("", _HANDLED, _REST, _HANDLED + _REST))
        return next(filter(None, map(self._claim, names)), None)

    def _claim(self, channel: str) -> Owed | None:
        now = self._journal.now()
        due = notices.c.channel == channel, notices.c.due_at <= now
        first = select(notices.c.fingerprint).where(*due).order_by(notices.c.due_at).limit(1)
        while found := self._journal.rows(first):
            taking = update(notices).where(*due, notices.c.fingerprint == found[0].fingerprint)
            with self._journal.transaction() as connection:
                taking = taking.values(due_at=now + _CLAIM_LASTS)
                row = connection.execute(taking.returning(notices)).first()
            if row is not None and channel.endswith(_REST):
                return Owed(channel, row.fingerprint, None, row.failures, row.found_at, row.told)
            if row is not None:
                told = row.told and WaitingFault(**json.loads(row.told))
                return Owed(channel, row.fingerprint, told, row.failures, row.found_at)
        return None

    def fault(self, fingerprint: str, page_after: float) -> WaitingFault | None:
        """Sum up a fault from all its waiting questions, or return None if no notice is due."""
        unanswered = or_(questions.c.answer.is_(None), questions.c.answer == dump_answer(WAKE))
        waiting = questions.c.fingerprint == fingerprint, IS_UNSETTLED, unanswered
        totals = select(
            func.count(questions.c.thread_id.distinct()).label("threads"),
            func.min(questions.c.seq).label("seq"),
            func.min(questions.c.parked_until).label("parked_until"),
            _any(self._ripe(page_after)).label("ripe"),
            _any(self._needs_a_person()).label("needs_a_person"),
            _any(questions.c.body.contains('"may_have_acted": true')).label("acted"),
        )
        found = self._journal.rows(totals.select_from(_WITH_PAGE_TIMES).where(*waiting))
        if not (found and (total := found[0]).ripe):
            return None
        steps = select(questions.c.step).where(*waiting).group_by(questions.c.step)
        steps = steps.order_by(func.count().desc(), questions.c.step).limit(PAGE)
        [oldest] = self._journal.rows(select(questions).where(questions.c.seq == total.seq))
        question = paused_in(oldest, self._journal.now()).question
        return WaitingFault(
            steps=[row.step for row in self._journal.rows(steps)] or [question.step],
            error=question.error,
            hint=question.hint,
            incident_id=question.incident_id,
            threads=total.threads,
            since=oldest.asked_at,
            may_have_acted=bool(total.acted),
            parked_until=None if total.needs_a_person else total.parked_until,
        )

    def handled_fault(self, fingerprint: str) -> HandledFault | None:
        """Return a handled fault, or None if it has been pruned."""
        rows = self._journal.rows(select(notices).where(*_row(_SEEN, fingerprint)))
        return HandledFault(**json.loads(rows[0].told), since=rows[0].found_at) if rows else None

    def goes_on(self, fingerprint: str) -> bool:
        return any(row[0] for row in self._journal.rows(select(self._goes_on(fingerprint))))

    def rest(self, owed: Owed, told: WaitingFault | None = None) -> None:
        """Record that the channel knows of the fault. With `told`, it will hear of the end too."""
        self._change(owed, told=told and json.dumps(asdict(told)), due_at=None, failures=0)

    def owe_the_rest(self, owed: Owed, unfinished: str | None, seconds: float) -> None:
        """Keep a notice for the recipients that it missed, if any, in place of an earlier one."""
        channel, now = owed.channel + _REST, self._journal.now()
        row = {"channel": channel, "fingerprint": owed.fingerprint, "failures": 1}
        row |= {"told": unfinished, "due_at": now + seconds, "found_at": now}
        earlier = delete(notices).where(*_row(channel, owed.fingerprint))
        self._journal.write((earlier, {}), *([(self._add, row)] if unfinished else []))

    def put_off(self, owed: Owed, seconds: float, unfinished: str | None = None) -> None:
        due = {"due_at": self._journal.now() + seconds, "failures": owed.failures + 1}
        self._change(owed, **due | ({"told": unfinished} if unfinished else {}))

    def forget(self, owed: Owed) -> None:
        self._journal.write((delete(notices).where(*_as_claimed(owed)), {}))

    def _change(self, owed: Owed, **values: Any) -> None:
        self._journal.write((update(notices).where(*_as_claimed(owed)).values(values), {}))

    def _needs_a_person(self) -> ColumnElement[bool]:
        unparked = func.coalesce(questions.c.parked_until, 0) <= self._journal.now()
        return unparked | questions.c.held_at.is_not(None)

    def _ripe(self, page_after: float) -> ColumnElement[bool]:
        at = func.coalesce(page_times.c.at, questions.c.asked_at + page_after)
        # `asked_at` is rounded to the microsecond, and so can lie after the present.
        return self._needs_a_person() | (at <= self._journal.now() + 0.001)

    def _goes_on(self, fingerprint: Any) -> ColumnElement[bool]:
        """Select whether the fault has an open question, or an answer that may lead to one."""
        now = self._journal.now()
        in_hand = _IN_HAND, questions.c.answered_at > now - _ANSWER_TAKES
        # An answer given with Command(resume=) counts as carried out while its retry still runs.
        retrying = select(incidents.c.seq).where(
            incidents.c.id == questions.c.incident_id, incidents.c.result == Result.RECOVERING
        )
        just_taken = (questions.c.taken_at > now - _RETRY_TAKES) & retrying.exists()
        return or_(
            _latest(fingerprint, questions.c.seq, [_OPEN]).is_not(None),
            _latest(fingerprint, questions.c.seq, in_hand).is_not(None),
            func.coalesce(
                _latest(fingerprint, just_taken, [questions.c.status == Status.CARRIED_OUT]), False
            ),
        )


def unneeded(before: float) -> dict[Any, ColumnElement[bool]]:
    """Return the conditions for pruning rows whose channel or question is gone."""
    seen = notices.alias("seen")
    recurs = seen.c.channel == _SEEN, seen.c.fingerprint == notices.c.fingerprint
    return {
        notices: (notices.c.found_at < before)
        & ~select(seen.c.channel).where(*recurs, seen.c.due_at >= before).exists()
        & ~select(questions.c.seq)
        .where(questions.c.fingerprint == notices.c.fingerprint)
        .where(IS_UNSETTLED | (questions.c.answered_at >= before))
        .exists(),
        page_times: (page_times.c.at < before)
        & ~select(questions.c.seq).where(questions.c.id == page_times.c.question_id).exists(),
    }


def _latest(fingerprint: Any, value: Any, where: Collection[Any]) -> Any:
    """Select `value` of the fault's newest match. With EXISTS, PostgreSQL may read them all."""
    query = select(value).select_from(questions).where(questions.c.fingerprint == fingerprint)
    order = questions.c.status.desc(), questions.c.seq.desc()
    return query.where(*where).order_by(*order).limit(1).scalar_subquery()


def _any(condition: ColumnElement[bool]) -> Any:
    return func.max(case((condition, 1), else_=0))


def _row(channel: str, fingerprint: Any) -> tuple[ColumnElement[bool], ...]:
    return notices.c.channel == channel, notices.c.fingerprint == fingerprint


def _as_claimed(owed: Owed) -> tuple[ColumnElement[bool], ...]:
    """Match the row only as it was claimed, so that a late sender undoes nobody's work."""
    same_stage = notices.c.told.is_not(None) if owed.told else notices.c.told == owed.unfinished
    return *_row(owed.channel, owed.fingerprint), same_stage
