"""The `reconcile` stage: look up an unknown outcome before asking a person about it."""

from recovery_engine.core.call import running
from recovery_engine.core.host import Host
from recovery_engine.core.results import Returned
from recovery_engine.core.signals import control_flow
from recovery_engine.core.state import CLASSIFY
from recovery_engine.core.timeout import within_timeout
from recovery_engine.diagnosis import Category
from recovery_engine.protocol.decision import Strategy, backoff
from recovery_engine.protocol.findings import SECOND_LOOK_AFTER, Applied, NotApplied
from recovery_engine.protocol.questions import Answer
from recovery_engine.protocol.vocabulary import Outcome


def plan(host: Host, wait: float = 0) -> None:
    """Make a look the next stage."""
    state = host.state
    state.stage, state.due = Strategy.RECONCILE.value, host.services.clock.now() + wait
    host.writer.start(Strategy.RECONCILE, Outcome.WAITING if wait else Outcome.RUNNING, wait=wait)
    when = f" again in {round(wait, 1):g} s" if wait else ""
    host.writer.tell("reconcile", f"looking up the outcome{when}", wait=wait)


async def look(host: Host) -> Returned | None:
    """Make one look. Return the step's result, or leave the next stage in the state."""
    state, looks = host.state, host.state.looks
    state.stage = CLASSIFY
    still_running = host.services.abandoned.holds(state.doubt)
    try:
        found = await _call_reconcile(host)
    except Exception as error:
        if (signal := control_flow(error)) is not None:
            raise signal from None
        _failed(host, error)
        return None
    if isinstance(found, Applied) and "applied" not in state.unsure_of:
        host.writer.mark(Outcome.RUNNING, detail="applied")
        host.writer.settle_doubt(host.call, "partial")
        return Returned(await host.kind.result(Answer("partial", found.result)))
    if not isinstance(found, NotApplied) or "not applied" in state.unsure_of:
        _cannot_tell(host, None)
    elif still_running and looks.get("agreed"):
        _cannot_tell(host, "the call is still running")
    else:
        _not_applied(host)
    return None


def _not_applied(host: Host) -> None:
    state = host.state
    host.writer.mark(Outcome.SUCCEEDED, detail="not applied")
    if not state.looks.get("agreed"):
        state.looks = state.looks | {"agreed": True}
        return plan(host, SECOND_LOOK_AFTER)
    host.writer.settle_doubt(host.call, "retry")
    state.may_have_acted, state.inner, state.doubt, state.effects = False, None, None, []
    state.looks = {"had_no_effect": True}


async def _call_reconcile(host: Host) -> object:
    call, state = host.call, host.state
    call.begin(state.attempt["number"], "/reconcile")
    call.borrowed_key, token = state.doubt, running.set(call)
    try:
        with host.scope():
            return await within_timeout(host.kind, host.step.reconcile, state.changes)
    finally:
        call.borrowed_key, call.is_over = None, True
        running.reset(token)


def _failed(host: Host, error: Exception) -> None:
    state, policy = host.state, host.step.policy
    diagnosis, failures = host.services.diagnose(error), state.looks.get("failures", 0)
    wait = max(backoff(failures, policy), diagnosis.retry_after or 0)
    transient = diagnosis.category is Category.TRANSIENT
    if not transient or failures >= policy.max_retries or wait > policy.deadline:
        return _cannot_tell(host, diagnosis.summary)
    host.writer.mark(Outcome.FAILED, error=diagnosis.summary)
    state.looks = state.looks | {"failures": failures + 1}
    return plan(host, wait)


def _cannot_tell(host: Host, why: str | None) -> None:
    text = f"The look-up could not tell whether the call took effect{f': {why}' if why else '.'}"
    host.writer.mark(Outcome.FAILED, error=text)
    host.state.looks = {"could_not_tell": text}
