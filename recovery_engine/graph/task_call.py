"""A guarded call that belongs to a graph's task, and so can pause."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.errors import ParentCommand

from recovery_engine.core.asking import pose, shown
from recovery_engine.core.attempt import Approach, CheckFailed, Failed, Returned
from recovery_engine.core.call import Call
from recovery_engine.core.frame import Frame
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.intent import outcome_unknown
from recovery_engine.core.modes import Mode
from recovery_engine.core.state import State
from recovery_engine.core.step import Step
from recovery_engine.graph.internals import Task, ambient
from recovery_engine.graph.pause import origin_of, record
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.stops import UNDOING, stand_by_for_an_undo, undoing_has_begun
from recovery_engine.graph.undo.finding import whereabouts
from recovery_engine.graph.undo.finished import IN_DOUBT, SUPPLIED, FinishedCalls
from recovery_engine.graph.undo.offering import Branches, with_undo
from recovery_engine.protocol.decision import Reason, Strategy
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import RETRY, STOP, Escalation, Option
from recovery_engine.protocol.reports import Undone
from recovery_engine.protocol.vocabulary import Result

STOP_AT_ONCE = "__recovery_stop"
"""In a run's `configurable`: why it is stopped, for a guard that has the stopped step inside it."""


class TaskCall(Call):
    """The base of node, tool and model calls. A subclass invokes inside `self.configured()`."""

    services: GraphServices
    site: Task
    tool_name: str | None = None

    def __init__(
        self,
        step: Step,
        frame: Frame,
        mode: Mode,
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        *,
        state: State | None = None,
    ) -> None:
        super().__init__(step, frame, mode, args, kwargs, state=state)
        self.input: Any = args[0] if args else None
        self.stage: RunnableConfig | None = None
        """The config of the recovery graph's node that is running, after the first attempt."""
        self.replaying = False

    @property
    def source(self) -> str:
        """Names the code that is called, the same in every process."""
        return source_of(self.step.fn)

    async def first(self) -> Returned | Failed:
        if (why := self.site.conf.get(STOP_AT_ONCE)) is not None:
            raise Stopped(why)
        await self.heed_an_undo()
        return await super().first()

    async def heed_an_undo(self) -> None:
        """A thread can be resumed while an undo asks, and must not go on from a half-undone run."""
        site = self.site
        if (
            not (self.services.has_undo and site.can_pause)
            or starts_afresh(site)
            or UNDOING in site.conf
        ):
            return
        await stand_by_for_an_undo(self.services, self.mode, site)
        standing = await FinishedCalls(self.services, self.mode, site).as_resumed()
        if standing.was_cut_short:
            why = "The task's state was edited while it was being undone"
            raise Stopped(standing.summary(went_through=False).after(why))

    async def attempt(self, number: int, approach: Approach, time_left: float) -> Returned | Failed:
        frame, step = self.frame, self.step
        if not self.services.has_undo or (step.undo is None and step.idempotent is not False):
            return await super().attempt(number, approach, time_left)
        frame.has_undo, branches = frame.has_undo or step.undo is not None, Branches.of(self.site)
        branches.in_flight.add(frame)
        try:
            outcome = await super().attempt(number, approach, time_left)
            own = approach.alternative is None and step.undo is not None
            if isinstance(outcome, Returned):
                if own and outcome.result is Result.RECOVERED:
                    await self._note(self.as_undo_takes_it(outcome))
            elif own and isinstance(outcome.error, CheckFailed) and not outcome.may_have_acted:
                await self._note("its result did not pass its check")
            await branches.one_finished(self.mode)
        finally:
            branches.in_flight.discard(frame)
        return outcome

    async def _note(self, call: tuple[Any, Any] | str | None, remark: str | None = None) -> None:
        """Keep what this call's undo will need, or why it is to have none."""
        if call is not None:
            site = self.site
            about = whereabouts(site, self.step, self.frame.name, site.key, self.tool_name)
            await FinishedCalls(self.services, self.mode, site).add_call(about, call, remark)
            if undoing_has_begun(site):
                await self.undo(only=site.key)

    async def note_ending(self, ending: Returned) -> None:
        """After a recovery that the step's own attempt may not have ended."""
        state, step, stage = self.state, self.step, self.state.last_stage
        if ending.result not in (Result.RECOVERED, Result.SKIPPED) or UNDOING in self.site.conf:
            return
        supplied = stage == Strategy.ESCALATE and ending.result is Result.RECOVERED
        found = stage == Strategy.RECONCILE
        if step.undo is not None and (found or (supplied and state.may_have_acted)):
            await self._note(self.as_undo_takes_it(ending), SUPPLIED if supplied else "")
        elif found or state.may_have_acted:
            await self._note("it took effect" if found else IN_DOUBT)
        elif supplied and step.undo is not None:
            await self._note("a person supplied its result")
        elif state.alternative and ending.result is Result.RECOVERED and step.undo is not None:
            await self._note(f"its result came from {state.alternative}")
        await Branches.of(self.site).one_finished(self.mode)

    def as_undo_takes_it(self, outcome: Returned) -> tuple[Any, Any] | str | None:
        """The input and the result, or why the undo is not to get them. None if nothing ran."""
        return self.input, outcome.value

    async def with_undo(self, question: Escalation, mode: Mode) -> Escalation:
        return await with_undo(self.services, mode, self.site, question)

    async def undo(self, *, only: str | None = None) -> Undone:
        # An undo is itself a call of this kind.
        from recovery_engine.graph.undo.undoing import undo_all

        return await undo_all(self, only=only)

    async def cut_off(self) -> None:
        """Leave a question, since the thread may never be run from this checkpoint again."""
        if not self.site.can_pause or any(outer.runs_once for outer in self.frame.lineage()[1:]):
            return await super().cut_off()
        services, mode, frame = self.services, self.mode, self.frame
        state = State(may_have_acted=True, doubt=frame.doubt or frame.idempotency_key)
        self.intent.failed(state.doubt)
        writer = IncidentWriter(services, mode, self.site, state)
        cancelled = outcome_unknown("The run was cancelled while this call was in flight")
        writer.open(frame.name, services.diagnose(cancelled), seed=f"{frame.attempt_key}/cut off")
        options, reason = self.options(None), Reason.OUTCOME_UNKNOWN
        asking = partial(pose, writer, reason, options, "nothing", call=shown(self.editable))
        question = await mode.block(asking)
        # No run is left to wait for, which is what a recent "at" would tell a resumer.
        origin = origin_of(self.site, mode, self.source) | {"at": 0}
        await mode.block(record, services, self.site, question, origin)
        await writer.announce(question)

    @contextmanager
    def configured(self) -> Iterator[RunnableConfig]:
        """Make this attempt's config the ambient one."""
        config = self.site.config
        if self.stage is not None:
            config = self.site.attempt_config(self.stage, resuming=self.replaying)
        if (task := Task(config)).resuming and task.has_started_no_graph:
            self.frame.graphs.replays_in(task.namespace)
        try:
            with ambient(config):
                yield config
        except ParentCommand as jump:
            # A subgraph addressed its parent, which for a later attempt is the recovery graph.
            if str(jump.args[0].graph).startswith(f"{self.site.private_namespace}|"):
                jump.args = (replace(jump.args[0], graph=self.site.namespace),)
            raise


def starts_afresh(task: Task) -> bool:
    """Whether no answer, stop or earlier run bears on a call's first attempt."""
    if STOP_AT_ONCE in task.conf:
        return False
    run = task.run if task.checkpointer is not None else None
    return run is None or not (task.resuming or run.brings_an_answer or run.told_to_end_at)


def options_for_a_model(alternative: str | None) -> tuple[Option, ...]:
    """A skip or a supplied result would put words in the model's mouth."""
    other = Option("A", "alternative", f"Try the alternative: {alternative}")
    return (other, STOP, RETRY) if alternative else (STOP, RETRY)


def source_of(fn: Any) -> str:
    return str(getattr(fn, "__qualname__", ""))
