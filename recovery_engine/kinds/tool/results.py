"""Read what a tool returned: an error as its result, one more round of a loop, an undo's input."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from langchain_core.messages import ToolMessage
from langchain_core.tools import BaseTool
from langgraph.channels import LastValue
from langgraph.types import Command

from recovery_engine.core.results import Failed, Remedies
from recovery_engine.core.signals import outcome_unknown
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Failure
from recovery_engine.diagnosis.refusals import UNANSWERED
from recovery_engine.kinds.conversation.repetition import Repetition, last_result
from recovery_engine.kinds.conversation.replies import error_in, masked_result, replies_in
from recovery_engine.kinds.conversation.transcript import MODEL, ChatExchange
from recovery_engine.kinds.tool.arguments import as_parsed
from recovery_engine.kinds.tool.context import ToolContext
from recovery_engine.protocol.decision import is_worth_a_retry
from recovery_engine.protocol.effects import Fate, barring, is_left_unanswered, listed, may_repeat


def failure_in(context: ToolContext, output: object, arguments: Mapping[str, Any]) -> Failed | None:
    """Return the failure in a tool's output: an error, a repetition, or a write with no answer."""
    step, state = context.step, context.state
    reply = _only_reply(context, output) if isinstance(output, Command) else output
    if not isinstance(reply, ToolMessage) or reply.status == "error":
        return None
    diagnosis, again = None, False
    if reply is output and step.errors_in_results and (text := error_in(reply)) is not None:
        diagnosis = step.services.diagnose(Failure(text))
        reply = masked_result(reply, step.services.redactor)
        again = is_worth_a_retry(diagnosis, step.idempotent) and not _has_effects(context)
    writes = [] if step.idempotent else barring(context.observed, step.idempotent)
    seen = listed(writes, step.services.redactor)
    state.effects = seen if diagnosis else []  # Any other result reaches the model as it is.
    if reply is output and is_left_unanswered(writes):
        context.note_unconfirmed(arguments)
        why = f"The tool returned though a write had no answer: {'; '.join(seen)}"
        diagnosis = diagnosis or step.services.diagnose(outcome_unknown(why))
    elif diagnosis and step.idempotent is False and diagnosis.code in UNANSWERED:
        context.note_unconfirmed(arguments)  # As when a gateway says that its bank timed out.
    loop = None if again else _loop_ending_in(context, reply)
    if (diagnosis := loop.diagnosis if loop else diagnosis) is None:
        return None
    context.returned, state.feedback = reply, False
    state.loop, state.words = (asdict(loop), None) if loop else (None, reply.text)
    state.wrote = bool(writes)
    remedies = Remedies(alternatives=[MODEL], worth_a_retry=again)
    return Failed(Failure(diagnosis.summary), diagnosis, remedies=remedies, returned=True)


def reply_of(context: ToolContext) -> ToolMessage:
    """Return the result that was taken for a failure. After a restart it is put together again."""
    if context.returned is not None:
        return context.returned
    state = context.state
    before = last_result(context.request.tool_call, context.messages) if state.loop else None
    return context.as_reply(before) if before else context.reply(state.words or "")


def for_undo(
    step: Step,
    tool: BaseTool | None,
    arguments: Mapping[str, Any],
    output: Any,
    call_id: str,
    raw_results: Sequence[Any] = (),
) -> tuple[Any, Any] | str | None:
    """Return what `Kind.for_undo` does, for a tool. `raw_results` ends in the tool's own result."""
    arguments, replies = as_parsed(tool, arguments), replies_in(output, "messages")
    if (reply := next((r for r in replies if r.tool_call_id == call_id), None)) is None:
        return arguments, getattr(output, "update", output)
    if reply.status == "error":
        return None
    if step.errors_in_results and error_in(reply):
        return "its result reads as an error"
    if raw_results:
        return arguments, raw_results[-1]
    content = _as_returned(reply.content, tool)
    has_two = reply.artifact is not None or (tool and tool.response_format != "content")
    return arguments, (content, reply.artifact) if has_two else content


def _as_returned(content: Any, tool: BaseTool | None) -> Any:
    """Turn the JSON that LangChain made of a result back into data. A tool's text stays text."""
    fn = getattr(tool, "func", None) or getattr(tool, "coroutine", None)
    promised = getattr(fn, "__annotations__", {}).get("return")
    if isinstance(content, str) and promised not in (str, "str"):
        with suppress(ValueError, RecursionError):
            value = json.loads(content)
            is_data = promised is not None or isinstance(value, dict | list)
            if is_data and json.dumps(value, ensure_ascii=False) == content:
                return value
    return content


def _only_reply(context: ToolContext, command: Command[Any]) -> ToolMessage | None:
    """Return the command's one reply, if it goes nowhere and changes nothing else in the state."""
    if command.goto or command.graph or not isinstance(command.update, dict):
        return None
    others, channels = dict(command.update), context.state_channels()
    match others.pop(context.messages_key, None):
        case [ToolMessage() as reply] if context.past.has_seen(context.siblings.calls):
            idle = all(_is_unchanged(channels.get(key), value) for key, value in others.items())
            return reply if idle else None
    return None


def _is_unchanged(channel: Any, value: Any) -> bool:
    # A reducer adds to a list or a number that it is given again, but only merges a dict.
    try:
        replaces = isinstance(channel, LastValue) or isinstance(value, dict)
        return replaces and bool(channel.get() == value)
    except Exception:  # It is empty, or holds something like an array.
        return False


def _has_effects(context: ToolContext) -> bool:
    """Return whether the call wrote, ran an unsafe step or a graph, or has something to undo."""
    call, step = context.call, context.step
    if any(not each.observed and each.fate is not Fate.REFUSED for each in call.effects):
        return True
    suspect = bool(call.graphs.names or step.undo) and not step.idempotent
    return suspect or not may_repeat(context.observed, step.idempotent)


def _loop_ending_in(context: ToolContext, reply: ToolMessage) -> Repetition | None:
    siblings = context.siblings
    if context.step.policy.loop_limit is None or not context.past.has_seen(siblings.calls):
        return None
    if context.ends_the_turn or not siblings.is_last_with(context.id, reply):
        return None
    now = ChatExchange(None, siblings.calls, list(siblings.results.values()))
    return context.repetitions.ending_in(now, context.messages, context.thread_id)
