"""Describe what a call was given, so that a person can tell it from other calls of its step."""

import inspect
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import fields, is_dataclass
from datetime import date, time
from decimal import Decimal
from enum import Enum
from itertools import islice
from pathlib import PurePath
from typing import Any

from recovery_engine.core.call import Call
from recovery_engine.core.inputs import fields_of
from recovery_engine.diagnosis.redaction import Redactor
from recovery_engine.protocol.reports import shown

_SCALAR = str | int | float | Decimal | date | time | uuid.UUID | Enum | PurePath
_LIST = (list, tuple, set, frozenset)
_SHORT = 200
_LONGEST_TEXT = 500
_MOST_VALUES = 40
_DEEPEST_FIELD = 3


def describe_call(
    call: Call, redactor: Redactor, changes: Mapping[str, Any] | None = None
) -> str | None:
    """Return a step's or tool's arguments, or the short scalar fields of a node's input, redacted.

    `changes` are those that a person has made to the input.
    """
    with suppress(Exception):  # The input is the user's, and another thread may be changing it.
        return describe_arguments(_arguments(call, changes or {}), redactor)
    return None


def describe_arguments(arguments: Mapping[str, Any], redactor: Redactor) -> str | None:
    """Return arguments as short, redacted text."""
    data = redactor.data(_first_of(arguments, lambda value: _plain(value, redactor)))
    if (text := shown(data)) is None or text.endswith("}"):
        return text
    # It was cut off. An id or an amount must not be lost behind a long text.
    return shown(dict(sorted(data.items(), key=lambda item: len(str(item[1])))))


def describe_briefly(values: Mapping[str, Any], redactor: Redactor) -> str | None:
    """Return only the short scalars among these values, any of which may be a graph's state."""
    with suppress(Exception):
        return describe_arguments(_short(values, _DEEPEST_FIELD, with_lists=False), redactor)
    return None


def _arguments(call: Call, changes: Mapping[str, Any]) -> dict[str, Any]:
    (args, kwargs), state = call.passed, call.given[1]
    as_given: Callable[[Any], Any] = call.inputs.as_given if call.inputs else lambda value: value
    if args and state is not None:
        state = call.plain_state or state
        kept = fields_of(state)  # The first attempt's values are kept under this very dict.
        found = _fields(state, as_given(kept) if kept else None)
        was_sent = call.site is not None and call.site.was_sent
        given = {**({"input": state} if found is None else found), **changes}
        return _short(given, _DEEPEST_FIELD, with_lists=was_sent)
    named = dict(zip(_names(call.traits.fn, len(args)), args, strict=True)) | dict(kwargs)
    given = {name: as_given(value) for name, value in named.items() if name not in ("self", "cls")}
    return given | dict(changes)


def _names(fn: Any, count: int) -> list[str]:
    """Name so many positional arguments. Redaction knows a secret by its name."""
    parameters: list[inspect.Parameter] = []
    with suppress(TypeError, ValueError):
        parameters = list(inspect.signature(fn).parameters.values()) if count else []
    names = [each.name for each in parameters if each.kind < each.VAR_POSITIONAL][:count]
    rest = next((each.name for each in parameters if each.kind is each.VAR_POSITIONAL), "argument")
    return names + [f"{rest} {number}" for number in range(len(names) + 1, count + 1)]


def _plain(value: Any, redactor: Redactor, room: int = _MOST_VALUES) -> Any:
    """Return the start of a value as data, with about `room` values in it at most."""
    if isinstance(value, Enum):
        return _plain(value.value, redactor, room)
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return redactor.excerpt(value, _LONGEST_TEXT)
    if value is None or isinstance(value, _SCALAR):
        return value
    if room and (found := _fields(value)) is not None:
        each = (room - 1) // max(min(len(found), _MOST_VALUES), 1)
        return _first_of(found, lambda item: _plain(item, redactor, each))
    if room and isinstance(value, _LIST):
        items = list(islice(value, max(room // 2, 2)))
        start = [_plain(item, redactor, (room - 1) // len(items)) for item in items]
        return start + ([f"... {left} more"] if (left := len(value) - len(items)) else [])
    return f"<{type(value).__name__}>"  # Its `repr` could be slow, or hold anything.


def _first_of(found: Mapping[Any, Any], convert: Callable[[Any], Any]) -> dict[Any, Any]:
    start = {name: convert(value) for name, value in islice(found.items(), _MOST_VALUES)}
    return start | ({"...": f"{left} more"} if (left := len(found) - len(start)) else {})


def _short(found: Mapping[Any, Any], depth: int, *, with_lists: bool) -> dict[Any, Any]:
    """Keep the short scalars, also in nested records. A state's lists are its history."""
    kept: dict[Any, Any] = {}
    for name, value in islice(found.items(), 5 * _MOST_VALUES):
        if isinstance(value, _SCALAR):
            kept |= {name: value} if 0 < len(str(value)) <= _SHORT else {}
        elif (inner := _fields(value)) is not None:
            if depth > 1 and (inner := _short(inner, depth - 1, with_lists=with_lists)):
                kept[name] = inner
        elif with_lists and isinstance(value, _LIST) and value and name != "messages":
            kept[name] = value
    return kept


def _fields(value: Any, values: Mapping[str, Any] | None = None) -> Mapping[Any, Any] | None:
    """Return the fields that a record's `repr` would show. `values` stand in for its own."""
    kind: Any = type(value)
    if isinstance(value, Mapping):
        return value if values is None else values
    if isinstance(value, tuple) and hasattr(kind, "_fields"):
        names = list(kind._fields)
    elif is_dataclass(kind):
        names = [each.name for each in fields(kind) if each.repr]
    elif hasattr(kind, "model_fields_set"):
        names = [name for name, each in kind.model_fields.items() if each.repr and not each.exclude]
    else:
        return None
    read = values.get if values is not None else lambda name: getattr(value, name, None)
    return {name: read(name) for name in names if not name.startswith("_")}
