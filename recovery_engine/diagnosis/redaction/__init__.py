"""Mask secrets and personal data in text before it is stored or shown.

Every finder reads the same text and reports spans, which are cut together, so the order of the
rules does not matter and one mask cannot hide half of a secret from another rule. The finders then
read the text again with its escapes undone, a layer at a time.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from .credentials import CREDENTIALS
from .echoes import ECHO_CUES, ECHO_KEYS, echo_spans, echoed_kind
from .environment import environment_spans
from .fields import field_spans
from .keys import KEYS
from .names import FieldKind, is_private, kind_of
from .personal import PERSONAL
from .spans import MASK, Shape, Span, Unescaped, cut, has_escapes
from .sql import SQL_VALUES, STATEMENT_CUES, literal_spans

__all__ = ["MASK", "Redactor", "redact"]

OMITTED = "[omitted]"

LONGEST_ERROR = 20_000
"""The characters of an error's text that are passed on."""

_READ_BEYOND_CUT = 10_000
_LEFT_OUT = "\n[The rest of this text of {:,} characters is left out.]"
_MAX_ESCAPE_LAYERS = 4
_MAX_PASSES = 6
_MAX_DEPTH = 32
_MAX_REPEATS = 10_000

_SHAPES = (*KEYS, *CREDENTIALS, *PERSONAL, *SQL_VALUES)
_CUED_FINDERS = (
    *((cue, shape.spans) for shape in _SHAPES for cue in shape.cues),
    *((cue, echo_spans) for cue in ECHO_CUES),
    *((cue, literal_spans) for cue in STATEMENT_CUES),
)
_EXISTING_MASK = Shape((), re.escape(MASK))


class Redactor:
    """Masks the built-in kinds of private text, and whatever `patterns` match.

    Raises ValueError for a pattern that is not a regular expression over text.
    """

    _finders = _CUED_FINDERS
    _kept_fields: tuple[FieldKind, ...] = ()

    def __init__(self, patterns: Iterable[str | re.Pattern[str]] = ()) -> None:
        # A lone string would otherwise be read as one pattern per character.
        if isinstance(patterns, str | bytes | re.Pattern):
            patterns = (patterns,)
        self._patterns = tuple(map(_compile, patterns))

    def __call__(self, text: str) -> str:
        """Return `text` with private parts masked. Redacting the result changes nothing."""
        return self._masked(text, len(text))

    @staticmethod
    def credentials(text: str) -> str:
        """Mask only keys, passwords and the like, in text that is a result and not an error."""
        return _Credentials()(text)

    def excerpt(self, text: str, limit: int = LONGEST_ERROR) -> str:
        """Redact an error's text. Of a longer one than `limit`, give the start and say so.

        The end is never kept, since only what comes before it may show that it is a secret.
        """
        if len(text) <= limit:
            return self(text)
        note = _LEFT_OUT.format(len(text))
        return self._masked(text[: limit + _READ_BEYOND_CUT], limit - len(note)) + note

    def _masked(self, text: str, end: int) -> str:
        """Redact `text[:end]`. What follows is read too, to know a secret that the end divides."""
        # A mask gives its neighbours a new boundary, which can complete another match.
        for _ in range(_MAX_PASSES):
            spans = self._spans(text, _MAX_ESCAPE_LAYERS)
            if not spans:
                return text[:end]
            # A match that reaches into a mask then merges with it instead of nesting a new one.
            spans += _EXISTING_MASK.spans(text)
            masked = cut(text, spans)
            if masked == text:
                return text[:end]
            text, end = masked, len(cut(text[:end], [span for span in spans if span[0] < end]))
        return MASK

    def data(self, value: Any) -> Any:
        """Return a redacted copy of plain JSON data. Cycles and very deep parts are omitted."""
        return _Copy(self).of(value, None)

    def _spans(self, text: str, layers: int) -> list[Span]:
        lowered = text.lower()
        spans = [*field_spans(text, self._kept_fields), *environment_spans(text)]
        for finder in {finder for cue, finder in self._finders if cue in lowered}:
            spans += finder(text)
        for pattern in self._patterns:
            spans += ((*match.span(), MASK) for match in pattern.finditer(text))
        if layers and has_escapes(text):
            inner = Unescaped(text)
            if inner.text != text:
                spans += map(inner.in_source, self._spans(inner.text, layers - 1))
        return spans


