"""Find a secret that a validation error gives back, apart from the name of its field."""

from collections.abc import Iterator, Mapping
from typing import Any

from .names import FieldKind, is_private, kind_of
from .spans import MASK, Span, compiled

ECHO_KEYS = ("input", "value", "rejectedValue", "rejected_value")
ECHO_CUES = ("input", "value")

_LABEL_KEYS = ("loc", "field", "path", "param")
_ECHO = (
    rf"""["'](?:{"|".join(ECHO_KEYS)})["']: ?"""
    r"""(?:"((?:[^"\\\n]|\\.)*+)|'((?:[^'\\\n]|\\.)*+)|([0-9]++))"""
)
_LABEL = (
    rf"""["'](?:{"|".join(_LABEL_KEYS)})["']: ?"""
    r"""([\[(][^\])]{0,300}+|["'][\w.-]{1,100}+["'])"""
)
_BETWEEN_ERRORS = r"\},\s{0,40}\{"
# How far from the value the name of its field is looked for.
_REACH = 600


def echo_spans(text: str) -> Iterator[Span]:
    for echo in compiled(_ECHO).finditer(text):
        start, end = echo.span(echo.lastindex or 0)
        before = compiled(_BETWEEN_ERRORS).split(text[max(0, start - _REACH) : start])[-1]
        after = compiled(_BETWEEN_ERRORS).split(text[end : end + _REACH])[0]
        kind = _kind_named_in(" ".join(compiled(_LABEL).findall(f"{before} {after}")))
        if kind is not None and is_private(kind, text[start:end]):
            yield start, end, MASK


def echoed_kind(error: Mapping[Any, Any]) -> FieldKind | None:
    """Return the kind of the field that a decoded validation error is about."""
    labels = [error.get(key) for key in _LABEL_KEYS]
    parts = (p for label in labels for p in (label if isinstance(label, list | tuple) else [label]))
    return _kind_named_in(" ".join(part for part in parts if isinstance(part, str)))


def _kind_named_in(location: str) -> FieldKind | None:
    """Return the kind of the innermost telling name: `user.password` is a password."""
    names = compiled(r"[\w-]+").findall(location[:_REACH])
    return next(filter(None, map(kind_of, reversed(names))), None)
