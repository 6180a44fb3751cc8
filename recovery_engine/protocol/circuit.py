"""The two safeguards of a dependency: its circuit and its retry budget."""

from dataclasses import dataclass
from enum import StrEnum

from recovery_engine.protocol.policy import Policy


class CircuitState(StrEnum):
    CLOSED = "closed"
    OPEN = "open"
    HALF_OPEN = "half_open"


@dataclass(slots=True)
class Circuit:
    """Stops calls to a dependency that is down, and lets one probe at a time test it."""

    policy: Policy
    state: CircuitState = CircuitState.CLOSED
    streak: int = 0
    """Closed: calls in a row with spent retries. Otherwise: successful probes."""
    probe_at: float = 0
    probing: bool = False

    def wait(self, now: float) -> float | None:
        """Return seconds until a probe may pass, or None while the circuit is closed."""
        return None if self.state is CircuitState.CLOSED else max(0, self.probe_at - now)

    def take_probe(self, now: float) -> bool:
        """Take the probe's slot if it is due and free. The taker must clear `probing`."""
        if self.probing or now < self.probe_at:
            return False
        self.state, self.probing = CircuitState.HALF_OPEN, True
        return True

    def probe_succeeded(self, now: float) -> None:
        self.state, self.probe_at, self.streak = CircuitState.HALF_OPEN, now, self.streak + 1
        if self.streak >= self.policy.circuit_probes:
            self.state, self.streak = CircuitState.CLOSED, 0

    def answered(self) -> None:
        """Record that a call ended in something other than spent retries."""
        if self.state is CircuitState.CLOSED:
            self.streak = 0

    def retries_spent(self, now: float) -> None:
        if self.state is CircuitState.CLOSED:
            self.streak += 1
            if self.streak >= self.policy.circuit_threshold:
                self.open(now + self.policy.circuit_cooldown)

    def open(self, until: float) -> None:
        self.state, self.streak, self.probe_at = CircuitState.OPEN, 0, until


@dataclass(slots=True)
class Budget:
    """Bounds the extra load that retries put on a dependency that is partly down."""

    size: int
    spent: float = 0
    counted_at: float = 0

    def earn(self, successes: int, now: float) -> None:
        seconds = max(0, now - self.counted_at)
        self.spent, self.counted_at = max(0, self.spent - successes / 2 - seconds), now

    @property
    def empty(self) -> bool:
        return self.spent + 1 > self.size
