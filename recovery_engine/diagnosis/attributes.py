"""Reads an object of an unknown library, where any attribute may be absent or may raise."""

from collections.abc import Iterator
from itertools import islice
from types import FrameType
from typing import Any


def get(holder: object, name: str) -> Any:
    try:
        return getattr(holder, name, None)
    except Exception:
        return None


def headers(given: Any) -> dict[str, str]:
    """Return any client's headers, with names in lower case."""
    if not callable(get(given, "items")):
        return {}
    return {str(k).lower(): str(v)[:300].strip() for k, v in islice(given.items(), 200)}


def frames(error: BaseException) -> Iterator[FrameType]:
    """Yield the frames, from the one that caught `error` to the one that raised it."""
    traceback = error.__traceback__
    while traceback is not None:
        yield traceback.tb_frame
        traceback = traceback.tb_next
