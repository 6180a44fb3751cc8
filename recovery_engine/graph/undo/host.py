"""The host of nodes, tools, models and batches, which adds undoing to `GraphHost`.

It keeps what each finished call's undo will need, and offers option U. It carries that out by
running each undo, newest first, as a guarded call that can itself ask.
"""

from dataclasses import replace
from typing import Any

from recovery_engine.core.kind import Guarded
from recovery_engine.core.modes import Mode
from recovery_engine.core.results import Approach, Failed, Returned
from recovery_engine.core.signals import CheckFailed
from recovery_engine.core.state import State
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Failure
from recovery_engine.graph import legacy
from recovery_engine.graph.branches import Branches
from recovery_engine.graph.host import STOP_AT_ONCE, GraphHost, starts_afresh
from recovery_engine.graph.internals import Task
from recovery_engine.graph.stages import Stages
from recovery_engine.graph.stops import (
    UNDOING,
    leads_the_undo,
    stand_by_for_an_undo,
    undoing_has_begun,
)
from recovery_engine.graph.undo import values
from recovery_engine.graph.undo.finding import describe, step_of
from recovery_engine.graph.undo.finished import (
    IN_DOUBT,
    SUPPLIED,
    Finished,
    FinishedCalls,
    Standing,
)
from recovery_engine.graph.undo.offering import with_undo
from recovery_engine.kinds.undo import UndoKind, undo_of
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import Escalation
from recovery_engine.protocol.reports import Undone
from recovery_engine.protocol.vocabulary import Outcome, Result


