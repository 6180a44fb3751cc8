"""Calls that timed out and cannot be cancelled, and so go on running with nobody waiting."""

import asyncio
import concurrent.futures
import threading
from contextvars import ContextVar
from typing import Any

from recovery_engine.ledger import forks

LIMIT = 32
"""The most abandoned calls of one step. Beyond it the step's calls are held back until one ends."""

Running = concurrent.futures.Future[Any] | asyncio.Future[Any]

timeouts: ContextVar[tuple[threading.Event, ...]] = ContextVar("recovery_timeouts", default=())
"""An event for each attempt around this code that can be abandoned. It is set when that happens."""


def is_abandoned() -> bool:
    """Return whether this code runs in an attempt that has timed out."""
    return any(expired.is_set() for expired in timeouts.get())


class Abandoned:
    """The abandoned calls of one engine that are still running."""

    def __init__(self) -> None:
        self.forget_parent()
        forks.reset_in_child(self)

    def forget_parent(self) -> None:
        self._lock = threading.Lock()
        self._calls: dict[Running, tuple[str, str]] = {}

    def add(self, call: Running, step: str, idempotency_key: str) -> None:
        with self._lock:
            self._calls[call] = step, idempotency_key
        call.add_done_callback(self._ended)

    def holds(self, idempotency_key: str | None) -> bool:
        with self._lock:
            return any(key == idempotency_key for _, key in self._calls.values())

    def is_full(self, step: str) -> bool:
        with self._lock:
            return sum(name == step for name, _ in self._calls.values()) >= LIMIT

    def _ended(self, call: Running) -> None:
        with self._lock:
            self._calls.pop(call, None)
        if not call.cancelled():
            call.exception()  # Or asyncio would log the error, unredacted.
