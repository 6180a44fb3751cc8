"""End questions and incidents from outside their recovery, which will not run again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Services
from recovery_engine.core.site import CallSite
from recovery_engine.core.state import Row, State
from recovery_engine.ledger.questions import Paused
from recovery_engine.protocol.questions import Option, Status
from recovery_engine.protocol.reports import escalation_report
from recovery_engine.protocol.vocabulary import Outcome, Result

_AFTER_THE_FACT = (
    Option("B", "partial", "It took effect. The thread has moved on; this only settles the doubt"),
    Option("C", "skip", "Close this question. A call like it will ask again"),
    Option("R", "retry", "It had no effect. Nothing runs now; the next call like it is made"),
)


async def supersede(services: Services, mode: Mode, gone: Sequence[Paused]) -> None:
    """Close questions that can no longer be answered, and end their incidents."""
    if gone:
        ids = [paused.question.id for paused in gone]
        await tell_ended(services, mode, await mode.block(services.store.questions.supersede, ids))
    for paused in gone:
        await _end_undoing(services, mode, paused, Result.SUPERSEDED)


async def supersede_about(services: Services, mode: Mode, thread_id: str | None, key: str) -> None:
    """Close an earlier turn's question about a doubt that a look-up has now settled."""
    store = services.store
    asked = partial(store.questions.find, Status.OPEN, Status.ANSWERED, thread_id=str(thread_id))
    found = await mode.block(store.softly, asked) or ()
    await supersede(services, mode, [p for p in found if p.question.idempotency_key == key])


async def announce_unparked(services: Services, mode: Mode, overdue: Sequence[Paused]) -> None:
    """Tell the listeners that these questions are parked no longer, and need a person."""
    for paused in overdue:
        if rows := await mode.block(services.store.incidents.latest, paused.question.incident_id):
            writer = _writer(services, mode, State(incident=rows[0]))
            writer.tell_question(paused.question)
            await writer.send_events()


async def moved_past(services: Services, mode: Mode, left: Sequence[Paused]) -> None:
    """Close the questions that a thread has moved on from. An unknown outcome's stays open."""
    store, gone = services.store, []
    for paused in left:
        question, key = paused.question, paused.question.idempotency_key
        if key and question.answer:
            store.doubts.answered(key, question.answer.choice)
        elif key is not None and await mode.block(store.doubts.stands, key):
            question = replace(question, options=_AFTER_THE_FACT, undoable=(), cannot_undo=())
            question = replace(question, report=escalation_report(question))
            ended = await mode.block(store.questions.detach, question, paused.origin)
            await tell_ended(services, mode, ended)
            await _end_undoing(services, mode, paused, Result.SUPERSEDED)
            continue
        gone.append(paused)
    await supersede(services, mode, gone)


async def end_as_answered(services: Services, mode: Mode, paused: Paused, result: Result) -> None:
    """Record that an answer is carried out, though the step that asked did not read it."""
    store, question = services.store, paused.question
    assert question.answer is not None
    await mode.block(store.questions.carried_out, question.id, question.answer)
    if rows := await mode.block(store.incidents.latest, question.incident_id):
        writer = _writer(services, mode, State(incident=rows[0], attempt=rows[1]))
        if writer.state.attempt["outcome"] == Outcome.ASKED:
            writer.answered(question, question.answer)
            writer.close(result)
            await writer.save()
    await _end_undoing(services, mode, paused, result)


async def tell_ended(services: Services, mode: Mode, incidents: Sequence[Row]) -> None:
    """Send the events for incidents that an update of the ledger has ended."""
    for incident in incidents:
        writer = _writer(services, mode, State(incident=incident))
        writer.close(Result(incident["result"]))
        await writer.send_events()


async def _end_undoing(services: Services, mode: Mode, paused: Paused, result: Result) -> None:
    """If this is an undo's question, end the incident that ordered the undoing."""
    id = paused.origin.get("undo_of")
    rows = await mode.block(services.store.incidents.latest, id) if id else None
    if rows and rows[0]["ended_at"] is None:
        writer = _writer(services, mode, State(incident=rows[0], attempt=rows[1]))
        writer.mark(Outcome.INTERRUPTED)
        writer.close(result)
        await writer.save()


def _writer(services: Services, mode: Mode, state: State) -> IncidentWriter:
    site = CallSite(state.incident["thread_id"], state.incident["correlation_id"])
    return IncidentWriter(services, mode, site, state)
