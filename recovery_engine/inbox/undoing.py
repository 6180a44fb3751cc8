"""Say how far an answer of `undo` has got: what is undone, what is not, and why."""

from collections.abc import Collection
from dataclasses import dataclass

from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.questions import Paused
from recovery_engine.ledger.records import Incident
from recovery_engine.ledger.tables import incidents
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.questions import Escalation, Status
from recovery_engine.protocol.reports import UNDONE, beyond_undoing
from recovery_engine.protocol.vocabulary import Outcome


@dataclass(frozen=True, slots=True)
class Undoing:
    state: str
    detail: str
    waits_for: Escalation | None = None
    """The open question of an undo that has failed."""


def ordered_by(paused: Paused) -> str | None:
    """Return the id of the incident answered with `undo`, for its own or an undo's question."""
    if (answer := paused.question.answer) is None:
        return None
    return paused.question.incident_id if answer.choice == "undo" else paused.origin.undo_of


def undoings(store: Store, answered: Collection[Paused]) -> dict[str, Undoing]:
    """Return the progress of each undoing that has begun, by the id that `ordered_by` gives."""
    orders = {id: paused for paused in answered if (id := ordered_by(paused))}
    found = store.incidents.find(None, None, incidents.c.id.in_(orders)) if orders else []
    return {i.id: undoing for i in found if (undoing := _undoing(store, i, orders[i.id]))}


def _undoing(store: Store, incident: Incident, paused: Paused) -> Undoing | None:
    attempt = next((a for a in reversed(incident.attempts) if a.strategy == Strategy.UNDO), None)
    if attempt is None or not attempt.detail:  # It is yet to begin, or another branch does it.
        return None
    order = paused.question
    if order.incident_id != incident.id:
        order = next(
            (p.question for p in store.questions.find(incident_id=incident.id)[::-1]), order
        )
    progress = f"{attempt.detail} {beyond_undoing(order)}".rstrip()
    if attempt.outcome == Outcome.SUCCEEDED:
        return Undoing("undone", f"{progress} The thread stopped.")
    asked = store.questions.find(thread_id=str(incident.thread_id), undo_of=incident.id)
    latest = {paused.question.step: paused.question for paused in asked}.values()
    # An undo that was tried again or done by hand, and asked no more, is no reason for anything.
    failed = [each for each in latest if not each.answer or each.answer.choice in ("skip", "stop")]
    detail = " ".join([progress, *(f"'{each.step}' failed: {each.error}" for each in failed)])
    if incident.ended_at is not None:
        return Undoing("partly undone" if progress.startswith(UNDONE) else "not undone", detail)
    waiting = next((question for question in failed if question.status is Status.OPEN), None)
    return Undoing("undo failed" if waiting else "undoing", detail, waiting)
