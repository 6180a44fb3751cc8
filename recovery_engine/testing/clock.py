"""A clock on which waits take no time."""

import asyncio
import math
import threading
import time

from recovery_engine.core.clock import Clock


class FakeClock(Clock):
    """A clock that starts now, or at `start`, and moves only when it is slept on or advanced."""

    def __init__(self, start: float | None = None) -> None:
        self.sleeps: list[float] = []
        """Every wait so far, in seconds."""
        self._now = float(math.floor(time.time())) if start is None else start
        self._set_back = 0.0
        self._lock = threading.Lock()

    def now(self) -> float:
        return self._now

    def advance(self, seconds: float) -> None:
        with self._lock:
            self._now += seconds
            self._set_back -= min(0, seconds)

    def _forward(self) -> float:
        """Return what a monotonic clock would read, for which a step back takes no time."""
        return self.now() + self._set_back

    def sleep(self, seconds: float) -> None:
        self.sleeps.append(seconds)
        self.advance(seconds)

    async def asleep(self, seconds: float) -> None:
        self.sleep(seconds)
        await asyncio.sleep(0)
