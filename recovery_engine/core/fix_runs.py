"""Run a fix once for all the calls that failed together, as a single-use refresh token needs.

If that run does not help a call (it may need another tenant's token), the call runs the fix again:
shared within its thread, then only with calls that have the same error, then alone. It does not
run it alone if the fix did not even help the call that ran it.
"""

import asyncio
import concurrent.futures
import threading
import time
from collections.abc import Awaitable, Callable, Hashable
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from recovery_engine.core.modes import Mode
from recovery_engine.core.recent import Recent
from recovery_engine.ledger import forks

ANYONE, SAME_TASK, SAME_ERROR, NOBODY = range(4)
"""With whom a call shares a run, from the widest to the narrowest."""

_PATIENCE = 60


@dataclass(frozen=True, slots=True)
class Caller:
    """A call that needs a fix."""

    task: Hashable
    """The thread or the outermost call that it belongs to."""
    error: str
    began: float
    """When its failed attempt began, by `time.perf_counter`."""
    shared_with: int


@dataclass(frozen=True, slots=True)
class Fixed:
    """How a run of a fix ended."""

    declined: bool = False
    error: str | None = None
    shared: bool = False
    share_next: int | None = None
    """With whom to share the next run, if this one was another call's and may not help."""
    helped: concurrent.futures.Future[bool] = field(default_factory=concurrent.futures.Future)
    """Whether the next attempt of the call that made the run worked. That call sets it."""


@dataclass(slots=True, eq=False)
class _FixRun:
    caller: Caller
    outcome: concurrent.futures.Future[Fixed] = field(default_factory=concurrent.futures.Future)
    ended: float = float("inf")


_inside: ContextVar[bool] = ContextVar("recovery_inside_a_fix", default=False)


class FixRuns:
    """The latest runs of one engine's fixes."""

    def __init__(self) -> None:
        self.forget_parent()
        forks.reset_in_child(self)

    def forget_parent(self) -> None:
        self._lock = threading.Lock()
        self._latest: Recent[_FixRun] = Recent(size=1000)

    async def once(
        self, mode: Mode, fault: Hashable, caller: Caller, fix: Callable[[], Awaitable[Fixed]]
    ) -> Fixed:
        """Run `fix`, or share a run of it. `fault` names the fix and what it is for."""
        shared_with = caller.shared_with
        # A fix may call a step that needs it, and a sync step may hold the loop that runs it.
        while shared_with < NOBODY and not (_inside.get() or _blocks_a_loop(mode)):
            key = (fault, *(caller.task, caller.error)[:shared_with])
            with self._lock:
                run = self._latest.get(key)
                if ours := run is None or run.ended < caller.began:
                    run = _FixRun(caller)
                    run.outcome.set_running_or_notify_cancel()
                assert run is not None
                self._latest.keep(key, run)
            if ours:
                return await self._run(run, fix)
            if not await _wait(mode, run.outcome):
                break
            if run.outcome.exception() is not None:
                continue
            fixed, same_task = run.outcome.result(), run.caller.task == caller.task
            closer = SAME_ERROR if same_task else SAME_TASK
            alike = same_task and run.caller.error == caller.error
            if not fixed.declined and fixed.error is None:
                return replace(fixed, shared=True, share_next=NOBODY if alike else closer)
            if alike or (same_task and fixed.error is not None):
                return replace(fixed, shared=True)
            shared_with = closer
        return await fix()

    async def _run(self, run: _FixRun, fix: Callable[[], Awaitable[Fixed]]) -> Fixed:
        token = _inside.set(True)
        try:
            fixed = await fix()
        except BaseException:
            run.ended = float("-inf")  # It was cancelled or has paused, so another may start.
            run.outcome.set_exception(RuntimeError())
            raise
        finally:
            _inside.reset(token)
        run.ended = time.perf_counter()
        run.outcome.set_result(fixed)
        return fixed


async def was_no_use(mode: Mode, shared: Fixed) -> bool:
    """Return whether a shared run failed to help even the call that made it."""
    return (
        not _blocks_a_loop(mode) and await _wait(mode, shared.helped) and not shared.helped.result()
    )


async def _wait(mode: Mode, outcome: concurrent.futures.Future[Any]) -> bool:
    if mode.is_async and not outcome.done():
        waiting = asyncio.wrap_future(outcome)
        waiting.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
        await asyncio.wait([waiting], timeout=_PATIENCE)
    else:
        concurrent.futures.wait([outcome], _PATIENCE)
    return outcome.done()


def _blocks_a_loop(mode: Mode) -> bool:
    return not mode.is_async and asyncio._get_running_loop() is not None
