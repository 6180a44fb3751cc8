"""One attempt of a node or a tool to get a peer's reply, with any questions on the way."""

import uuid
from dataclasses import replace
from typing import Any

from a2a.types import Message, Role

from recovery_engine.a2a.addresses import correlation_fields, usable_correlation_id
from recovery_engine.a2a.memo import Leg, Memo
from recovery_engine.a2a.parts import Content, part
from recovery_engine.a2a.peer import Peer
from recovery_engine.a2a.relay import Relay
from recovery_engine.a2a.replies import Question, ended_its_task
from recovery_engine.core.call import current_attempt, running
from recovery_engine.core.effects import one_write
from recovery_engine.core.modes import Mode
from recovery_engine.diagnosis import Failure, classify
from recovery_engine.graph.internals import Task
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import SKIPS, STOPS, is_escalation, short_id
from recovery_engine.protocol.vocabulary import Result

_RESULTS = dict.fromkeys(SKIPS, Result.SKIPPED) | dict.fromkeys(STOPS, Result.STOPPED)


def user_message(
    value: Any, id: str, correlation_id: str | None, task_id: str = "", context_id: str = ""
) -> Message:
    message = Message(message_id=id, role=Role.ROLE_USER, parts=[part(value)])
    message.task_id, message.context_id = task_id, context_id
    if correlation_id:
        message.metadata.update(correlation_fields(correlation_id))
    return message


def ambient_correlation_id() -> str | None:
    """That of the run which this code is part of."""
    task = Task.current()
    return usable_correlation_id(task.correlation_id) if task else None


class Exchange:
    """Without a `relay` there is no engine, and an escalation is asked as a plain interrupt."""

    def __init__(self, peer: Peer, text: str, mode: Mode, relay: Relay | None = None) -> None:
        self._peer, self._text, self._mode, self._relay = peer, text, mode, relay
        guarded, task = running.get(), Task.current()
        self._stage = task if task and task.can_pause else None
        if guarded is not None:
            call = current_attempt().idempotency_key
        else:
            call = self._stage.key if self._stage else uuid.uuid4().hex
        self._key = short_id(f"{call} {peer.url} {text}", 26)
        self._memo = Memo(self._key, guarded, task, mode)

    async def reply(self) -> Content:
        with one_write("a message to an A2A agent"):
            return await self._converse()

    async def _converse(self) -> Content:
        leg, replaying = await self._memo.load(), True
        while True:
            if leg.question is not None and leg.answer is None:
                leg = await self._memo.save(await self._answered(leg, replaying=replaying))
            outcome = await self._send(leg)
            if not isinstance(outcome, Question):
                await self._end(leg, _result_of(leg))
                return outcome
            await self._close(
                leg, Result.SUPERSEDED if is_escalation(outcome.value) else _result_of(leg)
            )
            leg, replaying = await self._memo.save(await self._asking(leg, outcome)), False

    async def _send(self, leg: Leg) -> Content | Question:
        id, correlation_id = self._message_id(leg), ambient_correlation_id()
        said = leg.answer if leg.task_id else self._text
        message = user_message(said, id, correlation_id, leg.task_id, leg.context_id)
        diagnose = self._relay.services.diagnose if self._relay else classify
        try:
            outcome: Content | Question = await self._mode.run(
                self._peer.send, message, correlation_id, diagnose
            )
        except Failure as failure:
            state = (failure.details or {}).get("state")
            canceled = state == "canceled" and is_escalation(leg.question)
            if not canceled and _result_of(leg) is not Result.STOPPED:
                if ended_its_task(failure):
                    await self._end(leg, Result.UNRESOLVED)
                raise
        else:
            if _result_of(leg) is not Result.STOPPED:
                return outcome
            if isinstance(outcome, Question) and leg.answer["choice"] == "undo":
                return outcome  # One of the peer's undos asks.
        # A stop holds here even if the peer did not hear it, or had another answer first.
        await self._end(leg, Result.STOPPED)
        raise Stopped("The task was stopped at a question from another agent.")

    async def _asking(self, leg: Leg, asked: Question) -> Leg:
        relay, seed = self._relay, self._message_id(leg)
        ours = await relay.compose(asked.value, seed, leg.answered_by) if relay else None
        question, incident = ours or (asked.value, None)
        where = asked.task_id, asked.context_id
        return Leg(leg.number + 1, *where, question, None, incident, leg.answered_by)

    async def _answered(self, leg: Leg, *, replaying: bool) -> Leg:
        if self._relay and leg.incident:
            by = leg.answered_by
            answer = await self._relay.ask(leg.question, leg.incident, by, replaying=replaying)
            if answer is not None:
                return replace(leg, answer=answer.given(), answered_by=[*by, answer.by])
        elif (stage := self._stage) is not None:
            value = stage.take_resume_value() if replaying else None
            await stage.forget_bare_resume(self._mode)
            if value is None:
                stage.interrupt(leg.question)
            return replace(leg, answer=value)
        await self._end(leg, Result.UNRESOLVED)
        raise Question(leg.task_id, leg.context_id, leg.question).unanswered()

    async def _end(self, leg: Leg, result: Result) -> None:
        await self._memo.end(leg)
        await self._close(leg, result)

    async def _close(self, leg: Leg, result: Result) -> None:
        if self._relay and leg.incident:
            await self._relay.close(leg.incident, result)

    def _message_id(self, leg: Leg) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self._key}/{leg.number}"))


def _result_of(leg: Leg) -> Result:
    """What becomes of the turn's incident if its answer is carried out."""
    choice = leg.answer["choice"] if leg.incident and leg.answer else ""
    return _RESULTS.get(choice, Result.RECOVERED)
