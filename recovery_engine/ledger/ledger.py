"""The ledger as users see it."""

import json
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sqlalchemy import SelectBase
from sqlmodel import Session

from recovery_engine.diagnosis import redact as default_redact
from recovery_engine.ledger.claims import Intents, Leases
from recovery_engine.ledger.cut_off import CutOffRuns
from recovery_engine.ledger.database import Database, Location
from recovery_engine.ledger.doubts import Doubts
from recovery_engine.ledger.health import Health
from recovery_engine.ledger.incidents import Incidents, checked_limit
from recovery_engine.ledger.journal import Journal
from recovery_engine.ledger.memory import Memory
from recovery_engine.ledger.notices import Notices
from recovery_engine.ledger.parking import Parking
from recovery_engine.ledger.pruning import prune
from recovery_engine.ledger.questions import WAKE, Paused, Questions
from recovery_engine.ledger.records import Incident, Pruned, RememberedAnswer, Run, Transition
from recovery_engine.ledger.runs import Runs, StoredRun
from recovery_engine.ledger.verdicts import Verdicts
from recovery_engine.ledger.writes import Writes
from recovery_engine.protocol.answers import read_answer
from recovery_engine.protocol.durations import Duration, Since, seconds
from recovery_engine.protocol.errors import AlreadyAnswered, InvalidAnswer, UnknownId
from recovery_engine.protocol.questions import Answer, Escalation, Status
from recovery_engine.protocol.vocabulary import RunStatus

_CLOSED = {
    Status.SUPERSEDED: "its thread has moved on",
    Status.RAISED: "its step could not pause and raised Escalated",
}


class Store:
    """The ledger's parts, for the engine and the front ends. Not a public interface."""

    def __init__(self, journal: Journal, redact: Callable[[str], str] = default_redact) -> None:
        self.journal, self.redact = journal, redact
        self.softly = journal.softly
        self.incidents = Incidents(journal)
        self.questions = Questions(journal)
        self.parking = Parking(journal)
        self.notices = Notices(journal)
        self.memory = Memory(journal)
        self.verdicts = Verdicts(journal)
        self.intents = Intents(journal)
        self.doubts = Doubts(journal)
        self.leases = Leases(journal)
        self.health = Health(journal)
        self.runs = Runs(journal)
        self.writes = Writes(journal, self.intents)
        self.cut_off = CutOffRuns(self)
        self.before_questions: Callable[[Collection[str] | None], bool] = lambda threads: False
        """Lets an engine close the superseded questions of these threads, or of all that it knows.

        It gives True if it closed any.
        """
        self.before_answer: Callable[[str], bool] = lambda thread_id: False
        """The same, for the thread of a question that is being answered."""

    def catch_up(self, thread_id: str | None = None) -> None:
        """Before a read, record the runs that have died and the questions that are superseded."""
        self.cut_off.find_dead()
        self.before_questions(None if thread_id is None else [str(thread_id)])


