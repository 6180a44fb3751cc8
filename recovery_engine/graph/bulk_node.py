"""`engine.bulk_node`: a batch as a node, which saves each item and pauses with one question."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from recovery_engine.batch import Bulk, settle
from recovery_engine.batch.batch import Batch
from recovery_engine.batch.item import Done
from recovery_engine.core.call import Call, running
from recovery_engine.core.host import Host
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.core.results import Returned
from recovery_engine.core.state import State
from recovery_engine.graph import legacy
from recovery_engine.graph.branches import Branches
from recovery_engine.graph.exclusive import take_thread
from recovery_engine.graph.guards import source_of
from recovery_engine.graph.internals import RunnableCallable, Task, loops
from recovery_engine.graph.node import GUARD
from recovery_engine.graph.records import Record, Records
from recovery_engine.graph.resolved import end_if_resolved
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.stages import Stages
from recovery_engine.graph.stops import is_undone_elsewhere
from recovery_engine.graph.undo.finding import describe
from recovery_engine.graph.undo.host import UndoableHost
from recovery_engine.kinds.batch import BatchKind
from recovery_engine.protocol.bulk_report import Unfinished
from recovery_engine.protocol.questions import Answer, Escalation


def bulk_node(bulk: Bulk, items: str, into: str) -> RunnableCallable:
    for name, key in {"items": items, "into": into}.items():
        if not isinstance(key, str) or not key:
            raise TypeError(f"{name} must be the name of a key in the state, not {key!r:.60}.")
    clock, services = bulk.step.services.clock, bulk.step.services
    assert isinstance(services, GraphServices)
    services.follow_runs()
    if bulk.step.undo is not None:
        services.offers_undo(bulk.step)

    def invoke(state: Any) -> dict[str, Any]:
        return complete(_run(bulk, Sync(clock), state, items, into))

    async def ainvoke(state: Any) -> dict[str, Any]:
        return await _run(bulk, Async(clock), state, items, into)

    node = RunnableCallable(invoke, ainvoke, name=bulk.step.name, trace=False)
    setattr(node, GUARD, bulk.step)
    return node


async def _run(bulk: Bulk, mode: Mode, state: Any, key: str, into: str) -> dict[str, Any]:
    step, task = bulk.step, Task.current()
    call = Call(step.given_name or (task.node if task else step.name), step.traits, running.get())
    call.site = task
    batch = Batch(step, call, mode, _items(state, key, call.name), bulk.settings)
    if task is None:
        await settle(batch, Host(BatchKind(batch)))
    elif task.channels.has(into):
        await _BatchHost(batch).run_batch()
    else:
        raise ValueError(
            f"Step '{call.name}' writes its results to '{into}', but the state has no such key. "
            "Add it to the state's schema, or change `into`."
        )
    return {into: batch.results()}


class _BatchHost(UndoableHost):
    """Hosts a batch in a task. It also saves each item, and keeps each for option U."""

    def __init__(self, batch: Batch) -> None:
        super().__init__(BatchKind(batch), source_of(batch.step.fn))
        self._batch, self.call.has_undo = batch, batch.step.undo is not None
        self.stages = Stages(Task(self.site.config, "batch-stages"), self.mode)
        self._noted: set[int] = set()
        self._old_state: Record | None = None

    async def run_batch(self) -> None:
        batch = self._batch
        if self.site.can_pause:
            self.services.moved_on.saw(self.site)
            await end_if_resolved(self.services, self.mode, self.site)
            await self._restore_items()
        await self.recover()
        await self._note_all()
        if any(done.alternative or done.ignored for done in batch.done.values()):
            loops.keep_out_of_cache(self.site.conf)

    async def ended(self, ending: Returned) -> None:
        await self._batch.close_items(self.state.answer, ending.result)
        await super().ended(ending)

    async def ask(self, question: Escalation) -> Answer | None:
        await self._note_all()
        answer = await super().ask(replace(question, operator_only=self._operator_only))
        if answer is None or answer.choice != "cancel":
            return answer
        if await self.mode.block(is_undone_elsewhere, self.services, self.site):
            return replace(answer, choice="undo")  # That branch sees to these items too.
        if self.call.has_undo:
            await self.finished_calls.forget(self.site.key)
        return answer

    @property
    def _operator_only(self) -> tuple[str, ...]:
        """Return what a chat's users may not choose."""
        barred = {"continue": self._batch.step.on_skip is None, "cancel": self.call.has_undo}
        return tuple(action for action in barred if barred[action] and self.site.is_in_a_chat)

    async def read_saved(self) -> dict[str, Any] | None:
        if (saved := await super().read_saved()) or self._old_state is None:
            return saved
        state = legacy.batch_state(self._old_state)
        # Its question had a private graph of its own, and keeps that interrupt's id.
        asking = Stages(Task(self.site.config, state["question"]["id"]), self.mode)
        if state["stage"] == "escalate" and await asking.load() is not None:
            self.stages.saved = asking.saved | {"state": state}
        else:
            await self.stages.save(State().restore(state))
        return state

    async def _restore_items(self) -> None:
        """Read how the items stood in earlier runs of this task, and save each from now on."""
        task, batch = self.site, self._batch
        records = Records.apart(task, self.mode, Task(task.config, "batch").private_namespace)
        kept = await records.read()
        if not kept["start"]:
            await records.keep("start", 0, {"total": len(batch.items)})
        elif not task.resuming:
            raise RuntimeError(
                f"Node '{task.node}' runs a second bulk_node, which would get the first one's "
                "saved results. Add each with add_node, or use engine.map inside a node."
            )
        else:
            await take_thread(self.services, self.mode, task)
            kept = await records.read()  # The run that had the thread may have done more.
            if (total := kept["start"][0]["total"]) != len(batch.items):
                raise ValueError(
                    f"Step '{self.call.name}' started with {total} items and now has "
                    f"{len(batch.items)}, so its saved results no longer fit. Put the list back; "
                    "a failed item may be replaced where it stands."
                )

        async def keep(kind: str, index: int, record: Record) -> None:
            await self._note_items([index] if kind == "done" else ())
            await records.keep(kind, index, record)

        batch.keep, self._old_state = keep, kept["recovery"].get(0)
        batch.done = {index: Done(**record) for index, record in kept["done"].items()}
        for index, record in kept["unfinished"].items():
            if index not in batch.done:
                batch.unfinished[index] = Unfinished(**record)
        batch.undone = {index: record["error"] for index, record in kept["undone"].items()}

    @cached_property
    def _about(self) -> Record:
        return describe(self.site, self._batch.step, self.call.name, self.site.key)

    async def _note_all(self) -> None:
        await self._note_items(self._batch.done)
        await Branches.of(self.site).one_finished(self.mode)

    async def _note_items(self, indexes: Iterable[int]) -> None:
        """Keep what the undo of these finished items will need."""
        batch, calls = self._batch, self.finished_calls
        for index in sorted(set(indexes) - self._noted) if self.call.has_undo else ():
            done, key = batch.done[index], f"{self.site.key}/{index}"
            self._noted.add(index)
            if done.alternative is not None and not done.ignored:
                why = f"an item's result came from {done.alternative}"
                await calls.cannot_undo(key, self.call.name, why)
            elif not done.ignored:
                about = self._about | {"order": [*self._about["order"], index]}
                await calls.add(key, about, batch.items[index], done.value)


def _items(state: Any, key: str, step: str) -> Sequence[Any]:
    items = state.get(key) if isinstance(state, Mapping) else getattr(state, key, None)
    if items is None:
        raise ValueError(
            f"Step '{step}' reads its items from '{key}', but the state has no value there. "
            "Set it before this node, or change `items`."
        )
    # Results are saved by position, so the order must be the same after a restart.
    if isinstance(items, str | bytes) or not isinstance(items, Sequence):
        raise TypeError(f"Step '{step}' needs a list in '{key}', not {type(items).__name__}.")
    return list(items)
