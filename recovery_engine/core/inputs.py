"""Keep what an attempt was given, so that the next attempt starts from the same input.

Containers are put back in place, since the caller may read them afterwards. That would erase the
work of another call that has the same container. So a field of a graph's state that calls share is
replaced by a private copy, and any other shared container is left alone.
"""

import itertools
import operator
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any, Protocol

from recovery_engine.core.streams import StreamPlace, may_be_a_stream, stream_in

LARGEST = 10_000
"""The most items of a container that is copied. Of a larger one, only the length is kept."""
_MOST_CONTAINERS = 100
_LONGEST_SEARCHED = 20
"""Deeper containers are looked for only in those with so few items."""

_MAPPINGS = frozenset({dict, defaultdict, OrderedDict, Counter})
_CONTAINERS = _MAPPINGS | {list, set, deque, bytearray}
_PLAIN = {str, int, float, bool, bytes, type(None), itertools.count, itertools.cycle}
"""The types that hold nothing to keep. It grows as they are met."""
_MOST_TYPES = 10_000


class _Holder(Protocol):
    def lineage(self) -> list[Any]: ...


_holders: dict[int, dict["Inputs", None]] = {}
"""For the id of each container and stream, the running attempts that were given it."""


class Inputs:
    """The containers and streams that one attempt was given, as they were at its start."""

    _shared: frozenset[int] = frozenset()
    _streams: tuple[StreamPlace, ...] = ()
    _to_rewind: tuple[StreamPlace, ...] = ()
    _changed: tuple[tuple[Any, Any, Any], ...] = ()
    _to_replace: tuple[str, ...] = ()
    """The shared fields that have changed."""
    _replaced: tuple[tuple[Any, Any, Any], ...] = ()
    """For each of those: the shared container, the private one, and what that began with."""

    def __init__(self, call: _Holder, values: Iterable[Any], state: Any = None) -> None:
        """`values` are the call's arguments. The fields of a graph's `state` count as such too."""
        self._call, self._fields = call, fields_of(state)
        self._copies: dict[int, tuple[Any, Any]] = {}
        found = [value for value in values if type(value) not in _PLAIN]
        if state is not None:
            found.append(state if self._fields is None else self._fields)
        self._keep(found)

    @classmethod
    def from_copy(cls, call: _Holder, state: dict[str, Any], copy: dict[str, Any]) -> "Inputs":
        """Make one for a state that held no container, of which only a copy was kept."""
        inputs = cls(call, ())
        inputs._copies[id(state)] = state, copy
        return inputs

    def follows(self, earlier: "Inputs") -> None:
        """Take over the private copies that the attempt before this one has made."""
        self._replaced = earlier._replaced

    def release(self) -> None:
        """Note that the attempt has ended."""
        streams = self._streams and [id(place.stream) for place in self._streams]
        for key in (*self._copies, *streams) if streams else self._copies:
            if (holders := _holders.get(key)) is not None:
                holders.pop(self, None)
                if not holders:
                    _holders.pop(key, None)

    def as_given(self, value: Any, depth: int = 10) -> Any:
        """Return a copy of a container, and of those in it, as the attempt was given them."""
        _, before = self._copies.get(id(value), (None, 0))
        if isinstance(before, int) or not depth:
            return value
        copy = before.copy()
        if not isinstance(copy, set | bytearray):
            for key in copy if type(copy) in _MAPPINGS else range(len(copy)):
                copy[key] = self.as_given(copy[key], depth - 1)
        return copy

    def note_changes(self, *, keeps_text: bool) -> list[str]:
        """Note what the failed attempt has changed, and describe what cannot be put back.

        With `keeps_text`, a dict that has got new text stays so, since that may be a new token.
        """
        _, fields = self._copies.get(id(self._fields), (None, {}))
        fields = fields if isinstance(fields, dict) and id(self._fields) not in self._shared else {}
        shared = {name: set(self._within(v)) for name, v in fields.items() if id(v) in self._shared}
        spoilt, changed, to_replace = [], [], set()
        for key, (container, before) in self._copies.items():
            kind, is_copied = type(container).__name__, not isinstance(before, int)
            if _are_alike(container, before) if is_copied else len(container) == before:
                continue
            if keeps_text and _has_new_text(container, before):
                continue
            if not is_copied and (key not in self._shared or len(container) < before):
                spoilt.append(f"a change to a {kind} that is too large to keep")
            elif key not in self._shared:
                changed.append((container, before, container.copy()))
            elif names := [name for name, keys in shared.items() if key in keys]:
                to_replace.update(names)
            elif is_copied and len(container) < len(before):
                spoilt.append(f"items taken from a {kind} that calls share")
        self._changed, self._to_replace = tuple(changed), tuple(to_replace)
        moved = [place for place in self._streams if place.may_have_moved()]
        self._to_rewind = tuple(
            place for place in moved if id(place.stream) not in self._shared and place.can_rewind()
        )
        for kind in (
            type(place.stream).__name__ for place in moved if place not in self._to_rewind
        ):
            spoilt.append(f"use of its input, a {kind}, beyond undoing")
        return spoilt

    def restore(self) -> bool:
        """Put back what the failed attempt changed, unless a fix or other code has changed it.

        Return whether it had changed any container.
        """
        had_changes = bool(self._changed or self._to_replace)
        for container, before, at_failure in self._changed:
            if _are_alike(container, at_failure):
                refill(container, before)
        for name in self._to_replace if self._fields is not None else ():
            shared = self._copies[id(self._fields)][1][name]
            self.replace_field(name, shared, self.as_given(shared))
        for place in self._to_rewind:
            if place.can_rewind():
                place.rewind()
        self._changed = self._to_replace = self._to_rewind = ()
        return had_changes

    def replace_field(self, name: str, shared: Any, private: Any) -> None:
        """Give the call a container of its own, in place of one that other calls have too."""
        self._fields[name] = private
        self._replaced += ((shared, private, private.copy()),)

    def shared_fields(self) -> list[str]:
        """Return the names of the fields that other calls were given too."""
        ids = self._shared | {id(private) for _, private, _ in self._replaced}
        return [name for name, value in (self._fields or {}).items() if id(value) in ids]

    def share_additions(self) -> None:
        """After a success, add to each shared container what its private copy has gained."""
        for shared, private, began in self._replaced:
            with suppress(Exception):  # Items may refuse to be compared.
                if isinstance(private, dict):
                    shared.update({k: v for k, v in private.items() if began.get(k) is not v})
                elif isinstance(private, set):
                    shared.update(private - began)
                else:
                    # The failed attempt may have added it already.
                    known = set(map(id, began))
                    added = [each for each in shared if id(each) not in known]
                    shared.extend(e for e in private if id(e) not in known and e not in added)

    def _within(self, value: Any, depth: int = 10) -> Iterable[int]:
        """Yield the ids of a kept container and of those in it."""
        _, before = self._copies.get(id(value), (None, 0))
        if not isinstance(before, int) and depth:
            yield id(value)
            for each in before.values() if isinstance(before, dict) else before:
                yield from self._within(each, depth - 1)

    def _keep(self, found: list[Any]) -> None:
        """Keep the values in `found`, which grows by what they hold, breadth first."""
        given, copies = len(found), self._copies
        for at, value in enumerate(found):
            kind = type(value)
            if kind in _CONTAINERS:
                if (key := id(value)) in copies:
                    continue
                if (holders := _holders.setdefault(key, own := {self: None})) is not own:
                    self._share(key, holders)
                if len(value) > LARGEST:
                    copies[key] = value, len(value)
                    continue
                copies[key] = _, value = value, value.copy()
            elif kind is not tuple:
                self._keep_if_a_stream(value)
                continue
            is_mapping = kind in _MAPPINGS
            is_near = len(value) <= _LONGEST_SEARCHED and len(found) < _MOST_CONTAINERS
            if is_near or (is_mapping and at < given):
                for each in value.values() if is_mapping else value:
                    if type(each) not in _PLAIN and len(found) < 2 * _MOST_CONTAINERS:
                        found.append(each)

    def _share(self, key: int, holders: dict["Inputs", None]) -> None:
        # The latest other holder has told the earlier ones already, unless it runs inside them.
        for other in list(itertools.islice(reversed(holders), 3)):
            if other._call not in self._call.lineage():
                other._shared, self._shared = other._shared | {key}, self._shared | {key}
        holders[self] = None

    def _keep_if_a_stream(self, value: Any) -> None:
        if not may_be_a_stream(type(value)):
            if len(_PLAIN) < _MOST_TYPES:
                _PLAIN.add(type(value))
        elif (stream := stream_in(value)) is not None:
            self._streams += (StreamPlace(stream),)
            if (holders := _holders.setdefault(id(stream), own := {self: None})) is not own:
                self._share(id(stream), holders)


