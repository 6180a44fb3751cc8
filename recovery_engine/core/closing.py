"""End questions and incidents from outside their recovery, which will not run again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from recovery_engine.core.incident import IncidentWriter
from recovery_engine.core.modes import Mode
from recovery_engine.core.services import Services
from recovery_engine.core.site import CallSite
from recovery_engine.core.state import Row, State
from recovery_engine.ledger.incidents import end_incidents
from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.questions import Paused
from recovery_engine.ledger.runs import StoredRun
from recovery_engine.ledger.tables import incidents
from recovery_engine.ledger.writes import BegunWrite
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.questions import (
    AFTER_THE_FACT,
    NOT_TAKEN_UP,
    UNSETTLED,
    Escalation,
    Status,
)
from recovery_engine.protocol.reports import Undone, escalation_report
from recovery_engine.protocol.vocabulary import Outcome, Result, RunStatus


async def supersede(services: Services, mode: Mode, gone: Sequence[Paused]) -> None:
    """Close questions that can no longer be answered, and end their incidents."""
    if gone:
        ids = [paused.question.id for paused in gone]
        await tell_ended(services, mode, await mode.block(services.store.questions.supersede, ids))
    for paused in gone:
        await _end_undoing(services, mode, paused, Result.SUPERSEDED)
        if paused.question.undoable:
            asked = await mode.block(_ask_about_a_late_undo, services.store, paused.question.id)
            await announce_new(services, mode, asked)


def _ask_about_a_late_undo(store: Store, id: str) -> list[Escalation]:
    """Ask if an order to undo came when a new turn had already ended its run. It blocks."""
    for paused in store.questions.find(Status.SUPERSEDED, id=id):
        answer, run = paused.question.answer, store.runs.get(paused.origin.run_id)
        if answer and answer.choice == "undo" and run and run.status == RunStatus.CANCELLED:
            codes = {each.question.code for each in store.questions.find(run_id=run.id)}
            if "UNDO_CUT_OFF" not in codes:
                progress = str(Undone(left=paused.question.undoable))
                return [store.cut_off.ask_about_undo(paused, progress)]
    return []


async def supersede_about(services: Services, mode: Mode, thread_id: str | None, key: str) -> None:
    """Close an earlier turn's question about a doubt that a look-up has now settled."""
    store = services.store
    asked = partial(store.questions.find, *NOT_TAKEN_UP, thread_id=str(thread_id))
    found = await mode.block(store.softly, asked) or ()
    await supersede(services, mode, [p for p in found if p.question.idempotency_key == key])


async def announce_new(services: Services, mode: Mode, asked: Sequence[Escalation]) -> None:
    """Tell the listeners that these questions need a person, though no step has just asked them."""
    for question in asked:
        if rows := await mode.block(services.store.incidents.latest, question.incident_id):
            writer = _writer(services, mode, State(incident=rows[0]))
            writer.tell_question(question)
            await writer.send_events()


async def moved_past(services: Services, mode: Mode, left: Sequence[Paused]) -> None:
    """Close the questions that a thread has moved on from. An unknown outcome's stays open."""
    store, gone = services.store, []
    for paused in left:
        question, key = paused.question, paused.question.idempotency_key
        if key and question.answer:
            store.doubts.answered(key, question.answer.choice)
        elif key is not None and await mode.block(store.doubts.stands, key):
            question = replace(question, options=AFTER_THE_FACT, undoable=(), cannot_undo=())
            question = replace(question, report=escalation_report(question))
            ended = await mode.block(store.questions.detach, question)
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


async def close_as_known(
    services: Services, mode: Mode, run: StoredRun, finished: Sequence[BegunWrite]
) -> None:
    """Close the ledger's questions about writes whose steps have turned out to have ended."""
    store, keys = services.store, {write.key or write.id for write in finished}
    asked = partial(store.questions.find, *NOT_TAKEN_UP, run_id=run.id)
    found = await mode.block(asked) if keys else []
    known = [p for p in found if p.is_about_its_run and p.question.idempotency_key in keys]
    for paused in known:
        store.doubts.clear(paused.question.id)
    await supersede(services, mode, known)


async def end_recoveries(services: Services, mode: Mode, run_id: str) -> None:
    """End the incidents that a run was still recovering from when it was cut off."""
    which = (incidents.c.run_id == run_id) & (incidents.c.result + "" == Result.RECOVERING)
    ended = await mode.block(end_incidents, services.store.journal, which, Result.UNRESOLVED)
    await tell_ended(services, mode, ended)


def _undos_under_way(store: Store, run: StoredRun) -> list[Paused]:
    """Return the run's questions whose order to undo is yet to be seen through. It blocks."""
    ordered = (
        (paused, store.incidents.latest(paused.question.incident_id))
        for paused in store.questions.stops(str(run.thread_id))
        if paused.question.answer and paused.question.answer.choice == "undo"
    )
    return [
        p for p, rows in ordered if rows and rows[0]["run_id"] == run.id and not rows[0]["ended_at"]
    ]


async def ask_about_cut_off_undos(services: Services, mode: Mode, run: StoredRun) -> list[str]:
    """Ask about an undoing that its thread has moved on from, and return how far it had got."""
    store, news = services.store, list[str]()
    for ordered in await mode.block(_undos_under_way, store, run):
        id = ordered.question.incident_id
        rows = await mode.block(store.incidents.latest, id)
        begun = rows and rows[1]["strategy"] == Strategy.UNDO and rows[1]["detail"]
        progress = begun or str(Undone(left=ordered.question.undoable))
        if not news:  # Of several branches that were answered so, one does the undoing.
            news.append(f"A person ordered that the earlier calls be undone. {progress}")
            asked = await mode.block(store.cut_off.ask_about_undo, ordered, progress)
            await announce_new(services, mode, [asked])
        await _end_incident(services, mode, id, Result.SUPERSEDED)
        # The rest is a person's now, even if the new turn dies and leaves the thread as it was.
        await mode.block(store.questions.move, [ordered.question.id], UNSETTLED, Status.SUPERSEDED)
    return news


async def _end_undoing(services: Services, mode: Mode, paused: Paused, result: Result) -> None:
    """If this is an undo's question, end the incident that ordered the undoing."""
    if paused.origin.undo_of:
        await _end_incident(services, mode, paused.origin.undo_of, result)


async def _end_incident(services: Services, mode: Mode, id: str, result: Result) -> None:
    rows = await mode.block(services.store.incidents.latest, id)
    if rows and rows[0]["ended_at"] is None:
        writer = _writer(services, mode, State(incident=rows[0], attempt=rows[1]))
        writer.mark(Outcome.INTERRUPTED)
        writer.close(result)
        await writer.save()


def _writer(services: Services, mode: Mode, state: State) -> IncidentWriter:
    site = CallSite(state.incident["thread_id"], state.incident["correlation_id"])
    return IncidentWriter(services, mode, site, state)
