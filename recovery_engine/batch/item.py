"""Recover one item of a batch, or its undo. An item never asks; the batch asks for all."""

import time
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

from recovery_engine.batch.pool import Pool
from recovery_engine.core.gate import Gate
from recovery_engine.core.host import Host
from recovery_engine.core.kind import Guarded, Kind
from recovery_engine.core.parking import can_wait
from recovery_engine.core.recovery import Recovery
from recovery_engine.core.results import Approach, Failed, Returned
from recovery_engine.core.signals import NotRun
from recovery_engine.core.site import CallSite
from recovery_engine.core.step import Step
from recovery_engine.diagnosis import Category, Diagnosis
from recovery_engine.protocol.bulk_report import Unfinished
from recovery_engine.protocol.decision import Move, Reason
from recovery_engine.protocol.questions import Answer
from recovery_engine.protocol.vocabulary import Outcome, Result

_POLL = 0.005


@dataclass(frozen=True, slots=True, kw_only=True)
class Done:
    """An item's result. A checkpoint holds these fields: add with defaults, never rename."""

    value: Any
    ignored: bool = False
    """The value is `on_skip`, so there is nothing to undo."""
    alternative: str | None = None
    """What gave the value, if the step did not."""


@dataclass(slots=True)
class Round:
    """What the items of one pass over a batch share. Round 0 is the first; the rest are retries."""

    step: Step
    number: int
    ordered: bool
    """Whether items may pass an open circuit. In a retry they may, until one fails."""
    slept: float = 0
    polled: float = 0
    first_error: Exception | None = None

    @property
    def patience(self) -> float:
        """Return what is left of the batch's deadline for waits on a probe. Below 0 if spent."""
        deadline = self.step.policy.deadline
        return deadline - self.slept if self.polled <= deadline else -1

    async def wait_for_probe(self, pool: Pool, gate: Gate) -> bool:
        """Wait for the circuit's next probe, or return False if the deadline comes first."""
        wait = gate.dependency.circuit_wait() or 0
        if wait > self.patience:
            return False
        if wait:
            self.slept += wait
            await pool.sleep(wait)
        else:
            # Another call has the probe. That takes real time, whatever the engine's clock.
            self.polled += _POLL
            await pool.block(time.sleep, _POLL)
            await pool.sleep(0)
        return True


class PartHost(Host):
    """Hosts a part of a batch, which leaves any question to the batch. `label` names the part."""

    asks = False

    def __init__(self, kind: Kind, site: CallSite, label: str) -> None:
        super().__init__(kind, site)
        self._label = label

    def scope(self) -> AbstractContextManager[None]:
        return self.site.for_item(f"{self._label}.{self.call.number}")


class ItemUndoHost(PartHost):
    async def why_stopped(self) -> None:
        """Let no stop hold an undo back, since a stop is what ordered it."""


class ItemHost(PartHost):
    """Hosts an item, which waits for its turn at an open circuit."""

    mode: Pool

    def __init__(self, kind: Kind, site: CallSite, label: str, round: Round) -> None:
        super().__init__(kind, site, label)
        self.round = round
        self.last_made: Failed | None = None
        """The latest failure of a call that was, or may have been, made."""

    @property
    def probe_patience(self) -> float:
        return self.round.patience

    async def admit(self, gate: Gate, time_left: float) -> bool:
        async with self.mode.one_at_a_time():
            while True:
                try:
                    return await gate.admit(time_left)
                except NotRun as held:
                    waits = held.code == "CIRCUIT_OPEN" and not self.kind.untried
                    if not (waits and await self.round.wait_for_probe(self.mode, gate)):
                        raise

    async def attempt(self, approach: Approach, guarded: Guarded) -> Returned | Failed:
        outcome = await guarded(approach)
        if isinstance(outcome, Failed):
            if outcome.may_have_acted or not isinstance(outcome.error, NotRun):
                self.last_made = outcome
            if outcome.reached_dependency and outcome.diagnosis.category is Category.TRANSIENT:
                self.round.ordered = False
        return outcome


async def run_item(host: ItemHost, before: Unfinished | None) -> Done | Unfinished:
    """Run one item until it has a result or needs a person. `before` is its last round's end."""
    step, state, round, recovery = host.step, host.state, host.round, Recovery(host)
    if before is not None and before.recovery:
        state.restore(before.recovery)
        host.writer.mark(Outcome.ANSWERED, detail="retry")
        await recovery.carry_out(Answer("retry"))
        state.ordered = round.ordered
        ending = await recovery.finish()
    else:
        dependency = recovery.attempts.gate().dependency
        first = await recovery.attempts.first(ordered=round.ordered and not dependency.calm)
        if isinstance(first, Returned):
            return Done(value=first.unwrap())
        # An outage would otherwise fill the ledger with calls that were never made.
        if host.last_made is None and not (step.alternatives or step.ignore_errors):
            return _not_tried(host, first.diagnosis, dependency.circuit_wait())
        ending = await recovery.finish(first)
    if ending.result is not Result.ESCALATED:
        ignored = ending.result is Result.SKIPPED
        return Done(value=ending.unwrap(), ignored=ignored, alternative=state.alternative)
    move: Move = ending.value
    round.first_error = round.first_error or recovery.error
    # That a retry was held back says less than what the last call failed with.
    earlier = before if before is not None and before.tried and not host.last_made else None
    diagnosis = earlier.diagnosis if earlier else state.diagnosis
    last = host.last_made.diagnosis if host.last_made else Diagnosis.from_dict(diagnosis)
    waits = move.reason is not None and can_wait(last, move.reason, step.idempotent)
    return Unfinished(
        round=round.number,
        diagnosis=last.to_dict(),
        reason=str(move.reason),
        tried=bool(host.last_made or earlier),
        may_have_acted=earlier.may_have_acted if earlier else state.may_have_acted,
        not_before=None if move.wait is None else host.services.clock.now() + move.wait,
        can_wait=waits and not state.may_have_acted,
        recovery=dict(vars(state)),
    )


def _not_tried(host: ItemHost, diagnosis: Diagnosis, circuit_wait: float | None) -> Unfinished:
    reason, wait = Reason.NO_STRATEGY, None
    if diagnosis.code == "CIRCUIT_OPEN":
        reason, wait = Reason.CIRCUIT_OPEN, circuit_wait
    elif diagnosis.retry_after is not None:
        reason, wait = Reason.WAIT_TOO_LONG, diagnosis.retry_after
    return Unfinished(
        round=host.round.number,
        diagnosis=diagnosis.to_dict(),
        reason=reason.value,
        tried=False,
        can_wait=can_wait(diagnosis, reason, host.step.idempotent),
        not_before=None if wait is None else host.services.clock.now() + wait,
    )
