"""One recovery, as stages that a driver runs in the order that `state.stage` gives.

`classify` gathers the facts and lets `decide` pick the next move. `retry` and `alternative` make an
attempt; `fix` mends something and hands over to `retry`; `reconcile` looks up an unknown outcome;
`escalate` gets an answer; `undo` takes the run back. Each leaves a state from which a new process
can carry on. Whatever differs between a step, a node, a tool, a model and a batch's item comes from
the `Call`.
"""

import random
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any

from recovery_engine.core import fixing, lookup
from recovery_engine.core.asking import pose_for, recall
from recovery_engine.core.attempt import PARTIAL, Approach, Failed, Returned
from recovery_engine.core.call import Call
from recovery_engine.core.closing import supersede_about
from recovery_engine.core.frame import running
from recovery_engine.core.parking import (
    note_failure,
    renew_alternatives,
    report_served,
    was_woken,
)
from recovery_engine.core.services import call_hook, log
from recovery_engine.core.state import CLASSIFY, DONE
from recovery_engine.diagnosis import Category, Diagnosis
from recovery_engine.protocol.decision import Move, Progress, Reason, Strategy, decide, retry_limit
from recovery_engine.protocol.errors import Escalated, Stopped
from recovery_engine.protocol.questions import Answer, Escalation
from recovery_engine.protocol.reports import stop_text
from recovery_engine.protocol.vocabulary import Outcome, Result, known

Ask = Callable[[Escalation], Awaitable[Answer | None]]

STAGES = {
    CLASSIFY: ("retry", "fix", "alternative", "reconcile", "escalate"),
    "reconcile": ("reconcile", CLASSIFY, DONE),
    "retry": (CLASSIFY, DONE),
    "fix": ("retry", CLASSIFY),
    "alternative": (CLASSIFY, DONE),
    "escalate": ("retry", "alternative", "undo", DONE),
    "undo": (DONE,),
}
"""Each stage, with those that can follow. Paused threads hold these names: never rename one."""

# A program that seeds `random` must not put all its workers' retries in step, or lose its sequence.
_dice = random.SystemRandom()