class Ledger:
    """Query incidents and answer questions. Methods raise LedgerError if the database fails.

    With `create=False` a missing ledger is an error, not an empty one, and nothing is created.
    """

    def __init__(
        self,
        location: Location = None,
        *,
        create: bool = True,
        now: Callable[[], float] = time.time,
        redact: Callable[[str], str] = default_redact,
    ) -> None:
        self.store = Store(Journal(Database(location, create=create), now), redact)

    @property
    def name(self) -> str:
        """Return the path, or the URL without its password."""
        return self.store.journal.database.name

    def incidents(
        self,
        *,
        search: str | None = None,
        step: str | None = None,
        category: str | None = None,
        result: str | None = None,
        thread_id: str | None = None,
        fingerprint: str | None = None,
        correlation_id: str | None = None,
        since: Since | None = None,
        until: Since | None = None,
        limit: int | None = None,
    ) -> list[Incident]:
        """List incidents, newest first.

        Each word of `search` must be a part of an error, the call, the step or the thread's id, in
        any case. `category` and `fingerprint` match any of an incident's errors. `since` and
        `until` are times, or ages such as "2h", between which anything happened in the incident.
        """
        self.store.catch_up(thread_id)
        return self.store.incidents.find(
            since,
            limit,
            until=until,
            search=search,
            step=step,
            category=category,
            result=result,
            thread_id=thread_id,
            fingerprint=fingerprint,
            correlation_id=correlation_id,
        )

    def incident(self, id: str) -> Incident:
        """Return one incident, by its id or a unique start of it."""
        return self.store.incidents.get(id)

    def runs(
        self, *, thread_id: str | None = None, status: str | None = None, limit: int | None = None
    ) -> list[Run]:
        """List the runs that are live or have met a failure, newest first."""
        self.store.catch_up(thread_id)
        return self.store.runs.find(limit, thread_id=thread_id, status=status)

    def carry_on(self, run_id: str, *, by: str | None = None) -> Escalation:
        """Order that a failed, cancelled or abandoned run goes on from its last checkpoint.

        `engine.resume` or a worker does it. The order is returned, as an answered question. If
        going on could repeat a write unasked, the question is left open for you to check that.
        """
        self.store.cut_off.find_dead()
        run = self.store.runs.by_prefix(run_id)
        if why := _cannot_go_on(run):
            raise InvalidAnswer(f"Run {run.id} cannot be carried on: {why}.")
        question = self.store.cut_off.question_about(run)
        if question.status is not Status.OPEN or question.may_have_acted:
            return question
        return self.answer(question.id, "retry", by=by)

    def pending(
        self,
        *,
        thread_id: str | None = None,
        step: str | None = None,
        fingerprint: str | None = None,
        limit: int | None = None,
    ) -> list[Escalation]:
        """Return the questions that can be answered, oldest first."""
        given = {"thread_id": thread_id, "step": step, "fingerprint": fingerprint}
        filters: dict[str, Any] = {name: str(v) for name, v in given.items() if v is not None}
        self.store.cut_off.find_dead()
        found, checked, new = None, set[str](), set[str]()
        while found is None or self.store.before_questions(new):
            found = self.store.questions.find(Status.OPEN, limit=checked_limit(limit), **filters)
            new = {str(paused.question.thread_id) for paused in found} - checked
            checked |= new
        return [paused.question for paused in found]

    def question(self, id: str) -> Escalation:
        """Return one question in any status, by its id or a unique start of it."""
        return self.store.questions.get(id)

    def answer(
        self,
        id: str,
        choice: Any,
        value: Any = None,
        note: str | None = None,
        *,
        remember: Duration | None = None,
        by: str | None = None,
    ) -> Escalation:
        """Record an answer for `engine.resume` to carry out, and return the answered question.

        `remember`, such as "1h", gives the same answer to this step's fault for that long.
        `by` names who answered. It is kept as it is given.
        """
        if by is not None and not isinstance(by, str):
            raise TypeError(f"by must be a name, not {type(by).__name__}.")
        paused = self._checked(id)
        question = paused.question
        if question.waits_because and str(choice).strip().lower() in ("stop", "d"):
            self.store.cut_off.stop(paused, by)  # No graph will take it, so none is waited for.
            return self.question(question.id)
        _require_open(question)
        both = value is not None or note is not None
        given = {"choice": choice, "value": value, "note": note} if both else choice
        answer = read_answer(question, given)
        answer = replace(answer, note=answer.note and self.store.redact(answer.note))
        require_json(answer)
        kept_for = None if remember is None else lasting(question, answer.choice, remember)
        if not self.store.questions.claim(question.id, answer, by):
            _require_open(self.question(question.id))
        if kept_for is not None:
            self.store.memory.remember(question, answer, kept_for)
            if self.question(question.id).answer is None:  # A worker has refused it already.
                with suppress(UnknownId):
                    self.revoke(question.id)
        if paused.detached:
            self.store.doubts.answered(question.idempotency_key or "", answer.choice)
            self.store.questions.carried_out(question.id, answer)
        return self.question(question.id)

    def hold(self, id: str, held: bool = True) -> Escalation:
        """Keep a question for a person, from wakes and default answers, or let it go again."""
        question = self._checked(id).question
        if question.answer != WAKE or question.status is Status.CARRIED_OUT:
            _require_open(question)
        self.store.questions.hold(question.id, bool(held))
        return self.question(question.id)

    def remembered(self) -> list[RememberedAnswer]:
        """Return the remembered answers that still hold."""
        return self.store.memory.answers()

    def revoke(self, id: str) -> RememberedAnswer:
        """Forget a remembered answer."""
        return self.store.memory.revoke(id)

    def circuits(self) -> list[Transition]:
        """Return the latest transition of every circuit that has ever opened."""
        return self.store.health.circuits()

    def query(self, statement: SelectBase) -> list[Any]:
        """Run a SQLModel `select()` on the tables in `recovery_engine.ledger`, and return its rows.

        Buffered records are written first. The rows are copies, and no lock outlasts the call.
        """
        if not isinstance(statement, SelectBase):
            raise TypeError(f"query only reads, so give it a select(), not {statement!r:.60}.")
        self.store.catch_up()
        self.store.journal.flush()
        with self.store.journal.database.reading() as connection, Session(connection) as session:
            return list(session.exec(statement))  # type: ignore[call-overload]

    def prune(self, older_than: Duration) -> Pruned:
        """Remove records older than a length of time, such as "30d".

        A question that is open or not yet carried out stays, with all that its thread needs.
        """
        journal = self.store.journal
        return prune(journal, journal.now() - seconds(older_than))

    def close(self) -> None:
        """Write what is buffered, if that is possible, and close the connections."""
        self.store.journal.database.patience.renew()
        self.store.softly(self.store.journal.flush, insist=True)
        self.store.journal.database.close()

    def _checked(self, id: str) -> Paused:
        """Return the question, after closing it if its thread has moved on."""
        paused = self.store.questions.paused(id)
        if self.store.before_answer(str(paused.question.thread_id)):
            return self.store.questions.paused(paused.question.id)
        return paused


