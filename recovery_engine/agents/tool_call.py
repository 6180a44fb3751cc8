"""One call of a tool: how each attempt is made, and what a person may choose."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from langchain_core.messages import ToolMessage
from langchain_core.runnables import Runnable, RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.config import get_stream_writer
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolInvocationError, msg_content_output
from langgraph.types import Command

from recovery_engine.agents.feedback import Feedback
from recovery_engine.agents.internals import runs_the_tool
from recovery_engine.agents.results import failure_in
from recovery_engine.agents.undo import for_undo, overheard
from recovery_engine.core.attempt import Approach, Failed, Returned
from recovery_engine.core.frame import Frame
from recovery_engine.core.intent import outcome_unknown
from recovery_engine.core.modes import Mode
from recovery_engine.core.signals import NotRun
from recovery_engine.core.state import State
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Category, Diagnosis, Effect, Failure
from recovery_engine.graph.task_call import TaskCall
from recovery_engine.kinds.conversation.repetition import Repetition
from recovery_engine.kinds.conversation.replies import each_reply, masked, redacted
from recovery_engine.kinds.conversation.transcript import MODEL, Past, Turn, mark_of
from recovery_engine.kinds.matched_names import UNKNOWN_TOOL_MESSAGE
from recovery_engine.kinds.model.listener import ToolStart
from recovery_engine.kinds.tool.arguments import (
    arguments_for,
    digest,
    edited,
    schema_complaint,
    unknown_name_complaint,
)
from recovery_engine.kinds.tool.errors import (
    ErrorMessage,
    is_mcp,
    is_raised_on_purpose,
    is_refusal,
    is_vague,
    needs_an_operator,
    text_for_model,
)
from recovery_engine.kinds.tool.siblings import Siblings
from recovery_engine.observe.patches import install
from recovery_engine.protocol.decision import may_have_acted
from recovery_engine.protocol.effects import barring
from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.questions import Answer, Option

if TYPE_CHECKING:
    from recovery_engine.agents.tools import Tools


@dataclass(kw_only=True)
class ToolState(State):
    received: dict[str, Any] | None = None
    """The arguments that the tool last got, if middleware inside ours changed them."""
    unconfirmed: list[str] = field(default_factory=list)
    """Digests of the calls that failed and may have acted."""
    feedback: bool = False
    """Whether the latest failure is one for the model, whatever its category."""
    words: str | None = None
    """The tool's own answer, redacted, if that failure was one."""
    worth_a_retry: bool = False
    """Whether that failure, if the tool returned it, is."""
    loop: dict[str, Any] | None = None
    """The loop, if that is what the failure is."""


