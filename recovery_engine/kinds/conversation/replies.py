"""Find, read and write the ToolMessages that answer a model's calls."""

import ast
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.messages import AIMessage, ToolCall, ToolMessage
from langgraph.types import Command

from recovery_engine.diagnosis import Redactor
from recovery_engine.protocol.nesting import DEEPEST

CHANGED_ARGUMENTS = "recovery_arguments"
"""The `response_metadata` key for arguments that a person changed. Saved threads hold it."""

PROVIDER_RAN = "recovery_provider_ran"
"""The key on a model's reply for the MCP calls of replies that it replaced. Threads hold it too."""

_SHORT = 1000
_LARGEST_OBJECT = 100_000
_MAY_BE_ONE = re.compile(r"\s*(\{|error)", re.IGNORECASE)
_KEYS = re.compile(r"""["'](?:error|ok|success)["']\s*:""", re.IGNORECASE)
_ERROR_TEXT = re.compile(
    r"\s*(?:error\s*:|(?:Error|ERROR)\b"
    r"(?!-| (?:rates?(?! limit)|counts?|budgets?|logs?|bars?|margins?|correction)\b))"
)
# A dict that holds an exception is no JSON, so LangChain prints it.
_PRINTED = re.compile(
    r"""(?P<exception>'(?i:error)': \w*(?:Error|Exception|Timeout|Failure)\w*\()"""
    r"""|(?P<opens>[\[{(])|(?P<closes>[\]})])|'(?:[^'\\]|\\.)*+'?|"(?:[^"\\]|\\.)*+"?"""
)
_ERROR_FIELD = re.compile("error|exception|traceback|stderr", re.IGNORECASE)
_WHY_FIELDS = ("message", "msg", "detail", "details", "reason")
"""Where a record with no field for its error says what went wrong."""
_NO_ERROR = {"", "0", "false", "none", "null", "nil", "n/a", "no", "no error", "ok", "success"}


def replies_in(output: Any, channel: str) -> Iterator[ToolMessage]:
    """Yield the ToolMessages in a tool's output: a message, a Command or a list of them."""
    if isinstance(output, ToolMessage):
        yield output
    elif isinstance(output, Command):
        update = output.update
        yield from replies_in(
            update.get(channel) if isinstance(update, Mapping) else update, channel
        )
    elif isinstance(output, list):
        for part in output:
            yield from replies_in(part, channel)


def each_reply(output: Any, change: Callable[[ToolMessage], ToolMessage]) -> Any:
    """Apply `change` to each ToolMessage in an output. Return the same object if none changes."""
    if isinstance(output, ToolMessage):
        return change(output)
    if isinstance(output, Command):
        update = output.update
        if not isinstance(update, Mapping):
            new = each_reply(update, change)
        elif changed := {k: n for k, v in update.items() if (n := each_reply(v, change)) is not v}:
            new = {**update, **changed}
        else:
            return output
        return output if new is update else replace(output, update=new)
    if isinstance(output, list):
        parts = [
            each_reply(p, change) if isinstance(p, ToolMessage | Command) else p for p in output
        ]
        return output if all(new is old for new, old in zip(parts, output, strict=True)) else parts
    return output


def masked(reply: ToolMessage, redact: Callable[[str], str]) -> ToolMessage:
    """Redact a reply's text. Return the same reply if it holds nothing to redact."""
    text = redact(reply.text)
    return reply if text == reply.text else reply.model_copy(update={"content": text})


def masked_result(reply: ToolMessage, redactor: Redactor) -> ToolMessage:
    """Redact a result that reads as an error. A record keeps its data, except for credentials."""
    if not (record := _object_in(reply.text)):
        return masked(reply, redactor)
    named = [key for key in record if _ERROR_FIELD.search(str(key))]
    named = named or [key for key in record if str(key).lower() in _WHY_FIELDS]
    as_text = partial(json.dumps, ensure_ascii=False, default=str, skipkeys=True)
    text, errors = str(reply.text), {key: record[key] for key in named}
    if redactor(said := as_text(errors)) != said:
        text = as_text(record | redactor.data(errors))
    return masked(reply, lambda _: redactor.credentials(text))


