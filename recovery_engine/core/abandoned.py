"""Calls that timed out and cannot be cancelled, and so go on running with nobody waiting."""

import asyncio
import concurrent.futures
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from recovery_engine.core.frame import Frame
from recovery_engine.core.signals import RunEnds
from recovery_engine.ledger import forks

LIMIT = 32
"""Abandoned calls of one step. Beyond it the step's calls are held back until one ends."""

Running = concurrent.futures.Future[Any] | asyncio.Future[Any]


class Abandoned:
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


class Leash:
    """Keeps a call that may be abandoned from starting an unsafe call after it has been."""

    def __init__(self) -> None:
        self._lock, self._cut = threading.Lock(), False
        self._started: str | None = None

    @contextmanager
    def attached(self) -> Iterator[None]:
        """The tasks and threads that start in here are on it."""
        token = _leashes.set((*_leashes.get(), self))
        try:
            yield
        finally:
            _leashes.reset(token)

    def cut(self) -> str | None:
        """Gives the idempotency key of the last unsafe call that was started, if any was."""
        with self._lock:
            self._cut = True
            return self._started

    def allow(self, idempotency_key: str) -> None:
        with self._lock:
            if self._cut:
                raise RunEnds("This attempt has timed out, so it starts no unsafe call")
            self._started = idempotency_key


_leashes: ContextVar[tuple[Leash, ...]] = ContextVar("recovery_leashes", default=())


def before_unsafe_call(frame: Frame) -> None:
    for leash in _leashes.get():
        leash.allow(frame.idempotency_key)
