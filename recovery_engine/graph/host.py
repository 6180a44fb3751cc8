"""Host a call in a LangGraph task: save its recovery in the checkpointer, and ask by pausing.

The first attempt runs in the user's task as it would with no engine. On a resume the saved state
is read before the step can run, so nothing runs between a pause and its answer.
"""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from langgraph.errors import ParentCommand

from recovery_engine.core.asking import ask_here, pose
from recovery_engine.core.host import Host
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.kind import Kind
from recovery_engine.core.modes import Mode
from recovery_engine.core.recovery import Recovery
from recovery_engine.core.results import FirstAttempt, Returned
from recovery_engine.core.signals import outcome_unknown
from recovery_engine.core.state import State
from recovery_engine.graph.exclusive import holds_thread, take_thread, take_thread_if_answering
from recovery_engine.graph.internals import Task, ambient, loops
from recovery_engine.graph.last_message import with_last_message
from recovery_engine.graph.pause import Pause, origin_of, record
from recovery_engine.graph.resolved import end_if_resolved
from recovery_engine.graph.services import GraphServices
from recovery_engine.graph.stages import Stages
from recovery_engine.graph.stops import stand_by_for_an_undo
from recovery_engine.graph.stored_input import load_input, store_input
from recovery_engine.protocol.decision import Reason, Strategy
from recovery_engine.protocol.errors import Stopped
from recovery_engine.protocol.questions import Answer, Escalation
from recovery_engine.protocol.vocabulary import Result

STOP_AT_ONCE = "__recovery_stop"
"""In a run's `configurable`: why it is stopped, for a guard that has the stopped step inside it."""


