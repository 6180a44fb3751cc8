"""Run a limited number of jobs at a time, on threads or tasks. A pool is also their `Mode`.

A pool halts when a job raises or the caller is interrupted: no further job starts, waits end at
once, and a call that cannot be cancelled gets a moment to finish and to be saved.
"""

import asyncio
import inspect
import threading
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from contextvars import copy_context
from functools import partial
from typing import Any

from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Async, Mode, Sync, complete, is_async_callable

GRACE = 1
"""Seconds that an interrupted caller waits for the calls in flight."""

Job = Callable[["Pool", int], Awaitable[None]]


class _Halted(BaseException):
    """Ends a job whose pool has halted."""


class _Queue:
    def __init__(self, job: Job, indexes: Iterable[int], size: int) -> None:
        self._job, self._left = job, deque(indexes)
        self.size = min(size, len(self._left))
        self.halted = threading.Event()
        self.errors: list[BaseException] = []

    async def serve(self, pool: "Pool") -> None:
        try:
            while not self.halted.is_set() and (index := self._take()) is not None:
                await self._job(pool, index)
        except BaseException as error:
            self.errors.append(error)
            pool.halt()

    def check(self) -> None:
        if self.halted.is_set():
            raise _Halted

    def _take(self) -> int | None:
        try:
            return self._left.popleft()
        except IndexError:
            return None


class ThreadPool(Sync):
    def __init__(self, clock: Clock, queue: _Queue) -> None:
        super().__init__(clock)
        self._queue, self._gate = queue, threading.Lock()

    def work(self) -> None:
        if self._queue.size == 1:
            complete(self._queue.serve(self))
            return
        # Daemons, unlike a pool's threads, do not hold up an exit after Ctrl-C.
        ended, left = threading.Semaphore(0), 0
        try:
            for _ in range(self._queue.size):
                serve = partial(copy_context().run, self._serve, ended)
                threading.Thread(target=serve, name="recovery-bulk", daemon=True).start()
                left += 1
            while left:
                # A wait with no limit misses a signal that lands on another thread.
                left -= ended.acquire(timeout=0.2)
        except BaseException:
            self.halt()
            while left and ended.acquire(timeout=GRACE):
                left -= 1
            raise

    def halt(self) -> None:
        self._queue.halted.set()

    async def sleep(self, seconds: float) -> None:
        if type(self._clock).sleep is Clock.sleep:
            self._queue.halted.wait(seconds)
        else:
            await super().sleep(seconds)
        self._queue.check()

    @asynccontextmanager
    async def one_at_a_time(self) -> AsyncIterator[None]:
        """Let one job through at a time."""
        with self._gate:
            self._queue.check()
            yield

    def _serve(self, ended: threading.Semaphore) -> None:
        complete(self._queue.serve(self))
        ended.release()


class TaskPool(Async):
    def __init__(self, clock: Clock, queue: _Queue) -> None:
        super().__init__(clock)
        self._queue, self._gate = queue, asyncio.Lock()
        # The loop's own pool is small, and the ledger needs it.
        self._executor = ThreadPoolExecutor(queue.size, "recovery-bulk")
        self._cancellable: set[asyncio.Task[Any]] = set()

    async def work(self) -> None:
        workers = [asyncio.create_task(self._queue.serve(self)) for _ in range(self._queue.size)]
        try:
            await asyncio.wait(workers)
        except asyncio.CancelledError:
            self.halt()
            await asyncio.wait(workers, timeout=GRACE)
            raise
        finally:
            for worker in workers:
                worker.cancel()
            self._executor.shutdown(wait=False)

    def halt(self) -> None:
        self._queue.halted.set()
        while self._cancellable:
            self._cancellable.pop().cancel()

    async def run(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        call = partial(fn, *args, **kwargs)
        if is_async_callable(fn):
            return await self._until_halted(call())
        result = await self._loop.run_in_executor(self._executor, copy_context().run, call)
        return await self._until_halted(result) if inspect.isawaitable(result) else result

    async def sleep(self, seconds: float) -> None:
        self._queue.check()
        await self._until_halted(super().sleep(seconds))

    @asynccontextmanager
    async def one_at_a_time(self) -> AsyncIterator[None]:
        """Let one job through at a time."""
        async with self._gate:
            self._queue.check()
            yield

    async def _until_halted(self, work: Awaitable[Any]) -> Any:
        """Await work that a halt may cancel. Nothing else is cancelled, so results are saved."""
        task = asyncio.current_task()
        assert task is not None
        self._cancellable.add(task)
        try:
            return await work
        finally:
            self._cancellable.discard(task)


Pool = ThreadPool | TaskPool


async def work_through(
    job: Job, indexes: Iterable[int], *, size: int, mode: Mode, clock: Clock, needs_loop: bool
) -> None:
    """Run `job` for each index, `size` at a time, and raise the first error that any raises."""
    queue = _Queue(job, indexes, size)

    async def on_tasks() -> None:
        await TaskPool(clock, queue).work()

    if not queue.size:
        return
    if mode.is_async:
        await on_tasks()
    elif not needs_loop:
        ThreadPool(clock, queue).work()
    elif asyncio._get_running_loop() is not None:
        mode.settle(on_tasks())
    else:
        # One loop for all the items, since an async client is bound to the loop it first ran on.
        with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
            runner.run(on_tasks())
    if queue.errors:
        raise queue.errors[0]
