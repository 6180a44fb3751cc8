"""Make a call's attempts: pass the circuit, record the intent, run the code, read the failure."""

import asyncio
from dataclasses import replace
from functools import partial
from typing import Any

from recovery_engine.core.call import running
from recovery_engine.core.gate import Gate
from recovery_engine.core.host import Host
from recovery_engine.core.inner_graphs import InnerGraphs
from recovery_engine.core.intent import Intent, inner_intent_keys
from recovery_engine.core.leftovers import wait_for_leftovers
from recovery_engine.core.parking import unpark, was_woken
from recovery_engine.core.results import PARTIAL, Approach, Failed, FirstAttempt, Remedies, Returned
from recovery_engine.core.signals import (
    HELD_BACK,
    CheckFailed,
    NotRun,
    RunEnds,
    control_flow,
    is_a,
    logic_failure,
    outcome_unknown,
    spent_on,
)
from recovery_engine.core.swallowed import settle_swallowed
from recovery_engine.core.timeout import within_timeout
from recovery_engine.diagnosis import Category, Diagnosis, Effect
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.effects import (
    Fate,
    SideEffect,
    barring,
    in_doubt,
    in_saved_graphs,
    is_left_unanswered,
    listed,
    may_repeat,
    needs_its_key,
    retries_in,
    witness_of,
)
from recovery_engine.protocol.errors import Escalated, Stopped
from recovery_engine.protocol.questions import Escalation, short_id
from recovery_engine.protocol.vocabulary import Outcome, Result


