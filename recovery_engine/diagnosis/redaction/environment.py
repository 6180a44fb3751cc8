"""Find what this process's environment says is private: its secrets and its home directory."""

import os
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from .names import FieldKind, kind_of
from .spans import HOME, MASK, Span, compiled, looks_generated

# A shorter value, or a plain word such as "postgres", would also match ordinary text.
_SHORTEST = 6
_WORD = r"[A-Za-z][a-z]{0,10}|[A-Z]{1,11}|[0-9]{1,7}|(?i:not?[-_ ]?(?:needed|key|set|required))"
_PATH = r"(?:~|\.{0,2}|[A-Za-z]:)[/\\](?:[\w. -]+[/\\])*[a-z_.][\w. -]*|[\w./-]+\.(?:json|pem|key)"
_URL_PASSWORD = r"[\w+.-]+://[^:/@]*:(.+)@[^@]*"


class _Known(NamedTuple):
    variables: dict[Any, Any]
    secrets: frozenset[str]
    homes: frozenset[str]


_known = _Known({}, frozenset(), frozenset())


def environment_spans(text: str) -> Iterator[Span]:
    known = _current()
    for secret in known.secrets:
        if secret in text:
            for start in _occurrences(secret, text):
                yield start, start + len(secret), MASK
    for home in known.homes:
        if home in text:
            for start in _occurrences(home, text):
                end = start + len(home)
                if not compiled(r"[\w.~-]").search(text[start - 1 : start] + text[end : end + 1]):
                    yield start, end, HOME


def _current() -> _Known:
    global _known
    # Reading os.environ decodes every entry, which costs more than the rest of a redaction.
    # Comparing the dict behind it costs a microsecond and still sees a reloaded .env.
    variables = getattr(os.environ, "_data", os.environ)
    known = _known
    if variables != known.variables:
        known = _known = _read(dict(variables))
    return known


def _read(variables: dict[Any, Any]) -> _Known:
    decoded = {os.fsdecode(name): os.fsdecode(value) for name, value in variables.items()}
    homes = (decoded.get(name, "").rstrip("/\\") for name in ("HOME", "USERPROFILE"))
    return _Known(
        variables,
        frozenset(
            secret
            for secret in _candidates(decoded)
            if len(secret) >= _SHORTEST and not compiled(_WORD).fullmatch(secret)
        ),
        # A home such as /tmp or /app names nobody.
        frozenset(home for home in homes if home.count("/") + home.count("\\") > 1),
    )


def _candidates(variables: Mapping[str, str]) -> Iterator[str]:
    for name, raw in variables.items():
        value = raw.strip().strip("'\"")
        if url := compiled(_URL_PASSWORD).fullmatch(value):
            yield from (url[1], unquote(url[1]))
        elif _holds_secret(name, value):
            yield value
            # Several keys in one variable are used, and so leaked, one at a time.
            yield from filter(looks_generated, compiled(r"[\s,;]+").split(value))


def _holds_secret(name: str, value: str) -> bool:
    if name in ("PWD", "OLDPWD"):
        return False
    kind = kind_of(name)
    if kind in (None, FieldKind.IDENTITY):
        return False
    # GOOGLE_APPLICATION_CREDENTIALS and SSL_KEY name a file, which a reader needs to see.
    if kind is not FieldKind.SECRET and compiled(_PATH).fullmatch(value):
        return False
    return kind is not FieldKind.AMBIGUOUS or looks_generated(value)


def _occurrences(needle: str, text: str) -> Iterator[int]:
    start = text.find(needle)
    while start >= 0:
        yield start
        start = text.find(needle, start + len(needle))
