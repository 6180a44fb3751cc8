"""Carry out recorded answers: one process per thread, and no answer lost if that process dies.

An answer stays `resuming` from before its thread is run until the thread comes to rest. So whoever
takes the lease from a dead holder knows to carry on, wherever the holder had got to.
"""

import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal

from recovery_engine.core.closing import announce_new, end_as_answered, end_recoveries, moved_past
from recovery_engine.core.lease import Busy, Lease, leased
from recovery_engine.core.run import Errand, errand
from recovery_engine.diagnosis import Category
from recovery_engine.ledger.questions import WAKE, Paused
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import ANSWER_WAITS, NOT_TAKEN_UP, STOPS, Status
from recovery_engine.protocol.reports import stop_text
from recovery_engine.protocol.vocabulary import Result, RunStatus
from recovery_engine.worker.left_behind import close_left, has_moved_on
from recovery_engine.worker.target import CutOff, ThreadState
from recovery_engine.worker.threads import (
    Threads,
    being_resumed,
    by_pause,
    pause_of,
)

MOST_REVIVALS = 3
"""How often a worker carries a dead run on unasked. Its own work may be what kills the process."""
ASKER_GRACE = 300
"""Seconds that a live process is given to finish the branches beside its question."""

_CLOSED = (Status.CARRIED_OUT, Status.SUPERSEDED)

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
class Resumer(Threads):
    """Carries out recorded answers on one graph or server."""

    async def resume_each(self, answered: list[Paused]) -> list[Resumed]:
        """Resume those threads of the answered questions that are this target's."""
        outcomes = [await self.resume(asked[-1]) for asked in by_pause(answered).values()]
        return [outcome for outcome in outcomes if outcome is not None]

    async def resume(self, paused: Paused) -> Resumed | None:
        """Resume one thread. Return None if it is another graph's, or was resumed meanwhile."""
        thread_id, checkpoint_id = pause_of(paused)
        lease = Lease(self.store, thread_id)
        try:
            answer, run = paused.question.answer, await self.run_of(paused)
            if paused.is_about_its_run and answer and answer.choice == "stop":
                return await self._stop(paused, run)
            if (objection := await self.note_objection(paused, run)) is not None:
                if not paused.detached and await self.target.deleted(paused, run):
                    await moved_past(self.services, self.mode, [paused])
                await self.mode.block(self.store.before_questions, [thread_id])
                is_ours = objection.is_sure and paused.is_about_its_run
                return Resumed(thread_id, "failed", error=objection.why) if is_ours else None
            if not await self.mode.block(lease.take):
                raise Busy
            lease.keep()
            token = leased.set(thread_id)
            try:
                return await self._resume(run, checkpoint_id, lease)
            finally:
                leased.reset(token)
                await self.mode.block(lease.release)
        except Busy:
            return Resumed(thread_id, "busy")
        except Exception as error:
            return await self._noted(self._failed(thread_id, error), [paused], *ANSWER_WAITS)

    async def _stop(self, paused: Paused, run: StoredRun) -> Resumed:
        """Carry out a stop of a run that was cut off. Nothing has to run for that."""
        assert paused.question.answer is not None
        with suppress(Exception):  # A stop needs no checkpointer.
            await self._ask_about_noted_writes(run)
        await self.mode.block(self.store.cut_off.stop, paused, paused.question.answered_by)
        left = await self.mode.block(
            partial(self.store.questions.find, *NOT_TAKEN_UP, run_id=run.id)
        )
        await moved_past(self.services, self.mode, [each for each in left if not each.detached])
        await end_recoveries(self.services, self.mode, run.id)
        why = stop_text(paused.question.step, paused.question.answer)
        return Resumed(str(run.thread_id), "stopped", error=why)

    async def _ask_about_noted_writes(self, run: StoredRun) -> None:
        """Ask about writes noted only in the checkpointer, since a stopped run's steps cannot."""
        notes, store = await self.target.noted_writes(run), self.store
        new = await self.mode.block(store.writes.recall, run.id, notes)
        begun = [write for write in new if not await self.target.has_finished(run, write)]
        asked = await self.mode.block(store.cut_off.ask_about_writes, run, begun)
        await announce_new(self.services, self.mode, asked)

    async def _resume(self, run: StoredRun, checkpoint_id: str, lease: Lease) -> Resumed | None:
        thread_id = str(run.thread_id)
        await announce_new(
            self.services, self.mode, await self.mode.block(self.store.cut_off.find_dead)
        )
        # The thread is read first: whoever moved it on had closed its questions by then.
        state = await self.target.state(run)
        known = await self.questions_of(thread_id)
        if not (answered := _answered(known, checkpoint_id)):
            return None
        try:
            resumed = await self._carry_out(answered, known, state, lease)
        except Busy:
            raise
        except Exception as error:
            return await self._noted(
                self._failed(thread_id, error), answered, *ANSWER_WAITS, *_CLOSED
            )
        return await self._noted(resumed, answered, *_CLOSED)

    def _failed(self, thread_id: str, error: Exception) -> Resumed:
        cause = error.__cause__ if isinstance(error, CutOff) else None
        return Resumed(thread_id, "failed", error=self.services.summary(cause or error))

    async def _noted(self, resumed: Resumed, answered: list[Paused], *of: Status) -> Resumed:
        """Store the outcome with each answer whose status is one of `of`, and return it."""
        ids, came_to = [paused.question.id for paused in answered], self.store.questions.came_to
        await self.mode.block(came_to, ids, resumed.outcome, resumed.error, *of)
        return resumed

    async def _carry_out(
        self, answered: list[Paused], known: dict[str, Paused], state: ThreadState, lease: Lease
    ) -> Resumed:
        thread_id, checkpoint_id = pause_of(answered[0])
        if await has_moved_on(self, answered, state.checkpoint_id):
            await close_left(self, answered)
            return Resumed(thread_id, "superseded")
        run, is_about_run = await self.run_of(answered[0]), answered[0].is_about_its_run
        is_live = await self.mode.block(self.store.cut_off.is_live, run)
        if is_live if is_about_run else _may_be_running(answered, known, state, is_live):
            raise Busy
        if is_live and not run.by_worker and being_resumed(answered):
            raise Busy  # The program has taken the run from a worker.
        if any(_bars_a_resume(paused, run) for paused in known.values()):
            raise Busy
        if is_about_run and (ended := await self._before_carrying_on(answered, run, state)):
            return ended
        if state.failed and all(map(_is_a_new_wake, answered)):
            # Any run starts the failed branch again, and nothing knows what that had done.
            for paused in answered:
                asked = replace(paused.question, parked=False, answer=None, status=Status.OPEN)
                await self.mode.block(partial(self.store.questions.reopen, asked, unpark=True))
            return Resumed(thread_id, "paused")
        await self.move(answered, Status.RESUMING)
        output, error = None, None
        # A question may have died in a process's buffer, or its step while acting on the answer.
        waits = all(id in known and not known[id].taken for id in state.interrupts)
        # The resume that this one takes over may have got to the end before its process died.
        if is_about_run or not (state.checkpoint_id > checkpoint_id and state.at_rest and waits):
            token = errand.set(Errand(self.services, thread_id, run.id, lease.holder))
            try:
                output = await self._run(run, answered, known, state, lease)
            except Exception as raised:
                error = raised
            finally:
                errand.reset(token)
        elif state.finished:
            await self.finish(run)
        if isinstance(error, Busy) or not await self.mode.block(lease.renew):
            return await self._outranked(thread_id, checkpoint_id)
        if isinstance(error, CutOff):
            raise error
        return await self._settle(run, checkpoint_id, output, error)

    async def _before_carrying_on(
        self, answered: list[Paused], run: StoredRun, state: ThreadState
    ) -> Resumed | None:
        """Take the answers about a run that was cut off. Return its outcome if it is not to run."""
        store, thread_id = self.store, str(run.thread_id)
        plain = [paused for paused in answered if paused.question.idempotency_key is None]
        unasked = [p for p in plain if p.question.answer and p.question.answer.by == "worker"]
        if unasked and run.revivals >= MOST_REVIVALS:
            why = (
                f"Its process died again each of the {MOST_REVIVALS} times that it was carried on."
            )
            asked = replace(unasked[0].question, answer=None, status=Status.OPEN, hint=why)
            await self.mode.block(store.cut_off.ask_again, run, asked)
            await announce_new(self.services, self.mode, [asked])
            return Resumed(thread_id, "paused")
        if unasked:
            await self.mode.block(partial(store.runs.change, run, revivals=run.revivals + 1))
        await self.move(answered, Status.RESUMING)
        for paused in plain:
            await end_as_answered(self.services, self.mode, paused, Result.RECOVERED)
        # A run with no input would pass a breakpoint, which only its program may do.
        if state.at_breakpoint and state.checkpoint_id != run.checkpoint_id:
            await self.mode.block(partial(store.runs.change, run, status=RunStatus.PAUSED.value))
            await self.move(answered, Status.CARRIED_OUT)
            return Resumed(thread_id, "paused")
        return None

    async def _outranked(self, thread_id: str, checkpoint_id: str) -> Resumed:
        """Report on a run that has lost its thread: to a new turn, or to another worker."""
        known = await self.questions_of(thread_id)
        here = [p.question for p in known.values() if p.origin.checkpoint_id == checkpoint_id]
        if any(question.answer and question.status is Status.SUPERSEDED for question in here):
            return Resumed(thread_id, "superseded")
        answered = _answered(known, checkpoint_id)
        if answered and await has_moved_on(
            self, answered, await self.target.latest_checkpoint(thread_id)
        ):
            await close_left(self, answered)
            return Resumed(thread_id, "superseded")
        raise Busy

    async def _run(
        self,
        run: StoredRun,
        answered: list[Paused],
        known: dict[str, Paused],
        state: ThreadState,
        lease: Lease,
    ) -> Any:
        """Run the thread with its answers. Raise Stopped if a stop would run an unguarded step."""
        stop_at_once = None
        # A batch has to run to be cancelled, since that undoes its items. So does any undo.
        choices = {paused.question.answer.choice for paused in answered if paused.question.answer}
        must_run = not choices.isdisjoint(("cancel", "undo"))
        for paused in answered:
            if (answer := paused.question.answer) and answer.choice in STOPS:
                why = stop_text(paused.question.step, answer)
                waiting = [*answered, *(known[id] for id in state.interrupts if id in known)]
                asked = {self.target.guard_at(each.origin.namespace) for each in waiting}
                others = set(map(self.target.guard_at, state.unfinished))
                if "gone" in asked or (not must_run and ("unseen" in asked or "gone" in others)):
                    raise Stopped(why)
                needed = not must_run if "around" in asked else bool(others)
                stop_at_once = why if needed else None
        return await self.target.run(run, _by_interrupt(answered, state), lease, stop_at_once)

    async def _settle(
        self, run: StoredRun, checkpoint_id: str, output: Any, error: Exception | None
    ) -> Resumed:
        """Mark the answers as carried out, but leave those waiting that their step has not read."""
        thread_id = str(run.thread_id)
        state, known = await self.target.state(run), await self.questions_of(thread_id)
        ours = being_resumed(_answered(known, checkpoint_id))
        if isinstance(error, Stopped):
            await self.mode.block(self.store.runs.stop, run.id)  # The graph may not have run.
            for paused in ours:
                if not paused.taken:
                    await end_as_answered(self.services, self.mode, paused, Result.STOPPED)
            await self.move(ours, Status.CARRIED_OUT)
            beside = [p for p in known.values() if p.origin.checkpoint_id == checkpoint_id]
            left = [p for p in beside if p not in ours and p.question.status in NOT_TAKEN_UP]
            await moved_past(self.services, self.mode, [p for p in left if not p.detached])
            return Resumed(thread_id, "stopped", error=str(error))
        # An error that no task raised may pass, unless it is a logic error like a recursion limit.
        diagnose = self.services.diagnose
        if error and not state.failed and diagnose(error).category is not Category.LOGIC:
            raise error
        if error is None and not state.interrupts.keys() <= known.keys():
            raise RuntimeError("The thread paused, and its question has not reached the ledger")
        for paused in (p for p in ours if p.is_about_its_run and not p.taken):
            # No step came to ask about this write, so its answer only settles the doubt.
            assert paused.question.answer is not None
            self.store.doubts.answered(
                paused.question.idempotency_key or "", paused.question.answer.choice
            )
            await end_as_answered(self.services, self.mode, paused, Result.SUPERSEDED)
        asked_by_steps = [paused for paused in ours if not paused.is_about_its_run]
        unread = [
            p
            for p in asked_by_steps
            if not p.taken and (error or p.question.id in state.interrupts)
        ]
        await self.move(unread, Status.ANSWERED)
        await self.move([p for p in ours if p not in unread], Status.CARRIED_OUT)
        if error or unread:
            raise error or RuntimeError("The step paused again before it read its answer")
        return Resumed(thread_id, "finished" if state.finished else "paused", output)


