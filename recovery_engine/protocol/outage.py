"""The pace at which parked threads are woken, for one dependency and the whole fleet.

While the dependency is down, one thread probes it each minute. Once it has served a call, the rest
go in waves that double in width. A failure halves the width, and a second in a row ends the waves.
"""

from dataclasses import dataclass

PROBE_EVERY = 60
_WAVE_EVERY = 1
_WIDEST = 256
_DOWN = 2


@dataclass(slots=True, kw_only=True)
class Outage:
    failures: int = _DOWN
    """The failures since the dependency last served a call."""
    width: int = 1
    tickets: int = 0
    """What is left of the present wave."""
    next_at: float = 0
    """When the next probe or wave is due."""
    served_at: float = 0

    @property
    def down(self) -> bool:
        return self.failures >= _DOWN

    def is_due(self, now: float) -> bool:
        return self.tickets > 0 or now >= self.next_at

    def take(self, wanted: int, now: float) -> int:
        """Return how many of `wanted` threads may be woken now."""
        if not self.tickets and now >= self.next_at:
            self.tickets = self.width = 1 if self.down else min(2 * self.width, _WIDEST)
            self.next_at = now + (PROBE_EVERY if self.down else _WAVE_EVERY)
        taken = min(wanted, self.tickets)
        self.tickets -= taken
        return taken

    def failed(self, now: float) -> None:
        """Record that a thread was parked, for the first time or again."""
        was_down = self.down
        self.failures, self.width = min(self.failures + 1, _DOWN), max(1, self.width // 2)
        self.tickets = 0 if self.down else self.tickets // 2
        if self.down and not was_down:
            self.next_at = now + PROBE_EVERY

    def wait_until(self, time: float) -> None:
        """Wake no thread before this time, because the dependency told one of them to wait."""
        self.tickets, self.next_at = 0, max(self.next_at, time)

    def served(self, now: float) -> None:
        if self.down:
            self.width, self.next_at = 1, now
        self.next_at = min(self.next_at, now + _WAVE_EVERY)
        self.failures, self.served_at = 0, now
