"""The keys of a graph's state, as a running task can see them."""

import copy
from collections.abc import Mapping
from typing import Any

from langgraph._internal._constants import CONFIG_KEY_READ, PREVIOUS

ROOT_CHANNEL = "__root__"
"""Holds the whole state if that has no declared keys, as in `StateGraph(dict)`."""


class Channels:
    def __init__(self, conf: Mapping[str, Any]) -> None:
        self._read = conf[CONFIG_KEY_READ]

    def has(self, name: str) -> bool:
        """Return whether the state has this key, with or without a value."""
        try:
            self._read([name], False)
        except KeyError:
            return False
        return True

    def value_of(self, name: str) -> Any:
        """Return the value of this key of the state, or None if it has none."""
        return value_in(self.by_key.get(name))

    @property
    def by_key(self) -> dict[str, Any]:
        """Return the state's channels by key, without LangGraph's own, such as `branch:to:x`."""
        every = self._read.args[1]
        return {key: every[key] for key in every if ":" not in key and not key.startswith("__")}

    @property
    def take_updates(self) -> bool:
        """Return whether a result updates the state. In the functional API it is only a value."""
        return not self.has(PREVIOUS)

    @property
    def are_declared(self) -> bool:
        """Return False if the state is one value, such as a plain dict, which takes any key."""
        return not self.has(ROOT_CHANNEL)

    def try_update(self, name: str, value: Any) -> Any:
        """Return or raise what the state's reducer would for this update, and change nothing."""
        try:
            trial = _copy_of(self._read.args[1].get(name))
        except Exception:  # A state that cannot be copied cannot be tried.
            return value
        trial.update([value])
        return trial.get()


def value_in(channel: Any) -> Any:
    return channel.get() if channel is not None and channel.is_available() else None


def _copy_of(channel: Any) -> Any:
    """Return a copy of a channel that a reducer may change in place."""
    if not channel.is_available():
        return channel.copy()
    # A channel that saves only its changes gives a bare marker for its checkpoint.
    saved = channel.checkpoint()
    return channel.from_checkpoint(copy.deepcopy(channel.get() if type(saved) is object else saved))
