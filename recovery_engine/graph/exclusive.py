"""Let one run at a time carry a paused thread on, so that one answer is carried out once.

Two runs that resume from one checkpoint would fork the thread, and each would run all that follows.
`engine.resume` holds the thread's lease. Any other run takes it here, and keeps it to its end.

An answer to a question of the engine's takes it as the run starts. Any other run takes it at a
paused recovery or a guarded call, and may have forked by then. So the user's own interrupts need
neither lease nor ledger until they meet a guard.
"""

import threading
import time
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from recovery_engine.core.housekeeping import living
from recovery_engine.core.lease import Lease, leased
from recovery_engine.core.modes import Async, Mode, wait_until
from recovery_engine.core.services import Services
from recovery_engine.core.signals import Overtaken
from recovery_engine.graph.checkpointer import in_mode
from recovery_engine.graph.internals import RootLoop, Task, loops
from recovery_engine.graph.internals.starts import before_answering
from recovery_engine.graph.runs import run_of
from recovery_engine.protocol.questions import is_escalation, short_id

_PATIENCE = 2

_holders: WeakValueDictionary[str, RootLoop] = WeakValueDictionary()
"""The run in this process that has each thread."""


class _Hold:
    """A run's hold on its thread, which the run's tasks share. Its methods block."""

    def __init__(self, services: Services, run: RootLoop, thread_id: str) -> None:
        self._store, self._run, self._thread_id = services.store, run, thread_id
        self._lease = Lease(self._store, thread_id)
        self._mark = short_id(f"{thread_id}/went on from/{run.started_from}", 26)
        self._lock, self._taken, self._over = threading.Lock(), False, False
        self.first: bool | None = None
        self.checked = False
        self.checked_inside: set[tuple[str, str]] = set()
        self.waited_since: float | None = None
        run.at_exit(self._let_go, lambda: Async(services.clock).block(self._let_go))

    def take(self) -> bool:
        """Return False while another run has the thread. An absent ledger holds no run back."""
        store = self._store
        with self._lock:
            if not (self._taken or self._over):
                if store.softly(self._lease.take) is False:
                    self.waited_since = self.waited_since or time.time()
                    return False
                self._taken, _holders[self._thread_id] = True, self._run
                self._lease.keep(until=lambda: self._run.has_paused)
            return True

    @property
    def has_moved(self) -> bool:
        return self._run.is_at != self._run.started_from

    def claim_the_way(self) -> None:
        """Try to be the one run that goes on from its checkpoint, if two have forked there.

        A run claims that only once its next checkpoint is stored, so that one which is killed
        before leaves no claim.
        """
        store = self._store
        with self._lock:
            if self.first is None and self.has_moved:
                claimed = store.softly(
                    lambda: store.intents.claim(self._mark, None, (), self._run.run_key)
                )
                self.first = claimed is not False
                store.intents.ended(self._mark)

    def _let_go(self) -> None:
        if self.checked:
            self.claim_the_way()
        with self._lock:  # A cancelled run may still be taking it on another thread.
            self._over = True
            if self._taken:
                if _holders.get(self._thread_id) is self._run:
                    _holders.pop(self._thread_id, None)
                self._lease.release()


@dataclass(slots=True)
class _HoldOfRun:
    lock: threading.Lock = field(default_factory=threading.Lock)
    hold: _Hold | None = None
    was_asked: bool | None = None
    """Whether the thread has ever had a question, once that has been looked up."""


async def _take_at_start(mode: Mode, run: RootLoop) -> None:
    """Take the thread before a node has run, so that this run cannot fork it or its subgraphs."""
    thread_id, read, named = run.thread_id, run.pauses, run.answered_ids
    # An id that is no longer waiting may be that of a question which another run has taken up.
    ids = {id for id in named or read if id not in read or is_escalation(read[id])}
    if not ids or _needs_no_hold(run, thread_id):
        return
    # A stream shows a pause before it is stored, so an answer to it can read an earlier one.
    follows_a_pause = (holder := _holders.get(thread_id)) is not None and holder.has_paused
    for services in living():
        if await _has_asked(services, mode, thread_id, ids):
            break
    else:
        return
    run.shared(_HoldOfRun).was_asked = True
    hold = await _take(services, mode, run, thread_id)
    if latest := await in_mode(mode, run.checkpointer, "get_tuple", run.latest_address):
        if latest.checkpoint["id"] > run.is_at:
            raise _overtaken(thread_id)
        run.catch_up(latest.pending_writes or ())
    # An answer with no id would go to whatever the other run has asked since.
    if not named and not follows_a_pause and run.pauses.keys() - read:
        raise _overtaken(thread_id)
    await _confirm(services, mode, run, hold)


async def _confirm(services: Services, mode: Mode, run: RootLoop, hold: _Hold) -> None:
    """Note that this run is the one to carry the thread on."""
    was_checked, hold.checked = hold.checked, True
    if not was_checked and (live := run_of(services, run)) is not None:
        await live.claim(mode)


