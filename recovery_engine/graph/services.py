"""Extend an engine's shared services with what only graphs need. It does not load LangGraph."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast
from weakref import WeakValueDictionary

from recovery_engine.core.modes import Mode
from recovery_engine.core.run import LiveRun
from recovery_engine.core.services import Services
from recovery_engine.core.signals import RunEnds
from recovery_engine.core.site import CallSite
from recovery_engine.graph.moved_on import MovedOn
from recovery_engine.graph.stops import is_undone_elsewhere, stop_beside
from recovery_engine.protocol.reports import stop_text
from recovery_engine.resources import UnsupportedVersion

if TYPE_CHECKING:
    from recovery_engine.graph.internals import RootLoop, Task

_NOWHERE = CallSite()


@dataclass(eq=False, kw_only=True)
class GraphServices(Services):
    guard_of: Callable[[Any], Any]
    """Returns the guard of a node's Runnable. Only a higher layer can tell what that is."""
    moved_on: MovedOn = field(init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.moved_on = MovedOn(self)
        self._unsupported = False
        self.has_undo = False
        """True once any step has an undo. Until then, calls skip the work that undoing needs."""
        self._undo_guards: WeakValueDictionary[int, Any] = WeakValueDictionary()
        self._run_of: Callable[[Services, RootLoop], LiveRun | None] | None = None
        self.locate()  # If LangGraph is loaded, this follows its runs from now on.

    def follow_runs(self) -> None:
        """Hear of every run of a graph that starts from now on."""
        from recovery_engine.graph.runs import follow_runs, run_of

        follow_runs(self.guard_of)
        self._run_of = run_of

    def run_at(self, site: CallSite) -> LiveRun | None:
        if site.scope is None or self._run_of is None:
            return None
        return self._run_of(self, cast("Task", site).run)

    def must_look_first(self, task: "Task") -> bool:
        """Return whether the ledger has a say before a call's first attempt. It does no I/O."""
        run = self.run_at(task)
        return run is not None and bool(run.needs_joining or run.writes.left or run.doubts.by_step)

    def offers_undo(self, guard: Any) -> None:
        self.has_undo, self._undo_guards[id(guard)] = True, guard

    def undo_guards(self) -> list[Any]:
        return [guard for ref in self._undo_guards.valuerefs() if (guard := ref()) is not None]

    def locate(self) -> CallSite:
        if "langgraph.pregel" not in sys.modules or self._unsupported:
            return _NOWHERE
        try:
            from recovery_engine.graph.internals import Task
        except UnsupportedVersion as error:
            self._unsupported = True
            self.warn_once(f"{error} Inside a graph they act as they do outside one.")
            return _NOWHERE
        if self._run_of is None:
            self.follow_runs()
        return Task.current() or _NOWHERE

    def stop_for(self, site: CallSite) -> str | None:
        task = cast("Task", site)
        stop = None if site.thread_id is None or not task.run.is_saved else stop_beside(self, task)
        if stop and is_undone_elsewhere(self, task):
            task.stand_by()
        return stop and stop_text(stop[0].question.step, stop[1])

    async def before_unsafe_call(self, mode: Mode, site: CallSite, step: str) -> None:
        from recovery_engine.graph.exclusive import take_thread

        task = cast("Task", site)
        try:
            stored = await task.checkpoints_stored(mode)
        except Exception as error:
            raise RunEnds(f"Step '{step}' did not run: its checkpoint was not stored") from error
        if not stored:
            self.warn_once(
                f"Step '{step}' is not idempotent, but this run could lose its last checkpoint "
                'in a crash and repeat the step. Run the graph with durability="sync".'
            )
        if task.can_pause and task.run.brings_an_answer:
            await take_thread(self, mode, task)
