"""Carry out option U: each undo, newest first, as a guarded call that can itself ask."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from recovery_engine.core.attempt import Failed
from recovery_engine.core.frame import Frame, running
from recovery_engine.core.modes import Mode
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Failure
from recovery_engine.graph import recovery_graph
from recovery_engine.graph.apart import run_apart
from recovery_engine.graph.internals import Task
from recovery_engine.graph.stops import UNDOING, leads_the_undo
from recovery_engine.graph.task_call import STOP_AT_ONCE, TaskCall
from recovery_engine.graph.undo import values
from recovery_engine.graph.undo.finding import step_of
from recovery_engine.graph.undo.finished import Finished, FinishedCalls
from recovery_engine.graph.undo.offering import Branches
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import RETRY, Answer, Escalation, Option, short_id
from recovery_engine.protocol.reports import Undone

_SKIPPED = object()
_OPTIONS = (
    Option("B", "partial", "It is undone already; go on to the next"),
    Option("C", "skip", "Leave this one; go on to the next undo"),
    Option("D", "stop", "Stop, and leave the rest as they are"),
    RETRY,
)


async def undo_all(asker: TaskCall, *, only: str | None = None) -> Undone:
    """Take back what the run has finished. A replay passes over what is undone already.

    Of several branches that are answered so, one does it. A call that finishes after that one has
    looked undoes `only` itself.
    """
    services, mode, task = asker.services, asker.mode, asker.site
    if only is None and not await mode.block(leads_the_undo, services, task):
        return Undone()
    calls, taken = FinishedCalls(services, mode, task), Branches.of(task).taken
    standing = await calls.read()
    if task.checkpoint_id not in standing.abandoned_at:
        await calls.begin()
        try:
            for finished in standing.waiting:
                if only not in (None, finished.about["source"]):
                    continue
                if taken.setdefault(finished.key, asker.frame) is asker.frame:
                    await calls.settle(finished.key, undone=await _undo(asker, finished))
        except Stopped:
            await calls.abandon()
        standing = await calls.read()
    return standing.summary(went_through=task.checkpoint_id not in standing.abandoned_at)


async def _undo(asker: TaskCall, finished: Finished) -> bool:
    """False if it is skipped."""
    conf = {name: value for name, value in asker.site.conf.items() if name != STOP_AT_ONCE}
    conf[UNDOING] = asker.state.incident.get("id", "")
    task = Task({**asker.site.config, "configurable": conf}, f"undo-{finished.key}")

    async def undo(stage: Task | None, replaying: bool) -> dict[str, Any]:
        config = task.attempt_config(stage.config, resuming=replaying) if stage else task.config
        call = _call_for(asker, finished, _UndoTask(config, task.call_id))
        return {"undone": await recovery_graph.recover(call) is not _SKIPPED}

    # An undo may run a graph or interrupt, and must not meet the asker's or another undo's.
    ended = await (run_apart(task, asker.mode, undo) if task.can_pause else undo(None, False))
    return bool(ended["undone"])


class _UndoTask(Task):
    """An undo's keys are the same whichever call asks."""

    @property
    def key(self) -> str:
        return f"{self.run_key}/{self.call_id}"


class UndoCall(TaskCall):
    def __init__(self, step: Step, frame: Frame, asker: TaskCall, args: tuple[Any, Any]) -> None:
        super().__init__(step, frame, asker.mode, args, {})
        self._asker = asker

    @property
    def source(self) -> str:
        return self._asker.source

    async def invoke(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        with self.configured():
            await self.mode.run(fn, *self.args)

    async def open_incident(self, failed: Failed) -> None:
        seed = f"{self._asker.site.key}/{self.site.call_id}"
        self.writer.open(self.frame.name, failed.diagnosis, failed.error, seed)

    def likenesses(self) -> list[str]:
        return [short_id(self.site.key, 26)]

    def options(self, alternative: str | None) -> tuple[Option, ...]:
        return _OPTIONS if self.state.may_have_acted else _OPTIONS[1:]

    async def with_undo(self, question: Escalation, mode: Mode) -> Escalation:
        return question

    def settled(self, answer: Answer) -> Any:
        return _SKIPPED


def _call_for(asker: TaskCall, finished: Finished, task: Task) -> UndoCall:
    frame = Frame(f"undo {finished.step}", running.get())
    frame.site, frame.has_undo = task, True
    try:
        step, classes = step_of(asker.services, task, finished.about)
        args = tuple(values.unpack(each, classes) for each in (finished.input, finished.result))
    except (Failure, TypeError, ValueError) as error:
        return UndoCall(_failing(asker, error), frame, asker, (None, None))
    return UndoCall(_undo_of(step), frame, asker, args)


def _undo_of(step: Step) -> Step:
    """It shares the step's dependency, fixes and limits."""
    if step.undo_step is None:
        policy = step.policy
        if policy.default_answer == "undo":  # As a stop, it would abandon the rest.
            policy = replace(policy, default_answer=None)
        step.undo_step = Step(
            step.services,
            step.undo,
            {
                "idempotent": step.idempotent is True,
                "fix": list(step.fixes.values()),
                "partial": lambda input, result: None,
                "dependency": step.dependency.name,
                "timeout": step.timeout,
                "policy": policy,
            },
        )
    return step.undo_step


def _failing(asker: TaskCall, error: Exception) -> Step:
    """An undo that cannot be made asks like any other, and a retry looks for it again."""

    def fail(input: None, result: None) -> None:
        raise error

    return Step(asker.services, fail, {"policy": replace(asker.step.policy, default_answer=None)})
