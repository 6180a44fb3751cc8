"""One tool call in its conversation: what its kind, its feedback and its result share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from langchain_core.messages import ToolMessage
from langgraph.prebuilt.tool_node import ToolCallRequest, msg_content_output
from langgraph.types import Command

from recovery_engine.core.call import Call
from recovery_engine.core.state import State
from recovery_engine.core.step import Step
from recovery_engine.kinds.conversation.repetition import RepetitionDetector
from recovery_engine.kinds.conversation.transcript import Past, Turn, current_turn, latest_reply_at
from recovery_engine.kinds.tool.arguments import digest
from recovery_engine.kinds.tool.siblings import Siblings
from recovery_engine.protocol.effects import SideEffect


@dataclass(kw_only=True)
class ToolState(State):
    received: dict[str, Any] | None = None
    """The arguments that the tool last got, if middleware inside ours changed them."""
    unconfirmed: list[str] = field(default_factory=list)
    """Digests of the calls that failed and may have acted."""
    feedback: bool = False
    """Whether the latest failure is one for the model, whatever its category."""
    words: str | None = None
    """The tool's own answer, redacted, if that failure was one."""
    wrote: bool = False
    """Whether that failure came after a write, and still goes to the model."""
    loop: dict[str, Any] | None = None
    """The repetition, if that is what the failure is."""


@dataclass(frozen=True, slots=True)
class ToolHandler:
    """What the program does with a tool's raised error, when there is no engine."""

    takes: Callable[[BaseException], bool] = lambda error: False
    words_for: Callable[[Exception], Any] | None = None
    """Gives the model's message. If None, the error is raised for the program to handle."""
    is_fixed: bool = False
    """Whether that message is a fixed text, which holds nothing of the error to redact."""


@dataclass(kw_only=True, eq=False)
class ToolContext:
    step: Step
    call: Call
    request: ToolCallRequest
    key: str
    """The call's id, made distinct among its siblings."""
    thread_id: str | None
    messages: Sequence[Any]
    messages_key: str
    past: Past
    siblings: Siblings
    repetitions: RepetitionDetector
    in_agent: bool
    """Whether it is `create_agent`'s, whose model calls the engine sees too."""
    state_channels: Callable[[], Mapping[str, Any]]
    attempts_after: Callable[[str, int], tuple[int, bool]]
    """Given an incident and an attempt's number, returns the number of the incident's last
    attempt, and whether a person has ordered a fresh start in between. It blocks."""
    handler: ToolHandler
    state: ToolState = field(default_factory=ToolState)
    returned: ToolMessage | None = None
    """The tool's latest reply that was taken for a failure, redacted."""

    @property
    def tool(self) -> str:
        return self.request.tool_call["name"]

    @property
    def id(self) -> str:
        return str(self.request.tool_call["id"])

    @cached_property
    def turn(self) -> Turn:
        return Turn.of(self.messages) if self.past.marked else Turn()

    @property
    def ends_the_turn(self) -> bool:
        """Return whether `create_agent` takes the reply as its last word, unread by any model."""
        direct = {tool.name for tool in self.request.runtime.tools if tool.return_direct}
        others = (call["name"] for call in self.siblings.calls if call["id"] != self.id)
        return self.in_agent and direct.issuperset([self.tool, *others])

    @property
    def sees_turn_end(self) -> bool:
        """Return whether a later model call closes an incident that the model does not solve."""
        return self.in_agent and not self.ends_the_turn

    @property
    def repeats_a_sibling(self) -> bool:
        """Return whether an earlier call of this reply is the same, and was not rejected."""
        own, latest = self.request.tool_call, latest_reply_at(self.messages)
        settled = {getattr(each, "tool_call_id", None) for each in self.messages[latest + 1 :]}
        ids = [
            call["id"]
            for call in self.siblings.calls
            if (call["name"], call["args"]) == (own["name"], own["args"])
            and call["id"] not in settled
        ]
        return self.id in ids[1:] and ids[0] != self.id

    @property
    def arguments(self) -> dict[str, Any]:
        """Return the arguments as the model gave them, though the tool may have changed them."""
        given, inputs = self.request.tool_call["args"], self.call.inputs
        return {name: inputs.as_given(value) for name, value in given.items()} if inputs else given

    @property
    def observed(self) -> list[SideEffect]:
        """Return what the observers saw the attempt do."""
        return [effect for effect in self.call.effects if effect.observed]

    @property
    def is_a_long_loop(self) -> bool:
        """Return whether this very call has now been made as often in the turn as a loop may be."""
        own, limit = (self.tool, self.arguments), self.step.policy.loop_limit
        made = (call for each in current_turn(self.messages) for call in each.calls)
        rounds = sum((call["name"], call["args"]) == own for call in made)
        return limit is not None and rounds > 0 and rounds % limit == 0

    def note_unconfirmed(self, *arguments: Mapping[str, Any]) -> None:
        """Note that the model must not repeat this call unasked, also with these arguments."""
        made = (self.arguments, *arguments)
        digests = {digest(self.tool, args) for args in made}
        self.state.unconfirmed = sorted(digests.union(self.state.unconfirmed))

    def reply(self, content: Any, **fields: Any) -> ToolMessage:
        return ToolMessage(content, name=self.tool, tool_call_id=self.id, **fields)

    def as_reply(self, value: Any) -> Any:
        """Return a result from another source as the reply to this call."""
        if isinstance(value, ToolMessage):
            return value.model_copy(update={"name": self.tool, "tool_call_id": self.id})
        parts = value if isinstance(value, list) else [value]
        if any(isinstance(part, Command | ToolMessage) for part in parts):
            return value
        return self.reply(msg_content_output(value))
