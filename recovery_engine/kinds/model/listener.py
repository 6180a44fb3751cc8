"""Record, through callbacks, details that the output of a model or a tool does not show."""

from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.messages import AIMessage
from langchain_core.outputs import LLMResult
from langchain_core.runnables import RunnableConfig

from recovery_engine.kinds.matched_names import STREAMING_HANDLER_METHOD


class StreamAbandoned(BaseException):
    """Ends a timed-out stream that still runs. LangChain would log an Exception and go on."""


def is_streamed(config: RunnableConfig) -> bool:
    """Return whether the run's messages are being streamed to its caller."""
    handlers = getattr(config.get("callbacks"), "handlers", ())
    return bool(handlers) and any(
        hasattr(handler, STREAMING_HANDLER_METHOD) for handler in handlers
    )


def with_handler(config: RunnableConfig, handler: BaseCallbackHandler) -> RunnableConfig:
    """Add a handler ahead of the others, so that it can keep an abandoned stream from them."""
    manager = config.get("callbacks")
    if not isinstance(manager, BaseCallbackManager):
        return {**config, "callbacks": [handler, *(manager or ())]}
    manager = manager.copy()
    manager.handlers = [handler, *manager.handlers]
    manager.inheritable_handlers = [handler, *manager.inheritable_handlers]
    return {**config, "callbacks": manager}


class ToolStart(BaseCallbackHandler):
    """Records whether a tool started, and with what. Inner middleware may change or skip a call."""

    run_inline = True
    started = False
    inputs: dict[str, Any] | None = None

    def on_tool_start(self, *args: Any, **kwargs: Any) -> None:
        # Later starts are of tools that this one calls.
        if not self.started:
            self.started, self.inputs = True, kwargs.get("inputs")


@dataclass(slots=True)
class _StreamedReply:
    message_id: str | None = None
    arguments: dict[str, list[str]] = field(default_factory=dict)
    """The pieces of each tool call's arguments, by the call's id."""
    call_at: dict[Any, str] = field(default_factory=dict)
    """A call's later chunks carry only its index."""


class ModelListener(BaseCallbackHandler):
    """Records what one attempt streamed, run by run, as inner middleware may call other models."""

    run_inline = ignore_chain = ignore_chat_model = True

    def __init__(self) -> None:
        self.abandoned = self.had_no_choices = self.had_calls = False
        self.shown: str | None = None
        """The id of the last message that a consumer of the run's stream may have been given."""
        self.reply: Any = None
        """The latest whole reply."""
        self._is_streamed = False
        self._streams: dict[UUID, _StreamedReply] = {}
        self._finished: dict[str | None, _StreamedReply] = {}

    def added_to(self, config: RunnableConfig) -> RunnableConfig:
        self._is_streamed = is_streamed(config)
        return with_handler(config, self)

    def arguments_of(self, reply: AIMessage) -> dict[str, str] | None:
        """Return the raw arguments of a reply's calls by id, or None if it was not streamed."""
        if (stream := self._finished.get(reply.id)) is None:
            return None
        return {id: "".join(pieces) for id, pieces in stream.arguments.items()}

    def on_llm_new_token(self, token: Any, *, chunk: Any = None, run_id: UUID, **_: Any) -> None:
        message = getattr(chunk, "message", None)
        stream = self._heard(run_id, getattr(message, "id", None))
        for piece in getattr(message, "tool_call_chunks", ()):
            if piece["id"]:
                stream.call_at[piece.get("index")] = piece["id"]
            if piece["args"]:
                id = stream.call_at.get(piece.get("index"), "")
                stream.arguments.setdefault(id, []).append(piece["args"])

    def on_stream_event(self, event: Any, *, run_id: UUID, **_: Any) -> None:
        starts = event.get("event") == "message-start"
        self._heard(run_id, (event.get("id") or event.get("message_id")) if starts else None)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        if self.abandoned and self._is_streamed:
            raise StreamAbandoned
        self.had_no_choices = not (response.generations and response.generations[0])
        if self.had_no_choices:
            return
        message = self.reply = getattr(response.generations[0][0], "message", None)
        self.had_calls = self.had_calls or bool(getattr(message, "tool_calls", None))
        id = getattr(message, "id", None)
        if (stream := self._streams.get(run_id)) is not None:
            self._finished[id] = stream
        if self._is_streamed and not (stream and stream.message_id):
            self.shown = id  # LangGraph streams such a message whole.

    def _heard(self, run_id: UUID, message_id: str | None) -> _StreamedReply:
        if self.abandoned:
            raise StreamAbandoned
        if (stream := self._streams.get(run_id)) is None:
            stream = self._streams[run_id] = _StreamedReply()
        if message_id and stream.message_id is None:
            self.shown = stream.message_id = message_id
        return stream
