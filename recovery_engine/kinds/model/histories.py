"""Rewrite or shorten a conversation so that a provider accepts it. Originals are not changed."""

import base64
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_core.messages.tool import tool_call
from langchain_core.messages.utils import count_tokens_approximately

from recovery_engine.kinds.conversation.replies import (
    PROVIDER_RAN,
    each_reply,
    no_result,
    with_change_notice,
)
from recovery_engine.kinds.conversation.transcript import exchanges
from recovery_engine.kinds.model.provider_work import is_notice, mcp_calls_in, notices

Place = tuple[str, int]
"""A content block: its message's key, and its index there."""

_MARKERS = frozenset({"cache_control", "cachePoint", "prompt_cache_breakpoint", "prompt_cache_key"})
_MEDIA = frozenset(
    {"image", "image_url", "input_image", "file", "input_file", "document"}
    | {"audio", "input_audio", "video", "video_url", "media"}
)
_SIGNATURES = {
    "image/png": b"\x89PNG",
    "image/jpeg": b"\xff\xd8\xff",
    "image/gif": b"GIF8",
    "image/webp": b"RIFF",
    "application/pdf": b"%PDF",
}
_NO_MEDIA = "[An attachment was left out here, because the model's provider could not read it.]"


def keyed(messages: list[Any]) -> Iterator[tuple[str, Any]]:
    """Yield each message with a key that identifies it in later requests too."""
    return ((message.id or f"#{at}", message) for at, message in enumerate(messages))


def with_notices(messages: list[Any]) -> tuple[list[Any], bool]:
    """Tell the model of missing results, changed arguments and calls that its provider made.

    Also return whether any result was missing.
    """
    paired, told = _paired(messages), []
    for message in each_reply(paired, with_change_notice):
        told += [*notices(getattr(message, "response_metadata", {}).get(PROVIDER_RAN, ())), message]
    return told, len(paired) > len(messages)


def _paired(messages: list[Any]) -> list[Any]:
    """Add a stand-in result for each call that a new turn cut off."""
    paired = []
    for exchange in reversed([*exchanges(messages)]):
        cut_off = exchange.calls_without_result()
        opening, *results = exchange.messages
        paired += [
            opening,
            *(no_result(call, "a new turn began", {}) for call in cut_off),
            *results,
        ]
    return paired


def in_order(messages: list[Any]) -> list[Any]:
    """Put each result straight after its call. Turn a result that has no call into text."""
    units: list[list[Any]] = []
    waiting: dict[str | None, list[Any]] = {}
    for exchange in reversed([*exchanges(messages)]):
        if (opening := exchange.opening) is not None:
            units.append([opening])
        for call in (*exchange.calls, *getattr(opening, "invalid_tool_calls", ())):
            waiting[call["id"]] = units[-1]
        for result in exchange.adjacent_results:
            if (unit := waiting.pop(result.tool_call_id, None)) is not None:
                unit.append(result)
            else:
                units.append([_as_text(result)])
    ordered = _paired([message for unit in units for message in unit])
    first = next((at for at, m in enumerate(ordered) if not isinstance(m, SystemMessage)), None)
    if first is not None and isinstance(ordered[first], AIMessage):
        ordered.insert(first, HumanMessage("[The conversation begins.]"))
    return ordered


def _as_text(result: ToolMessage) -> HumanMessage:
    lead = f"[Output of an earlier call to {result.name or 'a tool'}. The user did not write it.]\n"
    if isinstance(result.content, str):
        return HumanMessage(lead + result.content)
    return HumanMessage([{"type": "text", "text": lead}, *result.content])


def without_markers(request: Any) -> Any:
    """Return the request without any marker for a provider's prompt cache."""
    system = request.system_message
    return request.override(
        messages=[_unmarked_message(message) for message in request.messages],
        system_message=system and _unmarked_message(system),
        tools=[_unmarked_tool(tool) for tool in request.tools if not _is_marker(tool)],
        model_settings=_unmarked(request.model_settings),
    )


def _unmarked_message(message: Any) -> Any:
    return updated(
        message,
        content=_unmarked(message.content),
        additional_kwargs=_unmarked(message.additional_kwargs),
    )


def _unmarked_tool(tool: Any) -> Any:
    if isinstance(tool, Mapping):
        return _unmarked(tool)
    return updated(tool, extras=_unmarked(tool.extras)) if getattr(tool, "extras", None) else tool


def _unmarked(value: Any) -> Any:
    """Remove cache markers, but not from a call's arguments, which may use the same key."""
    if isinstance(value, list):
        return [_unmarked(block) for block in value if not _is_marker(block)]
    if not isinstance(value, Mapping):
        return value
    kept = ((key, inner) for key, inner in value.items() if key not in _MARKERS)
    return {key: _unmarked(inner) if key in ("content", "extras") else inner for key, inner in kept}


def _is_marker(block: Any) -> bool:
    inner = block.get("value", block) if isinstance(block, Mapping) else None
    return isinstance(inner, Mapping) and "cachePoint" in inner


