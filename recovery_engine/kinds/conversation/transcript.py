"""Read a conversation as exchanges: each reply of the model, with its calls and their results.

`exchanges` is the one reader. `Turn` counts the failures since the user last spoke, from the marks
that the engine puts on the results it writes, so the counts survive a restart and need no ledger.
`Transcripts` caches what a healthy call must know, so that it reads only the newest exchange.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Any, Self, TypedDict

from langchain_core.messages import AIMessage, SystemMessage, ToolCall, ToolMessage

from recovery_engine.core.recent import Recent
from recovery_engine.core.state import Row
from recovery_engine.kinds.conversation.replies import CHANGED_ARGUMENTS, PROVIDER_RAN
from recovery_engine.protocol.nesting import are_equal
from recovery_engine.protocol.vocabulary import Outcome

LONGEST_CYCLE = 5
"""The most exchanges that one round of a repetition can have."""

MODEL = "the model"
"""The model's name among a tool's alternatives."""

MARK = "recovery"
"""The key in `response_metadata`, which no provider is sent. Saved threads hold it."""

_FAILURE_KEYS = {"tool", "fingerprint", "incident", "attempt"}


@dataclass(slots=True)
class ChatExchange:
    """A message that is not a tool's result, with the calls it makes and what follows it."""

    opening: Any
    """The message. It is None for results that nothing precedes."""
    calls: Sequence[ToolCall]
    following: Sequence[Any]
    """Every later message up to the model's next reply. The calls' results are among them."""

    @property
    def results(self) -> list[ToolMessage]:
        return [message for message in self.following if isinstance(message, ToolMessage)]

    @property
    def adjacent_results(self) -> list[ToolMessage]:
        """Return the results that come straight after the opening message."""
        return list(takewhile(lambda message: isinstance(message, ToolMessage), self.following))

    @property
    def messages(self) -> list[Any]:
        """Return the exchange's own stretch of the conversation."""
        return ([] if self.opening is None else [self.opening]) + self.adjacent_results

    @property
    def starts_turn(self) -> bool:
        return not isinstance(self.opening, (AIMessage, SystemMessage))

    def result_of(self, call: ToolCall) -> ToolMessage | None:
        return next((each for each in self.results if each.tool_call_id == str(call["id"])), None)

    def calls_without_result(self) -> list[ToolCall]:
        # Other middleware may have put a result in a model's request as a dict.
        fields = (m if isinstance(m, dict) else getattr(m, "__dict__", {}) for m in self.following)
        answered = {each.get("tool_call_id") for each in fields}
        return [call for call in self.calls if call["id"] not in answered]

    def is_healthy(self) -> bool:
        """Return whether only the calls' results follow, in order, successful and unmarked."""
        if len(self.calls) != len(self.following):
            return False
        for at, result in enumerate(self.following):
            if type(result) is not ToolMessage or result.tool_call_id != self.calls[at]["id"]:
                return False
            if result.status == "error" or result.response_metadata:
                return False
        return True


def exchanges(messages: Sequence[Any]) -> Iterator[ChatExchange]:
    """Yield a conversation's exchanges, newest first, reading no further back than is asked."""
    next_reply = at = len(messages)
    for message in reversed(messages):
        at -= 1
        # An `isinstance` that fails is slow for these classes.
        if type(message) is not ToolMessage and isinstance(message, AIMessage):
            yield ChatExchange(message, message.tool_calls, messages[at + 1 : next_reply])
            next_reply = at
        elif not isinstance(message, ToolMessage):
            yield ChatExchange(message, (), messages[at + 1 : next_reply])
        elif at == 0:
            yield ChatExchange(None, (), messages[:next_reply])


def current_turn(messages: Sequence[Any]) -> Iterator[ChatExchange]:
    """Yield the exchanges back to the user's last message, without those of system messages."""
    for exchange in exchanges(messages):
        if isinstance(exchange.opening, AIMessage) or exchange.starts_turn:
            yield exchange
        if exchange.starts_turn:
            return


