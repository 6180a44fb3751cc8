"""Wait for the work that a failed attempt has left running, since it may yet write.

`asyncio.gather(pay(), fetch())` raises as soon as the fetch fails, and the payment goes on.
"""

import asyncio
import inspect
import threading
from typing import Any
from weakref import WeakSet

from recovery_engine.core.call import Call
from recovery_engine.core.modes import Mode, wait_until
from recovery_engine.protocol.effects import SideEffect

GRACE = 2
"""Seconds to wait for work that may be meant to outlive the attempt, such as a client's own."""

_STARTED = "work started"


def note_started(calls: list[Call], work: object) -> None:
    """Note a task, a thread or a pool's future that these calls have started."""
    for call in calls:
        if not call.traits.idempotent:
            (call.notes.get(_STARTED) or call.notes.setdefault(_STARTED, WeakSet())).add(work)


def forget_started(call: Call) -> None:
    call.notes.pop(_STARTED, None)


async def wait_for_leftovers(call: Call, mode: Mode, patience: float) -> None:
    """Wait for the attempt's work. Tasks that it was gathering get `patience` seconds."""
    if not (started := call.notes.get(_STARTED)):
        return

    def running() -> list[Any]:
        # Without this loop's turn, no task of its own can end.
        works = [work for ref in started.data.copy() if (work := ref()) is not None]
        return [w for w in works if _runs(w) and (mode.is_async or not asyncio.isfuture(w))]

    if await wait_until(mode, lambda: not running(), GRACE):
        return
    if not await wait_until(mode, lambda: not any(map(_is_gathered, running())), patience):
        what = "a task that it gathered is still running"
        call.add(SideEffect(observed=True, what=what, ended=True))


def _runs(work: Any) -> bool:
    if isinstance(work, threading.Thread):
        return work.is_alive()
    is_this = asyncio.isfuture(work) and work is asyncio.current_task(work.get_loop())
    return not (work.done() or is_this)


def _is_gathered(work: Any) -> bool:
    """Return whether its `gather` has ended without it. One that still waits is another task's."""
    callbacks = getattr(work, "_callbacks", None) or ()
    gathers = (fn for fn, _ in callbacks if getattr(fn, "__qualname__", "").startswith("gather."))
    return any(inspect.getclosurevars(fn).nonlocals["outer"].done() for fn in gathers)
