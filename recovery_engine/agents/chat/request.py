"""A request and a response of `engine.model`, in the shape that the model's kind works on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from recovery_engine.kinds.model.verdicts import ReplyVerdict


@dataclass(frozen=True, slots=True)
class Bound:
    """What `bind_tools` or `with_structured_output` has made of each model."""

    runnables: Mapping[int, Any] = field(default_factory=dict)
    """By the model's id. A model that is not here is called as it is."""
    tools: Sequence[Any] = ()
    own_settings: frozenset[str] = frozenset()
    """The keyword arguments that the main model has made of the tools, which fit no other."""
    is_structured: bool = False


@dataclass(slots=True)
class ChatRequest:
    model: Any
    messages: list[Any]
    tools: Sequence[Any]
    model_settings: dict[str, Any]
    needs_listener: bool
    system_message: None = None
    response_format: None = None

    def override(self, **changes: Any) -> Self:
        return replace(self, **changes)


@dataclass(slots=True)
class ChatResponse:
    result: list[Any]
    """The model's reply, if it is whole."""
    structured_response: Any = None
    flaw: ReplyVerdict | None = None
    """What is wrong with the structured output."""
    error: Exception | None = None
    """The parser's error, if that is the flaw."""
    chunks: Sequence[Any] = ()
    """The first chunks of a stream."""
    rest: Any = None
    """The iterator that gives the others."""
