"""Rewrite a history in the form that the strictest providers take. It is the last mend."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from recovery_engine.kinds.model.histories import in_order, plain, updated
from recovery_engine.kinds.model.provider_work import blocks_of
from recovery_engine.kinds.model.text_calls import names_of
from recovery_engine.protocol.questions import short_id

_ILLEGAL = re.compile(r"[^a-zA-Z0-9_-]")
_LEGAL_ID = re.compile(r"[a-zA-Z0-9_-]{1,40}")
_UNENCODABLE = re.compile(r"[\x00\ud800-\udfff]")


def in_plain_form(request: Any) -> Any:
    """Return the request with legal names and text, one system message, and roles in turn."""
    own = [] if request.system_message is None else [request.system_message]
    system = _as_one([m for m in (*own, *request.messages) if isinstance(m, SystemMessage)])
    others = in_order([m for m in request.messages if not isinstance(m, SystemMessage)])
    named = _with_legal_names(others, names_of(request.tools))
    messages = list(_in_turns(list(map(_with_legal_text, named))))
    if own:
        return request.override(system_message=system[0], messages=messages)
    return request.override(messages=[*system, *messages])


def _as_one(system: list[Any]) -> list[Any]:
    if len(system) > 1:
        is_text = all(isinstance(each.content, str) for each in system)
        blocks = [block for each in system for block in blocks_of(each)]
        system = [SystemMessage("\n\n".join(each.text for each in system) if is_text else blocks)]
    return list(map(_with_legal_text, system))


def _with_legal_names(messages: list[Any], offered: Collection[str]) -> Iterator[Any]:
    """Yield the messages with legal names, and with call ids that are legal and unique."""

    def legal(name: str) -> str:
        # The model would copy a changed name, and so call a tool that does not exist.
        return name if name in offered else _ILLEGAL.sub("_", name)[:64] or "unnamed"

    ids: dict[str, str] = {}
    for at, message in enumerate(messages):
        if isinstance(message, AIMessage):
            calls, bare = [], plain(message)
            for call in bare.tool_calls:
                id = str(call["id"])
                fits = _LEGAL_ID.fullmatch(id) and id not in ids
                ids[id] = id if fits else short_id(f"{at} {id}", 9)
                calls.append(_encodable(call | {"name": legal(call["name"]), "id": ids[id]}))
            # A provider's own blocks repeat the calls, so they go if a call changes.
            message = message if calls == message.tool_calls else updated(bare, tool_calls=calls)
        elif isinstance(message, ToolMessage):
            message = updated(message, tool_call_id=ids[str(message.tool_call_id)])
        yield updated(message, name=message.name and legal(message.name))


def _with_legal_text(message: Any) -> Any:
    content = _encodable(message.content)
    if isinstance(content, list):
        content = [block for block in content if not _is_blank(block)]
    if not content or _is_blank(content):
        content = "" if getattr(message, "tool_calls", None) else "[Empty.]"
    return updated(message, content=content)


def _is_blank(block: Any) -> bool:
    is_text = isinstance(block, dict) and block.get("type") == "text"
    text = block.get("text") or "" if is_text else block
    return isinstance(text, str) and not text.strip()


def _encodable(value: Any) -> Any:
    """Replace each NUL, and each half of a surrogate pair, at any depth."""
    if isinstance(value, dict):
        return {_encodable(key): _encodable(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_encodable, value))
    return _UNENCODABLE.sub("\ufffd", value) if isinstance(value, str) else value


def _in_turns(messages: list[Any]) -> Iterator[Any]:
    """Yield the messages with a filler wherever one side would speak twice, or the model last."""
    for message, following in zip(messages, [*messages[1:], None], strict=False):
        yield message
        if not isinstance(message, AIMessage):
            if isinstance(following, HumanMessage):
                yield AIMessage("[No reply.]")
        elif following is None or isinstance(following, AIMessage):
            yield HumanMessage("[Continue.]")