class GraphHost(Host):
    """Hosts a call whose `site` is a task.

    Args:
        source: Names the code that is called, the same in every process.
        stopped: Gives the reason, if a call beside this one has been stopped in this run.
    """

    services: GraphServices
    site: Task

    def __init__(
        self, kind: Kind, source: str, stopped: Callable[[], str | None] | None = None
    ) -> None:
        super().__init__(kind)
        self.source, self._stopped = source, stopped
        self.stages = Stages(self.site, self.mode)
        self._stage: Task | None = None
        """The task as the running stage sees it. None during the first attempt."""
        self._replaying = False

    async def recover(self, made: FirstAttempt | None = None) -> Any:
        """See the call through, and return its result."""
        try:
            ending = await Recovery(self).run(made)
            if self.state.incident:
                await self.ended(ending)
            return ending.unwrap()
        except Stopped:
            await stand_by_for_an_undo(self.services, self.mode, self.site)
            raise

    async def ended(self, ending: Returned) -> None:
        """Keep a skip, or a result from elsewhere, out of the cache that other threads read."""
        state = self.state
        by_itself = state.last_stage in (Strategy.RETRY, Strategy.RECONCILE)
        if ending.result is not Result.RECOVERED or state.alternative or state.changes:
            by_itself = False
        if not by_itself:
            loops.keep_out_of_cache(self.site.conf)

    @cached_property
    def saves(self) -> bool:
        """Return whether it can pause. A pause makes LangGraph run the calls around it again."""
        outer_calls = self.call.lineage()[1:]
        return self.call.can_pause and not any(
            c.runs_once or c.repeats_a_write for c in outer_calls
        )

    async def load(self, *, attempted: bool) -> bool:
        services, mode, task = self.services, self.mode, self.site
        if not attempted and self.run is not None:
            if self.run.needs_joining:
                await self.run.join(mode)
            self.run.writes.follow(self.call)
        if not attempted:
            await end_if_resolved(services, mode, task)
            if task.resuming and await self._restore():
                self.saves = True
                return True
            if task.resuming:
                await load_input(self.call, task, mode)
        await take_thread_if_answering(services, mode, task)
        if not attempted:
            await self.before_first_attempt()
        return False

    async def _restore(self) -> bool:
        was_ours = holds_thread(self.site)
        if (saved := await self.read_saved()) is None:
            return False
        await take_thread(self.services, self.mode, self.site)
        # The run that had the thread meanwhile may have done more.
        self.state.restore(saved if was_ours else await self.read_saved() or saved)
        if self.state.input_is_stored:
            await load_input(self.call, self.site, self.mode)
        return True

    async def read_saved(self) -> dict[str, Any] | None:
        return await self.stages.load()

    async def before_first_attempt(self) -> None:
        if (why := self.site.conf.get(STOP_AT_ONCE)) is not None:
            raise Stopped(why)

    async def save(self) -> None:
        if not self.saves:
            return
        await self._store_changed_input()
        await self.stages.save(self.state)

    async def keep_input(self) -> None:
        if self.site.can_pause:
            self.call.note_changed_input()
            await self._store_changed_input()

    async def _store_changed_input(self) -> None:
        call, state = self.call, self.state
        call.restore_input()
        if call.changes_its_input and not state.input_is_stored:
            await store_input(call, self.site, self.mode)
            state.input_is_stored = True

    @asynccontextmanager
    async def stage(self, *, replaying: bool) -> AsyncIterator[None]:
        if not self.saves:
            yield
            return
        if not replaying:
            self.site.end_if_draining()
        async with self.stages.running(replaying=replaying) as self._stage:
            self._replaying = replaying
            yield

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Make the stage's config the one that LangGraph and LangChain find."""
        task = self._stage or self.site
        if task.resuming and task.has_started_no_graph:
            self.call.graphs.replays_in(task.namespace)
        try:
            with ambient(task.config):
                yield
        except ParentCommand as jump:
            # Under a namespace that an earlier release named, a subgraph's parent is the stage.
            if self._stage is not None and jump.args[0].graph == task.namespace:
                jump.args = (replace(jump.args[0], graph=self.site.namespace),)
            raise

    async def why_stopped(self) -> str | None:
        return (self._stopped and self._stopped()) or await super().why_stopped()

    async def ask(self, question: Escalation) -> Answer | None:
        question = with_last_message(question, self.site, self.services.redactor)
        if self._stage is None:
            question = await self.with_undo(question, self.mode)
            return await ask_here(self.writer, question, self.kind.vet)
        # Or a kill could leave a question about a checkpoint that the thread does not have.
        await self.site.checkpoints_stored(self.mode)
        if self.run is not None:
            await self.run.note_failure(self.mode)
        return await Pause(
            self.writer,
            question,
            self._stage,
            self.step.policy,
            replaying=self._replaying,
            source=self.source,
            vet=self.kind.vet,
            with_undo=self.with_undo,
        ).answer(self.kind.editable)

    async def with_undo(self, question: Escalation, mode: Mode) -> Escalation:
        """Return the question with option U, if this host offers that."""
        return question

    async def leave_question(self, doubt: str) -> None:
        """Record it at once, since the thread may never be run from this checkpoint again."""
        services, mode, call = self.services, self.mode, self.call
        writer = IncidentWriter(services, mode, self.site, State(may_have_acted=True, doubt=doubt))
        cancelled = outcome_unknown("The run was cancelled while this call was in flight")
        options, arguments = self.kind.menu(None).options, self.kind.shown_call
        seed = f"{call.attempt_key}/cut off"
        writer.open(call.name, services.diagnose(cancelled), seed=seed, call=arguments)
        asking = partial(pose, writer, Reason.OUTCOME_UNKNOWN, options, "nothing", call=arguments)
        question = with_last_message(await mode.block(asking), self.site, services.redactor)
        if self.run is not None:
            await self.run.note_failure(mode)
        await mode.block(record, services, self.site, question, origin_of(self.site, self.source))
        await writer.announce(question)


def starts_afresh(task: Task) -> bool:
    """Return whether no answer, stop or earlier run bears on a call's first attempt."""
    if STOP_AT_ONCE in task.conf:
        return False
    run = task.run if task.checkpointer is not None else None
    return run is None or not (task.resuming or run.brings_an_answer or run.told_to_end_at)