class Mark(TypedDict, total=False):
    """What the engine notes on a result that it wrote. Saved threads hold these keys."""

    tool: str
    """It is empty for a repetition, which no tool's success ends."""
    fingerprint: str
    incident: Row
    attempt: Row
    """Its outcome is "running" if the failure was handed to the model."""
    lost: dict[str, list[float]]
    """What the incident has cost so far, as in `State.lost`."""
    count: int
    """The new count of failures, present only if a person's answer reset it."""
    remembered: bool
    """Whether a remembered answer settled the failure."""
    unconfirmed: list[str]
    """Digests of the calls that may have acted, which the model must not repeat unasked. On a
    result that may be data, a mark has no other keys."""
    notice: str
    """What was added to the tool's own result, to tell the model that it repeats itself."""
    stopped: str
    """Why the task was stopped. Such a mark has no other keys."""


@dataclass(slots=True)
class FaultCount:
    """How often one tool has failed in the same way in this turn."""

    count: int = 0
    incident: Row | None = None
    last_number: int = 0
    remembered: int = 0
    lost: dict[str, list[float]] = field(default_factory=dict)


@dataclass(slots=True)
class Handover:
    """An incident that the model has been left to solve."""

    tool: str
    incident: Row
    attempts: list[Row]


@dataclass(slots=True)
class Turn:
    """What the marks say about the failures since the user last spoke."""

    faults: dict[tuple[str, str], FaultCount] = field(default_factory=dict)
    """By tool and fingerprint."""
    handovers: dict[str, Handover] = field(default_factory=dict)
    """By incident id."""
    unconfirmed: set[str] = field(default_factory=set)
    stopped: str | None = None

    @classmethod
    def of(cls, messages: Sequence[Any]) -> Self:
        """Read the turn that `messages` end in."""
        turn, results = cls(), [exchange.results for exchange in current_turn(messages)]
        if any(MARK in result.response_metadata for some in results for result in some):
            for some in reversed(results):
                turn._take(some[::-1])
        return turn

    def _take(self, replies: list[ToolMessage]) -> None:
        """Count one exchange's results. A success ends only failures that the model had seen."""
        marks = [mark for reply in replies if (mark := mark_of(reply))]
        self.stopped = next((mark["stopped"] for mark in marks if "stopped" in mark), None)
        self.unconfirmed.update(each for mark in marks for each in mark.get("unconfirmed", ()))
        marks = [mark for mark in marks if "incident" in mark]
        worked = {r.name for r in replies if r.status == "success" and not mark_of(r)}
        met_again = {mark["incident"]["id"] for mark in marks}
        self.handovers = {
            id: handover
            for id, handover in self.handovers.items()
            if handover.tool not in worked and id not in met_again
        }
        for mark in sorted(marks, key=lambda mark: "count" in mark):
            incident, attempt = mark["incident"], mark["attempt"]
            fault = self.faults.setdefault((mark["tool"], mark["fingerprint"]), FaultCount())
            if fault.incident and fault.incident["id"] != incident["id"]:
                fault.lost = {}
            for call, share in mark.get("lost", {}).items():
                fault.lost[call] = max(share, fault.lost.get(call, share))
            fault.count, fault.incident = mark.get("count", fault.count + 1), incident
            fault.remembered += mark.get("remembered", False)
            fault.last_number = max(fault.last_number, attempt["number"])
            if attempt.get("outcome") == Outcome.RUNNING:
                new = Handover(mark["tool"], incident, [])
                self.handovers.setdefault(incident["id"], new).attempts.append(attempt)


