"""Leave a conversation that a model will accept: every tool call with exactly one reply."""

from collections.abc import Sequence
from typing import Any

from langchain_core.messages import ToolMessage

from recovery_engine.agents.handovers import end_turn
from recovery_engine.graph.records import Records
from recovery_engine.graph.stops import close_open_questions
from recovery_engine.graph.undo.finished import counted
from recovery_engine.graph.undo.host import UndoableHost
from recovery_engine.kinds.conversation.replies import no_result, replies_in, with_notice
from recovery_engine.kinds.conversation.transcript import MARK, ChatExchange, Mark, latest_reply_at
from recovery_engine.kinds.tool.siblings import Siblings
from recovery_engine.protocol.questions import short_id


async def close_calls(
    host: UndoableHost, siblings: Siblings, messages: Sequence[Any], channel: str
) -> None:
    """After a stop, save a reply to each call of the AI message: its own, if it finished.

    The step never completes, and LangGraph drops the output of such a step at the next input.
    """
    replies = []
    if host.site.can_pause:
        kept = await Records.of_step(host.site, host.mode).read()
        outputs = [*siblings.finished.values(), *(r["output"] for r in kept["output"].values())]
        outputs += [what for _, to, what in await host.site.step_writes(host.mode) if to == channel]
        finished = {reply.tool_call_id: reply for reply in replies_in(outputs, channel)}
        mark = {MARK: Mark(stopped=str(siblings.stopped))}
        latest = ChatExchange(None, siblings.calls, messages[latest_reply_at(messages) + 1 :])
        for each in latest.calls_without_result():
            reply = finished.get(str(each["id"])) or no_result(each, "the task was stopped", mark)
            # The same id makes one message of this and a sibling task's own write.
            reply.id = reply.id or short_id(f"{host.site.checkpoint_id}/{each['id']}", 26)
            replies.append(reply)
        if replies and (notice := await _undo_notice(host)):
            replies[-1] = with_notice(replies[-1], notice)
        await host.site.update_state(host.mode, channel, replies)
        # A sibling that was still running at the stop may have asked since.
        await close_open_questions(host.services, host.mode, host.site)
    await end_turn(host, [*messages, *replies])


async def tell_of_undo(host: UndoableHost, messages: Sequence[Any]) -> None:
    """After a stop at a model call, add what was undone to the thread's last message."""
    last = messages[-1] if messages and host.site.can_pause else None
    if isinstance(last, ToolMessage) and (notice := await _undo_notice(host)):
        await host.site.update_state(host.mode, "messages", [with_notice(last, notice)])


async def _undo_notice(host: UndoableHost) -> str:
    """Return what to tell the next turn's model, or it believes that the results still hold."""
    undone = (await host.finished_calls.read()).undone if host.services.has_undo else []
    steps = ", ".join(counted(finished.step for finished in undone))
    return steps and f"\n\nThe task was then stopped, and these calls in it were undone: {steps}."