class GuardedToolCall(TaskCall):
    input: ToolCallRequest
    state: ToolState
    _started = True
    """False if middleware inside ours answered the latest attempt in the tool's place."""

    def __init__(
        self,
        step: Step,
        frame: Frame,
        mode: Mode,
        request: ToolCallRequest,
        *,
        handler: Any,
        messages: Sequence[Any],
        past: Past,
        siblings: Siblings,
        guard: "Tools",
    ) -> None:
        super().__init__(step, frame, mode, (request,), {}, state=ToolState())
        self.handler = handler
        """Runs a request, through any wrappers inside ours."""
        self.tool_name, self.guard, self.siblings = request.tool_call["name"], guard, siblings
        self.messages, self.past = messages, past
        self.turn = Turn.of(messages) if past.marked else Turn()
        self.returned: ToolMessage | None = None
        """The tool's latest reply that was taken for a failure, redacted."""
        self._results: list[Any] = []
        """What the tool returned in the attempt that is running, if it has an undo."""

    @cached_property
    def feedback(self) -> Feedback:
        return Feedback(self)

    @property
    def sees_turn_end(self) -> bool:
        """Whether a later model call will close an incident that the model does not solve."""
        return self.guard.sees_turn_end and not self.ends_the_turn

    @property
    def ends_the_turn(self) -> bool:
        """Whether `create_agent` takes the reply as its last word, so that no model reads it."""
        direct = {tool.name for tool in self.input.runtime.tools if tool.return_direct}
        others = (call["name"] for call in self.siblings.calls if call["id"] != self.id)
        return self.guard.sees_turn_end and direct.issuperset([self.tool, *others])

    @property
    def tool(self) -> str:
        return self.input.tool_call["name"]

    @property
    def id(self) -> str:
        return str(self.input.tool_call["id"])

    @property
    def source(self) -> str:
        registered = any(tool.name == self.tool for tool in self.input.runtime.tools)
        return self.tool if registered else ""

    @property
    def editable(self) -> dict[str, Any]:
        return dict(self.services.redactor.data(self.arguments))

    @property
    def arguments(self) -> dict[str, Any]:
        """What the tool last received, or else what it would."""
        if self.state.received is not None:
            return self.state.received
        return self._changed(self.input.tool_call["args"], self.state.changes)

    async def first(self) -> Returned | Failed:
        try:
            if self.turn.unconfirmed and digest(self.tool, self.arguments) in self.turn.unconfirmed:
                await self.intent.look_for_doubt()
                why = "The model repeats a call that may have taken effect earlier in this turn"
                self.frame.acted = True  # With no key to go by, a look-up cannot clear it.
                raise outcome_unknown(why)
            # An unsafe call looks as it records its intent. Others look only if they have cause.
            if self.step.idempotent is None and self.tool in self.past.unanswered:
                await self.intent.look_for_doubt()
        except NotRun as held_back:
            return self.failed(held_back)
        return await super().first()

    def as_undo_takes_it(self, outcome: Returned) -> tuple[Any, Any] | str | None:
        if not self._started:
            return None
        output = outcome.signal.args[0] if outcome.signal else outcome.value
        return for_undo(self.step, self.input.tool, self.arguments, output, self.id, self._results)

    def likenesses(self) -> list[str]:
        """By the arguments as the model gives them, and as the tool gets them."""
        tool = self.tool + (self.state.alternative or "")
        given = self._changed(self.input.tool_call["args"], self.state.changes)
        return sorted({digest(tool, given), digest(tool, self.arguments)})

    async def attempt(self, number: int, approach: Approach, time_left: float) -> Returned | Failed:
        if approach.alternative == MODEL:
            return await self.mode.block(self.feedback.hand_over)
        outcome = await super().attempt(number, approach, time_left)
        self._results = []
        if isinstance(outcome, Failed) or approach.alternative is not None:
            return outcome
        return failure_in(self, outcome.value) or outcome

    def made(self, output: Any, start: ToolStart | None) -> Returned | Failed:
        """Read the output, or the error, of a first attempt that the guard made itself."""
        self._note_start(self.input, start)
        try:
            output = self._read(self.input, output)
        except Exception as error:
            return self.failed(error)
        self.step.dependency.successes += 1
        if (failed := failure_in(self, output)) is None:
            self.services.tallies[self.frame.name].calls += 1
        return failed or Returned(output)

    def failed(self, error: Exception, *, own: bool = True, testing: bool = False) -> Failed:
        failed = super().failed(error, own=own, testing=testing)
        if not failed.may_have_acted:
            return failed
        made = {digest(self.tool, a) for a in (self.input.tool_call["args"], self.arguments)}
        self.state.unconfirmed = sorted(made.union(self.state.unconfirmed))
        said = failed.diagnosis
        if text_for_model(error) is None or said.category not in (
            Category.UNKNOWN,
            Category.PERMANENT,
        ):
            return failed
        if needs_an_operator(said) and not self._wrote(said):
            return failed
        # The model could have had this answer, so the question is about the effect.
        in_doubt = self.services.diagnose(outcome_unknown(said.summary))
        return replace(failed, diagnosis=in_doubt, reached_dependency=False)

    def may_have_acted(self, error: Exception, diagnosis: Diagnosis) -> bool:
        """Also notes whether the error is feedback: a tool that has decided has not half acted."""
        state, step, words = self.state, self.step, text_for_model(error)
        unsafe, acted = step.idempotent is False, super().may_have_acted(error, diagnosis)
        if not unsafe and (is_mcp(self.input.tool) or diagnosis.category is not Category.TRANSIENT):
            acted = may_have_acted(diagnosis, step.idempotent)  # The model may still have it.
        if words is not None:
            feedback, wrote = is_refusal(error, diagnosis, unsafe=unsafe), self._wrote(diagnosis)
        else:
            to_model = step.policy.errors_to_model and not self.ends_the_turn
            feedback = to_model and is_vague(diagnosis, in_doubt=acted)
            on_purpose = feedback and is_raised_on_purpose(error, self.input.tool)
            wrote = acted and not (
                on_purpose and step.watched and install() and not barring(self.requests, False)
            )
        state.loop = None
        state.feedback = feedback and not (wrote or (acted and not unsafe))
        state.words = self.services.redactor(words) if state.feedback and words else None
        return acted and not state.feedback

    def _wrote(self, diagnosis: Diagnosis) -> bool:
        """The write that the watcher sees an MCP tool make is the call that brings its answer."""
        return (
            self.step.idempotent is False
            and bool(barring(self.requests, False, diagnosis))
            and not is_mcp(self.input.tool)
        )

    def can_cancel(self, fn: Any) -> bool:
        tool = self.input.tool if fn is self.step.fn else fn
        if not isinstance(tool, BaseTool):
            return tool is None or isinstance(tool, Runnable) or super().can_cancel(tool)
        if hasattr(tool, "coroutine"):
            return tool.coroutine is not None
        return type(tool)._arun is not BaseTool._arun

    async def open_incident(self, failed: Failed) -> None:
        await super().open_incident(failed)
        ends_here = self.step.ignore_errors or isinstance(failed.error, self.step.expected)
        asks = failed.may_have_acted or failed.inner
        mendable = not (ends_here or asks) and self.feedback.can_mend(failed.diagnosis)
        if self.state.loop if failed.returned else mendable:
            await self.mode.block(self.feedback.join)

    async def why_stopped(self) -> str | None:
        return self.siblings.stopped or await super().why_stopped()

    def alternatives(self, diagnosis: Diagnosis) -> list[str]:
        if self.state.returned:
            return [MODEL]
        own = super().alternatives(diagnosis) if self._may_take_alternatives(diagnosis) else []
        return [*own, MODEL] if self.feedback.can_mend(diagnosis) else own

    def _may_take_alternatives(self, diagnosis: Diagnosis) -> bool:
        if not self.is_for_the_model:
            return True
        permanent = diagnosis.category is Category.PERMANENT
        allowed = self.step.policy.alternatives_on_permanent if permanent else True
        return allowed and diagnosis.category is not Category.UNKNOWN and self.may_be_fixed

    @property
    def is_for_the_model(self) -> bool:
        return self.state.feedback and not self.state.may_have_acted

    @property
    def is_worth_a_retry(self) -> bool:
        return self.state.worth_a_retry

    @property
    def may_be_fixed(self) -> bool:
        """Feedback is no proof that an unsafe tool did nothing, so it is not run again."""
        proved = self.state.diagnosis["effect"] == Effect.NONE
        return proved or not (self.is_for_the_model and self.step.idempotent is False)

    async def repeats(self, alternative: str) -> bool:
        if (state := self.state).returned:
            return bool(state.loop and Repetition(**state.loop).must_ask and not state.answered_by)
        return alternative == MODEL and await self.mode.block(self.feedback.is_one_too_many)

    @property
    def takes_remembered_answers(self) -> bool:
        return not self.feedback.memory_is_spent

    def alternative_for(self, answer: Answer) -> str:
        for_model = (answer.note or self.state.offered is None) and not self.ends_the_turn
        return MODEL if for_model else super().alternative_for(answer)

    def vet(self, answer: Answer) -> None:
        if answer.choice != "alternative" or not answer.value:
            return
        tool, args = self.input.tool, self.arguments
        why = unknown_name_complaint(tool, answer.value.keys() - args.keys())
        if why := why or schema_complaint(tool, self._changed(args, answer.value)):
            raise InvalidAnswer(f"The value does not fit the tool '{self.tool}': {why}.")

    async def invoke(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        request, own = self.input, fn is self.step.fn
        # Middleware that changed the tool's arguments will change them again.
        args = self._changed(request.tool_call["args"] if own else self.arguments, changes)
        if changes or not own:
            request = request.override(tool_call={**request.tool_call, "args": args})
        with self.configured() as config:
            if self.stage is not None:
                runtime = replace(request.runtime, stream_writer=get_stream_writer())
                request = replace(request, runtime=runtime)
            if own and self.step.undo is not None:
                request = overheard(request, self._results, self.site)
            if own:
                return await self._run(request, config)
            if isinstance(fn, BaseTool):
                other = request.override(tool=fn, tool_call={**request.tool_call, "name": fn.name})
                return self.as_result(await self._run(other, config))
            if isinstance(fn, Runnable):
                run = fn.ainvoke if self.mode.is_async else fn.invoke
                return self.as_result(await self.mode.run(run, args, config))
            if (look := self.step.reconcile) is not None and fn is look:
                return await self.mode.run(look, **arguments_for(look, request, args, config))
            return self.as_result(await self.mode.run(fn, **args))

    def options(self, alternative: str | None) -> tuple[Option, ...]:
        if self.ends_the_turn:
            return super().options(alternative)
        first = f"Try the alternative: {alternative}" if alternative else "Hand it to the model"
        label = f"{first} (a note guides the model; a value changes the arguments and runs it)"
        return Option("A", "alternative", label, "object"), *super().options(alternative)[1:]

    @property
    def skip_label(self) -> str:
        if self.ends_the_turn:
            return "Skip this call; the turn ends with its error as the last message"
        return "Skip this call; the model is told, and continues"

    def settled(self, answer: Answer) -> Any:
        if answer.choice == "skip" and self.state.loop:  # The call itself has worked.
            return self.feedback.of_a_loop().value
        value = super().settled(answer)
        reply = None if value is None else self.as_result(value)
        return self.feedback.skipped(reply) if answer.choice == "skip" else reply

    def reply(self, content: Any, **fields: Any) -> ToolMessage:
        return ToolMessage(content, name=self.tool, tool_call_id=self.id, **fields)

    def as_result(self, value: Any) -> Any:
        """Another source's result, as the reply to this call."""
        if isinstance(value, ToolMessage):
            return value.model_copy(update={"name": self.tool, "tool_call_id": self.id})
        parts = value if isinstance(value, list) else [value]
        if any(isinstance(part, Command | ToolMessage) for part in parts):
            return value
        return self.reply(msg_content_output(value))

    def _changed(self, args: dict[str, Any], changes: Mapping[str, Any] | None) -> dict[str, Any]:
        if not changes:
            return args
        return edited(self.input.tool, args, changes, self.services.redactor.data)

    async def _run(self, request: ToolCallRequest, config: RunnableConfig) -> Any:
        """Run a tool, and raise an error that it returns as a message."""
        start = None if runs_the_tool(self.handler) else ToolStart()
        try:
            output = await self.guard.run(
                request, self.handler, self.mode, self.site, config, start
            )
        except ToolInvocationError as error:
            output = error
        finally:
            self._note_start(request, start)
        return self._read(request, output)

    def _note_start(self, request: ToolCallRequest, start: ToolStart | None) -> None:
        self._started = start is None or start.started
        if start is not None and start.inputs is not None:
            same = start.inputs == request.tool_call["args"]
            self.state.received = None if same else start.inputs

    def _read(self, request: ToolCallRequest, output: Any) -> Any:
        if isinstance(output, ToolInvocationError):
            if not schema_complaint(request.tool, request.tool_call["args"]):
                # ToolNode blames the arguments also for an error from a tool that has begun.
                raise output.source from None
            raise _refused(output.message, "VALIDATION_FAILED") from output
        if isinstance(output, Exception):
            raise output
        if not isinstance(output, ToolMessage):
            # A Command's error is the tool's own way of handling it, with updates to keep.
            return each_reply(output, lambda reply: redacted(reply, self.services.redactor))
        if output.status != "error" or mark_of(output):
            return output
        text = output.text
        if request.tool is None and UNKNOWN_TOOL_MESSAGE in text:
            raise _refused(text, "METHOD_NOT_ALLOWED")
        if not self._started:  # As for a call that a person rejects.
            return output
        if schema_complaint(request.tool, request.tool_call["args"]):
            raise _refused(text, "VALIDATION_FAILED")
        self.returned = masked(output, self.services.redactor)
        raise ErrorMessage(text)


def _refused(text: str, code: str) -> Failure:
    return Failure(text, category=Category.LOGIC, code=code, effect=Effect.NONE)
