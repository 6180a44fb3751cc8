"""Start, answer, read, list, follow and cancel tasks, alike for both versions of A2A."""

import asyncio
import uuid
from collections import deque
from collections.abc import AsyncIterator, Collection
from contextvars import Context
from weakref import WeakKeyDictionary

from a2a.types import ListTasksRequest, ListTasksResponse, Message, Task, TaskState
from a2a.utils.constants import DEFAULT_LIST_TASKS_PAGE_SIZE
from a2a.utils.errors import (
    InvalidParamsError,
    TaskNotCancelableError,
    TaskNotFoundError,
    UnsupportedOperationError,
)
from a2a.utils.task import (
    ListTasksCursor,
    apply_history_length,
    decode_list_tasks_cursor,
    encode_list_tasks_cursor,
    validate_page_size,
)
from starlette.concurrency import run_in_threadpool as off_loop

from recovery_engine.a2a import updates
from recovery_engine.a2a.addresses import correlation_metadata
from recovery_engine.a2a.run import POLL, ServedAgent, TaskRun
from recovery_engine.a2a.store import StoredTask

_Follower = tuple[str, asyncio.AbstractEventLoop, deque[TaskRun]]

_PATIENCE = 2
"""Seconds to wait for a run that was cancelled, or that carries out an answer from the ledger."""


