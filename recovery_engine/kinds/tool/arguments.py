"""Check a tool call's arguments, pass them to functions, and apply a person's edits to them."""

import inspect
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, get_args, get_origin, get_type_hints

from langchain_core.runnables import RunnableConfig
from langchain_core.tools import BaseTool, InjectedToolCallId
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from pydantic import BaseModel, ValidationError

from recovery_engine.protocol.nesting import is_too_deep
from recovery_engine.protocol.questions import short_id


def schema_complaint(tool: BaseTool | None, args: Mapping[str, Any]) -> str | None:
    """Return why the tool's schema refuses these arguments, or None if it accepts them."""
    schema = tool.tool_call_schema if tool else None
    if isinstance(schema, dict):
        missing = (name for name in schema.get("required", ()) if name not in args)
        return next((f"{name}: Field required" for name in missing), None)
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        try:
            schema.model_validate(args)
        except ValidationError as error:
            return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
    return None


def unknown_name_complaint(tool: BaseTool | None, names: set[str]) -> str | None:
    """Return a complaint if a name is not an argument of the tool, which would silently drop it."""
    if tool is None:
        return None
    schema = tool.tool_call_schema
    if isinstance(schema, dict) and schema.get("additionalProperties"):
        return None
    if unknown := names - tool.args.keys():
        return f"it has no argument '{min(unknown)}' (it has: {', '.join(tool.args) or 'none'})"
    return None


def digest(tool: str, args: Mapping[str, Any]) -> str:
    """Return a short id that is equal for calls of the same tool with the same arguments."""
    try:
        return short_id(json.dumps([tool, args], sort_keys=True, default=str), 26)
    except RecursionError:
        read = {name: value for name, value in args.items() if not is_too_deep(value)}
        return short_id(json.dumps([tool, read, sorted(args)], sort_keys=True, default=str), 26)


def as_parsed(tool: BaseTool | None, args: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments as the tool's function gets them: typed, and with their defaults."""
    schema = tool.tool_call_schema if tool else None
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        with suppress(ValidationError):
            parsed = dict(schema.model_validate(args))
            return {n: v for n, v in parsed.items() if n in args or n not in ("args", "kwargs")}
    return dict(args)


def arguments_for(fn: Any, request: Any, args: Mapping[str, Any], config: Any) -> dict[str, Any]:
    """Return keyword arguments for `fn`, with the values that LangGraph injects into tools."""
    parameters, given = inspect.signature(fn).parameters, as_parsed(request.tool, args)
    if not any(each.kind is each.VAR_KEYWORD for each in parameters.values()):
        given = {n: value for n, value in given.items() if n in args or n in parameters}
    hints = {}
    with suppress(NameError, TypeError):
        hints = get_type_hints(fn, include_extras=True)
    for name in parameters.keys() - given.keys():
        given |= _injected(name, hints.get(name), request, config)
    return given


def _injected(name: str, hint: Any, request: Any, config: Any) -> dict[str, Any]:
    runtime, kinds = request.runtime, (get_origin(hint) or hint, *get_args(hint)[1:])
    for kind in kinds:
        if isinstance(kind, InjectedState) and kind.field:
            state = request.state
            return {
                name: state[kind.field] if isinstance(state, dict) else getattr(state, kind.field)
            }
    supplies = [
        (ToolRuntime, "runtime", runtime),
        (RunnableConfig, "config", config),
        (InjectedState, None, request.state),
        (InjectedStore, None, runtime.store),
        (InjectedToolCallId, None, request.tool_call["id"]),
    ]
    for marker, usual_name, value in supplies:
        if name == usual_name or any(marker in (kind, type(kind)) for kind in kinds):
            return {name: value}
    return {}


def edited(
    tool: BaseTool | None,
    args: Mapping[str, Any],
    changes: Mapping[str, Any],
    redact: Callable[[Any], Any],
) -> dict[str, Any]:
    """Return the arguments with a person's changes applied.

    A chat UI shows each argument, redacted, in a text box. It sends them all back, and one that was
    touched comes as the box's text: JSON, unless the argument is a string.
    """
    shown, schemas = redact(dict(args)), tool.args if tool else {}
    read = {
        name: _typed(value, shown.get(name, ""), schemas.get(name))
        for name, value in changes.items()
    }
    return dict(args) | {
        name: _unmasked(value, shown[name], args[name]) if name in shown else value
        for name, value in read.items()
    }


def _typed(value: Any, shown: Any, schema: Any) -> Any:
    """Parse a box's text as JSON, unless the tool takes text and the box held another type."""
    if not isinstance(value, str):
        return value
    try:
        parsed = json.loads(value)
    except (ValueError, RecursionError):
        return value
    if isinstance(parsed, str) or is_too_deep(parsed):
        return value
    return parsed if _kind(parsed) is _kind(shown) or not _takes_text(schema) else value


def _kind(value: Any) -> type:
    return float if type(value) is int else type(value)


def _takes_text(schema: Any) -> bool:
    if not isinstance(schema, dict):
        return True
    if choices := schema.get("anyOf") or schema.get("oneOf"):
        return any(map(_takes_text, choices))
    if "enum" in schema:
        return any(isinstance(choice, str) for choice in schema["enum"])
    # A reference is nearly always to an object, and a named choice does not read as JSON.
    return "$ref" not in schema and "string" in schema.get("type", "string")


def _unmasked(value: Any, shown: Any, real: Any) -> Any:
    """Restore the real value, at any depth, wherever the redacted one was left unchanged."""
    if value == shown:
        return real
    if all(isinstance(each, dict) for each in (value, shown, real)):
        kept = shown.keys() & real.keys()
        return {k: _unmasked(v, shown[k], real[k]) if k in kept else v for k, v in value.items()}
    if all(isinstance(each, list) for each in (value, shown, real)) and len(shown) == len(real):
        return [_item(index, value, shown, real) for index in range(len(value))]
    return value


def _item(index: int, items: list[Any], shown: list[Any], real: list[Any]) -> Any:
    """Restore one item of a list. Items may have moved, so match those that look alike by order."""
    item = items[index]
    alike = [was for seen, was in zip(shown, real, strict=True) if seen == item]
    if len(alike) == 1:
        return alike[0]
    if len(alike) == items.count(item):
        return alike[items[:index].count(item)]
    return _unmasked(item, shown[index], real[index]) if len(items) == len(shown) else item
