"""Healthy calls, counted in memory by step until they are written as totals by minute."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from recovery_engine.core.registry import PERMANENT, Registry

OTHER = "other"
"""Takes the calls of the steps that there is no room for, so that the sum stays right."""

_KEEP_TOTALS = 24 * 3600
_MOST_TOTALS = 10_000


@dataclass(slots=True, weakref_slot=True)
class Tally:
    """A step's healthy calls."""

    calls: int = 0
    counted: int = 0


class Tallies(Registry[Tally]):
    """Counts each step's healthy calls. It does no I/O, since a sweep may run on an event loop."""

    def __init__(self, now: Callable[[], float]) -> None:
        super().__init__(lambda tally: tally.calls == tally.counted)
        self._now = now
        self._totals: Counter[tuple[float, str]] = Counter()

    def __missing__(self, step: str) -> Tally:
        return self.add(step, Tally())

    def count(self) -> None:
        """Add the calls since last time to this minute's totals."""
        with self._lock:
            now, totals = self._now(), self._totals
            for step, tally in list(self.items()):
                if calls := tally.calls - tally.counted:
                    tally.counted += calls
                    totals[now // 60 * 60, step] += calls
            for old in [key for key in totals if key[0] < now - _KEEP_TOTALS]:
                del totals[old]
            for minute, step in list(totals)[:-_MOST_TOTALS]:
                calls = totals.pop((minute, step))
                totals[minute, OTHER] += calls

    def take_totals(self) -> Counter[tuple[float, str]]:
        with self._lock:
            totals, self._totals = self._totals, Counter()
            return totals

    def sweep(self) -> None:
        with self._lock:
            if len(self) <= PERMANENT:
                return
            self.count()
            # Held meanwhile, or the sweep could forget it too.
            other = self.setdefault(OTHER, Tally())
            before = {step: tally.counted for step, tally in self.items()}
            super().sweep()
            forgotten = sum(calls for step, calls in before.items() if step not in self)
            other.calls += forgotten
            other.counted += forgotten

    def forget_parent(self) -> None:
        """Drop the counts so far in a forked child, because they are the parent's to write."""
        super().forget_parent()
        self._totals = Counter()
        for tally in self.values():
            tally.counted = tally.calls