class _Credentials(Redactor):
    _finders = tuple((cue, shape.spans) for shape in (*KEYS, *CREDENTIALS) for cue in shape.cues)
    _kept_fields = (FieldKind.IDENTITY, FieldKind.AMBIGUOUS)


class _Copy:
    """One walk over JSON data."""

    def __init__(self, redactor: Redactor) -> None:
        self._redact = redactor
        self._ancestors: set[int] = set()
        self._seen: set[int] = set()
        self._repeats = 0

    def of(self, value: Any, kind: FieldKind | None) -> Any:
        if value is None or isinstance(value, bool):
            return value
        if not isinstance(value, Mapping | list | tuple):
            return self._scalar(value, kind)
        identity = id(value)
        if identity in self._seen:
            # Lists that each hold the next one twice double the work with every level.
            self._repeats += len(value)
            if identity in self._ancestors or self._repeats > _MAX_REPEATS:
                return OMITTED
        if len(self._ancestors) >= _MAX_DEPTH:
            return OMITTED
        self._seen.add(identity)
        self._ancestors.add(identity)
        copy = self._object(value, kind) if isinstance(value, Mapping) else self._array(value, kind)
        self._ancestors.remove(identity)
        return copy

    def _object(self, fields: Mapping[Any, Any], outer: FieldKind | None) -> dict[str, Any]:
        # Inside "user" or "session" each field speaks for itself. Inside "password" none does.
        inherited = None if outer is FieldKind.AMBIGUOUS else outer
        label = fields.get("name")
        copy: dict[str, Any] = {}
        for position, (key, value) in enumerate(fields.items()):
            kind = kind_of(label if key == "value" and isinstance(label, str) else str(key))
            if kind is None and key in ECHO_KEYS:
                kind = echoed_kind(fields)
            name = self._redact(str(key))
            if name in copy:
                name = f"{name} ({position})"
            copy[name] = self.of(value, inherited or kind)
        return copy

    def _array(self, items: list[Any] | tuple[Any, ...], kind: FieldKind | None) -> list[Any]:
        copy = []
        named = None
        for position, item in enumerate(items):
            copy.append(self.of(item, named or kind))
            # A flag in a command line, or a header in a pair, names the item after it.
            is_name = isinstance(item, str) and (
                item.startswith("-") or (position == 0 and len(items) == 2)
            )
            named = kind_of(item) if is_name and "=" not in item and " " not in item else None
        return copy

    def _scalar(self, value: Any, kind: FieldKind | None) -> Any:
        if isinstance(value, int) and value.bit_length() > 128:
            return MASK if kind else value
        text = str(value)
        if kind is not None and is_private(kind, text):
            return MASK
        if isinstance(value, float):
            return value
        redacted = self._redact(text)
        return value if isinstance(value, int) and redacted == text else redacted


def _compile(pattern: object) -> re.Pattern[str]:
    source = pattern.pattern if isinstance(pattern, re.Pattern) else pattern
    if not isinstance(source, str):
        raise ValueError(
            f"Redaction pattern {pattern!r} must be a string, or a regex compiled from one."
        )
    try:
        return pattern if isinstance(pattern, re.Pattern) else re.compile(source)
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(
            f"Redaction pattern '{source}' is not a valid regular expression: {error}. "
            "To match it literally, pass it through re.escape()."
        ) from error


_default = Redactor()


def redact(text: str) -> str:
    """Return `text` with secrets and personal data masked."""
    return _default(text)
