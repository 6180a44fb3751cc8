"""Find the tool calls whose arguments were not valid JSON, though LangChain may hide that."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.utils.json import parse_partial_json


def unparsed_calls(
    reply: AIMessage, streamed: Mapping[str, str] | None
) -> list[tuple[str | None, str | None]]:
    """Return the name and the raw arguments of each such call."""
    wrong = [(call["name"], call["args"]) for call in reply.invalid_tool_calls]
    if not wrong and (raw := streamed or dict(_raw_arguments(reply))):
        texts = ((call, raw.get(call["id"] or "")) for call in reply.tool_calls)
        wrong = [(call["name"], text) for call, text in texts if _was_guessed(call["args"], text)]
    return wrong


def _raw_arguments(reply: AIMessage) -> Iterator[tuple[str, str]]:
    """Yield each call's id and unparsed arguments, where the client left them in the message."""
    for block in reply.content:
        if isinstance(block, dict) and block.get("type") in ("tool_use", "function_call"):
            text = block.get("partial_json") or block.get("arguments") or block.get("input")
            if isinstance(text, str):
                yield str(block.get("call_id") or block.get("id")), text
    for call in reply.additional_kwargs.get("tool_calls") or ():
        function = call.get("function") if isinstance(call, Mapping) else None
        if isinstance(function, Mapping) and isinstance(text := function.get("arguments"), str):
            yield str(call.get("id")), text


def _was_guessed(arguments: Mapping[str, Any], text: str | None) -> bool:
    """Return whether LangChain silently made these arguments by completing broken JSON."""
    if not text or not (text := text.strip()):
        return False
    try:
        end = json.JSONDecoder(strict=False).raw_decode(text)[1]
        # Some servers send the whole of the arguments twice.
        if text[end:].strip() in ("", "{}", text[:end]):
            return False
    except (ValueError, RecursionError):
        pass
    try:
        # If they differ, a person or other middleware has repaired them.
        return bool(parse_partial_json(text) == arguments)
    except (ValueError, RecursionError):
        return False