def fields_of(state: Any) -> Any:
    """Return the dict that holds a state's fields, or None if it has no fields."""
    if state is None or type(state) in _MAPPINGS:
        return state
    is_record = hasattr(type(state), "model_fields_set") or is_dataclass(state)
    return getattr(state, "__dict__", None) if is_record else None


def containers_in(values: Iterable[Any], state: Any) -> dict[str, Any]:
    """Return the containers among a call's arguments and its state's fields, by their places."""
    named = {f"argument {at}": value for at, value in enumerate(values)}
    named |= fields_of(state) or {"": state}
    return {name: value for name, value in named.items() if type(value) in _CONTAINERS}


def refill(container: Any, items: Any) -> None:
    container.clear()
    (getattr(container, "extend", None) or container.update)(items)


def _has_new_text(container: Any, before: Any) -> bool:
    items = container.copy().items() if isinstance(before, dict) else ()
    return any(isinstance(v, str) and before.get(k) is not v for k, v in items)


def _are_alike(container: Any, copy: Any) -> bool:
    """Compare by identity, which runs none of the items' own code."""
    now = container.copy()
    if len(now) != len(copy):
        return False
    if isinstance(now, set | bytearray):
        return bool(now == copy)
    same_values = not isinstance(now, dict) or all(map(operator.is_, now.values(), copy.values()))
    return same_values and all(map(operator.is_, now, copy))
