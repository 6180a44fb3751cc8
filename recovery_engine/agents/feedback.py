"""The model as a tool's last alternative: what it is told, and how often.

A failure that is handed to the model ends the call but not the incident. If the model's next call
fails in the same way, it joins that incident, and the third such failure asks a person.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from langchain_core.messages import ToolMessage

from recovery_engine.agents import results
from recovery_engine.agents.handovers import recorded
from recovery_engine.core.attempt import Returned
from recovery_engine.diagnosis import Category, Diagnosis
from recovery_engine.kinds.conversation.repetition import Repetition
from recovery_engine.kinds.conversation.replies import with_notice
from recovery_engine.kinds.conversation.transcript import MARK, FaultCount, Mark
from recovery_engine.kinds.origin import Origin, origin_of
from recovery_engine.kinds.tool.errors import is_about_credentials
from recovery_engine.kinds.tool.siblings import REPEAT_LIMIT, Repeats
from recovery_engine.ledger.records import Attempt
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.reports import safe_hint
from recovery_engine.protocol.vocabulary import Outcome, Result

if TYPE_CHECKING:
    from recovery_engine.agents.tool_call import GuardedToolCall

_ADVICE = "Do not repeat this call as it is. Change the arguments, use another tool, or say so."
_SKIPPED = "The call was skipped. Do not repeat it; continue without its result."
_REVIEWER = "The person who reviewed this says: "
_ACTED = "The call may have taken effect."


class Feedback:
    """For one call. `join`, `is_one_too_many` and `hand_over` block."""

    def __init__(self, call: "GuardedToolCall") -> None:
        self._call, self._state, self._siblings = call, call.state, call.siblings

    def can_mend(self, diagnosis: Diagnosis) -> bool:
        """A model can change its call, but it has no credentials to offer."""
        if self._state.feedback or self._call.ends_the_turn:
            return self._state.feedback
        if diagnosis.category is Category.LOGIC:
            return True
        return diagnosis.category is Category.CONFIGURATION and not is_about_credentials(diagnosis)

    def join(self) -> None:
        """Take up the incident that this fault has in the turn, and number on from its attempts."""
        call, state = self._call, self._state
        parallel = sum(other["name"] == call.tool for other in self._siblings.calls)
        parallel = 1 if state.loop else parallel  # Only the last to finish speaks for a loop.
        # Parallel calls can share an incident only if each needs just one attempt number in it.
        if parallel > 1 and (call.step.fixes or call.step.alternatives):
            return
        with self._siblings.counting:
            repeats = self._repeats()
            fault = repeats.fault
            fault.incident = state.incident = fault.incident or state.incident
            if parallel > 1 and repeats.must_ask(call.site.call_id, state):
                # An answer can add attempts, so the asker's come after all its siblings'.
                before = parallel - 1
            else:
                before, repeats.numbered = repeats.numbered, repeats.numbered + 1
        state.attempt = {"number": fault.last_number + before}
        if handover := call.turn.handovers.get(state.incident["id"]):
            for attempt in handover.attempts:
                call.writer.mark(Outcome.FAILED, attempt, error=state.diagnosis["summary"])

    def is_one_too_many(self) -> bool:
        """Count this failure. If it must ask, its history takes in the model's earlier tries."""
        state, id = self._state, self._call.site.call_id
        with self._siblings.counting:
            repeats = self._repeats()
            if state.answered_by or not repeats.must_ask(id, state):
                return False
            earlier = repeats.fault.count + repeats.counted.index(id)
        state.history = [*[Strategy.ALTERNATIVE.value] * earlier, *state.history]
        return True

    @property
    def memory_is_spent(self) -> bool:
        """A remembered answer must not let a model go round for ever, so its third use asks."""
        fault = self._call.turn.faults.get(self._fault)
        return fault is not None and fault.remembered + 1 >= REPEAT_LIMIT

    def hand_over(self) -> Returned:
        """End the call with an error for the model."""
        call, state = self._call, self._state
        if state.returned:
            return self.of_a_loop() if state.loop else self._as_returned()
        with self._siblings.counting:
            repeats = self._repeats()
        count = None
        if state.answered_by or repeats.afresh:
            count = 0 if state.ordered else max(1, len(repeats.counted))
        guided = state.ordered and state.answer and state.answer["note"]
        if state.feedback:
            state.incident = state.incident | {"feedback": True}
        if state.words and not state.ordered:
            reply = self._marked(self._in_its_words(state.words), count)
        else:
            reply = self._marked(self._told(None if guided else _ADVICE), count)
        if not call.sees_turn_end:
            call.writer.mark(Outcome.SUCCEEDED if state.feedback else Outcome.FAILED)
        asker = repeats.asker
        if asker and asker is not state and asker.incident["id"] == state.incident["id"]:
            # A sibling asks about this same incident, so its result is the sibling's to give.
            state.incident = asker.incident
            return Returned(reply, result=None)
        result = Result.EXPECTED if state.feedback else Result.UNRESOLVED
        return Returned(reply, result=None if call.sees_turn_end else result)

    def skipped(self, reply: object) -> object:
        """What the model gets for a skipped call. `reply` is the step's `on_skip`, if any."""
        reply = reply or self._told(_SKIPPED)
        return self._marked(reply) if isinstance(reply, ToolMessage) else reply

    def _as_returned(self) -> Returned:
        """It may be data, so it has no mark, and no later failure is counted with it."""
        call, state = self._call, self._state
        gave_up = state.attempt["number"] > 1
        state.incident = state.incident | {"feedback": not gave_up}
        call.writer.mark(Outcome.FAILED if gave_up else Outcome.SUCCEEDED)
        result = Result.UNRESOLVED if gave_up else Result.EXPECTED
        return Returned(results.reply_of(call), result=result)

    def of_a_loop(self) -> Returned:
        loop = Repetition(**self._state.loop or {})
        call, note = self._call, self._state.answer and self._state.answer["note"]
        notice = f"\n\n{loop.notice}" + (f"\n{_REVIEWER}{note}" if note else "")
        if not call.sees_turn_end and self._state.attempt["outcome"] == Outcome.RUNNING:
            call.writer.mark(Outcome.FAILED)
        reply = self._marked(with_notice(results.reply_of(call), notice), notice=notice)
        return Returned(reply, result=None if call.sees_turn_end else Result.UNRESOLVED)

    def _in_its_words(self, words: str) -> ToolMessage:
        """With its images and artifact. A hint is added only if the user's own rule gives it."""
        diagnosis = self._state.diagnosis
        rules = self._call.services.rules
        sure = origin_of(diagnosis["rule"]) is Origin.USER_RULE and any(
            r.hint == diagnosis["hint"] for r in rules
        )
        call, whole = self._call, self._call.returned
        if whole is None or whole.status != "error" or whole.text != words:
            whole = call.reply(words, status="error")
        reply: ToolMessage = call.as_result(whole)
        return with_notice(reply, f"\nHint: {diagnosis['hint']}") if sure else reply

    def _told(self, advice: str | None) -> ToolMessage:
        state, diagnosis = self._state, self._state.diagnosis
        note = state.answer["note"] if state.answer else None
        acted = bool(state.may_have_acted or state.unconfirmed)
        hint = safe_hint(diagnosis["category"], diagnosis["hint"], acted)
        lines = [
            f"The call to {self._call.frame.name} failed: {diagnosis['summary']}",
            hint and f"Hint: {hint}",
            _ACTED if acted else None,
            advice,
            note and _REVIEWER + note,
        ]
        return self._call.reply("\n".join(filter(None, lines)), status="error")

    def _marked(
        self, reply: ToolMessage, count: int | None = None, notice: str = ""
    ) -> ToolMessage:
        state, (tool, fingerprint) = self._state, self._fault
        mark = Mark(
            tool=tool, fingerprint=fingerprint, incident=state.incident, attempt=state.attempt
        )
        if count is not None:
            mark["count"] = count
        if notice:
            mark["notice"] = notice
        if "memory" in state.answered_by:
            mark["remembered"] = True
        if state.unconfirmed:
            mark["unconfirmed"] = state.unconfirmed
        return reply.model_copy(update={"response_metadata": {MARK: mark}})

    @property
    def _fault(self) -> tuple[str, str]:
        return "" if self._state.loop else self._call.tool, self._state.diagnosis["fingerprint"]

    def _repeats(self) -> Repeats:
        key, known = self._fault, self._siblings.repeats
        if key not in known:
            fault = replace(self._call.turn.faults.get(key, FaultCount()))
            known[key] = Repeats(fault)
            # A person's retry that worked left no mark, since a result is never altered.
            made = recorded(self._call.services, fault.incident["id"]) if fault.incident else None
            attempts = made.attempts if made else ()
            if unmarked := [attempt for attempt in attempts if attempt.number > fault.last_number]:
                fault.last_number = unmarked[-1].number
                if any(map(_is_a_fresh_start, unmarked)):
                    fault.count, known[key].afresh = 0, True
        return known[key]


def _is_a_fresh_start(attempt: Attempt) -> bool:
    answered = attempt.outcome is Outcome.ANSWERED
    return answered and str(attempt.detail).startswith(("retry", "alternative"))
