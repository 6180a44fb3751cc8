"""A request and a response of `engine.model`, in the shape that the model's kind works on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from recovery_engine.kinds.model.verdicts import ReplyVerdict


@dataclass(frozen=True, slots=True)
class Bound:
    """What `bind_tools` or `with_structured_output` has made of each model."""

    own: Any = None
    """What to call for the main model, or None if that is called as it is."""
    fallbacks: Mapping[int, Any] = field(default_factory=dict)
    """What to call for each fallback, by the model's id."""
    tools: Sequence[Any] = ()
    own_settings: frozenset[str] = frozenset()
    """The keyword arguments that the main model has made of the tools, which fit no other."""
    rebind: Callable[[Any, Sequence[Any], set[str]], Any] | None = None
    """Binds these tools to a model, and leaves out these keyword arguments."""
    is_structured: bool = False
    has_raw: bool = False
    """The structured output is a dict, with the reply and any parsing error beside it."""


@dataclass(slots=True)
class ChatRequest:
    model: Any
    messages: list[Any]
    tools: Sequence[Any]
    model_settings: dict[str, Any]
    needs_listener: bool
    sent_to: list[Any] = field(default_factory=list)
    """The model of each attempt so far. The request's changed copies share the list."""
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
