"""Carry out answers as they arrive, wake parked threads, and give default answers."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from contextvars import copy_context
from typing import Any, Self

from recovery_engine.core.clock import Clock
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.core.services import log
from recovery_engine.protocol.errors import LedgerError
from recovery_engine.protocol.policy import is_seconds
from recovery_engine.worker.agenda import Agenda
from recovery_engine.worker.dead_runs import DeadRuns
from recovery_engine.worker.left_behind import close_superseded
from recovery_engine.worker.resumer import Resumed, Resumer
from recovery_engine.worker.scheduler import Scheduler

_TIDY_EVERY = 10
"""Seconds between looks for open questions whose thread has moved on."""

Connect = Callable[[Mode], AbstractAsyncContextManager[Resumer]]


class Worker:
    """Resumes threads as they fall due. `engine.worker` makes one.

    `with` runs it on a background thread, and `async with` on the running event loop.
    """

    def __init__(
        self,
        clock: Clock,
        connect: Connect,
        on_resumed: Callable[[Resumed], object] | None = None,
        *,
        interval: float = 1,
        concurrency: int = 8,
        carry_on: bool = False,
        chores: Sequence[Callable[[Resumer], Any]] = (),
        needs_a_loop: bool = False,
        check_may_block: Callable[[], None] = lambda: None,
    ) -> None:
        if on_resumed is not None and not callable(on_resumed):
            raise TypeError(f"on_resumed must be callable, not {on_resumed!r:.60}.")
        if isinstance(concurrency, bool) or not isinstance(concurrency, int) or concurrency < 1:
            raise ValueError(f"concurrency must be a whole number, 1 or more, not {concurrency!r}.")
        if not (is_seconds(interval) and interval > 0):
            raise ValueError(f"interval must be a number of seconds above 0, not {interval!r}.")
        if not isinstance(carry_on, bool):
            raise TypeError(f"carry_on must be True or False, not {carry_on!r:.60}.")
        self._needs_a_loop, self._check_may_block = needs_a_loop, check_may_block
        self._clock, self._connect, self._on_resumed = clock, connect, on_resumed
        self._interval, self._concurrency, self._chores = interval, concurrency, chores
        self._agenda = Agenda(interval, DeadRuns(carry_on))
        self._stopped: asyncio.Future[None] | None = None
        self._stopping = False
        self._trouble: str | None = None
        self._background: threading.Thread | asyncio.Task[None] | None = None

    def run_once(self) -> list[Resumed]:
        """Resume every thread that is due on the engine's clock, one after another."""
        self._check_may_block()
        mode = Sync(self._clock)
        if self._needs_a_loop:
            return list(mode.settle(self.arun_once()))
        return complete(self._run_once(mode))

    async def arun_once(self) -> list[Resumed]:
        """Do what `run_once` does on an event loop, with several threads at a time."""
        return await self._run_once(Async(self._clock))

    def __enter__(self) -> Self:
        self._check_may_block()  # Leaving the block waits for the thread in hand.
        self._begin()
        work = copy_context().run, "recovery-worker", (asyncio.run, self.run())
        self._background = threading.Thread(None, *work, daemon=True)
        self._background.start()
        return self

    def __exit__(self, *raised: object) -> None:
        self.stop()
        if isinstance(self._background, threading.Thread):
            self._background.join()
        self._background, self._stopping = None, False

    async def __aenter__(self) -> Self:
        self._begin()
        self._background = asyncio.create_task(self.run())
        return self

    async def __aexit__(self, *raised: object) -> None:
        self.stop()
        try:
            if isinstance(self._background, asyncio.Task):
                await self._background
        finally:
            self._background, self._stopping = None, False

    def stop(self) -> None:
        """Start no more threads. `run` returns when the running ones have ended or paused."""
        self._stopping = True
        if (stopped := self._stopped) is not None:
            with suppress(RuntimeError):  # The loop has ended already.
                stopped.get_loop().call_soon_threadsafe(stopped.cancel)

    async def run(self) -> None:
        """Work until stopped. Only a failure of the first connection is raised."""
        stopped = self._stopped = asyncio.get_running_loop().create_future()
        mode, wait = Async(self._clock), 0.0
        async with self._connect(mode) as resumer:
            await self._serve(resumer, stopped)
        while not self._stopping:
            try:
                async with self._connect(mode) as resumer:
                    wait = 0
                    await self._serve(resumer, stopped)
            except Exception as error:
                self._warn(resumer, error)
                await asyncio.wait([stopped], timeout=(wait := self._agenda.next_wait(wait)))

    def _begin(self) -> None:
        if self._background is not None:
            raise RuntimeError("This worker is running already. Make another with engine.worker.")

    def _scheduler(self, resumer: Resumer) -> Scheduler:
        return Scheduler(
            resumer, self._agenda, self._concurrency, self._on_resumed, lambda: self._stopping
        )

    async def _run_once(self, mode: Mode) -> list[Resumed]:
        async with self._connect(mode) as resumer:
            await close_superseded(resumer)
            scheduler = self._scheduler(resumer)
            await scheduler.look(back_off=False)
            try:
                while await scheduler.start_due() or scheduler.jobs:
                    for error in await scheduler.wait():
                        raise error
            except asyncio.CancelledError:
                for job in scheduler.jobs.values():
                    job.cancel()
                raise
            finally:
                await scheduler.finish()
            for chore in self._chores:
                await chore(resumer)
        return scheduler.outcomes

    async def _serve(self, resumer: Resumer, stopped: asyncio.Future[None]) -> None:
        """Work over one connection. Return when stopped, or when a fresh connection may help."""
        scheduler, connected, next_look = self._scheduler(resumer), time.monotonic(), float("-inf")
        chores = [self._repeat(chore, resumer, self._interval) for chore in self._chores]
        chores.append(self._repeat(close_superseded, resumer, _TIDY_EVERY))
        aside = [asyncio.create_task(chore) for chore in chores]
        try:
            while not self._stopping:
                try:
                    if not scheduler.waiting and time.monotonic() >= next_look:
                        next_look = time.monotonic() + self._interval
                        await scheduler.look(back_off=True)
                        failed = self._agenda.any_failed_since(connected, scheduler.waiting)
                        if failed and not scheduler.jobs:
                            return
                    await scheduler.start_due()
                    self._trouble = None
                except Exception as error:
                    self._warn(resumer, error)
                    if not scheduler.jobs and not isinstance(error, LedgerError):
                        await scheduler.wait(stopped, seconds=self._interval)
                        return
                for raised in await scheduler.wait(stopped, seconds=self._interval):
                    self._warn(resumer, raised)
        finally:
            for task in aside:
                task.cancel()
            await scheduler.finish()

    async def _repeat(
        self, chore: Callable[[Resumer], Any], resumer: Resumer, every: float
    ) -> None:
        """Do a chore until cancelled, in a task of its own so that it delays no thread."""
        while True:
            try:
                await chore(resumer)
            except LedgerError:
                pass  # The worker's next look at the ledger reports it.
            except Exception as error:
                resumer.services.warn_once(f"A chore failed: {resumer.services.summary(error)}")
            await asyncio.sleep(every)

    def _warn(self, resumer: Resumer, error: BaseException) -> None:
        if (trouble := resumer.services.summary(error)) != self._trouble:
            log.warning("%s. The worker keeps trying.", trouble.rstrip("."))
        self._trouble = trouble
