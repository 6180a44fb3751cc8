"""Find the sites that a call is about, from the URLs among its arguments."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from recovery_engine.core.inputs import fields_of

SCHEME_ENDS_BY = 32
"""A text is a URL only if "://" stands before this index."""

_ORIGIN = re.compile(
    r"\s{0,9}([a-zA-Z][\w+.-]{0,20}://)(?:[^/?#\s;,&]*@)?+"
    r"((?:[\w.-]{1,260}+|\[[\da-fA-F:.]{2,45}\])(?::\d{1,5})?+)(?![\w:=%.-])"
)
_PLAIN_SITE = re.compile(r"(?i)\s*https?://[\w-]+(?:\.[\w-]+)+[/?#\s]")
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")
_URL_CLASSES = frozenset({"URL", "Url", "AnyUrl", "HttpUrl", "AnyHttpUrl"})
_MOST_ITEMS = 50
_MOST_ORIGINS = 3


def origins_in(values: Iterable[Any], depth: int = 2) -> tuple[str, ...]:
    """Return the origins of the URLs among these values, and in their fields and lists."""
    found: tuple[str, ...] = ()
    for value in values:
        kind = type(value)
        if kind is str or kind.__name__ in _URL_CLASSES:
            # A password may hold "/" or "#". So before an "@", it can look like a host and port.
            url = _ORIGIN.match(text := str(value))
            if url and (text.find("@", url.end()) < 0 or _PLAIN_SITE.match(text)):
                found += (url[1] + url[2],)
        elif not depth or kind is int or kind is bool:
            continue
        elif kind is list or kind is tuple:
            if value and type(first := value[0]) is str and "://" in first[:SCHEME_ENDS_BY]:
                found += origins_in(value[:_MOST_ITEMS], 0)
        elif kind is dict or depth == 2:
            fields = fields_of(value) or {}
            found += (
                origins_in(tuple(fields.values()), depth - 1) if len(fields) <= _MOST_ITEMS else ()
            )
    return found


@lru_cache(1000)
def name_with(step: str, origins: tuple[str, ...]) -> str:
    """Return the name of the dependency that a step has at these sites."""
    sites = sorted({_DEFAULT_PORT.sub(r"\1\2", origin.lower()) for origin in origins})
    return f"{step} at {', '.join(sites[:_MOST_ORIGINS])}"
