"""How long callers wait for a database that is locked or silent. However many come, they wait once.

The first wait that fails is a stall. Those who queued behind it fail with it, and for three times
as long nobody waits again: a caller still tries, but gives up at once if the way is not clear.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_SLOW = 0.5
_MOMENT = 0.05


class Patience:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._stalls = 0
        self._until = 0.0
        self._failing = False

    @property
    def stalled_lately(self) -> bool:
        return time.monotonic() < self._until

    @property
    def spent(self) -> bool:
        """Return whether the database stalled lately, and nothing has got through since."""
        return self._failing and self.stalled_lately

    def got_through(self) -> None:
        """Record that a write got the database's lock."""
        self._failing = False

    def renew(self) -> None:
        """Wait in full again. A last chance to write must not go to a lock held for a moment."""
        self._until = 0

    def failed(self, started: float) -> None:
        """Record that something which began at the monotonic time `started` has failed."""
        now, self._failing = time.monotonic(), True
        if (took := now - started) > _SLOW:
            # A process that was suspended in mid-wait must not then rest for hours.
            self._until = max(self._until, now + 3 * min(took, self.seconds))
            self._stalls += 1

    @contextmanager
    def turn(self, lock: threading.Lock) -> Iterator[None]:
        """Hold a lock whose holders wait for the database, or raise TimeoutError."""
        started, stalls = time.monotonic(), self._stalls
        held = lock.acquire(timeout=_MOMENT if self.spent else self.seconds)
        try:
            if not held or (self._stalls != stalls and self.spent):
                raise TimeoutError("it is locked or does not respond")
            yield
        except Exception:
            # Before the release, so that the next in line knows.
            self.failed(started)
            raise
        finally:
            if held:
                lock.release()
