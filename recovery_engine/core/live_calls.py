"""Tell the fleet when a dependency that threads are parked on has served this process."""

import threading
from collections.abc import Callable

from recovery_engine.ledger import forks
from recovery_engine.ledger.parking import Parking


class LiveCalls:
    """Compares each dependency's count of successes now and then, so that calls need no I/O."""

    def __init__(self, parking: Parking, successes: Callable[[str], int]) -> None:
        self._parking, self._successes = parking, successes
        self._counted: dict[str, int] = {}
        self._is_new, self._lock = True, threading.Lock()
        forks.reset_in_child(self)

    def failed(self, dependency: str) -> None:
        """Ignore a dependency's successes so far, since a call is being parked on it. It blocks."""
        with self._lock:
            self._counted[dependency] = self._successes(dependency)

    def report(self) -> None:
        """Tell the ledger which dependencies with an outage have served a call since last time.

        It blocks, and waits for another thread's report too, since a worker is about to read it.
        """
        with self._lock:
            before = self._counted
            self._counted = {name: self._successes(name) for name in self._parking.outages()}
            # Calls from before an outage say nothing, but all those of a new process are recent.
            is_new, self._is_new = self._is_new, False
            for name, count in self._counted.items():
                if count > before.get(name, 0 if is_new else count):
                    self._parking.served(name)

    def forget_parent(self) -> None:
        self._lock = threading.Lock()
