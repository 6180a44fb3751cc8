"""Keeps regular expressions cheap: most errors need only a few of them."""

import re
from functools import cache
from typing import Any, cast

_NOT_LITERAL = re.compile(r"\\.|\[[^\]]*\]| ~ ")
_BREAK = re.compile(r".(?:[?*]|\{[\d,]+\})|[^a-z \xe0-\u9fff]")
_STRUCTURE = re.compile(r"(\(\??|\)[?*{]?|\|)")
# Text of this length is rare enough that several alternatives would be no better.
_TELLING = 5


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> Any:
        value = getattr(re.compile(*self._source), name)
        setattr(self, name, value)
        return value


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Return a pattern that is compiled when one of its methods is first used, not on import."""
    return cast("re.Pattern[str]", _Lazy(pattern, flags))


@cache
def cues(phrase: str) -> tuple[str, ...]:
    """Return pieces of plain text, of which every match of `phrase` contains at least one."""
    # Each open group has its alternatives, and each alternative the cues of its parts.
    groups: list[list[list[tuple[str, ...]]]] = [[[]]]
    is_lookaround = []
    for piece in _STRUCTURE.split(_NOT_LITERAL.sub("#", phrase)):
        if piece.startswith("("):
            groups.append([[]])
            is_lookaround.append(piece == "(?")
        elif piece == "|":
            groups[-1].append([])
        elif piece.startswith(")"):
            group = groups.pop()
            if not is_lookaround.pop() and piece == ")":
                groups[-1][-1].append(_either(group))
        else:
            groups[-1][-1].append((max(_BREAK.split(piece), key=len),))
    return _either(groups[0])


def _either(alternatives: list[list[tuple[str, ...]]]) -> tuple[str, ...]:
    return tuple(cue for parts in alternatives for cue in max(parts, key=_worth))


def _worth(texts: tuple[str, ...]) -> tuple[int, int, int]:
    shortest = min(map(len, texts))
    return min(shortest, _TELLING), -len(texts), shortest
