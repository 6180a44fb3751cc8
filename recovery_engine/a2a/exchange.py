"""Make one attempt to get another agent's reply, and pass on any questions that it asks."""

import asyncio
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from a2a.types import Message, Role

from recovery_engine.a2a.addresses import correlation_metadata, usable_correlation_id
from recovery_engine.a2a.memo import Leg, Memo
from recovery_engine.a2a.parts import Content, part
from recovery_engine.a2a.peer import A_MESSAGE, Peer, Receipt
from recovery_engine.a2a.relay import Relay
from recovery_engine.a2a.replies import Question, ended_its_task
from recovery_engine.core.call import current_attempt, running
from recovery_engine.core.clock import Clock
from recovery_engine.core.effects import one_write
from recovery_engine.core.modes import Mode, Sync
from recovery_engine.diagnosis import Failure, classify
from recovery_engine.graph.checkpointer import is_async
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
        message.metadata.update(correlation_metadata(correlation_id))
    return message


def ambient_correlation_id() -> str | None:
    """Return the correlation id of the graph run that is calling, if there is one."""
    task = Task.current()
    return usable_correlation_id(task.correlation_id) if task else None


class Exchange:
    """Sends one text to a peer. Without a `relay`, its escalations become plain interrupts."""

    def __init__(self, peer: Peer, text: str, mode: Mode, relay: Relay | None = None) -> None:
        self._peer, self._text, self._mode, self._relay = peer, text, mode, relay
        self._guarded, task = running.get(), Task.current()
        self._stage = task if task and task.can_pause else None

    async def reply(self) -> Content:
        """Send the message, and answer the peer's questions until it replies."""
        with self._remembered(self._text, Task.current(), self._mode), one_write(A_MESSAGE):
            return await self._converse()

    async def send_once(
        self, task_id: str, context_id: str, correlation_id: str | None
    ) -> Content | Question:
        """Send the message, and leave any question to the caller."""
        # With no guard there is no retry, so each call is a new message.
        self._stage = self._stage if self._guarded else None
        task, mode = self._stage, self._mode
        if task is not None and not await is_async(task.checkpointer, mode):
            mode = Sync(Clock())  # A sync node has started an event loop of its own.
        about = repr((self._text, task_id, context_id))
        with self._remembered(about, task, mode), one_write(A_MESSAGE):
            leg = await self._memo.load()
            id = self._message_id(leg)
            message = user_message(self._text, id, correlation_id, task_id, context_id)
            try:
                outcome = await self._deliver(leg, message, correlation_id)
            except Failure as failure:
                if ended_its_task(failure):
                    await self._memo.end(leg)
                raise
            await self._memo.end(leg)
            return outcome

    @contextmanager
    def _remembered(self, about: str, task: Task | None, mode: Mode) -> Iterator[None]:
        """Open the exchange's memo. Identical messages that are sent at once each get their own."""
        if (guarded := self._guarded) is not None:
            call, under_way = current_attempt().idempotency_key, guarded.notes
        else:
            call, under_way = self._stage.key if self._stage else uuid.uuid4().hex, {}
        key = short_id(f"{call} {self._peer.url} {about}", 26)
        while under_way.setdefault(key, self) is not self:
            key = short_id(key, 26)
        self._key, self._memo = key, Memo(key, guarded, task, mode)
        try:
            yield
        finally:
            del under_way[key]

    async def _deliver(
        self, leg: Leg, message: Message, correlation_id: str | None
    ) -> Content | Question:
        """Send the message once, and save whether it went out and which task it started."""
        receipt = Receipt(leg.unheard and not self._may_repeat, leg.follows)
        diagnose = self._relay.services.diagnose if self._relay else classify
        await self._memo.save(replace(leg, unheard=True))  # In case the process dies meanwhile.
        try:
            outcome: Content | Question = await self._mode.run(
                self._peer.send, message, receipt, correlation_id, diagnose
            )
        except (Exception, asyncio.CancelledError):  # A step's timeout arrives as a cancel.
            await self._memo.save(replace(leg, unheard=receipt.unheard, follows=receipt.task_id))
            raise
        return outcome

    @property
    def _may_repeat(self) -> bool:
        """Return whether the program, a person or a look-up allows the message to run twice."""
        if (guarded := self._guarded) is None or guarded.traits.idempotent:
            return True
        return any(call.is_cleared for call in guarded.lineage())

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
        try:
            outcome = await self._deliver(leg, message, correlation_id)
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
            is_a_choice = is_escalation(leg.question)
            value = stage.take_resume_value(is_a_choice=is_a_choice) if replaying else None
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
    """Return the result that a relayed question's incident gets if its answer is carried out."""
    choice = leg.answer["choice"] if leg.incident and leg.answer else ""
    return _RESULTS.get(choice, Result.RECOVERED)
