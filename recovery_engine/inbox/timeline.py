"""What an incident's timeline shows besides its attempts: its questions and their answers."""

from typing import Any

from recovery_engine.inbox.standing import AnswerState, standings
from recovery_engine.ledger.ledger import Store
from recovery_engine.ledger.questions import WAKE
from recovery_engine.ledger.records import Incident
from recovery_engine.protocol.decision import Reason, Strategy


def timeline_of(incident: Incident, store: Store) -> dict[str, Any]:
    """Return the values that `timeline.html` needs."""
    asked = standings(store, store.questions.find(incident_id=incident.id))
    in_doubt = any(attempt.detail == Reason.OUTCOME_UNKNOWN for attempt in incident.attempts)
    return {
        "asked": asked,
        "answers": _by_attempt(incident, asked),
        "in_doubt": in_doubt or any(each.question.may_have_acted for each in asked),
    }


def _by_attempt(incident: Incident, asked: list[AnswerState]) -> dict[int, AnswerState]:
    """Return each question by the number of the attempt that asked it, ignoring wakes."""
    numbers = [
        attempt.number
        for attempt in incident.attempts
        if attempt.strategy == Strategy.ESCALATE and not str(attempt.detail).endswith("(by wake)")
    ]
    return dict(zip(numbers, (s for s in asked if s.question.answer != WAKE), strict=False))
