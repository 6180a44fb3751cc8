"""Keep this process's runs in the ledger, without letting a slow ledger hold them up."""

import asyncio
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from contextvars import Context
from functools import partial
from typing import Any

from recovery_engine.core.modes import engine_threads
from recovery_engine.core.recent import Recent
from recovery_engine.ledger import forks
from recovery_engine.ledger.claims import LEASE_SECONDS, OF_A_PROCESS
from recovery_engine.ledger.ledger import Store

PATIENCE = 1
"""Seconds that a healthy run waits for the ledger. It waits twice as long for it to open."""
HEALTHY = "healthy"

_REST = 15


class Presence:
    """What the runs of one engine in one process share.

    One lease shows that all of them live, so a run starts no thread and renews nothing.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self.open_threads: Recent[None] = Recent(size=100_000)
        """The threads in a checkpointer that is not durable, whose run can go on."""
        self.forget_parent()
        forks.reset_in_child(self)

    def forget_parent(self) -> None:
        self.name = _new_name()
        self.ended: Counter[str] = Counter()
        """How many runs have ended in this process, by their status or as `HEALTHY`."""
        self._lock, self._live, self._is_shown = threading.Lock(), 0, False
        self._written, self._slow_until = 0, 0.0

    def enter(self, *, may_block: bool = True) -> bool:
        """Count one more live run. Return False if that would block, and may not."""
        with self._lock:
            if not (self._is_shown or may_block):
                return False
            self._live += 1
            was_shown, self._is_shown = self._is_shown, True
        if not was_shown:
            threading.Thread(target=self._renew, name="recovery-lease", daemon=True).start()
            self._store.softly(partial(self._store.leases.show_life, self.name, first=True))
        return True

    def leave(self) -> None:
        with self._lock:
            self._live -= 1

    def close(self) -> None:
        """Give the lease up, unless a run still needs it. It blocks."""
        with self._lock:
            if self._is_shown and not self._live:
                self._store.leases.release(self.name, self.name)
                self.name, self._is_shown = _new_name(), False

    def count(self, status: str) -> None:
        with self._lock:
            self.ended[status] += 1

    def write_totals(self) -> None:
        with self._lock:
            new, self._written = self.ended[HEALTHY] - self._written, self.ended[HEALTHY]
        if new:
            self._store.health.add_healthy_runs(new)

    def start(self, work: Callable[[], Any]) -> "futures.Future[Any]":
        """Start ledger work on another thread, where it is no part of any attempt."""
        try:
            return Context().run(engine_threads().submit, work)
        except RuntimeError:  # The interpreter is shutting down.
            (done := futures.Future[Any]()).set_result(work())
            return done

    def wait(self, work: "futures.Future[Any]", seconds: float | None = None) -> None:
        """Wait a little for that work. It goes on if this gives up."""
        with suppress(TimeoutError):
            work.exception(self._patience(seconds))
        self._note(work)

    async def await_(self, work: "futures.Future[Any]", seconds: float | None = None) -> None:
        if not work.done():
            await asyncio.wait([asyncio.wrap_future(work)], timeout=self._patience(seconds))
        self._note(work)

    @property
    def is_slow(self) -> bool:
        """Return whether a run has lately given up on work that has not ended since."""
        return time.monotonic() < self._slow_until

    def _patience(self, seconds: float | None) -> float:
        is_open = self._store.journal.database.is_open
        return seconds or (0 if self.is_slow else PATIENCE if is_open else 2 * PATIENCE)

    def _note(self, work: "futures.Future[Any]") -> None:
        if not (work.done() or self.is_slow):
            self._slow_until = time.monotonic() + _REST
            work.add_done_callback(lambda _: setattr(self, "_slow_until", 0.0))

    def _renew(self) -> None:
        never, store, name = threading.Event(), self._store, self.name
        while not never.wait(LEASE_SECONDS / 6):
            with self._lock:
                if name != self.name:
                    return
                if not self._live:
                    self._is_shown = False
                    return
            store.softly(partial(store.leases.show_life, self.name, first=False), insist=True)


def _new_name() -> str:
    return f"{OF_A_PROCESS}{uuid.uuid4().hex}"
