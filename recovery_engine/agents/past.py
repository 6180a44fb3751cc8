"""What a tool call must know of the conversation before it, read one new step at a time."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from langchain_core.messages import AIMessage, SystemMessage, ToolCall, ToolMessage

from recovery_engine.agents.loops import LONGEST_CYCLE
from recovery_engine.agents.turn import MARK, latest_reply_at, mark_of
from recovery_engine.core.recent import Recent


class Past(NamedTuple):
    unanswered: frozenset[str] = frozenset()
    """The tools that had a call, in any turn, with no result of its own."""
    marked: bool = False
    """Whether the engine has marked a reply in this turn."""
    recent: tuple[list[ToolCall], ...] = ()
    """The calls of the turn's last few AI messages."""

    def has_seen(self, calls: Sequence[ToolCall]) -> bool:
        """Whether these calls may be part of a loop."""
        name, args = calls[0]["name"], calls[0]["args"]
        for some in self.recent:
            for call in some:
                if call["args"] == args and call["name"] == name:
                    return True
        return False

    def after(self, messages: Sequence[Any]) -> "Past":
        """`messages` are whole steps: no call among them is answered later."""
        unanswered, marked, recent = self
        waiting: dict[str | None, str] = {}
        for message in messages:
            if type(message) is not AIMessage and isinstance(message, ToolMessage):
                mark = mark_of(message) if message.response_metadata else None
                marked = marked or mark is not None
                if message.status != "error" and (mark is None or "notice" in mark):
                    waiting.pop(message.tool_call_id, None)
            elif isinstance(message, AIMessage):
                unanswered = unanswered.union(waiting.values()) if waiting else unanswered
                waiting = {call["id"]: call["name"] for call in message.tool_calls}
                recent = (message.tool_calls, *recent[: LONGEST_CYCLE - 1]) if waiting else recent
            elif not isinstance(message, SystemMessage):
                marked, recent = False, ()
        return Past(unanswered.union(waiting.values()) if waiting else unanswered, marked, recent)


class Pasts:
    """Within a run the messages stay the same objects, by which the last reading is found."""

    def __init__(self) -> None:
        self._read: Recent[Past] = Recent()

    def of(self, messages: Sequence[Any]) -> tuple[AIMessage | None, Past]:
        """The latest AI message, and what came before it."""
        if (latest := latest_reply_at(messages)) < 0:
            return None, Past(marked=True)  # Nothing was read, so a mark cannot be ruled out.
        asking = messages[latest]
        if (past := self._read.get(key := _key(messages, latest))) is None:
            start = latest_reply_at(messages, latest)
            known = self._read.pop(_key(messages, start), None)
            if known is None:
                start, known = 0, Past()
            past = known.after(messages[start:latest])
            if asking.id is not None:
                self._read.keep(key, past)
        for later in messages[latest + 1 :]:
            if MARK in getattr(later, "response_metadata", ()):
                return asking, past._replace(marked=True)
        return asking, past


def _key(messages: Sequence[Any], at: int) -> tuple[Any, int, int]:
    return getattr(messages[at], "id", None), id(messages[at]), at
