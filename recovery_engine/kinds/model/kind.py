"""A call of a chat model. Its reply is judged, and its alternatives are mends and other models."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, convert_to_messages

from recovery_engine.core.call import Call
from recovery_engine.core.dependency import Dependency
from recovery_engine.core.kind import Guarded, Kind, Menu, ReadError
from recovery_engine.core.modes import Mode
from recovery_engine.core.options import Options
from recovery_engine.core.results import Approach, Failed, Remedies, Returned
from recovery_engine.core.services import Services
from recovery_engine.core.signals import NotRun, outcome_unknown
from recovery_engine.core.state import State
from recovery_engine.core.step import Step
from recovery_engine.diagnosis.origin import Origin, origin_of
from recovery_engine.kinds.conversation.replies import PROVIDER_RAN
from recovery_engine.kinds.function import options_for_a_model
from recovery_engine.kinds.model import mends, provider_work, verdicts
from recovery_engine.kinds.model.listener import ModelListener
from recovery_engine.kinds.model.memory import ModelMemory, memories_of
from recovery_engine.kinds.model.mends import NO_MENDS, Mends
from recovery_engine.kinds.model.usage import listen_to_usage
from recovery_engine.kinds.model.verdicts import NO_CHOICES, Flaw, Flawed, ReplyVerdict, is_client
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.questions import Answer, Option
from recovery_engine.protocol.vocabulary import Result

ASKS = {Flaw.SPOILT: 2, Flaw.EMPTY: 1, Flaw.UNFINISHED: 1, Flaw.PAUSED: 5}
"""How often the model is asked again."""

Send = Callable[[Any, ModelListener, ModelMemory], Awaitable[Any]]
"""Sends a request through any middleware inside ours, and raises `Flawed` for a bad reply."""


@dataclass(frozen=True, slots=True)
class Fallback:
    name: str
    model: Any
    dependency: str
    """The name of its circuit."""
    borrowed: bool = False
    """It comes from a `ModelFallbackMiddleware` around ours, whose filter then applies."""

    def get_name(self) -> str:
        return self.name

    def __call__(self, request: Any) -> Any:
        return request.override(model=self.model)


@dataclass(frozen=True, slots=True)
class Outside:
    """What middleware around ours would do about a model's error, but not about a pause."""

    summarizes: bool = False
    """deepagents shortens the conversation after an overflow, and calls again."""
    models: Sequence[Any] = ()
    """The models of a `ModelFallbackMiddleware`."""
    falls_back_on: Any = ()
    """Its filter: a predicate, or exception classes."""
    answers_on: Any = ()
    """The same, for the errors that a `ModelRetryMiddleware` turns into a reply."""
    answer: Callable[[Exception], Any] | None = None

    def falls_back(self, error: Exception) -> bool:
        # The filter was not written for the engine's own errors, such as an open circuit's.
        if isinstance(error, Flawed | NotRun) or not self.models:
            return bool(self.models)
        return passes(self.falls_back_on, error)

    def answers(self, error: Exception) -> bool:
        return not isinstance(error, Flawed | NotRun) and passes(self.answers_on, error)


def passes(test: Any, error: BaseException) -> bool:
    """Apply a middleware's filter, which is a predicate or exception classes."""
    with suppress(Exception):
        return isinstance(error, test) if isinstance(test, tuple | type) else bool(test(error))
    return False


class _LeftToSummarize(ContextOverflowError):
    """An expected error, which ends the recovery and goes on to the middleware around ours."""


class ModelStep(Step):
    def __init__(
        self,
        services: Services,
        name: str,
        model: Any,
        options: Options,
        may_trim: bool | None,
        outside: Outside,
    ) -> None:
        fixed: Options = {"idempotent": True, "expected": _LeftToSummarize}
        super().__init__(services, model, {**options, **fixed})
        listen_to_usage()
        if may_trim is None:
            may_trim = self.policy.trim_on_overflow and not outside.summarizes
        self.may_trim, self.outside = may_trim, outside
        self.memory = memories_of(services, name, may_trim)

    def dependency_of(self, alternative: str | None) -> Dependency:
        """Share a fallback's circuit with every other use of that model."""
        fallback = self.alternatives.get(alternative or "")
        others = (each.dependency for each in self.alternatives.values() if each is not fallback)
        if fallback is None or fallback.dependency in (self.dependency.name, *others):
            return super().dependency_of(alternative)  # Two of one name must not block each other.
        return self.services.dependency(fallback.dependency, self.policy)