def _cannot_go_on(run: StoredRun) -> str | None:
    if run.status not in (RunStatus.FAILED, RunStatus.CANCELLED, RunStatus.ABANDONED):
        return f"it is {run.status}"
    if run.server is not None:
        return "it ran on LangGraph's server. Run its thread again there"
    if not run.since:
        return "its graph has no checkpointer"
    return None if run.is_open else "its thread has had new input since"


def _require_open(question: Escalation) -> None:
    if question.answer == WAKE and question.status is not Status.CARRIED_OUT:
        raise AlreadyAnswered(
            f"A worker is retrying question {question.id} now. If that fails, the question opens "
            "again. To keep it for yourself then, hold it."
        )
    if question.answer is not None:
        by = f" by {question.answered_by}" if question.answered_by else ""
        raise AlreadyAnswered(
            f"Question {question.id} is already answered with '{question.answer.choice}'{by}. "
            "The first answer wins."
        )
    if question.status is not Status.OPEN:
        why = _CLOSED.get(question.status, f"its status is '{question.status}'")
        raise InvalidAnswer(f"Question {question.id} is closed: {why}.")


def require_json(answer: Answer) -> None:
    try:
        json.dumps(answer.value, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidAnswer(f"A recorded answer's value must be JSON: {error}.") from None


def lasting(question: Escalation, choice: str, remember: Duration) -> float:
    """Return the seconds for which to remember this choice, or raise InvalidAnswer."""
    if question.needs_a_person_for(choice):
        why = f"step '{question.step}' is not safe to repeat"
        why = "it takes back other calls each time" if choice == "undo" else why
        raise InvalidAnswer(
            f"'{choice}' cannot be remembered, because {why}. Answer this question alone."
        )
    try:
        return seconds(remember)
    except ValueError as error:
        raise InvalidAnswer(str(error)) from None
