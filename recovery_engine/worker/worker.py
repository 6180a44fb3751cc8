"""Carry out answers as they arrive, wake parked threads, and give default answers."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, suppress
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any, Self

from recovery_engine.core.clock import Clock
from recovery_engine.core.lease import Lease
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.core.services import call_hook, log
from recovery_engine.protocol.errors import LedgerError
from recovery_engine.protocol.policy import is_seconds
from recovery_engine.worker.agenda import Agenda
from recovery_engine.worker.resumer import Resumed, Resumer

LONGEST_BACKOFF = 60
TIDY_EVERY = 10
"""Seconds between looks for open questions whose thread has moved on."""

Connect = Callable[[Mode], AbstractAsyncContextManager[Resumer]]


@dataclass(slots=True)
class _Backoff:
    """How a thread has fared whose answers still wait: it failed, is busy or is another graph's."""

    answers: frozenset[str]
    last: Resumed | None
    wait: float
    tried_at: float


class Worker:
    """Made by `engine.worker`. `with` runs it on a thread, and `async with` on the running loop."""

    def __init__(
        self,
        clock: Clock,
        connect: Connect,
        on_resumed: Callable[[Resumed], object] | None = None,
        *,
        interval: float = 1,
        concurrency: int = 8,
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
        self._needs_a_loop, self._check_may_block = needs_a_loop, check_may_block
        self._clock, self._connect, self._on_resumed = clock, connect, on_resumed
        self._interval, self._concurrency, self._chores = interval, concurrency, chores
        self._agenda = Agenda()
        self._jobs: dict[str, asyncio.Task[Any]] = {}
        self._tried: dict[str, _Backoff] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._nudge = asyncio.Event()
        self._stopping = False
        self._trouble: str | None = None
        self._background: threading.Thread | asyncio.Task[None] | None = None

    def run_once(self) -> list[Resumed]:
        """See to all that is due on the engine's clock, one thread after another."""
        self._check_may_block()
        mode = Sync(self._clock)
        if self._needs_a_loop:
            return list(mode.settle(self.arun_once()))
        return complete(self._pass(mode))

    async def arun_once(self) -> list[Resumed]:
        """`run_once` on an event loop, with several threads at a time."""
        return await self._pass(Async(self._clock))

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
        """Take no more threads. `run` returns when those in hand have come to rest."""
        self._stopping = True
        if self._loop is not None:
            with suppress(RuntimeError):  # The loop has ended already.
                self._loop.call_soon_threadsafe(self._nudge.set)

    async def run(self) -> None:
        """Work until stopped. Only a failure of the first connection is raised."""
        self._nudge, self._loop = asyncio.Event(), asyncio.get_running_loop()
        mode, wait = Async(self._clock), 0.0
        async with self._connect(mode) as resumer:
            await self._serve(resumer)
        while not self._stopping:
            try:
                async with self._connect(mode) as resumer:
                    wait = 0
                    await self._serve(resumer)
            except Exception as error:
                self._warn(resumer.diagnose(error).summary)
                await self._rest(wait := self._longer(wait))

    def _begin(self) -> None:
        if self._background is not None:
            raise RuntimeError("This worker is running already. Make another with engine.worker.")

    async def _pass(self, mode: Mode) -> list[Resumed]:
        done: list[Resumed] = []
        started: set[str] = set()

        async def serve() -> None:
            while not self._stopping and (name := await take()) is not None:
                done.extend(await self._see_to(resumer, name))

        async def take() -> str | None:
            name = waiting.popleft() if waiting else await self._agenda.wake_one(resumer, started)
            started.update([] if name is None else [name])
            return name

        async with self._connect(mode) as resumer:
            await resumer.close_superseded()
            waiting = deque(await self._agenda.refresh(resumer))
            seen_to = -1
            while seen_to < (seen_to := len(started)):
                if mode.is_async:
                    await asyncio.gather(*(serve() for _ in range(self._concurrency)))
                else:
                    await serve()
                self._agenda.look_again()
            for chore in self._chores:
                await chore(resumer)
        return done

    async def _serve(self, resumer: Resumer) -> None:
        """Return when stopped, or when nothing runs and a fresh connection is called for."""
        connected, looked_at = time.monotonic(), float("-inf")
        waiting: deque[str] = deque()
        aside = [asyncio.create_task(self._keep_doing(resumer, c)) for c in self._chores]
        aside.append(asyncio.create_task(self._keep_doing(resumer, _tidy, TIDY_EVERY)))
        try:
            while not self._stopping:
                try:
                    if not waiting and time.monotonic() >= looked_at + self._interval:
                        looked_at = time.monotonic()
                        waiting = await self._ready(resumer)
                        if not self._jobs and any(
                            self._failed_since(n, connected) for n in waiting
                        ):
                            return
                    await self._fill_slots(resumer, waiting)
                    self._trouble = None
                except Exception as error:
                    self._warn(resumer.diagnose(error).summary)
                    if not self._jobs and not isinstance(error, LedgerError):
                        return await self._rest(self._interval)
                await self._rest(self._interval)
        finally:
            for task in aside:
                task.cancel()
            await asyncio.gather(*self._jobs.values())

    async def _ready(self, resumer: Resumer) -> deque[str]:
        """The threads that can be started. Those that have been tried before come last."""
        running = set(self._jobs)
        found = await self._agenda.refresh(resumer)
        # A new answer starts afresh.
        self._tried = {n: b for n, b in self._tried.items() if found.get(n) == b.answers}
        now, tried = time.monotonic(), self._tried
        again = [name for name, backoff in tried.items() if backoff.tried_at + backoff.wait <= now]
        return deque(n for n in (*(n for n in found if n not in tried), *again) if n not in running)

    async def _fill_slots(self, resumer: Resumer, waiting: deque[str]) -> None:
        while len(self._jobs) < self._concurrency and not self._stopping:
            name = (
                waiting.popleft() if waiting else await self._agenda.wake_one(resumer, self._jobs)
            )
            if name is None:
                return
            if name not in self._jobs:
                self._jobs[name] = asyncio.create_task(self._job(resumer, name))

    async def _job(self, resumer: Resumer, name: str) -> None:
        try:
            await self._see_to(resumer, name)
        except LedgerError as error:
            self._warn(resumer.diagnose(error).summary)
        finally:
            del self._jobs[name]
            self._nudge.set()

    async def _see_to(self, resumer: Resumer, name: str) -> list[Resumed]:
        before, answered = self._tried.get(name), await resumer.answered(thread_id=name)
        outcomes = await resumer.resume_each(answered)
        for resumed in outcomes:
            if resumed.outcome != "busy" or before is None or resumed != before.last:
                await self._report(resumer, resumed)
        last = outcomes[-1] if outcomes else None
        if last is not None and last.outcome not in ("busy", "failed"):
            self._tried.pop(name, None)
        else:
            failed_before = before is not None and (last is None or last.outcome == "failed")
            wait = self._longer(before.wait if before and failed_before else 0)
            ids = frozenset(paused.question.id for paused in answered)
            self._tried[name] = _Backoff(ids, last, wait, time.monotonic())
            if failed_before and last is not None:
                await resumer.mode.block(_take_back_wakes, resumer, name, ids)
        return outcomes

    async def _report(self, resumer: Resumer, resumed: Resumed) -> None:
        try:
            if self._on_resumed is not None:
                await call_hook(resumer.mode, self._on_resumed, resumed)
        except Exception as error:
            log.warning("on_resumed failed: %s", resumer.diagnose(error).summary)

    async def _keep_doing(
        self, resumer: Resumer, chore: Callable[[Resumer], Any], every: float | None = None
    ) -> None:
        """Beside the threads, so that a slow chore delays none of them."""
        while True:
            try:
                await chore(resumer)
            except LedgerError:
                pass  # The worker's next look at the ledger reports it.
            except Exception as error:
                resumer.services.warn_once(f"A chore failed: {resumer.diagnose(error).summary}")
            await asyncio.sleep(every or self._interval)

    def _failed_since(self, name: str, connected: float) -> bool:
        tried = self._tried.get(name)
        failed = tried is not None and tried.last is not None and tried.last.outcome == "failed"
        return failed and tried is not None and tried.tried_at > connected

    def _longer(self, wait: float) -> float:
        return max(self._interval, min(2 * wait, LONGEST_BACKOFF))

    async def _rest(self, seconds: float) -> None:
        if not self._stopping:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._nudge.wait(), seconds)
        self._nudge.clear()

    def _warn(self, trouble: str) -> None:
        if trouble != self._trouble:
            log.warning("%s. The worker keeps trying.", trouble.rstrip("."))
        self._trouble = trouble


def _take_back_wakes(resumer: Resumer, thread_id: str, ids: frozenset[str]) -> None:
    """While a wake waits, nobody can see or answer its question."""
    if (lease := Lease(resumer.store, thread_id)).take():
        resumer.store.parking.take_back(ids)
        lease.release()


async def _tidy(resumer: Resumer) -> None:
    await resumer.close_superseded()
