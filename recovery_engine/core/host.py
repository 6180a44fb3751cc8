"""What a recovery needs from the place where it runs: to load, to save and to ask."""

import math
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext
from functools import cached_property

from recovery_engine.core.asking import ask_here
from recovery_engine.core.gate import Gate
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.kind import Guarded, Kind
from recovery_engine.core.losses import Losses
from recovery_engine.core.results import Approach, Failed, Returned
from recovery_engine.core.run import LiveRun
from recovery_engine.core.site import CallSite
from recovery_engine.protocol.questions import Answer, Escalation
from recovery_engine.protocol.reports import Undone


class Host:
    """Hosts one call in memory. It saves nothing, and asks through `Engine(ask=)`.

    `graph/host.py` has the host that saves in a checkpointer and pauses.
    """

    asks = True
    """If False, the recovery ends where it would ask, and its value is the move it gave up on."""

    def __init__(self, kind: Kind, site: CallSite | None = None) -> None:
        self.kind, self.step, self.call = kind, kind.step, kind.call
        self.mode, self.state, self.services = kind.mode, kind.state, kind.step.services
        self.site: CallSite = site or kind.call.site or self.services.locate()

    @cached_property
    def writer(self) -> IncidentWriter:
        return IncidentWriter(self.services, self.mode, self.site, self.state)

    @cached_property
    def losses(self) -> Losses:
        return Losses(self.call, self.state, self.services.clock)

    @cached_property
    def run(self) -> LiveRun | None:
        run: LiveRun | None = self.services.run_at(self.site)
        return run

    @property
    def run_may_wait(self) -> float:
        """Return how long `Policy.run_deadline` lets this call wait from now."""
        return self.run.may_wait(self.step.policy.run_deadline) if self.run else math.inf

    def note_wait(self, seconds: float) -> None:
        if self.run is not None:
            self.run.note_wait(seconds)

    @property
    def incident_seed(self) -> str | None:
        """Return a text from which a replay of the call gets the same incident id."""
        return self.call.site.key if self.call.site else None

    @cached_property
    def saves(self) -> bool:
        """Return whether a later run can carry this recovery on."""
        return False

    async def load(self, *, attempted: bool) -> bool:
        """Restore the state that an earlier run saved, and return whether there was one.

        `attempted` says that the healthy path has made the first attempt already.
        """
        return False

    async def save(self) -> None:
        """Save the state, so that a later run starts at its stage."""

    def stage(self, *, replaying: bool) -> AbstractAsyncContextManager[None]:
        """Surround one stage. `replaying` says that an earlier run may have started it."""
        return nullcontext()

    def scope(self) -> AbstractContextManager[None]:
        """Surround the user's code: the step, an alternative, a fix or `reconcile`."""
        return nullcontext()

    async def attempt(self, approach: Approach, guarded: Guarded) -> Returned | Failed:
        """Make an attempt. A host overrides this to learn how attempts end."""
        return await guarded(approach)

    async def admit(self, gate: Gate, time_left: float) -> bool:
        """Raise NotRun if the dependency cannot be called. Return whether this is its probe."""
        return await gate.admit(time_left)

    @property
    def probe_patience(self) -> float | None:
        """Return how long the call may wait for an open circuit's probe, or None for not at all."""
        return None

    async def keep_input(self) -> None:
        """See that the call starts from the same input after a pause of a graph inside it."""

    @property
    def is_retried_outside(self) -> bool:
        """Return whether another layer is making this call again, after its retries were spent."""
        return (
            self.call.site is not None and self.call.site.is_a_retry and not self.state.answered_by
        )

    async def why_stopped(self) -> str | None:
        """Return the reason, if a stop that was given elsewhere in the run forbids an attempt."""
        if self.site.thread_id is None:
            return None
        return await self.mode.block(self.services.stop_for, self.site)

    async def ask(self, question: Escalation) -> Answer | None:
        """Return the answer, or None if there is nobody to give one."""
        return await ask_here(self.writer, question, self.kind.vet)

    async def leave_question(self, doubt: str) -> None:
        """Record a question about a call that a cancelled run cut off. Only if the host saves."""

    async def undo(self) -> Undone:
        """Take back the calls that the run has finished."""
        return Undone()