class Recovery:
    def __init__(self, call: Call, *, replaying: bool = False) -> None:
        self.call, self.step, self.mode = call, call.step, call.mode
        self.services, self.state, self.writer = call.services, call.state, call.writer
        self.replaying = replaying
        """Whether the next stage may have been started by an earlier run."""
        self.error: Exception | None = None
        self.ending = Returned()

    async def take_failure(self, failed: Failed) -> None:
        """Go on from an attempt's failure. An expected or ignored error ends here."""
        state, self.error = self.state, failed.error
        state.diagnosis = failed.diagnosis.to_dict()
        state.inner = failed.inner.to_dict() if failed.inner else None
        state.may_have_acted, state.fixes_declined = failed.may_have_acted, False
        state.reached_dependency, state.looks = failed.reached_dependency, {}
        note_failure(state, failed, self.step.idempotent)
        state.returned = failed.returned
        if not state.incident:
            await self.call.open_incident(failed)
        if isinstance(failed.error, self.step.expected) and not failed.returned:
            self._end(Returned(signal=failed.error, result=Result.EXPECTED))
        elif self.step.ignore_errors and not failed.returned:
            self._end(Returned(self.call.settled(Answer("skip")), result=Result.SKIPPED))
        else:
            state.stage = CLASSIFY
            return
        self.call.settle_doubt(None)
        await self._save()

    async def advance(self, ask: Ask) -> None:
        """Run the next stage. The driver has slept `wait()`."""
        match self.state.stage:
            case Strategy.RETRY | Strategy.ALTERNATIVE:
                await self._attempt()
            case Strategy.FIX:
                await fixing.apply(self.call, self.error)
            case Strategy.RECONCILE:
                await self._reconcile()
            case Strategy.ESCALATE:
                await self._escalate(ask)
            case Strategy.UNDO:
                await self._undo()
            case _:
                await self.classify()
        self.replaying = False

    def wait(self) -> float:
        """Seconds to sleep before the next stage."""
        if self.state.stage not in (Strategy.RETRY, Strategy.RECONCILE):
            return 0
        wait: float = self.state.attempt["wait"]
        return min(wait, self.state.due - self.services.clock.now()) if self.replaying else wait

    @property
    def done(self) -> bool:
        return self.state.stage == DONE

    def outcome(self) -> Any:
        """Return the step's result, or raise what it ends in."""
        return self.ending.unwrap()

    async def abandon(self) -> None:
        """Record that nothing will finish this recovery."""
        if self.state.attempt.get("outcome") in (Outcome.WAITING, Outcome.RUNNING):
            self.writer.mark(Outcome.INTERRUPTED)
        self.writer.close(Result.UNRESOLVED)
        await self._save()

    async def classify(self) -> None:
        state, diagnosis = self.state, Diagnosis.from_dict(self.state.diagnosis)
        progress, alternative = await self.mode.block(self._progress, diagnosis)
        move = await self._choose(diagnosis, progress, alternative)
        state.stage, state.ordered = move.strategy.value, False
        match move.strategy:
            case Strategy.RETRY:
                asks = progress.asks_left and progress.retries + progress.asks_left
                self._plan_retry(move.wait or 0, asks or retry_limit(diagnosis, self.step.policy))
            case Strategy.ALTERNATIVE:
                self._plan_alternative(str(alternative))
            case Strategy.RECONCILE:
                lookup.plan(self.call)
            case Strategy.ESCALATE:
                state.offered = alternative if alternative in self.step.alternatives else None
                await self.mode.block(self._plan_question, move)
        await self._save()

    def carry_out(self, answer: Answer) -> None:
        """Set up the attempt that an answer orders, or end the recovery as it says."""
        state = self.state
        self.call.settle_doubt(answer.choice)
        match answer.choice:
            case "stop":
                stopped = Stopped(stop_text(self.call.frame.name, answer))
                self._end(Returned(signal=stopped, result=Result.STOPPED))
            case "undo":
                state.stage = Strategy.UNDO.value
                self.writer.start_undoing()
            case "skip":
                self._end(Returned(self.call.settled(answer), result=Result.SKIPPED))
            case "partial" if answer.value is not None:
                self._end(Returned(self.call.settled(answer)))
            case "partial":
                self._plan_alternative(PARTIAL)
            case "alternative" if answer.value is None:
                self._plan_alternative(self.call.alternative_for(answer))
            case _:
                state.start_afresh()
                if was_woken(state):
                    renew_alternatives(state)
                changed = answer.choice == "alternative"
                if changed:
                    state.changes = {**(state.changes or {}), **answer.value}
                strategy = Strategy.ALTERNATIVE if changed else Strategy.RETRY
                detail = "changed input" if changed else None
                self.writer.start(strategy, Outcome.RUNNING, detail=detail)
                self.writer.tell(strategy.value, f"running again{' with changed input' * changed}")
                state.stage, state.due = strategy.value, 0
        state.ordered = True

    def _progress(self, diagnosis: Diagnosis) -> tuple[Progress, str | None]:
        """The facts for `decide`, and the next alternative. It reads the ledger."""
        state, call, dependency = self.state, self.call, self.step.dependency
        if diagnosis.category is Category.TRANSIENT and state.reached_dependency:
            call.gate.learn_of_open_circuit(first_failure=not state.history)
        alternatives = call.alternatives(diagnosis)
        progress = Progress(
            tried=tuple(map(Strategy, state.tried)),
            elapsed=state.elapsed,
            fixes_left=len(fixing.untried(call)) * (call.may_be_fixed and not state.fixes_declined),
            alternatives_left=len(alternatives),
            may_have_acted=state.may_have_acted,
            can_look_up=self.step.reconcile is not None and not state.looks,
            for_the_model=call.is_for_the_model,
            asks_left=call.asks_left,
            returned=state.returned,
            worth_a_retry=call.is_worth_a_retry,
            probing=self._is_probe(),
            acted_in_graph=state.acted_in_graph,
            circuit_wait=dependency.circuit_wait(),
            probe_patience=call.probe_patience,
            budget_empty=dependency.budget_empty(),
            inner=known(Reason, state.inner["reason"]) if state.inner else None,
        )
        return progress, next(iter(alternatives), None)

    def _is_probe(self) -> bool:
        """Whether a worker woke this call while its dependency was down. It reads the ledger."""
        store, name = self.services.store, self.call.gate.name
        if not was_woken(self.state):
            return False
        outage = store.softly(lambda: store.parking.outage(name))
        return outage is not None and outage.down

    async def _choose(
        self, diagnosis: Diagnosis, progress: Progress, alternative: str | None
    ) -> Move:
        """Pick the move, and charge the dependency for it."""
        state, policy, luck = self.state, self.step.policy, _dice.random()
        # Asking for a veto and counting a repeat have effects, so only a planned move does either.
        match decide(diagnosis, progress, policy, luck).strategy:
            case Strategy.RETRY:
                progress = replace(progress, vetoed=await self._vetoed(diagnosis))
            case Strategy.ALTERNATIVE:
                progress = replace(progress, repeated=await self.call.repeats(str(alternative)))
        move = decide(diagnosis, progress, policy, luck)
        goes_on = move.reason is Reason.VETOED or move.strategy is Strategy.RECONCILE
        if move.strategy is Strategy.RETRY and progress.circuit_wait is None and not state.returned:
            self.step.dependency.charge_retry()
        elif state.reached_dependency and not (goes_on or progress.probing):
            # A probe is one call over again, which must not open the circuit for all the others.
            spent = progress.retries >= retry_limit(diagnosis, policy)
            spent = spent or progress.budget_empty
            transient = diagnosis.category is Category.TRANSIENT
            self.step.dependency.call_ended(retries_spent=transient and spent)
            state.reached_dependency = False
        return move

    def _plan_retry(self, wait: float, limit: int) -> None:
        state = self.state
        state.tried = [*state.tried, Strategy.RETRY.value]
        state.due, state.elapsed = self.services.clock.now() + wait, state.elapsed + wait
        self.writer.start(Strategy.RETRY, Outcome.WAITING if wait else Outcome.RUNNING, wait=wait)
        count = state.tried.count(Strategy.RETRY)
        when = f"in {round(wait, 1):g} s" if wait else "now"
        self.writer.tell("retry", f"retry {count} of {limit} {when}", retry=count, wait=wait)

    def _plan_alternative(self, name: str) -> None:
        state = self.state
        state.stage, state.alternative = Strategy.ALTERNATIVE.value, name
        state.tried = [*state.tried, Strategy.ALTERNATIVE.value]
        state.alternatives_tried = [*state.alternatives_tried, name]
        self.writer.start(Strategy.ALTERNATIVE, Outcome.RUNNING, detail=name)
        self.writer.tell("alternative", f"trying {name}", name=name)

    def _plan_question(self, move: Move) -> None:
        """It reads the ledger."""
        call = self.call
        if not call.asks:
            self.writer.start(Strategy.ESCALATE, Outcome.ASKED, detail=str(move.reason))
            self._end(Returned(move, result=Result.ESCALATED))
            return
        question = pose_for(call, move)
        answer = recall(self.writer, question, call.vet) if call.takes_remembered_answers else None
        self.state.answer = answer.to_dict() if answer else None

    async def _attempt(self) -> None:
        state, now = self.state, self.services.steady
        if self.replaying and await self.mode.block(self._retry_was_cut_off):
            self.writer.mark(Outcome.FAILED, error="The process ended during this attempt")
            state.stage = CLASSIFY
            return
        if state.attempt["outcome"] != Outcome.RUNNING or self.replaying:
            self.writer.mark(Outcome.RUNNING)
            await self._save()
        by_a_person = state.ordered and state.answered_by[-1:] in ([], ["person"])
        approach, started = Approach(state.alternative, state.changes, by_a_person), now()
        time_left = self.step.policy.deadline - state.elapsed
        try:
            outcome = await self.call.attempt(state.attempt["number"], approach, time_left)
        except BaseException:
            fixing.attempt_ended(self.call, worked=True)
            self.writer.mark(Outcome.INTERRUPTED)
            await self._save()
            raise
        state.elapsed += now() - started
        same = isinstance(outcome, Failed) and outcome.diagnosis.code == state.diagnosis["code"]
        fixing.attempt_ended(self.call, worked=not same)
        if isinstance(outcome, Failed):
            self.writer.mark(Outcome.FAILED, error=outcome.diagnosis.summary)
            await self.take_failure(outcome)
            return await self._report_served(by_itself=False)
        if outcome.result is Result.RECOVERED:
            self.writer.mark(Outcome.SUCCEEDED)
        elif outcome.result is Result.STOPPED:
            self.writer.mark(Outcome.INTERRUPTED)
        self._end(outcome)
        await self._report_served(
            by_itself=outcome.result is Result.RECOVERED and not state.alternative
        )
        await self._save()

    async def _report_served(self, *, by_itself: bool) -> None:
        """A wake counts however it got through, since the other parked threads would too."""
        ended = self.done and self.ending.result is not Result.STOPPED
        if by_itself or (ended and was_woken(self.state)):
            await self.mode.block(report_served, self.services, self.state, self.call.gate.name)

    async def _reconcile(self) -> None:
        doubt = self.state.doubt
        if (found := await lookup.look(self.call)) is not None:
            self.state.stage = Strategy.RECONCILE.value
            self.writer.mark(Outcome.SUCCEEDED)
            self._end(found)
        await self._save()
        if doubt is not None and (found or self.state.doubt is None):
            await supersede_about(self.services, self.mode, self.call.site.thread_id, doubt)

    def _retry_was_cut_off(self) -> bool:
        """A retry that a kill cut off still counts. An unsafe one is left to its intent."""
        state, store = self.state, self.services.store
        if state.ordered or self.step.idempotent is False or state.attempt["strategy"] != "retry":
            return False
        id, number = state.incident["id"], state.attempt["number"]
        return store.softly(lambda: store.incidents.outcome(id, number)) == Outcome.RUNNING

    async def _escalate(self, ask: Ask) -> None:
        state = self.state
        assert state.question is not None
        question = Escalation.from_dict(state.question)
        answer = Answer(**state.answer) if state.answer else await ask(question)
        if answer is None:
            escalated = Escalated(question)
            escalated.__cause__ = self.error
            self._end(Returned(signal=escalated, result=Result.ESCALATED))
        else:
            state.answer = answer.to_dict()
            self.writer.answered(question, answer)
            self.carry_out(answer)
        await self._save()

    async def _undo(self) -> None:
        assert self.state.answer is not None
        undone = await self.call.undo()
        why = undone.after(stop_text(self.call.frame.name, Answer(**self.state.answer)))
        self._end(Returned(signal=Stopped(why), result=self.writer.end_undoing(undone)))
        await self._save()

    def _end(self, ending: Returned) -> None:
        self.state.last_stage, self.state.stage, self.ending = self.state.stage, DONE, ending
        if ending.result is not None:
            self.writer.close(ending.result)

    async def _save(self) -> None:
        await self.writer.save()
        await self.call.gate.record_transitions()

    async def _vetoed(self, diagnosis: Diagnosis) -> bool:
        if (veto := self.services.before_retry) is None:
            return False
        token = running.set(self.call.frame)
        try:
            return await call_hook(self.mode, veto, diagnosis) is False
        except Exception as error:
            summary = self.services.diagnose(error).summary
            log.warning("before_retry failed, which counts as a veto: %s", summary)
            return True
        finally:
            running.reset(token)
