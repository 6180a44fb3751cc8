"""A model that goes round: the same calls, with the same arguments and results, within a turn."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from langchain_core.messages import AIMessage, SystemMessage, ToolCall, ToolMessage

from recovery_engine.agents.turn import mark_of
from recovery_engine.core.recent import Recent
from recovery_engine.diagnosis import Category, Diagnosis, Effect
from recovery_engine.protocol.questions import short_id

LONGEST_CYCLE = 5
TOLD_AT = 3
POLLING = 1.0
"""A round whose calls take this many seconds is waiting for something."""

WORTH_TIMING = 0.05


@dataclass(frozen=True, slots=True)
class Exchange:
    """The calls of one AI message, and their replies by id."""

    calls: Sequence[ToolCall]
    replies: Mapping[str, ToolMessage]

    def asks_as(self, other: "Exchange") -> bool:
        return len(self.calls) == len(other.calls) and all(
            other.like(call) is not None for call in self.calls
        )

    def repeats(self, other: "Exchange") -> bool:
        for call in self.calls:
            ours, theirs = self.replies.get(str(call["id"])), other.reply_like(call)
            if ours is None or theirs is None or not _same_result(ours, theirs):
                return False
        return self.asks_as(other) and other.asks_as(self)

    def like(self, call: ToolCall) -> ToolCall | None:
        same = (c for c in self.calls if (c["name"], c["args"]) == (call["name"], call["args"]))
        return next(same, None)

    def reply_like(self, call: ToolCall) -> ToolMessage | None:
        reply = self.replies.get(str(like["id"])) if (like := self.like(call)) else None
        # The third failure of a call has a rule of its own.
        return reply if reply is not None and reply.status != "error" else None


@dataclass(frozen=True, slots=True)
class Loop:
    tools: tuple[str, ...]
    rounds: int
    limit: int

    @property
    def must_ask(self) -> bool:
        """Whatever a person answers, the model then has as many rounds again."""
        return self.rounds % self.limit == 0

    @property
    def diagnosis(self) -> Diagnosis:
        names = ", ".join(self.tools)
        return Diagnosis(
            category=Category.LOGIC,
            code="LOOP",
            retry_after=None,
            summary=f"The model has called {names} {self.rounds} times over, "
            "with the same arguments and the same results",
            hint="The call works, but gets the model nowhere. A note can point it elsewhere.",
            rule="loop",
            fingerprint=short_id(f"loop {names}"),
            effect=Effect.NONE,
        )

    @property
    def notice(self) -> str:
        return (
            f"You have now called {', '.join(self.tools)} {self.rounds} times over with the same "
            "arguments, and got the same results. Another round will not change them. "
            "Do something else, or answer with what you have."
        )


class Loops:
    def __init__(self, limit_of: Callable[[str], int | None]) -> None:
        self._limit_of = limit_of
        self._took: Recent[float] = Recent()
        """Seconds, by thread and call id. A healthy reply is never changed, so it cannot say."""

    def timed(self, thread_id: str | None, call_id: str, seconds: float) -> None:
        self._took.keep((thread_id, call_id), seconds)

    def ending_in(
        self, now: Exchange, messages: Sequence[Any], thread_id: str | None
    ) -> Loop | None:
        """The loop of which `now`, the latest AI message's exchange, completes a round."""
        recent = [now, *islice(_earlier(messages), LONGEST_CYCLE)]
        lengths = [n for n in range(1, len(recent)) if now.repeats(recent[n])]
        found = (self._of_length(n, now, messages, thread_id) for n in lengths)
        return max(filter(None, found), key=lambda loop: loop.rounds, default=None)

    def _of_length(
        self, length: int, now: Exchange, messages: Sequence[Any], thread_id: str | None
    ) -> Loop | None:
        earlier = _earlier(messages)
        cycle = [now, *islice(earlier, length - 1)]
        # Four calls that are two rounds of two are a loop of two.
        if any(_has_period(cycle, n) for n in range(1, length) if length % n == 0):
            return None
        tools = tuple(sorted({call["name"] for each in cycle for call in each.calls}))
        limits = [self._limit_of(name) for name in tools]
        rounds, round = 0, cycle
        while len(round) == length and all(map(Exchange.repeats, round, cycle)):
            if sum(self._seconds(each, thread_id) for each in round) >= POLLING:
                break
            rounds, round = rounds + 1, list(islice(earlier, length))
        else:
            if round and round[0].repeats(now):  # The loop began earlier, so this is mid-round.
                return None
        if None in limits:
            return None
        limit = min(filter(None, limits))
        return Loop(tools, rounds, limit) if rounds >= min(TOLD_AT, limit) else None

    def _seconds(self, exchange: Exchange, thread_id: str | None) -> float:
        return sum(self._took.get((thread_id, str(call["id"])), 0) for call in exchange.calls)


def last_result(call: ToolCall, messages: Sequence[Any]) -> ToolMessage | None:
    """What this call gave in the round before, as the tool gave it."""
    reply = next(filter(None, (each.reply_like(call) for each in _earlier(messages))), None)
    return reply and reply.model_copy(update={"content": _result(reply), "id": None})


def with_notice(reply: ToolMessage, notice: str) -> ToolMessage:
    if isinstance(reply.content, str):
        return reply.model_copy(update={"content": reply.content + notice})
    return reply.model_copy(update={"content": [*reply.content, {"type": "text", "text": notice}]})


def _same_result(one: ToolMessage, other: ToolMessage) -> bool:
    try:
        return bool(_result(one) == _result(other) and one.artifact == other.artifact)
    except Exception:  # An artifact, such as an array, need not say whether it equals another.
        return False


def _result(reply: ToolMessage) -> Any:
    """Without a notice of ours, and without the ids that LangChain gives content blocks."""
    content, notice = reply.content, (mark_of(reply) or {}).get("notice")
    if isinstance(content, str):
        return content.removesuffix(notice or "")
    return [
        {key: value for key, value in block.items() if key != "id"}
        if isinstance(block, dict)
        else block
        for block in (content[:-1] if notice else content)
    ]


def _has_period(cycle: Sequence[Exchange], period: int) -> bool:
    return all(map(Exchange.repeats, cycle, cycle[period:]))


def _earlier(messages: Sequence[Any]) -> Iterator[Exchange]:
    """The turn's exchanges before the latest AI message, newest first."""
    replies: dict[str, ToolMessage] = {}
    is_latest = True
    for message in reversed(messages):
        if isinstance(message, ToolMessage):
            replies[message.tool_call_id] = message
        elif isinstance(message, AIMessage):
            if not is_latest and message.tool_calls:
                yield Exchange(message.tool_calls, replies)
            replies, is_latest = {}, False
        elif not isinstance(message, SystemMessage):
            return
