"""How deep the engine follows data that is not its own."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

DEEPEST = 100
"""The levels of objects and lists that are read. Checkpointers and pydantic fail at about 250."""


def is_too_deep(value: object) -> bool:
    """Return whether objects and lists are nested more than DEEPEST levels, or in a circle."""
    return any(islice(_levels(value), DEEPEST + 1, None))


def are_equal(one: object, other: object) -> bool:
    """Compare two values. Those that are too deep for Python to compare count as different."""
    try:
        return one == other
    except RecursionError:
        return False


def _levels(value: object) -> Iterator[list[Any]]:
    level = [value]
    while level:
        yield level
        holders = {id(each): each for each in level if isinstance(each, Mapping | list | tuple)}
        level = [
            part
            for holder in holders.values()
            for part in (holder.values() if isinstance(holder, Mapping) else holder)
        ]
