"""Find a tool call that a model wrote as text, because its server did not parse the markup."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

# DeepSeek's tokens are written with U+FF5C for a bar and U+2581 for a space.
_OPENING = (
    r"<[\w:|\uff5c]{0,20}(?:(?:tool|function)[_\u2581]?(?:calls?|use|code)|python_(?:tag|start)"
    r"|action)(?:[_\u2581](?:begin|start))?[|\uff5c]?>"
    r"|<[\w:|\uff5c]{0,20}(?:invoke|function|tool|tool_call)(?:\s+name)?=[\"']?"
    r"|\[TOOL_(?:CALLS?|REQUEST)\]|\bto=(?=functions\.)"
)
_BEFORE_THE_NAME = (
    r"[\s\[]*+(?:\{(?s:.){0,2000}?[\"'](?:name|tool|tool_name|function)[\"']\s*:\s*[\"']"
    r"|function<.tool.sep.>|functions\.|call:|<(?:tool_)?name>)?"
)
_NAME = r"(?P<name>[\w.-]+?)(?=\.call\(|\s*[\"'<>\[{(:`]|\s+json)"
_CALL = re.compile(f"(?:{_OPENING}){_BEFORE_THE_NAME}{_NAME}", re.IGNORECASE)
_QUOTED = re.compile(r"(?s:(```|~~~).*?(?:\1|\Z))|`[^`\n]+`|^ *> .*", re.MULTILINE)
_ONLY_MARKUP = re.compile(r"(?:\s|<[^<>]+>|assistant|commentary|analysis)*+")
_CLOSING = re.compile(r"(?:</[^<>]+>|<[^<>]*(?:[|\uff5c]|_call)>|[}\]]|[\"'\d(]\))\Z")
_EXPLAINS = re.compile(
    r"(?i)\b(?:examples?|e\.g|for instance|such as|like (?:this|so)|looks? like|format|syntax)\b"
    r"[^.!?]*\Z"
)
_NEAR = 100


def names_of(tools: Iterable[Any]) -> list[str]:
    """Return the names of a request's tools, be they objects or any provider's dicts."""
    return [name for tool in tools if isinstance(name := _name_of(tool), str)]


def _name_of(tool: Any) -> object:
    if not isinstance(tool, Mapping):
        return getattr(tool, "name", None) or getattr(tool, "__name__", None)
    inner = tool.get("function") or tool.get("toolSpec")
    return _name_of(inner) if inner else tool.get("name") or tool.get("title")


def written_call(text: str, tools: Collection[str]) -> str | None:
    """Return the offered tool that the text calls in markup.

    The markup must open or close the text. Inside prose, or as code, it is only being shown.
    """
    if not tools or not _CALL.search(text):
        return None
    prose = _QUOTED.sub("`", text)
    call = next((found for found in _CALL.finditer(prose) if found["name"] in tools), None)
    if call is None or _EXPLAINS.search(before := prose[: call.start()][-_NEAR:]):
        return None
    stands_alone = _ONLY_MARKUP.fullmatch(before) or _CLOSING.search(text.rstrip()[-_NEAR:])
    return call["name"] if stands_alone else None
