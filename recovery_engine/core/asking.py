"""Put a question together, and get its answer where nothing can pause."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from typing import Any

from recovery_engine.core.call import running
from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.kind import Kind
from recovery_engine.core.parking import alternative_to_wake, can_wait, park, was_woken
from recovery_engine.core.services import Services, call_hook
from recovery_engine.core.state import State
from recovery_engine.diagnosis import Diagnosis
from recovery_engine.ledger.questions import Plan
from recovery_engine.protocol.answers import read_answer
from recovery_engine.protocol.decision import Move, Reason, Strategy
from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.policy import Policy
from recovery_engine.protocol.questions import (
    MAY_REPEAT,
    SKIPS,
    Answer,
    Escalation,
    Option,
    Status,
    moment,
    short_id,
)
from recovery_engine.protocol.reports import escalation_report, safe_hint, tried_text
from recovery_engine.protocol.vocabulary import Outcome

Vet = Callable[[Answer], None]
"""Raises InvalidAnswer for a value that does not fit the call."""

_DEFAULT_ANSWERS = {
    "skip": SKIPS,
    "stop": ("stop", "cancel"),
    "retry": ("retry",),
    "undo": ("undo", "stop", "cancel"),
}
_TIMES_TO_ASK = 3
_MAX_METADATA = 200


def pose(
    writer: IncidentWriter,
    reason: Reason,
    options: tuple[Option, ...],
    tried: str,
    *,
    unsafe: bool = False,
    parking: tuple[str, Policy] | None = None,
    **particulars: Any,
) -> Escalation:
    """Start an escalation about the latest failure, and build its question. It reads the ledger.

    `parking` names the dependency, and the policy, if time may mend the failure.
    `particulars` sets any other fields of the question.
    """
    state, store = writer.state, writer.services.store
    diagnosis, step = Diagnosis.from_dict(state.diagnosis), state.incident["step"]
    earlier = Escalation.from_dict(state.question) if state.question and was_woken(state) else None
    writer.start(Strategy.ESCALATE, Outcome.ASKED, detail=str(reason))
    question = Escalation(
        id=short_id(f"{state.incident['id']}/{state.attempt['number']}"),
        incident_id=state.incident["id"],
        step=step,
        thread_id=writer.site.thread_id,
        metadata=_metadata(writer),
        error=diagnosis.summary,
        category=diagnosis.category,
        code=diagnosis.code,
        fingerprint=diagnosis.fingerprint,
        hint=safe_hint(diagnosis.category, diagnosis.hint, state.may_have_acted),
        reason=reason,
        tried=tried,
        options=options,
        may_have_acted=state.may_have_acted,
        effects=tuple(state.effects),
        unsafe=unsafe or state.may_have_acted,
        idempotency_key=state.doubt,
        last_time=store.softly(lambda: store.memory.last_time(step, diagnosis.fingerprint)),
        asked_at=moment(writer.services.clock.now()),
    )
    question = replace(question, **particulars)
    if parking is not None:
        question = park(writer, replace(question, dependency=parking[0]), parking[1], earlier)
        if question.parked and earlier is None:
            _note_page_time(writer.services, question, parking[1])
    question = replace(question, report=question.report or escalation_report(question))
    state.question = question.to_dict()
    return question


def _metadata(writer: IncidentWriter) -> dict[str, str]:
    """Return the run's metadata. A resumed run has lost it, so the last question fills the gaps."""
    services, site = writer.services, writer.site
    keys, store = services.metadata_keys, services.store
    given = {key: site.metadata[key] for key in keys if site.metadata.get(key) is not None}
    found = {
        key: " ".join(str(value).split())[:_MAX_METADATA]
        for key, value in services.redactor.data(given).items()
    }
    if len(given) < len(keys) and (thread_id := site.thread_id) is not None:
        last = store.softly(lambda: store.questions.latest(thread_id))
        found = (last.metadata if last else {}) | found
    return {key: found[key] for key in keys if key in found}


def _note_page_time(services: Services, question: Escalation, policy: Policy) -> None:
    """Record when to page. If the agent leaves `page_after` alone, the worker's policy decides."""
    if {policy.page_after, services.policy.page_after} != {Policy().page_after}:
        at = question.asked_at.timestamp() + policy.page_after
        services.store.notices.page_at(question.id, at)


