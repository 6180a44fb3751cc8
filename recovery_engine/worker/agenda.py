"""Find the threads that a worker should resume next, at a cost that a backlog does not raise."""

import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import partial

from recovery_engine.core.closing import announce_new
from recovery_engine.core.lease import Lease
from recovery_engine.core.recent import Recent
from recovery_engine.ledger.parking import Place
from recovery_engine.ledger.questions import Paused
from recovery_engine.protocol.outage import PROBE_EVERY
from recovery_engine.protocol.questions import Answer, Status
from recovery_engine.worker.dead_runs import DeadRuns
from recovery_engine.worker.resumer import ASKER_GRACE, Resumed, Resumer

_LONGEST_WAIT = 60


@dataclass(frozen=True, slots=True)
class Setback:
    """A failed try to resume a thread, after which its answers still wait."""

    question_ids: frozenset[str]
    resumed: Resumed | None
    """The outcome, which is `busy` or `failed`. None if the thread is another graph's."""
    at: float
    wait: float


@dataclass
class Agenda:
    """What a worker remembers. It outlasts a connection, so methods are given the present one."""

    interval: float
    dead_runs: DeadRuns
    setbacks: dict[str, Setback] = field(default_factory=dict)
    """The latest setback of each thread whose answers still wait."""
    _others: Recent[None] = field(default_factory=lambda: Recent(size=100_000))
    """The ids of open questions that this worker cannot resume, such as another graph's."""
    _passed: dict[str, Place] = field(default_factory=dict)
    """For each dependency, how far its queue holds only such questions."""
    _passed_at: float = float("-inf")
    _parked_on: list[str] = field(default_factory=list)
    _not_due: set[str] = field(default_factory=set)
    """The dependencies that had no thread to wake at the last look."""

    async def refresh(self, resumer: Resumer, *, back_off: bool) -> list[str]:
        """Give the default answers that are due, and return the threads whose answers wait.

        Threads that had a setback come last. With `back_off` they must wait it out first.
        """
        services, mode, store = resumer.services, resumer.mode, resumer.store
        if abs(services.clock.now() - self._passed_at) >= PROBE_EVERY:
            await mode.block(store.parking.restore_outages)
            self._passed, self._passed_at = {}, services.clock.now()
        await mode.block(services.live_calls.report)
        await self.dead_runs.see_to(resumer)
        self._parked_on = list(await mode.block(store.parking.outages))
        self.look_again()
        if self._parked_on:
            overdue = await mode.block(store.parking.end_overdue)
            await announce_new(services, mode, [paused.question for paused in overdue])
        for paused, answer in await mode.block(store.questions.due):
            if await self._is_ours(resumer, paused) and await _may_give(resumer, paused, answer):
                await mode.block(store.questions.claim, paused.question.id, answer)
        found = await mode.block(store.questions.answered_threads)
        # A thread with a new answer starts afresh.
        self.setbacks = {n: s for n, s in self.setbacks.items() if found.get(n) == s.question_ids}
        now = time.monotonic()
        again = [n for n, s in self.setbacks.items() if not back_off or s.at + s.wait <= now]
        return [name for name in found if name not in self.setbacks] + again

    async def note_try(
        self, resumer: Resumer, thread_id: str, answered: list[Paused], outcomes: list[Resumed]
    ) -> None:
        """Remember a setback if the answers still wait. The wait doubles unless it was busy."""
        before, last = self.setbacks.get(thread_id), outcomes[-1] if outcomes else None
        if last is not None and last.outcome not in ("busy", "failed"):
            self.setbacks.pop(thread_id, None)
            return
        ids = frozenset(paused.question.id for paused in answered)
        waited = before.wait if before and (last is None or last.outcome == "failed") else 0
        self.setbacks[thread_id] = Setback(ids, last, time.monotonic(), self.next_wait(waited))
        if waited and last is not None:
            await resumer.mode.block(_take_back_wakes, resumer, thread_id, ids)

    def any_failed_since(self, moment: float, thread_ids: Iterable[str]) -> bool:
        setbacks = filter(None, map(self.setbacks.get, thread_ids))
        return any(s.at > moment and s.resumed and s.resumed.outcome == "failed" for s in setbacks)

    def next_wait(self, last_wait: float) -> float:
        return max(self.interval, min(2 * last_wait, _LONGEST_WAIT))

    def look_again(self) -> None:
        """Check every outage again, since a thread that has just succeeded may have ended one."""
        self._not_due = set()

    async def wake_one(self, resumer: Resumer, running: Collection[str]) -> str | None:
        """Wake a parked thread that is due to try its dependency again, and return its id."""
        mode, parking = resumer.mode, resumer.store.parking
        for dependency in (name for name in self._parked_on if name not in self._not_due):
            outage = await mode.block(parking.outage, dependency)
            if outage is not None and outage.is_due(resumer.services.clock.now()):
                thread_id = await self._next_in_queue(resumer, dependency, running)
                if thread_id is None:
                    await mode.block(parking.forget, dependency)
                elif await mode.block(parking.wake, dependency, thread_id):
                    return thread_id
                else:  # Another worker was first.
                    return await self.wake_one(resumer, [*running, thread_id])
            self._not_due.add(dependency)
        return None

    async def _next_in_queue(
        self, resumer: Resumer, dependency: str, running: Collection[str]
    ) -> str | None:
        after, only_others = self._passed.get(dependency), True
        while page := await resumer.mode.block(resumer.store.parking.queue, dependency, after):
            for after, paused in page:
                if not await self._is_ours(resumer, paused):
                    self._passed |= {dependency: after} if only_others else {}
                elif paused.question.thread_id in running:
                    only_others = False
                else:
                    return paused.question.thread_id
        return None

    async def _is_ours(self, resumer: Resumer, paused: Paused) -> bool:
        if paused.question.id in self._others:
            return False
        try:
            objection = await resumer.objection_to_a_wake(paused)
        except Exception:  # Its resume reports the error, and the threads behind it get their turn.
            return True
        # A question can reach the ledger before its checkpoint is saved.
        is_old = time.time() > paused.origin.recorded_at + ASKER_GRACE
        if objection is not None and (objection.is_sure or is_old):
            self._others.keep(paused.question.id, None)
        return objection is None


def _take_back_wakes(resumer: Resumer, thread_id: str, ids: frozenset[str]) -> None:
    """Reopen the questions of a thread that cannot be woken, so that a person can answer them."""
    if (lease := Lease(resumer.store, thread_id)).take():
        resumer.store.parking.take_back(ids)
        lease.release()


async def _may_give(resumer: Resumer, paused: Paused, answer: Answer) -> bool:
    """Refuse a default undo that would close another branch's question about an unknown outcome."""
    if answer.choice != "undo":
        return True
    beside = partial(resumer.store.questions.find, Status.OPEN, thread_id=paused.question.thread_id)
    found = await resumer.mode.block(beside)
    return not any(each.question.may_have_acted and not each.detached for each in found)