class Attempts:
    """Makes the attempts of one call. Each gives `Returned` or `Failed`, or raises control flow."""

    def __init__(self, host: Host) -> None:
        self._host, self._kind, self._call = host, host.kind, host.call
        self._step, self._state, self._services = host.step, host.state, host.services
        self._intent = self._new_intent()
        self.gates: dict[str | None, Gate] = {}
        """Those used so far, by the name of the alternative, and under None for the step."""

    def gate(self, alternative: str | None = None) -> Gate:
        if alternative not in self.gates:
            self.gates[alternative] = Gate(self._kind, self._host.site, alternative)
        return self.gates[alternative]

    async def first(self, *, ordered: bool = False) -> Returned | Failed:
        """Make a first attempt that the healthy path could not."""
        run = self._host.run
        is_doubted = run is not None and self._call.name in run.doubts.by_step
        is_doubted = is_doubted and self._host.site.is_a_tool_call and not self._step.idempotent
        try:
            if is_doubted or self._kind.earlier_call is not None:
                await self._hold_back_a_repeat()
        except NotRun as held_back:
            return await self._failure(held_back)
        return await self.make(0, Approach(ordered=ordered), self._step.policy.deadline)

    async def read(self, made: FirstAttempt) -> Returned | Failed:
        """Read a first attempt that the healthy path made."""
        if is_a(made.error, "GraphInterrupt"):
            await self._paused(made.error)
        if isinstance(made.error, Exception):
            try:
                await self._let_leftovers_end(made.error)
                return await self._failure(made.error)
            finally:
                self._call.is_over = True
        self.gate().dependency.successes += 1
        return await self._reviewed(0, Returned(made.value))

    async def make(self, number: int, approach: Approach, time_left: float) -> Returned | Failed:
        async def guarded(approach: Approach) -> Returned | Failed:
            past_gate = partial(self._through_gate, number, time_left)
            outcome = await self._host.attempt(approach, past_gate)
            own = isinstance(outcome, Returned) and approach.alternative is None
            return await self._reviewed(number, outcome) if own else outcome

        self._state.discard = None
        return await self._kind.attempt(number, approach, guarded)

    async def cut_off(self) -> None:
        """If a cancelled run left an unsafe call in flight, see that somebody is asked about it."""
        doubt = in_doubt(self._call.effects)
        if doubt is None and not self._intent.recorded:
            return
        key = (doubt and doubt.key) or self._call.idempotency_key
        if self._host.saves:
            self._intent.failed(key)
            await self._host.leave_question(key)
        else:
            self._intent.leave_to_outer_calls(key)

    def retry_was_cut_off(self) -> bool:
        """Return whether a kill cut off the planned retry, which then counts as made. It blocks.

        One with a write or an unsafe call in it is replayed instead, and is then held back.
        """
        state, store, call = self._state, self._services.store, self._call
        if state.ordered or self._step.idempotent is False or state.attempt["strategy"] != "retry":
            return False
        id, call.number = state.incident["id"], state.attempt["number"]
        if self._host.run is not None and self._host.run.writes.cut_off(call):
            return False
        if store.softly(lambda: any(map(store.intents.exists, inner_intent_keys(call)))):
            return False
        return store.softly(lambda: store.incidents.outcome(id, call.number)) == Outcome.RUNNING

    async def _hold_back_a_repeat(self) -> None:
        await self._intent.look_for_doubt()
        if self._kind.earlier_call == "unconfirmed":
            # With no key to go by, a look-up cannot clear it.
            self._call.add(SideEffect(fate=Fate.DONE))
            why = "The model repeats a call that may have taken effect earlier in this turn"
            raise outcome_unknown(why)

    async def _let_leftovers_end(self, error: Exception) -> None:
        step = self._step
        if not step.puts_up_with(error) and control_flow(error) is None:
            await wait_for_leftovers(self._call, self._host.mode, step.policy.max_wait)

    async def _paused(self, interrupt: Any) -> None:
        """Note the writes before a pause. If resuming repeats one, no worker may wake the call."""
        await self._intent.paused()
        site, pauses = (
            self._call.site,
            interrupt.args[0] if is_a(interrupt, "GraphInterrupt") else (),
        )
        if site and any(each.id == site.interrupt_id for each in pauses):
            # Its own `interrupt()` shows that it went on past any question raised inside it.
            await settle_swallowed(self._call, self._step.policy, self._host.mode)
        elif pauses:
            await self._host.keep_input()
        if self._call.repeats_a_write:
            asked = [each.value for each in pauses if isinstance(each.value, dict)]
            await self._host.mode.block(unpark, self._services, asked)

    async def _reviewed(self, number: int, outcome: Any) -> Returned | Failed:
        """Return the failure that is hidden in or behind the step's result, or else the result."""
        if self._call.hides_a_failure:
            again = await settle_swallowed(self._call, self._step.policy, self._host.mode)
            if isinstance(again, Escalated):
                return await self._failure(again)
            if again is not None:
                await self._paused(again)
                raise again
        if failed := self._kind.failure_in(outcome.value):
            self._call.note_changed_input()  # A result can be retried too.
            return failed
        if number == 0 and outcome.result is Result.RECOVERED:
            self._step.tallies[self._call.name].calls += 1
        return outcome  # type: ignore[no-any-return]

    async def _through_gate(
        self, number: int, time_left: float, approach: Approach
    ) -> Returned | Failed:
        if number and self._host.run is not None and self._host.run.has_failed:
            raise RunEnds("The run has ended, so this step is not tried again")
        self._begin(number, approach)
        time_left = min(time_left, self._host.run_may_wait)
        gate, step = self.gate(approach.alternative), self._step
        dependency = gate.dependency
        # A wake is the fleet's probe, so it passes the circuit as a person's retry does.
        woken = any(call.woken_for == gate.name for call in self._call.lineage())
        woken = woken and bool(number or not dependency.calm)
        ordered = approach.ordered or woken
        probe, waits = False, not ordered and not dependency.calm
        try:
            if (waits or woken) and (stated := dependency.stated_wait()) <= time_left:
                self._host.note_wait(stated)
            if waits:
                probe = await self._admit(gate, time_left)
            elif woken:
                await gate.keep_stated_wait(time_left)
            if (waits or woken) and self._state.incident:
                self._host.losses.was_held_back()
            # A healthy first call reads no ledger, unless it is unsafe.
            must_look = number or waits or step.idempotent is False or self._call.has_undo
            if must_look and (why := await self._host.why_stopped()) is not None:
                return Returned(None, Stopped(why), Result.STOPPED, Outcome.INTERRUPTED)
            returned = await self._run(approach)
        except Exception as error:
            await self._let_leftovers_end(error)
            return await self._failure(error, approach.alternative, testing=probe or ordered)
        else:
            dependency.succeeded(testing=probe or ordered)
            if ordered:
                dependency.lift_wait()
            return returned
        finally:
            self._call.is_over = True
            if probe:
                dependency.release_probe()
            if probe or ordered:
                await gate.record_transitions()

    async def _admit(self, gate: Gate, time_left: float) -> bool:
        """Return whether the call is the probe. One that would go to a handler is made anyway."""
        try:
            return await self._host.admit(gate, time_left)
        except NotRun:
            # A handler was written for the call's own errors, and may crash on any other.
            kind = self._kind
            if kind.has_a_handler and not kind.untried and self._step.policy.pause != "always":
                return False
            raise

    def _begin(self, number: int, approach: Approach) -> None:
        call, state = self._call, self._state
        variant = "" if approach.alternative is None else f"/{approach.alternative}"
        call.begin(number, variant + (f"/{approach.changes!r}" if approach.changes else ""))
        call.started_at = self._services.clock.now()
        if not state.incident:
            return
        call.is_cleared = approach.ordered and state.may_have_acted
        call.is_cleared = call.is_cleared or "had_no_effect" in state.looks
        if state.ordered and was_woken(state) and state.question:
            call.woken_for = state.question.get("dependency") or self.gate().name
        earlier = state.graphs.get(short_id(call.variant))
        call.graphs = InnerGraphs(earlier, acted=state.acted_in_graph, wrote=state.wrote_in_graph)
        self._intent = self._new_intent()

    def _new_intent(self) -> Intent:
        host = self._host
        return Intent(self._services, host.mode, self._call, host.site, self._kind.identity)

    async def _run(self, approach: Approach) -> Returned:
        """Run the approach, with an intent before it if it is unsafe. Its error is raised."""
        step, intent = self._step, self._intent
        unsafe = step.idempotent is False and approach.alternative != PARTIAL
        self._call.runs_once = unsafe and not step.is_graph
        if unsafe:
            await intent.record()
        if unsafe and step.watched:
            self._services.watch()  # A test's mock may have taken an observer away since.
        inputs, token = self._call.keep_inputs(), running.set(self._call)
        try:
            returned = Returned(await self._checked(approach))
        except Exception as error:
            # A graph that was drained goes on from its checkpoint, as one that paused does.
            if is_a(error, "GraphInterrupt") or (step.is_graph and is_a(error, "GraphDrained")):
                await intent.withdraw()
                await self._paused(error)
                raise
            if not is_a(error, "ParentCommand"):
                await intent.recall_earlier_effects()
                if isinstance(error, CheckFailed):
                    self._forget_graphs()
                raise
            returned = Returned(signal=error)
        except (asyncio.CancelledError, KeyboardInterrupt):
            await self.cut_off()
            raise
        finally:
            running.reset(token)
            inputs.release()
        inputs.share_additions()
        await intent.returned()
        return returned

    async def _checked(self, approach: Approach) -> Any:
        step, name = self._step, approach.alternative
        fn = step.fn if name is None else {PARTIAL: step.partial, **step.alternatives}.get(name)
        if fn is None:
            raise logic_failure(f"The step no longer has '{name}'", Effect.NONE)
        with self._host.scope():
            if self._host.run is not None:
                self._host.run.writes.hold_back(self._call)
                self._host.run.doubts.hold_back_call(self._call)
            value = await within_timeout(self._kind, fn, approach.changes)
        if step.check and name != PARTIAL and await self._host.mode.run(step.check, value) is False:
            why = "The result did not pass its check"
            raise CheckFailed(why, category=Category.LOGIC, effect=Effect.POSSIBLE)
        return value

    def _forget_graphs(self) -> None:
        """Start the inner graphs again next time, since resuming them gives the same result."""
        call, state = self._call, self._state
        if in_saved_graphs(call.effects) or state.acted_in_graph or state.wrote_in_graph:
            call.add(SideEffect(fate=Fate.DONE))
        call.graphs = InnerGraphs()
        self._host.losses.graphs_dropped()

    async def _failure(
        self, error: Exception, alternative: str | None = None, *, testing: bool = False
    ) -> Failed:
        """Read an attempt's error and note what follows from it, or raise it as control flow."""
        if (signal := control_flow(error)) is not None:
            self._intent.failed(None)
            raise signal
        gate = self.gate(alternative)
        failed = await self._kind.explain(error, partial(self._read_error, gate, alternative))
        self._note_effects(failed)
        if failed.was_served:
            gate.dependency.succeeded(testing=testing)
        elif failed.reached_dependency and failed.diagnosis.category is Category.TRANSIENT:
            gate.failed_transiently(failed.diagnosis, testing=testing)
        return failed

    async def _read_error(self, gate: Gate, alternative: str | None, error: Exception) -> Failed:
        call = self._call
        spent = spent_on(error)
        inner = spent.escalation if isinstance(spent, Escalated) else None
        effects, spoilt = call.effects, call.note_changed_input()
        for what in spoilt:
            call.add(SideEffect(what=what, fate=Fate.DONE))
        witness = witness_of(effects, lambda: call.idempotency_key, watched=self._step.watched)
        diagnosis = _diagnosis_in(inner) if inner else self._services.diagnose(error, witness)
        if diagnosis.code in HELD_BACK and (fault := gate.dependency.fault) and not inner:
            # One outage is one fault, whether a call met it or was held back by it.
            diagnosis = replace(diagnosis, fingerprint=fault.fingerprint)
        acted = bool(spoilt) or not may_repeat(effects, self._step.idempotent, diagnosis)
        unconfirmed = diagnosis.effect is Effect.UNCONFIRMED_WRITE or is_left_unanswered(effects)
        unsure = unconfirmed or self._step.idempotent is False or in_doubt(effects) is not None
        self._state.other_retries += 0 if spent else retries_in(effects)
        # No verdict has a part in whether a repeat is safe, or delays the record of a doubt.
        if not (acted or inner or self._step.puts_up_with(error)):
            diagnosis = await self._second_opinion(diagnosis)
        return Failed(
            error,
            diagnosis,
            may_have_acted=acted,
            in_doubt=acted and unsure,
            remedies=Remedies(reason=spent if isinstance(spent, Reason) else None),
            alternative=alternative,
            reached_dependency=spent is None and not isinstance(error, NotRun),
            inner=inner,
        )

    async def _second_opinion(self, diagnosis: Diagnosis) -> Diagnosis:
        if (reader := self._services.reader) is None:
            return diagnosis
        time_left = min(self._step.policy.deadline - self._state.elapsed, self._host.run_may_wait)
        return await reader.second_opinion(self._host.mode, diagnosis, time_left)

    def _note_effects(self, failed: Failed) -> None:
        """Keep in the state what a retry, a look-up or a question must know of the effects."""
        call, state, idempotent = self._call, self._state, self._step.idempotent
        doubt, saved = in_doubt(call.effects), in_saved_graphs(call.effects)
        key = doubt and doubt.key
        state.doubt = (key or call.idempotency_key) if failed.may_have_acted else None
        # A look-up speaks for one call of the step's own, with this input.
        inner_calls = [e for e in barring(call.effects, idempotent) if not e.observed]
        did_more = any(e.fate is Fate.DONE or e.in_saved_graph for e in inner_calls)
        blind = {
            "applied": doubt and doubt.other_input,
            "not applied": did_more or state.alternative,
        }
        state.unsure_of = [finding for finding, unsure in blind.items() if unsure]
        seen = listed(barring(call.effects, idempotent, failed.diagnosis), self._services.redactor)
        seen = seen if failed.may_have_acted or not idempotent else []
        state.effects = list(
            dict.fromkeys([*seen, *(failed.inner.effects if failed.inner else ())])
        )
        if not idempotent:
            state.wrote_with_key |= needs_its_key(call.effects)
            state.acted_in_graph |= any(not effect.observed for effect in saved)
            state.wrote_in_graph |= any(effect.observed for effect in saved)
            state.graphs = state.graphs | {short_id(call.variant): call.graphs.for_a_retry()}
        self._intent.failed(state.doubt)
        if self._host.run is not None:
            self._host.run.writes.review(call.lineage(), failed.diagnosis)


def _diagnosis_in(inner: Escalation) -> Diagnosis:
    return Diagnosis(
        category=inner.category,
        code=inner.code,
        retry_after=None,
        summary=inner.error,
        hint=inner.hint,
        rule="inner step",
        fingerprint=inner.fingerprint,
        effect=Effect.UNCONFIRMED_WRITE if inner.may_have_acted else Effect.POSSIBLE,
    )
