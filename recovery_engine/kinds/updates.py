"""Fit the values in an answer to the keys of a graph's state, and to their reducers."""

import operator
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Protocol

from langgraph.types import Overwrite

from recovery_engine.kinds.annotations import parameter_type
from recovery_engine.protocol.conversion import converted, has_type
from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.state_keys import type_text

_ADDING = (operator.add, operator.iadd, operator.concat, operator.iconcat)


class StateKeys(Protocol):
    """The keys of the graph's state."""

    @property
    def by_key(self) -> dict[str, Any]: ...
    @property
    def take_updates(self) -> bool: ...
    @property
    def are_declared(self) -> bool: ...
    def has(self, name: str) -> bool: ...
    def try_update(self, name: str, value: Any) -> Any: ...


def reducer_of(channel: Any) -> Any:
    return getattr(channel, "operator", getattr(channel, "reducer", None))


def type_in_state(keys: StateKeys, input: Mapping[str, Any], name: str) -> Any:
    """Return the type of a key of a node's input. A `Send` may use the name for something else."""
    if (channel := keys.by_key.get(name)) is None:
        return Any
    is_the_states = channel.is_available() and channel.get() is input.get(name)
    fits = name not in input or is_the_states or has_type(channel.ValueType, input[name])
    return channel.ValueType if fits else Any


def as_update(keys: StateKeys, name: str, value: Any) -> Any:
    """Return the value as this key takes it, or raise InvalidAnswer."""
    if not keys.has(name):  # LangGraph would drop it.
        raise InvalidAnswer(f"The value does not fit the graph's state: it has no key '{name}'.")
    if (channel := keys.by_key.get(name)) is None:
        return value
    field, reducer = f"'{name}'", reducer_of(channel)
    if reducer is None:
        return converted(field, channel.UpdateType, value)
    if getattr(reducer, "__name__", "").strip("_") == "add_messages":  # It converts by itself.
        _reduced(keys, name, value)
        return value
    if isinstance(value, Overwrite):
        return Overwrite(converted(field, channel.ValueType, value.value))
    if isinstance(value, Mapping) and value.keys() == {"__overwrite__"}:
        return as_update(keys, name, Overwrite(*value.values()))
    if reducer in _ADDING:
        value = converted(field, channel.UpdateType, value)
    elif hasattr(channel, "operator"):  # A `reducer` takes a list of updates instead.
        value = converted(field, parameter_type(reducer, 1), value)
    return _keeping_the_type(keys, name, value)


def _keeping_the_type(keys: StateKeys, name: str, value: Any) -> Any:
    """Return the value as it is or in the key's own type, whichever the reducer can use.

    A reducer need not say what it takes, so it is judged by what it leaves in the state.
    """
    channel, field = keys.by_key[name], f"'{name}'"
    with suppress(InvalidAnswer):
        if has_type(channel.ValueType, _reduced(keys, name, value)):
            return value
    try:
        value = converted(field, channel.UpdateType, value)
    except InvalidAnswer:
        if not channel.is_available() or has_type(channel.ValueType, channel.get()):
            raise
        # The state does not keep to its declared type either.
    _reduced(keys, name, value)
    return value


def _reduced(keys: StateKeys, name: str, value: Any) -> Any:
    try:
        return keys.try_update(name, value)
    except Exception as error:
        channel = keys.by_key[name]
        takes = type_text(channel.UpdateType, reducer_of(channel))
        why = f"Its reducer raised {type(error).__name__}"
        raise InvalidAnswer(f"'{name}' takes {takes}. {why}.") from None
