"""One call of a step, and the parts that it supplies to its recovery.

This class is the call of a plain function. A node, a tool, a model and a batch's item each have a
subclass that replaces some of the parts.
"""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

from recovery_engine.core.attempt import Approach, Failed, Returned, logic_failure, run_once
from recovery_engine.core.fix_runs import Fixed
from recovery_engine.core.frame import CallSite, Frame, data_digest
from recovery_engine.core.gate import Gate
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.inner_graphs import InnerGraphs
from recovery_engine.core.intent import Intent
from recovery_engine.core.modes import Mode, is_async_callable
from recovery_engine.core.parking import was_woken
from recovery_engine.core.signals import HELD_BACK, NotRun, control_flow, find
from recovery_engine.core.state import State
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Category, Diagnosis, Effect
from recovery_engine.diagnosis.effects import Witness
from recovery_engine.protocol.decision import Strategy, may_have_acted
from recovery_engine.protocol.effects import Fate, SideEffect, barring
from recovery_engine.protocol.errors import Escalated, InvalidAnswer, Stopped
from recovery_engine.protocol.questions import RETRY, STOP, Answer, Escalation, Option, short_id
from recovery_engine.protocol.reports import Undone
from recovery_engine.protocol.vocabulary import Result


class Call:
    last_fix: Fixed | None = None
    asks = True
    """If False, the recovery ends where it would ask, and its result is the move it gave up on."""

    def __init__(
        self,
        step: Step,
        frame: Frame,
        mode: Mode,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        *,
        site: CallSite | None = None,
        state: State | None = None,
    ) -> None:
        self.step, self.frame, self.mode = step, frame, mode
        self.args, self.kwargs = args, kwargs
        self.services, self.state = step.services, state or State()
        self.site: CallSite = site or frame.site or step.services.locate()
        frame.locate = step.services.locate
        self.intent = self._new_intent()
        """That of the latest attempt."""
        frame.idempotent = step.idempotent

    @property
    def requests(self) -> list[SideEffect]:
        return self.frame.effects if self.step.watched else []

    @cached_property
    def writer(self) -> IncidentWriter:
        return IncidentWriter(self.services, self.mode, self.site, self.state)

    @cached_property
    def gate(self) -> Gate:
        return Gate(self.step, self.frame.name, self.mode, self.site)

    def _new_intent(self) -> Intent:
        return Intent(self.services, self.mode, self.frame, self.site, self.likenesses)

    # Making an attempt.

    async def first(self) -> Returned | Failed:
        """The first attempt, when it needs more than the guard's own short path gives it."""
        outcome = await self.attempt(0, Approach(), self.step.policy.deadline)
        if isinstance(outcome, Returned) and outcome.result is Result.RECOVERED:
            self.services.tallies[self.frame.name].calls += 1
        return outcome

    async def attempt(self, number: int, approach: Approach, time_left: float) -> Returned | Failed:
        """Make one attempt. Only control flow is raised."""
        dependency, own = self.step.dependency, approach.alternative is None
        intent = self._begin(number, approach)
        if woken := own and (not dependency.calm or number) and self._is_woken():
            approach = replace(approach, ordered=True)
        probe, waited = False, own and not approach.ordered and not dependency.calm
        try:
            try:
                if waited:
                    probe = await self.admit(time_left)
                elif woken:
                    await self.gate.keep_stated_wait(time_left)
                # A healthy first call reads no ledger, unless it is unsafe.
                must_look = number or waited or self.step.idempotent is False or self.frame.has_undo
                if must_look and (why := await self.why_stopped()) is not None:
                    return Returned(signal=Stopped(why), result=Result.STOPPED)
                outcome = await run_once(self, approach, intent)
            except Exception as error:
                return self.failed(error, own=own, testing=probe or approach.ordered)
            if own:
                dependency.succeeded(testing=probe or approach.ordered)
                if approach.ordered:
                    dependency.lift_wait()
            return outcome
        finally:
            if probe:
                dependency.release_probe()
            if probe or approach.ordered:
                await self.gate.record_transitions()

    async def admit(self, time_left: float) -> bool:
        """Raise NotRun if the dependency cannot be called. True if this call is the probe."""
        return await self.gate.admit(time_left)

    async def invoke(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        """Run the step or an alternative on this call's input."""
        args, kwargs = self.args, self.kwargs
        if changes:
            args, kwargs = changed_arguments(self.step.fn, args, kwargs, changes)
        if self.mode.is_async or fn is not self.step.fn:
            return await self.mode.run(fn, *args, **kwargs)
        if inspect.iscoroutine(result := fn(*args, **kwargs)):
            result.close()
            message = "The step returned a coroutine. With these options it must be an `async def`"
            raise logic_failure(message, Effect.NONE)
        return result

    def failed(self, error: Exception, *, own: bool = True, testing: bool = False) -> Failed:
        """Read an attempt's error, or raise it on if it is control flow."""
        if (signal := control_flow(error)) is not None:
            self.intent.failed(None)
            raise signal
        escalated = find(error, Escalated)
        inner = escalated.escalation if escalated else None
        witness = Witness(
            sum(e.fate is Fate.REFUSED for e in self.requests), lambda: self.frame.idempotency_key
        )
        diagnosis = _diagnosis_in(inner) if inner else self.services.diagnose(error, witness)
        if diagnosis.code in HELD_BACK and (fault := self.step.dependency.fault) and not inner:
            # One outage is one fault, whether a call met it or was held back by it.
            diagnosis = replace(diagnosis, fingerprint=fault.fingerprint)
        acted = self._judge(error, diagnosis)
        reached = own and inner is None and not isinstance(error, NotRun)
        if reached and diagnosis.category is Category.TRANSIENT:
            self.step.dependency.failed_transiently(diagnosis, testing=testing)
        return Failed(error, diagnosis, acted, reached, inner)

    def may_have_acted(self, error: Exception, diagnosis: Diagnosis) -> bool:
        """What the error and the watcher tell of the attempt's own work."""
        seen = bool(barring(self.requests, self.step.idempotent, diagnosis))
        return seen or may_have_acted(diagnosis, self.step.idempotent)

    def can_cancel(self, fn: Any) -> bool:
        """Whether cancelling an async `invoke` of `fn` ends it."""
        return is_async_callable(fn)

    def as_result(self, value: Any) -> Any:
        """A value that the step did not return itself, as its result."""
        return value

    def settle_doubt(self, choice: str | None) -> None:
        """Note what has come of the unknown outcome. The writer's next `save` records it."""
        if self.state.doubt is not None and self.frame.can_ask:
            self.services.store.doubts.answered(self.state.doubt, choice)

    async def open_incident(self, failed: Failed) -> None:
        seed = self.frame.site.key if self.frame.site else None
        self.writer.open(self.frame.name, failed.diagnosis, failed.error, seed)

    async def why_stopped(self) -> str | None:
        """A stop given elsewhere in the run, which forbids the attempt that is planned."""
        if self.site.thread_id is None:
            return None
        return await self.mode.block(self.services.stop_for, self.site)

    def likenesses(self) -> list[str]:
        """Digests by which a later call on the thread is known to be this one again."""
        input = data_digest((self.args, self.kwargs))
        return [short_id(f"{self.frame.name}({input}){self.frame.variant}", 26)]

    async def cut_off(self) -> None:
        """The run is cancelled while an unsafe call is in flight. A call that can ask does so."""
        self.frame.tell_outer_calls(doubt=self.frame.doubt or self.frame.idempotency_key)

    def _is_woken(self) -> bool:
        """A wake is the fleet's probe, so it passes the circuit as a person's retry does."""
        return any(frame.woken_for == self.gate.name for frame in self.frame.lineage())

    def _begin(self, number: int, approach: Approach) -> Intent:
        frame, state = self.frame, self.state
        variant = "" if approach.alternative is None else f"/{approach.alternative}"
        frame.begin(number, variant + (f"/{approach.changes!r}" if approach.changes else ""))
        if state.incident:
            cleared = approach.ordered and state.may_have_acted
            frame.may_repeat = cleared or "had_no_effect" in state.looks
            if state.ordered and was_woken(state) and state.question:
                frame.woken_for = state.question.get("dependency") or self.gate.name
            frame.graphs = InnerGraphs(state.graphs.get(short_id(frame.variant)))
            frame.acted_before = state.acted_in_graph
            self.intent = self._new_intent()
        return self.intent

    def _judge(self, error: Exception, diagnosis: Diagnosis) -> bool:
        """Whether the attempt may have acted. The state keeps what a retry needs to know."""
        frame, state, idempotent = self.frame, self.state, self.step.idempotent
        inside = frame.acted or (frame.acted_in_graph and idempotent is False)
        acted = self.may_have_acted(error, diagnosis)
        acted = acted or ((inside or frame.doubt is not None) and not idempotent)
        # A look-up speaks for one call of the step's own, with this input.
        blind = {"applied": frame.doubt_is_loose, "not applied": inside or bool(state.alternative)}
        state.unsure_of = [finding for finding, unsure in blind.items() if unsure]
        if not idempotent:
            state.acted_in_graph = state.acted_in_graph or frame.acted_in_graph
            state.graphs = state.graphs | {short_id(frame.variant): frame.graphs.for_a_retry()}
        state.doubt = (frame.doubt or frame.idempotency_key) if acted else None
        if acted:
            # If an intent keeps a resumed graph from making this attempt again, that is enough.
            kept = self.site.is_resumed_by if self.intent.recorded else None
            frame.tell_outer_calls(doubt=state.doubt, sheltered=kept)
        self.intent.failed(state.doubt)
        return acted

    # Facts for `decide`.

    def alternatives(self, diagnosis: Diagnosis) -> list[str]:
        """The names of those that are worth trying, best first. It reads the ledger."""
        return self.best_first(Strategy.ALTERNATIVE, self.untried_alternatives)

    @property
    def untried_alternatives(self) -> list[str]:
        tried = self.state.alternatives_tried
        return [name for name in self.step.alternatives if name not in tried]

    def best_first(self, strategy: Strategy, names: list[str]) -> list[str]:
        """These fixes or alternatives, led by the one that last mended this fault. It blocks."""
        if len(names) < 2:
            return names
        store, fault = self.services.store, (self.frame.name, self.state.incident["fingerprint"])
        worked = store.softly(lambda: store.memory.what_worked(*fault, strategy))
        return sorted(names, key=lambda name: name != worked)

    @property
    def is_for_the_model(self) -> bool:
        """Whether the latest failure is a tool's feedback."""
        return False

    @property
    def is_worth_a_retry(self) -> bool:
        """Whether a failure that the call returned may pass, and a repeat does no harm."""
        return False

    @property
    def may_be_fixed(self) -> bool:
        return True

    @property
    def asks_left(self) -> int | None:
        """If the latest failure is a model's reply: how often the model may yet be asked again."""
        return None

    async def repeats(self, alternative: str) -> bool:
        """Whether earlier calls have taken this alternative for this fault too often."""
        return False

    @property
    def probe_patience(self) -> float | None:
        """How long the call may wait for an open circuit's probe. None if it does not wait."""
        return None

    # Asking a person.

    def options(self, alternative: str | None) -> tuple[Option, ...]:
        """What a person is offered. `alternative` is the next untried one."""
        other = f"Try the alternative: {alternative}"
        changed = "Run it again with changed input"
        has_partial = self.step.partial is not None
        result = "the partial result" if has_partial else "a result that you supply"
        return (
            Option(
                "A", "alternative", other if alternative else changed, "object", not alternative
            ),
            Option("B", "partial", f"Continue with {result}", self.result_kind, not has_partial),
            Option("C", "skip", self.skip_label),
            STOP,
            RETRY,
        )

    @property
    def skip_label(self) -> str:
        return "Skip this step, continue"

    @property
    def result_kind(self) -> Literal["object", "any"]:
        """What a result that a person supplies must be."""
        return "any"

    @property
    def value_keys(self) -> dict[str, dict[str, str]]:
        """By action: the keys that its value can have, with their types, if they are known."""
        return {}

    @property
    def editable(self) -> dict[str, Any]:
        """The redacted input that a person is shown. A graph's whole state is not for that."""
        return {}

    @property
    def takes_remembered_answers(self) -> bool:
        return True

    async def with_undo(self, question: Escalation, mode: Mode) -> Escalation:
        """The question with option U, if the call's run has finished calls to take back."""
        return question

    async def undo(self) -> Undone:
        return Undone()

    def vet(self, answer: Answer) -> None:
        """Raise InvalidAnswer if the answer's value does not fit this call."""
        if answer.choice == "alternative" and answer.value:
            try:
                args, kwargs = changed_arguments(self.step.fn, self.args, self.kwargs, answer.value)
                inspect.signature(self.step.fn).bind(*args, **kwargs)
            except (TypeError, ValueError) as error:
                raise InvalidAnswer(f"The step cannot take this input: {error}.") from None

    def alternative_for(self, answer: Answer) -> str:
        """The alternative that option A stands for when it comes with no value."""
        return str(self.state.offered)

    def settled(self, answer: Answer) -> Any:
        """The step's result after a skip, or after a person has supplied one."""
        return self.step.on_skip if answer.choice == "skip" else answer.value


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


def changed_arguments(
    fn: Any, args: tuple[Any, ...], kwargs: dict[str, Any], changes: Mapping[str, Any]
) -> tuple[tuple[Any, ...], dict[str, Any]]:
    """A name goes to the parameter of that name, else into a first argument that is a mapping."""
    parameters = inspect.signature(fn).parameters
    positions = [name for name, p in parameters.items() if p.kind < p.VAR_POSITIONAL][: len(args)]
    new_args, new_kwargs = list(args), dict(kwargs)
    for name, value in changes.items():
        if name in positions:
            new_args[positions.index(name)] = value
        elif (
            name not in parameters and name not in kwargs and args and isinstance(args[0], Mapping)
        ):
            new_args[0] = {**new_args[0], name: value}
        else:
            new_kwargs[name] = value
    return tuple(new_args), new_kwargs
