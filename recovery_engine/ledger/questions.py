"""Questions and their answers. One atomic update decides which answer came first."""

import json
import secrets
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from sqlalchemy import Row, bindparam, delete, exists, select, union_all, update

from recovery_engine.ledger.incidents import end_incidents
from recovery_engine.ledger.journal import Journal, Write, storable
from recovery_engine.ledger.tables import incidents, questions, remembered, runs
from recovery_engine.protocol.questions import (
    ANSWER_WAITS,
    NOT_TAKEN_UP,
    STOPS,
    UNSETTLED,
    Answer,
    Escalation,
    Status,
    moment,
)
from recovery_engine.protocol.vocabulary import Result, RunStatus, known

WAKE = Answer("retry", by="wake")
UNPARKED: dict[str, Any] = dict.fromkeys(("dependency", "wake_at", "parked_until"))
IS_UNSETTLED = questions.c.status.in_(UNSETTLED)

_UNANSWERED: dict[str, Any] = dict.fromkeys(
    (
        *("answer", "choice", "answered_at", "answered_by", "taken_at"),
        *("outcome", "outcome_error", "waits_because"),
    )
)
_IDS_PER_QUERY = 500
_REFUSALS_KEPT = 20
_STATUS = questions.c.status + ""
"""The status, such that no planner reads its index, which holds the whole backlog."""
RUN_HAS_A_QUESTION = exists().where(
    questions.c.run_id == runs.c.id, _STATUS.in_(UNSETTLED), questions.c.detached.is_not(True)
)

# Every retry in a graph reads this. With IN, a planner reads all of a wide thread's questions.
_OF_THE_THREAD = select(questions).where(questions.c.thread_id == bindparam("thread"))
_STOPS = union_all(*(_OF_THE_THREAD.where(questions.c.choice == stop) for stop in STOPS))


@dataclass(frozen=True, slots=True, kw_only=True)
class AskedAt:
    """Where in its run a question was asked."""

    run_id: str | None = None
    checkpoint_id: str = ""
    """That of the outermost graph."""
    namespace: str = ""
    """That of the task which asked. Empty if the ledger asked, about a run that is cut off."""
    source: str = ""
    """Names the code that asked, to tell graphs apart that share a checkpointer."""
    interrupt_id: str | None = None
    undo_of: str | None = None
    """For an undo's question: the incident that ordered the undoing."""
    recorded_at: float = 0
    """The real time, whatever the engine's clock."""
    detached: bool = False
    """Its thread has left it behind, and it stays open only for a person to settle."""


_ORIGIN = [each.name for each in fields(AskedAt)]


@dataclass(frozen=True, slots=True)
class RefusedAnswer:
    """An answer that was recorded, and that the step then refused."""

    answer: Answer
    why: str | None
    answered_by: str | None = None
    at: float | None = None
    """When it was given. An earlier release kept neither that nor the name."""


@dataclass(frozen=True, slots=True)
class Paused:
    """A question with what it takes to find its thread again."""

    question: Escalation
    origin: AskedAt
    taken: bool
    """Whether the step has read the answer."""
    seq: int
    default: tuple[float, Answer] | None = None
    """When a worker is to answer it if nobody has, and what."""
    refusals: tuple[RefusedAnswer, ...] = ()
    """The answers that its step has refused, oldest first."""

    @property
    def refusal(self) -> RefusedAnswer | None:
        """Return the refused answer, if that is why the question is open again."""
        is_why = self.refusals and self.question.refused and self.question.answer is None
        return self.refusals[-1] if is_why else None

    @property
    def detached(self) -> bool:
        return self.origin.detached

    @property
    def is_about_its_run(self) -> bool:
        """Return whether no step waits for the answer, which says what to do about the run."""
        return self.origin.run_id is not None and not self.origin.namespace


@dataclass(frozen=True, slots=True)
class Plan:
    """What a worker does about a question if no person answers."""

    default: tuple[float, Answer] | None = None
    """When to answer, and what."""
    wake_at: float | None = None
    parked_until: float | None = None


