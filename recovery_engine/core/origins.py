"""Find the sites that a call is about, from the URLs among its arguments."""

import re
from collections.abc import Iterable
from dataclasses import is_dataclass
from typing import Any

_ORIGIN = re.compile(r"\s{0,9}([a-zA-Z][\w+.-]{0,20}://)(?:[^/?#\s]{0,500}@)?([^/?#\s\\]{1,260})")
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")
_URL_CLASSES = frozenset({"URL", "Url", "AnyUrl", "HttpUrl", "AnyHttpUrl"})
_MOST_ITEMS = 50
_MOST_ORIGINS = 3


def origins_in(values: Iterable[Any], depth: int = 2) -> list[str]:
    """Return the origins of the URLs among these values, and in their dicts and lists."""
    found = []
    for value in values:
        kind = type(value)
        if kind is int:
            continue
        if kind is str or kind.__name__ in _URL_CLASSES:
            if url := _ORIGIN.match(str(value)):
                found.append(_DEFAULT_PORT.sub(r"\1\2", f"{url[1]}{url[2]}".lower()))
        elif depth and kind is dict and len(value) <= _MOST_ITEMS:
            found += origins_in(tuple(value.values()), depth - 1)
        elif depth == 2 and (is_dataclass(kind) or hasattr(kind, "model_fields")):
            found += origins_in(tuple(getattr(value, "__dict__", {}).values()), 1)
        elif depth and kind in (list, tuple) and value and type(value[0]) is str:
            found += origins_in(value[:_MOST_ITEMS], 0)
    return found


def name_with(step: str, origins: list[str]) -> str:
    """Return the name of the dependency that a step has at these sites."""
    return f"{step} at {', '.join(sorted(set(origins))[:_MOST_ORIGINS])}"
