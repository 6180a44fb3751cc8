"""One background thread that does every engine's chores."""

import atexit
import os
import sys
import threading
import weakref
from collections.abc import Callable

from recovery_engine.core.services import Services, log

PERIOD = 10

_engines: "weakref.WeakSet[Services]" = weakref.WeakSet()
_lock = threading.Lock()
_started = False


def keep_house(services: Services) -> None:
    """Do these services' chores for as long as they live."""
    global _started
    with _lock:
        _engines.add(services)
        if not _started:
            _started = True
            atexit.register(_finish)
            if hasattr(os, "register_at_fork"):
                os.register_at_fork(after_in_child=_start_in_child)
            _start()


def do_chores(services: Services) -> None:
    """Write totals and buffered records, and do what other layers have added. Never raises."""
    store = services.store

    def report_live_calls() -> None:
        # Writing the totals of any new call has opened the ledger. A closed one stays closed.
        if store.journal.database.is_open:
            services.live_calls.report()

    own = (services.write_totals, store.journal.flush, report_live_calls, services.forget_idle)
    for chore in (*own, *services.chores):
        try:
            store.softly(chore, insist=True)
        except Exception as error:
            log.warning("A background chore failed: %s", services.summary(error))


def living() -> list[Services]:
    """Return the services of every engine in this process."""
    with _lock:
        return list(_engines)


def _do_all() -> None:
    for services in living():
        do_chores(services)


def _finish() -> None:
    for services in living():
        services.store.journal.database.patience.renew()
    _do_all()


def _loop() -> None:
    # Not `time.sleep`, which tests often replace with something that returns at once.
    never = threading.Event()
    while not never.wait(PERIOD):
        _do_all()


def _start() -> None:
    threading.Thread(target=_loop, name="recovery-housekeeping", daemon=True).start()
    _finish_before_multiprocessing_exits()


def _finish_before_multiprocessing_exits() -> None:
    """Do the last chores in a `multiprocessing` child too.

    Such a child ends by `os._exit`, which skips `atexit`, but runs its own finalizers first.
    """
    if (util := sys.modules.get("multiprocessing.util")) is None:
        return

    def register(chores: Callable[[], None]) -> None:
        util.Finalize(None, chores, exitpriority=0)

    if sys.modules["multiprocessing"].parent_process() is not None:
        register(_finish)
    # A child that is only starting is about to clear its finalizers, and then calls this.
    util.register_after_fork(_finish, register)


def _start_in_child() -> None:
    """Start the chores' thread again in a forked child, which inherits no threads."""
    global _lock
    _lock = threading.Lock()
    for services in _engines:
        services.forget_parent()
    _start()
