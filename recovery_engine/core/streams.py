"""Tell whether a file or an iterator among a call's arguments was read, and can be rewound."""

import dis
import gc
import inspect
import io
import itertools
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

_STEPS_THROUGH = (map, filter, zip, enumerate, itertools.islice)


class StreamPlace:
    """Where a stream stood when an attempt began."""

    def __init__(self, stream: Any) -> None:
        self.stream, self._position, self._size = stream, _position_of(stream), _size_of(stream)

    def may_have_moved(self) -> bool:
        now = _position_of(self.stream), _size_of(self.stream)
        return self._position is None or now != (self._position, self._size)

    def can_rewind(self) -> bool:
        """A file that has grown can be put back only if it was empty, and so is the call's own."""
        stream = self.stream
        if not isinstance(self._position, int) or "a" in str(getattr(stream, "mode", "")):
            return False
        if getattr(stream, "closed", False) or self._size not in (0, _size_of(stream)):
            return False
        return _says(getattr(stream, "seekable", bool))

    def rewind(self) -> None:
        self.stream.seek(self._position)
        if self._size == 0 != _size_of(self.stream):
            self.stream.truncate()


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


def _position_of(stream: Any) -> object:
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
            inner = [_position_of(e) for e in held if not callable(e) and _is_a_stream(type(e))]
            return tuple(inner) if inner and None not in inner else None
        return ("items left", stream.__length_hint__())
    return None


def _first_instruction(frame: Any) -> int:
    """Return where a generator's own code starts, after what Python runs to make it."""
    return int(frame.f_code.co_code[::2].index(dis.opmap["RESUME"]) * 2)


def _size_of(stream: Any) -> int | None:
    """Return the size of a file that can be written to, without moving in it."""
    with suppress(Exception):
        file = getattr(stream, "_file", stream)  # A spooled file's own would move to disk.
        if isinstance(file, io.BytesIO | io.StringIO):
            return len(file.getvalue())
        if file.writable():
            return max(os.fstat(file.fileno()).st_size, int(file.tell()))
    return None