class Questions:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        add = journal.database.insert(questions)
        again = ("status", "body", "automatic_at", *_ORIGIN, *UNPARKED, *_UNANSWERED)
        self._add = add.on_conflict_do_nothing(index_elements=["id"])
        self._add_again = add.on_conflict_do_update(
            index_elements=["id"],
            set_={name: add.excluded[name] for name in again},
            where=questions.c.answer == dump_answer(WAKE),
        )

    def add(
        self,
        question: Escalation,
        origin: AskedAt | None = None,
        plan: Plan | None = None,
        *,
        again: bool = False,
    ) -> None:
        """Record a question unless it is there. `again` opens one whose wake has failed."""
        statement, values = self.adding(question, origin or AskedAt(), plan)
        self._journal.write((self._add_again if again else statement, values))

    def adding(self, question: Escalation, origin: AskedAt, plan: Plan | None = None) -> Write:
        answer, answered_at, plan = question.answer, question.answered_at, plan or Plan()
        values = asdict(origin) | {
            "id": question.id,
            "incident_id": question.incident_id,
            "thread_id": question.thread_id,
            "step": question.step,
            "fingerprint": question.fingerprint,
            "status": question.status.value,
            "body": json.dumps(replace(question, answer=None).to_dict()),
            "asked_at": question.asked_at.timestamp(),
            "answer": answer and dump_answer(answer),
            "choice": answer and answer.choice,
            "sending": answer and new_sending(),
            "answered_at": answered_at and answered_at.timestamp(),
            "automatic_at": plan.default and plan.default[0],
            "automatic_answer": plan.default and dump_answer(plan.default[1]),
            "dependency": question.dependency if plan.parked_until else None,
            "wake_at": plan.wake_at,
            "parked_until": plan.parked_until,
        }
        return self._add, _UNANSWERED | values

    def amend(self, question: Escalation, plan: Plan) -> None:
        """Change the text and the default answer of a question that is open. Never raises."""
        ours = update(questions).where(questions.c.id == question.id, _STATUS == Status.OPEN)
        values = {"automatic_answer": plan.default and dump_answer(plan.default[1])}
        self._journal.write((ours.values(body=json.dumps(question.to_dict()), **values), {}))

    def get(self, id: str) -> Escalation:
        return self.paused(id).question

    def paused(self, id: str) -> Paused:
        """Return the one question whose id is `id` or starts with it."""
        return paused_in(self._journal.by_prefix(questions, id, "question"), self._journal.now())

    def find(
        self, *statuses: Status, limit: int | None = None, after: int = -1, **columns: Any
    ) -> list[Paused]:
        """Return questions, oldest first, by any of `statuses` and by columns such as step."""
        where = [questions.c[name] == storable(value) for name, value in columns.items()]
        narrow = columns.keys() & {"id", "incident_id", "thread_id", "run_id"}
        if len(statuses) == 1 and after < 0 and not narrow:
            query = self._with_status(statuses[0])
        else:
            query = select(questions).order_by(questions.c.seq)
            if statuses:
                where.append((_STATUS if narrow else questions.c.status).in_(statuses))
            if after >= 0:
                where.append(questions.c.seq > after)
        now = self._journal.now()
        return [paused_in(r, now) for r in self._journal.rows(query.where(*where).limit(limit))]

    def _with_status(self, status: Status) -> Any:
        """Select by status, oldest first, in the form that makes the database use that index.

        Given `=`, PostgreSQL may read all history. Given a range, a recent SQLite may sort it all.
        """
        column, is_sqlite = questions.c.status, self._journal.database.is_sqlite
        matching = column == status if is_sqlite else column.between(status, status)
        return select(questions).where(matching).order_by(column, questions.c.seq)

    def latest(self, thread_id: str) -> Escalation | None:
        """Return the thread's last question, in any status."""
        ours = select(questions).where(questions.c.thread_id == storable(thread_id))
        rows = self._journal.rows(ours.order_by((questions.c.seq + 0).desc()).limit(1))
        return paused_in(rows[0], self._journal.now()).question if rows else None

    def stops(self, thread_id: str) -> list[Paused]:
        """Return the thread's questions that were answered with a stop."""
        rows, now = self._journal.rows(_STOPS, {"thread": storable(thread_id)}), self._journal.now()
        return [paused_in(row, now) for row in sorted(rows, key=lambda row: row.seq)]

    def waiting_among(self, thread_ids: Collection[str]) -> set[str]:
        """Return those of the threads that have a question which is not yet being carried out."""
        waiting = _STATUS.in_(NOT_TAKEN_UP)
        ids, found = [storable(thread_id) for thread_id in thread_ids], set[str]()
        for start in range(0, len(ids), _IDS_PER_QUERY):
            some = questions.c.thread_id.in_(ids[start : start + _IDS_PER_QUERY])
            rows = self._journal.rows(select(questions.c.thread_id).where(some, waiting))
            found |= {row.thread_id for row in rows}
        return found

    def answered_threads(self) -> dict[str, frozenset[str]]:
        """Return the threads whose answers wait to be carried out, with those questions' ids."""
        found, names = defaultdict(set), (questions.c.thread_id, questions.c.id)
        for status in ANSWER_WAITS:
            for row in self._journal.rows(self._with_status(status).with_only_columns(*names)):
                found[row.thread_id].add(row.id)
        return {thread_id: frozenset(ids) for thread_id, ids in found.items()}

    def open_span(self) -> tuple[int, int] | None:
        """Return the `seq` of the oldest and of the newest open question."""
        oldest = self._with_status(Status.OPEN).with_only_columns(questions.c.seq).limit(1)
        newest = oldest.order_by(None).order_by(questions.c.status.desc(), questions.c.seq.desc())
        ends = [row.seq for query in (oldest, newest) for row in self._journal.rows(query)]
        return (ends[0], ends[-1]) if ends else None

    def due(self) -> list[tuple[Paused, Answer]]:
        """Return the open questions whose default answer is due, each with that answer."""
        now = self._journal.now()
        ripe = questions.c.automatic_at <= now, questions.c.held_at.is_(None)
        rows = self._journal.rows(select(questions).where(*ripe, _STATUS == "open"))
        return [(paused_in(row, now), load_answer(row.automatic_answer)) for row in rows]

    def claim(self, id: str, answer: Answer, by: str | None = None) -> bool:
        """Record `answer` if the question is open, and return whether it was."""
        first = answering(answer, Status.ANSWERED, self._journal.now())
        first = first.where(questions.c.id == id, _STATUS == Status.OPEN)
        if answer.by == "default":
            first = first.where(questions.c.held_at.is_(None))
        with self._journal.transaction(durable=True) as connection:
            return bool(connection.execute(first.values(answered_by=by and storable(by))).rowcount)

    def sent_together(self, ids: Collection[str]) -> int:
        """Mark these questions as answered together, and return the number that they share."""
        sending = new_sending()
        self._journal.write(
            (update(questions).where(questions.c.id.in_(ids)), {"sending": sending})
        )
        return sending

    def came_to(self, ids: Collection[str], outcome: str, error: str | None, *of: Status) -> None:
        """Note what became of the thread, for the answers with one of these statuses."""
        ours = questions.c.id.in_(ids), _STATUS.in_(of), questions.c.answer.is_not(None)
        values = {"outcome": outcome, "outcome_error": error}
        self._journal.write((update(questions).where(*ours), values))

    def stuck(self, limit: int | None = None) -> list[Paused]:
        """Return the questions whose answer no worker can carry out, oldest first."""
        query = self._with_status(Status.ANSWERED).where(questions.c.waits_because.is_not(None))
        rows = self._journal.rows(query.limit(limit))
        return [paused_in(row, self._journal.now()) for row in rows]

    def note_wait(self, id: str, why: str | None, *, is_sure: bool) -> None:
        """Note why a thread is not resumed. A guess leaves another worker's reason in place."""
        ours = update(questions).where(questions.c.id == id, _STATUS.in_(UNSETTLED))
        ours = ours if is_sure else ours.where(questions.c.waits_because.is_(None))
        self._journal.write((ours, {"waits_because": why}))

    def hold(self, id: str, held: bool) -> None:
        at = self._journal.now() if held else None
        with self._journal.transaction(durable=True) as connection:
            connection.execute(update(questions).where(questions.c.id == id).values(held_at=at))

    def carried_out(self, id: str, answer: Answer) -> None:
        """Note that the step has taken `answer`. A resuming process settles it by itself."""
        now, ours = self._journal.now(), questions.c.id == id
        self._journal.write(
            (update(questions).where(ours).values(taken_at=now), {}),
            (answering(answer, Status.CARRIED_OUT, now).where(ours), {}),
            (_moving([id], [Status.ANSWERED], Status.CARRIED_OUT), {}),
        )

    def close_as(self, id: str, answer: Answer, by: str | None) -> None:
        """Close a question with this answer, in place of any that could not be carried out."""
        given = {"answer": dump_answer(answer), "choice": answer.choice, "answered_by": by}
        ours = update(questions).where(questions.c.id == id, _STATUS.in_(UNSETTLED))
        self._journal.write(
            (ours, given | {"answered_at": self._journal.now(), "outcome": "stopped"}),
            (_moving([id], UNSETTLED, Status.CARRIED_OUT), {}),
        )

    def refuse(self, answered: Paused, question: Escalation) -> None:
        """Take back an answer that the step has refused, and keep it. `question` says why."""
        was = answered.question
        assert was.answer is not None
        at = was.answered_at.timestamp() if was.answered_at else None
        refusal = RefusedAnswer(was.answer, question.refused, was.answered_by, at)
        self.reopen(question, refused_answer=_dump_refusals([*answered.refusals, refusal]))

    def reopen(self, question: Escalation, *, unpark: bool = False, **columns: Any) -> None:
        """Take back a question's answer, and ask it as it now reads. Never raises."""
        again = update(questions).where(questions.c.id == question.id)
        values = {"status": Status.OPEN, "body": json.dumps(question.to_dict())} | _UNANSWERED
        values |= (UNPARKED if unpark else {}) | columns
        forget = delete(remembered).where(remembered.c.id == question.id)
        self._journal.write((again.values(values), {}), (forget, {}))

    def move(self, ids: Collection[str], before: Collection[Status], after: Status) -> None:
        """Change the status of those that have one of `before`."""
        with self._journal.transaction() as connection:
            connection.execute(_moving(ids, before, after))

    def supersede(self, ids: Collection[str]) -> list[dict[str, Any]]:
        """Close questions that will get no answer, and give the incidents that this ends."""
        return self._leave(ids, _moving(ids, NOT_TAKEN_UP, Status.SUPERSEDED))

    def detach(self, question: Escalation) -> list[dict[str, Any]]:
        """Keep a question open, as it now reads, though its thread and its incident have ended."""
        still_open = questions.c.id == question.id, questions.c.status == Status.OPEN
        changed = {"body": json.dumps(question.to_dict()), "detached": True, "waits_because": None}
        kept = update(questions).where(*still_open).values(**changed, automatic_at=None)
        return self._leave([question.id], kept)

    def _leave(self, ids: Collection[str], change: Any) -> list[dict[str, Any]]:
        waiting = questions.c.id.in_(ids), _STATUS.in_(NOT_TAKEN_UP)
        theirs = incidents.c.id.in_(select(questions.c.incident_id).where(*waiting))
        asking = theirs & (incidents.c.result == Result.ESCALATED)
        return end_incidents(self._journal, asking, Result.SUPERSEDED, change, self._ending(ids))

    def _ending(self, ids: Collection[str]) -> Any:
        """Build the update that ends the runs which waited for nothing but these questions."""
        theirs = runs.c.id.in_(select(questions.c.run_id).where(questions.c.id.in_(ids)))
        at_rest = runs.c.status + "" == RunStatus.PAUSED
        left = update(runs).where(theirs, at_rest, ~RUN_HAS_A_QUESTION)
        return left.values(status=RunStatus.CANCELLED, ended_at=self._journal.now())


