"""Convert between the parts of an A2A message and plain values."""

import base64
import json
from collections.abc import Iterable, Mapping
from itertools import groupby
from typing import Any
from urllib.parse import unquote_to_bytes

from a2a.types import Part
from google.protobuf.json_format import MessageToDict, ParseDict
from langchain_core.messages import BaseMessage
from pydantic_core import to_jsonable_python

from recovery_engine.diagnosis import Category, Failure
from recovery_engine.ledger.journal import storable

Content = str | list[Any]
"""The content of a LangChain message: text, or content blocks."""

_FILE_BLOCKS = ("image", "audio", "video", "file", "text-plain")


def part(value: Any) -> Part:
    """Make a text part from text, and a data part from anything else."""
    if isinstance(value, Part):
        return value
    return Part(text=storable(value)) if isinstance(value, str) else _data_part(value)


def _data_part(value: Any) -> Part:
    made = Part()
    # An object's repr can hold anything, so one that is not data is left out.
    data = to_jsonable_python(value, fallback=lambda _: None, inf_nan_mode="null")
    ParseDict(data, made.data)
    return made


def parts_of(message: BaseMessage) -> list[Part]:
    """Return a message's text, data and files as parts, without its reasoning and tool calls."""
    known = map(_as_standard, message.content_blocks)
    blocks = [block for block in known if block["type"] in ("text", "data", *_FILE_BLOCKS)]
    if all(block["type"] == "text" for block in blocks):
        return [part(str(message.text))] if message.text else []
    parts: list[Part] = []
    for is_text, run in groupby(blocks, lambda block: block["type"] == "text"):
        if not is_text:
            parts.extend(
                _data_part(b["data"]) if b["type"] == "data" else _file_part(b) for b in run
            )
        elif text := "".join(block["text"] for block in run):
            parts.append(part(text))
    return parts


def data_in(parts: Iterable[Part]) -> list[Any]:
    return [_with_integers(MessageToDict(p.data)) for p in parts if p.HasField("data")]


def text_of(parts: Iterable[Part], between: str = "\n") -> str:
    """Join the parts as one text: data as JSON, and a file as its address if it has one."""
    pieces = (
        json.dumps(data_in([p])[0], ensure_ascii=False, sort_keys=True)
        if p.HasField("data")
        else p.text or p.url
        for p in parts
    )
    return between.join(filter(None, pieces))


def content_of(parts: Iterable[Part]) -> Content:
    """Return the parts as a LangChain message's content: text, or blocks if there is a file."""
    parts = list(parts)
    return list(map(_block, parts)) if any(map(_is_file, parts)) else text_of(parts)


def with_files(text: str, parts: Iterable[Part]) -> Content:
    """Return `text`, followed by a content block for each file that was sent as bytes."""
    if files := [_block(p) for p in parts if p.HasField("raw")]:
        return [{"type": "text", "text": text}, *files] if text else files
    return text


def value_of(parts: Iterable[Part]) -> Any:
    """Return what a question or an answer holds: its data if any, else its text and files."""
    parts = list(parts)
    said = with_files(text_of(parts), parts)
    return next((data for data in data_in(parts) if data is not None), said)


def _as_standard(block: Any) -> Any:
    """Translate what LangChain does not: data, and files such as Gemini's or an MCP resource."""
    if block["type"] != "non_standard":
        return block
    if block["value"].get("type") == "data" and "data" in block["value"]:
        return block["value"]
    inner = block["value"].get("resource")
    own = inner if isinstance(inner, Mapping) else block["value"]
    if not (media_type := _first(own, "mime_type", "mimeType", "media_type")):
        return block
    data, text = _first(own, "data", "blob"), own.get("text")
    if isinstance(data, bytes):
        data = base64.b64encode(data)
    url = None if text else _first(own, "url", "uri", "file_uri")
    return {"type": "file", "mime_type": media_type, "base64": data, "text": text, "url": url}


def _first(block: Mapping[str, Any], *keys: str) -> Any:
    return next((block[key] for key in keys if block.get(key)), None)


def _file_part(block: Mapping[str, Any]) -> Part:
    name = block.get("filename") or (block.get("extras") or {}).get("filename")
    made = Part(filename=storable(name or ""), media_type=block.get("mime_type") or "")
    url = block.get("url") or ""
    if block.get("base64") is not None:
        made.raw = _decoded(block["base64"])
    elif url.startswith("data:"):
        head, _, body = url.removeprefix("data:").partition(",")
        made.raw = _decoded(body) if head.endswith(";base64") else unquote_to_bytes(body)
        made.media_type = made.media_type or head.removesuffix(";base64")
    elif url:
        made.url = url
    elif block.get("text") is not None:
        made.raw = storable(block["text"]).encode()
    elif id := block.get("file_id"):
        # Only the model's provider has the bytes, and a caller that shares it can fetch them.
        made.data.CopyFrom(part({"type": block["type"], "file_id": id}).data)
    else:
        raise _unsendable("has no bytes, URL or id")
    return made


def _decoded(text: str | bytes) -> bytes:
    try:
        packed = b"".join((text.encode() if isinstance(text, str) else text).split())
        return base64.b64decode(packed + b"=" * (-len(packed) % 4), b"-_", validate=True)
    except ValueError:
        raise _unsendable("is not valid base64") from None


def _unsendable(why: str) -> Failure:
    return Failure(
        f"A file in the graph's reply {why}",
        category=Category.LOGIC,
        code="INVALID_OUTPUT",
        hint="Give the content block a `url`, or `base64` and `mime_type`.",
    )


def _is_file(part: Part) -> bool:
    return part.WhichOneof("content") in ("raw", "url")


def _block(part: Part) -> dict[str, Any]:
    if not _is_file(part):
        return {"type": "text", "text": text_of([part])}
    kind = part.media_type.partition("/")[0]
    source = {"url": part.url} if part.url else {"base64": base64.b64encode(part.raw).decode()}
    return {
        "type": kind if kind in ("image", "audio", "video") else "file",
        "mime_type": part.media_type or "application/octet-stream",
        **source,
        **({"extras": {"filename": part.filename}} if part.filename else {}),
    }


def _with_integers(data: Any) -> Any:
    """Turn whole floats back into integers, since protobuf keeps every number as a float."""
    if isinstance(data, dict):
        return {key: _with_integers(value) for key, value in data.items()}
    if isinstance(data, list):
        return [_with_integers(item) for item in data]
    return int(data) if isinstance(data, float) and data.is_integer() else data
