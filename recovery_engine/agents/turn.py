"""What a conversation says about its tools' failures since the user last spoke.

Each ToolMessage that the engine writes carries a mark. Counts come from those marks, so they
survive a restart and need no ledger.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypedDict

from langchain_core.messages import AIMessage, SystemMessage, ToolMessage

from recovery_engine.core.incident import Row
from recovery_engine.protocol.vocabulary import Outcome

MODEL = "the model"
"""The model's name among a tool's alternatives."""

MARK = "recovery"
"""The key in `response_metadata`, which no provider is sent. Saved threads hold it."""

_OF_A_FAILURE = {"tool", "fingerprint", "incident", "attempt"}


class Mark(TypedDict, total=False):
    tool: str
    """Empty for a loop, which no tool's success ends."""
    fingerprint: str
    incident: Row
    attempt: Row
    """Still running if the failure was handed to the model."""
    count: int
    """Present if a person's answer started the count afresh: where it now stands."""
    remembered: bool
    """Whether a remembered answer settled the failure."""
    unconfirmed: list[str]
    """Digests of the calls that may have acted, which the model must not repeat unasked."""
    notice: str
    """What was added to the tool's own result, to tell the model of a loop."""
    stopped: str
    """Why the task was stopped. Such a mark has no other keys."""


@dataclass(slots=True)
class FaultCount:
    """One tool's failures with one fingerprint."""

    count: int = 0
    incident: Row | None = None
    last_number: int = 0
    remembered: int = 0


@dataclass(slots=True)
class Handover:
    """An incident that the model has been left to solve."""

    tool: str
    incident: Row
    attempts: list[Row]


@dataclass(slots=True)
class Turn:
    faults: dict[tuple[str, str], FaultCount] = field(default_factory=dict)
    """By tool and fingerprint."""
    handovers: dict[str, Handover] = field(default_factory=dict)
    """By incident id."""
    unconfirmed: set[str] = field(default_factory=set)
    stopped: str | None = None

    @classmethod
    def of(cls, messages: Sequence[Any]) -> Self:
        """The turn that `messages` end in."""
        turn, marked = cls(), False
        replies: list[list[ToolMessage]] = [[]]
        for message in reversed(messages):
            if isinstance(message, ToolMessage):
                replies[-1].append(message)
                marked = marked or MARK in message.response_metadata
            elif isinstance(message, AIMessage):
                replies.append([])
            elif not isinstance(message, SystemMessage):
                break
        if marked:
            for together in reversed(replies):
                turn._take(together)
        return turn

    def _take(self, replies: list[ToolMessage]) -> None:
        """Read the replies to one AI message. A success mends only what the model had seen."""
        marks = [mark for reply in replies if (mark := mark_of(reply))]
        self.stopped = next((mark["stopped"] for mark in marks if "stopped" in mark), None)
        marks = [mark for mark in marks if "stopped" not in mark]
        worked = {r.name for r in replies if r.status == "success" and not mark_of(r)}
        met_again = {mark["incident"]["id"] for mark in marks}
        self.handovers = {
            id: handover
            for id, handover in self.handovers.items()
            if handover.tool not in worked and id not in met_again
        }
        for mark in sorted(marks, key=lambda mark: "count" in mark):
            incident, attempt = mark["incident"], mark["attempt"]
            self.unconfirmed.update(mark.get("unconfirmed", ()))
            fault = self.faults.setdefault((mark["tool"], mark["fingerprint"]), FaultCount())
            fault.count, fault.incident = mark.get("count", fault.count + 1), incident
            fault.remembered += mark.get("remembered", False)
            fault.last_number = max(fault.last_number, attempt["number"])
            if attempt.get("outcome") == Outcome.RUNNING:
                new = Handover(mark["tool"], incident, [])
                self.handovers.setdefault(incident["id"], new).attempts.append(attempt)


def mark_of(output: object) -> Mark | None:
    mark = output.response_metadata.get(MARK) if isinstance(output, ToolMessage) else None
    ours = isinstance(mark, dict) and ("stopped" in mark or mark.keys() >= _OF_A_FAILURE)
    return mark if ours else None


def latest_reply_at(messages: Sequence[Any], before: int | None = None) -> int:
    """The index of the latest AI message, or -1."""
    for at in range((len(messages) if before is None else before) - 1, -1, -1):
        # An `isinstance` that fails is slow for these classes.
        if type(message := messages[at]) is not ToolMessage and isinstance(message, AIMessage):
            return at
    return -1


def messages_in(state: Any, key: str) -> Sequence[Any]:
    """The conversation in any state that ToolNode accepts."""
    if type(state) is dict:
        return state.get(key) or ()
    if isinstance(state, list):
        return state
    return (state.get(key) if isinstance(state, Mapping) else getattr(state, key, None)) or ()
