"""Park a question that time may mend, so that a worker retries it and no person has to."""

from dataclasses import replace
from functools import partial
from typing import Any

from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.results import Failed
from recovery_engine.core.services import Services
from recovery_engine.core.signals import HELD_BACK
from recovery_engine.core.state import State
from recovery_engine.diagnosis import Category, Diagnosis, Effect
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.outage import PROBE_EVERY
from recovery_engine.protocol.policy import Policy
from recovery_engine.protocol.questions import Escalation

_TIME_MAY_MEND = (
    *(Reason.RETRIES_EXHAUSTED, Reason.STRATEGIES_EXHAUSTED, Reason.BUDGET_EXHAUSTED),
    *(Reason.CIRCUIT_OPEN, Reason.WAIT_TOO_LONG),
)
_AFTER_A_LONG_WAIT = 600


def can_wait(diagnosis: Diagnosis, reason: Reason, idempotent: bool | None) -> bool:
    """Return whether time may mend this, and the call is harmless however often it is repeated."""
    may_mend = diagnosis.category is Category.TRANSIENT and reason in _TIME_MAY_MEND
    return may_mend and _is_harmless(diagnosis, idempotent)


def note_failure(state: State, failed: Failed, idempotent: bool | None) -> None:
    """Note whether a wake, which runs the step and its alternatives again, may run this one."""
    name, inner = state.alternative or "", failed.inner
    harmless = inner.dependency is not None if inner else _is_harmless(failed.diagnosis, idempotent)
    state.not_to_wake = [other for other in state.not_to_wake if other != name]
    state.not_to_wake += [] if harmless else [name]
    state.held_back = [other for other in state.held_back if other != name]
    if failed.alternative and not inner and failed.diagnosis.code in HELD_BACK:
        state.held_back = [*state.held_back, failed.alternative]


def alternative_to_wake(state: State) -> str | None:
    """Return the alternative that a wake starts at, if the step itself must not be repeated."""
    return state.failed_alternative if "" in state.not_to_wake else None


def renew_alternatives(state: State) -> None:
    """Before another try, renew the alternatives that their circuits held back.

    A wake of the step renews all the harmless ones, since one may be back before the step is.
    """
    # An earlier release noted no parking, and so does not say which are harmless.
    if not (was_woken(state) and state.parking):
        tried = [name for name in state.alternatives_tried if name not in state.held_back]
        state.alternatives_tried = tried
    elif alternative_to_wake(state) is None:
        state.alternatives_tried = [n for n in state.alternatives_tried if n in state.not_to_wake]


def was_woken(state: State) -> bool:
    """Return whether the latest answer was a worker's retry of a parked question."""
    return state.answered_by[-1:] == ["wake"]


def park(
    writer: IncidentWriter, question: Escalation, policy: Policy, earlier: Escalation | None
) -> Escalation:
    """Return the question, parked if the policy allows. A failed wake keeps `earlier`'s id."""
    state, now = writer.state, writer.services.clock.now()
    wakes = 0
    if earlier is not None:
        question = replace(question, id=earlier.id, asked_at=earlier.asked_at)
        wakes = state.parking.get("wakes", 0) + _counts(writer.services, state, question)
    wake_at = question.not_before.timestamp() if question.not_before else now
    until = question.asked_at.timestamp() + policy.park_for
    if earlier is not None:
        until = state.parking.get("until", until)
    elif policy.park_for and wake_at > until - PROBE_EVERY:
        until = wake_at + _AFTER_A_LONG_WAIT  # As for a quota that returns in a day.
    if earlier is not None:
        wake_at = max(wake_at, now + PROBE_EVERY)
    state.parking = {"wakes": wakes, "failed_at": now, "wake_at": wake_at, "until": until}
    return replace(question, parked=wakes < policy.max_wakes and now < until)


def unpark(services: Services, interrupts: list[dict[str, Any]]) -> None:
    """Leave the parked questions among these interrupts' values to a person. It blocks."""
    for value in interrupts:
        if value.get("parked") and "incident_id" in value:
            value.update(parked=False, unsafe=True)
            services.store.questions.reopen(Escalation.from_dict(value), unpark=True)


def report_parked(services: Services, question: Escalation, state: State, *, woken: bool) -> None:
    """Tell the other workers that a call is parked, which paces their wakes. It blocks."""
    store, name, reached = services.store, str(question.dependency), question.code not in HELD_BACK
    not_before = question.not_before.timestamp() if question.not_before else None
    if not_before is not None and state.longest_hold is not None:
        not_before = min(not_before, services.clock.now() + state.longest_hold)
    services.live_calls.failed(name)
    store.softly(lambda: store.parking.parked(name, not_before, woken=woken, reached=reached))


def report_served(services: Services, state: State, own: str) -> None:
    """Release the threads that are parked on the dependency that served this call. It blocks."""
    names = {own}
    if was_woken(state) and state.question:
        # An earlier release named no dependency, so its questions are parked under their step.
        named = state.question.get("dependency")
        names = {named} if named else {own, state.question["step"]}
    for name in names:
        services.store.softly(partial(services.store.parking.served, name))


def _is_harmless(diagnosis: Diagnosis, idempotent: bool | None) -> bool:
    return bool(idempotent) or diagnosis.effect is Effect.NONE or diagnosis.only_reads


def _counts(services: Services, state: State, question: Escalation) -> bool:
    """Return whether a failed wake counts: only if the dependency has served others meanwhile."""
    store, dependency = services.store, str(question.dependency)
    outage = store.softly(lambda: store.parking.outage(dependency))
    served = outage is not None and outage.served_at > state.parking.get("failed_at", 0)
    return served and question.code not in HELD_BACK
