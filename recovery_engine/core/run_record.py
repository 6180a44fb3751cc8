"""Tell the ledger of a run, in order, and without failing or holding up a healthy one."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from concurrent import futures
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

from recovery_engine.core.lease import Busy
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Services
from recovery_engine.ledger.runs import StoredRun

LONG_PATIENCE = 15
"""Seconds to wait for the ledger where going on without it could repeat an effect."""

Work = futures.Future[Any]

_DONE = Work()
_DONE.set_result(None)


@dataclass(frozen=True, slots=True)
class SeenCheckpoint:
    """What a run needs to know of a stored checkpoint. The id is empty if there is none."""

    id: str = ""
    source: str = ""
    finished: Collection[str] = ()
    """The ids of the tasks whose results it holds."""
    notes: Collection[str] = ()
    """The records of the writes that were begun from it while the ledger was away."""


class Checkpoints(Protocol):
    """Reads a run's thread. It blocks, and must not be called on an event loop."""

    def __call__(self, checkpoint_id: str | None = None, namespace: str = "") -> SeenCheckpoint:
        """Return that checkpoint, or the latest."""


class RunRecord(ABC):
    """The row of a run in this process. Only a worker's run refuses to go on without it."""

    def __init__(self, services: Services, row: StoredRun, checkpoints: Checkpoints) -> None:
        self.services, self.row, self.checkpoints = services, row, checkpoints
        self.store, self.presence = services.store, services.presence
        self.continues: str | None = None
        """The run that it has taken over, or that a worker was sent to carry on."""
        self.steers = self.brings_an_answer = False
        """Whether its input is a `Command` that changes the thread, or one that answers."""
        self.is_recorded = self.met_failure = self.is_over = False
        self.has_failed = self.is_cancelled = False
        """Set as the run ends. A sync step may still be running then, on its thread."""
        self._lock = threading.RLock()
        self._joining: Work | None = None
        self._latest: Work | None = None
        self._is_entered = self._meets_others = False

    @abstractmethod
    def meet(self, others: list[StoredRun], *, has_lease: bool) -> None:
        """See to the runs of its thread that can go on. It blocks."""

    @property
    def is_tracked(self) -> bool:
        """Return whether another process, or a new turn, may come to need its writes."""
        return self.row.is_durable or self.row.by_worker

    @property
    def needs_joining(self) -> bool:
        """Return whether the ledger must hear of this run though nothing has failed."""
        if self._joining is not None or not self.row.since:
            return False
        is_known = self.row.server is not None or self.row.thread_id in self.presence.open_threads
        return self.is_tracked or is_known

    async def join(self, mode: Mode) -> None:
        """Tell the ledger of this run, once. Raise Busy if it is a worker's and comes too late."""
        if self._joining is None and self._join_at_once():
            return
        await self.wait(mode, joining := self.start_joining())
        if self._meets_others or self.row.by_worker:
            await self.wait(mode, joining, LONG_PATIENCE)
        if joining.done():
            joining.result()

    def start_joining(self) -> Work:
        with self._lock:
            self._joining = self._joining or self._start(self._begin)
            return self._joining

    def anchor(self, checkpoint_id: str) -> None:
        """Note a checkpoint by which to tell its thread from another of the same name."""
        self.row.checkpoint_id = checkpoint_id
        is_idle = self._latest is None
        if self._joining is not None and not (is_idle and self.store.runs.anchor_at_once(self.row)):
            work = self.start(self._anchor)
            if not self.row.is_async:  # Killed before that, it could not be carried on.
                self.presence.wait(work)

    def _anchor(self) -> None:
        if self.is_recorded:
            self.store.runs.change(self.row, checkpoint_id=self.row.checkpoint_id)

    async def claim(self, mode: Mode) -> None:
        """Take over the run that this one resumes, now that it has the thread's lease."""
        await self.join(mode)
        await self.wait(mode, self.start(self._claim), LONG_PATIENCE)

    async def note_failure(self, mode: Mode) -> str:
        """Keep this run on record, and return its id."""
        if not (self.is_over or (self.met_failure and self.is_recorded)):
            self.met_failure = True
            await self.join(mode)
            if not self.is_recorded:
                await self.wait(mode, self.start(self.record_somehow))
        return self.row.id

    def record_somehow(self) -> None:
        """Record the run, in the buffer if the ledger is away. It blocks."""
        if not self.is_recorded:
            self._record()
        if not self.is_recorded:
            self.store.runs.add_later(self.row)
            self.is_recorded = True

    def start(self, work: Callable[[], Any]) -> Work:
        """Start work on the ledger. It keeps its order, even if the run does not wait for it."""
        with self._lock:
            return self._start(work)

    async def wait(self, mode: Mode, work: Work, seconds: float | None = None) -> None:
        if mode.is_async:
            await self.presence.await_(work, seconds)
        else:
            self.presence.wait(work, seconds)

    def _start(self, work: Callable[[], Any]) -> Work:
        before = [each for each in [self._latest] if each is not None and not each.done()]

        def in_turn() -> Any:
            while before:
                before.pop().exception()
            return work()

        self._latest = self.presence.start(in_turn)
        return self._latest

    def _join_at_once(self) -> bool:
        """Spare the usual run a change of threads, which costs more than its write."""
        with self._lock:
            if self._joining is not None or self.row.by_worker or not self.row.is_durable:
                return False
            if self._enter(may_block=False) and self.store.runs.begin_at_once(self.row):
                self._joining, self.is_recorded = _DONE, True
            return self.is_recorded

    def _enter(self, *, may_block: bool) -> bool:
        self._is_entered = self._is_entered or self.presence.enter(may_block=may_block)
        self.row.owner = self.presence.name
        return self._is_entered

    def _begin(self) -> None:
        # A server sees to its own runs, so a healthy one there needs a row only to continue one.
        is_needed = self.row.server is None or self.met_failure
        look = partial(self.store.runs.open_on, str(self.row.thread_id))
        if is_needed or self.store.softly(lambda: bool(look())) or self._has_a_question():
            self._record()

    def _has_a_question(self) -> bool:
        ask = partial(self.store.runs.has_a_question, str(self.row.thread_id))
        return bool(self.row.since and self.store.softly(ask))

    def _record(self, *, has_lease: bool = False) -> None:
        store, row = self.store, self.row
        self._enter(may_block=True)
        others = store.softly(partial(store.runs.begin, row), insist=row.by_worker)
        if others is None and row.by_worker:
            raise Busy
        self.is_recorded = others is not None
        if others is not None and (others or self.continues or self._has_a_question()):
            self._meets_others = True
            store.softly(partial(self.meet, others, has_lease=has_lease), insist=True)

    def _claim(self) -> None:
        store, thread_id = self.store, str(self.row.thread_id)
        if self.is_recorded:
            store.softly(lambda: self.meet(store.runs.open_on(thread_id), has_lease=True))
        else:
            self._record(has_lease=True)
