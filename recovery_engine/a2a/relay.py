"""Turn a peer's escalation into a question in this engine's ledger, to be answered as usual."""

from dataclasses import dataclass
from typing import Any

from recovery_engine.a2a.addresses import correlation_id_in
from recovery_engine.a2a.updates import REFUSED, escalation_data
from recovery_engine.core.asking import after, ask_here, pose, recall
from recovery_engine.core.call import Call
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.modes import Mode
from recovery_engine.core.state import Row, State
from recovery_engine.diagnosis import Failure
from recovery_engine.graph.exclusive import take_thread
from recovery_engine.graph.internals import Task
from recovery_engine.graph.pause import Pause
from recovery_engine.graph.services import GraphServices
from recovery_engine.protocol.decision import Reason, Strategy
from recovery_engine.protocol.policy import Policy
from recovery_engine.protocol.questions import (
    SKIPS,
    Answer,
    Escalation,
    Option,
    is_escalation,
    short_id,
)
from recovery_engine.protocol.vocabulary import Outcome, Result

_NOT_TRUSTED = (
    "The agent takes that answer only from its own operator, "
    "unless it is served with --trust-callers."
)
_UNLESS_SAVED = {"operator_only": ("alternative", "partial", *SKIPS, "cancel", "undo")}
"""An earlier release did not save which of a peer's options are for operators."""


@dataclass(frozen=True, slots=True)
class Relay:
    services: GraphServices
    policy: Policy
    call: Call
    mode: Mode

    async def compose(self, value: Any, seed: str, by: list[str]) -> tuple[Row, Row] | None:
        """Return a question and an incident for `value`, or None if it is no valid escalation."""
        if not is_escalation(value) or (data := escalation_data(value, "")) is None:
            return None
        id = correlation_id_in(value)
        failure = Failure(
            f"The agent needs a decision. {data['message']}",
            category=data["category"],
            code=data["code"],
            hint=id and f"The agent's owner can run: recovery log --correlation-id {id}",
        )
        writer = self._writer(State(may_have_acted=data["details"]["may_have_acted"]))
        writer.open(self.call.name, self.services.diagnose(failure), seed=seed)
        # Each of the peer's questions is a new one here, so all of its wakes count.
        waits = data["retry_after"] is not None and by.count("wake") < self.policy.max_wakes
        waits = waits and self.call.can_ask and not writer.state.may_have_acted
        # The peer may trust this agent, so this agent must hold its own end users to the rule.
        operator_only = [o["action"] for o in data["options"] if o.pop("operator_only")]
        question = await self.mode.block(
            lambda: pose(
                writer,
                Reason(data["reason"]),
                tuple(Option(**option) for option in data["options"]),
                "the agent's own recovery",
                unsafe=True,  # Only the peer knows whether its step is safe to repeat.
                parking=(self.call.name, self.policy) if waits else None,
                id=short_id(f"{seed}/question"),
                type=data["type"],
                operator_only=tuple(operator_only),
                not_before=after(self.services, data["retry_after"]),
            )
        )
        await writer.save()
        if data["refused"]:
            question = question.refusing(_NOT_TRUSTED if data["refusal"] else REFUSED)
        return question.to_dict() | {"parking": writer.state.parking}, writer.state.incident

    async def ask(
        self, asked: Row, incident: Row, by: list[str], *, replaying: bool
    ) -> Answer | None:
        """Return the answer, or pause for it. Return None if nothing can pause or answer."""
        question, stage = Escalation.from_dict(_UNLESS_SAVED | asked), Task.current()
        writer = self._writer(
            State(incident=incident, answered_by=by, parking=asked.get("parking", {}))
        )
        # The exchange keeps no attempt's row, so the incident's one attempt is written anew.
        as_asked = {"detail": str(question.reason), "started_at": incident["started_at"]}
        writer.start(Strategy.ESCALATE, Outcome.ASKED, **as_asked)
        answer = None if replaying else await self.mode.block(recall, writer, question)
        if answer is None and isinstance(writer.site, Task) and stage and stage.can_pause:
            if replaying:
                await take_thread(self.services, self.mode, stage)
            answer = await Pause(writer, question, stage, self.policy, replaying=replaying).answer()
        elif answer is None:
            answer = await ask_here(writer, question)
        if answer is not None:
            writer.answered(question, answer)
            writer.stands(Result.RECOVERING)
            await writer.save()
        return answer

    async def close(self, incident: Row, result: Result) -> None:
        writer = self._writer(State(incident=incident))
        writer.close(result)
        await writer.save()

    def _writer(self, state: State) -> IncidentWriter:
        site = self.call.site or self.services.locate()
        return IncidentWriter(self.services, self.mode, site, state)
