"""Send one request to a model, and raise if its reply is flawed."""

from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.config import get_config

from recovery_engine.agents.internals import calls_the_model
from recovery_engine.core.modes import Mode
from recovery_engine.core.signals import is_a
from recovery_engine.graph.internals import ambient
from recovery_engine.kinds.model import verdicts
from recovery_engine.kinds.model.listener import ModelListener, is_streamed
from recovery_engine.kinds.model.memory import ModelMemory
from recovery_engine.kinds.model.text_calls import names_of
from recovery_engine.kinds.model.verdicts import (
    NO_CHOICES,
    Flaw,
    Flawed,
    ReplyVerdict,
    is_of_a_provider,
)

_DECISIVE = (Flaw.SPOILT, Flaw.REFUSED)
"""The flaws that explain why structured output is missing."""

Handler = Callable[[Any], Any]
"""Sends a request, sync or async, under the ambient config."""


async def send(
    handler: Handler,
    mode: Mode,
    request: Any,
    listener: ModelListener,
    memory: ModelMemory,
) -> Any:
    """Send the request through `handler`, and return the response."""
    kind: type = type(request.model)
    config = get_config()
    if _may_stream(kind) or is_streamed(config) or getattr(request, "needs_listener", False):
        with ambient(listener.added_to(config)):
            response = await mode.run(handler, request)
    else:
        response = await mode.run(handler, request)
    for reply in response.result:
        if isinstance(reply, AIMessage):
            verdict = judged(reply, request.model, names_of(request.tools), listener, memory)
            if flaw := getattr(response, "flaw", None):
                verdict = verdict if verdict and verdict.flaw in _DECISIVE else flaw
            lacks_output = request.response_format and response.structured_response is None
            if lacks_output and not (verdict and verdict.flaw in _DECISIVE):
                verdict = _unstructured(request, handler, response, reply) or verdict
            for call in reply.tool_calls:
                # Some servers give none, and LangGraph then crashes after it has run the tool.
                call["id"] = f"call_{uuid4().hex[:24]}" if call["id"] is None else call["id"]
            if verdict:
                raise Flawed(verdict, response, reply)
    return response


def _unstructured(
    request: Any, handler: Any, response: Any, reply: AIMessage
) -> ReplyVerdict | None:
    """Judge structured output that comes as a tool call, for which LangChain raises nothing."""
    marked = verdicts.has_provider_metadata(reply)
    if complaints := [each.text for each in response.result if isinstance(each, ToolMessage)]:
        return verdicts.invalid_output(reply, complaints[0]) if marked else None
    if reply.tool_calls or is_a(request.response_format, "ProviderStrategy"):
        return None
    if not request.tools:
        # LangChain would ask again by itself, but not once a middleware wraps tool calls.
        return verdicts.missing_output(Flaw.SPOILT)
    # Middleware inside ours may have taken the format out of the request.
    return verdicts.missing_output(Flaw.EMPTY) if marked and calls_the_model(handler) else None


@lru_cache(256)
def _may_stream(kind: type) -> bool:
    """Return whether such a model may stream even when nobody reads the run's stream."""
    if not issubclass(kind, BaseChatModel):
        return True
    return is_of_a_provider(kind) or "streaming" in kind.model_fields


def judged(
    reply: AIMessage,
    model: Any,
    tools: Collection[str],
    listener: ModelListener,
    memory: ModelMemory,
) -> ReplyVerdict | None:
    """Return what is wrong with the reply of this model, if anything."""
    if listener.had_calls and not (reply.tool_calls or reply.invalid_tool_calls):
        return None  # Middleware inside ours has taken the calls out.
    streamed = listener.arguments_of(reply)
    if streamed is None:
        return verdicts.judge(reply, tools=tools)
    marked = verdicts.has_provider_metadata(reply)
    # Ollama's client marks only a stream's last chunk, and OpenAI's only one that has a choice.
    kind: type = type(model)
    if not marked and not is_of_a_provider(kind):
        return None
    if not marked and not (reply.content or reply.tool_calls or reply.invalid_tool_calls):
        return NO_CHOICES
    needs_reason = verdicts.gives_reasons(model)
    verdict = verdicts.judge(reply, streamed, tools=tools, needs_reason=needs_reason)
    if verdicts.reasons_of(reply):
        memory.gives_reasons = True
    elif memory.gives_reasons is False and verdict and verdict.flaw is Flaw.UNFINISHED:
        return None
    return verdict