def answering(answer: Answer, status: Status, now: float) -> Any:
    """Build the update that records an answer, for questions that have none."""
    values = {"answer": dump_answer(answer), "choice": answer.choice, "answered_at": now}
    unanswered = update(questions).where(questions.c.answer.is_(None))
    sending = None if answer == WAKE else new_sending()
    return unanswered.values(status=status, sending=sending, **values)


def new_sending() -> int:
    """Return a number for answers given together: the time in nanoseconds, with random digits."""
    return time.time_ns() + secrets.randbelow(1000)


def _moving(ids: Collection[str], before: Collection[Status], after: Status) -> Any:
    chosen = questions.c.id.in_(ids), _STATUS.in_(before)
    # A closed question leaves the indexes that a worker reads.
    closed = {} if after in UNSETTLED else UNPARKED | {"automatic_at": None}
    return update(questions).where(*chosen).values(status=after, waits_because=None, **closed)


def dump_answer(answer: Answer) -> str:
    """Write an answer as JSON, leaving out a value that JSON cannot hold."""
    try:
        return json.dumps(answer.to_dict())
    except (TypeError, ValueError, RecursionError):
        return json.dumps(replace(answer, value=None).to_dict())


def load_answer(text: str) -> Answer:
    return Answer.from_dict(json.loads(text))


