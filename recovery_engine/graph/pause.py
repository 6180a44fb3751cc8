"""Ask a question as an interrupt, and take the first answer, whichever way it came."""

import itertools
import threading
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

from recovery_engine.core.asking import Vet, accept, plan_for
from recovery_engine.core.call import running
from recovery_engine.core.closing import end_as_answered, supersede
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.modes import Mode
from recovery_engine.core.parking import report_parked, was_woken
from recovery_engine.core.swallowed import RaisedQuestion, note_raised
from recovery_engine.graph.branches import Branches
from recovery_engine.graph.exclusive import waited_since
from recovery_engine.graph.internals import Task
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.stops import (
    UNDOING,
    close_open_questions,
    is_undone_elsewhere,
    stop_beside,
)
from recovery_engine.ledger.questions import WAKE, AskedAt, Paused, Plan
from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.policy import Policy
from recovery_engine.protocol.questions import STOPS, UNSETTLED, Answer, Escalation, Status
from recovery_engine.protocol.reports import without_call
from recovery_engine.protocol.vocabulary import Result


class Pause:
    """One question of a guarded call in a graph.

    Args:
        stage: The task, as the stage that the interrupt belongs to sees it.
        replaying: False when the question is new, so that no answer at hand can be meant for it.
        source: Names the code that asks, to tell graphs apart that share a checkpointer.
        with_undo: Adds option U, if the run has anything to take back.
    """

    def __init__(
        self,
        writer: IncidentWriter,
        question: Escalation,
        stage: Task,
        policy: Policy,
        *,
        replaying: bool,
        source: str = "",
        vet: Vet | None = None,
        with_undo: Callable[[Escalation, Mode], Awaitable[Escalation]] | None = None,
    ) -> None:
        assert isinstance(writer.services, GraphServices) and isinstance(writer.site, Task)
        self.writer, self.services, self.task = writer, writer.services, writer.site
        self.question, self.stage, self.policy = question, stage, policy
        self.replaying, self.source, self.vet = replaying, source, vet
        self._with_undo, self._as_posed = with_undo, question
        self._value: dict[str, Any] = {}
        self._changing, self._looks, self._latest = threading.Lock(), itertools.count(1), 0
        self._asked_again: Escalation | None = None
        self._interrupt_id: str | None = None

    async def answer(self, editable: dict[str, Any] | None = None) -> Answer:
        """Return the answer, or raise GraphInterrupt. LangChain's chat UI shows `editable`."""
        services, mode = self.services, self.writer.mode
        again = was_woken(self.writer.state)
        known = await mode.block(self._recorded) if self.replaying or again else None
        # A question that is asked again keeps its interrupt's id too, which a client may hold.
        self._interrupt_id = known.origin.interrupt_id if known else None
        if known is not None and await mode.block(self._was_swallowed, known):
            # The answer that this run brings is for an `interrupt()` after that `except`.
            self._value = self._for_clients(self.question).to_interrupt(editable)
            self._interrupt()
        if self._with_undo is not None:
            Branches.of(self.task).on_finish.append(self._offer_undo)
            await self._offer_undo(mode, wait=not self.replaying)
        given = await self._given(known) if self.replaying else None
        if known is None or (not self.replaying and known.question.answer == WAKE):
            await mode.block(self._record, known is not None)
            given = await self._replace_earlier_questions() or given
            if given is None and not (known and self.question.parked):
                await self.writer.announce(self.question)
            known = None
        elif given is None and known.question.status is Status.OPEN:
            # If the ledger was away as the step asked, it has not seen an earlier answer.
            given = await self._replace_earlier_questions()
        answer = await mode.block(self._settle, known, given) if known or given else None
        if known is not None and answer is not None:
            await self._replace_earlier_questions()  # The run that asked may have died first.
        await self.task.forget_bare_resume(mode)
        if answer is None:
            if services.has_undo and await mode.block(is_undone_elsewhere, services, self.task):
                self.task.stand_by()
            asked = self._for_clients(self._asked_again or self.question)
            self._value = asked.to_interrupt(editable)
            self._interrupt()
        if self._with_undo is not None:
            Branches.of(self.task).on_finish.remove(self._offer_undo)
        if answer.choice in STOPS:
            await close_open_questions(services, mode, self.task)
            return answer
        return await mode.block(self._stop_beside_it) or answer

    def _for_clients(self, question: Escalation) -> Escalation:
        """A chat's interrupts reach its user, and a node's input may hold private state."""
        is_private = self.task.is_in_a_chat and not self.task.is_a_tool_call
        return without_call(question) if is_private else question

    def _was_swallowed(self, known: Paused) -> bool:
        is_closed = known.question.status is Status.SUPERSEDED and self.task.is_in_a_subgraph
        if not is_closed or self.task.resume_value_for(self._interrupt_id) is not None:
            return False
        store = self.services.store
        incident = store.softly(partial(store.incidents.get, self.question.incident_id))
        return incident is not None and incident.result is Result.HANDLED

    def _interrupt(self) -> NoReturn:
        try:
            self.stage.interrupt(self._value, self._interrupt_id)
        except Exception as pause:
            # Any other graph returns its interrupts, so no `except` around it meets them.
            if self.task.is_in_a_subgraph:
                around = running.get()
                calls = (call for call in around.lineage() if call.site) if around else iter(())
                note_raised(next(calls, None), RaisedQuestion(self.question, pause, self.writer))
            raise

    async def _offer_undo(self, mode: Mode, *, wait: bool = False) -> None:
        """Bring option U up to date. A branch that finishes a call later calls this too."""
        assert self._with_undo is not None
        if wait:
            await Branches.of(self.task).wait_for_others(mode, running.get())
        look = next(self._looks)
        if (question := await self._with_undo(self._as_posed, mode)) != self.question:
            await mode.block(self._amend, question, look)

    def _amend(self, question: Escalation, look: int) -> None:
        with self._changing:
            if look > self._latest:
                self.question, self._latest = question, look
                self._value.update(self._for_clients(question).to_dict())
                plan = plan_for(question, self.policy, self.writer.state)
                self.services.store.questions.amend(question, plan)

    async def _given(self, known: Paused | None) -> Answer | None:
        """Return the answer that this run's `Command` brought, if it fits."""
        value, since = self.stage.take_resume_value(), waited_since(self.task)
        value = self.task.resume_value_for(self._interrupt_id) if value is None else value
        # An answer with no id cannot be meant for a question that was asked after it was sent.
        if value is None or (known and since and known.origin.recorded_at > since):
            return None
        return await self.writer.mode.block(self._accepted, value)

    def _accepted(self, given: object) -> Answer | None:
        try:
            return accept(self.writer, self.question, given, self.vet)
        except InvalidAnswer as refusal:
            self._asked_again = self.question.refusing(self.services.redactor(str(refusal)))
            return None

    def _record(self, again: bool) -> None:
        services = self.services
        origin = origin_of(self.task, self.source, self._interrupt_id or self.stage.interrupt_id)
        given = (p.question for p in self._earlier_questions() if p.question.answer)
        first = next((q for q in given if q.answer and self._accepted(q.answer.given())), None)
        with self._changing:
            plan = plan_for(question := self.question, self.policy, self.writer.state)
            if first is not None:  # Were it open for a moment, a second answer could win.
                question = replace(question, answer=first.answer, answered_at=first.answered_at)
                question = replace(question, status=Status.ANSWERED)
            record(services, self.task, question, origin, plan, again=again)
        if question.parked:
            report_parked(services, question, self.writer.state, woken=again)

    def _earlier_questions(self) -> list[Paused]:
        """Return the other questions about this unknown outcome that no step has settled."""
        store = self.services.store
        if (key := self.question.idempotency_key) is None:
            return []
        waiting = partial(store.questions.find, *UNSETTLED, thread_id=str(self.task.thread_id))
        return [
            paused
            for paused in store.softly(waiting) or ()
            if paused.question.idempotency_key == key
            and paused.question.id != self.question.id
            and not paused.taken
        ]

    async def _replace_earlier_questions(self) -> Answer | None:
        """Close earlier questions about this unknown outcome, and return an answer to one."""
        services, mode = self.services, self.writer.mode
        if self.question.idempotency_key is None:
            return None
        earlier = await mode.block(self._earlier_questions)
        answer = None
        for paused in earlier:
            if paused.question.answer is not None and answer is None:
                answer = await mode.block(self._accepted, paused.question.answer.given())
                if answer is not None:
                    await end_as_answered(services, mode, paused, Result.SUPERSEDED)
        await supersede(services, mode, earlier)
        for id in (paused.question.id for paused in earlier if paused.question.answer is None):
            # A person may have answered it between its reading and its closing.
            read = partial(services.store.questions.get, id)
            late = await mode.block(services.store.softly, read)
            if answer is None and late is not None and late.answer is not None:
                answer = await mode.block(self._accepted, late.answer.given())
        return answer

    def _settle(self, known: Paused | None, given: Answer | None) -> Answer | None:
        store, id = self.services.store, self.question.id
        answer = self._fitting(known)
        if (
            answer is None
            and given is not None
            and (known is None or known.question.answer != WAKE)
        ):
            won = store.softly(lambda: store.questions.claim(id, given), insist=True)
            answer = given if won else self._fitting(self._recorded()) or given
        if answer is not None:
            store.questions.carried_out(id, answer)
        return answer

    def _recorded(self) -> Paused | None:
        store = self.services.store
        found = store.softly(lambda: store.questions.find(id=self.question.id), insist=True)
        return found[0] if found else None

    def _fitting(self, known: Paused | None) -> Answer | None:
        """Return the recorded answer. If its value does not fit, open the question again."""
        if known is None or (answer := known.question.answer) is None:
            return None
        if answer == WAKE and not self.policy.max_wakes:  # It was parked under another policy.
            self.services.store.questions.reopen(replace(self.question, parked=False), unpark=True)
            return None
        if self._accepted(answer.given()) is not None:
            return answer
        assert self._asked_again is not None
        self.services.store.questions.refuse(known, self._asked_again)
        return None

    def _stop_beside_it(self) -> Answer | None:
        """Return a stop if another branch was given one, since that holds for this one too."""
        stop = stop_beside(self.services, self.task)
        ours = [option.action for option in self.question.options if option.action in STOPS]
        return Answer(ours[0], note=stop[1].note) if stop and ours else None


def origin_of(task: Task, source: str, interrupt_id: str | None = None) -> AskedAt:
    return AskedAt(
        checkpoint_id=task.checkpoint_id,
        namespace=task.namespace,
        source=source,
        interrupt_id=interrupt_id,
        undo_of=task.conf.get(UNDOING),
        recorded_at=time.time(),
    )


def record(
    services: GraphServices,
    task: Task,
    question: Escalation,
    origin: AskedAt,
    plan: Plan | None = None,
    *,
    again: bool = False,
) -> None:
    """Make a question pending. It blocks."""
    run = services.run_at(task)
    origin = replace(origin, run_id=run.row.id if run else None)
    services.store.questions.add(question, origin, plan, again=again)
    services.moved_on.asked(question.id, task.thread_id, task.checkpointer)
