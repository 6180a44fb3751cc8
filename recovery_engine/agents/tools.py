"""Guard tool calls one by one. The middleware and the tool node both come through here."""

import asyncio
import difflib
from collections.abc import Collection, Mapping, Sequence
from itertools import product
from time import perf_counter
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.prebuilt.tool_node import ToolCallRequest

from recovery_engine.agents.handovers import close, end_turn
from recovery_engine.agents.internals import (
    ROOT_CHANNEL,
    as_reviewed,
    past_review,
    runs_the_tool,
    tool_config,
)
from recovery_engine.agents.stopping import close_calls
from recovery_engine.agents.tool_call import GuardedToolCall
from recovery_engine.agents.undo import UndoBeneath
from recovery_engine.agents.unsafe import looking_out, needs_a_lookout, says_it_writes, unsafe_above
from recovery_engine.core.attempt import Failed, Returned
from recovery_engine.core.frame import Frame, running
from recovery_engine.core.modes import Mode
from recovery_engine.core.options import Options, check_options, idempotent_in
from recovery_engine.core.step import Step
from recovery_engine.graph import recovery_graph
from recovery_engine.graph.internals import Task
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.task_call import starts_afresh
from recovery_engine.kinds.conversation.repetition import WORTH_TIMING, RepetitionDetector
from recovery_engine.kinds.conversation.replies import (
    each_reply,
    error_in,
    replies_in,
    with_arguments,
)
from recovery_engine.kinds.conversation.transcript import Transcripts, mark_of, messages_in
from recovery_engine.kinds.model.listener import ToolStart, with_handler
from recovery_engine.kinds.tool.errors import is_mcp, mcp_is_in_use
from recovery_engine.kinds.tool.siblings import key_of, siblings_of
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.vocabulary import Result

_MAX_NAME = 100


