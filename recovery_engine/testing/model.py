"""A chat model that fails in the ways that raise nothing, or refuses a history."""

import json
import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage, ToolMessage
from langchain_core.messages.tool import invalid_tool_call
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from pydantic import Field, PrivateAttr

from recovery_engine.kinds.model.histories import media_in
from recovery_engine.kinds.model.verdicts import REASONING

_IN_PLACE_OF_A_REPLY = {
    "discarded_call": ("", "MALFORMED_FUNCTION_CALL"),
    "empty": ("", "stop"),
    "filtered": ("", "content_filter"),
    "refusal": ("I cannot help with that.", "refusal"),
    "invalid_output": ("Here is the JSON that you asked for: {", "stop"),
}
_OF_A_CALL = ("malformed_call", "cut_off_call", "loop")
_FAULTS = (*_OF_A_CALL, *_IN_PLACE_OF_A_REPLY, "no_choices", "unfinished", "token_limit")


def _has_orphan(messages: list[BaseMessage]) -> bool:
    waiting: set[str | None] = set()
    for message in messages:
        if not isinstance(message, ToolMessage):
            waiting = {call["id"] for call in getattr(message, "tool_calls", ())}
        elif message.tool_call_id not in waiting:
            return True
    return False


def _has_block(test: Callable[[dict[str, Any]], bool]) -> Callable[[list[BaseMessage]], bool]:
    return lambda messages: any(
        isinstance(block, dict) and test(block) for m in messages for block in m.content
    )


_REFUSALS: dict[str, tuple[Callable[[list[BaseMessage]], Any], str]] = {
    "orphan_results": (_has_orphan, "A tool result must follow the call that it answers."),
    "media": (media_in, "Could not process image."),
    "cache_markers": (
        _has_block(lambda block: "cache_control" in block or "cachePoint" in block),
        "Unknown parameter: 'cache_control'.",
    ),
    "reasoning": (
        _has_block(lambda block: block.get("type") in REASONING),
        "Invalid signature in thinking block.",
    ),
}


class BadRequestError(Exception):
    """A provider's 400."""

    status_code = 400


class _Script:
    """The faults still to come, which the copies that `bind_tools` makes all share."""

    def __init__(self, faults: Iterable[str | None]) -> None:
        self.faults, self.lock = list(faults), threading.Lock()
        self.held: AIMessage | None = None
        """The real reply behind a spoilt one, so that a scripted model loses no turn."""
        self.last_call: AIMessage | None = None


