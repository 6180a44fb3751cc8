"""What a worker has to do next. No step of it reads more as the backlog grows."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import partial

from recovery_engine.core.closing import announce_unparked
from recovery_engine.ledger.parking import Place
from recovery_engine.ledger.questions import Paused
from recovery_engine.protocol.outage import PROBE_EVERY
from recovery_engine.protocol.questions import Answer, Status
from recovery_engine.worker.resumer import ASKER_GRACE, Resumer

_MOST_REMEMBERED = 100_000


@dataclass
class Agenda:
    """It outlasts a connection, so each method is given the present one."""

    _others: set[str] = field(default_factory=set)
    """Open questions that this worker cannot resume, such as another graph's."""
    _passed: dict[str, Place] = field(default_factory=dict)
    """For each dependency, how far its queue holds only such questions."""
    _passed_at: float = float("-inf")
    _parked_on: list[str] = field(default_factory=list)
    _not_due: set[str] = field(default_factory=set)
    """The dependencies that had no thread to wake at the last look."""

    async def refresh(self, resumer: Resumer) -> dict[str, frozenset[str]]:
        """Give the default answers that are due, and list the threads whose answers wait."""
        services, mode, store = resumer.services, resumer.mode, resumer.store
        if abs(services.clock.now() - self._passed_at) >= PROBE_EVERY:
            await mode.block(store.parking.restore_outages)
            self._passed, self._passed_at = {}, services.clock.now()
        await mode.block(services.live_calls.report)
        self._parked_on = list(await mode.block(store.parking.outages))
        self.look_again()
        if self._parked_on:
            overdue = await mode.block(store.parking.end_overdue)
            await announce_unparked(services, mode, overdue)
        for paused, answer in await mode.block(store.questions.due):
            if await self._is_ours(resumer, paused) and await _may_give(resumer, paused, answer):
                await mode.block(store.questions.claim, paused.question.id, answer)
        return await mode.block(store.questions.answered_threads)

    def look_again(self) -> None:
        """A thread that has come to rest may have made a wave due."""
        self._not_due = set()

    async def wake_one(self, resumer: Resumer, running: Collection[str]) -> str | None:
        """Wake a parked thread, as a probe or as one of a wave, and give its id."""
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
            owned = await resumer.target.owns(paused)
        except Exception:  # Its resume reports the error, and the threads behind it get their turn.
            return True
        ours = owned and not resumer.leaves_for_its_context(paused)
        # A question can reach the ledger before its checkpoint is saved.
        certain = owned or time.time() > paused.origin["at"] + ASKER_GRACE
        if not ours and certain and len(self._others) < _MOST_REMEMBERED:
            self._others.add(paused.question.id)
        return ours


async def _may_give(resumer: Resumer, paused: Paused, answer: Answer) -> bool:
    """An undo by default would also close another branch's question about an unknown outcome."""
    if answer.choice != "undo":
        return True
    beside = partial(resumer.store.questions.find, Status.OPEN, thread_id=paused.question.thread_id)
    found = await resumer.mode.block(beside)
    return not any(each.question.may_have_acted and not each.detached for each in found)
