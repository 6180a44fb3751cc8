"""Notice that a paused thread has moved on or is deleted, so that its question leaves `pending`.

LangGraph tells nobody about a new input or `update_state`. So guarded nodes note, in memory, which
checkpointer holds their thread, and the open questions are checked against it off the call's path.
"""

import asyncio
import threading
import time
from collections.abc import Callable, Collection, Coroutine
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from recovery_engine.core.closing import moved_past
from recovery_engine.core.modes import Sync, complete, home_loop, runs_here
from recovery_engine.core.recent import Recent
from recovery_engine.core.services import Services
from recovery_engine.ledger import forks
from recovery_engine.ledger.questions import Paused
from recovery_engine.protocol.questions import NOT_TAKEN_UP

if TYPE_CHECKING:
    from recovery_engine.graph.internals import Task

_WIDE = 20


class MovedOn:
    """Closes the questions of threads that have run past their pause, or have been deleted."""

    def __init__(self, services: Services) -> None:
        self._services, self._store = services, services.store
        self._seen: dict[str | None, tuple[Any, str]] = {}
        """For each thread that ran since the last check: its checkpointer and checkpoint id."""
        self._asked: Recent[dict[str, tuple[Any, bool]]] = Recent(size=1000)
        """By thread and question: the checkpointer that asked, and whether it showed the thread."""
        self._answering = "", 0.0
        """The thread that was last checked for an answer, and when."""
        self._lock = threading.Lock()
        forks.reset_in_child(self)

    def forget_parent(self) -> None:
        self._lock = threading.Lock()

    def saw(self, task: "Task") -> None:
        """Note that a guarded call runs on this task's thread. It does no I/O."""
        self._seen[task.thread_id] = task.checkpointer, task.checkpoint_id

    def asked(self, question_id: str, thread_id: str | None, checkpointer: Any) -> None:
        """Note which checkpointer holds a new question's thread. It blocks, to read the thread."""
        # A checkpointer may save late, or need more than an id to find a thread. So only a thread
        # that it once showed can be known as deleted.
        shown = bool(_holds(checkpointer, thread_id))
        with self._lock:
            of_thread = self._asked.get(thread_id, {})
            of_thread[question_id] = checkpointer, shown
            self._asked.keep(thread_id, of_thread)

    def check_seen(self) -> None:
        """Check the threads that have run lately."""
        seen, self._seen = self._seen, {}
        self._check(dict(seen))

    def check(self, thread_ids: Collection[str] | None) -> bool:
        """Check these threads, or all known ones, and return whether a question was closed.

        The known ones include those that paused in this process, which `update_state` may move.
        """
        with self._lock:
            names: Collection[Any] = (
                [*self._asked, *self._seen.copy()] if thread_ids is None else thread_ids
            )
            idle = {n: ([*self._asked[n].values()][-1][0], "") for n in names if n in self._asked}
        seen = {name: ran for name in names if (ran := self._seen.pop(name, None))}
        return self._check(idle | seen)

    def check_for_answer(self, thread_id: str) -> bool:
        """Check a thread that is being answered, and return whether a question was closed.

        A check reads all the thread's branches, so a burst of answers to many of them shares one.
        """
        last, at = self._answering
        wide = len(self._asked.get(thread_id, ())) > _WIDE and thread_id not in self._seen
        if wide and thread_id == last and time.monotonic() < at + 1:
            return False
        closed = self.check([thread_id])
        self._answering = thread_id, time.monotonic()
        return closed

    def _check(self, threads: dict[str | None, tuple[Any, str]]) -> bool:
        questions, closed = self._store.questions, False
        for thread_id in questions.waiting_among([str(n) for n in threads]) & threads.keys():
            paused = questions.find(*NOT_TAKEN_UP, thread_id=thread_id)
            paused = [each for each in paused if not (each.detached or each.is_about_its_run)]
            # The questions of one fan-out share a checkpoint, and so one look at the thread.
            verdicts: dict[str, bool] = {}
            for each in paused:
                if (at := each.origin.checkpoint_id) not in verdicts:
                    verdicts[at] = self._left(each, *threads[thread_id])
            if left := [p for p in paused if verdicts[p.origin.checkpoint_id]]:
                complete(moved_past(self._services, Sync(self._services.clock), left))
                closed = True
        return closed

    def _left(self, paused: Paused, saver: Any, latest: str) -> bool:
        """Return whether the question's thread has been deleted, or has passed its checkpoint.

        Checkpoint ids sort by time. Another checkpointer may use the same thread id.
        """
        thread_id, asked_at = paused.question.thread_id, paused.origin.checkpoint_id
        own, shown = self._asked.get(thread_id, {}).get(paused.question.id, (None, False))
        if own is saver and latest > asked_at:
            return True
        if shown and _holds(own, thread_id) is False:
            return True
        head = _checkpoint_id(saver, thread_id, None)
        return head > asked_at and _checkpoint_id(saver, thread_id, asked_at) == asked_at


def _checkpoint_id(saver: Any, thread_id: str | None, checkpoint_id: str | None) -> str:
    """Return the id of that checkpoint, or of the latest, or "" if it is absent or unreadable."""
    where = {"thread_id": thread_id, "checkpoint_ns": "", "checkpoint_id": checkpoint_id}
    config = {"configurable": where}
    saved = _read(saver, lambda: saver.get_tuple(config), lambda: saver.aget_tuple(config))
    return str(saved.checkpoint["id"]) if saved else ""


def _holds(saver: Any, thread_id: str | None) -> bool | None:
    """Return whether the thread has a checkpoint in any namespace, or None if that is unknown."""
    config = {"configurable": {"thread_id": thread_id}}

    async def on_its_loop() -> list[Any]:
        return [saved async for saved in saver.alist(config, limit=1)]

    found = _read(saver, lambda: list(saver.list(config, limit=1)), on_its_loop)
    return None if found is None else bool(found)


def _read(
    saver: Any, here: Callable[[], Any], on_its_loop: Callable[[], Coroutine[Any, Any, Any]]
) -> Any:
    loop = home_loop(saver)
    # Its owner may have closed it, and resuming checks again in any case.
    with suppress(Exception):
        if loop is None:
            return here()
        if loop.is_running() and not runs_here(loop):
            return asyncio.run_coroutine_threadsafe(on_its_loop(), loop).result(5)
    return None