class FaultyModel(BaseChatModel):
    """Stands in front of a chat model, real or scripted, and spoils its replies.

    Args:
        model: The model that gives the replies.
        faults: One for each request, in order, or None for a request that goes well. After the
            last, all go well. A fault of a tool call waits for a reply that makes one.
        refuses: What in a history draws a 400: `orphan_results`, `media`, `cache_markers` or
            `reasoning`.
        context: How many characters of text a request may hold before it overflows.
    """

    _inner: Any = PrivateAttr()
    _script: _Script = PrivateAttr()
    refuses: list[str]
    context: int | None
    model_name: str
    streaming: bool = True
    """It hands an unfinished reply to the callbacks as tokens."""
    requests: list[list[BaseMessage]] = Field(default_factory=list)
    """The messages of every request so far."""
    injected: list[str] = Field(default_factory=list)
    """The faults and refusals so far."""

    def __init__(
        self,
        model: Any,
        *faults: str | None,
        refuses: str | Iterable[str] = (),
        context: int | None = None,
    ) -> None:
        refuses = [refuses] if isinstance(refuses, str) else list(refuses)
        if not hasattr(model, "invoke"):
            raise TypeError(f"FaultyModel needs a chat model first, not {model!r:.60}.")
        if wrong := [fault for fault in faults if fault is not None and fault not in _FAULTS]:
            raise ValueError(f"A fault must be one of {', '.join(_FAULTS)}, not {wrong[0]!r:.60}.")
        if not set(refuses) <= _REFUSALS.keys():
            raise ValueError(f"refuses must be some of {', '.join(_REFUSALS)}, not {refuses}.")
        if context is not None and (type(context) is not int or context < 1):
            raise ValueError(f"context must be a number of characters above 0, not {context!r}.")
        name = getattr(model, "model_name", None) or type(model).__name__
        fields: dict[str, Any] = {"refuses": refuses, "context": context, "model_name": str(name)}
        super().__init__(cache=False, **fields)
        self._inner, self._script = model, _Script(faults)

    @property
    def _llm_type(self) -> str:
        return "faulty"

    def bind_tools(self, tools: Sequence[Any], **options: Any) -> Self:
        bound = self.model_copy()
        bound._inner = self._inner.bind_tools(tools, **options)
        return bound

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **options: Any,
    ) -> ChatResult:
        self.requests.append(messages)
        self._check(messages)
        with self._script.lock:
            reply, fault = self._next(messages, {"stop": stop, **options})
        if reply is not None and fault == "unfinished" and run_manager is not None:
            chunk = ChatGenerationChunk(message=AIMessageChunk(content=reply.content, id=reply.id))
            run_manager.on_llm_new_token(reply.text, chunk=chunk)
        return ChatResult(generations=[] if reply is None else [ChatGeneration(message=reply)])

    def _check(self, messages: list[BaseMessage]) -> None:
        for name in self.refuses:
            holds, complaint = _REFUSALS[name]
            if holds(messages):
                self.injected.append(name)
                raise BadRequestError(complaint)
        if self.context is not None and sum(len(m.text) for m in messages) > self.context:
            self.injected.append("overflow")
            raise BadRequestError("The request exceeds the model's maximum context length.")

    def _next(self, messages: list[BaseMessage], options: Any) -> tuple[Any, str | None]:
        script = self._script
        fault, reply = next(iter(script.faults), None), None
        if fault == "loop" and script.last_call is not None:
            reply = _with_new_ids(script.last_call)
        elif fault in _IN_PLACE_OF_A_REPLY:
            reply = _marked(*_IN_PLACE_OF_A_REPLY[fault])
        elif fault != "no_choices":
            # With no callbacks, or the real reply would be streamed beside the spoilt one.
            real = script.held or self._inner.invoke(messages, {"callbacks": []}, **options)
            script.held, script.last_call = None, real if real.tool_calls else script.last_call
            if fault == "loop" or (fault in _OF_A_CALL and not real.tool_calls):
                return real, None
            reply = real if fault is None else _spoilt(real, fault)
            script.held = None if fault in (None, "token_limit") else real
        del script.faults[:1]
        self.injected.extend([fault] if fault else [])
        return reply, fault


def _marked(text: str, reason: str | None, **fields: Any) -> AIMessage:
    marks = {"model_provider": "faulty", "finish_reason": reason}
    return AIMessage(text, id=f"faulty-{uuid4().hex}", response_metadata=marks, **fields)


def _with_new_ids(reply: AIMessage) -> AIMessage:
    calls = [{**call, "id": f"call_{uuid4().hex[:24]}"} for call in reply.tool_calls]
    return _marked("", "tool_calls", tool_calls=calls)


def _spoilt(reply: AIMessage, fault: str) -> AIMessage:
    if fault not in _OF_A_CALL:
        return _marked(_half(reply.text), "length" if fault == "token_limit" else None)
    *whole, last = _with_new_ids(reply).tool_calls
    if fault == "malformed_call":
        text = json.dumps(last["args"], default=str)[:-1]
        unread = invalid_tool_call(name=last["name"], args=text, id=last["id"])
        return _marked("", "tool_calls", tool_calls=whole, invalid_tool_calls=[unread])
    # As a client closes the JSON of a stream that was cut off inside a string.
    args = {name: _half(v) if isinstance(v, str) else v for name, v in last["args"].items()}
    return _marked("", "length", tool_calls=[*whole, {**last, "args": args}])


def _half(text: str) -> str:
    return text[: (len(text) + 1) // 2]
