"""Leave a conversation that a model will accept: every tool call with exactly one reply."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import ToolMessage

from recovery_engine.agents.handovers import end_turn
from recovery_engine.agents.tool_call import GuardedToolCall
from recovery_engine.agents.undo import undo_notice
from recovery_engine.graph.records import Records
from recovery_engine.graph.stops import close_open_questions
from recovery_engine.graph.task_call import TaskCall
from recovery_engine.kinds.conversation.replies import no_result, replies_in, with_notice
from recovery_engine.kinds.conversation.transcript import MARK, ChatExchange, Mark, latest_reply_at
from recovery_engine.protocol.questions import short_id


async def close_calls(call: GuardedToolCall, messages: Sequence[Any], channel: str) -> None:
    """After a stop, save a reply to each call of the AI message: its own, if it finished.

    The step never completes, and LangGraph drops the output of such a step at the next input.
    """
    siblings, replies = call.siblings, []
    if call.site.can_pause:
        kept = await Records.of_step(call.site, call.mode).read()
        outputs = [*siblings.finished.values(), *(r["output"] for r in kept["output"].values())]
        outputs += [what for _, to, what in await call.site.step_writes(call.mode) if to == channel]
        finished = {reply.tool_call_id: reply for reply in replies_in(outputs, channel)}
        mark = {MARK: Mark(stopped=str(siblings.stopped))}
        latest = ChatExchange(None, siblings.calls, messages[latest_reply_at(messages) + 1 :])
        for each in latest.calls_without_result():
            reply = finished.get(str(each["id"])) or no_result(each, "the task was stopped", mark)
            # The same id makes one message of this and a sibling task's own write.
            reply.id = reply.id or short_id(f"{call.site.checkpoint_id}/{each['id']}", 26)
            replies.append(reply)
        if replies and (notice := await undo_notice(call)):
            replies[-1] = with_notice(replies[-1], notice)
        await call.site.update_state(call.mode, channel, replies)
        # A sibling that was still running at the stop may have asked since.
        await close_open_questions(call.services, call.mode, call.site)
    await end_turn(call, [*messages, *replies])


async def tell_of_undo(call: TaskCall, messages: Sequence[Any]) -> None:
    """After a stop at a model call. The message with the same id is replaced in the thread."""
    last = messages[-1] if messages and call.site.can_pause else None
    if isinstance(last, ToolMessage) and (notice := await undo_notice(call)):
        await call.site.update_state(call.mode, "messages", [with_notice(last, notice)])
