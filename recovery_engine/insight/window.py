"""The stretch of the ledger that a figure is about."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Executable, case, func, select

from recovery_engine.ledger.ledger import Ledger
from recovery_engine.ledger.tables import attempts, incidents, totals
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.durations import Since, start_time
from recovery_engine.protocol.vocabulary import Outcome, Result

BATCH = "PARTIAL_SUCCESS"
"""The code of the incident that holds a batch's question. Its items are the calls."""
IS_CALL = incidents.c.code != BATCH
IS_ERROR = (incidents.c.result != Result.EXPECTED) & (
    incidents.c.feedback.is_not(True)
    | incidents.c.result.not_in([Result.RECOVERING, Result.RECOVERED])
)
"""An `expected` error is an ordinary outcome, as is feedback that a model deals with."""
WITH_ATTEMPTS = incidents.join(attempts, attempts.c.incident_id == incidents.c.id)
WAS_MADE = attempts.c.outcome.in_([Outcome.SUCCEEDED, Outcome.FAILED])
IS_RETRY = (attempts.c.strategy == Strategy.RETRY) & WAS_MADE

_asking = attempts.alias("asking")
_ASKED_HERE = _asking.c.incident_id == incidents.c.id, _asking.c.strategy == Strategy.ESCALATE
FIRST_ASKED_AT = (
    select(func.min(_asking.c.started_at)).where(*_ASKED_HERE).correlate(incidents)
).scalar_subquery()
BEFORE_ASKING = ~(
    select(_asking.c.number)
    .where(*_ASKED_HERE, _asking.c.number < attempts.c.number)
    .correlate(incidents, attempts)
    .exists()
)
"""The attempt was the engine's own, not one that an answer ordered."""


@dataclass(frozen=True, slots=True)
class Window:
    """A stretch of time. An incident and its attempts belong to the window in which it began."""

    ledger: Ledger
    start: float
    end: float
    is_past: bool = False
    """A window that reaches the present has no upper bound, since other machines' clocks differ."""

    @classmethod
    def since(cls, ledger: Ledger, since: Since) -> "Window":
        """Return the window from `since` until now."""
        ledger.store.cut_off.find_dead()
        now = ledger.store.journal.now()
        start = max(0, start_time(since, now))
        if start > now:
            raise ValueError(f"{since!r} is in the future. Try a length of time, such as 2h.")
        ledger.store.before_questions(None)
        # Healthy calls are totalled by the minute, and a rate needs both counts to start together.
        return cls(ledger, start // 60 * 60, now)

    @property
    def before(self) -> "Window":
        """Return the stretch of the same length that ends where this one starts."""
        length = (self.end - self.start) // 60 * 60
        return Window(self.ledger, self.start - length, self.start, is_past=True)

    def holds(self, time: ColumnElement[float]) -> ColumnElement[bool]:
        return (time >= self.start) & (time < self.end) if self.is_past else time >= self.start

    @property
    def began(self) -> ColumnElement[bool]:
        return self.holds(incidents.c.started_at)

    @property
    def errors(self) -> ColumnElement[bool]:
        return self.began & IS_ERROR

    def rows(self, query: Executable) -> list[Any]:
        return self.ledger.store.journal.rows(query)

    def calls_by_step(self) -> dict[str, int]:
        """Count each step's calls, healthy and failed together."""
        healthy = select(totals.c.step, func.sum(totals.c.healthy))
        failed = select(incidents.c.step, func.count()).where(self.began, IS_CALL)
        calls: dict[str, int] = {}
        for query in (healthy.where(self.holds(totals.c.minute)), failed):
            for step, count in self.rows(query.group_by("step")):
                calls[step] = calls.get(step, 0) + int(count)
        return calls


def total(value: Any, *where: ColumnElement[bool]) -> ColumnElement[Any]:
    """Return the sum of `value` over those rows of a group that meet every condition."""
    for condition in where:
        value = case((condition, value), else_=0)
    return func.coalesce(func.sum(value), 0)


def share(part: float, whole: float) -> float:
    return part / whole if whole else 0.0
