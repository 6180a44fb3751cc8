"""Answer the tool calls that a new message leaves behind, when it comes over an open question.

LangGraph drops the paused step. Its calls would stay without results, and providers refuse every
later request of such a conversation.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any

from langchain_core.messages import AIMessage, ToolMessage

from recovery_engine.graph.internals.starts import StartingLoop, before_new_input, updates_in
from recovery_engine.graph.runs import news_for
from recovery_engine.kinds.conversation.replies import no_result, with_notice
from recovery_engine.kinds.conversation.transcript import exchanges
from recovery_engine.protocol.questions import is_escalation

_DEEPEST = 5


@cache
def answer_dropped_calls() -> None:
    """From now on, do that for every graph."""
    before_new_input(_results_for)


def _results_for(loop: StartingLoop) -> list[tuple[str, Any]]:
    written, news = loop.written, news_for(loop.root) if loop.root else []
    values = [value for _, _, value in written]
    pauses = (each for value in values if isinstance(value, list | tuple) for each in value)
    # The middleware tells an agent's model of such calls, and need change no thread for that.
    is_agent = loop.config.get("metadata", {}).get("ls_integration") == "langchain_create_agent"
    has_asked = not is_agent and any(is_escalation(getattr(p, "value", None)) for p in pauses)
    if not (has_asked or news):
        return []
    finished = {reply.tool_call_id: reply for reply in _replies_in(values, _DEEPEST)}
    # A stop has left its own replies, which LangGraph is about to apply.
    left = {reply.tool_call_id for reply in _replies_in(updates_in(written), _DEEPEST)}
    writes = []
    for name, messages in loop.merging().items():
        if (
            isinstance(messages, list)
            and messages
            and isinstance(messages[-1], AIMessage | ToolMessage)
        ):
            calls = next(exchanges(messages)).calls_without_result()
            calls = [call for call in calls if call["id"] not in left]
            results = [
                finished.get(c["id"] or "") or no_result(c, "a new turn began", {}) for c in calls
            ]
            if not results and is_agent and isinstance(messages[-1], ToolMessage):
                results = [messages[-1]]  # Its id makes this a change of that message.
            if results and news:
                results[-1] = with_notice(results[-1], "\n\n" + " ".join(news))
            writes += [(name, results)] if results else []
    return writes


def _replies_in(value: Any, depth: int) -> Iterator[ToolMessage]:
    """Yield the results of the calls that had finished beside the paused one."""
    if isinstance(value, ToolMessage):
        yield value
    elif depth and isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _replies_in(inner, depth - 1)
