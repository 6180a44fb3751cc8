"""The driver for graphs: a private state graph that checkpoints a recovery between its stages.

The first attempt runs inline, in the user's task. Only a failure enters this graph. On resume the
first attempt is skipped if the graph has a checkpoint, so nothing runs between a pause and its
answer. The step's input and output never pass through it. With no checkpointer there is nothing
to save and no way to pause, so the cheaper driver for plain callables runs the same stages.
"""

from functools import cache, partial
from typing import Any, TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from recovery_engine.core.attempt import Failed, Returned
from recovery_engine.core.driver import drive
from recovery_engine.core.modes import complete
from recovery_engine.core.recovery import STAGES, Recovery
from recovery_engine.core.state import CLASSIFY, DONE, State
from recovery_engine.graph.checkpointer import in_mode
from recovery_engine.graph.exclusive import take_thread, take_thread_if_answering
from recovery_engine.graph.internals import RunnableCallable, Task, loops
from recovery_engine.graph.pause import Pause
from recovery_engine.graph.resolved import end_if_resolved
from recovery_engine.graph.stops import stand_by_for_an_undo
from recovery_engine.graph.task_call import TaskCall
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import Answer, Escalation
from recovery_engine.protocol.vocabulary import Result

_RECOVERY = "__recovery"


class Saved(TypedDict):
    recovery: dict[str, Any]


@cache
def recovery_graph() -> CompiledStateGraph[Saved, None, Saved, Saved]:
    builder = StateGraph(Saved)
    # The first failure is classified on the way in, which saves a checkpoint.
    # A replay comes in at the stage that ended the recovery.
    for stage, after in ({START: (*STAGES[CLASSIFY], "undo")} | STAGES).items():
        if stage != START:
            builder.add_node(stage, RunnableCallable(_run_stage_sync, _run_stage, trace=False))
        paths = {name: END if name == DONE else name for name in after}
        builder.add_conditional_edges(stage, _ROUTER, paths)  # type: ignore[arg-type]
    return builder.compile(name="recovery")


async def recover(call: TaskCall, first: Exception | Returned | Failed | None = None) -> Any:
    """See a call through: from the end of its `first` attempt, a checkpoint, or the start."""
    try:
        ending = await _ending(call, first)
        if call.state.incident and not _is_the_steps_own(ending, call.state):
            loops.keep_out_of_cache(call.site.conf)
        if call.services.has_undo and call.state.incident:
            await call.note_ending(ending)
        return ending.unwrap()
    except Stopped:
        await stand_by_for_an_undo(call.services, call.mode, call.site)
        raise


def _is_the_steps_own(ending: Returned, state: State) -> bool:
    """Another thread with the same input must not be given a skip, or a result from elsewhere."""
    by_itself = state.last_stage in (Strategy.RETRY, Strategy.RECONCILE)
    unchanged = not (state.alternative or state.changes)
    return ending.result is Result.RECOVERED and by_itself and unchanged


async def _ending(call: TaskCall, first: Exception | Returned | Failed | None) -> Returned:
    if first is None:
        await end_if_resolved(call.services, call.mode, call.site)
    if first is None and await call.site.has_private_checkpoint(call.mode):
        await take_thread(call.services, call.mode, call.site)
        recovery = Recovery(call, replaying=True)
        saved = await _run(recovery, call, None)
        if not recovery.done:
            # It had ended, and a crash lost the output: the stage that gave it runs again.
            await _run(recovery, call, saved | {"stage": saved["last_stage"]})
        return recovery.ending
    await take_thread_if_answering(call.services, call.mode, call.site)
    first = call.failed(first) if isinstance(first, Exception) else first or await call.first()
    if not isinstance(first, Failed):
        return first
    recovery = Recovery(call)
    await recovery.take_failure(first)
    if not call.site.can_pause or any(outer.runs_once for outer in call.frame.lineage()[1:]):
        await drive(recovery)
    elif not recovery.done:
        await recovery.classify()
        await _run(recovery, call, dict(vars(recovery.state)))
    return recovery.ending


async def _run(recovery: Recovery, call: TaskCall, state: dict[str, Any] | None) -> dict[str, Any]:
    graph, input = recovery_graph(), state and {"recovery": state}
    config = call.site.private_config(resuming=state is None, **{_RECOVERY: recovery})
    # Each stage is saved before the next starts, so that a kill loses no count of attempts.
    end = await in_mode(call.mode, graph, "invoke", input, config, durability="sync")
    return dict(end["recovery"])


async def _run_stage(saved: Saved, config: RunnableConfig) -> Saved:
    recovery: Recovery = config["configurable"][_RECOVERY]
    call = recovery.call
    assert isinstance(call, TaskCall)
    if recovery.replaying:
        vars(recovery.state).update(saved["recovery"])
    call.stage, call.replaying = config, recovery.replaying
    await call.mode.sleep(recovery.wait())
    await recovery.advance(partial(_ask, call, Task(config)))
    return {"recovery": dict(vars(recovery.state))}


def _run_stage_sync(saved: Saved, config: RunnableConfig) -> Saved:
    return complete(_run_stage(saved, config))


def _next_stage(saved: Saved) -> str:
    return str(saved["recovery"]["stage"])


async def _anext_stage(saved: Saved) -> str:
    return _next_stage(saved)


_ROUTER = RunnableCallable(_next_stage, _anext_stage, trace=False)


async def _ask(call: TaskCall, stage: Task, question: Escalation) -> Answer:
    return await Pause(
        call.writer,
        question,
        stage,
        call.step.policy,
        replaying=call.replaying,
        source=call.source,
        vet=call.vet,
        with_undo=call.with_undo,
    ).answer(call.editable)
