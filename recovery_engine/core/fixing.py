"""The `fix` stage: run the first of the step's fixes that takes this error on."""

from collections.abc import Hashable
from contextvars import ContextVar
from functools import partial
from typing import Any

from recovery_engine.core.call import running
from recovery_engine.core.effects import unwatched
from recovery_engine.core.fix_runs import ANYONE, NOBODY, Caller, Fixed, was_no_use
from recovery_engine.core.host import Host
from recovery_engine.core.signals import control_flow
from recovery_engine.core.state import CLASSIFY
from recovery_engine.diagnosis import Diagnosis
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.vocabulary import Outcome

cause: ContextVar[Exception | None] = ContextVar("recovery_fixing", default=None)
"""The unredacted error that a fix is called for, if this process saw it."""

RUNS = "__recovery_runs__"
"""An attribute for a fix that wraps a callable. Fixes with the same value here count as one."""


def untried_fixes(host: Host) -> list[str]:
    return [name for name in host.step.fixes if name not in host.state.fixes_tried]


class Fixes:
    """Applies the fixes of one call."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._last: Fixed | None = None

    async def apply(self, error: Exception | None) -> None:
        """Run one fix, and leave the next stage in the state."""
        host = self._host
        state, writer, mode, site = host.state, host.writer, host.mode, host.site
        state.stage, diagnosis = CLASSIFY, Diagnosis.from_dict(state.diagnosis)
        task = site.thread_id or site.checkpoint_id or host.call.lineage()[-1].key
        for name in await mode.block(writer.best_first, Strategy.FIX, untried_fixes(host)):
            fix, shared_with = host.step.fixes[name], state.fixes_shared.get(name, ANYONE)
            if shared_with == NOBODY and self._last and await was_no_use(mode, self._last):
                continue
            fault = _identity(fix), diagnosis.code, diagnosis.subject
            caller = Caller(task, diagnosis.summary, host.call.began, shared_with)
            run = partial(self._run, fix, diagnosis, error)
            fixed = await host.services.fix_runs.once(mode, fault, caller, run)
            if not fixed.declined:
                return self._record(name, fixed)
        state.fixes_declined = True

    def attempt_ended(self, *, worked: bool) -> None:
        """Tell the calls that shared this one's fix whether it helped."""
        if (fixed := self._last) and not fixed.shared and not fixed.helped.done():
            fixed.helped.set_result(worked)

    async def _run(self, fix: Any, diagnosis: Diagnosis, error: Exception | None) -> Fixed:
        host = self._host
        call_token, cause_token = running.set(host.call), cause.set(error)
        try:
            with host.scope(), unwatched():  # Logging in again is no effect of the call's.
                return Fixed(declined=await host.mode.run(fix, diagnosis) is False)
        except Exception as raised:
            if (signal := control_flow(raised)) is not None:
                raise signal from None
            return Fixed(error=host.services.summary(raised))
        finally:
            running.reset(call_token)
            cause.reset(cause_token)

    def _record(self, name: str, fixed: Fixed) -> None:
        state, writer, self._last = self._host.state, self._host.writer, fixed
        state.tried = [*state.tried, Strategy.FIX.value]
        if fixed.share_next is None:
            state.fixes_tried = [*state.fixes_tried, name]
        else:
            state.fixes_shared = state.fixes_shared | {name: fixed.share_next}
        writer.start(Strategy.FIX, Outcome.WAITING, detail=name)
        if fixed.error is None:
            did = f"another call applied {name}" if fixed.shared else f"applied {name}"
            writer.tell("fix", f"{did}; running again", name=name)
            state.stage = Strategy.RETRY.value
        else:
            writer.tell("fix", f"{name} failed: {fixed.error}", name=name)
            writer.mark(Outcome.FAILED, error=fixed.error)


def _identity(fix: Any) -> Hashable:
    fix = getattr(fix, RUNS, fix)
    return fix if isinstance(fix, Hashable) else id(fix)
