"""Time, as something that a test can replace."""

import asyncio
import sys
import threading
import time
from collections.abc import Callable

from recovery_engine.ledger import forks


class Clock:
    """Tells the time and sleeps. It uses wall time, so a due time means the same to any process."""

    def now(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def asleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)


def steady(clock: Clock) -> Callable[[], float]:
    """Return a timer, in seconds from an arbitrary start, that setting the clock does not move."""
    is_real = getattr(clock.now, "__func__", None) is Clock.now
    return _uptime if is_real else getattr(clock, "_forward", None) or _NeverBack(clock.now)


def _uptime() -> float:
    now = time.monotonic()
    if sys.platform == "linux":
        # There it leaves out the time that the machine was suspended. That is rounded, or the
        # varying gap between two readings could make time run backwards.
        since_boot = time.clock_gettime(time.CLOCK_BOOTTIME)
        now += round(since_boot - time.clock_gettime(time.CLOCK_MONOTONIC))
    return now


class _NeverBack:
    """Reads a supplied clock, ignoring its steps back. A step forward counts as time passing."""

    def __init__(self, now: Callable[[], float]) -> None:
        self._now, self._lock = now, threading.Lock()
        self._latest, self._set_back = float("-inf"), 0.0
        self._read_at = time.monotonic()
        forks.reset_in_child(self)

    def __call__(self) -> float:
        with self._lock:
            now, read_at = self._now(), time.monotonic()
            if now < self._latest:  # The step hides how much time has passed, so real time counts.
                self._set_back += self._latest - now + read_at - self._read_at
            self._latest, self._read_at = now, read_at
            return now + self._set_back

    def forget_parent(self) -> None:
        self._lock = threading.Lock()
