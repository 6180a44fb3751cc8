"""The one writer of an incident: its row, its attempts, and the events that go with them."""

import uuid
from typing import Any

from recovery_engine.core.call import Call
from recovery_engine.core.losses import totals_in
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Event, Services, event
from recovery_engine.core.signals import traceback_text
from recovery_engine.core.site import CallSite
from recovery_engine.core.state import Row, State
from recovery_engine.diagnosis import Diagnosis
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.questions import Answer, Escalation, short_id
from recovery_engine.protocol.reports import Undone, reason_text, safe_hint
from recovery_engine.protocol.vocabulary import Outcome, Result


class IncidentWriter:
    """Records an incident. `state` changes at once, and the ledger and listeners at `save`."""

    def __init__(
        self, services: Services, mode: Mode, site: CallSite, state: State | None = None
    ) -> None:
        self.services, self.mode, self.site = services, mode, site
        self.state = state or State()
        self._now = services.clock.now
        self._traceback: str | None = None
        self._is_new = False
        self._discarded: str | None = None
        self._unsaved: dict[int, Row] = {}
        self._events: list[Event] = []

    def open(
        self,
        step: str,
        diagnosis: Diagnosis,
        error: BaseException | None = None,
        seed: str | None = None,
        call: str | None = None,
    ) -> None:
        """Start the incident. With a `seed`, a replay gives it the same id."""
        self.state.diagnosis, self._is_new = diagnosis.to_dict(), True
        self.state.incident = {
            "id": short_id(seed or uuid.uuid4().hex),
            "step": step,
            "call": call,
            "thread_id": self.site.thread_id,
            "correlation_id": self.site.correlation_id,
            "error": diagnosis.summary,
            "category": diagnosis.category.value,
            "code": diagnosis.code,
            "status": diagnosis.status,
            "fingerprint": diagnosis.fingerprint,
            "hint": diagnosis.hint,
            "traceback": None,
            "result": Result.RECOVERING.value,
            "started_at": self._now(),
            "ended_at": None,
        }
        if error is not None:
            self._traceback = traceback_text(error, self.services.redactor)
        self.tell("failed", diagnosis.summary, status=diagnosis.status)

    def start(self, strategy: Strategy, outcome: Outcome, **more: Any) -> None:
        """Add the next attempt."""
        state = self.state
        # After a restart, the row of the attempt before may never have been written.
        self._change(state.attempt)
        row = {
            "number": state.attempt["number"] + 1,
            "strategy": strategy.value,
            "outcome": outcome.value,
            "detail": None,
            "error": None,
            "wait": 0,
            "fingerprint": state.incident["fingerprint"],
            "started_at": self._now(),
            "ended_at": None,
        }
        state.attempt = self._change(row | more)
        if strategy is not Strategy.ESCALATE:
            state.history = [*state.history, strategy.value]
        self.stands(Result.ESCALATED if strategy is Strategy.ESCALATE else Result.RECOVERING)

    def mark(self, outcome: Outcome, earlier: Row | None = None, **more: Any) -> None:
        """Set the outcome of the latest attempt, or of an `earlier` one."""
        over = outcome not in (Outcome.RUNNING, Outcome.WAITING)
        values = {"outcome": outcome.value, "ended_at": self._now() if over else None} | more
        row = self._change((earlier or self.state.attempt) | values)
        if earlier is None:
            self.state.attempt = row

    def stands(self, result: Result) -> None:
        """Set the result of an incident that goes on."""
        self.state.incident = self.state.incident | {"result": result.value, "ended_at": None}

    def close(self, result: Result) -> None:
        now, incident = self._now(), self.state.incident
        self.state.incident = incident | {"result": result.value, "ended_at": now}
        if result is Result.HANDLED and self.state.diagnosis:
            said = Diagnosis.from_dict(self.state.diagnosis)
            self.services.store.notices.note_handled(incident["id"], incident["step"], said)
        self.tell("ended", result.value, result=result.value, seconds=now - incident["started_at"])

    def answered(self, question: Escalation, answer: Answer) -> None:
        self.state.answered_by = [*self.state.answered_by, answer.by]
        said = answer.choice + ("" if answer.by == "person" else f" (by {answer.by})")
        self.mark(Outcome.ANSWERED, detail=said)
        self.tell("answered", f"answered: {said}", question_id=question.id)

    def settle_doubt(self, call: Call, choice: str | None) -> None:
        """Note what has become of the call's unknown outcome."""
        if self.state.doubt is not None and call.can_ask:
            self.services.store.doubts.answered(self.state.doubt, choice)

    def best_first(self, strategy: Strategy, names: list[str]) -> list[str]:
        """Sort fixes or alternatives: the one that last mended this fault leads. It blocks."""
        if len(names) < 2:
            return names
        store, incident = self.services.store, self.state.incident
        fault = incident["step"], incident["fingerprint"]
        worked = store.softly(lambda: store.memory.what_worked(*fault, strategy))
        return sorted(names, key=lambda name: name != worked)

    def start_undoing(self) -> None:
        self.start(Strategy.UNDO, Outcome.RUNNING)
        self.tell("undo", "taking the finished steps back")

    def end_undoing(self, undone: Undone) -> Result:
        """End the undo's attempt, and return the result that the incident is to close with."""
        failed = bool(undone.left) or not undone.went_through
        self.mark(Outcome.FAILED if failed else Outcome.SUCCEEDED, detail=str(undone) or None)
        return Result.UNDONE if undone.went_through else Result.STOPPED

    async def announce(self, question: Escalation) -> None:
        self.tell_question(question)
        await self.save()

    def tell_question(self, question: Escalation) -> None:
        """Say that a person is needed, or that the question is parked."""
        partial = question.type == "partial_success"
        why = "partial success" if partial else reason_text(question.reason)
        message = (
            f"{'is parked' if question.parked else 'needs a person'} ({why}): {question.error}"
        )
        self.tell("escalate", message, question=question.to_dict(), parked=question.parked)

    def tell(self, kind: str, message: str, **more: Any) -> None:
        """Add an event about the latest failure, or about the first if no later one is known."""
        incident = self.state.incident
        fault = self.state.diagnosis or incident | {"summary": incident["error"]}
        about = {name: fault[name] for name in ("category", "code", "fingerprint")}
        about["error"] = fault["summary"]
        self._events.append(event(kind, incident["step"], message, **about, **more))

    async def save(self) -> None:
        state = self.state
        hint = safe_hint(state.incident["category"], state.incident["hint"], state.may_have_acted)
        incident = state.incident = state.incident | {"hint": hint}
        # A later turn may end an incident, which stays in the run that met it.
        if self._is_new and (run := self.services.run_at(self.site)) is not None:
            incident = incident | {"run_id": await run.note_failure(self.mode)}
        rows, self._unsaved = list(self._unsaved.values()), {}
        put = self.services.store.incidents.put
        incident = incident | {"traceback": self._traceback} | totals_in(state)
        await self.mode.block(put, incident, rows, state.diagnosis)
        await self.send_events()

    async def send_events(self) -> None:
        events, self._events, about = (
            self._events,
            [],
            dict[str, Any](incident_id=self.state.incident["id"]),
        )
        if self.state.discard is not None:
            about["discard_message_id"] = self.state.discard
            about["discard_message_ids"] = ids = [*self.state.discard_too, self.state.discard]
            if events and self.state.discard != self._discarded:
                self._discarded = self.state.discard
                self.services.discard(self.site, self.state.incident["step"], ids)
        await self.services.emit(self.mode, self.site, *(each | about for each in events))

    def _change(self, row: Row) -> Row:
        # Until a call's first attempt, its state holds only the number to count on from.
        if "strategy" in row:
            self._unsaved[row["number"]] = row
        return row
