"""The model as a tool's last alternative: what it is told, and how often.

A failure that is handed to the model ends the call but not the incident. If the model's next call
fails in the same way, it joins that incident, and the third such failure asks a person.
"""

from dataclasses import replace

from langchain_core.messages import ToolMessage

from recovery_engine.core.results import Returned
from recovery_engine.core.state import Row
from recovery_engine.diagnosis import Category, Diagnosis
from recovery_engine.diagnosis.access import is_about_credentials
from recovery_engine.diagnosis.origin import Origin, origin_of
from recovery_engine.diagnosis.refusals import UNANSWERED
from recovery_engine.kinds.conversation.repetition import Repetition
from recovery_engine.kinds.conversation.replies import with_notice
from recovery_engine.kinds.conversation.transcript import MARK, FaultCount, Mark
from recovery_engine.kinds.tool.context import ToolContext
from recovery_engine.kinds.tool.errors import is_mcp
from recovery_engine.kinds.tool.results import reply_of
from recovery_engine.kinds.tool.siblings import REPEAT_LIMIT, Repeats
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.reports import safe_hint
from recovery_engine.protocol.vocabulary import Outcome, Result

_ADVICE = "Do not repeat this call as it is. Change the arguments, use another tool, or say so."
_SKIPPED = "The call was skipped. Do not repeat it; continue without its result."
_REVIEWER = "The person who reviewed this says: "
_ACTED = "The call may have taken effect."


