"""A call's dealings with its dependency: whether it may go ahead, and news of the circuit."""

from dataclasses import dataclass

from recovery_engine.core.dependency import Change
from recovery_engine.core.frame import CallSite
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import event
from recovery_engine.core.signals import not_run
from recovery_engine.core.step import Step


@dataclass(frozen=True, slots=True)
class Gate:
    step: Step
    step_name: str
    mode: Mode
    site: CallSite

    @property
    def name(self) -> str:
        return self.step.dependency.name or self.step_name

    async def admit(self, time_left: float) -> bool:
        """Keep a stated wait and the circuit, or raise NotRun. True if this call is the probe."""
        dependency, name = self.step.dependency, self.name
        await self.keep_stated_wait(time_left)
        if dependency.take_probe():
            return True
        if dependency.circuit_wait() is not None:
            raise not_run(f"the circuit for '{name}' is open", "CIRCUIT_OPEN")
        return False

    async def keep_stated_wait(self, time_left: float) -> None:
        while (wait := self.step.dependency.stated_wait()) > 0.001:
            if wait > time_left:
                why = f"'{self.name}' asked for a wait that is not over"
                raise not_run(why, "STATED_WAIT", wait)
            await self.mode.sleep(wait)
            time_left -= wait

    def learn_of_open_circuit(self, *, first_failure: bool) -> None:
        """Look in the ledger for a circuit that another worker has opened."""
        services, dependency = self.step.services, self.step.dependency
        store, now = services.store, services.steady()
        # Under a burst of blips, first failures share one look each second.
        if self.name == "<lambda>" or (first_failure and now < dependency.looked_at + 1):
            return
        dependency.looked_at = now
        if until := store.softly(lambda: store.health.opened_elsewhere(self.name, services.id)):
            dependency.adopt_open(until)

    async def record_transitions(self) -> None:
        services, dependency, name = self.step.services, self.step.dependency, self.name

        def record(change: Change) -> None:
            health = services.store.health
            health.add_transition(name, change.state, change.probe_at, services.id, self.step_name)

        if not dependency.has_changes:
            return
        for change in await self.mode.block(dependency.hand_over_changes, record):
            message = f"the circuit for '{name}' is {change.state.replace('_', ' ')}"
            told = event("circuit", self.step_name, message, dependency=name)
            await services.emit(self.mode, self.site, told | {"state": change.state.value})
