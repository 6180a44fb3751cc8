"""A tool call that returned, and failed all the same: with an error as its result, or in a loop."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from langchain_core.messages import ToolMessage
from langgraph.channels import LastValue
from langgraph.types import Command

from recovery_engine.core.attempt import Failed
from recovery_engine.diagnosis import Failure
from recovery_engine.kinds.conversation.repetition import Repetition, last_result
from recovery_engine.kinds.conversation.replies import error_in, masked
from recovery_engine.kinds.conversation.transcript import ChatExchange
from recovery_engine.protocol.decision import is_worth_a_retry
from recovery_engine.protocol.effects import barring

if TYPE_CHECKING:
    from recovery_engine.agents.tool_call import GuardedToolCall


def failure_in(call: "GuardedToolCall", output: object) -> Failed | None:
    reply = _all_that_it_does(call, output) if isinstance(output, Command) else output
    if not isinstance(reply, ToolMessage) or reply.status == "error":
        return None
    diagnosis, again = None, False
    if reply is output and call.step.errors_in_results and (text := error_in(reply)) is not None:
        diagnosis = call.services.diagnose(Failure(text))
        reply = masked(reply, call.services.redactor)
        again = is_worth_a_retry(diagnosis, call.step.idempotent) and not _did_more(call)
    loop = None if again else _loop_ending_in(call, reply)
    if (diagnosis := loop.diagnosis if loop else diagnosis) is None:
        return None
    state, call.returned = call.state, reply
    state.worth_a_retry, state.feedback = again, False
    state.loop, state.words = (asdict(loop), None) if loop else (None, reply.text)
    return Failed(Failure(diagnosis.summary), diagnosis, False, False, None, returned=True)


def reply_of(call: "GuardedToolCall") -> ToolMessage:
    """The result that was taken for a failure. After a restart it is put together again."""
    if call.returned is not None:
        return call.returned
    before = last_result(call.input.tool_call, call.messages) if call.state.loop else None
    return call.as_result(before) if before else call.reply(call.state.words or "")


def _all_that_it_does(call: "GuardedToolCall", command: Command[Any]) -> ToolMessage | None:
    """The command's one reply, if it goes nowhere and leaves the rest of the state as it is."""
    if command.goto or command.graph or not isinstance(command.update, dict):
        return None
    others, channels = dict(command.update), call.site.channels.by_key
    match others.pop(call.guard.messages_key, None):
        case [ToolMessage() as reply] if call.past.has_seen(call.siblings.calls):
            idle = all(_holds(channels.get(key), value) for key, value in others.items())
            return reply if idle else None
    return None


def _holds(channel: Any, value: Any) -> bool:
    """A reducer adds to a list or a number that it is given again, but only merges a dict."""
    try:
        replaces = isinstance(channel, LastValue) or isinstance(value, dict)
        return replaces and bool(channel.get() == value)
    except Exception:  # It is empty, or holds something like an array.
        return False


def _did_more(call: "GuardedToolCall") -> bool:
    """Whether it ran an unsafe step or a graph, or has an effect that its `undo` tells of."""
    frame, step = call.frame, call.step
    has_effects = (frame.graphs.names or step.undo) and not step.idempotent
    has_effects = has_effects or barring(call.requests, step.idempotent)
    return bool(frame.acted or frame.acted_in_graph or frame.doubt or has_effects)


def _loop_ending_in(call: "GuardedToolCall", reply: ToolMessage) -> Repetition | None:
    siblings = call.siblings
    if call.step.policy.loop_limit is None or not call.past.has_seen(siblings.calls):
        return None
    if call.ends_the_turn or not siblings.is_last_with(call.id, reply):
        return None
    now = ChatExchange(None, siblings.calls, list(siblings.results.values()))
    return call.guard.loops.ending_in(now, call.messages, call.site.thread_id)