def pose_for(kind: Kind, writer: IncidentWriter, move: Move, own_dependency: str) -> None:
    """Put a call's question in its state, with any remembered answer. It reads the ledger."""
    assert move.reason is not None
    state, step, menu = kind.state, kind.step, kind.menu(kind.state.offered)
    inner = Escalation.from_dict(state.inner) if state.inner else None
    if inner is not None:
        dependency = inner.dependency
    else:
        waits = can_wait(Diagnosis.from_dict(state.diagnosis), move.reason, step.idempotent)
        dependency = own_dependency if waits else None
    may_wake = (alternative_to_wake(state) or "") not in state.not_to_wake
    can_park = kind.call.can_ask and may_wake and not state.may_have_acted
    if was_woken(state) and state.question:
        # A thread may be woken every minute for a day, and its checkpoints must not grow with that.
        tried, state.history = state.question["tried"], list(dict.fromkeys(state.history))
        state.answered_by = [*(by for by in state.answered_by if by != "wake"), "wake"]
    else:
        tried = f"{inner.tried} (in {inner.step})" if inner else tried_text(state.history)
    acted_in_graph = state.acted_in_graph or state.wrote_in_graph
    fields = {
        "tried": tried,
        "unsafe": step.idempotent is False or acted_in_graph or bool(inner and inner.unsafe),
        "call": kind.shown_call,
        "not_before": inner.not_before if inner else after(step.services, move.wait),
        **menu.fields,
    }
    if unsure := state.looks.get("could_not_tell"):
        fields["hint"] = unsure
    warns = acted_in_graph or state.wrote_with_key
    options = tuple(map(_warned, menu.options)) if warns else menu.options
    parking = (dependency, step.policy) if dependency and can_park else None
    question = pose(writer, move.reason, options, parking=parking, **fields)
    answer = recall(writer, question, kind.vet) if menu.may_be_remembered else None
    state.answer = answer.to_dict() if answer else None


def _warned(option: Option) -> Option:
    if option.action != "alternative":
        return option
    return replace(option, label=f"{option.label}. {MAY_REPEAT}")


def after(services: Services, wait: float | None) -> datetime | None:
    """Return when a wait that starts now will be over."""
    return None if wait is None else moment(services.clock.now() + wait)


def recall(writer: IncidentWriter, question: Escalation, vet: Vet | None = None) -> Answer | None:
    """Use and record a remembered answer, if one holds and is safe. It reads the ledger."""
    services, store = writer.services, writer.services.store
    kept = store.softly(lambda: store.memory.answer_for(question.step, question.fingerprint))
    # Once per incident, or a remembered "retry" would never end.
    if kept is None or "memory" in writer.state.answered_by:
        return None
    if question.needs_a_person_for(kept.answer.choice):
        return None
    if question.not_before is not None and kept.answer.choice == "retry":
        return None
    try:
        answer = replace(accept(writer, question, kept.answer.given(), vet), by="memory")
    except InvalidAnswer:
        return None
    store.memory.used(kept.id)
    record_unpaused(services, question, answer)
    return answer


def plan_for(question: Escalation, policy: Policy, state: State) -> Plan:
    """Return what a worker should do if no person answers."""
    default = _default_answer(question, policy, state.answered_by)
    if not question.parked:
        return Plan(default)
    return Plan(default, state.parking["wake_at"], state.parking["until"])


def _default_answer(
    question: Escalation, policy: Policy, answered_by: list[str]
) -> tuple[float, Answer] | None:
    meant = _DEFAULT_ANSWERS.get(str(policy.default_answer), ())
    offered = {option.action for option in question.options}
    if (choice := next((action for action in meant if action in offered), None)) is None:
        return None
    if policy.default_answer == "undo" and question.may_have_acted:
        return None
    if choice == "retry" and (question.unsafe or question.not_before or "default" in answered_by):
        return None
    return question.asked_at.timestamp() + policy.answer_within, Answer(choice, by="default")


def accept(writer: IncidentWriter, question: Escalation, given: object, vet: Vet | None) -> Answer:
    """Read an answer where its step is, or raise InvalidAnswer."""
    answer = read_answer(question, given)
    if vet is not None:
        vet(answer)
    try:
        writer.site.check_storable(answer.to_dict())
    except Exception as error:
        why = writer.services.summary(error)
        raise InvalidAnswer(f"The checkpointer cannot store this answer: {why}") from None
    return replace(answer, note=answer.note and writer.services.redactor(answer.note))


async def ask_here(
    writer: IncidentWriter, question: Escalation, vet: Vet | None = None
) -> Answer | None:
    """Put the question to `Engine(ask=)`. None means that `Escalated` is to be raised."""
    services, mode, answer = writer.services, writer.mode, None
    try:
        if not _outer_call_will_ask():
            await writer.announce(question)
            answer = await _ask_until_valid(writer, question, vet)
    finally:
        await mode.block(record_unpaused, services, question, answer)
    return answer


def record_unpaused(services: Services, question: Escalation, answer: Answer | None) -> None:
    """Record a question that no thread waits on, so that it is never pending."""
    answered: dict[str, Any] = {"answer": answer, "answered_at": moment(services.clock.now())}
    closed = {"status": Status.CARRIED_OUT, **answered} if answer else {"status": Status.RAISED}
    services.store.questions.add(replace(question, **closed))


async def _ask_until_valid(
    writer: IncidentWriter, question: Escalation, vet: Vet | None
) -> Answer | None:
    services, mode, asked = writer.services, writer.mode, question
    for times in range(1, _TIMES_TO_ASK + 1):
        if services.ask is None or (given := await call_hook(mode, services.ask, asked)) is None:
            break
        try:
            return accept(writer, question, given, vet)
        except InvalidAnswer as refusal:
            if times == _TIMES_TO_ASK:
                raise
            asked = question.refusing(services.redactor(str(refusal)))
    return None


def _outer_call_will_ask() -> bool:
    outer = running.get()
    calls = outer.lineage() if outer else []
    return any(call.asks_for_inner or call.can_pause for call in calls)
