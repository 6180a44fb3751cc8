"""The incidents and runs behind each figure, so that a list can show exactly those."""

from dataclasses import dataclass, replace

from sqlalchemy import func, select

from recovery_engine.insight.stats import IS_SERVER_ERROR, RUN_WAITS
from recovery_engine.insight.window import IS_CALL, IS_ERROR, IS_RETRY
from recovery_engine.ledger.incidents import checked_filter
from recovery_engine.ledger.search import Condition, Match
from recovery_engine.ledger.tables import attempts, incidents, runs

_ITS_RETRIES = (
    select(func.count()).where(attempts.c.incident_id == incidents.c.id, IS_RETRY).scalar_subquery()
)
RETRIES = func.sum(_ITS_RETRIES)
TOKENS = func.sum(incidents.c.tokens_lost)


@dataclass(frozen=True, slots=True)
class Counted:
    label: str
    where: tuple[Condition, ...] = ()


COUNTED = {
    "incidents": Counted("incidents"),
    "errors": Counted("errors", (IS_ERROR, IS_CALL)),
    "server_errors": Counted("server errors", (IS_ERROR, IS_CALL, IS_SERVER_ERROR)),
    "retries": Counted("retried calls", (IS_CALL, _ITS_RETRIES > 0)),
    "tokens": Counted("incidents with lost tokens", (incidents.c.tokens_lost > 0,)),
}


def counted_as(name: str, match: Match) -> Match:
    """Narrow a match as a figure does, which goes by an incident's start and its first category."""
    if name not in COUNTED:
        raise ValueError(f"{name!r:.40} is not counted. Choose one of: {', '.join(COUNTED)}.")
    where, columns = [*match.where, *COUNTED[name].where], dict(match.columns)
    if match.since is not None:
        where.append(incidents.c.started_at >= match.since)
    if "category" in columns:
        where.append(incidents.c.category == columns.pop("category"))
    return replace(match, columns=columns, since=None, where=where)


def runs_where(
    status: str, since: float | None, until: float | None, waiting: object
) -> list[Condition]:
    """Match the runs that ended in a window, and with `waiting` only those with a question."""
    where = [runs.c.status == checked_filter("status", status)] if status else []
    where += [] if since is None else [runs.c.ended_at >= since]
    where += [] if until is None else [runs.c.ended_at < until]
    return [*where, RUN_WAITS] if waiting else where
