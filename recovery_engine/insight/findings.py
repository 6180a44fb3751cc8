"""What went wrong in a window, fault by fault, and what each strategy did about it."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import case, func, select

from recovery_engine.core.results import HANDLER
from recovery_engine.insight.window import BEFORE_ASKING, WAS_MADE, WITH_ATTEMPTS, Window, total
from recovery_engine.ledger.records import LedgerRecord
from recovery_engine.ledger.tables import attempts, incidents, questions, verdicts
from recovery_engine.protocol.decision import Reason, Strategy
from recovery_engine.protocol.questions import Time, moment
from recovery_engine.protocol.vocabulary import Outcome, Result

_FAULT = incidents.c.step, incidents.c.fingerprint
_ASKED = attempts.c.strategy == Strategy.ESCALATE
_WAITED = total(attempts.c.wait, WAS_MADE)


@dataclass(frozen=True, slots=True, kw_only=True)
class FaultSummary(LedgerRecord):
    """The incidents of one step that began with one fingerprint. Times are in seconds."""

    step: str
    fingerprint: str
    category: str
    code: str
    error: str
    hint: str
    incidents: int
    recovered: int
    questions: int
    seconds: float
    """From each failure to its end, with waits, attempts and pauses."""
    waited: float
    paused: float
    tokens_lost: int
    seconds_lost: float
    """Those of failed attempts, the first too, and of waits."""
    first_seen: Time
    new: bool
    """Whether the ledger holds none from before the window."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Remedy(LedgerRecord):
    """What a step's retries, or one fix or alternative, achieved before anyone was asked."""

    step: str
    strategy: str
    name: str | None
    incidents: int
    worked: int
    attempts: int
    waited: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Asking(LedgerRecord):
    """A fault's questions, without those that a remembered answer or a handler settled."""

    step: str
    fingerprint: str
    questions: int
    about_it: int
    """Those about this error, not a later one. The next two count only these."""
    answered: int
    skipped: int
    outcome_unknown: int


def faults(window: Window, askings: Sequence[Asking]) -> list[FaultSummary]:
    """Return every fault, the most frequent first."""
    resumed = func.coalesce(attempts.c.ended_at, incidents.c.ended_at, window.end)
    pause = resumed - attempts.c.started_at
    # A batch's items all wait for its one question, whose pause is counted once, with the batch.
    own = select(questions.c.id).where(questions.c.incident_id == incidents.c.id).exists()
    effort = select(
        *_FAULT,
        _WAITED.label("waited"),
        total(pause, own, _ASKED).label("paused"),
        total(pause, ~own, _ASKED).label("shared"),
    )
    effort = effort.select_from(WITH_ATTEMPTS).where(window.errors).group_by(*_FAULT)
    spent = {(row.step, row.fingerprint): row[2:] for row in window.rows(effort)}
    # A paused incident is still costing time. One whose process died is not.
    open_until = case((incidents.c.result == Result.ESCALATED, window.end))
    end = func.coalesce(incidents.c.ended_at, open_until, incidents.c.started_at)
    earlier = incidents.alias("earlier")
    seen_before = select(earlier.c.seq).where(
        earlier.c.fingerprint == incidents.c.fingerprint,
        earlier.c.step == incidents.c.step,
        earlier.c.started_at < window.start,
    )
    query = select(
        *_FAULT,
        *(
            func.min(incidents.c[name]).label(name)
            for name in ("category", "code", "error", "hint")
        ),
        func.count().label("incidents"),
        total(1, incidents.c.result == Result.RECOVERED).label("recovered"),
        total(end - incidents.c.started_at).label("seconds"),
        total(incidents.c.tokens_lost).label("tokens_lost"),
        total(incidents.c.seconds_lost).label("seconds_lost"),
        func.min(incidents.c.started_at).label("first_seen"),
        (~seen_before.exists()).label("new"),
    )
    asked = {(asking.step, asking.fingerprint): asking.questions for asking in askings}
    found = []
    for row in window.rows(query.where(window.errors).group_by(*_FAULT)):
        fault = row.step, row.fingerprint
        waited, paused, shared = spent.get(fault, (0, 0, 0))
        values = row._asdict() | {
            "questions": asked.get(fault, 0),
            "waited": waited,
            "paused": paused,
        }
        values |= {
            "seconds": round(max(row.seconds - shared, waited + paused), 3),
            "tokens_lost": int(row.tokens_lost),
            "seconds_lost": round(row.seconds_lost, 3),
            "new": bool(row.new),
        }
        found.append(FaultSummary(**values | {"first_seen": moment(row.first_seen)}))
    return sorted(found, key=lambda fault: (-fault.incidents, fault.step, fault.fingerprint))


def placed_by_the_reader(window: Window) -> dict[str, str]:
    """Map fingerprint to category, for the errors that the reader reads unlike the rules."""
    query = select(verdicts.c.fingerprint, verdicts.c.category)
    rows = window.rows(query.where(verdicts.c.category != verdicts.c.rules_gave))
    return {row.fingerprint: row.category for row in rows}


def remedies(window: Window) -> list[Remedy]:
    """Return every step's retries, fixes and alternatives, the most used first."""
    remedy = incidents.c.step, attempts.c.strategy, attempts.c.detail
    query = select(
        incidents.c.step,
        attempts.c.strategy,
        attempts.c.detail.label("name"),
        func.count(incidents.c.id.distinct()).label("incidents"),
        total(1, attempts.c.outcome == Outcome.SUCCEEDED).label("worked"),
        func.count().label("attempts"),
        _WAITED.label("waited"),
    )
    query = query.select_from(WITH_ATTEMPTS).where(window.errors, WAS_MADE, BEFORE_ASKING)
    query = query.where(attempts.c.detail.is_distinct_from(HANDLER))  # It mends nothing.
    found = [Remedy(**row._asdict()) for row in window.rows(query.group_by(*remedy))]
    return sorted(found, key=lambda r: (-r.incidents, r.step, r.strategy, r.name or ""))


def askings(window: Window) -> list[Asking]:
    """Return the questions of every fault that led to one, the most frequent first."""
    # Questions and answers are JSON text, which only LIKE reads the same way in both databases.
    body, answer = questions.c.body, func.coalesce(questions.c.answer, "")
    same_error = body.contains('"fingerprint": "' + incidents.c.fingerprint + '"')
    by_person = answer.endswith('"by": "person"}')
    query = select(
        *_FAULT,
        func.count().label("questions"),
        total(1, same_error).label("about_it"),
        total(1, same_error, by_person).label("answered"),
        total(1, same_error, by_person, answer.startswith('{"choice": "skip"')).label("skipped"),
        total(1, body.contains(f'"reason": "{Reason.OUTCOME_UNKNOWN}"')).label("outcome_unknown"),
    )
    query = query.join_from(incidents, questions, questions.c.incident_id == incidents.c.id)
    query = query.where(window.errors, ~answer.endswith('"by": "memory"}')).group_by(*_FAULT)
    query = query.where((incidents.c.result != Result.HANDLED) | questions.c.answer.is_not(None))
    found = [Asking(**row._asdict()) for row in window.rows(query)]
    return sorted(found, key=lambda each: (-each.questions, each.step, each.fingerprint))
