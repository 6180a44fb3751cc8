"""One call of a chat model. Its reply is judged; its alternatives are mends and other models."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, HumanMessage, convert_to_messages

from recovery_engine.agents.model_attempt import Flawed, is_client, send
from recovery_engine.agents.stacking import Outside
from recovery_engine.core.attempt import Approach, Failed, Returned
from recovery_engine.core.frame import Frame
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.modes import Mode
from recovery_engine.core.options import Options
from recovery_engine.core.services import Services
from recovery_engine.core.signals import NotRun
from recovery_engine.core.state import State
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Diagnosis
from recovery_engine.graph.internals import Task
from recovery_engine.graph.task_call import TaskCall, options_for_a_model, starts_afresh
from recovery_engine.kinds.model import verdicts
from recovery_engine.kinds.model.listener import ModelListener
from recovery_engine.kinds.model.memory import ModelMemory, memories_of
from recovery_engine.kinds.model.mends import (
    MENDS,
    NO_MENDS,
    UNMARK,
    Mends,
    as_refused,
    mends_after,
    next_mend,
)
from recovery_engine.kinds.model.verdicts import NO_CHOICES, Flaw, ReplyVerdict
from recovery_engine.kinds.origin import Origin, origin_of
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.questions import Option

_ASKS = {Flaw.SPOILT: 2, Flaw.EMPTY: 1, Flaw.UNFINISHED: 1}
"""How often the model is asked again."""


@dataclass(frozen=True, slots=True)
class Fallback:
    name: str
    model: Any
    borrowed: bool = False
    """From a `ModelFallbackMiddleware` around ours, whose filter then applies."""

    def get_name(self) -> str:
        return self.name

    def __call__(self, request: Any) -> Any:
        return request.override(model=self.model)


class Stands(Exception):
    """Ends a recovery, as an `expected` error does, with a flawed reply that is to be used."""

    def __init__(self, response: Any) -> None:
        super().__init__("The reply stands")
        self.response = response


class _LeftToSummarize(ContextOverflowError):
    """Ends a recovery too, and goes on to the middleware around ours."""


class ModelStep(Step):
    def __init__(
        self,
        services: Services,
        name: str,
        model: Any,
        options: Options,
        may_trim: bool,
        outside: Outside,
    ) -> None:
        expected = (Stands, _LeftToSummarize)
        super().__init__(services, model, {**options, "idempotent": True, "expected": expected})
        self.may_trim, self.outside = may_trim, outside
        self.memory = memories_of(services, name, may_trim)

    def is_plain_call(self, task: Task, request: Any) -> bool:
        """Whether a first attempt needs nothing done before it, and so no `ModelCall`."""
        if (mended := self.memory[None].conversations) and _conversation(task, request) in mended:
            return False
        return self.simple and self.dependency.calm and starts_afresh(task)


@dataclass(kw_only=True)
class ModelState(State):
    fallback: str | None = None
    """The one in use."""
    mends: dict[str, str] = field(default_factory=dict)
    """Those made for the model in use, by the number of the attempt."""
    correction: str | None = None
    """What that model is told of its last reply, redacted."""
    asked_again: list[str] = field(default_factory=list)
    """The flaws for which it was."""
    asks_left: int | None = None
    next_mend: str | None = None
    falls_back: bool = False
    """With `asks_left` and `next_mend`: what the latest failure allows."""
    discard: str | None = None
    """The id of the message that the failed attempt streamed."""

    def start_afresh(self) -> None:
        super().start_afresh()
        self.turn_to(None)
        self.asked_again = []

    def turn_to(self, fallback: str | None) -> None:
        self.fallback, self.mends, self.correction = fallback, {}, None


class _Writer(IncidentWriter):
    state: ModelState

    def tell(self, kind: str, message: str, **more: Any) -> None:
        if self.state.discard is not None:
            more["discard_message_id"] = self.state.discard
        super().tell(kind, message, **more)


class ModelCall(TaskCall):
    """A timed-out `invoke` may run on, so only `attempt` and `failed` change the state."""

    step: ModelStep
    state: ModelState

    def __init__(
        self,
        step: ModelStep,
        frame: Frame,
        mode: Mode,
        request: Any,
        handler: Any,
        first: ModelListener,
    ) -> None:
        """`first` has heard the first attempt, if the guard made that itself."""
        super().__init__(step, frame, mode, (request,), {}, state=ModelState())
        self.handler = handler
        """Runs a request, through any middleware inside ours."""
        self._listener, self._memory = first, step.memory[None]
        self._known = self._mends = NO_MENDS
        """Those from before this call, and those of the latest attempt."""
        self._refusal: Any = None
        """The response that stands if no fallback does better."""

    @cached_property
    def writer(self) -> IncidentWriter:
        return _Writer(self.services, self.mode, self.site, self.state)

    @property
    def source(self) -> str:
        return ""

    async def attempt(self, number: int, approach: Approach, time_left: float) -> Returned | Failed:
        state, name = self.state, approach.alternative
        if name in MENDS:
            if state.attempt["strategy"] == Strategy.ALTERNATIVE:
                state.mends = state.mends | {str(number): name}
            approach = replace(approach, alternative=state.fallback)
        elif name != state.fallback:
            state.turn_to(name)
        state.discard, self._listener = None, ModelListener()
        self._memory = memory = self.step.memory[state.fallback]
        self._known = self._mends = known = self._recall(memory)
        if state.mends:
            self._mends = mends_after(known, list(state.mends.values()), self._request.messages)
        outcome = await super().attempt(number, approach, time_left)
        if isinstance(outcome, Returned) and outcome.signal is None:
            self._remember()
        return outcome

    async def invoke(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        listener, memory = self._listener, self._memory
        request = self.input if self._mends is NO_MENDS else self._mends.applied_to(self._request)
        request = fn(request) if isinstance(fn, Fallback) else request
        if (correction := self.state.correction) is not None:
            # Some providers take no user's message straight after another, or after a result.
            exchange = AIMessage("[A reply that could not be used.]"), HumanMessage(correction)
            request = request.override(messages=[*request.messages, *exchange])
        with self.configured() as config:
            return await send(request, self.handler, self.mode, config, listener, memory)

    def can_cancel(self, fn: Any) -> bool:
        return True

    def failed(self, error: Exception, *, own: bool = True, testing: bool = False) -> Failed:
        state, self._listener.abandoned = self.state, True
        state.discard, state.asks_left, state.next_mend = self._listener.shown, None, None
        state.falls_back = self.step.outside.falls_back(
            error, ours=isinstance(error, Flawed | NotRun)
        )
        error = as_refused(error, self._request.messages)
        if (verdict := self._verdict_on(error)) is None:
            failed = super().failed(error, own=own, testing=testing)
            if failed.diagnosis.status is not None or is_client(self._model):
                tried, may_trim = list(state.mends.values()), self.step.may_trim
                state.next_mend = next_mend(
                    failed.diagnosis, self._request, self._known, tried, may_trim=may_trim
                )
            overflows = failed.diagnosis.code == "CONTEXT_OVERFLOW" and self.step.outside.summarizes
            if overflows and not (state.next_mend or self.untried_alternatives):
                return replace(failed, error=_LeftToSummarize(failed.diagnosis.summary))
        else:
            # The provider took the request and answered, whatever its model wrote.
            self._remember()
            if own:
                self.step.dependency.succeeded(testing=testing)
            failed = super().failed(self._as_failure(verdict, error), own=False)
            if (response := self._weigh(verdict, error)) is not None:
                state.discard = None
                return replace(failed, error=Stands(response))
        if self._refusal is not None and not state.asks_left:
            state.asks_left = 0
            if not (state.next_mend or self.untried_alternatives):
                return replace(failed, error=Stands(self._refusal))
        return failed

    @property
    def asks_left(self) -> int | None:
        return self.state.asks_left

    @property
    def is_for_the_model(self) -> bool:
        """What is left to try here is worth trying, whatever the error's category."""
        falls_back = self.state.falls_back and bool(self.untried_alternatives)
        return self.state.next_mend is not None or self._refusal is not None or falls_back

    @property
    def untried_alternatives(self) -> list[str]:
        names, fallbacks = super().untried_alternatives, self.step.alternatives
        return [name for name in names if self.state.falls_back or not fallbacks[name].borrowed]

    def alternatives(self, diagnosis: Diagnosis) -> list[str]:
        mend = self.state.next_mend
        return [mend] if mend else super().alternatives(diagnosis)

    def options(self, alternative: str | None) -> tuple[Option, ...]:
        return options_for_a_model(alternative)

    @cached_property
    def _request(self) -> Any:
        """The input, in which other middleware may have put a message as a dict or a tuple."""
        return self.input.override(messages=convert_to_messages(self.input.messages))

    @property
    def _model(self) -> Any:
        fallback = self.step.alternatives.get(self.state.fallback or "")
        return (fallback or self.input).model

    def _verdict_on(self, error: Exception) -> ReplyVerdict | None:
        if isinstance(error, Flawed):
            return error.verdict
        if isinstance(error, IndexError) and self._listener.had_no_choices:
            return NO_CHOICES
        diagnosis = self.services.diagnose(error)
        if origin_of(diagnosis.rule) is Origin.USER_RULE and diagnosis.code != "INVALID_OUTPUT":
            return None
        return verdicts.judge_error(error, diagnosis, from_client=is_client(self._model))

    def _as_failure(self, verdict: ReplyVerdict, error: Exception) -> Exception:
        failure = verdict.failure()
        failure.__cause__ = None if isinstance(error, Flawed) else error
        return failure

    def _weigh(self, verdict: ReplyVerdict, error: Exception) -> Any:
        """Plan what follows a flawed reply. Gives the response, if it is to stand now."""
        state, flaw, policy = self.state, verdict.flaw, self.step.policy
        limit = min(_ASKS.get(flaw, 0), policy.max_retries)
        left = limit - sum(_ASKS[Flaw[name]] == _ASKS.get(flaw) for name in state.asked_again)
        if left > 0:
            state.asks_left, state.asked_again = left, [*state.asked_again, flaw.name]
            if verdict.advice:
                said = f"[Automatic notice] Your last reply was not used. {verdict.summary}"
                state.correction = self.services.redactor(f"{said.rstrip('.')}. {verdict.advice}")
            return None
        if flaw is Flaw.SPOILT:
            state.asks_left = 0
            return None
        if not isinstance(error, Flawed):
            return None  # A refusal of structured output leaves nothing that could stand.
        reply, response = error.reply, error.response
        if flaw is Flaw.UNFINISHED and state.asked_again and not verdicts.reasons_of(reply):
            self._memory.gives_reasons = bool(self._memory.gives_reasons)
        if flaw is not Flaw.REFUSED:
            return response
        has_calls = reply.tool_calls or reply.invalid_tool_calls
        if has_calls and not verdicts.may_run_its_calls(reply, self._listener.arguments_of(reply)):
            reply = verdicts.without_calls(reply)
            response = replace(response, result=[reply], structured_response=None)
        if not (policy.alternatives_on_permanent and self.untried_alternatives):
            return response
        # Its id is about to be discarded, so it needs another to be streamed under.
        again = [m.model_copy(update={"id": None}) if m is reply else m for m in response.result]
        self._refusal = replace(response, result=again)
        return None

    def _recall(self, memory: ModelMemory) -> Mends:
        known = memory.conversations.get(self._conversation) if memory.conversations else None
        return memory.always if known is None else known.caught_up(self._request.messages)

    def _remember(self) -> None:
        memory, state = self._memory, self.state
        if self._mends is not memory.always and self._conversation is not None:
            memory.conversations.keep(self._conversation, self._mends)
        if state.fallback is not None and list(state.mends.values())[-1:] == [UNMARK]:
            memory.always = replace(NO_MENDS, no_markers=True)

    @property
    def _conversation(self) -> str | None:
        return _conversation(self.site, self.input)


def _conversation(task: Task, request: Any) -> str | None:
    first = next(iter(request.state["messages"]), None)
    return task.thread_id or getattr(first, "id", None)