class Tools:
    """A step, and so a circuit, for each tool."""

    def __init__(
        self,
        services: GraphServices,
        options: Mapping[str, Options],
        defaults: Options,
        *,
        messages_key: str = "messages",
        sees_turn_end: bool = False,
    ) -> None:
        self.services, self.messages_key = services, messages_key
        self._options, self._defaults, self.sees_turn_end = options, defaults, sees_turn_end
        self._steps = {(name, False): self._new_step(name, own) for name, own in options.items()}
        """By the tool's name, and by whether something other than its options makes it unsafe."""
        self._any_unsafe = any(idempotent_in(own) is False for own in (defaults, *options.values()))
        self.loops, self._transcripts = RepetitionDetector(self._loop_limit), Transcripts()
        self._any_undo = any(own.get("undo") for own in (defaults, *options.values()))
        if self._any_undo:
            services.offers_undo(self)

    def step_with_undo(self, tool: str | None) -> Step | None:
        own = self._options.get(tool or "", {})
        if tool is None or not own.get("undo", self._defaults.get("undo")):
            return None
        known = self._steps.get((tool, False))
        return known or self._steps.setdefault((tool, False), self._new_step(tool, own))

    async def call(self, request: ToolCallRequest, handler: Any, mode: Mode) -> Any:
        """See one call through. A healthy one is only run and counted."""
        messages, given = messages_in(request.state, self.messages_key), request.tool_call
        asking, past = self._transcripts.before_tool_call(messages)
        alone = asking is not None and asking.tool_calls == [given]
        task = Task({**request.runtime.config}, key_of(given, asking))
        if (start := None if runs_the_tool(handler) else ToolStart()) is not None:
            request = as_reviewed(request)
        step = self._step_for(request)
        frame = enter(step, task, self.services)
        siblings = None if alone else siblings_of(request.tool_call, asking, task.superstep)

        def new_call() -> GuardedToolCall:
            if (beside := siblings) is None:
                (beside := siblings_of(request.tool_call, asking, task.superstep)).enter()
            known: dict[str, Any] = {"messages": messages, "past": past, "siblings": beside}
            return GuardedToolCall(step, frame, mode, request, handler=handler, guard=self, **known)

        if siblings is not None and not siblings.enter():
            raise GraphInterrupt(())
        plain = step.simple and step.dependency.calm and starts_afresh(task)
        if not plain or past.marked or given["name"] in past.unanswered:
            return await self._see_through(new_call())
        token = running.set(frame)
        try:
            output = await self.run(request, handler, mode, task, task.config, start)
        except Exception as error:
            output = error
        except (asyncio.CancelledError, KeyboardInterrupt):
            if siblings is not None:
                siblings.leave(None)
            if frame.doubt:
                await new_call().cut_off()
            raise
        finally:
            running.reset(token)
        may_loop = past.has_seen([given] if siblings is None else siblings.calls)
        healthy = not may_loop and _is_healthy(output, step)
        if not (healthy and (siblings is None or siblings.leave_with(task.call_id, output))):
            return await self._see_through(new_call(), output, start)
        step.dependency.successes += 1
        self.services.tallies[frame.name].calls += 1
        return output

    async def _see_through(self, call: GuardedToolCall, *made: Any) -> Any:
        """`made` holds the arguments for `call.made`, if the first attempt has been made.

        After a stop, the last call still running raises `Stopped`.
        """
        siblings, messages = call.siblings, call.messages
        if call.turn.stopped is not None:
            siblings.leave(None)
            raise Stopped(call.turn.stopped)
        output, error = None, None
        try:
            output = await _recover(call, call.made(*made) if made else None)
            siblings.finished[call.site.call_id] = output
        except Exception as raised:
            error = raised
            siblings.failed |= not isinstance(error, GraphBubbleUp)
        finally:
            stopped, last = siblings.leave(str(error) if isinstance(error, Stopped) else None)
        if stopped is not None and last:
            channel = ROOT_CHANNEL if isinstance(call.input.state, list) else self.messages_key
            await close_calls(call, messages, channel)
            raise Stopped(stopped)
        if stopped is not None:
            # An error would cancel the running siblings. This ends the task and saves nothing.
            raise GraphInterrupt(())
        if last and siblings.failed and not call.site.can_pause:
            outputs = list(siblings.finished.values())
            await end_turn(call, [*messages, *replies_in(outputs, self.messages_key)])
        if error is not None:
            if call.mode.is_async and not isinstance(error, GraphBubbleUp):
                # LangGraph cancels the other tasks at an error, perhaps in mid-payment.
                await siblings.idle()
            raise error
        return output

    async def run(
        self,
        request: ToolCallRequest,
        handler: Any,
        mode: Mode,
        task: Task,
        config: RunnableConfig,
        start: ToolStart | None,
    ) -> Any:
        """Run a tool once, under `config`."""
        services, started, on_the_clock = self.services, perf_counter(), self.services.clock.now()
        if start is not None:
            request, config = past_review(request), with_handler(config, start)
        # A graph that the tool runs would save its raw error in the thread.
        if task.checkpointer is not None:
            config = task.redacting_errors(config, self._summary)
        # A sub-agent may have MCP tools that this agent lacks, and that say they are unsafe.
        looks = self._any_unsafe or (mcp_is_in_use() and not is_mcp(request.tool))
        is_unsafe = self._is_unsafe if looks else None
        undo = UndoBeneath(services, task, self.step_with_undo) if self._any_undo else None
        if config is task.config and not needs_a_lookout(is_unsafe, undo):
            output = await mode.run(handler, request)
        else:
            lookout = looking_out(services, is_unsafe, undo, config, watch=self._any_unsafe)
            with tool_config(request, config), lookout:
                output = await mode.run(handler, request)
        took = max(perf_counter() - started, services.clock.now() - on_the_clock)
        if took >= WORTH_TIMING:
            self.loops.timed(task.thread_id, str(request.tool_call["id"]), took)
        return output

    def _summary(self, error: object) -> str:
        return self.services.diagnose(error).summary

    def _step_for(self, request: ToolCallRequest) -> Step:
        name, metadata = request.tool_call["name"], getattr(request.tool, "metadata", None)
        unsafe = bool(metadata) and says_it_writes(metadata)
        unsafe = (unsafe or unsafe_above(name, metadata)) and self._said(name) is None
        if (step := self._steps.get((name, unsafe))) is None:
            own: Options = {**self._options.get(name, {})}
            own |= {"idempotent": False} if unsafe else {}
            step = self._new_step(self.services.redactor(name)[:_MAX_NAME].strip() or "tool", own)
            self._refuse_a_slip(request.runtime.tools)
            self._any_unsafe |= any(says_it_writes(tool.metadata) for tool in request.runtime.tools)
            # A model can invent any number of names.
            step = step if request.tool is None else self._steps.setdefault((name, unsafe), step)
        return step

    def _refuse_a_slip(self, tools: Sequence[BaseTool]) -> None:
        """Options may be for a sub-agent's tool, so only a name very like one here is suspect."""
        known = {tool.name for tool in tools}
        for given, name in product(self._options.keys() - known, known - self._options.keys()):
            if _is_a_slip(given.lower(), name.lower()):
                raise ValueError(
                    f"Options were given for '{given}', but this agent has no tool of that name. "
                    f"Did you mean '{name}'? If not, add '{name}': {{}} to the options."
                )

    def _said(self, name: str) -> bool | None:
        """The tool's `idempotent`, as the user gave it."""
        options: Options = {**self._defaults, **self._options.get(name, {})}
        return idempotent_in(options)

    def _loop_limit(self, name: str) -> int | None:
        policy = self._options.get(name, {}).get("policy") or self._defaults.get("policy")
        return (policy or self.services.policy).loop_limit

    def _is_unsafe(self, name: str, metadata: Mapping[str, Any] | None) -> bool:
        return says_it_writes(metadata) if (said := self._said(name)) is None else not said

    def _new_step(self, name: str, own: Options) -> Step:
        options: Options = {**self._defaults, **own}
        options["name"] = own.get("name") or name
        if callable(check := options.get("check")):
            options["check"] = lambda got: check(
                got.content if isinstance(got, ToolMessage) else got
            )
        return Step(self.services, self.call, options)