@dataclass(kw_only=True)
class ModelState(State):
    fallback: str | None = None
    """The fallback model that is in use."""
    mends: dict[str, str] = field(default_factory=dict)
    """The mends made for the model in use, by the number of the attempt."""
    correction: str | None = None
    """What that model is told of its last reply, redacted."""
    asked_again: list[str] = field(default_factory=list)
    """The flaws for which a model was asked again."""
    provider_ran: dict[str, str] = field(default_factory=dict)
    """The MCP calls that providers made for the replies so far, redacted, by id."""
    shortening: str | None = None
    """The mend for the latest overflow, which waits for a person to choose it."""

    def start_afresh(self) -> None:
        super().start_afresh()
        self.turn_to(None)
        self.asked_again = []

    def turn_to(self, fallback: str | None) -> None:
        self.fallback, self.mends, self.correction = fallback, {}, None


class ModelKind(Kind):
    """A timed-out `run` may go on, so only `attempt` and `explain` change the state.

    Args:
        conversation: Names the conversation, whose mends are remembered for its next request.
        listener: It has heard the first attempt, if the healthy path made that.
    """

    step: ModelStep
    state: ModelState

    def __init__(
        self,
        step: ModelStep,
        call: Call,
        mode: Mode,
        request: Any,
        send: Send,
        conversation: str | None,
        listener: ModelListener,
    ) -> None:
        super().__init__(step, call, mode, ModelState())
        self._given, self._send, self._conversation = request, send, conversation
        self._listener, self._memory = listener, step.memory[None]
        self._known = self._mends = NO_MENDS
        """The mends from before this call, and those of the latest attempt."""
        self._reserve: Any = None
        """A model's refusal or empty reply, which is used if no fallback does better."""
        self.own_error: Exception | None = None
        """The main model's latest error or flawed reply, or else a fallback's."""
        self._paused: AIMessage | None = None
        """The turn so far, if the provider paused it. No checkpoint holds it."""
        self.own_error_from = 0
        """The attempt that gave `own_error`."""
        self._reserve_from: tuple[int, ...] = ()
        self._paused_from: tuple[int, ...] = ()

    async def attempt(self, number: int, approach: Approach, guarded: Guarded) -> Returned | Failed:
        state, name = self.state, approach.alternative
        if name in mends.MENDS:
            if state.attempt["strategy"] == Strategy.ALTERNATIVE:
                state.mends = state.mends | {str(number): name}
            approach = replace(approach, alternative=state.fallback)
        elif name != state.fallback:
            state.turn_to(name)
            self._paused = None
        self._listener, self._memory = ModelListener(), self.step.memory[state.fallback]
        self._known = self._mends = self._recall()
        if state.mends:
            names = list(state.mends.values())
            self._mends = mends.mends_after(self._known, names, self._request.messages)
        self.attempts_in_result = self._paused_from if self._paused else ()
        outcome = await guarded(approach)
        if isinstance(outcome, Returned) and outcome.signal is None:
            self._remember()
        return outcome

    async def run(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        listener, memory, paused = self._listener, self._memory, self._paused
        request = self._given if self._mends is NO_MENDS else self._mends.applied_to(self._request)
        request = fn(request) if isinstance(fn, Fallback) else request
        told = provider_work.notices(self._ran_outside(paused), self.state.correction)
        if added := [*told, paused] if paused else told:
            request = request.override(messages=[*request.messages, *added])
        return self._whole(await self._send(request, listener, memory), paused)

    def can_cancel(self, fn: Any) -> bool:
        return True

    async def explain(self, error: Exception, read: ReadError) -> Failed:
        self._listener.abandoned, falls_back = True, self.step.outside.falls_back(error)
        if not isinstance(error, NotRun) and not (self.own_error and self.state.fallback):
            self.own_error, self.own_error_from = error, self.call.number
        in_turn = (*(self._paused_from if self._paused else ()), self.call.number)
        self.attempts_in_result = ()
        fallbacks = self.step.alternatives
        others = [name for name in self.untried if falls_back or not fallbacks[name].borrowed]
        error, mend, asks_left = mends.as_refused(error, self._request.messages), None, None
        reply, self.state.shortening = verdicts.reply_in(error), None
        turn = reply and provider_work.joined(self._paused, reply)
        ran = provider_work.mcp_calls_in(turn).items()
        redact = self.step.services.redactor
        self.state.provider_ran = self.state.provider_ran | {id: redact(call) for id, call in ran}
        if reply and verdicts.met_a_guardrail(reply):
            others = []  # Another model would show what the guardrail has hidden.
        verdict = self._verdict_on(error, reply)
        if (doubt := await self._doubt_after(error, verdict, reply, read)) is not None:
            return replace(doubt, remedies=Remedies(alternatives=others))
        if verdict is None:
            failed = await read(error)
            mend = self._next_mend(failed)
            overflows = failed.diagnosis.code == "CONTEXT_OVERFLOW" and self.step.outside.summarizes
            if overflows and not (mend or others):
                failed = replace(failed, error=_LeftToSummarize(failed.diagnosis.summary))
        else:
            self._remember()
            failure = verdict.failure()
            failure.__cause__ = None if isinstance(error, Flawed) else error
            failed = replace(await read(failure), reached_dependency=False, was_served=True)
            asks_left = self._asks_left(verdict)
            if asks_left is None and isinstance(error, Flawed):
                failed = replace(failed, usable=self._usable(error), usable_is_new=True)
                self.attempts_in_result = in_turn
                if self._another_may_do_better(verdict.flaw):
                    self._reserve_from = in_turn
                else:
                    others = []
            self._paused = turn if asks_left and verdict.flaw is Flaw.PAUSED else None
            self._paused_from = in_turn
        if failed.usable is None and not asks_left:
            failed = replace(failed, usable=self._reserve and self._whole(self._reserve, None))
            self.attempts_in_result = self._reserve_from
        remedies = Remedies(
            alternatives=[mend] if mend else others,
            for_the_model=bool(mend or self._reserve or (falls_back and others)),
            asks_left=asks_left,
            handled=self.step.outside.answers(error),
        )
        discard = None if verdict and self._paused else self._listener.shown
        return replace(failed, remedies=remedies, discard=discard)

    @property
    def has_a_handler(self) -> bool:
        return self.step.outside.answer is not None or super().has_a_handler

    async def hand_to_program(self, error: Exception) -> Returned:
        if (answer := self.step.outside.answer) is None:
            return await super().hand_to_program(error)
        self.attempts_in_result = ()
        return Returned(await self.mode.hook(answer, error), result=Result.HANDLED)

    def identity(self) -> list[str]:
        return []

    def menu(self, alternative: str | None) -> Menu:
        options, mend = options_for_a_model(alternative), self.state.shortening
        if alternative or mend is None:
            return Menu(options)
        shorten = Option("A", "alternative", "Shorten the request; the saved thread stays whole")
        return Menu((shorten, *options), guided=mend)

    async def result(self, answer: Answer) -> Any:
        raise NotImplementedError("A model's reply cannot be skipped or supplied.")

    @cached_property
    def _request(self) -> Any:
        """Return the request, in which other middleware may have put a dict or a tuple."""
        return self._given.override(messages=convert_to_messages(self._given.messages))

    @property
    def _is_client(self) -> bool:
        fallback = self.step.alternatives.get(self.state.fallback or "")
        return is_client((fallback or self._given).model)

    def _verdict_on(self, error: Exception, reply: AIMessage | None) -> ReplyVerdict | None:
        """Return what is wrong with the model's reply, or None if the error is the provider's."""
        may_go_on = self.state.asked_again.count(Flaw.PAUSED.name) < ASKS[Flaw.PAUSED]
        if may_go_on and reply and verdicts.is_paused(reply):
            return verdicts.PAUSED  # Structured output is not due until the turn ends.
        if isinstance(error, Flawed):
            return error.verdict
        if isinstance(error, IndexError) and self._listener.had_no_choices:
            return NO_CHOICES
        diagnosis = self.step.services.diagnose(error)
        if origin_of(diagnosis.rule) is Origin.USER_RULE and diagnosis.code != "INVALID_OUTPUT":
            return None
        return verdicts.judge_error(error, diagnosis, from_client=self._is_client)

    async def _doubt_after(
        self,
        error: Exception,
        verdict: ReplyVerdict | None,
        reply: AIMessage | None,
        read: ReadError,
    ) -> Failed | None:
        """Return the failure if the provider may have run tools that no whole reply shows."""
        broke_off = verdict and verdict.flaw in (Flaw.UNFINISHED, Flaw.SPOILT, Flaw.EMPTY)
        is_whole = reply and (verdicts.reasons_of(reply) or not broke_off)
        if is_whole or not provider_work.may_have_run_tools(self.call.effects):
            return None
        failed = await read(outcome_unknown(verdict.summary) if verdict else error)
        if not provider_work.may_have_run_tools(self.call.effects, failed.diagnosis):
            return None
        self._paused = None  # Sending it back again would run its last call again.
        return replace(failed, may_have_acted=True, discard=self._listener.shown)

    def _ran_outside(self, reply: AIMessage | None) -> list[str]:
        """Return the calls that a provider has made, and that this reply does not show."""
        shown = provider_work.mcp_calls_in(reply) if self.state.provider_ran else {}
        return [call for id, call in self.state.provider_ran.items() if id not in shown]

    def _whole(self, response: Any, paused: AIMessage | None) -> Any:
        """Return the response with the start of its turn, and a note of what else has run."""
        if not (paused or self.state.provider_ran):
            return response
        result = list(response.result)
        for at, message in enumerate(result):
            if isinstance(message, AIMessage):
                reply = provider_work.joined(paused, message)
                noted = {PROVIDER_RAN: ran} if (ran := self._ran_outside(reply)) else {}
                marks = reply.response_metadata | noted
                result[at] = reply.model_copy(update={"response_metadata": marks})
                break
        return replace(response, result=result)

    def _next_mend(self, failed: Failed) -> str | None:
        if failed.diagnosis.status is None and not self._is_client:
            return None
        tried = list(self.state.mends.values())
        mend = mends.next_mend(failed.diagnosis, self._request, self._known, tried)
        # A person who has chosen to shorten this request is not asked again for each step of that.
        may_trim = self.step.may_trim or not mends.SHORTENING.isdisjoint(tried)
        if mend in mends.SHORTENING and not may_trim:
            self.state.shortening = mend
            return None
        return mend

    def _asks_left(self, verdict: ReplyVerdict) -> int | None:
        """Count a flawed reply, and return how often to ask again. None if it can be used."""
        state, flaw = self.state, verdict.flaw
        limit = ASKS.get(flaw, 0)
        if flaw is Flaw.EMPTY and self._paused:
            return None  # The turn as a whole is not empty.
        if flaw is not Flaw.PAUSED:
            limit = min(limit, self.step.policy.max_retries)
        left = limit - sum(ASKS[Flaw[name]] == ASKS.get(flaw) for name in state.asked_again)
        if left <= 0:
            return 0 if flaw is Flaw.SPOILT else None
        state.asked_again = [*state.asked_again, flaw.name]
        if verdict.advice:
            said = f"[Automatic notice] Your last reply was not used. {verdict.summary}".rstrip(".")
            state.correction = self.step.services.redactor(f"{said}. {verdict.advice}")
        return left

    def _another_may_do_better(self, flaw: Flaw) -> bool:
        """Return whether a reply with this flaw is used only once the fallbacks have been tried."""
        return flaw is Flaw.REFUSED or (flaw is Flaw.EMPTY and not self._paused)

    def _usable(self, flawed: Flawed) -> Any:
        """Return the flawed response in a form that is safe to use."""
        reply, response, flaw = flawed.reply, flawed.response, flawed.verdict.flaw
        if flaw is Flaw.UNFINISHED and self.state.asked_again and not verdicts.reasons_of(reply):
            self._memory.gives_reasons = bool(self._memory.gives_reasons)
        if not self._another_may_do_better(flaw):
            return self._whole(response, self._paused)
        has_calls = reply.tool_calls or reply.invalid_tool_calls
        if has_calls and not verdicts.may_run_its_calls(reply, self._listener.arguments_of(reply)):
            reply = verdicts.without_calls(reply)
            response = replace(response, result=[reply], structured_response=None)
        # If a fallback is tried, this id is discarded. The reply then needs a new one.
        again = [m.model_copy(update={"id": None}) if m is reply else m for m in response.result]
        self._reserve = self._whole(replace(response, result=again), self._paused)
        return self._whole(response, self._paused)

    def _recall(self) -> Mends:
        memory = self._memory
        known = memory.conversations.get(self._conversation) if memory.conversations else None
        return memory.always if known is None else known.caught_up(self._request.messages)

    def _remember(self) -> None:
        """Keep the mends of a request that the provider has taken."""
        memory, state = self._memory, self.state
        if self._mends is not memory.always and self._conversation is not None:
            memory.conversations.keep(self._conversation, self._mends)
        if state.fallback is not None and list(state.mends.values())[-1:] == [mends.UNMARK]:
            memory.always = replace(NO_MENDS, no_markers=True)
