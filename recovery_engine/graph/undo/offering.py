"""Add option U to a question."""

from dataclasses import replace
from functools import partial

from recovery_engine.core.modes import Mode
from recovery_engine.graph.internals import Task
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.undo.finished import IN_DOUBT, FinishedCalls, counted
from recovery_engine.protocol.questions import Escalation
from recovery_engine.protocol.reports import offering_undo


async def with_undo(
    services: GraphServices, mode: Mode, task: Task, question: Escalation
) -> Escalation:
    """Return the question with option U added, or unchanged if the run has nothing to undo."""
    standing = await FinishedCalls(services, mode, task).read()
    # A batch that asks has an option of its own for its own items.
    if all(call.about["source"] == task.key for call in standing.waiting):
        return question
    store, run = services.store, task.run_key
    unsafe = await mode.block(store.softly, lambda: store.intents.finished_in(run))
    beside = partial(store.doubts.steps_at, str(task.thread_id), task.checkpoint_id)
    doubts = await mode.block(store.softly, beside) or {}
    own = {question.idempotency_key or "": question.step} if question.may_have_acted else {}
    in_doubt = [f"{step} ({IN_DOUBT})" for step in (own | doubts | own).values()]
    if unsafe is None:
        unsafe = ["any unsafe step with no undo (the ledger cannot list them)"]
    undoable = counted(call.label for call in standing.waiting)
    if task.is_in_a_chat:
        question = replace(question, operator_only=(*question.operator_only, "undo"))
    return offering_undo(
        question,
        undoable,
        counted([*in_doubt, *(each for each in standing.cannot if each not in in_doubt), *unsafe]),
    )