before_answering(_take_at_start)


async def _has_asked(services: Services, mode: Mode, thread_id: str, ids: set[str]) -> bool:
    """Return whether one of these interrupts is a question in this engine's ledger."""
    if services.closed:
        return False
    find = partial(services.store.questions.find, thread_id=thread_id)
    asked = await mode.block(services.store.softly, find)
    return any(paused.origin.interrupt_id in ids for paused in asked or ())


async def _take(services: Services, mode: Mode, run: RootLoop, thread_id: str) -> _Hold:
    with (shared := run.shared(_HoldOfRun)).lock:
        hold = shared.hold = shared.hold or _Hold(services, run, thread_id)
    if not await wait_until(mode, lambda: hold.checked or mode.block(hold.take), _PATIENCE):
        raise Overtaken(
            f"Another run is carrying thread '{thread_id}' on, so this one did nothing. "
            "If its answer is for another question, send it again when that run has ended."
        )
    return hold


def _overtaken(thread_id: str) -> Overtaken:
    return Overtaken(f"Another run has carried thread '{thread_id}' on, so this one stops here.")


async def take_thread(services: Services, mode: Mode, task: Task) -> None:
    """Raise Overtaken unless this run is the only one to carry the thread on."""
    thread_id = str(task.thread_id)
    if _needs_no_hold(task.run, thread_id):
        return
    hold = await _take(services, mode, task.run, thread_id)
    if hold.first is None and hold.has_moved:
        await task.checkpoints_stored(mode)
        # Of two forks the later is the thread's head, so a pause on the other would be lost.
        if hold.checked or not await _has_later_checkpoint(task, mode, task.run.is_at):
            await mode.block(hold.claim_the_way)
    behind = not hold.checked and await _is_behind(task, mode, first=bool(hold.first))
    if behind or await _is_behind_inside(task, mode, hold.checked_inside):
        raise _overtaken(thread_id)
    await _confirm(services, mode, task.run, hold)


def holds_thread(task: Task) -> bool:
    """Return whether this run already has the thread to itself."""
    hold = task.run.shared(_HoldOfRun).hold
    return _needs_no_hold(task.run, task.thread_id) or (hold is not None and hold.checked)


def _needs_no_hold(run: RootLoop, thread_id: str | None) -> bool:
    # `engine.resume` has the lease already, and a server keeps two runs apart by itself.
    return leased.get() == thread_id or run.on_a_server


async def take_thread_if_answering(services: Services, mode: Mode, task: Task) -> None:
    """Take the thread if the run brings an answer, since a late one could fork it at any step."""
    if not (task.can_pause and task.run.brings_an_answer):
        return
    store, run = services.store, task.run.shared(_HoldOfRun)
    if run.was_asked is None:
        find = partial(store.questions.find, thread_id=str(task.thread_id), limit=1)
        run.was_asked = bool(await mode.block(store.softly, find))
    if run.was_asked:
        await take_thread(services, mode, task)


def waited_since(task: Task) -> float | None:
    """Return when this run began to wait for another. It has no answer to later questions."""
    hold = task.run.shared(_HoldOfRun).hold
    return hold.waited_since if hold else None


async def _is_behind(task: Task, mode: Mode, *, first: bool) -> bool:
    """Return whether another run has saved a checkpoint since this one read the thread."""
    run, root = task.run, task.address(checkpoint_ns="", checkpoint_id=None)
    if (start := run.started_from) is None:
        return False
    if run.is_at == start:
        return await _has_later_checkpoint(task, mode, start)
    if first:
        return False
    parents = [
        saved.parent_config and saved.parent_config["configurable"]["checkpoint_id"]
        for saved in await _saved_after(start, task.checkpointer, root, mode)
    ]
    return len(set(parents)) < len(parents)


async def _has_later_checkpoint(task: Task, mode: Mode, than: str, namespace: str = "") -> bool:
    address = task.address(checkpoint_ns=namespace, checkpoint_id=None)
    latest = await in_mode(mode, task.checkpointer, "get_tuple", address)
    return bool(latest and latest.checkpoint["id"] > than)


async def _is_behind_inside(task: Task, mode: Mode, checked: set[tuple[str, str]]) -> bool:
    """Return the same for its subgraphs, which move on while the thread's checkpoint stays."""
    for namespace, start in set(loops.subgraphs_as_read(loops.loop_of(task.conf))) - checked:
        if await _has_later_checkpoint(task, mode, start, namespace):
            return True
        checked.add((namespace, start))
    return False


async def _saved_after(start: str, saver: Any, root: Any, mode: Mode) -> list[Any]:
    limit = 8
    try:
        while True:
            if mode.is_async:
                newest = [saved async for saved in saver.alist(root, limit=limit)]
            else:
                newest = list(saver.list(root, limit=limit))
            if len(later := [s for s in newest if s.checkpoint["id"] > start]) < limit:
                return later
            limit *= 4
    except NotImplementedError:  # A checkpointer need not list its history.
        return []
