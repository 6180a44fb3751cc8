"""One item of a batch: a call and a recovery like any other, which wait and do not ask."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from recovery_engine.core.attempt import Approach, Failed, Returned
from recovery_engine.core.call import Call
from recovery_engine.core.driver import drive
from recovery_engine.core.frame import Frame
from recovery_engine.core.parking import can_wait
from recovery_engine.core.recovery import Recovery
from recovery_engine.core.signals import NotRun
from recovery_engine.core.state import State
from recovery_engine.diagnosis import Category, Diagnosis
from recovery_engine.kinds.batch.pool import Pool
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


@dataclass(frozen=True, slots=True, kw_only=True)
class Unfinished:
    """Why an item has no result. A checkpoint holds these fields too."""

    round: int
    diagnosis: dict[str, Any]
    reason: str
    tried: bool
    may_have_acted: bool = False
    not_before: float | None = None
    can_wait: bool = False
    """Time may mend it, and a repeat does no harm."""
    recovery: dict[str, Any] | None = None
    """The state from which a retry carries on its incident."""


@dataclass(slots=True)
class Round:
    """What the items of one pass over a batch share. Pass 0 is the first; the rest are retries."""

    batch: Call
    number: int
    ordered: bool
    """Whether a retry still passes the circuit. It does until it finds the dependency down."""
    slept: float = 0
    polled: float = 0
    first_error: Exception | None = None

    @property
    def patience(self) -> float:
        """What is left of the batch's deadline for waits on a probe. Below 0 once it is spent."""
        deadline = self.batch.step.policy.deadline
        return deadline - self.slept if self.polled <= deadline else -1

    async def wait_for_probe(self, pool: Pool) -> bool:
        """False if it is no use. One item at a time calls it, so each wait is slept once."""
        wait = self.batch.step.dependency.circuit_wait() or 0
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


class ItemFrame(Frame):
    """Named by its place in the list, since items start in no fixed order."""

    asks_for_inner = True

    def __init__(self, batch: Frame, index: int, round: int) -> None:
        super().__init__(batch.name, batch)
        self._identity = f"{batch.key}/item#{index}"
        self.label = f"{index}.{round}"
        self._slot = f"{batch.attempt_key}/item#{self.label}"


class ItemCall(Call):
    mode: Pool
    frame: ItemFrame
    asks = False

    def __init__(
        self, round: Round, pool: Pool, index: int, item: Any, before: Unfinished | None
    ) -> None:
        batch, frame = round.batch, ItemFrame(round.batch.frame, index, round.number)
        state = State(**before.recovery) if before and before.recovery else None
        super().__init__(batch.step, frame, pool, (item,), {}, site=batch.site, state=state)
        self.round = round
        self.before = before
        """How the item's last round ended."""
        self.last_made: Failed | None = None
        """The latest failure of a call that was, or may have been, made."""

    async def invoke(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        if not callable(fn):
            fn = fn.ainvoke if self.mode.is_async else fn.invoke
        with self.site.apart(f"{self.frame.label}.{self.frame.number}"):
            return await self.mode.run(fn, *self.args)

    async def first(self) -> Returned | Failed:
        if self.round.ordered and not self.step.dependency.calm:
            return await self.attempt(0, Approach(ordered=True), self.step.policy.deadline)
        return await super().first()

    @property
    def probe_patience(self) -> float:
        return self.round.patience

    async def admit(self, time_left: float) -> bool:
        async with self.mode.one_at_a_time():
            while True:
                try:
                    return await super().admit(time_left)
                except NotRun as held:
                    waits = held.code == "CIRCUIT_OPEN" and not self.step.alternatives
                    if not (waits and await self.round.wait_for_probe(self.mode)):
                        raise

    def failed(self, error: Exception, *, own: bool = True, testing: bool = False) -> Failed:
        failed = super().failed(error, own=own, testing=testing)
        if failed.may_have_acted or not isinstance(error, NotRun):
            self.last_made = failed
        if failed.reached_dependency and failed.diagnosis.category is Category.TRANSIENT:
            self.round.ordered = False
        return failed


async def run_item(call: ItemCall) -> Done | Unfinished:
    """See one item through."""
    state, before = call.state, call.before
    if state.incident:
        recovery = Recovery(call)
        call.writer.mark(Outcome.ANSWERED, detail="retry")
        recovery.carry_out(Answer("retry"))
        state.ordered = call.round.ordered
    else:
        first = await call.first()
        if not isinstance(first, Failed):
            return Done(value=first.unwrap())
        # An outage would otherwise fill the ledger with calls that were never made.
        if call.last_made is None and not (call.step.alternatives or call.step.ignore_errors):
            return _not_tried(call, first.diagnosis)
        recovery = Recovery(call)
        await recovery.take_failure(first)
    await drive(recovery)
    if state.incident["result"] != Result.ESCALATED:
        ignored = state.incident["result"] == Result.SKIPPED
        return Done(value=recovery.outcome(), ignored=ignored, alternative=state.alternative)
    move: Move = recovery.outcome()
    call.round.first_error = call.round.first_error or recovery.error
    # That a retry was held back says less than what the last call failed with.
    earlier = before if before is not None and before.tried and not call.last_made else None
    diagnosis = earlier.diagnosis if earlier else state.diagnosis
    last = call.last_made.diagnosis if call.last_made else Diagnosis.from_dict(diagnosis)
    waits = move.reason is not None and can_wait(last, move.reason, call.step.idempotent)
    return Unfinished(
        round=call.round.number,
        diagnosis=last.to_dict(),
        reason=str(move.reason),
        tried=bool(call.last_made or earlier),
        may_have_acted=earlier.may_have_acted if earlier else state.may_have_acted,
        not_before=None if move.wait is None else call.services.clock.now() + move.wait,
        can_wait=waits and not state.may_have_acted,
        recovery=dict(vars(state)),
    )


def _not_tried(call: ItemCall, diagnosis: Diagnosis) -> Unfinished:
    reason, wait = Reason.NO_STRATEGY, None
    if diagnosis.code == "CIRCUIT_OPEN":
        reason, wait = Reason.CIRCUIT_OPEN, call.step.dependency.circuit_wait()
    elif diagnosis.retry_after is not None:
        reason, wait = Reason.WAIT_TOO_LONG, diagnosis.retry_after
    return Unfinished(
        round=call.round.number,
        diagnosis=diagnosis.to_dict(),
        reason=reason.value,
        tried=False,
        can_wait=can_wait(diagnosis, reason, call.step.idempotent),
        not_before=None if wait is None else call.services.clock.now() + wait,
    )