@dataclass(slots=True)
class Past:
    """What a healthy call must know of the messages before it. It is never changed once made."""

    unanswered: frozenset[str] = frozenset()
    """The tools that had a call, in any turn, to which the tool itself gave no good result."""
    marked: bool = False
    """Whether the engine has marked a result in this turn."""
    recent: tuple[Sequence[ToolCall], ...] = ()
    """The calls of the turn's last few exchanges, newest first."""
    needs_notices: bool = False
    """Whether the model must be told of a missing result, changed arguments or an unseen call."""

    def has_seen(self, calls: Sequence[ToolCall]) -> bool:
        """Return whether the first of these calls was made recently, as in a repetition."""
        name, args = calls[0]["name"], calls[0]["args"]
        for some in self.recent:
            for call in some:
                if call["name"] == name and are_equal(call["args"], args):
                    return True
        return False

    def after(self, exchange: ChatExchange) -> "Past":
        """Return this past, extended by one finished exchange."""
        unanswered, marked, recent = self.unanswered, self.marked, self.recent
        noted = getattr(exchange.opening, "response_metadata", ())
        needs_notices = self.needs_notices or PROVIDER_RAN in noted
        if exchange.calls:
            recent = (exchange.calls, *recent[: LONGEST_CYCLE - 1])
        elif exchange.starts_turn:
            marked, recent = False, ()
        if not exchange.is_healthy():
            waiting = {call["id"]: call["name"] for call in exchange.calls}
            for result in exchange.results:
                mark = mark_of(result)
                marked = marked or mark is not None
                needs_notices = needs_notices or CHANGED_ARGUMENTS in result.response_metadata
                if result.status != "error" and (mark is None or "notice" in mark):
                    waiting.pop(result.tool_call_id, None)
            unanswered = unanswered.union(waiting.values())
            needs_notices = needs_notices or bool(exchange.calls_without_result())
        return Past(unanswered, marked, recent, needs_notices)


class Transcripts:
    """Remembers how far each conversation has been read, and reads on from there."""

    def __init__(self) -> None:
        self._read: Recent[Past] = Recent()

    def before_tool_call(self, messages: Sequence[Any]) -> tuple[AIMessage | None, Past]:
        """Return the model's latest reply, and what came before it."""
        if (latest := latest_reply_at(messages)) < 0:
            return None, Past(marked=True)  # Nothing was read, so a mark cannot be ruled out.
        # A thread can be edited between runs. Only within one are its messages the same objects.
        past = self._up_to(messages, latest, lambda at: _key(messages[at], at, id(messages[at])))
        for later in messages[latest + 1 :]:
            if MARK in getattr(later, "response_metadata", ()):
                return messages[latest], replace(past, marked=True)
        return messages[latest], past

    def before_model_call(self, messages: Sequence[Any], thread_id: str | None) -> Past:
        """Return what a request's messages hold. Middleware may have made them anew."""
        end = len(messages)
        return self._up_to(messages, end, lambda at: at and _key(messages[at - 1], at, thread_id))

    def _up_to(self, messages: Sequence[Any], end: int, key_at: Callable[[int], Hashable]) -> Past:
        """Read `messages[:end]`. `key_at` names the reading that ends at an index, if it can."""
        if (past := self._read.get(key := key_at(end))) is None:
            start = latest_reply_at(messages, end)
            if start < 0 or (past := self._read.pop(key_at(start), None)) is None:
                start, past = 0, Past()
            for exchange in [*exchanges(messages[start:end])][::-1]:
                past = past.after(exchange)
            if key:
                self._read.keep(key, past)
        return past


def _key(message: Any, at: int, owner: Hashable) -> Hashable:
    # Other middleware may add a message as a dict or a tuple.
    return (message_id := getattr(message, "id", None)) and (message_id, at, owner)


def mark_of(output: object) -> Mark | None:
    """Return the engine's mark on a tool's output, if it has one."""
    mark = output.response_metadata.get(MARK) if isinstance(output, ToolMessage) else None
    ours = isinstance(mark, dict) and (
        "stopped" in mark or "unconfirmed" in mark or mark.keys() >= _FAILURE_KEYS
    )
    return mark if ours else None


def latest_reply_at(messages: Sequence[Any], before: int | None = None) -> int:
    """Return the index of the model's latest reply, or -1."""
    for at in range((len(messages) if before is None else before) - 1, -1, -1):
        # An `isinstance` that fails is slow for these classes.
        if type(message := messages[at]) is not ToolMessage and isinstance(message, AIMessage):
            return at
    return -1


def messages_in(state: Any, key: str) -> Sequence[Any]:
    """Return the conversation from any state that ToolNode accepts."""
    if type(state) is dict:
        return state.get(key) or ()
    if isinstance(state, list):
        return state
    return (state.get(key) if isinstance(state, Mapping) else getattr(state, key, None)) or ()