class TaskService:
    def __init__(self, agent: ServedAgent, *, private: bool) -> None:
        """`private` means that every caller holds the token, and so may list every task."""
        self.agent, self._store, self._private = agent, agent.store, private
        self._runs: dict[str, TaskRun] = {}
        self._followers: WeakKeyDictionary[object, _Follower] = WeakKeyDictionary()
        self._swept = False

    async def accept(self, message: Message, correlation_id: str) -> StoredTask:
        """Start a task or answer one. A repeated message only returns its earlier task."""
        if not self._swept:
            await self.sweep()
        while (record := await off_loop(self._store.made_by, message)) is None:
            begin = (
                self._answer(message) if message.task_id else self._start(message, correlation_id)
            )
            # A stored task must get its run, even if the caller hangs up in between.
            if (record := await asyncio.shield(begin)) is not None:
                return record
            await asyncio.sleep(POLL)
        return await self.get(record.task.id)

    async def get(self, id: str) -> StoredTask:
        """Return the task as it is now, after carrying out any answer that the ledger has."""
        record = await self._stored(id)
        asked = await off_loop(self.agent.incidents.question, record) if record.asked else None
        if asked is None or asked.answer is None:
            return record
        await asyncio.shield(self._resume(record, None))
        await self._wait_for(id)
        return await self._stored(id)

    async def cancel(self, id: str) -> StoredTask:
        canceled = None
        while canceled is None:
            record = await self._stored(id)
            if record.state in updates.TERMINAL:
                raise TaskNotCancelableError("The task has ended, so it cannot be canceled")
            canceled = await off_loop(self.agent.change, record, updates.CANCELED)
        if run := self._run_here(id):
            run.job.cancel()
            await self._wait_for(id)
        return canceled

    async def list(self, asked: ListTasksRequest) -> ListTasksResponse:
        """List tasks. Callers without a token look alike, so each sees only a context it names."""
        size = asked.page_size if asked.HasField("page_size") else DEFAULT_LIST_TASKS_PAGE_SIZE
        validate_page_size(size)
        after = decode_list_tasks_cursor(asked.page_token) if asked.page_token else None
        if asked.page_token and after is None:
            raise InvalidParamsError("The pageToken is not one that this server gave out")
        page = ListTasksResponse(page_size=size)
        if self._private or asked.context_id:
            await self.sweep()
            records, page.total_size = await off_loop(self._store.page, asked, after, size + 1)
            page.tasks.extend(apply_history_length(r.task, asked) for r in records[:size])
            if len(records) > size:
                last = page.tasks[-1]
                cursor = ListTasksCursor(last.status.timestamp.ToNanoseconds(), last.id)
                page.next_page_token = encode_list_tasks_cursor(cursor)
        return page

    def follow(self, record: StoredTask, until: Collection[TaskState]) -> AsyncIterator[StoredTask]:
        """Yield the versions after `record`, up to the first that is in one of `until`."""
        # A short run may be over, and forgotten, before the first version is asked for.
        runs = deque(filter(None, [self._run_here(record.task.id)]))
        versions = self._follow(record, runs, until)
        self._followers[versions] = record.task.id, asyncio.get_running_loop(), runs
        return versions

    async def sweep(self) -> None:
        """Fail the tasks that a dead process left working."""
        for record in await off_loop(self._store.working):
            if record.task.id not in self._runs:
                await off_loop(self.agent.fail_if_abandoned, record)
        self._swept = True

    async def close(self) -> None:
        """Fail the runs in progress, so that each stream gets its last frame."""
        ids = list(self._runs)
        for run in filter(None, map(self._run_here, ids)):
            run.job.cancel()
        await asyncio.gather(*map(self._wait_for, ids))
        await off_loop(self._store.close)

    async def _start(self, message: Message, correlation_id: str) -> StoredTask | None:
        context_id = message.context_id or str(uuid.uuid4())
        if message.context_id and await self._is_foreign(context_id):
            raise InvalidParamsError("This contextId cannot be used. Leave it out to get one")
        task = Task(id=str(uuid.uuid4()), context_id=context_id, history=[message])
        task.history[0].task_id, task.history[0].context_id = task.id, context_id
        task.metadata.update(correlation_metadata(correlation_id))
        task.status.state = TaskState.TASK_STATE_SUBMITTED
        task.status.timestamp.GetCurrentTime()
        record = StoredTask(task, self.agent.incidents.services.clock.now())
        return await self._launch(record, None, message)

    async def _is_foreign(self, context_id: str) -> bool:
        """Return whether the checkpointer has this thread, and no task of this agent made it."""
        graph = self.agent.graph
        if not await graph.has_thread(context_id):
            return False
        known = await off_loop(self._store.in_context, context_id)
        return not (known or await graph.began_a_task_on(context_id))

    async def _answer(self, message: Message) -> StoredTask | None:
        record = await self._stored(message.task_id)
        if message.context_id not in ("", record.task.context_id):
            raise InvalidParamsError("The contextId is not that of the task")
        if record.state == TaskState.TASK_STATE_INPUT_REQUIRED:
            return await self._resume(record, message)
        if await off_loop(self._store.made_by, message):
            return None
        if record.state in updates.TERMINAL:
            raise UnsupportedOperationError("The task has ended. Leave out taskId to start another")
        raise UnsupportedOperationError("The task is working, and has asked nothing")

    async def _resume(self, paused: StoredTask, answer: Message | None) -> StoredTask | None:
        return await self._launch(paused.after(updates.STARTED, answer), paused, answer)

    async def _launch(
        self, record: StoredTask, paused: StoredTask | None, message: Message | None
    ) -> StoredTask | None:
        """Store this version and start its run. Return None if another request came first."""
        if (lease := await off_loop(self._store.begin, record, message)) is None:
            return None
        id = record.task.id
        # Called from a node through `dispatch`, the graph would become that node's subgraph.
        run = self._runs[id] = Context().run(TaskRun, self.agent, record, lease, paused, message)
        run.job.add_done_callback(lambda _: self._runs.get(id) is run and self._runs.pop(id))
        for followed, loop, runs in list(self._followers.values()):
            if followed == id and loop is run.job.get_loop():
                runs.append(run)
        return record

    async def _stored(self, id: str) -> StoredTask:
        if (record := await off_loop(self._store.get, id)) is None:
            raise TaskNotFoundError
        if record.state in updates.AT_REST or id in self._runs:
            return record
        return await off_loop(self.agent.fail_if_abandoned, record)

    async def _follow(
        self, record: StoredTask, runs: deque[TaskRun], until: Collection[TaskState]
    ) -> AsyncIterator[StoredTask]:
        while record.state not in until:
            if runs:
                if (newer := await runs[0].after(record.version)) is None:
                    runs.popleft()
                else:
                    yield (record := newer)
            elif (newer := await self.get(record.task.id)).version == record.version:
                await asyncio.sleep(POLL)
            elif not runs:  # A run that began meanwhile has every version, not only the latest.
                yield (record := newer)

    def _run_here(self, id: str) -> TaskRun | None:
        """Return the task's run if it is on this event loop. Others are reached by the store."""
        run = self._runs.get(id)
        return run if run and run.job.get_loop() is asyncio.get_running_loop() else None

    async def _wait_for(self, id: str) -> None:
        if run := self._run_here(id):
            await asyncio.wait([run.job], timeout=_PATIENCE)
