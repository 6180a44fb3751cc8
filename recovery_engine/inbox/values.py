"""Read what a person typed as a value: plain text where text fits, and JSON elsewhere."""

import json
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from recovery_engine.diagnosis.redaction import Redactor
from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.state_keys import kinds_in

_MESSAGES = "(merged by add_messages)"
_MEANT_AS_JSON = re.compile(r"""\{|\[\s*(?:["'{\[]|[-\d.]+\s*,)""")
_LONGEST_SHOWN = 2000
_EXAMPLES = {"list of text": '["a", "b"]', "list": "[...]", "object": '{"key": "value"}'}


def example(type_text: str) -> str:
    """Show how to write a value of this type, if it takes JSON."""
    if type_text.endswith(_MESSAGES):
        return "Plain text, or a JSON list"
    return next((text for kind, text in _EXAMPLES.items() if type_text.startswith(kind)), "")


def read_value(typed: str, takes: str | None, keys: Mapping[str, str]) -> Any:
    """Read a whole value from one field. Return None if nothing is typed."""
    if not typed.strip():
        return None
    if takes != "object":
        return _text_or_json(typed, "The value")
    sample = json.dumps({next(iter(keys), "name"): "..."}, ensure_ascii=False)
    return _json(typed, "The value", f"Write it like {sample}, with double quotes.")


def read_fields(typed: Mapping[str, str], keys: Mapping[str, str]) -> dict[str, Any] | None:
    """Read an update from a field for each key. A field that is left empty changes nothing."""
    filled = {key: text for key, text in typed.items() if text.strip()}
    return {key: _field(key, text, keys.get(key, "")) for key, text in filled.items()} or None


def as_typed(value: Any, keys: Mapping[str, str], redact: Callable[[str], str]) -> dict[str, str]:
    """Turn a value back into its fields' texts, by key or under "", unless it holds a secret."""
    whole = json.dumps(value, ensure_ascii=False)
    if value is None or redact(whole) != whole:
        return {}
    if not (keys and isinstance(value, dict)):
        return {"": _typed("", value, "")}
    return {key: _typed(key, part, keys.get(key, "")) for key, part in value.items()}


def as_shown(value: Any, redact: Callable[[str], str]) -> str:
    """Write an answer's value for reading. It is stored as it was given, so it is redacted here."""
    if value is None or value == {}:
        return ""
    data = Redactor().data(value)
    text = redact(data if isinstance(data, str) else json.dumps(data, ensure_ascii=False))
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}..."


def _typed(key: str, value: Any, type_text: str) -> str:
    with suppress(InvalidAnswer):
        if isinstance(value, str) and _field(key, value, type_text) == value:
            return value
    return json.dumps(value, ensure_ascii=False)


def _field(key: str, typed: str, type_text: str) -> Any:
    kinds = kinds_in(type_text)
    if kinds is not None and "text" in kinds:
        return _text(typed)
    if kinds is None:
        read = _text_or_json(typed, f"'{key}'")
        if type_text.endswith(_MESSAGES) and not isinstance(read, list | dict):
            # LangGraph would take bare text for the user's words, and a result is the agent's.
            return [{"role": "assistant", "content": str(read)}]
        return read
    if {"list", "object"} & set(kinds):
        return _json(typed, f"'{key}'", f"Write it like {example(type_text)}.")
    with suppress(ValueError, RecursionError):
        return json.loads(typed.lower())
    return _text(typed)  # It is then refused for its type, which says more than a parser would.


def _text_or_json(typed: str, what: str) -> Any:
    text = _text(typed)
    if _MEANT_AS_JSON.match(text):
        return _json(text, what, "To send it as text, put double quotes around it.")
    with suppress(ValueError, RecursionError):
        read = json.loads(text)
        # A receipt such as 1.10 or 12e4 is no number, since it would not come back as typed.
        if isinstance(read, str | list) or (
            read is not None and json.dumps(read, allow_nan=False) == text
        ):
            return read
    return text


def _text(typed: str) -> str:
    return typed.strip().replace("\r\n", "\n")


def _json(text: str, what: str, advice: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise InvalidAnswer(f"{what} is not JSON ({where}). {advice}") from None
    except (ValueError, RecursionError):
        raise InvalidAnswer(f"{what} is too large or nested too deeply.") from None
