"""Keep values by name, without growing for ever in a program that makes up names as it runs."""

import threading
import weakref
from collections.abc import Callable
from typing import TypeVar

from recovery_engine.ledger import forks

PERMANENT = 1000
"""The first names are kept for good, so a program with a fixed set of names forgets nothing."""

T = TypeVar("T")


class Registry(dict[str, T]):
    """Holds values by name. Past the first `PERMANENT`, it forgets idle ones that nothing holds."""

    # Forks find it in a set, which a dict cannot otherwise join.
    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def __init__(self, is_idle: Callable[[T], bool]) -> None:
        self._is_idle, self._lock = is_idle, threading.RLock()
        self._sweep_at = 2 * PERMANENT
        forks.reset_in_child(self)

    def add(self, name: str, new: T) -> T:
        """Return the value that the name has, after storing `new` if it had none."""
        with self._lock:
            if len(self) >= self._sweep_at:
                self.sweep()
            return self.setdefault(name, new)

    def sweep(self) -> None:
        with self._lock:
            for name in list(self)[PERMANENT:]:
                if self._is_idle(self[name]):
                    # Without this reference, only a value that a step holds is still alive.
                    weak = weakref.ref(self.pop(name))
                    if (value := weak()) is not None:
                        self[name] = value
            # Doubling keeps the cost of each `add` constant, however many names are in use.
            self._sweep_at = 2 * max(PERMANENT, len(self))

    def forget_parent(self) -> None:
        self._lock = threading.RLock()
