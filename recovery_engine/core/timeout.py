"""Run a call's code under its step's `timeout`."""

import asyncio
import concurrent.futures
import threading
from collections.abc import Mapping
from typing import Any

from recovery_engine.core.abandoned import Running, timeouts
from recovery_engine.core.kind import Kind
from recovery_engine.core.leftovers import forget_started
from recovery_engine.core.modes import complete, on_own_thread
from recovery_engine.core.signals import not_run
from recovery_engine.protocol.effects import Fate, SideEffect, in_doubt


async def within_timeout(kind: Kind, fn: Any, changes: Mapping[str, Any] | None) -> Any:
    """Run `fn`. At the timeout it is cancelled if it can be, and else abandoned."""
    if (seconds := kind.step.timeout) is None:
        return await kind.run(fn, changes)
    timed_out = TimeoutError(f"The attempt timed out after {seconds:g} s")
    if kind.mode.is_async and kind.can_cancel(fn):
        try:
            async with asyncio.timeout(seconds) as limit:
                return await kind.run(fn, changes)
        except TimeoutError:
            if limit.expired():
                raise timed_out from None
            raise
    if kind.step.services.abandoned.is_full(name := kind.call.name):
        raise not_run(f"too many calls of '{name}' have timed out and still run", "TIMEOUT")
    work: Running
    token = timeouts.set((*timeouts.get(), expired := threading.Event()))
    try:
        if kind.mode.is_async:
            work = asyncio.ensure_future(kind.run(fn, changes))
        else:
            work = on_own_thread(complete, kind.run(fn, changes))
    finally:
        timeouts.reset(token)
    try:
        if isinstance(work, asyncio.Future):
            await asyncio.wait([work], timeout=seconds)
        else:
            concurrent.futures.wait([work], seconds)
    finally:
        if still_runs := not work.done():
            expired.set()
            _abandon(kind, work)
    if still_runs:
        raise timed_out
    return work.result()


def _abandon(kind: Kind, work: Running) -> None:
    forget_started(call := kind.call)
    # An inner graph that still runs can be neither resumed nor started again.
    for effect in call.effects:
        effect.in_saved_graph = False
    if call.graphs.names:
        call.add(SideEffect(fate=Fate.DONE))
    doubt = in_doubt(call.effects)
    key = doubt and doubt.key
    kind.step.services.abandoned.add(work, call.name, key or call.idempotency_key)