def _is_a_slip(given: str, name: str) -> bool:
    return sorted(given) == sorted(name) or difflib.SequenceMatcher(None, given, name).ratio() > 0.8


def _is_healthy(output: Any, step: Step) -> bool:
    if not isinstance(output, ToolMessage) or output.status == "error":
        return False
    return not step.errors_in_results or error_in(output) is None


async def _recover(call: GuardedToolCall, first: Returned | Failed | None = None) -> Any:
    output = await recovery_graph.recover(call, first)
    if call.turn.handovers and not mark_of(output) and getattr(output, "status", "") != "error":
        mended = [
            handover
            for id, handover in call.turn.handovers.items()
            if handover.tool == call.tool and id != call.state.incident.get("id")
        ]
        await close(call, mended, Result.RECOVERED)
    if call.state.changes:
        return each_reply(
            output, lambda r: with_arguments(r, call.editable) if r.tool_call_id == call.id else r
        )
    return output


def enter(step: Step, task: Task, services: GraphServices) -> Frame:
    """The frame for a tool call or a model call."""
    frame = Frame(step.name, running.get(), step.idempotent)
    frame.site = task
    if task.can_pause:
        services.moved_on.saw(task)
    return frame


def options_by_name(given: object, parameter: str) -> dict[str, Options]:
    """Check a mapping such as `{"pay": {"idempotent": False}}`."""
    if given is None:
        return {}
    if not isinstance(given, Mapping) or not all(
        isinstance(name, str) and isinstance(own, Mapping) for name, own in given.items()
    ):
        raise TypeError(
            f"{parameter} must map names to options, as in {{'pay': {{'idempotent': False}}}}, "
            f"not {given!r:.60}."
        )
    for own in given.values():
        check_options(own)
    return dict(given)


def check_defaults(defaults: Options) -> None:
    check_options(defaults)
    if defaults.get("name") is not None:
        raise TypeError("Option 'name' names one step. Give it among that tool's or node's own.")


def no_such(kind: str, name: str, known: Collection[str]) -> str:
    """The message for options that name something which is not there."""
    near = difflib.get_close_matches(name, known, n=1)
    advice = f"Did you mean '{near[0]}'?" if near else f"There are: {', '.join(known) or 'none'}."
    return f"Options were given for '{name}', but there is no {kind} of that name. {advice}"
