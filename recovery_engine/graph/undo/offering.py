"""Add option U to a question, and keep it true while the branches beside the question finish."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from recovery_engine.core.call import Call
from recovery_engine.core.modes import Mode, wait_until
from recovery_engine.graph.internals import Task
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.undo.finished import IN_DOUBT, FinishedCalls, counted
from recovery_engine.protocol.questions import Escalation
from recovery_engine.protocol.reports import offering_undo

_PATIENCE = 2


@dataclass(slots=True)
class Branches:
    """What the branches of one run of a thread know of each other."""

    in_flight: set[Call] = field(default_factory=set)
    """The calls that a question would name once they finish."""
    on_finish: list[Callable[[Mode], Awaitable[None]]] = field(default_factory=list)
    """Each brings an open question up to date."""
    taken: dict[str, Call] = field(default_factory=dict)
    """For each finished call that is being undone: the call that sees to it."""

    @staticmethod
    def of(task: Task) -> "Branches":
        return task.run.shared(Branches)

    async def one_finished(self, mode: Mode) -> None:
        for update in list(self.on_finish):
            await update(mode)

    async def wait_for_others(self, mode: Mode, around: Call | None) -> None:
        """Give calls in flight a moment, since an interrupt's value cannot be changed later."""
        ours = around.lineage() if around else ()
        await wait_until(mode, lambda: not self.in_flight.copy().difference(ours), _PATIENCE)


async def with_undo(
    services: GraphServices, mode: Mode, task: Task, question: Escalation
) -> Escalation:
    """The question as it is, if the run has nothing to take back."""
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
    return offering_undo(
        question,
        undoable,
        counted([*in_doubt, *(each for each in standing.cannot if each not in in_doubt), *unsafe]),
    )