def _dump_refusals(refusals: Sequence[RefusedAnswer]) -> str:
    """Write them beside the keys of the last answer, which are all that earlier releases read."""
    kept = [asdict(each) for each in refusals[-_REFUSALS_KEPT:]]
    return json.dumps(refusals[-1].answer.to_dict() | {"refusals": kept})


def _load_refusals(text: str, question: Escalation) -> tuple[RefusedAnswer, ...]:
    data = json.loads(text)
    kept = data.get("refusals") or [{"answer": data, "why": question.refused}]
    return tuple(
        RefusedAnswer(Answer.from_dict(k["answer"]), k["why"], k.get("answered_by"), k.get("at"))
        for k in kept
    )


def paused_in(row: Row[Any], now: float) -> Paused:
    held, is_open = row.held_at is not None, row.status == Status.OPEN
    question = replace(
        Escalation.from_dict(json.loads(row.body)),
        status=known(Status, row.status),
        parked=is_open and not held and (row.parked_until or 0) > now,
        held=held,
        answer=row.answer and load_answer(row.answer),
        answered_at=row.answered_at and moment(row.answered_at),
        answered_by=row.answered_by,
        outcome=row.outcome,
        outcome_error=row.outcome_error,
        waits_because=row.waits_because,
    )
    due = is_open and not held and row.automatic_at is not None
    return Paused(
        question,
        AskedAt(**{name: value for name in _ORIGIN if (value := getattr(row, name)) is not None}),
        row.taken_at is not None,
        row.seq,
        (row.automatic_at, load_answer(row.automatic_answer)) if due else None,
        _load_refusals(row.refused_answer, question) if row.refused_answer else (),
    )
