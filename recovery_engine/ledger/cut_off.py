"""Ask about runs that were cut off. No step is there to ask, so the ledger does.

Whoever reads the ledger finds the runs whose process has died, so that this needs no worker.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Protocol

from sqlalchemy import bindparam, select, update

from recovery_engine.diagnosis import Category, Failure, classify
from recovery_engine.ledger.claims import Intents, Leases
from recovery_engine.ledger.doubts import Doubt, Doubts
from recovery_engine.ledger.incidents import Incidents
from recovery_engine.ledger.journal import Journal, Write
from recovery_engine.ledger.questions import AskedAt, Paused, Questions
from recovery_engine.ledger.runs import Runs, StoredRun, stored_in
from recovery_engine.ledger.tables import incidents, runs
from recovery_engine.ledger.writes import BegunWrite, Writes
from recovery_engine.protocol.decision import Reason, Strategy
from recovery_engine.protocol.effects import SideEffect, listed
from recovery_engine.protocol.errors import LedgerError
from recovery_engine.protocol.questions import (
    AFTER_THE_FACT,
    STOP,
    UNSETTLED,
    Answer,
    Escalation,
    Option,
    moment,
    short_id,
)
from recovery_engine.protocol.reports import escalation_report
from recovery_engine.protocol.vocabulary import Outcome, Result, RunStatus

_NEXT_OWNER = (
    select(runs.c.owner, runs.c.process)
    .where(runs.c.owner > bindparam("after"))
    .order_by(runs.c.owner)
    .limit(1)
)
_ABOUT_A_RUN = (STOP, Option("R", "retry", "Carry the run on from its last checkpoint"))
_ABOUT_A_WRITE = (
    Option("B", "partial", "It took effect. Continue with a result that you supply", "any", True),
    Option("C", "skip", "Skip this step, continue"),
    STOP,
    Option("R", "retry", "It had no effect. Run the step again"),
)
_ABOUT_AN_UNDO = (
    Option("B", "partial", "I have undone the rest. Close this question"),
    Option("C", "skip", "Leave the rest as it is. Close this question"),
)
_MOST_QUESTIONS = 20
_DIED = "The process that ran this thread ended before the run did"


class _Parts(Protocol):
    journal: Journal
    incidents: Incidents
    questions: Questions
    doubts: Doubts
    intents: Intents
    leases: Leases
    runs: Runs
    writes: Writes


@dataclass(frozen=True, slots=True)
class _Asking:
    """A question, and the writes that record it with its incident."""

    question: Escalation
    writes: list[Write]


class CutOffRuns:
    def __init__(self, store: _Parts) -> None:
        self._store, self._journal = store, store.journal

    def find_dead(self) -> list[Escalation]:
        """Mark the runs of dead processes, and return the new questions. It never raises.

        It reads one row for each process that has live runs, however many those are.
        """
        asked, after = list[Escalation](), ""
        with suppress(LedgerError):
            while owners := self._journal.rows(_NEXT_OWNER, {"after": after}):
                after, process = owners[0].owner, owners[0].process
                if not self._store.leases.lives(after, process):
                    for row in self._journal.rows(select(runs).where(runs.c.owner == after)):
                        asked += self.abandon(stored_in(row))
        return asked

    def is_live(self, run: StoredRun) -> bool:
        return run.owner is not None and self._store.leases.lives(run.owner, run.process)

    def abandon(self, run: StoredRun) -> list[Escalation]:
        """Note that nothing runs this run any more, and return the questions that this raises."""
        begun = [write for write in self._store.writes.of_run(run.id) if not write.is_saved]
        if not begun and self._was_only_starting(run):
            self._store.runs.remove(run)
            return []
        can_go_on, waits = run.is_open and run.is_durable, bool(self._waiting(run))
        loose = [write for write in begun if not write.held_by]
        if not can_go_on:
            asking = self._about_writes(run, begun, _DIED, detached=True)
        elif waits:  # An answer carries it on, and then its steps ask about their own writes.
            asking = [self._about_run(run, loose, _DIED)] if loose else []
        elif begun and not loose and len(begun) <= _MOST_QUESTIONS:
            asking = self._about_writes(run, begun, _DIED)
        else:
            asking = [self._about_run(run, begun, _DIED)]
        values: dict[str, Any] = {"status": RunStatus.PAUSED, "owner": None}
        if not waits:
            values |= {"status": RunStatus.ABANDONED, "ended_at": self._journal.now()}
        same = runs.c.id == run.id, runs.c.owner == run.owner
        its = incidents.c.run_id == run.id, incidents.c.result + "" == Result.RECOVERING
        unresolved = {"result": Result.UNRESOLVED, "ended_at": self._journal.now()}
        with self._journal.transaction(durable=True) as connection:
            if not connection.execute(update(runs).where(*same), values).rowcount:
                return []  # Another reader was first, or the run has been taken over.
            if not can_go_on:
                connection.execute(update(incidents).where(*its), unresolved)
            self._journal.write_with(connection, (w for each in asking for w in each.writes))
        return [each.question for each in asking]

    def question_about(self, run: StoredRun) -> Escalation:
        """Return the question whether to carry this run on, after asking it if nobody has."""
        for paused in self._waiting(run):
            # One that a worker has taken was the order for an earlier try.
            is_plain = paused.is_about_its_run and paused.question.idempotency_key is None
            if is_plain and not paused.taken:
                return paused.question
        begun = self._store.writes.of_run(run.id)
        loose = [write for write in begun if not (write.held_by or write.is_saved)]
        why = {RunStatus.FAILED.value: "The run failed", RunStatus.ABANDONED.value: _DIED}
        asking = self._about_run(run, loose, why.get(run.status, "The run was cancelled"))
        with self._journal.transaction(durable=True) as connection:
            self._journal.write_with(connection, asking.writes)
        return self._store.questions.get(asking.question.id)

    def ask_again(self, run: StoredRun, question: Escalation) -> None:
        """Take back a worker's answer about a run that keeps dying, and leave it to a person."""
        its_incident = update(incidents).where(incidents.c.id == question.incident_id)
        its_run = update(runs).where(runs.c.id == run.id, runs.c.owner.is_(None))
        over = {"status": RunStatus.ABANDONED.value, "ended_at": self._journal.now()}
        self._journal.write((its_incident, _ASKING), (its_run, over))
        question = replace(question, report=escalation_report(question))
        self._store.questions.reopen(question, unpark=True)

    def ask_about_writes(self, run: StoredRun, begun: Sequence[BegunWrite]) -> list[Escalation]:
        """Ask what became of the writes of a run that a new turn has cut off."""
        unsettled = self._store.questions.find(*UNSETTLED, run_id=run.id)
        # A question whose answer the step has taken was about the attempt before.
        asked = {p.question.idempotency_key for p in unsettled if not p.taken} - {None}
        new = [write for write in begun if write.key not in asked]
        why = "The thread moved on before this step's result was saved"
        asking = self._about_writes(run, new, why, detached=True)
        self._journal.write(*(write for each in asking for write in each.writes))
        return [each.question for each in asking]

    def ask_about_undo(self, ordered: Paused, progress: str) -> Escalation:
        """Tell a person that an undo will not be finished, since its thread has moved on."""
        run = StoredRun(id=ordered.origin.run_id or "", thread_id=ordered.question.thread_id)
        asking = self._ask(
            run,
            f"{ordered.question.id}/undo cut off",
            ordered.question.step,
            Failure("A new turn began before the undoing had ended", code="UNDO_CUT_OFF"),
            detached=True,
            options=_ABOUT_AN_UNDO,
            hint=f"{progress} Check the first that is not undone: its undo may have begun.",
        )
        self._journal.write(*asking.writes)
        return asking.question

    def stop(self, paused: Paused, by: str | None) -> None:
        """Carry out a stop that no step will read. It ends the run and the answer's incident."""
        self._store.runs.stop(paused.origin.run_id)
        its_incident = update(incidents).where(incidents.c.id == paused.question.incident_id)
        over = {"result": Result.STOPPED.value, "ended_at": self._journal.now()}
        self._journal.write((its_incident, over))
        begun = self._store.writes.of_run(paused.origin.run_id or "")
        self._store.writes.drop([write.id for write in begun])
        self._store.doubts.answered(paused.question.idempotency_key or "", "stop")
        self._store.questions.close_as(paused.question.id, Answer("stop"), by)

    def _was_only_starting(self, run: StoredRun) -> bool:
        """Return whether it set out to resume another run, and died before it took that over."""
        if run.began_with_input or self._store.incidents.find(None, 1, run_id=run.id):
            return False
        return any(each.id != run.id for each in self._store.runs.open_on(str(run.thread_id)))

    def _waiting(self, run: StoredRun) -> list[Paused]:
        found = self._store.questions.find(*UNSETTLED, run_id=run.id)
        return [paused for paused in found if not paused.detached]

    def _about_run(self, run: StoredRun, begun: Sequence[BegunWrite], why: str) -> _Asking:
        asked_before = len(self._store.questions.find(run_id=run.id))
        return self._ask(
            run,
            f"{run.id}/{asked_before}",
            begun[0].step if begun else run.graph or "run",
            Failure(why, code="OUTCOME_UNKNOWN" if begun else "RUN_CUT_OFF"),
            options=_ABOUT_A_RUN,
            call=begun[0].call if begun else None,
            **_in_doubt(begun),
        )

    def _about_writes(
        self, run: StoredRun, begun: Sequence[BegunWrite], why: str, *, detached: bool = False
    ) -> list[_Asking]:
        found = []
        for write in {each.key or each.id: each for each in begun}.values():
            key = write.key or write.id
            asking = self._ask(
                run,
                f"{write.id}/cut off",
                write.step,
                Failure(why, code="OUTCOME_UNKNOWN"),
                detached=detached,
                options=AFTER_THE_FACT if detached else _ABOUT_A_WRITE,
                call=write.call,
                idempotency_key=key,
                **_in_doubt([each for each in begun if (each.key or each.id) == key]),
            )
            hashes, thread_id = write.hashes or [key], str(run.thread_id)
            # Not under the write's own id: an unsafe call that comes back clears that doubt.
            id = asking.question.id
            doubt = Doubt(id, hashes, thread_id, write.checkpoint_id, key, write.step)
            asking.writes.extend(self._store.doubts.rows(doubt))
            if write.held_by == "intent" and not detached:
                # It may have died before its intent. Its replay must still stop to read the answer.
                asking.writes.append(self._store.intents.adding(write.id, thread_id))
            found.append(asking)
        return found

    def _ask(
        self,
        run: StoredRun,
        seed: str,
        step: str,
        error: Failure,
        *,
        detached: bool = False,
        **fields: Any,
    ) -> _Asking:
        now, id = self._journal.now(), short_id(seed)
        found = replace(classify(error), category=Category.TRANSIENT)
        fault: dict[str, Any] = {"step": step, "thread_id": run.thread_id, "error": str(error)}
        fault |= {"code": found.code, "fingerprint": found.fingerprint, "category": found.category}
        fields.setdefault("reason", Reason.ABANDONED)
        question = Escalation(
            id=short_id(f"{id}/1"),
            incident_id=id,
            tried="nothing",
            asked_at=moment(now),
            **fault,
            **fields,
        )
        question = replace(question, report=escalation_report(question))
        times = {"started_at": now, "ended_at": now}
        incident = fault | times | {"id": id, "run_id": run.id or None, "hint": question.hint}
        incident |= {"correlation_id": run.correlation_id, "status": None, "traceback": None}
        incident["call"] = question.call
        incident |= {"result": Result.UNRESOLVED.value} if detached else _ASKING
        attempt = times | _ATTEMPT | {"detail": question.reason, "fingerprint": found.fingerprint}
        attempt |= {} if detached else {"ended_at": None}
        origin = AskedAt(run_id=run.id or None, checkpoint_id=run.since, detached=detached)
        recording = self._store.incidents.putting(incident, [attempt])
        return _Asking(question, [*recording, self._store.questions.adding(question, origin)])


_ASKING = {"result": Result.ESCALATED.value, "ended_at": None}
_ATTEMPT: dict[str, Any] = {"number": 1, "strategy": Strategy.ESCALATE.value, "wait": 0}
_ATTEMPT |= {"outcome": Outcome.ASKED.value, "error": None}


def _in_doubt(begun: Sequence[BegunWrite]) -> dict[str, Any]:
    effects = tuple(listed([SideEffect(what=write.what) for write in begun], str))
    fields = {"reason": Reason.OUTCOME_UNKNOWN, "may_have_acted": True, "unsafe": True}
    return fields | {"effects": effects} if begun else {}
