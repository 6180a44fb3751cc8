"""One `invoke` or `stream` of a thread, as the ledger is to know it.

It begins as a run of its own. If it resumes the thread, it then takes over the run that it
continues. If it brings new input, it ends the thread's earlier runs (`core/turns.py`).
"""

import math
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

from recovery_engine.core import turns
from recovery_engine.core.begun_writes import BegunWrites
from recovery_engine.core.earlier_doubts import EarlierDoubts
from recovery_engine.core.modes import Mode
from recovery_engine.core.presence import HEALTHY
from recovery_engine.core.run_record import LONG_PATIENCE, Checkpoints, RunRecord
from recovery_engine.core.services import Services
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.protocol.questions import Status
from recovery_engine.protocol.vocabulary import RunStatus


@dataclass(frozen=True, slots=True)
class Errand:
    """Says that the run which starts on this thread is a worker's."""

    services: Services
    thread_id: str
    run_id: str
    lease: str


errand: ContextVar[Errand | None] = ContextVar("recovery_errand", default=None)


class LiveRun(RunRecord):
    """A run in this process."""

    def __init__(self, services: Services, row: StoredRun, checkpoints: Checkpoints) -> None:
        super().__init__(services, row, checkpoints)
        self.has_intents = False
        self.news: list[str] = []
        """What the model must be told of the run that this one has cut off."""
        self.writes = BegunWrites(self)
        self.doubts = EarlierDoubts()
        self._replaced: list[StoredRun] = []
        self._waited, self._waits_until = 0.0, -math.inf

    def meet(self, others: list[StoredRun], *, has_lease: bool) -> None:
        ours = [other for other in others if turns.is_on_its_thread(self, other)]
        if not self.row.began_with_input:
            turns.take_over(self, self.writes, ours, has_lease=has_lease)
        # Newest first: a worker that is just starting must not take a run that has been ended.
        for other in reversed(ours) if self.row.began_with_input else ():
            self.news += turns.outrank(self, self.writes, other)
            self._replaced.append(other)
        self.doubts.keep(turns.binding_doubts(self))

    def may_wait(self, run_deadline: float | None) -> float:
        """Return how long a step may wait from now. Waits that overlap count once."""
        if run_deadline is None:
            return math.inf
        return max(0, run_deadline - self._waited + self._still_waiting())

    def note_wait(self, seconds: float) -> None:
        with self._lock:
            self._waited += max(0, seconds - self._still_waiting())
            self._waits_until = max(self._waits_until, self.services.steady() + seconds)

    def _still_waiting(self) -> float:
        return max(0, self._waits_until - self.services.steady())

    async def end(
        self,
        mode: Mode,
        status: RunStatus | None,
        *,
        error: BaseException | None = None,
        checkpoint_id: str | None = None,
        intents_of: str | None = None,
    ) -> None:
        """End with that status, or with None if it has finished.

        `checkpoint_id` is one that is stored. `intents_of` is the key of its intents, if no other
        run in this process can need them.
        """
        self.is_over = True
        is_plain = self._latest is None and not (self.met_failure or status)
        was_removed = is_plain and self.is_recorded and self.store.runs.remove_at_once(self.row)
        ending = partial(self._end, status, error, checkpoint_id, intents_of, was_removed)
        if self._latest is None and (was_removed or not self.is_recorded):
            ending()  # This does no I/O.
        else:
            await self.wait(mode, self.start(ending), LONG_PATIENCE if self.met_failure else None)

    def _end(
        self,
        status: RunStatus | None,
        error: BaseException | None,
        checkpoint_id: str | None,
        intents_of: str | None,
        was_removed: bool,
    ) -> None:
        store, row, came_to = self.store, self.row, None if status else HEALTHY
        try:
            for other in self._replaced if status is None or checkpoint_id else ():
                store.softly(partial(turns.close_questions, self.services, other))
            if self.is_recorded and not was_removed:
                came_to = self._store_end(status, error, checkpoint_id)
        finally:
            if self._is_entered:
                self.presence.leave()
        resumed = self.is_recorded and not row.began_with_input
        if status is None and intents_of and (self.has_intents or resumed):
            store.intents.forget_run(intents_of, row.thread_id)
        if came_to not in (None, RunStatus.PAUSED):
            self.presence.count(str(came_to))

    def _store_end(
        self, status: RunStatus | None, error: BaseException | None, checkpoint_id: str | None
    ) -> str | None:
        """Write how the run has ended, and return the status to count it under."""
        store, row, threads = self.store, self.row, self.presence.open_threads
        asking = partial(store.questions.find, Status.OPEN, run_id=row.id, limit=1)
        if status is RunStatus.FAILED and self.continues and row.checkpoint_id is None:
            # It was refused before it ran anything, as for a malformed answer.
            status = RunStatus.PAUSED if store.softly(asking) else status
        # The next worker, or whoever has taken the thread, must know what this one had begun.
        is_cut_off = row.by_worker and error is not None and status is RunStatus.PAUSED
        if row.checkpoint_id is not None and not is_cut_off:  # With none it never began.
            self.writes.end(status)
        threads.pop(row.thread_id, None)
        at_rest = status in (None, RunStatus.PAUSED)
        if at_rest and not self.met_failure and store.runs.remove(row):
            return None if status else HEALTHY
        store.softly(partial(turns.settle, self, self.writes, status))
        if status is None:
            store.runs.finish(row, checkpoint_id)
            stored = store.softly(partial(store.runs.get, row.id))
            return stored.status if stored and stored.holder == row.holder else None
        if row.since and not row.is_durable and status is not RunStatus.STOPPED:
            threads.keep(row.thread_id, None)
        values: dict[str, Any] = {"status": status.value, "owner": None}
        values |= {"checkpoint_id": checkpoint_id} if checkpoint_id else {}
        if status is RunStatus.ABANDONED:
            store.softly(partial(store.cut_off.abandon, row))
        elif status is RunStatus.PAUSED:
            store.runs.change(row, **values, is_open=True)
        else:
            values |= {"is_open": False} if status is RunStatus.STOPPED or not row.since else {}
            said = self.services.summary(error) if status is RunStatus.FAILED else None
            store.runs.change(row, **values, ended_at=self.services.clock.now(), error=said)
        return status.value
