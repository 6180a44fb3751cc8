"""Describe what a call was given, so that a person can tell it from other calls of its step."""

import inspect
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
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
_SHORT = 200
_LONGEST_TEXT = 500
_MOST_VALUES = 40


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
    first = islice(arguments.items(), _MOST_VALUES)
    data = redactor.data({name: _plain(value, redactor) for name, value in first})
    if (text := shown(data)) is None or text.endswith("}"):
        return text
    # It was cut off. An id or an amount must not be lost behind a long text.
    return shown(dict(sorted(data.items(), key=lambda item: len(str(item[1])))))


def _arguments(call: Call, changes: Mapping[str, Any]) -> dict[str, Any]:
    (args, kwargs), state = call.passed, call.given[1]
    as_given: Callable[[Any], Any] = call.inputs.as_given if call.inputs else lambda value: value
    if args and state is not None:
        fields = fields_of(call.plain_state or state)
        fields = {"input": state} if fields is None else as_given(fields)
        return {
            name: value
            for name, value in {**fields, **changes}.items()
            if isinstance(value, _SCALAR) and 0 < len(str(value)) <= _SHORT
        }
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
    if room and isinstance(value, list | tuple | set | frozenset):
        items = list(islice(value, max(room // 4, 2)))
        return [_plain(item, redactor, (room - 1) // len(items)) for item in items]
    fields = value if isinstance(value, Mapping) else fields_of(value)
    if not room or fields is None:
        return f"<{type(value).__name__}>"  # Its `repr` could be slow, or hold anything.
    pairs = list(islice(fields.items(), _MOST_VALUES))
    return {name: _plain(item, redactor, (room - 1) // len(pairs)) for name, item in pairs}
