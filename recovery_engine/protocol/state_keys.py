"""The keys of a graph's state, with their types in a person's words, and what fits them."""

import dataclasses
import json
import operator
from collections.abc import Callable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

ANYTHING = "anything"

_WORDS: dict[type, str] = {
    bool: "true/false",
    int: "whole number",
    float: "number",
    str: "text",
    NoneType: "null",
    Mapping: "object",
    Sequence: "list",
}
_MOST_INPUT_KEYS = 50
_TYPES = {word: kind for kind, word in _WORDS.items()}
_ADDED, _MERGED = " (added to the present one)", " (merged by "


def type_text(annotation: Any, reducer: Any = None) -> str:
    """Describe a type in words, such as "list of text" or "number or null"."""
    if reducer is None:
        return _words(annotation)
    if reducer in (operator.add, operator.concat):
        return _words(annotation) + _ADDED
    name = str(getattr(reducer, "__name__", "a reducer")).strip("_")
    return f"{_words(annotation)}{_MERGED}{name})"


def input_keys(
    input: Any, state: Mapping[str, str], redact: Callable[[str], str]
) -> dict[str, str]:
    """Return the keys of a node's input, which after a `Send` may differ from the state's."""
    given = input if isinstance(input, Mapping) else getattr(input, "__dict__", {})
    plain = {key: _without_reducer(text) for key, text in state.items()}
    own = {key: value for key, value in given.items() if misfit({key: value}, plain)}
    # Keys that are data can be many, or private.
    if len(own) > _MOST_INPUT_KEYS or any(
        type(key) is not str or redact(key) != key for key in own
    ):
        return {}
    if isinstance(input, Mapping) and given.keys() <= plain.keys():
        given = {**plain, **given}  # A key that has no value yet can be set too.
    return {
        key: plain.get(key, ANYTHING) if own.get(key) is None else _words(type(own[key]))
        for key in given
    }


def kinds_in(text: str) -> list[str] | None:
    """Return the JSON types that `type_text` allows, or None if only the step can tell."""
    kinds = [part.partition(" of ")[0] for part in _without_reducer(text).split(" or ")]
    return kinds if _MERGED not in text and set(kinds) <= _TYPES.keys() else None


def misfit(value: Mapping[str, Any], keys: Mapping[str, str]) -> str | None:
    """Return why an update does not fit, as far as its keys and their outermost types show."""
    for key, given in value.items():
        if key not in keys:
            return f"The state has no key {key!r:.60}. Its keys are: {', '.join(keys)}."
        kinds, kind = kinds_in(keys[key]), _words(type(given))
        if kinds and kind not in kinds and not (kind == "whole number" and "number" in kinds):
            return f"'{key}' takes {_without_reducer(keys[key])}, not {kind}."
    return None


def _without_reducer(text: str) -> str:
    return text.removesuffix(_ADDED).partition(_MERGED)[0]


def _words(annotation: Any) -> str:
    origin, args = get_origin(annotation), get_args(annotation)
    if origin in (Annotated, Required, NotRequired):
        return _words(args[0])
    if origin in (Union, UnionType):
        return " or ".join(dict.fromkeys(map(_words, args)))
    if origin is Literal:
        return f"one of ({', '.join(json.dumps(each, default=str) for each in args)})"
    kind = origin or annotation
    if not isinstance(kind, type) or kind in (Any, object):
        return ANYTHING
    word = next((word for base, word in _WORDS.items() if issubclass(kind, base)), None)
    if word == "list" and len(args) == 1 and (items := _words(args[0])) in _TYPES:
        return f"list of {items}"
    is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "model_fields")
    return word or ("object" if is_record else kind.__name__)
