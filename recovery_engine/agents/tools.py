"""Guard tool calls one by one. The middleware and the tool node both come through here."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from itertools import product
from time import perf_counter
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool
from langgraph.config import get_config
from langgraph.errors import GraphBubbleUp, GraphInterrupt
from langgraph.prebuilt.tool_node import ToolCallRequest

from recovery_engine.agents.handovers import attempts_after, close, end_loops, end_turn
from recovery_engine.agents.internals import (
    as_reviewed,
    middleware_in,
    past_review,
    running_node,
    runs_the_tool,
    tool_config,
)
from recovery_engine.agents.stacking import tool_handler_outside
from recovery_engine.agents.stopping import close_calls
from recovery_engine.agents.sub_agents import (
    must_watch,
    says_it_writes,
    unsafe_above,
    watching_sub_agents,
)
from recovery_engine.agents.undo import SubAgentUndo, keeping_results
from recovery_engine.core.call import Call, running
from recovery_engine.core.guard import run_async
from recovery_engine.core.modes import Mode
from recovery_engine.core.options import Options, check_options, idempotent_in
from recovery_engine.core.results import FirstAttempt
from recovery_engine.core.step import Step
from recovery_engine.graph.host import starts_afresh
from recovery_engine.graph.internals import Task
from recovery_engine.graph.internals.channels import ROOT_CHANNEL
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.undo.host import UndoableHost
from recovery_engine.kinds.conversation.repetition import WORTH_TIMING, RepetitionDetector
from recovery_engine.kinds.conversation.replies import (
    each_reply,
    error_in,
    not_run,
    replies_in,
    with_arguments,
)
from recovery_engine.kinds.conversation.transcript import Transcripts, mark_of, messages_in
from recovery_engine.kinds.model.listener import ToolStart, with_handler
from recovery_engine.kinds.tool.arguments import digest
from recovery_engine.kinds.tool.context import ToolContext, ToolHandler
from recovery_engine.kinds.tool.errors import is_mcp, mcp_is_in_use
from recovery_engine.kinds.tool.kind import ToolKind
from recovery_engine.kinds.tool.siblings import key_of, siblings_of
from recovery_engine.observe import mcp
from recovery_engine.protocol.effects import is_left_unanswered
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.vocabulary import Result

_MAX_NAME = 100
_TWICE = (
    "the same call stands earlier in this reply, and is made only once. If you meant it twice, "
    "make it again now"
)


class Tools:
    """Guards the calls of a set of tools. Each tool has a step, and so a circuit, of its own."""

    def __init__(
        self,
        services: GraphServices,
        options: Mapping[str, Options],
        defaults: Options,
        *,
        messages_key: str = "messages",
        in_agent: bool = False,
        handler: ToolHandler | None = None,
    ) -> None:
        services.follow_runs()
        self.services, self.messages_key = services, messages_key
        self._handler = handler or ToolHandler()
        self._options, self._defaults, self._in_agent = options, defaults, in_agent
        self._steps = {(name, False): self._new_step(name, own) for name, own in options.items()}
        """By the tool's name, and by whether something other than its options makes it unsafe."""
        self._any_unsafe = any(idempotent_in(own) is False for own in (defaults, *options.values()))
        self._repetitions, self._transcripts = RepetitionDetector(self._loop_limit), Transcripts()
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
        task.purpose = partial(digest, given["name"], given["args"])
        if (start := None if runs_the_tool(handler) else ToolStart()) is not None:
            request = as_reviewed(request)
        step = self._step_for(request)
        call = enter(step, task, self.services)
        siblings = None if alone else siblings_of(request.tool_call, asking, task.superstep)
        if siblings is not None and not siblings.enter():
            raise GraphInterrupt(())

        def is_healthy(output: Any) -> bool:
            may_loop = past.has_seen([given] if siblings is None else siblings.calls)
            if may_loop or not _is_plain_success(output, step) or is_left_unanswered(call.effects):
                return False
            return siblings is None or siblings.leave_with(task.call_id, output)

        made = None
        ready = step.take_on(call, (), request.tool_call["args"], request.state)
        ready = ready and starts_afresh(task) and not self.services.must_look_first(task)
        if ready and not past.marked and given["name"] not in past.unanswered:
            args = request, handler, mode, task, task.config, start
            made = await run_async(
                step, step.tallies[call.name], call, self._run, args, {}, is_healthy
            )
            if type(made) is not FirstAttempt:
                return made
        if siblings is None:
            (siblings := siblings_of(request.tool_call, asking, task.superstep)).enter()
        context = ToolContext(
            step=step,
            call=call,
            request=request,
            key=task.call_id,
            thread_id=task.thread_id,
            messages=messages,
            messages_key=self.messages_key,
            past=past,
            siblings=siblings,
            repetitions=self._repetitions,
            in_agent=self._in_agent,
            handler=self._handler_of(request, handler, task),
            state_channels=lambda: task.channels.by_key,
            attempts_after=partial(attempts_after, self.services),
        )
        run = partial(self._run_in_recovery, handler, mode, task)
        kind = ToolKind(context, mode, run, is_wrapped=start is not None)
        return await _see_through(kind, made and kind.read_first(made, start))

    def _handler_of(self, request: ToolCallRequest, inner: Any, task: Task) -> ToolHandler:
        if not self._in_agent:
            return self._handler
        return tool_handler_outside(middleware_in(running_node(task)), inner, request.tool_call)

    async def _run_in_recovery(
        self,
        handler: Any,
        mode: Mode,
        task: Task,
        request: ToolCallRequest,
        start: ToolStart | None,
        raw_results: list[Any] | None,
    ) -> Any:
        if raw_results is not None:
            request = keeping_results(request, raw_results, task)
        return await self._run(request, handler, mode, task, get_config(), start)

    async def _run(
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
            config = task.redacting_errors(config, services.summary)
        # A sub-agent may have MCP tools that this agent lacks, and that say they are unsafe.
        looks = self._any_unsafe or (mcp_is_in_use() and not is_mcp(request.tool))
        is_unsafe = self._is_unsafe if looks else None
        undo = SubAgentUndo(services, task, self.step_with_undo) if self._any_undo else None
        if config is task.config and not must_watch(is_unsafe, undo):
            output = await mode.run(handler, request)
        else:
            with (
                tool_config(request, config),
                watching_sub_agents(services, is_unsafe, undo, config),
            ):
                output = await mode.run(handler, request)
        took = max(perf_counter() - started, services.clock.now() - on_the_clock)
        if took >= WORTH_TIMING:
            self._repetitions.timed(task.thread_id, str(request.tool_call["id"]), took)
        return output

    def _step_for(self, request: ToolCallRequest) -> Step:
        name, metadata = request.tool_call["name"], getattr(request.tool, "metadata", None)
        unsafe = bool(metadata) and says_it_writes(metadata)
        unsafe = (unsafe or unsafe_above(name, metadata)) and self._said(name) is None
        if (step := self._steps.get((name, unsafe))) is None:
            own: Options = {**self._options.get(name, {})}
            own |= {"idempotent": False} if unsafe else {}
            step = self._new_step(self.services.redactor(name)[:_MAX_NAME].strip() or "tool", own)
            if is_mcp(request.tool):
                mcp.learn(name, metadata)  # Its tools may have been listed before any was watched.
            self._refuse_a_slip(request.runtime.tools)
            self._any_unsafe |= any(says_it_writes(tool.metadata) for tool in request.runtime.tools)
            # A model can invent any number of names.
            step = step if request.tool is None else self._steps.setdefault((name, unsafe), step)
        return step

    def _refuse_a_slip(self, tools: Sequence[BaseTool]) -> None:
        """Raise for a misspelt tool's name. Any other unknown name may be a sub-agent's tool."""
        known = {tool.name for tool in tools}
        for given, name in product(self._options.keys() - known, known - self._options.keys()):
            if _is_a_slip(given.lower(), name.lower()):
                raise ValueError(
                    f"Options were given for '{given}', but this agent has no tool of that name. "
                    f"Did you mean '{name}'? If not, add '{name}': {{}} to the options."
                )

    def _said(self, name: str) -> bool | None:
        """Return the tool's `idempotent`, as the user gave it."""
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


def _is_plain_success(output: Any, step: Step) -> bool:
    if not isinstance(output, ToolMessage) or output.status == "error":
        return False
    return not step.errors_in_results or error_in(output) is None


async def _see_through(kind: ToolKind, made: FirstAttempt | None) -> Any:
    """Recover a call beside its siblings. After a stop, the last one running raises `Stopped`."""
    context = kind.context
    siblings, messages, key = context.siblings, context.messages, context.messages_key
    if context.turn.stopped is not None:
        siblings.leave(None)
        raise Stopped(context.turn.stopped)
    registered = any(tool.name == context.tool for tool in context.request.runtime.tools)
    host = UndoableHost(kind, context.tool if registered else "", lambda: siblings.stopped)
    host.tool, output, error = context.tool, None, None
    try:
        output = siblings.finished[context.key] = await _recover(host, kind, made)
    except Exception as raised:
        error = raised
        siblings.failed |= not isinstance(error, GraphBubbleUp)
    finally:
        stopped, last = siblings.leave(str(error) if isinstance(error, Stopped) else None)
    if stopped is not None and last:
        channel = ROOT_CHANNEL if isinstance(context.request.state, list) else key
        await close_calls(host, siblings, messages, channel)
        raise Stopped(stopped)
    if stopped is not None:
        # An error would cancel the running siblings. This ends the task and saves nothing.
        raise GraphInterrupt(())
    if last and siblings.failed and not host.call.can_pause:
        await end_turn(host, [*messages, *replies_in(list(siblings.finished.values()), key)])
    if error is not None:
        if host.mode.is_async and not isinstance(error, GraphBubbleUp):
            # LangGraph cancels the other tasks at an error, perhaps in mid-payment.
            await siblings.idle()
        raise error
    return output


async def _recover(host: UndoableHost, kind: ToolKind, made: FirstAttempt | None) -> Any:
    """Recover a call. If it works, end the tool's incidents that were left to the model."""
    context = kind.context
    if context.step.idempotent is False and context.repeats_a_sibling:
        return not_run(context.request.tool_call, _TWICE)
    if context.turn.faults and not context.past.has_seen(context.siblings.calls):
        await end_loops(host, context.turn)
    output = await host.recover(made)
    if context.turn.handovers and not mark_of(output) and getattr(output, "status", "") != "error":
        mended = [
            handover
            for id, handover in context.turn.handovers.items()
            if handover.tool == context.tool and id != kind.state.incident.get("id")
        ]
        await close(host, mended, Result.RECOVERED)
    if not kind.state.changes:
        return output
    return each_reply(
        output, lambda r: with_arguments(r, kind.editable) if r.tool_call_id == context.id else r
    )


def enter(step: Step, task: Task, services: GraphServices) -> Call:
    """Return a new call of a tool or a model."""
    call = Call(step.name, step.traits, running.get())
    call.site = task
    if task.can_pause:
        services.moved_on.saw(task)
    return call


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
    """Return the message for options that name something which is not there."""
    near = difflib.get_close_matches(name, known, n=1)
    advice = f"Did you mean '{near[0]}'?" if near else f"There are: {', '.join(known) or 'none'}."
    return f"Options were given for '{name}', but there is no {kind} of that name. {advice}"
