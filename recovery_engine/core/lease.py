"""The right to run one thread, kept for as long as the run takes."""

import threading
import time
import uuid
from collections.abc import Callable
from contextvars import ContextVar

from recovery_engine.core.signals import RunEnds
from recovery_engine.ledger.claims import LEASE_SECONDS
from recovery_engine.ledger.ledger import Store

_LOOK = 0.25

leased: ContextVar[str | None] = ContextVar("recovery_leased", default=None)
"""The thread whose lease is held for the runs that start in this context."""


class Busy(RunEnds):
    """Another run has the thread, so a worker's must not go on."""


class Lease:
    """Claims a thread or an A2A task for one holder. All methods but `keep` block on the ledger."""

    def __init__(self, store: Store, thread_id: str) -> None:
        self._store = store
        self.holder = uuid.uuid4().hex
        self._claim = thread_id, self.holder
        self._over = threading.Event()
        self.lost = False

    def take(self) -> bool:
        return self._store.leases.take(*self._claim)

    def renew(self, *, insist: bool = False) -> bool:
        """Extend the lease. Return False only if another process is known to have taken it."""
        store = self._store
        if store.softly(lambda: store.leases.renew(*self._claim), insist=insist) is False:
            self.lost = True
        return not self.lost

    def fence(self) -> None:
        """Raise Busy if the lease is lost. Each write of the resumed run comes through here.

        A process that was frozen past its lease would otherwise wake up, fork the thread behind
        the process that took over, and run the later steps a second time.
        """
        if not self.renew():
            raise Busy

    def release(self) -> None:
        self._over.set()
        self._store.leases.release(*self._claim)

    def keep(self, until: Callable[[], bool] | None = None) -> None:
        """Renew the lease until it is released, or release it once `until` is true.

        This takes a thread of its own, which a slow step or a blocked loop cannot hold up.
        """

        def renew() -> None:
            every = LEASE_SECONDS / 6
            due = time.monotonic() + every
            while not self._over.wait(min(every, _LOOK) if until else every):
                if until is not None and until():
                    self.release()
                elif time.monotonic() >= due:
                    due = time.monotonic() + every
                    if not self.renew(insist=True):
                        return

        threading.Thread(target=renew, name="recovery-lease", daemon=True).start()
