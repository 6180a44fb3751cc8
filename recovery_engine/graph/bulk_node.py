"""`engine.bulk_node`: a batch as a node, which saves each item and pauses with one question."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from recovery_engine.core.asking import question_id
from recovery_engine.core.call import Call
from recovery_engine.core.frame import Frame, running
from recovery_engine.core.modes import Async, Mode, Sync, complete
from recovery_engine.core.state import State
from recovery_engine.graph.apart import run_apart
from recovery_engine.graph.exclusive import take_thread
from recovery_engine.graph.internals import RunnableCallable, Task, loops
from recovery_engine.graph.node import GUARD
from recovery_engine.graph.pause import Pause
from recovery_engine.graph.records import Record, Records
from recovery_engine.graph.resolved import end_if_resolved
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.stops import is_undone_elsewhere, stand_by_for_an_undo
from recovery_engine.graph.task_call import STOP_AT_ONCE, TaskCall, source_of
from recovery_engine.graph.undo.finding import whereabouts
from recovery_engine.graph.undo.finished import FinishedCalls
from recovery_engine.graph.undo.offering import Branches
from recovery_engine.kinds.batch import Bulk
from recovery_engine.kinds.batch.batch import Batch
from recovery_engine.kinds.batch.incident import BatchIncident
from recovery_engine.kinds.batch.item import Done, Unfinished
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.errors import Escalated, Stopped
from recovery_engine.protocol.questions import Answer, Escalation


def bulk_node(bulk: Bulk, items: str, into: str) -> RunnableCallable:
    for name, key in {"items": items, "into": into}.items():
        if not isinstance(key, str) or not key:
            raise TypeError(f"{name} must be the name of a key in the state, not {key!r:.60}.")
    clock, services = bulk.step.services.clock, bulk.step.services
    assert isinstance(services, GraphServices)
    if (undo := bulk.settings.undo) is not None:
        bulk.step.undo = undo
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
    frame = Frame(step.given_name or (task.node if task else step.name), running.get())
    frame.site = task
    items = _items(state, key, frame.name)
    if task is not None and not task.channels.has(into):
        raise ValueError(
            f"Step '{frame.name}' writes its results to '{into}', but the state has no such key. "
            "Add it to the state's schema, or change `into`."
        )
    if task is None:
        batch = Batch(Call(step, frame, mode, (), {}), items, bulk.settings)
        incident = BatchIncident(batch)
        unanswered = await incident.settle(incident.ask_here)
    else:
        try:
            batch, unanswered = await _settle(bulk, frame, mode, task, items)
        except Stopped:
            await stand_by_for_an_undo(step.services, mode, task)
            raise
    if unanswered is not None:
        raise Escalated(unanswered) from batch.first_error
    return {into: batch.results()}


async def _settle(
    bulk: Bulk, frame: Frame, mode: Mode, task: Task, items: Sequence[Any]
) -> tuple[Batch, Escalation | None]:
    services, frame.has_undo = bulk.step.services, bulk.step.undo is not None
    assert isinstance(services, GraphServices)
    if task.can_pause:
        services.moved_on.saw(task)
        await end_if_resolved(services, mode, task)
        batch = await _restore(bulk, frame, mode, task, items)
    else:
        batch = Batch(_BatchCall(bulk.step, frame, mode, (), {}), items, bulk.settings)
    incident, call = BatchIncident(batch), batch.call
    assert isinstance(call, _BatchCall)

    if call.state.answer is None and call.state.attempt.get("strategy") != Strategy.ESCALATE:
        await call.heed_an_undo()  # Its items are about to run.

    async def note_all() -> None:
        await call.note_items(batch, batch.done)
        await Branches.of(task).one_finished(mode)

    async def ask(question: Escalation) -> Answer | None:
        await note_all()
        answer = await (
            _pause(call, task, question) if task.can_pause else incident.ask_here(question)
        )
        if answer is None or answer.choice != "cancel":
            return answer
        if await mode.block(is_undone_elsewhere, services, task):
            return replace(answer, choice="undo")  # That branch sees to these items too.
        if frame.has_undo:
            await FinishedCalls(services, mode, task).forget(task.key)
        return answer

    unanswered = await incident.settle(ask)
    await note_all()
    stand_ins = any(done.alternative or done.ignored for done in batch.done.values())
    if stand_ins or len(batch.done) < len(items):
        loops.keep_out_of_cache(task.conf)
    return batch, unanswered


class _BatchCall(TaskCall):
    @cached_property
    def _noted(self) -> set[int]:
        return set()

    @cached_property
    def _about(self) -> Record:
        return whereabouts(self.site, self.step, self.frame.name, self.site.key)

    async def note_items(self, batch: Batch, indexes: Iterable[int]) -> None:
        """Keep what the undo of these finished items will need."""
        if self.step.undo is None:
            return
        calls = FinishedCalls(self.services, self.mode, self.site)
        for index in sorted(set(indexes) - self._noted):
            done, key = batch.done[index], f"{self.site.key}/{index}"
            self._noted.add(index)
            if done.alternative is not None and not done.ignored:
                why = f"an item's result came from {done.alternative}"
                await calls.cannot_undo(key, self.frame.name, why)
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


async def _restore(bulk: Bulk, frame: Frame, mode: Mode, task: Task, items: Sequence[Any]) -> Batch:
    """The batch, as earlier runs of this task left it."""
    records = Records.apart(task, mode, Task(task.config, "batch").private_namespace)
    kept = await records.read()
    if kept["start"] and task.resuming:
        await take_thread(bulk.step.services, mode, task)
        kept = await records.read()  # The run that had the thread may have done more.
    if (why := task.conf.get(STOP_AT_ONCE)) and not kept["recovery"]:
        raise Stopped(why)
    if not kept["start"]:
        await records.keep("start", 0, {"total": len(items)})
    elif not task.resuming:
        raise RuntimeError(
            f"Node '{task.node}' runs a second bulk_node, which would get the first one's "
            "saved results. Add each with add_node, or use engine.map inside a node."
        )
    elif (total := kept["start"][0]["total"]) != len(items):
        raise ValueError(
            f"Step '{frame.name}' started with {total} items and now has "
            f"{len(items)}, so its saved results no longer fit. Put the list back; "
            "a failed item may be replaced where it stands."
        )
    call = _BatchCall(bulk.step, frame, mode, (), {}, state=State(**kept["recovery"].get(0, {})))

    async def keep(kind: str, index: int, record: Record) -> None:
        await call.note_items(batch, [index] if kind == "done" else ())
        await records.keep(kind, index, record)

    batch = Batch(call, items, bulk.settings, keep)
    batch.done = {index: Done(**record) for index, record in kept["done"].items()}
    for index, record in kept["unfinished"].items():
        if index not in batch.done:
            batch.unfinished[index] = Unfinished(**record)
    batch.undone = {index: record["error"] for index, record in kept["undone"].items()}
    return batch


async def _pause(call: Call, task: Task, question: Escalation) -> Answer:
    """Each asking has a private graph, so an interrupt id that no earlier answer fits."""
    source, policy = source_of(call.step.fn), call.step.policy

    async def ask(stage: Task, replaying: bool) -> dict[str, Any]:
        how: dict[str, Any] = {
            "replaying": replaying,
            "source": source,
            "with_undo": call.with_undo,
        }
        return (await Pause(call.writer, question, stage, policy, **how).answer()).to_dict()

    return Answer(**await run_apart(Task(task.config, question_id(call.state)), call.mode, ask))
