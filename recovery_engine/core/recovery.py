"""The recovery loop. Every guarded call that is not simply healthy goes through it.

After each failure `decide` picks a stage. `retry` and `alternative` make an attempt, `fix` mends
something and hands over to `retry`, `reconcile` looks up an unknown outcome, `escalate` gets an
answer, and `undo` takes the run back. The host saves the state before each stage, so that another
process can carry on from there. tenacity runs the loop and sleeps its waits.
"""

import math
from dataclasses import asdict
from typing import Any

import tenacity

from recovery_engine.core import lookup
from recovery_engine.core.asking import pose_for
from recovery_engine.core.attempt import Attempts
from recovery_engine.core.choosing import choose
from recovery_engine.core.closing import supersede_about
from recovery_engine.core.fixing import Fixes
from recovery_engine.core.host import Host
from recovery_engine.core.kind import Kind
from recovery_engine.core.parking import (
    alternative_to_wake,
    note_failure,
    renew_alternatives,
    report_served,
    was_woken,
)
from recovery_engine.core.results import HANDLER, PARTIAL, Approach, Failed, FirstAttempt, Returned
from recovery_engine.core.state import DONE
from recovery_engine.core.swallowed import RaisedQuestion, escalated_for, note_raised
from recovery_engine.diagnosis import Diagnosis, Failure
from recovery_engine.protocol.decision import Ending, Move, Strategy, retry_limit
from recovery_engine.protocol.errors import Escalated, Stopped
from recovery_engine.protocol.questions import Answer, Escalation
from recovery_engine.protocol.reports import stop_text
from recovery_engine.protocol.vocabulary import Outcome, Result


async def recover(kind: Kind, made: FirstAttempt | None = None) -> Any:
    """See a call through where nothing can pause, and return its result."""
    return (await Recovery(Host(kind)).run(made)).unwrap()


