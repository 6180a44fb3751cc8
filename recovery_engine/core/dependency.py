"""What all calls to one dependency share: its circuit, its retry budget and any stated wait."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from recovery_engine.diagnosis import Diagnosis
from recovery_engine.ledger import forks
from recovery_engine.protocol.circuit import Budget, Circuit, CircuitState
from recovery_engine.protocol.policy import Policy

_STALE = 3600
"""Seconds after which failures that no call has followed up say nothing any more."""


@dataclass(frozen=True, slots=True)
class Change:
    """A circuit's transition, to be recorded once the lock is released."""

    state: CircuitState
    probe_at: float | None


class Dependency:
    """Holds one dependency's circuit, retry budget and stated wait, for all threads to share.

    `_lock` is never held during a call or any I/O, so it is safe on an event loop too. Waits run on
    `steady` time. Only what is shared with the ledger is in `wall` time.
    """

    def __init__(
        self,
        name: str | None,
        policy: Policy,
        steady: Callable[[], float],
        wall: Callable[[], float],
        *,
        is_declared: bool = False,
    ) -> None:
        self.name = name
        """None for a step's own dependency, which goes by the step's name."""
        self.calm = True
        """True with no open circuit and no stated wait. A healthy call reads only this."""
        self.successes = self.in_flight = 0
        self.failures = 0
        """The calls that have met a transient error, each counted once."""
        self.longest_hold = math.inf if is_declared else policy.circuit_cooldown
        """How long a wait that it states to one call holds the others. Only a user can know that
        all of them share one limit."""
        self._steady, self._wall = steady, wall
        self.looked_at = float("-inf")
        """When the ledger was last asked whether another worker has opened this circuit."""
        self.fault: Diagnosis | None = None
        """Its latest transient error."""
        self._failed_at = 0.0
        self._circuit = Circuit(policy)
        self._budget = Budget(policy.retry_budget)
        self._counted = 0
        self._held_until = 0.0
        self._changes: list[Change] = []
        self._lock, self._recording = threading.Lock(), threading.Lock()
        forks.reset_in_child(self)

    def is_idle(self) -> bool:
        """Return whether this can be forgotten, because a new one would behave the same."""
        with self._updating() as now:
            circuit = self._circuit
            failing = circuit.streak or circuit.state is not CircuitState.CLOSED
            lately = now < max(self._failed_at, circuit.probe_at) + _STALE
            return not (self._held_until > now or self._budget.spent >= 1 or (failing and lately))

    def stated_wait(self) -> float:
        """Return the seconds left of a wait that the dependency stated to any call."""
        with self._updating() as now:
            return max(0, self._held_until - now)

    def circuit_wait(self) -> float | None:
        """Return the seconds until the next probe, or None while the circuit is closed."""
        if self.calm:
            return None
        with self._updating() as now:
            return self._circuit.wait(now)

    def take_probe(self) -> bool:
        with self._updating() as now:
            return self._circuit.wait(now) is not None and self._circuit.take_probe(now)

    def release_probe(self) -> None:
        with self._updating():
            self._circuit.probing = False

    def serves_most_since(self, counts: tuple[int, int]) -> bool:
        """Return whether it has served more calls than it has failed, since it had these counts."""
        return self.successes - counts[0] > self.failures - counts[1]

    def budget_empty(self) -> bool:
        with self._updating():
            return self._budget.empty

    def charge_retry(self) -> None:
        with self._updating():
            self._budget.spent += 1

    def succeeded(self, *, testing: bool) -> None:
        """Count a success. `testing` says that the call was a probe, or a person's retry."""
        self.successes += 1
        if self.calm:
            return
        with self._updating() as now:
            if testing and self._circuit.wait(now) is not None:
                self._circuit.probe_succeeded(now)

    def failed_transiently(self, fault: Diagnosis, *, testing: bool) -> None:
        with self._updating() as now:
            wait = min(fault.retry_after or 0, self.longest_hold)
            self.fault, self._held_until = fault, max(self._held_until, now + wait)
            if testing and self._circuit.wait(now) is not None:
                self._circuit.open(now + self._circuit.policy.circuit_cooldown)

    def lift_wait(self) -> None:
        """End the stated wait for every call, because a person's retry got through."""
        with self._updating():
            self._held_until = 0

    def call_ended(self, *, retries_spent: bool) -> None:
        with self._updating() as now:
            if retries_spent:
                self._failed_at = now
                self._circuit.retries_spent(now)
            else:
                self._circuit.answered()

    def adopt_open(self, probe_at: float) -> None:
        """Open the circuit because another worker has. That worker has recorded the transition."""
        with self._lock:
            if self._circuit.state is CircuitState.CLOSED:
                self._circuit.open(self._steady() + (probe_at - self._wall()))
                self.calm = False

    @property
    def has_changes(self) -> bool:
        return bool(self._changes)

    def hand_over_changes(self, record: Callable[[Change], None]) -> list[Change]:
        """Record the new transitions, in order even if two threads come at once. It blocks."""
        with self._recording:
            with self._lock:
                changes, self._changes = self._changes, []
            for change in changes:
                record(change)
        return changes

    def forget_parent(self) -> None:
        """Drop the parent's probe in flight and its unrecorded changes, in a forked child."""
        self._lock, self._recording = threading.Lock(), threading.Lock()
        self._circuit.probing, self._changes = False, []

    @contextmanager
    def _updating(self) -> Iterator[float]:
        with self._lock:
            now, circuit = self._steady(), self._circuit
            # Healthy calls only add to a counter. What follows from them is worked out here.
            successes = self.successes - self._counted
            self._counted += successes
            self._budget.earn(successes, now)
            if successes:
                circuit.answered()
            before = circuit.state
            yield now
            self.calm = circuit.state is CircuitState.CLOSED and self._held_until <= now
            if circuit.state is not before:
                is_open = circuit.state is CircuitState.OPEN
                probe_at = self._wall() + (circuit.probe_at - now) if is_open else None
                self._changes.append(Change(circuit.state, probe_at))
