"""A call's dealings with a dependency: whether it may go ahead, and news of the circuit."""

from recovery_engine.core.dependency import Change
from recovery_engine.core.kind import Kind
from recovery_engine.core.modes import wait_until
from recovery_engine.core.services import event
from recovery_engine.core.signals import not_run
from recovery_engine.core.site import CallSite
from recovery_engine.diagnosis import Diagnosis

_LONGEST_BURST = 10
"""Seconds of real time."""


class Gate:
    """The way to the dependency of a call's step, or of one of its alternatives."""

    def __init__(self, kind: Kind, site: CallSite, alternative: str | None) -> None:
        self._services, self._mode, self._site = kind.step.services, kind.mode, site
        self._step_name = step_name = kind.call.name
        self._around = [c for c in kind.call.lineage()[1:] if c.dependency is kind.call.dependency]
        step, own = kind.step, kind.call.dependency or kind.step.dependency
        if alternative is None:
            self.dependency, self._counts = own, kind.call.counts
        else:
            self.dependency = step.dependency_of(alternative)
            if own is not step.dependency:
                name = f"{own.name}/{alternative}"
                self.dependency = self._services.dependency(name, step.policy, own=True)
            self._counts = self.dependency.successes, self.dependency.failures
        own_name = step_name if alternative is None else f"{step_name}/{alternative}"
        self.name = self.dependency.name or own_name
        self._has_failed = False

    @property
    def serves_most(self) -> bool:
        """Return whether most calls have succeeded since this one began."""
        return self.dependency.serves_most_since(self._counts)

    def failed_transiently(self, fault: Diagnosis, *, testing: bool) -> None:
        self.dependency.failures += not self._has_failed
        self._has_failed = True
        self.dependency.failed_transiently(fault, testing=testing)

    def budget_empty(self) -> bool:
        """Return whether a retry would add load to a dependency that fails most calls."""
        return not self.serves_most and self.dependency.budget_empty()

    async def await_calls_in_flight(self) -> None:
        """Faults often come back faster than results, so let a burst end before it is judged."""
        dependency = self.dependency

        def is_clear() -> bool:
            # A guard around this call may be counted too, and cannot end first.
            return dependency.in_flight <= len(self._around) or not self.budget_empty()

        await wait_until(self._mode, is_clear, _LONGEST_BURST)

    async def admit(self, time_left: float) -> bool:
        """Obey a stated wait and the circuit, or raise NotRun. Return whether this is the probe."""
        await self.keep_stated_wait(time_left)
        if self.dependency.take_probe():
            return True
        if self.dependency.circuit_wait() is not None:
            raise not_run(f"the circuit for '{self.name}' is open", "CIRCUIT_OPEN")
        return False

    async def keep_stated_wait(self, time_left: float) -> None:
        while (wait := self.dependency.stated_wait()) > 0.001:
            if wait > time_left:
                why = f"'{self.name}' asked for a wait that is not over"
                raise not_run(why, "STATED_WAIT", wait)
            await self._mode.sleep(wait)
            time_left -= wait

    def learn_of_open_circuit(self, *, first_failure: bool) -> None:
        """Look in the ledger for a circuit that another worker has opened. It blocks."""
        services, dependency = self._services, self.dependency
        store, now = services.store, services.steady()
        # Under a burst of blips, first failures share one look each second.
        if self.name.startswith("<lambda>") or (first_failure and now < dependency.looked_at + 1):
            return
        dependency.looked_at = now
        if until := store.softly(lambda: store.health.opened_elsewhere(self.name, services.id)):
            dependency.adopt_open(until)

    async def record_transitions(self) -> None:
        """Write the circuit's new transitions to the ledger, and send an event for each."""
        services, name, step = self._services, self.name, self._step_name

        def record(change: Change) -> None:
            health = services.store.health
            health.add_transition(name, change.state, change.probe_at, services.id, step)

        if not self.dependency.has_changes:
            return
        for change in await self._mode.block(self.dependency.hand_over_changes, record):
            message = f"the circuit for '{name}' is {change.state.replace('_', ' ')}"
            told = event("circuit", step, message, dependency=name, state=change.state.value)
            await services.emit(self._mode, self._site, told)