def updated(model: Any, **fields: Any) -> Any:
    """Return a copy with these fields, or the same object if it has them already."""
    same = all(getattr(model, name) == value for name, value in fields.items())
    return model if same else model.model_copy(update=fields)


def is_plain(message: Any) -> bool:
    """Return False for a model's reply that is empty, or holds more than text and calls."""
    if not isinstance(message, AIMessage):
        return True
    extra = any(key != "tool_calls" and value for key, value in message.additional_kwargs.items())
    bare = isinstance(message.content, str) and bool(message.content.strip() or message.tool_calls)
    return bare and not extra and not message.invalid_tool_calls


def plain(reply: AIMessage) -> AIMessage:
    """Return only a reply's text and calls, without provider-specific reasoning and ids."""
    unread = [
        tool_call(name=c["name"] or "", args={}, id=c["id"]) for c in reply.invalid_tool_calls
    ]
    calls = [*reply.tool_calls, *(call for call in unread if call["id"])]
    ran = "".join(f"[{call}]\n" for call in mcp_calls_in(reply).values())
    text = ran + reply.text if ran or reply.text.strip() else "" if calls else "[No reply.]"
    return AIMessage(text, tool_calls=calls, name=reply.name)


def media_in(messages: list[Any]) -> dict[Place, Mapping[str, Any]]:
    return {
        (key, at): block
        for key, message in keyed(messages)
        if isinstance(message.content, list)
        for at, block in enumerate(message.content)
        if isinstance(block, Mapping) and _is_media(block)
    }


def _is_media(block: Mapping[str, Any]) -> bool:
    """Return whether a block is an attachment. Bedrock's own blocks have no type."""
    return block["type"] in _MEDIA if "type" in block else not _MEDIA.isdisjoint(block)


def without_media(key: str, message: Any, places: Collection[Place]) -> Any:
    if not places or isinstance(message.content, str):
        return message
    notice = {"type": "text", "text": _NO_MEDIA}
    blocks = [notice if (key, at) in places else block for at, block in enumerate(message.content)]
    return updated(message, content=blocks)


def _source(block: Mapping[str, Any]) -> Mapping[str, Any]:
    source = block.get("source") or block.get("image_url") or block
    return source if isinstance(source, Mapping) else {"url": source}


def url_of(block: Mapping[str, Any]) -> Any:
    return _source(block).get("url")


def is_damaged(block: Mapping[str, Any]) -> bool:
    """Return whether an attachment's data is plainly not of the type that it states."""
    source = _source(block)
    kind = source.get("mime_type") or source.get("media_type")
    data = source.get("base64", source.get("data"))
    if isinstance(url := source.get("url"), str) and url.startswith("data:"):
        kind, _, data = url[5:200].partition(";base64,")
    if not isinstance(data, str) or kind not in _SIGNATURES:
        return False
    try:
        return not base64.b64decode(data[:16]).startswith(_SIGNATURES[kind])
    except ValueError:
        return True


def trimmed(messages: list[Any], share: float) -> list[Any]:
    """Drop the oldest messages until about `share` of the tokens are left.

    System messages, the user's last message, later notices and the latest exchange always stay.
    """
    units = [exchange.messages for exchange in exchanges(messages)][::-1]
    spoken = [at for at, unit in enumerate(units) if isinstance(unit[0], HumanMessage)]
    asked = max((at for at in spoken if not is_notice(units[at][0])), default=-1)
    staying = {len(units) - 1, *(at for at in spoken if at >= asked)}
    excess = count_tokens_approximately(messages) * (1 - share)
    kept: list[Any] = []
    begun = False
    for at, unit in enumerate(units):
        needed = at in staying or isinstance(unit[0], SystemMessage)
        # Several providers refuse a conversation that the assistant opens.
        opens_wrongly = at < asked and not begun and isinstance(unit[0], AIMessage)
        if needed or (excess <= 0 and not opens_wrongly):
            kept += unit
            begun = begun or isinstance(unit[0], HumanMessage)
        else:
            excess -= count_tokens_approximately(unit)
    return kept


def longest_result(messages: list[Any]) -> int:
    """Return the length of the longest tool result, in characters."""
    return max((len(m.text) for m in messages if isinstance(m, ToolMessage)), default=0)


def is_mostly_one_exchange(messages: list[Any]) -> bool:
    """Return whether the results of one exchange make up more than half of the conversation."""
    largest = max(
        (count_tokens_approximately(each.adjacent_results) for each in exchanges(messages)),
        default=0,
    )
    return 2 * largest > count_tokens_approximately(messages)


def cut(message: Any, length: int) -> Any:
    """Cut the middle out of a tool's result, so that at most `length` characters of it are left."""
    if not isinstance(message, ToolMessage) or len(text := str(message.text)) <= length:
        return message
    gap = f"[{len(text) - length:,} characters were cut here, to fit the model's context.]"
    content: Any = f"{text[: length // 2]}\n{gap}\n{text[len(text) - (length + 1) // 2 :]}"
    if isinstance(message.content, list):
        others = [b for b in message.content if isinstance(b, dict) and b.get("type") != "text"]
        content = [{"type": "text", "text": content}, *others]
    return message.model_copy(update={"content": content})