def redacted(reply: ToolMessage, redact: Callable[[str], str]) -> ToolMessage:
    """Redact a reply only if it is an error."""
    return masked(reply, redact) if reply.status == "error" else reply


def with_arguments(reply: ToolMessage, arguments: Mapping[str, Any]) -> ToolMessage:
    """Note beside the content that a person changed the call's arguments to these."""
    noted = {CHANGED_ARGUMENTS: json.dumps(arguments, ensure_ascii=False, default=str)}
    return reply.model_copy(update={"response_metadata": reply.response_metadata | noted})


def with_change_notice(reply: ToolMessage) -> ToolMessage:
    """Prefix a reply with the arguments that a person gave, which the model has not seen."""
    if (arguments := reply.response_metadata.get(CHANGED_ARGUMENTS)) is None:
        return reply
    notice = f"A person changed this call's arguments to {arguments}. Its result:\n"
    if isinstance(reply.content, str):
        return reply.model_copy(update={"content": notice + reply.content})
    return reply.model_copy(update={"content": [{"type": "text", "text": notice}, *reply.content]})


def error_in(reply: ToolMessage) -> str | None:
    """Return a successful result's text if all of it is an error. Data must not match."""
    text = _only_text(reply.content)
    if text is None or (start := _MAY_BE_ONE.match(text)) is None:
        return None
    if start[1] != "{":
        return text if len(text) <= _SHORT and _ERROR_TEXT.match(text) else None
    if len(text) > _LARGEST_OBJECT or not _KEYS.search(text):
        return None
    fields = {str(name).lower(): value for name, value in _object_in(text).items()}
    failed = fields.get("ok") is False or fields.get("success") is False
    failed = failed or (not fields and _holds_an_exception(text))
    return text if failed or _is_an_error(fields.get("error")) else None


def _holds_an_exception(text: str) -> bool:
    """Return whether a printed dict's own `error` is an exception object."""
    depth = 0
    for token in _PRINTED.finditer(text):
        if token.lastgroup == "exception" and depth == 1:
            return True
        depth += -1 if token.lastgroup == "closes" else token.lastgroup is not None
        if depth == 0:
            break
    return False


def _only_text(content: Any) -> str | None:
    match content:
        case str(text) | [str(text)] | [{"type": "text", "text": str(text)}]:
            return text
    return None


def _object_in(text: str) -> dict[Any, Any]:
    """Parse JSON or a printed dict. Return an empty dict for anything else."""
    for read in (json.loads, ast.literal_eval):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return found if isinstance(found := read(text.strip()), dict) else {}
    return {}


def _is_an_error(value: object, depth: int = 1) -> bool:
    if isinstance(value, str):
        return value.strip().lower() not in _NO_ERROR
    if isinstance(value, dict) and depth < DEEPEST:  # Such as {"code": 0, "message": ""}.
        return any(_is_an_error(part, depth + 1) for part in value.values())
    return bool(value) and not isinstance(value, float)  # A fraction is a measurement.


def replies_to_unread_calls(reply: AIMessage, messages: Sequence[Any]) -> list[ToolMessage]:
    """Answer the unparsable calls, which ToolNode skips though providers need their results."""
    answered = {m.tool_call_id for m in messages if isinstance(m, ToolMessage)}
    unread = (c for c in reply.invalid_tool_calls if c["id"] and c["id"] not in answered)
    return [not_run(call, "its arguments were not valid JSON") for call in unread]


def not_run(call: Mapping[str, Any], why: str) -> ToolMessage:
    text = f"This call was not run, because {why}."
    return ToolMessage(text, name=call["name"], tool_call_id=call["id"], status="error")


def with_notice(reply: ToolMessage, notice: str) -> ToolMessage:
    if isinstance(reply.content, str):
        return reply.model_copy(update={"content": reply.content + notice})
    return reply.model_copy(update={"content": [*reply.content, {"type": "text", "text": notice}]})


def no_result(call: ToolCall, why: str, metadata: dict[str, Any]) -> ToolMessage:
    """Return a stand-in result for a call that was interrupted."""
    return ToolMessage(
        f"This call has no result, because {why}. It may or may not have taken effect.",
        name=call["name"],
        tool_call_id=call["id"],
        status="error",
        response_metadata=metadata,
    )
