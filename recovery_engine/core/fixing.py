"""The `fix` stage: run the first of the step's fixes that takes this error on."""

from collections.abc import Hashable
from contextvars import ContextVar
from functools import partial
from typing import Any

from recovery_engine.core.call import Call
from recovery_engine.core.fix_runs import ANYONE, NOBODY, Caller, Fixed, was_no_use
from recovery_engine.core.frame import running
from recovery_engine.core.signals import control_flow
from recovery_engine.core.state import CLASSIFY
from recovery_engine.diagnosis import Diagnosis
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.vocabulary import Outcome

cause: ContextVar[Exception | None] = ContextVar("recovery_fixing", default=None)
"""The unredacted error that a fix is called for, if this process saw it."""

RUNS = "__recovery_runs__"
"""On a fix that wraps a callable: that callable, by which two such fixes are known as one."""


def untried(call: Call) -> list[str]:
    return [name for name in call.step.fixes if name not in call.state.fixes_tried]


async def apply(call: Call, error: Exception | None) -> None:
    """It leaves the next stage in the state."""
    state, writer, diagnosis = call.state, call.writer, Diagnosis.from_dict(call.state.diagnosis)
    state.stage = CLASSIFY
    task = call.site.thread_id or call.site.checkpoint_id or call.frame.lineage()[-1].key
    for name in await call.mode.block(call.best_first, Strategy.FIX, untried(call)):
        fix, company = call.step.fixes[name], state.fixes_shared.get(name, ANYONE)
        if company == NOBODY and call.last_fix and await was_no_use(call.mode, call.last_fix):
            continue
        fault = _identity(fix), diagnosis.code, diagnosis.subject
        caller = Caller(task, diagnosis.summary, call.frame.began, company)
        run = partial(_run, call, fix, diagnosis, error)
        fixed = await call.services.fix_runs.once(call.mode, fault, caller, run)
        if fixed.declined:
            continue
        call.last_fix = fixed
        state.tried = [*state.tried, Strategy.FIX.value]
        if fixed.next_company is None:
            state.fixes_tried = [*state.fixes_tried, name]
        else:
            state.fixes_shared = state.fixes_shared | {name: fixed.next_company}
        writer.start(Strategy.FIX, Outcome.WAITING, detail=name)
        if fixed.error is None:
            did = f"another call applied {name}" if fixed.shared else f"applied {name}"
            writer.tell("fix", f"{did}; running again", name=name)
            state.stage = Strategy.RETRY.value
        else:
            writer.tell("fix", f"{name} failed: {fixed.error}", name=name)
            writer.mark(Outcome.FAILED, error=fixed.error)
        return
    state.fixes_declined = True


def attempt_ended(call: Call, *, worked: bool) -> None:
    """Tell the calls that shared this one's fix."""
    if (fixed := call.last_fix) and not fixed.shared and not fixed.helped.done():
        fixed.helped.set_result(worked)


async def _run(call: Call, fix: Any, diagnosis: Diagnosis, error: Exception | None) -> Fixed:
    frame, token = running.set(call.frame), cause.set(error)
    try:
        return Fixed(declined=await call.mode.run(fix, diagnosis) is False)
    except Exception as raised:
        if (signal := control_flow(raised)) is not None:
            raise signal from None
        return Fixed(error=call.services.diagnose(raised).summary)
    finally:
        running.reset(frame)
        cause.reset(token)


def _identity(fix: Any) -> Hashable:
    fix = getattr(fix, RUNS, fix)
    return fix if isinstance(fix, Hashable) else id(fix)
