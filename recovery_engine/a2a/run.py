"""Run a served task in the background, from a message until it ends or asks."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from a2a.types import Message, TaskState
from google.protobuf.json_format import Error as ProtobufError

from recovery_engine.a2a import updates
from recovery_engine.a2a.incidents import TaskIncidents
from recovery_engine.a2a.served import ServedGraph
from recovery_engine.a2a.store import StoredTask, TaskStore
from recovery_engine.a2a.updates import TERMINAL, Update
from recovery_engine.core.lease import Lease, leased
from recovery_engine.core.services import log
from recovery_engine.diagnosis import Failure
from recovery_engine.protocol.errors import LedgerError

POLL = 0.1
"""Seconds between looks at something that another process may change."""

_LOOK_FOR_A_CANCEL_EVERY = 2

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class ServedAgent:
    """Holds a served graph with its tasks and incidents, and ends tasks. Its methods block."""

    graph: ServedGraph
    store: TaskStore
    incidents: TaskIncidents

    def change(self, record: StoredTask, update: Update) -> StoredTask | None:
        """Store and return the task's next version, or None if another change came first."""
        if not self.store.save(changed := record.after(update)):
            return None
        if changed.state in TERMINAL and update.state != TaskState.TASK_STATE_COMPLETED:
            self.incidents.close(changed)
        return changed

    def fail(self, record: StoredTask, error: BaseException) -> StoredTask | None:
        return self.change(record, updates.failed(self.incidents.crashed(record, error)))

    def give_up(self, record: StoredTask) -> StoredTask:
        """Fail a task whose run was cut off, and return the task as it now is."""
        cut_off = Failure(
            "The server stopped before the task ended",
            category="transient",
            code="SERVICE_UNAVAILABLE",
        )
        record = self.store.get(record.task.id) or record
        if record.state in updates.AT_REST:
            return record
        return self.fail(record, cut_off) or self.give_up(record)

    def fail_if_abandoned(self, record: StoredTask) -> StoredTask:
        """Fail a working task whose lease is free, and return the task as it now is."""
        if not (lease := self.store.lease(record.task.id)).take():
            return record
        try:
            return self.give_up(record)
        finally:
            lease.release()


class TaskRun:
    """Runs a task until it ends or asks, whether or not anyone listens.

    It holds the task's lease, which shows other servers that it lives, and waits its turn for the
    thread's. If `message` is an answer, `paused` is the version of the task that asked.
    """

    def __init__(
        self,
        agent: ServedAgent,
        record: StoredTask,
        lease: Lease,
        paused: StoredTask | None,
        message: Message | None,
    ) -> None:
        self._agent, self._paused, self._message = agent, paused, message
        self._records = [record]
        self._changed = asyncio.Event()
        self._thread_id, self._ledger = record.task.context_id, agent.incidents.services.store
        self._task_lease, self._thread_lease = lease, Lease(self._ledger, self._thread_id)
        self._executor = ThreadPoolExecutor(1, "recovery-a2a")
        self.job = asyncio.create_task(self._run())
        self.job.add_done_callback(lambda _: self._changed.set())

    async def after(self, version: int) -> StoredTask | None:
        """Wait for the first newer version of the task. Return None if this run brings none."""
        while self._records[-1].version <= version and not self.job.done():
            self._changed.clear()
            await self._changed.wait()
        return next((record for record in self._records if record.version > version), None)

    async def _run(self) -> None:
        self._task_lease.keep(until=self.job.get_loop().is_closed)
        watching, agent = asyncio.create_task(self._stop_if_ended_elsewhere()), self._agent
        end: Callable[[StoredTask], StoredTask | None]
        try:
            end = partial(agent.change, update=await self._work())
        except asyncio.CancelledError:
            end = agent.give_up
        except BaseException as error:  # Nothing awaits this job, so nothing else would end it.
            end = partial(agent.fail, error=error)
        watching.cancel()
        try:
            await self._block(self._end, end)
        finally:
            self._executor.shutdown(wait=False)

    def _end(self, end: Callable[[StoredTask], StoredTask | None]) -> None:
        try:
            try:
                record = end(self._records[-1])
            except (ValueError, RecursionError, ProtobufError) as error:
                record = self._agent.fail(self._records[-1], error)  # A question that is not data.
        except LedgerError as error:
            summary = self._agent.incidents.services.summary(error)
            log.warning("A task's end was not stored, so it will read as failed: %s", summary)
            record = None
        finally:
            self._thread_lease.release()
            self._task_lease.release()
        self._keep(record)

    async def _work(self) -> Update:
        agent = self._agent
        if self._paused is None:  # A new message outranks a worker.
            outrank = partial(self._ledger.runs.stop_workers, self._thread_id)
            await self._block(self._ledger.softly, outrank)
        # The lease keeps other tasks of the context, and any worker, off the thread.
        while await self._block(self._ledger.softly, self._thread_lease.take) is False:
            await asyncio.sleep(POLL)
        self._thread_lease.keep(until=self.job.get_loop().is_closed)
        leased.set(self._thread_id)
        if self._paused is not None:
            asked = await self._block(agent.incidents.question, self._paused)
            first = asked.answer if asked else None
            return await agent.graph.carry_on(self._paused, self._message, first, self._tell)
        await self._block(self._supersede_others)
        await self._tell(updates.STARTED)
        return await agent.graph.start(self._records[-1], self._tell)

    def _supersede_others(self) -> None:
        """Cancel the context's tasks that wait at a question, since new input moves past it."""
        waiting = TaskState.TASK_STATE_INPUT_REQUIRED
        for other in self._agent.store.in_context(self._thread_id, waiting):
            self._agent.change(other, updates.SUPERSEDED)

    async def _tell(self, update: Update) -> None:
        with suppress(LedgerError):  # The work matters more than news of it.
            if not await self._block(self._change, update):
                raise asyncio.CancelledError
            self._changed.set()

    def _change(self, update: Update) -> bool:
        self._keep(record := self._agent.change(self._records[-1], update))
        return record is not None

    def _keep(self, record: StoredTask | None) -> None:
        if record is not None:
            self._records.append(record)

    async def _stop_if_ended_elsewhere(self) -> None:
        while True:
            await asyncio.sleep(_LOOK_FOR_A_CANCEL_EVERY)
            with suppress(LedgerError):
                stored = await self._block(self._agent.store.get, self._records[0].task.id)
                if stored is None or stored.state in updates.AT_REST:
                    self.job.cancel()

    async def _block(self, fn: Callable[..., T], *args: object) -> T:
        """Call `fn` on the run's own thread, so that calls finish in order, even on a cancel."""
        return await asyncio.shield(asyncio.wrap_future(self._executor.submit(fn, *args)))
