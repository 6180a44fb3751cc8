"""Stretches of text to mask: how a pattern finds them, through escapes, and how they are cut."""

import re
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

MASK = "[redacted]"
HOME = "~"

Span = tuple[int, int, str]
"""Start, end, and what takes the place of the text between them."""

_ESCAPE = (
    r"%[0-7][0-9A-Fa-f]|\\(?:u00[0-7][0-9A-Fa-f]|x[0-7][0-9A-Fa-f]|[\\/'\"nrt])"
    r"|&(?:quot|amp|lt|gt|apos|#0?3[49]|#x2[27]);|\x1b\[[0-9;]{0,24}m|\x00++"
)
_ENTITIES = {"quot": '"', "#34": '"', "#034": '"', "#x22": '"', "amp": "&", "lt": "<", "gt": ">"}
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t"}


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """Compile on first use, so that importing the package pays for no pattern."""
    return re.compile(pattern, re.ASCII)


class Shape(NamedTuple):
    """Private text that a pattern recognises.

    The last group that matched is masked, or the whole match if there is none. The pattern runs
    only on text that holds one of the lower-case `cues`; the empty cue is in every text.

    To stay linear, an unbounded repeat must either end in a match, or be possessive and be
    unable to start again inside the run that it has just read.
    """

    cues: tuple[str, ...]
    pattern: str
    accept: Callable[[re.Match[str]], bool] | None = None
    replacement: str = MASK

    def spans(self, text: str) -> Iterator[Span]:
        for match in compiled(self.pattern).finditer(text):
            if self.accept is None or self.accept(match):
                yield *match.span(match.lastindex or 0), self.replacement


def preceded_by(pattern: str, match: re.Match[str], reach: int = 40) -> bool:
    """Return whether `pattern` ends where `match` starts, looking back a fixed distance."""
    start = match.start()
    ending = compiled(rf"(?:{pattern})\Z")
    return ending.search(match.string, max(0, start - reach), start) is not None


def starts_in_escape(match: re.Match[str]) -> bool:
    """Return whether a match starts in the middle of an escape, such as `%3D`."""
    text, lead = match.string, match.start() - 1
    return lead >= 0 and text[lead] in "%\\" and compiled(_ESCAPE).match(text, lead) is not None


def looks_generated(value: str) -> bool:
    """Tell a key or an id from a word, a name or a count."""
    value = value[:64]
    if len(value) < 8 or " " in value:
        return False
    if compiled(r"[0-9][A-Za-z]+[0-9]|[0-9]{6}|[A-Za-z][0-9]{3}|\*{3}|[A-Za-z]{24}").search(value):
        return True
    return any(
        changes_often(run) or (len(run) >= 12 and not run.isalpha())
        for run in compiled(r"[A-Za-z0-9]{8,}").findall(value)
    )


def changes_often(value: str) -> bool:
    """Return whether the text switches case or digits more often than camelCase does."""
    return len(compiled(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+").findall(value)) * 3 > len(value)


class Unescaped:
    """A text with one layer of URL, JSON, HTML and terminal escapes undone.

    Patterns are written for plain text and run again on this, so that none of them needs to
    know how `=` or a quote is spelled inside something else.
    """

    def __init__(self, source: str) -> None:
        self._positions = array("q")
        self._shifts = array("q", [0])
        self.text = compiled(_ESCAPE).sub(self._undo, source)

    def in_source(self, span: Span) -> Span:
        start, end, replacement = span
        return self._shifted(start), self._shifted(end), replacement

    def _shifted(self, position: int) -> int:
        return position + self._shifts[bisect_left(self._positions, position)]

    def _undo(self, match: re.Match[str]) -> str:
        escape = match[0]
        plain = _meaning(escape)
        self._positions.append(match.start() - self._shifts[-1])
        self._shifts.append(self._shifts[-1] + len(escape) - len(plain))
        return plain


def has_escapes(text: str) -> bool:
    return "\\" in text or "%" in text or "&" in text or "\x1b" in text or "\x00" in text


def _meaning(escape: str) -> str:
    if escape[0] in "\x00\x1b":
        return ""
    if escape[0] == "&":
        return _ENTITIES.get(escape[1:-1], "'")
    if len(escape) == 2:
        return _CONTROLS.get(escape[1], escape[1])
    return chr(int(escape[-2:], 16))


def cut(text: str, spans: list[Span]) -> str:
    """Replace each span. Spans that overlap become one, so no part of either is left."""
    pieces: list[str] = []
    done = 0
    for start, end, replacement in sorted(spans):
        if start == end:
            continue
        if start >= done:
            pieces += text[done:start], replacement
        elif replacement == MASK:
            pieces[-1] = MASK
        done = max(done, end)
    pieces.append(text[done:])
    return "".join(pieces)