class Feedback:
    """Hands one call's failures to the model. `join`, `is_one_too_many` and `hand_over` block."""

    def __init__(self, context: ToolContext) -> None:
        self._context, self._state, self._siblings = context, context.state, context.siblings

    def can_mend(self, diagnosis: Diagnosis) -> bool:
        """Return whether the model may mend this. It can change its call, but has no secrets."""
        if self._state.feedback or self._context.ends_the_turn:
            return self._state.feedback
        if diagnosis.category is Category.LOGIC:
            return True
        return diagnosis.category is Category.CONFIGURATION and not is_about_credentials(diagnosis)

    def join(self) -> list[Row]:
        """If this tool has already failed the same way in this turn, continue that incident.

        Return that incident's attempts which were left to the model, and have now failed.
        """
        context, state = self._context, self._state
        parallel = sum(other["name"] == context.tool for other in self._siblings.calls)
        parallel = 1 if state.loop else parallel  # Only the last to finish speaks for a loop.
        # Parallel calls can share an incident only if each needs just one attempt number in it.
        if parallel > 1 and (context.step.fixes or context.step.alternatives):
            return []
        with self._siblings.counting:
            repeats = self._repeats()
            fault = repeats.fault
            fault.incident = state.incident = fault.incident or state.incident
            context.call.shared_losses = fault.lost
            if parallel > 1 and repeats.must_ask(context.key, state):
                # An answer can add attempts, so the asker's come after all its siblings'.
                before = parallel - 1
            else:
                before, repeats.numbered = repeats.numbered, repeats.numbered + 1
        state.attempt = {"number": fault.last_number + before}
        handover = context.turn.handovers.get(state.incident["id"])
        return handover.attempts if handover else []

    def is_one_too_many(self) -> bool:
        """Count this failure, and return whether it must ask a person."""
        state, key = self._state, self._context.key
        with self._siblings.counting:
            repeats = self._repeats()
            if state.answered_by or not repeats.must_ask(key, state):
                return False
            earlier = repeats.fault.count + repeats.counted.index(key)
        # The question lists the model's earlier tries too.
        state.history = [*[Strategy.ALTERNATIVE.value] * earlier, *state.history]
        return True

    @property
    def may_recall(self) -> bool:
        """Return whether a remembered answer applies. Its third use asks, so that a loop ends."""
        fault = self._context.turn.faults.get(self._fault) if self._state.diagnosis else None
        return fault is None or fault.remembered + 1 < REPEAT_LIMIT

    def hand_over(self) -> Returned:
        """End the call with an error for the model."""
        state = self._state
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
        if self._context.sees_turn_end:
            ending = Returned(reply, result=None, outcome=None)
        elif state.feedback:
            ending = Returned(reply, result=Result.EXPECTED)
        else:
            result = Result.HANDLED if state.words else Result.UNRESOLVED  # A handler's words.
            ending = Returned(reply, result=result, outcome=Outcome.FAILED)
        asker = repeats.asker
        if asker and asker is not state and asker.incident["id"] == state.incident["id"]:
            # A sibling asks about this same incident, so its result is the sibling's to give.
            state.incident = asker.incident
            return replace(ending, result=None)
        return ending

    def as_handled(self) -> Returned:
        """End the call as the program's own handling does, when nothing else is left to try."""
        state = self._state
        state.attempt = state.attempt | {"outcome": Outcome.SUCCEEDED.value}  # For the mark.
        reply = self._in_its_words(state.words) if state.words else self._told(_ADVICE)
        return Returned(self._marked(reply), result=Result.HANDLED)

    def skipped(self, reply: object) -> object:
        """Return what the model gets for a skipped call. `reply` is the step's `on_skip`."""
        reply = reply or self._told(_SKIPPED)
        return self._marked(reply) if isinstance(reply, ToolMessage) else reply

    def of_a_loop(self) -> Returned:
        """End the call with its own result, and a notice that the model repeats itself."""
        state, context = self._state, self._context
        note = state.answer and state.answer["note"]
        notice = f"\n\n{Repetition(**state.loop or {}).notice}"
        notice += f"\n{_REVIEWER}{note}" if note else ""
        if not context.sees_turn_end and state.attempt["outcome"] == Outcome.RUNNING:
            state.attempt = state.attempt | {"outcome": Outcome.FAILED.value}  # For the mark.
        reply = self._marked(with_notice(reply_of(context), notice), notice=notice)
        if context.sees_turn_end:
            return Returned(reply, result=None, outcome=None)
        return Returned(reply, result=Result.UNRESOLVED, outcome=Outcome.FAILED)

    def _as_returned(self) -> Returned:
        """Pass the result on. It may be data, so it is not counted as a failure."""
        state, reply = self._state, reply_of(self._context)
        if state.effects and not self._context.ends_the_turn:
            reply = self._with_effects(reply)
        if state.unconfirmed:
            mark = {MARK: Mark(unconfirmed=state.unconfirmed)}
            reply = reply.model_copy(update={"response_metadata": reply.response_metadata | mark})
        gave_up = state.attempt["number"] > 1
        state.incident = state.incident | {"feedback": not gave_up}
        if gave_up:
            return Returned(reply, result=Result.UNRESOLVED, outcome=Outcome.FAILED)
        return Returned(reply, result=Result.EXPECTED)

    def _in_its_words(self, words: str) -> ToolMessage:
        """Return the tool's own reply, whole. A hint is added only if the user's rule gives it."""
        context, diagnosis = self._context, self._state.diagnosis
        hints = [rule.hint for rule in context.step.services.rules]
        sure = origin_of(diagnosis["rule"]) is Origin.USER_RULE and diagnosis["hint"] in hints
        whole = context.returned
        if whole is None or whole.status != "error" or whole.text != words:
            whole = context.reply(words, status="error")
        reply: ToolMessage = context.as_reply(whole)
        # An MCP tool's one effect is the call that brought this very answer.
        if self._state.effects and not is_mcp(context.request.tool):
            reply = self._with_effects(reply)
        return with_notice(reply, f"\nHint: {diagnosis['hint']}") if sure else reply

    def _what_was_sent(self) -> str:
        return f"Before it failed, the call did this: {'; '.join(self._state.effects)}"

    def _with_effects(self, reply: ToolMessage) -> ToolMessage:
        """Add what the call did, and a warning if its own words leave the outcome open."""
        is_open = self._state.unconfirmed or self._state.diagnosis["code"] in UNANSWERED
        warning = f"\n{_ACTED} Check before you repeat it." if is_open else ""
        return with_notice(reply, f"\n{self._what_was_sent()}{warning}")

    def _told(self, advice: str | None) -> ToolMessage:
        state, diagnosis = self._state, self._state.diagnosis
        note = state.answer["note"] if state.answer else None
        acted = bool(state.may_have_acted or state.unconfirmed)
        hint = safe_hint(diagnosis["category"], diagnosis["hint"], acted)
        lines = [
            f"The call to {self._context.call.name} failed: {diagnosis['summary']}",
            hint and f"Hint: {hint}",
            self._what_was_sent() if state.effects else None,
            _ACTED if acted else None,
            advice,
            note and _REVIEWER + note,
        ]
        return self._context.reply("\n".join(filter(None, lines)), status="error")

    def _marked(
        self, reply: ToolMessage, count: int | None = None, notice: str = ""
    ) -> ToolMessage:
        state, (tool, fingerprint) = self._state, self._fault
        mark = Mark(
            tool=tool, fingerprint=fingerprint, incident=state.incident, attempt=state.attempt
        )
        mark["lost"] = state.lost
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
        return "" if self._state.loop else self._context.tool, self._state.diagnosis["fingerprint"]

    def _repeats(self) -> Repeats:
        key, known = self._fault, self._siblings.repeats
        if key not in known:
            fault = replace(self._context.turn.faults.get(key, FaultCount()))
            known[key] = repeats = Repeats(fault)
            if fault.incident:
                # A person's retry that worked left no mark, since a result is never altered.
                later = self._context.attempts_after(fault.incident["id"], fault.last_number)
                fault.last_number, repeats.afresh = later
                fault.count = 0 if repeats.afresh else fault.count
        return known[key]
