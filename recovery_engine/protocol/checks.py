"""Check what a user passes against a class's annotations, and word the refusal.

Annotate each name with its type and a `Must`, and pydantic checks the type strictly: True is not
a number, and "3" is not 3. Pydantic loads at the first check, so `recovery --help` does without it.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from typing import Any, get_type_hints


@dataclass(frozen=True, slots=True)
class Must:
    """Says what a value must be, in the words that follow "must be"."""

    words: str
    test: Callable[[Any], object] | None = None
    """A further condition on a value of the right type. It is not applied to None."""
    error: type[Exception] = ValueError


def whole_number(least: int) -> Must:
    return Must(f"a whole number, {least} or more", lambda number: number >= least)


def check(shape: type, values: Mapping[str, Any], label: str = "{}", secret: bool = False) -> None:
    """Raise for the first of `values` that `shape`, a TypedDict or a dataclass, does not allow.

    `label` formats the value's name for the message. A `secret` value is not quoted in it.
    """
    for name, value in values.items():
        must, faults_in = _checker(shape, name)
        if faults := faults_in(value):
            value = faults[0]["input"]  # Of a list, this is the wrong item.
        elif value is None or must.test is None or must.test(value):
            continue
        given = "" if secret else f", not {value!r:.60}"
        raise must.error(f"{label.format(name)} must be {must.words}{given}.")


def several(value: Any) -> tuple[Any, ...]:
    """Return the items of an argument that takes either one value or an iterable of them."""
    is_one = isinstance(value, str | bytes) or not isinstance(value, Iterable)
    return (value,) if is_one else tuple(value)


@cache
def _checker(shape: type, name: str) -> tuple[Must, Callable[[Any], list[Any]]]:
    from pydantic import TypeAdapter, ValidationError

    if name not in (names := shape.__annotations__):
        near = get_close_matches(name, names, n=1)
        advice = f"Did you mean '{near[0]}'?" if near else f"Options: {', '.join(names)}."
        raise TypeError(f"Unknown option '{name}'. {advice}")
    hint = get_type_hints(shape, include_extras=True)[name]
    validator = TypeAdapter(hint.__origin__).validator

    def faults_in(value: Any) -> list[Any]:
        try:
            validator.validate_python(value, strict=True)
        except ValidationError as refusal:
            return refusal.errors()
        return []

    return hint.__metadata__[0], faults_in
