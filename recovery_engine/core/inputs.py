"""Keep what an attempt was given, so that the next attempt starts from the same input.

Containers are put back in place, since the caller may read them afterwards. One that something
else was changing too is left alone, because putting it back would erase that work.
"""

import dis
import gc
import inspect
import io
import itertools
import operator
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any, Protocol

LARGEST = 10_000
"""The most items of a container that is copied. Of a larger one, only the length is kept."""
_MOST_CONTAINERS = 100
_LONGEST_SEARCHED = 20
"""Deeper containers are looked for only in those with so few items."""

_MAPPINGS = frozenset({dict, defaultdict, OrderedDict, Counter})
_CONTAINERS = _MAPPINGS | {list, set, deque, bytearray}
PLAIN = {str, int, float, bool, bytes, type(None), itertools.count, itertools.cycle}
"""The types that hold nothing to keep. It grows as they are met."""
_MOST_TYPES = 10_000
_NONE: frozenset[int] = frozenset()
_STEPS_THROUGH = (map, filter, zip, enumerate, itertools.islice)


class _Holder(Protocol):
    def lineage(self) -> list[Any]: ...


_holders: dict[int, dict["Inputs", None]] = {}
"""For the id of each container, the running attempts that were given it."""


class Inputs:
    """The containers and streams that one attempt was given, as they were at its start.

    Args:
        values: The call's arguments.
        state: A graph's state, whose fields count as arguments.
    """

    __slots__ = ("_call", "_changed", "_copies", "_held", "_shared", "_streams")

    def __init__(self, call: _Holder, values: Iterable[Any], state: Any = None) -> None:
        self._call = call
        self._copies: dict[int, tuple[Any, Any]] = {}
        self._streams: list[tuple[Any, object]] = []
        self._held: list[int] = []
        self._shared: frozenset[int] = _NONE
        self._changed: list[tuple[Any, Any, Any]] = []
        if type(state) is not dict and (is_dataclass(state) or hasattr(state, "model_fields_set")):
            state = getattr(state, "__dict__", None)
        found = [value for value in values if type(value) not in PLAIN]
        if type(state) is dict and PLAIN.issuperset(map(type, state.values())):
            self._copies[0] = state, state.copy()  # Each task has a dict of its own.
        elif state is not None:
            found.append(state)
        if found:
            self._keep(found)

    def release(self) -> None:
        """Note that the attempt has ended."""
        while self._held:
            holders = _holders.get(key := self._held.pop(), {})
            holders.pop(self, None)
            if not holders:
                _holders.pop(key, None)

    def note_changes(self) -> list[str]:
        """Note what the failed attempt has changed, and describe what cannot be put back."""
        spoilt, self._changed = [], []
        for key, (container, before) in self._copies.items():
            is_copied = not isinstance(before, int)
            if _are_alike(container, before) if is_copied else len(container) == before:
                continue
            if key in self._shared:
                if len(container) < (len(before) if is_copied else before):
                    spoilt.append(f"items taken from a {type(container).__name__} that calls share")
            elif is_copied:
                self._changed.append((container, before, container.copy()))
            else:
                spoilt.append(f"a change to a {type(container).__name__} that is too large to keep")
        for stream, before in self._streams:
            if (before is None or _position(stream) != before) and not _can_rewind(stream, before):
                spoilt.append(
                    f"use of its input, a {type(stream).__name__}, which cannot be undone"
                )
        return spoilt

    def restore(self) -> bool:
        """Put back what the failed attempt changed, unless a fix or other code has changed it.

        Return whether it had changed any container.
        """
        had_changes = bool(self._changed)
        for container, before, at_failure in self._changed:
            if _are_alike(container, at_failure):
                refill(container, before)
        for stream, before in self._streams:
            if _can_rewind(stream, before):
                stream.seek(before)
        self._changed, self._streams = [], []
        return had_changes

    def _keep(self, found: list[Any]) -> None:
        """Keep the values in `found`, which grows by what they hold, breadth first."""
        given = len(found)
        for at, value in enumerate(found):
            kind = type(value)
            if kind in _CONTAINERS:
                if id(value) in self._copies:
                    continue
                self._hold(id(value))
                kept: Any = value.copy() if len(value) <= LARGEST else len(value)
                self._copies[id(value)] = value, kept
            elif kind is tuple:
                kept = value
            else:
                self._keep_if_a_stream(value)
                continue
            is_fields = at < given and kind in _MAPPINGS and not isinstance(kept, int)
            if is_fields or (len(value) <= _LONGEST_SEARCHED and len(found) < _MOST_CONTAINERS):
                inner = kept.values() if kind in _MAPPINGS else kept
                more = [each for each in inner if type(each) not in PLAIN]
                found += more[:_MOST_CONTAINERS]

    def _hold(self, key: int) -> None:
        holders = _holders.setdefault(key, {})
        # The latest other holder has told the earlier ones already, unless it runs inside them.
        for other in list(itertools.islice(reversed(holders), 3)) if holders else ():
            if other._call not in self._call.lineage():
                other._shared, self._shared = other._shared | {key}, self._shared | {key}
        holders[self] = None
        self._held.append(key)

    def _keep_if_a_stream(self, value: Any) -> None:
        kind = type(value)
        # A temporary file and a web framework's upload hold the real file.
        if not isinstance(value, io.IOBase) and _holds_a_file(kind):
            value = getattr(value, "file", None) or getattr(value, "_file", None)
        elif not _is_a_stream(kind):
            if len(PLAIN) < _MOST_TYPES:
                PLAIN.add(kind)
            return
        if _is_a_stream(type(value)) and not _is_only_output(value):
            self._streams.append((value, _position(value)))


def containers_in(values: Iterable[Any], state: Any) -> dict[str, Any]:
    """Return the containers among a call's arguments and its state's fields, by their places."""
    fields = state if isinstance(state, dict) else getattr(state, "__dict__", {"": state})
    named = {f"argument {at}": value for at, value in enumerate(values)} | dict(fields)
    return {name: value for name, value in named.items() if type(value) in _CONTAINERS}


def refill(container: Any, items: Any) -> None:
    container.clear()
    (getattr(container, "extend", None) or container.update)(items)


def _holds_a_file(kind: type) -> bool:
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


def _position(stream: Any) -> object:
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
            inner = [_position(e) for e in held if not callable(e) and _is_a_stream(type(e))]
            return tuple(inner) if inner and None not in inner else None
        return ("items left", stream.__length_hint__())
    return None


def _first_instruction(frame: Any) -> int:
    """Return where a generator's own code starts, after what Python runs to make it."""
    return int(frame.f_code.co_code[::2].index(dis.opmap["RESUME"]) * 2)


def _can_rewind(stream: Any, position: object) -> bool:
    if not isinstance(position, int) or "a" in str(getattr(stream, "mode", "")):
        return False
    return not getattr(stream, "closed", False) and _says(getattr(stream, "seekable", bool))


def _are_alike(container: Any, copy: Any) -> bool:
    """Compare by identity, which runs none of the items' own code."""
    now = container.copy()
    if len(now) != len(copy):
        return False
    if isinstance(now, set | bytearray):
        return bool(now == copy)
    same_values = not isinstance(now, dict) or all(map(operator.is_, now.values(), copy.values()))
    return same_values and all(map(operator.is_, now, copy))
