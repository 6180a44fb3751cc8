"""What waits for a person: open questions, and answers that no worker can carry out."""

from recovery_engine.ledger.incidents import checked_limit
from recovery_engine.ledger.ledger import Ledger
from recovery_engine.protocol.questions import Escalation


def needing_a_person(
    ledger: Ledger, *, limit: int | None = None, **filters: str | None
) -> list[Escalation]:
    """Return both sorts, oldest first. It takes the filters of `Ledger.pending`."""
    found = ledger.pending(limit=limit, **filters)
    # An open question can be answered between the two reads.
    by_id = {each.id: each for each in (*found, *stuck_answers(ledger, limit=limit, **filters))}
    return sorted(by_id.values(), key=lambda question: question.asked_at)[:limit]


def stuck_answers(
    ledger: Ledger, *, limit: int | None = None, **filters: str | None
) -> list[Escalation]:
    """Return the answered questions whose thread a worker could not resume, oldest first."""
    given = {name: value for name, value in filters.items() if value is not None}
    stuck = ledger.store.questions.stuck(None if given else checked_limit(limit))
    found = (paused.question for paused in stuck)
    return [q for q in found if all(getattr(q, n) == value for n, value in given.items())][:limit]
