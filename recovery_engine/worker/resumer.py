"""Carry out recorded answers: one process per thread, and no answer lost if that process dies.

An answer stays `resuming` from before its thread is run until the thread comes to rest. So whoever
takes the lease from a dead holder knows to carry on, wherever the holder had got to.
"""

import random
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from recovery_engine.core.closing import end_as_answered, moved_past
from recovery_engine.core.lease import Busy, Lease, leased
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Services
from recovery_engine.diagnosis import Category, Diagnosis
from recovery_engine.ledger.claims import is_dead
from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.questions import WAKE, Paused
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import STOPS, Status
from recovery_engine.protocol.reports import stop_text
from recovery_engine.protocol.vocabulary import Result
from recovery_engine.worker.target import CutOff, Target, ThreadState

ASKER_GRACE = 300
"""Seconds that a live process is given to finish the branches beside its question."""

_PAGE = 25
_dice = random.SystemRandom()
_ANSWER_WAITS = (Status.ANSWERED, Status.RESUMING)
_CLOSED = (Status.CARRIED_OUT, Status.SUPERSEDED)
_UNCLOSED = (Status.OPEN, Status.ANSWERED)

ThreadOutcome = Literal["finished", "paused", "stopped", "failed", "busy", "superseded"]


@dataclass(frozen=True, slots=True)
class Resumed:
    """What became of one thread. A `busy` one is running elsewhere, and its answer still waits."""

    thread_id: str
    outcome: ThreadOutcome
    output: Any = None
    """The graph's output, if it ran and returned."""
    error: str | None = None
    """Why it stopped or failed, redacted."""