class UndoableHost(GraphHost):
    tool: str | None = None
    """The tool's name, for a tool call."""

    @property
    def finished_calls(self) -> FinishedCalls:
        return FinishedCalls(self.services, self.mode, self.site)

    async def read_saved(self) -> dict[str, Any] | None:
        saved = await super().read_saved()
        return saved and legacy.with_remedies(saved, self.kind)

    async def before_first_attempt(self) -> None:
        """Also refuse to go on from a half-undone run, which can be resumed while an undo asks."""
        await super().before_first_attempt()
        site = self.site
        if not (self.services.has_undo and site.can_pause) or UNDOING in site.conf:
            return
        if not starts_afresh(site):
            await stand_by_for_an_undo(self.services, self.mode, site)
            if (standing := await self.finished_calls.as_resumed()).was_cut_short:
                why = "The task's state was edited while it was being undone"
                raise Stopped(standing.summary(went_through=False).after(why))

    async def attempt(self, approach: Approach, guarded: Guarded) -> Returned | Failed:
        call, step = self.call, self.step
        if not self.services.has_undo or (step.undo is None and step.idempotent is not False):
            return await guarded(approach)
        call.has_undo, branches = step.undo is not None, Branches.of(self.site)
        branches.in_flight.add(call)
        try:
            outcome = await guarded(approach)
            own = approach.alternative is None and step.undo is not None
            if isinstance(outcome, Returned):
                if own and outcome.result is Result.RECOVERED:
                    await self._note(self.kind.for_undo(outcome))
            elif own and isinstance(outcome.error, CheckFailed) and not outcome.may_have_acted:
                await self._note("its result did not pass its check")
            await branches.one_finished(self.mode)
        finally:
            branches.in_flight.discard(call)
        return outcome

    async def ended(self, ending: Returned) -> None:
        """Also note a result that did not come from an attempt of the step's own."""
        await super().ended(ending)
        state, has_undo = self.state, self.step.undo is not None
        goes_on = ending.result in (Result.RECOVERED, Result.SKIPPED)
        if not (self.services.has_undo and goes_on) or UNDOING in self.site.conf:
            return
        supplied = state.last_stage == Strategy.ESCALATE and ending.result is Result.RECOVERED
        found = state.last_stage == Strategy.RECONCILE
        if has_undo and (found or (supplied and state.may_have_acted)):
            await self._note(self.kind.for_undo(ending), SUPPLIED if supplied else "")
        elif found or state.may_have_acted:
            await self._note("it took effect" if found else IN_DOUBT)
        elif has_undo and supplied:
            await self._note("a person supplied its result")
        elif has_undo and state.alternative and ending.result is Result.RECOVERED:
            await self._note(f"its result came from {state.alternative}")
        await Branches.of(self.site).one_finished(self.mode)

    async def with_undo(self, question: Escalation, mode: Mode) -> Escalation:
        return await with_undo(self.services, mode, self.site, question)

    async def undo(self, *, only: str | None = None) -> Undone:
        """Take back what the run has finished. A replay passes over what is undone already.

        Of several branches that are answered so, one does it. A call that finishes after that one
        has looked undoes `only` itself.
        """
        task = self.site
        if only is None and not await self.mode.block(leads_the_undo, self.services, task):
            return Undone()
        calls, taken = self.finished_calls, Branches.of(task).taken
        standing = await calls.read()
        if task.checkpoint_id not in standing.abandoned_at:
            await calls.begin()
            try:
                for finished in standing.waiting:
                    if only not in (None, finished.about["source"]):
                        continue
                    if taken.setdefault(finished.key, self.call) is self.call:
                        await self._note_progress(standing)
                        undone = await self._undo_one(finished)
                        await calls.settle(finished.key, undone=undone)
                        standing = standing.after(finished, undone=undone)
            except Stopped:
                await calls.abandon()
            standing = await calls.read()
        return standing.summary(went_through=task.checkpoint_id not in standing.abandoned_at)

    async def _note_progress(self, standing: Standing) -> None:
        """Keep in the ledger how far the undoing has got, in case it is cut off."""
        if self.state.attempt.get("strategy") == Strategy.UNDO:
            self.writer.mark(Outcome.RUNNING, detail=str(standing.summary(went_through=False)))
            await self.writer.save()

    async def _note(self, call: tuple[Any, Any] | str | None, remark: str | None = None) -> None:
        """Keep what this call's undo will need, or why it is to have none."""
        if call is not None:
            about = describe(self.site, self.step, self.call.name, self.site.key, self.tool)
            await self.finished_calls.add_call(about, call, remark)
            if undoing_has_begun(self.site):
                await self.undo(only=self.site.key)

    async def _undo_one(self, finished: Finished) -> bool:
        """Run one undo, and return False if it is skipped."""
        conf = {name: value for name, value in self.site.conf.items() if name != STOP_AT_ONCE}
        conf[UNDOING] = self.state.incident.get("id", "")
        task = Task({**self.site.config, "configurable": conf}, f"undo-{finished.key}")
        if not task.can_pause:
            return await self._recover_undo(finished, task)
        # An undo may run a graph or interrupt, and must not meet the asker's or another undo's.
        stages = Stages(task, self.mode)
        replaying = task.resuming and await stages.load() is not None
        if not replaying:
            await stages.save(State(stage=Strategy.UNDO.value))
        elif (undone := stages.saved.get("undone")) is not None:
            return bool(undone)  # An earlier release ran it to its end, and was then killed.
        async with stages.running(replaying=replaying) as stage:
            return await self._recover_undo(finished, Task(stage.config, task.call_id))

    async def _recover_undo(self, finished: Finished, task: Task) -> bool:
        try:
            step, classes = step_of(self.services, task, finished.about)
            args = tuple(values.unpack(each, classes) for each in (finished.input, finished.result))
            undo = undo_of(step)
        except (Failure, TypeError, ValueError) as error:
            undo, args = _failing(self.step, error), ()
        kind = UndoKind(undo, finished.step, self.mode, args)
        kind.call.site = _UndoTask(task.config, task.call_id)
        host = _HostOfAnUndo(kind, self.source)
        host.ordered_by = self.site.key
        return await host.recover() is not False


class _UndoTask(Task):
    """The task of an undo, whose key is the same whichever call has ordered it."""

    @property
    def key(self) -> str:
        return f"{self.run_key}/{self.call_id}"


class _HostOfAnUndo(GraphHost):
    ordered_by = ""

    @property
    def incident_seed(self) -> str:
        return f"{self.ordered_by}/{self.site.call_id}"


def _failing(asker: Step, error: Exception) -> Step:
    """Return a stand-in for an undo that cannot be made. It asks, and a retry looks again."""

    def fail() -> None:
        raise error

    return Step(asker.services, fail, {"policy": replace(asker.policy, default_answer=None)})