def _is_a_new_wake(paused: Paused) -> bool:
    return paused.question.answer == WAKE and paused.question.status is Status.ANSWERED


def _answered(known: dict[str, Paused], checkpoint_id: str) -> list[Paused]:
    waiting = (paused for paused in known.values() if paused.question.status in ANSWER_WAITS)
    return [paused for paused in waiting if paused.origin.checkpoint_id == checkpoint_id]


def _bars_a_resume(paused: Paused, run: StoredRun) -> bool:
    """Return whether this asks about a write of the run's that no step would hold back."""
    question = paused.question
    is_its = paused.is_about_its_run and paused.origin.run_id == run.id and not paused.detached
    is_loose = question.may_have_acted and question.idempotency_key is None
    return is_its and is_loose and question.status is Status.OPEN


def _may_be_running(
    answered: list[Paused], known: dict[str, Paused], state: ThreadState, is_live: bool
) -> bool:
    """Return whether the run that asked may still be running its other branches."""
    if state.running is not None:
        return state.running
    if being_resumed(answered) or all(paused.origin.undo_of for paused in answered):
        return False  # That run held the lease, and other branches only stand by.
    # A task keeps its old interrupt while it acts on the answer, so it only looks paused.
    acting = any(known[id].taken for id in state.interrupts if id in known)
    if not (state.unsettled or (acting and not state.failed)):
        return False
    return is_live and any(time.time() < p.origin.recorded_at + ASKER_GRACE for p in answered)


def _by_interrupt(answered: list[Paused], state: ThreadState) -> dict[str, Any]:
    return {
        state.interrupts[question.id]: question.answer.given()
        for question in (paused.question for paused in answered)
        if question.answer is not None and question.id in state.interrupts
    }
