"""Detect a model that repeats the same calls, with the same arguments and results, in a turn."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from langchain_core.messages import ToolCall, ToolMessage

from recovery_engine.core.recent import Recent
from recovery_engine.diagnosis import Category, Diagnosis, Effect
from recovery_engine.kinds.conversation.transcript import (
    LONGEST_CYCLE,
    ChatExchange,
    current_turn,
    mark_of,
)
from recovery_engine.protocol.nesting import are_equal
from recovery_engine.protocol.questions import short_id

_ROUNDS_BEFORE_NOTICE = 3
_POLLING_SECONDS = 1.0
"""A round whose calls take this long is waiting for something, and is not counted."""
_POLLS_A_ROUND = 10
"""So many polls count as one round, if their result says that the work is still going on."""
_GOING_ON = re.compile(
    r"(?:^|\bstill |(?:status|state)\W{1,5})"
    r"(?:pending|queued|running|processing|in[ _-]progress)\b(?! \w)",
    re.IGNORECASE,
)

WORTH_TIMING = 0.05
"""A call that takes fewer seconds than this need not be reported to `timed`."""


@dataclass(frozen=True, slots=True)
class Repetition:
    """A cycle of calls that the model has made `rounds` times. Paused threads hold the fields."""

    tools: tuple[str, ...]
    rounds: int
    limit: int

    @property
    def must_ask(self) -> bool:
        """Return whether to ask a person, which is due after every `limit` rounds."""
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


class RepetitionDetector:
    def __init__(self, limit_of: Callable[[str], int | None]) -> None:
        self._limit_of = limit_of
        self._took: Recent[float] = Recent()
        """How long calls took, by thread and call id. A healthy result has no mark to hold it."""

    def timed(self, thread_id: str | None, call_id: str, seconds: float) -> None:
        self._took.keep((thread_id, call_id), seconds)

    def ending_in(
        self, now: ChatExchange, messages: Sequence[Any], thread_id: str | None
    ) -> Repetition | None:
        """Return the repetition of which `now`, the latest exchange, completes a round."""
        recent = [now, *islice(_earlier(messages), LONGEST_CYCLE)]
        lengths = [n for n in range(1, len(recent)) if _repeats(now, recent[n])]
        found = (self._of_length(n, now, messages, thread_id) for n in lengths)
        return max(filter(None, found), key=lambda loop: loop.rounds, default=None)

    def _of_length(
        self, length: int, now: ChatExchange, messages: Sequence[Any], thread_id: str | None
    ) -> Repetition | None:
        earlier = _earlier(messages)
        cycle = [now, *islice(earlier, length - 1)]
        # Four calls that are two rounds of two are a loop of two.
        if any(_has_period(cycle, n) for n in range(1, length) if length % n == 0):
            return None
        tools = tuple(sorted({call["name"] for each in cycle for call in each.calls}))
        limits = [self._limit_of(name) for name in tools]
        rounds, round = 0, cycle
        while len(round) == length and all(map(_repeats, round, cycle)):
            if sum(self._seconds(each, thread_id) for each in round) >= _POLLING_SECONDS:
                break
            rounds, round = rounds + 1, list(islice(earlier, length))
        else:
            if round and _repeats(round[0], now):  # It began earlier, so this is mid-round.
                return None
        if None in limits:
            return None
        limit = min(filter(None, limits))
        scale = _POLLS_A_ROUND if any(map(_is_a_poll, cycle)) else 1
        is_due = rounds >= min(_ROUNDS_BEFORE_NOTICE, limit) * scale
        return Repetition(tools, rounds, limit * scale) if is_due else None

    def _seconds(self, exchange: ChatExchange, thread_id: str | None) -> float:
        return sum(self._took.get((thread_id, str(call["id"])), 0) for call in exchange.calls)


def last_result(call: ToolCall, messages: Sequence[Any]) -> ToolMessage | None:
    """Return what the same call gave last time, without any notice that the engine added."""
    reply = next(
        filter(None, (_result_of_same_call(each, call) for each in _earlier(messages))), None
    )
    return reply and reply.model_copy(update={"content": _result(reply), "id": None})


def _is_a_poll(exchange: ChatExchange) -> bool:
    replies = filter(None, map(exchange.result_of, exchange.calls))
    return any(_GOING_ON.search(reply.text[:1000]) for reply in replies)


def _same_result(one: ToolMessage, other: ToolMessage) -> bool:
    try:
        return bool(_result(one) == _result(other) and one.artifact == other.artifact)
    except Exception:  # An artifact, such as an array, need not say whether it equals another.
        return False


def _result(reply: ToolMessage) -> Any:
    """Return the content without the engine's notice, or the ids that LangChain gives blocks."""
    content, notice = reply.content, (mark_of(reply) or {}).get("notice")
    if isinstance(content, str):
        return content.removesuffix(notice or "")
    return [
        {key: value for key, value in block.items() if key != "id"}
        if isinstance(block, dict)
        else block
        for block in (content[:-1] if notice else content)
    ]


def _has_period(cycle: Sequence[ChatExchange], period: int) -> bool:
    return all(map(_repeats, cycle, cycle[period:]))


def _repeats(one: ChatExchange, other: ChatExchange) -> bool:
    """Return whether two exchanges make the same calls and get the same results."""
    for call in one.calls:
        ours, theirs = one.result_of(call), _result_of_same_call(other, call)
        if ours is None or theirs is None or not _same_result(ours, theirs):
            return False
    return len(one.calls) == len(other.calls) and all(_same_call(one, c) for c in other.calls)


def _same_call(exchange: ChatExchange, call: ToolCall) -> ToolCall | None:
    named = (each for each in exchange.calls if each["name"] == call["name"])
    return next((each for each in named if are_equal(each["args"], call["args"])), None)


def _result_of_same_call(exchange: ChatExchange, call: ToolCall) -> ToolMessage | None:
    result = exchange.result_of(same) if (same := _same_call(exchange, call)) else None
    # Repeated failures are counted elsewhere, by `Turn`.
    return result if result is not None and result.status != "error" else None


def _earlier(messages: Sequence[Any]) -> Iterator[ChatExchange]:
    """Yield the turn's exchanges with calls, newest first, leaving out the latest reply."""
    return (exchange for exchange in islice(current_turn(messages), 1, None) if exchange.calls)
