"""A call of a tool: how each attempt is made, how its errors read, and what a person may choose."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from typing import Any, cast

from langchain_core.messages import ToolMessage
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langgraph.config import get_config, get_stream_writer
from langgraph.prebuilt.tool_node import ToolCallRequest, ToolInvocationError

from recovery_engine.core.kind import Guarded, Kind, Menu, ReadError
from recovery_engine.core.modes import Mode
from recovery_engine.core.results import Approach, Failed, FirstAttempt, Remedies, Returned
from recovery_engine.core.signals import NotRun, outcome_unknown
from recovery_engine.core.state import Row
from recovery_engine.diagnosis import Category, Diagnosis, Effect, Failure
from recovery_engine.diagnosis.access import needs_an_operator
from recovery_engine.diagnosis.origin import Origin, origin_of
from recovery_engine.kinds.conversation.repetition import Repetition
from recovery_engine.kinds.conversation.replies import each_reply, masked, redacted
from recovery_engine.kinds.conversation.transcript import MODEL, mark_of
from recovery_engine.kinds.function import as_function, usual_options
from recovery_engine.kinds.matched_names import UNKNOWN_TOOL_MESSAGE
from recovery_engine.kinds.model.listener import ToolStart
from recovery_engine.kinds.tool import arguments, errors, results
from recovery_engine.kinds.tool.context import ToolContext, ToolState
from recovery_engine.kinds.tool.feedback import Feedback
from recovery_engine.protocol.effects import barring, is_left_unanswered, may_repeat
from recovery_engine.protocol.errors import Escalated, InvalidAnswer
from recovery_engine.protocol.questions import Answer, Option

RunTool = Callable[[ToolCallRequest, ToolStart | None, list[Any] | None], Awaitable[Any]]
"""Runs a request. It tells a `ToolStart` of the start, and adds the raw result to a list."""


class ToolKind(Kind):
    """`is_wrapped` says that middleware inside ours may change the call, or answer in its place."""

    state: ToolState

    def __init__(self, context: ToolContext, mode: Mode, run: RunTool, *, is_wrapped: bool) -> None:
        super().__init__(context.step, context.call, mode, context.state)
        self.context, self._request, self._feedback = context, context.request, Feedback(context)
        self._run_tool, self._is_wrapped, self._started = run, is_wrapped, True
        self._error: Exception | None = None
        self._raw_results: list[Any] = []
        """What the tool returned in the attempt that is running, if it has an undo."""
        unconfirmed = context.turn.unconfirmed
        if unconfirmed and arguments.digest(context.tool, self._arguments) in unconfirmed:
            self.earlier_call = "unconfirmed"
        elif self.step.idempotent is None and context.tool in context.past.unanswered:
            self.earlier_call = "unanswered"  # An unsafe call looks anyway, with its intent.

    # Making an attempt.

    async def attempt(self, number: int, approach: Approach, guarded: Guarded) -> Returned | Failed:
        if approach.alternative == MODEL:
            await self._word_by_handler()
            return await self.mode.block(self._feedback.hand_over)
        outcome = await guarded(approach)
        self._raw_results = []
        return outcome

    @property
    def has_a_handler(self) -> bool:
        return self.step.errors_are_handled or super().has_a_handler

    async def hand_to_program(self, error: Exception) -> Returned:
        # Only the engine's own message has the mark that keeps the model from repeating a write.
        if self._goes_up(error) and not self.state.unconfirmed:
            return await super().hand_to_program(error)
        if isinstance(error, errors.ErrorMessage):
            self.state.words = self.step.services.redactor.excerpt(error.text)
        await self._word_by_handler()
        return await self.mode.block(self._feedback.as_handled)

    def _goes_up(self, error: Exception) -> bool:
        """Return whether the error's handler is one that it must be raised to."""
        handler = self.context.handler
        if isinstance(error, errors.ErrorMessage | _Refused | NotRun):
            return False
        return handler.words_for is None if handler.takes(error) else super().has_a_handler

    async def _word_by_handler(self) -> None:
        """Let the program's own handler say what the model hears of a raised error."""
        handler, error = self.context.handler, cast(BaseException | None, self._error)
        error = error.__cause__ if isinstance(error, Escalated) else error
        if (
            not isinstance(error, Exception)
            or self.state.ordered
            or handler.words_for is None
            or not handler.takes(error)
        ):
            return
        if not isinstance(error, errors.ErrorMessage | _Refused):
            words = await self.mode.hook(handler.words_for, error)
            text = self.context.reply(words).text
            self.state.words = (
                text if handler.is_fixed else self.step.services.redactor.excerpt(text)
            )

    def _is_handled(self, error: Exception) -> bool:
        """Return whether the program would carry on after this error with no engine."""
        if isinstance(error, NotRun):
            return False
        own = error.__cause__ if isinstance(error, Escalated) and error.__cause__ else error
        handled = isinstance(own, errors.ErrorMessage | _Refused) or self.context.handler.takes(own)
        self.step.errors_are_handled = handled
        return handled

    async def run(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        request, own, as_reply = self._request, fn is self.step.fn, self.context.as_reply
        # Middleware that changed the tool's arguments will change them again.
        args = self._changed(request.tool_call["args"] if own else self._arguments, changes)
        if changes or not own:
            request = request.override(tool_call={**request.tool_call, "args": args})
        if self.call.number:
            runtime = replace(request.runtime, stream_writer=get_stream_writer())
            request = replace(request, runtime=runtime)
        if own:
            return await self._call_tool(request, self._raw_results if self.step.undo else None)
        if isinstance(fn, BaseTool):
            other = request.override(tool=fn, tool_call={**request.tool_call, "name": fn.name})
            return as_reply(await self._call_tool(other, None))
        if isinstance(fn, Runnable):
            return as_reply(await self.mode.run(as_function(fn, self.mode), args, get_config()))
        if (look := self.step.reconcile) is not None and fn is look:
            given = arguments.arguments_for(look, request, args, get_config())
            return await self.mode.run(look, **given)
        return as_reply(await self.mode.run(fn, **args))

    def read_first(self, made: FirstAttempt, start: ToolStart | None) -> FirstAttempt:
        """Read the output or the error of the attempt that the healthy path made."""
        self._note_start(self._request, start)
        if made.error is not None and not isinstance(made.error, ToolInvocationError):
            return made
        try:
            return FirstAttempt(value=self._read(self._request, made.error or made.value))
        except Exception as error:
            return FirstAttempt(error)

    def can_cancel(self, fn: Any) -> bool:
        tool = self._request.tool if fn is self.step.fn else fn
        if not isinstance(tool, BaseTool):
            return tool is None or isinstance(tool, Runnable) or super().can_cancel(tool)
        if hasattr(tool, "coroutine"):
            return tool.coroutine is not None
        return type(tool)._arun is not BaseTool._arun

    async def _call_tool(self, request: ToolCallRequest, raw_results: list[Any] | None) -> Any:
        start = ToolStart() if self._is_wrapped else None
        try:
            output = await self._run_tool(request, start, raw_results)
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
        """Return a tool's output, or raise the error that it reports as a message."""
        redactor, args = self.step.services.redactor.excerpt, request.tool_call["args"]
        if isinstance(output, ToolInvocationError):
            if not arguments.schema_complaint(request.tool, args):
                # ToolNode blames the arguments also for an error from a tool that has begun.
                raise output.source from None
            raise _refused(output.message, "VALIDATION_FAILED") from output
        if not isinstance(output, ToolMessage):
            # A Command's error is the tool's own way of handling it, with updates to keep.
            return each_reply(output, lambda reply: redacted(reply, redactor))
        if output.status != "error" or mark_of(output):
            return output
        if request.tool is None and UNKNOWN_TOOL_MESSAGE in output.text:
            raise _refused(output.text, "METHOD_NOT_ALLOWED")
        if not self._started:  # As for a call that a person rejects.
            return output
        if arguments.schema_complaint(request.tool, args):
            raise _refused(output.text, "VALIDATION_FAILED")
        self.context.returned = masked(output, redactor)
        raise errors.ErrorMessage(output.text)

    # Describing a failure.

    def failure_in(self, value: Any) -> Failed | None:
        return results.failure_in(self.context, value, self._arguments)

    async def explain(self, error: Exception, read: ReadError) -> Failed:
        failed, state = await read(error), self.state
        said, words = failed.diagnosis, errors.text_for_model(error, failed.diagnosis)
        seen, idempotent = self.context.observed, self.step.idempotent
        may_tell = self._may_tell_after_write(said, is_an_answer=words is not None)
        may_tell &= failed.inner is None  # A step's question goes to a person, who may retry.
        in_doubt = not may_repeat(seen, idempotent, said)
        state.feedback = self._is_feedback(error, said, in_doubt=in_doubt and not may_tell)
        # With no retry to hope for, even a passing fault in the tool's own words is an answer.
        state.feedback |= may_tell and said.category is Category.TRANSIENT
        state.wrote = may_tell and self._feedback.can_mend(said)
        inner_calls = [effect for effect in self.call.effects if not effect.observed]
        acted = in_doubt and not (state.feedback or state.wrote)
        acted = acted or not may_repeat(inner_calls, idempotent)
        state.words = (
            self.step.services.redactor.excerpt(words) if state.feedback and words else None
        )
        state.loop = None
        self._error, handled = error, self._is_handled(error)
        is_in_doubt = acted and (idempotent is False or not may_repeat(inner_calls, idempotent))
        remedies = replace(
            self.remedies(said, acted),
            reason=failed.remedies.reason,
            handled=handled and not is_in_doubt and not self.context.is_a_long_loop,
        )
        if self._goes_up(error) and self.step.policy.pause != "always":
            own = [name for name in remedies.alternatives or () if name != MODEL]
            remedies = replace(remedies, alternatives=own)
        failed = replace(failed, may_have_acted=acted, in_doubt=is_in_doubt, remedies=remedies)
        writes = barring(seen, idempotent, said)
        crashed = words is None and not all(each.is_failed_command for each in writes)
        if (acted and (is_in_doubt or not handled)) or (
            (state.wrote or acted) and (crashed or is_left_unanswered(writes))
        ):
            self.context.note_unconfirmed(self._arguments)
        is_an_answer = words is not None and said.category in (Category.UNKNOWN, Category.PERMANENT)
        if acted and is_an_answer and (self._wrote(said) or not needs_an_operator(said)):
            # The model could have had this answer, so the question is about the effect.
            doubt = self.step.services.diagnose(outcome_unknown(said.summary))
            return replace(failed, diagnosis=doubt, reached_dependency=False)
        return failed

    def _may_tell_after_write(self, said: Diagnosis, *, is_an_answer: bool) -> bool:
        """Return whether only a write bars this unmarked tool, whose error may reach the model."""
        if self.step.idempotent is not None:
            return False
        if is_an_answer:
            return not may_repeat(self.context.observed, None, said)
        if said.category is Category.TRANSIENT:
            return False
        return may_repeat((), None, said) and not may_repeat(self.context.observed, None, said)

    def _is_feedback(self, error: Exception, said: Diagnosis, *, in_doubt: bool) -> bool:
        """Return whether the error is the tool's answer. One that declines has not half acted."""
        step, unsafe = self.step, self.step.idempotent is False
        if in_doubt and not unsafe:
            return False
        if errors.text_for_model(error, said) is not None:
            return errors.is_refusal(error, said, unsafe=unsafe) and not self._wrote(said)
        to_model = step.policy.errors_to_model and not self.context.ends_the_turn
        if said.category is Category.PERMANENT and origin_of(said.rule) is Origin.READER:
            # That no retry will help is no reason to ask about what the model would have got.
            said = step.services.diagnose(error)
            if said.category is Category.LOGIC:
                return not self.context.ends_the_turn
        if not (to_model and errors.is_vague(said, in_doubt=in_doubt)):
            return False
        if not in_doubt:
            return True
        sent_nothing = (
            step.watched and step.services.watch() and not barring(self.context.observed, False)
        )
        return sent_nothing and errors.is_raised_on_purpose(error, self._request.tool)

    def _wrote(self, said: Diagnosis) -> bool:
        """Return whether an unsafe tool sent a write. An MCP tool's only brings its answer."""
        unsafe = self.step.idempotent is False and not errors.is_mcp(self._request.tool)
        return unsafe and bool(barring(self.context.observed, False, said))

    def remedies(self, said: Diagnosis, acted: bool) -> Remedies:
        """Return what the latest failure allows."""
        state, policy = self.state, self.step.policy
        for_the_model = state.feedback and not acted
        # Feedback is no proof that an unsafe tool did nothing, so it is not run again.
        unproved = for_the_model and self.step.idempotent is False and said.effect != Effect.NONE
        may_run_again = not (unproved or state.wrote)
        final = said.category is Category.UNKNOWN or (
            said.category is Category.PERMANENT and not policy.alternatives_on_permanent
        )
        own = self.untried if may_run_again and not (for_the_model and final) else []
        alternatives = [*own, MODEL] if self._feedback.can_mend(said) else own
        return Remedies(
            alternatives=alternatives, fixable=may_run_again, for_the_model=for_the_model
        )

    async def join(self, failed: Failed) -> list[Row]:
        ends_here = self.step.puts_up_with(failed.error)
        asks = failed.may_have_acted or failed.inner
        mendable = not (ends_here or asks) and self._feedback.can_mend(failed.diagnosis)
        joins = self.state.loop if failed.returned else mendable
        return await self.mode.block(self._feedback.join) if joins else []

    async def is_repeat(self, alternative: str) -> bool:
        if (state := self.state).returned:
            return bool(state.loop and Repetition(**state.loop).must_ask and not state.answered_by)
        return alternative == MODEL and await self.mode.block(self._feedback.is_one_too_many)

    def identity(self) -> list[str]:
        """Match the arguments as the model gives them, and as the tool gets them."""
        tool = self.context.tool + (self.state.alternative or "")
        given = self._changed(self.context.arguments, self.state.changes)
        return sorted({arguments.digest(tool, args) for args in (given, self._arguments)})

    # Asking a person.

    def menu(self, alternative: str | None) -> Menu:
        fields, remembered = {"unsafe": True} if self.state.wrote else {}, self._feedback.may_recall
        if self.context.ends_the_turn:
            skip = "Skip this call; the turn ends with its error as the last message"
            return Menu(usual_options(self.step, alternative, skip=skip), fields, None, remembered)
        first = f"Try the alternative: {alternative}" if alternative else "Hand it to the model"
        label = f"{first} (a note guides the model; a value changes the arguments and runs it)"
        skip = "Skip this call; the model is told, and continues"
        _, *rest = usual_options(self.step, alternative, skip=skip)
        return Menu((Option("A", "alternative", label, "object"), *rest), fields, MODEL, remembered)

    @property
    def editable(self) -> dict[str, Any]:
        return dict(self.step.services.redactor.data(self._arguments))

    def vet(self, answer: Answer) -> None:
        if answer.choice != "alternative" or not answer.value:
            return
        tool, args = self._request.tool, self._arguments
        why = arguments.unknown_name_complaint(tool, answer.value.keys() - args.keys())
        if why := why or arguments.schema_complaint(tool, self._changed(args, answer.value)):
            raise InvalidAnswer(f"The value does not fit the tool '{self.context.tool}': {why}.")

    async def result(self, answer: Answer) -> Any:
        if answer.choice != "skip":
            return self.context.as_reply(answer.value)
        if self.state.loop:  # The call itself has worked.
            return self._feedback.of_a_loop().value
        on_skip = self.step.on_skip
        return self._feedback.skipped(None if on_skip is None else self.context.as_reply(on_skip))

    def for_undo(self, returned: Returned) -> tuple[Any, Any] | str | None:
        if not self._started:
            return None
        output = returned.signal.args[0] if returned.signal else returned.value
        tool, id = self._request.tool, self.context.id
        return results.for_undo(self.step, tool, self._arguments, output, id, self._raw_results)

    @property
    def _arguments(self) -> dict[str, Any]:
        """Return the arguments that the tool last received, or else those that it would."""
        if self.state.received is not None:
            return self.state.received
        return self._changed(self.context.arguments, self.state.changes)

    def _changed(self, args: dict[str, Any], changes: Mapping[str, Any] | None) -> dict[str, Any]:
        redact = self.step.services.redactor.data
        return arguments.edited(self._request.tool, args, changes, redact) if changes else args


class _Refused(Failure):
    """LangGraph has refused the call's name or arguments, which it tells the model by itself."""


def _refused(text: str, code: str) -> Failure:
    return _Refused(text, category=Category.LOGIC, code=code, effect=Effect.NONE)
