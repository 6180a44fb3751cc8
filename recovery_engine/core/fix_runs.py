"""Run a fix once for all the calls that failed together, as a single-use refresh token needs.

Such calls may still have different faults, such as two tenants' tokens. So a call whose retry fails
after another's run tries again among ever closer company, and at last by itself,
unless that run did not even help the call that made it.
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
from recovery_engine.ledger import forks

ANYONE, SAME_TASK, SAME_ERROR, NOBODY = range(4)
"""With whom a call shares a run."""

_PATIENCE = 60
_MOST_KEPT = 1000


@dataclass(frozen=True, slots=True)
class Caller:
    task: Hashable
    """The thread or the outermost call that it belongs to."""
    error: str
    began: float
    """When its failed attempt began, by `time.perf_counter`."""
    company: int


@dataclass(frozen=True, slots=True)
class Fixed:
    declined: bool = False
    error: str | None = None
    shared: bool = False
    next_company: int | None = None
    """Set if the run was another's, and may not have been for this call's fault."""
    helped: concurrent.futures.Future[bool] = field(default_factory=concurrent.futures.Future)
    """Whether the next attempt of the call that made the run worked. That call sets it."""


@dataclass(slots=True, eq=False)
class _Run:
    caller: Caller
    outcome: concurrent.futures.Future[Fixed] = field(default_factory=concurrent.futures.Future)
    ended: float = float("inf")


_inside: ContextVar[bool] = ContextVar("recovery_inside_a_fix", default=False)


class FixRuns:
    def __init__(self) -> None:
        self.forget_parent()
        forks.reset_in_child(self)

    def forget_parent(self) -> None:
        self._lock = threading.Lock()
        self._latest: dict[Hashable, _Run] = {}

    async def once(
        self, mode: Mode, fault: Hashable, caller: Caller, fix: Callable[[], Awaitable[Fixed]]
    ) -> Fixed:
        """`fault` names the fix and what it is for."""
        company = caller.company
        # A fix may call a step that needs it, and a sync step may hold the loop that runs it.
        while company < NOBODY and not (_inside.get() or _blocks_a_loop(mode)):
            key = (fault, *(caller.task, caller.error)[:company])
            with self._lock:
                run = self._latest.pop(key, None)
                if ours := run is None or run.ended < caller.began:
                    run = _Run(caller)
                    run.outcome.set_running_or_notify_cancel()
                assert run is not None
                self._latest[key] = run
                if len(self._latest) > _MOST_KEPT:
                    del self._latest[next(iter(self._latest))]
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
                return replace(fixed, shared=True, next_company=NOBODY if alike else closer)
            if alike or (same_task and fixed.error is not None):
                return replace(fixed, shared=True)
            company = closer
        return await fix()

    async def _run(self, run: _Run, fix: Callable[[], Awaitable[Fixed]]) -> Fixed:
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