@dataclass(frozen=True, slots=True)
class Resumer:
    """Carries out recorded answers on one graph or server."""

    services: Services
    mode: Mode
    target: Target

    @property
    def store(self) -> Store:
        return self.services.store

    def diagnose(self, error: object) -> Diagnosis:
        return self.services.diagnose(error)

    async def answered(self, **only: Any) -> list[Paused]:
        """Return the questions whose answers wait to be carried out."""
        return await self.mode.block(partial(self.store.questions.find, *_ANSWER_WAITS, **only))

    async def resume_each(self, answered: list[Paused]) -> list[Resumed]:
        """Resume those threads of the answered questions that are this target's."""
        outcomes = [await self.resume(asked[-1]) for asked in by_pause(answered).values()]
        return [outcome for outcome in outcomes if outcome is not None]

    async def resume(self, paused: Paused) -> Resumed | None:
        """Resume one thread. Return None if it is another graph's, or was resumed meanwhile."""
        thread_id, checkpoint_id = _pause_of(paused)
        lease = Lease(self.store, thread_id)
        try:
            if not await self.target.owns(paused):
                if not paused.detached and await self.target.deleted(paused):
                    await moved_past(self.services, self.mode, [paused])
                await self.mode.block(self.store.before_questions, [thread_id])
                return None
            by = paused.question.answer and paused.question.answer.by
            if by in ("wake", "default") and self.lacks_context_for(paused):
                return None
            if not await self.mode.block(lease.take):
                raise Busy
            lease.keep()
            token = leased.set(thread_id)
            try:
                return await self._resume(thread_id, checkpoint_id, lease)
            finally:
                leased.reset(token)
                await self.mode.block(lease.release)
        except Busy:
            return Resumed(thread_id, "busy")
        except Exception as error:
            return await self._noted(self._failed(thread_id, error), [paused], *_ANSWER_WAITS)

    def lacks_context_for(self, paused: Paused) -> bool:
        """Return True, and warn, if the thread ran with a context that this target cannot give."""
        if lacking := bool(paused.origin.get("context")) and self.target.lacks_context:
            self.services.warn_once(
                "A thread that ran with a context waits for a worker that supplies one. "
                "Give this worker context_for=, or --context."
            )
        return lacking

    async def close_superseded(self, **only: Any) -> None:
        """Close open questions whose thread has moved on or is deleted.

        In a large backlog it reads a page from a random place, and more while it closes any.
        """
        questions = self.store.questions
        if (span := await self.mode.block(questions.open_span)) is None:
            return
        page = partial(questions.find, Status.OPEN, limit=_PAGE, **only)
        after = -1 if only else _dice.randint(*span) - 1
        some = await self.mode.block(partial(page, after=after))
        if after >= span[0] and len(some) < _PAGE:
            some += [p for p in await self.mode.block(page) if p.seq <= after][: _PAGE - len(some)]
        seen: set[int] = set()
        while await self._close_moved_on(some):
            seen |= {paused.seq for paused in some}
            some = await self.mode.block(partial(page, after=some[-1].seq))
            some = [p for p in some or await self.mode.block(page) if p.seq not in seen]

    async def _close_moved_on(self, some: list[Paused]) -> bool:
        """Close those that their threads have left behind, and return whether there were any."""
        closed = False
        for (thread_id, _), asked in by_pause(p for p in some if not p.detached).items():
            with suppress(Exception):  # One unreadable thread must not hold up the rest.
                if await self.target.deleted(asked[0]):
                    closed |= await self._close(asked)
                elif await self._moved_on(asked, await self.target.latest_checkpoint(thread_id)):
                    closed |= await self._close([p for p in asked if await self.target.owns(p)])
        return closed

    async def _moved_on(self, asked: list[Paused], latest: str) -> bool:
        """Return whether anything but a resume with these answers took the thread past them."""
        thread_id, checkpoint_id = _pause_of(asked[0])
        return latest > checkpoint_id and (
            not _being_resumed(asked) or await self.target.steered_since(thread_id, checkpoint_id)
        )

    async def _close(self, left: list[Paused]) -> bool:
        """Close questions that their thread has left, and return whether there were any."""
        unread = [paused for paused in left if not paused.taken]
        await self._move([paused for paused in left if paused.taken], Status.CARRIED_OUT)
        await self._move(_being_resumed(unread), Status.ANSWERED)
        await moved_past(self.services, self.mode, unread)
        return bool(left)

    async def _resume(self, thread_id: str, checkpoint_id: str, lease: Lease) -> Resumed | None:
        # The thread is read first: whoever moved it on had closed its questions by then.
        state = await self.target.state(thread_id)
        known = await self._questions(thread_id)
        if not (answered := _answered(known, checkpoint_id)):
            return None
        try:
            resumed = await self._carry_out(answered, known, state, lease)
        except Busy:
            raise
        except Exception as error:
            return await self._noted(
                self._failed(thread_id, error), answered, *_ANSWER_WAITS, *_CLOSED
            )
        return await self._noted(resumed, answered, *_CLOSED)

    def _failed(self, thread_id: str, error: Exception) -> Resumed:
        cause = error.__cause__ if isinstance(error, CutOff) else None
        return Resumed(thread_id, "failed", error=self.diagnose(cause or error).summary)

    async def _noted(self, resumed: Resumed, answered: list[Paused], *of: Status) -> Resumed:
        """Store the outcome with each answer whose status is one of `of`, and return it."""
        ids, came_to = [paused.question.id for paused in answered], self.store.questions.came_to
        await self.mode.block(came_to, ids, resumed.outcome, resumed.error, *of)
        return resumed

    async def _carry_out(
        self, answered: list[Paused], known: dict[str, Paused], state: ThreadState, lease: Lease
    ) -> Resumed:
        thread_id, checkpoint_id = _pause_of(answered[0])
        if await self._moved_on(answered, state.checkpoint_id):
            await self._close(answered)
            return Resumed(thread_id, "superseded")
        if _may_be_running(answered, known, state):
            raise Busy
        if state.failed and all(map(_is_a_new_wake, answered)):
            # Any run starts the failed branch again, and nothing knows what that had done.
            for paused in answered:
                asked = replace(paused.question, parked=False, answer=None, status=Status.OPEN)
                await self.mode.block(partial(self.store.questions.reopen, asked, unpark=True))
            return Resumed(thread_id, "paused")
        await self._move(answered, Status.RESUMING)
        output, error = None, None
        # A question may have died in a process's buffer, or its step while acting on the answer.
        waits = all(id in known and not known[id].taken for id in state.interrupts)
        # The resume that this one takes over may have got to the end before its process died.
        if not (state.checkpoint_id > checkpoint_id and state.at_rest and waits):
            try:
                output = await self._run(answered, known, state, lease)
            except Exception as raised:
                error = raised
        if not await self.mode.block(lease.renew):
            raise Busy
        if isinstance(error, Busy | CutOff):
            raise error
        return await self._settle(thread_id, checkpoint_id, output, error)

    async def _run(
        self, answered: list[Paused], known: dict[str, Paused], state: ThreadState, lease: Lease
    ) -> Any:
        """Run the thread with its answers. Raise Stopped if a stop would run an unguarded step."""
        first, stop_at_once = answered[0], None
        if first.origin.get("context") and self.target.lacks_context:
            self.services.warn_once(
                "A thread that ran with a context is resumed with none, because LangGraph does "
                "not checkpoint it. Pass context= or context_for= when you resume."
            )
        # A batch has to run to be cancelled, since that undoes its items. So does any undo.
        choices = {paused.question.answer.choice for paused in answered if paused.question.answer}
        must_run = not choices.isdisjoint(("cancel", "undo"))
        for paused in answered:
            if (answer := paused.question.answer) and answer.choice in STOPS:
                why = stop_text(paused.question.step, answer)
                waiting = [*answered, *(known[id] for id in state.interrupts if id in known)]
                asked = {self.target.guard_at(each.origin["namespace"]) for each in waiting}
                others = set(map(self.target.guard_at, state.unfinished))
                if "gone" in asked or (not must_run and ("unseen" in asked or "gone" in others)):
                    raise Stopped(why)
                needed = not must_run if "around" in asked else bool(others)
                stop_at_once = why if needed else None
        return await self.target.run(first, _by_interrupt(answered, state), lease, stop_at_once)

    async def _settle(
        self, thread_id: str, checkpoint_id: str, output: Any, error: Exception | None
    ) -> Resumed:
        """Close the answers, unless the thread needs another run to come to rest."""
        state, known = await self.target.state(thread_id), await self._questions(thread_id)
        ours = _being_resumed(_answered(known, checkpoint_id))
        if isinstance(error, Stopped):
            for paused in ours:
                if not paused.taken:
                    await end_as_answered(self.services, self.mode, paused, Result.STOPPED)
            await self._move(ours, Status.CARRIED_OUT)
            beside = [p for p in known.values() if p.origin.get("checkpoint_id") == checkpoint_id]
            left = [p for p in beside if p not in ours and p.question.status in _UNCLOSED]
            await moved_past(self.services, self.mode, [p for p in left if not p.detached])
            return Resumed(thread_id, "stopped", error=str(error))
        # No task owns an error of the run itself. Only one such as a recursion limit is final.
        if error and not state.failed and self.diagnose(error).category is not Category.LOGIC:
            raise error
        if error is None and not state.interrupts.keys() <= known.keys():
            raise RuntimeError("The thread paused, and its question has not reached the ledger")
        unread = [p for p in ours if not p.taken and (error or p.question.id in state.interrupts)]
        await self._move(unread, Status.ANSWERED)
        await self._move([p for p in ours if p not in unread], Status.CARRIED_OUT)
        if error or unread:
            raise error or RuntimeError("The step paused again before it read its answer")
        return Resumed(thread_id, "finished" if state.finished else "paused", output)

    async def _questions(self, thread_id: str) -> dict[str, Paused]:
        found = await self.mode.block(partial(self.store.questions.find, thread_id=thread_id))
        return {paused.question.id: paused for paused in found}

    async def _move(self, some: list[Paused], status: Status) -> None:
        if ids := [paused.question.id for paused in some]:
            await self.mode.block(self.store.questions.move, ids, _ANSWER_WAITS, status)


