"""Start the threads that a worker's agenda lists, a limited number at a time.

A thread is started at most once between two looks at the ledger. `Worker.run_once` looks once,
and `Worker.run` looks again at every interval.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from recovery_engine.core.services import call_hook, log
from recovery_engine.worker.agenda import Agenda
from recovery_engine.worker.resumer import Resumed, Resumer


@dataclass
class Scheduler:
    """Runs threads over one connection. Without an event loop it runs them one after another."""

    resumer: Resumer
    agenda: Agenda
    concurrency: int
    on_resumed: Callable[[Resumed], object] | None
    is_stopping: Callable[[], bool]
    waiting: deque[str] = field(default_factory=deque)
    jobs: dict[str, asyncio.Task[None]] = field(default_factory=dict)
    outcomes: list[Resumed] = field(default_factory=list)
    """What has become of threads since the last look."""
    _started: set[str] = field(default_factory=set)

    async def look(self, *, back_off: bool) -> None:
        """Queue the threads whose answers wait. See `Agenda.refresh`."""
        self._started, self.outcomes = set(self.jobs), []
        found = await self.agenda.refresh(self.resumer, back_off=back_off)
        self.waiting = deque(name for name in found if name not in self._started)

    async def start_due(self) -> bool:
        """Fill the free slots with queued threads, then parked ones. Return whether any started."""
        before = len(self._started)
        while len(self.jobs) < self.concurrency and not self.is_stopping():
            if self.waiting:
                name: str | None = self.waiting.popleft()
            else:
                name = await self.agenda.wake_one(self.resumer, self._started)
            if name is None:
                break
            self._started.add(name)
            if self.resumer.mode.is_async:
                self.jobs[name] = asyncio.create_task(self._resume(name))
            else:
                await self._resume(name)
        return len(self._started) > before

    async def wait(
        self, *also: asyncio.Future[None], seconds: float | None = None
    ) -> list[BaseException]:
        """Wait until a job or one of `also` ends, and return what the ended jobs raised."""
        if awaited := [*self.jobs.values(), *also]:
            await asyncio.wait(awaited, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        ended = [self.jobs.pop(name) for name, job in list(self.jobs.items()) if job.done()]
        if not self.jobs:
            self.agenda.look_again()
        return [error for job in ended if not job.cancelled() and (error := job.exception())]

    async def finish(self) -> None:
        """Wait until every running thread has come to rest."""
        if self.jobs:
            await asyncio.gather(*self.jobs.values(), return_exceptions=True)

    async def _resume(self, thread_id: str) -> None:
        before = self.agenda.setbacks.get(thread_id)
        answered = await self.resumer.answered(thread_id=thread_id)
        outcomes = await self.resumer.resume_each(answered)
        self.outcomes += outcomes
        for resumed in outcomes:
            still_busy = resumed.outcome == "busy" and before and resumed == before.resumed
            try:
                if self.on_resumed is not None and not still_busy:
                    await call_hook(self.resumer.mode, self.on_resumed, resumed)
            except Exception as error:
                log.warning("on_resumed failed: %s", self.resumer.services.summary(error))
        await self.agenda.note_try(self.resumer, thread_id, answered, outcomes)