class Recovery:
    """The recovery of one call."""

    def __init__(self, host: Host) -> None:
        self.host, self.kind, self.step, self.mode = host, host.kind, host.step, host.mode
        self.services, self.state = host.services, host.state
        self.attempts, self._fixes = Attempts(host), Fixes(host)
        self.error: Exception | None = None
        """The latest error, if it was raised in this process."""
        self._ending = Returned()
        self._replaying = False
        """Whether an earlier run may have started the next stage."""
        self._is_saved = False

    async def run(self, made: FirstAttempt | None = None) -> Returned:
        """Go on from the healthy path's attempt, from a saved state, or else from the start."""
        if made and made.error is not None and not isinstance(made.error, Exception):
            await self.attempts.cut_off()
            raise made.error
        if await self.host.load(attempted=made is not None):
            was_handed_over = self.state.alternative == HANDLER and not self.state.may_have_acted
            if was_handed_over and self.host.is_retried_outside:
                self._plan_another_try(Answer("retry"))  # The handler needs an error of its own.
            else:
                self._replaying = self._is_saved = True
            return await self.finish()
        first = await (self.attempts.read(made) if made else self.attempts.first())
        return first if isinstance(first, Returned) else await self.finish(first)

    async def finish(self, first: Failed | None = None) -> Returned:
        """Run stages until the recovery ends or pauses, starting from a first failure if given."""
        # tenacity sees no step's error: the stages catch those, and control flow ends the loop.
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_result(lambda _: self.state.stage != DONE),
            wait=lambda _: self._wait(),
            sleep=self.mode.sleep,
        )
        try:
            if first is not None:
                await self._take_failure(first)
            await self._prepare_stage()
            await self.mode.sleep(self._wait())
            await retrying(self._stages_until_a_wait)
        except BaseException:
            is_left_over = self.host.run is not None and self.host.run.is_cancelled
            if self.state.incident and (is_left_over or not self.host.saves):
                await self._abandon()
            raise
        return self._ending

    async def carry_out(self, answer: Answer) -> None:
        """Set up the stage that an answer orders, or end the recovery as it says."""
        state, writer = self.state, self.host.writer
        writer.settle_doubt(self.host.call, answer.choice)
        match answer.choice:
            case "stop":
                stopped = Stopped(stop_text(self.host.call.name, answer))
                self._end(Returned(signal=stopped, result=Result.STOPPED))
            case "undo" | "cancel":
                state.stage = Strategy.UNDO.value
                if answer.choice == "undo":
                    writer.start_undoing()
            case "skip" | "continue":
                self._end(Returned(await self.kind.result(answer), result=Result.SKIPPED))
            case "partial" if answer.value is not None:
                self._end(Returned(await self.kind.result(answer)))
            case "partial":
                self._plan_alternative(PARTIAL)
            case "alternative" if answer.value is None:
                guided = self.kind.menu(state.offered).guided
                use_guided = guided and (answer.note or state.offered is None)
                self._plan_alternative(str(guided if use_guided else state.offered))
            case _:
                self._plan_another_try(answer)
        state.ordered = True

    # The loop.

    async def _stages_until_a_wait(self) -> None:
        while self.state.stage != DONE:
            async with self.host.stage(replaying=self._replaying):
                await self._run_stage()
            self._replaying = self._is_saved = False
            await self._prepare_stage()
            if self._wait() > 0:
                return

    async def _prepare_stage(self) -> None:
        """Save the state. If a crash loses the call's output, the last stage saved runs again."""
        was_answered = self.state.last_stage == Strategy.ESCALATE
        if not self._is_saved and (self.state.stage != DONE or was_answered):
            await self.host.save()

    def _wait(self) -> float:
        """Return the seconds to sleep before the next stage."""
        if self.state.stage not in (Strategy.RETRY, Strategy.RECONCILE):
            return 0
        wait: float = self.state.attempt["wait"]
        return min(wait, self.state.due - self.services.clock.now()) if self._replaying else wait

    async def _run_stage(self) -> None:
        if self.state.stage in (Strategy.RETRY, Strategy.RECONCILE):
            self.host.losses.waited(self.state.attempt["wait"])
        match self.state.stage:
            case Strategy.RETRY | Strategy.ALTERNATIVE:
                await self._attempt()
            case Strategy.FIX:
                self.host.call.restore_input()  # First, since the fix may change it too.
                await self._fixes.apply(self.error)
            case Strategy.RECONCILE:
                await self._reconcile()
            case Strategy.ESCALATE:
                await self._escalate()
            case Strategy.UNDO:
                await self._undo()
            case _:
                await self._classify(None)

    def _end(self, ending: Returned) -> None:
        self.state.last_stage, self.state.stage, self._ending = self.state.stage, DONE, ending
        self._settle_losses(ending)
        if ending.result is not None:
            self.host.writer.close(ending.result)

    def _settle_losses(self, ending: Returned) -> None:
        """Now that the call has ended, correct what was counted as lost and as kept."""
        state, losses = self.state, self.host.losses
        has_result = ending.signal is None and ending.result is not Result.ESCALATED
        by_attempt = state.last_stage != Strategy.ESCALATE and ending.result is not Result.SKIPPED
        used = self.kind.attempts_in_result if has_result and by_attempt else ()
        losses.used_after_all(used)
        resumed = by_attempt and not (state.alternative or state.changes)
        if (has_result and not (used or resumed)) or isinstance(ending.signal, Stopped):
            losses.graphs_dropped()

    async def _record(self) -> None:
        """Write what has changed to the ledger, and send its events."""
        self.host.losses.catch_up()
        await self.host.writer.save()
        for gate in self.attempts.gates.values():
            await gate.record_transitions()

    async def _abandon(self) -> None:
        """Record that nothing will finish this recovery."""
        if self.state.attempt.get("outcome") in (Outcome.WAITING, Outcome.RUNNING):
            self.host.writer.mark(Outcome.INTERRUPTED)
        self.host.writer.close(Result.UNRESOLVED)
        await self._record()

    # From a failure to the next stage.

    async def _take_failure(self, failed: Failed) -> None:
        state, writer, self.error = self.state, self.host.writer, failed.error
        site = self.host.call.site
        goes_up = site is not None and site.has_error_handler and not failed.returned
        handled = failed.remedies.handled or (goes_up and not failed.in_doubt)
        state.diagnosis, state.remedies = failed.diagnosis.to_dict(), _as_data(failed)
        state.remedies["handled"], state.discard_too = handled, list(failed.discard_too)
        state.inner = failed.inner.to_dict() if failed.inner else None
        state.may_have_acted, state.returned = failed.may_have_acted, failed.returned
        state.failed_alternative, state.discard = failed.alternative, failed.discard
        state.reached_dependency = failed.reached_dependency
        state.fixes_declined, state.looks = False, {}
        note_failure(state, failed, self.step.idempotent)
        if not state.incident:
            name, seed = self.host.call.name, self.host.incident_seed
            writer.open(name, failed.diagnosis, failed.error, seed, self.kind.shown_call)
            for earlier in await self.kind.join(failed):
                writer.mark(Outcome.FAILED, earlier, error=failed.diagnosis.summary)
        if self.kind.has_losses:
            resumes = bool(self.host.call.graphs.names) and not self.step.idempotent
            self.host.losses.attempt_failed(resumes_graphs=resumes)
        await self._classify(failed)

    async def _classify(self, failed: Failed | None) -> None:
        move, alternative = await choose(self.host, self.attempts, failed)
        if isinstance(move, Ending):
            self._end(await self._give_up(move, failed))
            return await self._record()
        self.state.stage, self.state.ordered = move.strategy.value, False
        match move.strategy:
            case Strategy.RETRY:
                self._plan_retry(move.wait or 0)
            case Strategy.ALTERNATIVE if move.to_handler:
                self.state.handed_over_for = str(move.reason)
                self._plan_alternative(HANDLER)
            case Strategy.ALTERNATIVE:
                self._plan_alternative(str(alternative))
            case Strategy.RECONCILE:
                lookup.plan(self.host)
            case Strategy.ESCALATE:
                await self._plan_question(move, alternative)
        await self._record()

    async def _give_up(self, ending: Ending, failed: Failed | None) -> Returned:
        """Return the end of a call whose failure needs no recovery."""
        self.host.writer.settle_doubt(self.host.call, None)
        if ending is Ending.SKIP or failed is None:
            return Returned(await self.kind.result(Answer("skip")), result=Result.SKIPPED)
        if ending is Ending.RAISE:
            return Returned(signal=failed.error, result=Result.EXPECTED)
        self.state.incident = self.state.incident | {"flawed_result": True}
        if failed.usable_is_new:
            self.state.discard = None
        return Returned(
            failed.usable, result=Result.HANDLED if failed.remedies.handled else Result.EXPECTED
        )

    def _plan_retry(self, wait: float) -> None:
        state, writer = self.state, self.host.writer
        state.tried = [*state.tried, Strategy.RETRY.value]
        state.due, state.elapsed = self.services.clock.now() + wait, state.elapsed + wait
        self.host.note_wait(wait)
        writer.start(Strategy.RETRY, Outcome.WAITING if wait else Outcome.RUNNING, wait=wait)
        count, asks_left = state.tried.count(Strategy.RETRY), state.remedies.get("asks_left")
        limit = retry_limit(Diagnosis.from_dict(state.diagnosis), self.step.policy)
        limit = count - 1 + asks_left if asks_left else limit
        when = f"in {round(wait, 1):g} s" if wait else "now"
        writer.tell("retry", f"retry {count} of {limit} {when}", retry=count, wait=wait)

    def _plan_alternative(self, name: str) -> None:
        state = self.state
        state.stage, state.alternative = Strategy.ALTERNATIVE.value, name
        state.tried = [*state.tried, Strategy.ALTERNATIVE.value]
        state.alternatives_tried = [*state.alternatives_tried, name]
        self.host.writer.start(Strategy.ALTERNATIVE, Outcome.RUNNING, detail=name)
        self.host.writer.tell("alternative", f"trying {name}", name=name)

    def _plan_another_try(self, answer: Answer) -> None:
        """Run the step again with fresh counters, as it is or with the answer's changes."""
        state, changed = self.state, answer.choice == "alternative"
        waited_for = alternative_to_wake(state) if was_woken(state) else None
        state.start_afresh()
        renew_alternatives(state)
        state.alternative = waited_for
        if changed:
            state.changes = {**(state.changes or {}), **answer.value}
        strategy = Strategy.ALTERNATIVE if changed else Strategy.RETRY
        state.stage, state.due = strategy.value, 0
        detail = "changed input" if changed else None
        self.host.writer.start(strategy, Outcome.RUNNING, detail=detail)
        self.host.writer.tell(strategy.value, f"running again{' with changed input' * changed}")

    async def _plan_question(self, move: Move, alternative: str | None) -> None:
        self.state.offered = alternative if alternative in self.step.alternatives else None
        if self.host.asks:
            gate = self.attempts.gate(alternative_to_wake(self.state))
            hold = gate.dependency.longest_hold
            self.state.longest_hold = hold if math.isfinite(hold) else None
            await self.mode.block(pose_for, self.kind, self.host.writer, move, gate.name)
        else:
            self.host.writer.start(Strategy.ESCALATE, Outcome.ASKED, detail=str(move.reason))
            self._end(Returned(move, result=Result.ESCALATED))

    # The stages.

    async def _attempt(self) -> None:
        state, writer, now = self.state, self.host.writer, self.services.steady
        if self._replaying and await self.mode.block(self.attempts.retry_was_cut_off):
            writer.mark(Outcome.FAILED, error="The process ended during this attempt")
            return await self._classify(None)
        if state.attempt["outcome"] != Outcome.RUNNING or self._replaying:
            writer.mark(Outcome.RUNNING)
            await self._record()
        by_a_person = state.ordered and state.answered_by[-1:] in ([], ["person"])
        # A person's retry also passes the circuit that held an alternative back.
        by_a_person |= state.alternative in state.held_back and state.answered_by[-1:] == ["person"]
        outcome: Returned | Failed
        approach, started = Approach(state.alternative, state.changes, by_a_person), now()
        time_left = self.step.policy.deadline - state.elapsed
        try:
            if state.alternative == HANDLER:
                outcome = await self._hand_to_program()
            else:
                outcome = await self.attempts.make(state.attempt["number"], approach, time_left)
        except BaseException:
            self._fixes.attempt_ended(worked=True)
            writer.mark(Outcome.INTERRUPTED)
            await self._record()
            raise
        state.elapsed += now() - started
        same = isinstance(outcome, Failed) and outcome.diagnosis.code == state.diagnosis["code"]
        self._fixes.attempt_ended(worked=not same)
        if isinstance(outcome, Failed):
            writer.mark(Outcome.FAILED, error=outcome.diagnosis.summary)
            await self._take_failure(outcome)
            return await self._report_served(by_itself=False)
        if outcome.outcome is not None:
            writer.mark(outcome.outcome)
        self._end(outcome)
        recovered = outcome.result is Result.RECOVERED
        await self._report_served(by_itself=recovered and not state.alternative)
        await self._record()

    async def _hand_to_program(self) -> Returned:
        """Give the handler the error itself, or after a restart what is known of it."""
        error = self.error or Failure(self.state.diagnosis["summary"])
        if isinstance(error, Escalated) and isinstance(error.__cause__, Exception):
            error = error.__cause__
        self.host.writer.settle_doubt(self.host.call, "retry")
        try:
            return await self.kind.hand_to_program(error)
        except Exception as own:  # The handler's, which would end the call with no engine too.
            return Returned(None, own, Result.UNRESOLVED, Outcome.FAILED)

    async def _report_served(self, *, by_itself: bool) -> None:
        """Release the parked threads. A wake counts however it got through, as theirs would."""
        gave_up = (Result.STOPPED, Result.ESCALATED, Result.HANDLED)
        ended = self.state.stage == DONE and self._ending.result not in gave_up
        if by_itself or (ended and was_woken(self.state)):
            dependency = self.attempts.gate().name
            await self.mode.block(report_served, self.services, self.state, dependency)

    async def _reconcile(self) -> None:
        doubt = self.state.doubt
        if (found := await lookup.look(self.host)) is not None:
            self.state.stage = Strategy.RECONCILE.value
            self.host.writer.mark(Outcome.SUCCEEDED)
            self._end(found)
        await self._record()
        if doubt is not None and (found or self.state.doubt is None):
            await supersede_about(self.services, self.mode, self.host.site.thread_id, doubt)

    async def _escalate(self) -> None:
        state = self.state
        assert state.question is not None
        question = Escalation.from_dict(state.question)
        asked_at = self.services.clock.now()
        answer = Answer(**state.answer) if state.answer else await self.host.ask(question)
        self.host.losses.leave_out(self.services.clock.now() - asked_at)
        if answer is None:
            escalated = escalated_for(self.host.call.parent, question, self.error)
            self._end(Returned(signal=escalated, result=Result.ESCALATED))
            note_raised(
                self.host.call.parent, RaisedQuestion(question, escalated, self.host.writer)
            )
        else:
            state.answer = answer.to_dict()
            self.host.writer.answered(question, answer)
            await self.carry_out(answer)
        await self._record()

    async def _undo(self) -> None:
        """Take back the whole run, or for a cancel only what this call has done."""
        assert self.state.answer is not None
        answer = Answer(**self.state.answer)
        if answer.choice == "cancel":
            why, result = await self.kind.result(answer), Result.STOPPED
        else:
            undone = await self.host.undo()
            why = undone.after(stop_text(self.host.call.name, answer))
            result = self.host.writer.end_undoing(undone)
        self._end(Returned(signal=Stopped(why), result=result))
        await self._record()


def _as_data(failed: Failed) -> dict[str, Any]:
    reason = failed.remedies.reason
    return asdict(failed.remedies) | {"reason": reason and reason.value}