def by_pause(questions: Iterable[Paused]) -> dict[tuple[str, str], list[Paused]]:
    """Group questions by the thread and the checkpoint that they were asked at."""
    groups = defaultdict(list)
    for paused in questions:
        groups[_pause_of(paused)].append(paused)
    return groups


def _pause_of(paused: Paused) -> tuple[str, str]:
    return str(paused.question.thread_id), paused.origin["checkpoint_id"]


def _being_resumed(questions: list[Paused]) -> list[Paused]:
    return [paused for paused in questions if paused.question.status is Status.RESUMING]


def _is_a_new_wake(paused: Paused) -> bool:
    return paused.question.answer == WAKE and paused.question.status is Status.ANSWERED


def _answered(known: dict[str, Paused], checkpoint_id: str) -> list[Paused]:
    waiting = (paused for paused in known.values() if paused.question.status in _ANSWER_WAITS)
    return [paused for paused in waiting if paused.origin["checkpoint_id"] == checkpoint_id]


def _may_be_running(answered: list[Paused], known: dict[str, Paused], state: ThreadState) -> bool:
    """Return whether the run that asked may go on still. It records a question before it ends."""
    if state.running is not None:
        return state.running
    if _being_resumed(answered) or all(paused.origin.get("undo_of") for paused in answered):
        return False  # That run held the lease, and other branches only stand by.
    # A task keeps its old interrupt while it acts on the answer, so it only looks paused.
    acting = any(known[id].taken for id in state.interrupts if id in known)
    if not (state.unsettled or (acting and not state.failed)):
        return False
    origins = (paused.origin for paused in answered)
    return any(time.time() < o["at"] + ASKER_GRACE and not is_dead(o["process"]) for o in origins)


def _by_interrupt(answered: list[Paused], state: ThreadState) -> dict[str, Any]:
    return {
        state.interrupts[question.id]: question.answer.given()
        for question in (paused.question for paused in answered)
        if question.answer is not None and question.id in state.interrupts
    }
