"""The `reconcile` stage: look up an unknown outcome before asking a person about it."""

from recovery_engine.core.attempt import Returned, within_timeout
from recovery_engine.core.call import Call
from recovery_engine.core.frame import running
from recovery_engine.core.signals import control_flow
from recovery_engine.core.state import CLASSIFY
from recovery_engine.diagnosis import Category
from recovery_engine.protocol.decision import Strategy, backoff
from recovery_engine.protocol.findings import SECOND_LOOK_AFTER, Applied, NotApplied
from recovery_engine.protocol.vocabulary import Outcome


def plan(call: Call, wait: float = 0) -> None:
    state = call.state
    state.stage, state.due = Strategy.RECONCILE.value, call.services.clock.now() + wait
    call.writer.start(Strategy.RECONCILE, Outcome.WAITING if wait else Outcome.RUNNING, wait=wait)
    when = f" again in {round(wait, 1):g} s" if wait else ""
    call.writer.tell("reconcile", f"looking up the outcome{when}", wait=wait)


async def look(call: Call) -> Returned | None:
    """Make one look. It gives the step's result, or leaves the next stage in the state."""
    state, looks = call.state, call.state.looks
    state.stage = CLASSIFY
    still_running = call.services.abandoned.holds(state.doubt)
    try:
        found = await _call_reconcile(call)
    except Exception as error:
        if (signal := control_flow(error)) is not None:
            raise signal from None
        _failed(call, error)
        return None
    if isinstance(found, Applied) and "applied" not in state.unsure_of:
        call.writer.mark(Outcome.RUNNING, detail="applied")
        call.settle_doubt("partial")
        return Returned(call.as_result(found.result))
    if not isinstance(found, NotApplied) or "not applied" in state.unsure_of:
        _cannot_tell(call, None)
    elif still_running and looks.get("agreed"):
        _cannot_tell(call, "the call is still running")
    else:
        _not_applied(call)
    return None


def _not_applied(call: Call) -> None:
    state = call.state
    call.writer.mark(Outcome.SUCCEEDED, detail="not applied")
    if not state.looks.get("agreed"):
        state.looks = state.looks | {"agreed": True}
        return plan(call, SECOND_LOOK_AFTER)
    call.settle_doubt("retry")
    state.may_have_acted, state.inner, state.doubt = False, None, None
    state.looks = {"had_no_effect": True}


async def _call_reconcile(call: Call) -> object:
    frame, state = call.frame, call.state
    frame.begin(state.attempt["number"], "/reconcile")
    frame.borrowed_key, token = state.doubt, running.set(frame)
    try:
        return await within_timeout(call, call.step.reconcile, state.changes)
    finally:
        frame.borrowed_key = None
        running.reset(token)


def _failed(call: Call, error: Exception) -> None:
    state, policy = call.state, call.step.policy
    diagnosis, failures = call.services.diagnose(error), state.looks.get("failures", 0)
    wait = max(backoff(failures, policy), diagnosis.retry_after or 0)
    transient = diagnosis.category is Category.TRANSIENT
    if not transient or failures >= policy.max_retries or wait > policy.deadline:
        return _cannot_tell(call, diagnosis.summary)
    call.writer.mark(Outcome.FAILED, error=diagnosis.summary)
    state.looks = state.looks | {"failures": failures + 1}
    return plan(call, wait)


def _cannot_tell(call: Call, why: str | None) -> None:
    text = f"The look-up could not tell whether the call took effect{f': {why}' if why else '.'}"
    call.writer.mark(Outcome.FAILED, error=text)
    call.state.looks = {"could_not_tell": text}
