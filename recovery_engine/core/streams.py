"""Tell whether a file or an iterator among a call's arguments was read, and can be rewound."""

import dis
import gc
import inspect
import io
import itertools
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_STEPS_THROUGH = (map, filter, zip, enumerate, itertools.islice)


def may_be_a_stream(kind: type) -> bool:
    return _is_a_stream(kind) or _holds_a_file(kind)


def stream_in(value: Any) -> Any:
    """Return the stream that `value` is or holds, or None if that can only be written to."""
    if not isinstance(value, io.IOBase) and _holds_a_file(type(value)):
        value = getattr(value, "file", None)
    return value if _is_a_stream(type(value)) and not _is_only_output(value) else None


def _holds_a_file(kind: type) -> bool:
    """A temporary file and a web framework's upload hold the real file."""
    names = ("UploadFile", "_TemporaryFileWrapper")
    return any(each.__name__ in names for each in kind.__mro__)


def _is_a_stream(kind: type) -> bool:
    # A database's cursor starts anew with each statement, and a mock can stand for anything.
    if hasattr(kind, "execute") or hasattr(kind, "assert_called"):
        return False
    return hasattr(kind, "__next__") or hasattr(kind, "__anext__")


def _is_only_output(stream: Any) -> bool:
    if stream is sys.stdout or stream is sys.stderr:
        return True
    return isinstance(stream, io.IOBase) and not (_says(stream.readable) or _says(stream.seekable))


def _says(question: Callable[[], bool]) -> bool:
    with suppress(Exception):
        return question()
    return False


def position_of(stream: Any) -> object:
    """Return a value that changes when the stream is read, or None if there is no such value."""
    with suppress(Exception):
        if hasattr(stream, "tell"):
            return stream.tell()
        if inspect.isgenerator(stream) or inspect.isasyncgen(stream):
            frame = getattr(stream, "gi_frame" if inspect.isgenerator(stream) else "ag_frame")
            return "not begun" if frame.f_lasti <= _first_instruction(frame) else None
        if isinstance(stream, _STEPS_THROUGH):
            held = gc.get_referents(stream)
            held += [item for each in held if type(each) is tuple for item in each]
            inner = [position_of(e) for e in held if not callable(e) and _is_a_stream(type(e))]
            return tuple(inner) if inner and None not in inner else None
        return ("items left", stream.__length_hint__())
    return None


def _first_instruction(frame: Any) -> int:
    """Return where a generator's own code starts, after what Python runs to make it."""
    return int(frame.f_code.co_code[::2].index(dis.opmap["RESUME"]) * 2)


def can_rewind(stream: Any, position: object) -> bool:
    if not isinstance(position, int) or "a" in str(getattr(stream, "mode", "")):
        return False
    return not getattr(stream, "closed", False) and _says(getattr(stream, "seekable", bool))
