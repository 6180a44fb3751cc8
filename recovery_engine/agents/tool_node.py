"""`engine.tool_node`: a ToolNode whose calls recover one by one, though they share one task."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from langchain_core.tools import BaseTool
from langgraph.errors import GraphBubbleUp, GraphInterrupt, ParentCommand
from langgraph.prebuilt import ToolNode
from langgraph.prebuilt.tool_node import ToolCallRequest

from recovery_engine.agents import internals
from recovery_engine.agents.fallbacks import past_pauses
from recovery_engine.agents.tools import Tools, no_such, options_by_name
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.core.options import Options, check_options
from recovery_engine.graph.internals import Task
from recovery_engine.graph.internals.scopes import own_config
from recovery_engine.graph.new_turns import answer_dropped_calls
from recovery_engine.graph.node import GUARD
from recovery_engine.graph.records import Records
from recovery_engine.graph.services import GraphServices
from recovery_engine.kinds.conversation.replies import not_run, replies_to_unread_calls
from recovery_engine.kinds.conversation.transcript import latest_reply_at, messages_in
from recovery_engine.kinds.model.verdicts import reason_not_to_run
from recovery_engine.kinds.tool.context import ToolHandler
from recovery_engine.kinds.tool.siblings import Siblings, key_of, siblings_of
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import short_id


@dataclass(frozen=True, slots=True)
class _Held:
    """What a call raised, kept until its siblings have ended too."""

    error: Exception


def tool_node(
    services: GraphServices, tools: Any, per_tool: object, messages_key: str, options: Options
) -> ToolNode:
    check_options(options)
    if hasattr(tools, GUARD):
        raise ValueError("This ToolNode is guarded already. Pass its tools to give other options.")
    if not isinstance(tools, ToolNode):
        if isinstance(tools, BaseTool | str) or not isinstance(tools, Iterable):
            raise TypeError(f"tool_node needs a list of tools or a ToolNode, not {tools!r:.60}.")
        name = options.get("name") or "tools"
        tools = ToolNode(list(tools), name=name, messages_key=messages_key)
    return guard_tool_node(services, tools, options_by_name(per_tool, "per_tool"), options)


def guard_tool_node(
    services: GraphServices,
    node: ToolNode,
    options: Mapping[str, Options],
    defaults: Options,
    around: ToolHandler | None = None,
) -> ToolNode:
    """Return a guarded copy of `node`. Wrappers that it has run inside each attempt.

    `around` is what handles an error that leaves the node.
    """
    if unknown := [name for name in options if name not in node.tools_by_name]:
        raise ValueError(no_such("tool", unknown[0], node.tools_by_name))
    answer_dropped_calls()
    handler, key = internals.error_handler_of(node) or around, internals.messages_key(node)
    tools = Tools(services, options, defaults, messages_key=key, handler=handler)
    own, own_async = internals.wrappers_of(node)
    # A spoilt call's arguments must reach no alternative or look-up either, so it gets no options.
    bare = Tools(services, {}, {"policy": defaults.get("policy")}, messages_key=tools.messages_key)
    calls = _ToolCalls(tools, bare)

    def wrap(request: ToolCallRequest, execute: Any) -> Any:
        handler = (lambda request: own(request, execute)) if own else execute
        return complete(calls.hold(request, handler, Sync(services.clock)))

    async def awrap(request: ToolCallRequest, execute: Any) -> Any:
        mode = Async(services.clock)

        async def wrapped(request: ToolCallRequest) -> Any:
            if own_async:
                return await own_async(request, execute)
            return await mode.hook(own, request, lambda request: mode.settle(execute(request)))

        return await calls.hold(request, wrapped if own or own_async else execute, mode)

    def with_fallbacks(*args: Any, **kwargs: Any) -> Any:
        again = partial(guard_tool_node, services, node, options, defaults)
        return past_pauses(node.with_fallbacks(*args, **kwargs), again)

    guarded = internals.rewired(node, wrap, awrap, _raise_held)
    vars(guarded)["with_fallbacks"] = with_fallbacks
    setattr(guarded, GUARD, tools)
    return guarded


class _ToolCalls:
    def __init__(self, tools: Tools, bare: Tools) -> None:
        self._tools, self._bare = tools, bare

    async def hold(self, request: ToolCallRequest, handler: Any, mode: Mode) -> Any:
        messages = messages_in(request.state, self._tools.messages_key)
        reply = messages[at] if (at := latest_reply_at(messages)) >= 0 else None
        task = Task({**request.runtime.config}, key_of(request.tool_call, reply))
        if "checkpoint_map" not in task.conf:
            raise TypeError("A guarded tool node runs only in a graph. Add it with add_node.")
        siblings = siblings_of(request.tool_call, reply, task.superstep)
        once = partial(self._call_once, request=request, mode=mode, task=task, siblings=siblings)
        try:
            if (
                reply is None
                or not siblings.complete
                or (failure := reason_not_to_run(reply)) is None
            ):
                return await once(self._tools, handler)
            if request.tool_call["id"] != reply.tool_calls[-1]["id"]:
                # One reply is one failure, however many calls it makes. The last call has it.
                return not_run(request.tool_call, "another call in the same reply was spoilt")
            output = await once(self._bare, _raising(failure))
            return [output, *replies_to_unread_calls(reply, messages)]
        except Exception as error:
            return _Held(error)

    async def _call_once(
        self,
        tools: Tools,
        handler: Any,
        request: ToolCallRequest,
        mode: Mode,
        task: Task,
        siblings: Siblings,
    ) -> Any:
        """Make a call unless it has finished before, since a resume runs the whole node again."""
        if not task.can_pause or siblings.alone:
            return await tools.call(request, handler, mode)
        records, id = Records.of_step(task, mode), task.call_id
        answers: list[Any] = []
        if task.resuming:
            kept = await records.read()
            if id in kept["output"]:
                return kept["output"][id]["output"]
            answers += kept["answers"].get(id, {}).get("answers", ())
        config = own_config(task, f"{task.namespace}-{short_id(id, 8)}", answers)
        try:
            with internals.tool_config(request, config):
                output = await tools.call(request, handler, mode)
        except ParentCommand as jump:
            if jump.args[0].graph != Task(config).namespace:
                raise
            output = replace(jump.args[0], graph=None)
        except GraphInterrupt:
            if answers:
                await records.keep("answers", id, {"answers": answers})
            raise
        if not siblings.all_finished:
            await records.keep("output", id, {"output": output})
        return output


def _raising(failure: Exception) -> Any:
    def refuse(request: ToolCallRequest) -> None:
        raise failure

    return refuse


def _raise_held(outputs: list[Any]) -> None:
    """Raise what the calls raised: a stop first, then an error, then every question at once."""
    raised = [output.error for output in outputs if isinstance(output, _Held)]
    if not raised:
        return
    for error in sorted(raised, key=lambda e: (not isinstance(e, Stopped), _is_signal(e))):
        if not isinstance(error, GraphInterrupt):
            raise error
    raise GraphInterrupt(tuple(pause for error in raised for pause in error.args[0]))


def _is_signal(error: Exception) -> bool:
    return isinstance(error, GraphBubbleUp)
