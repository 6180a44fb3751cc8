"""Incidents and their attempts. Writes are upserts, so a replay records nothing twice."""

from collections import defaultdict
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Executable, Row, bindparam, func, select, update

from recovery_engine.diagnosis import Category
from recovery_engine.ledger.journal import Journal, Write, storable
from recovery_engine.ledger.records import Attempt, Incident
from recovery_engine.ledger.search import Match, SearchWriter
from recovery_engine.ledger.tables import attempts, incidents, later_faults, words
from recovery_engine.protocol.decision import Reason, Strategy
from recovery_engine.protocol.durations import Since, start_time
from recovery_engine.protocol.questions import moment
from recovery_engine.protocol.reports import safe_hint
from recovery_engine.protocol.vocabulary import Outcome, Result, RunStatus, known

_ATTEMPTS = (
    select(attempts)
    .where(attempts.c.incident_id.in_(bindparam("ids", expanding=True)))
    .order_by(attempts.c.incident_id, attempts.c.number)
)
_KEPT = ("run_id", "tokens_lost", "seconds_lost", "flawed_result", "call")
_IDS_PER_QUERY = 500
_LARGEST_LIMIT = 2**31 - 1
_CHOICES: dict[str, type[StrEnum]] = {"category": Category, "result": Result, "status": RunStatus}


class Incidents:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        incident = journal.database.insert(incidents)
        self._put_incident = incident.on_conflict_do_update(
            index_elements=["id"],
            set_={c: incident.excluded[c] for c in ("result", "ended_at", "hint", "feedback")}
            # A writer that only ends the incident may not know these.
            | {c: func.coalesce(incident.excluded[c], incidents.c[c]) for c in _KEPT},
        )
        attempt = journal.database.insert(attempts)
        self._put_attempt = attempt.on_conflict_do_update(
            index_elements=["incident_id", "number"],
            set_={c.name: attempt.excluded[c.name] for c in attempts.c if not c.primary_key},
        )
        self._search = SearchWriter(journal.database)

    def put(
        self,
        incident: dict[str, Any],
        changed: Sequence[dict[str, Any]],
        latest: dict[str, Any] | None = None,
    ) -> None:
        """Record an incident's row, or its new result, with its changed attempts. Never raises.

        `latest` is the diagnosis of its latest error.
        """
        self._journal.write(*self.putting(incident, changed, latest))

    def putting(
        self,
        incident: dict[str, Any],
        changed: Sequence[dict[str, Any]],
        latest: dict[str, Any] | None = None,
    ) -> list[Write]:
        first: Write = self._put_incident, dict.fromkeys(("feedback", *_KEPT)) | incident
        made = [(self._put_attempt, row | {"incident_id": incident["id"]}) for row in changed]
        return [first, *made, *self._search.adding(incident, changed, latest)]

    def find(
        self, since: Since | None, limit: int | None, *where: ColumnElement[bool], **filters: Any
    ) -> list[Incident]:
        """Return the newest incidents. It takes the filters of `match`."""
        return self.newest(self.match(*where, since=since, **filters), limit)

    def match(
        self,
        *where: ColumnElement[bool],
        since: Since | None = None,
        until: Since | None = None,
        search: str | None = None,
        **columns: str | None,
    ) -> Match:
        """Check filters as a user gives them. Those that are None are left out."""
        now = self._journal.now()
        start, end = (None if time is None else start_time(time, now) for time in (since, until))
        given = {name: checked_filter(name, v) for name, v in columns.items() if v is not None}
        match = Match(given, since=start, until=end, where=where)
        return match if search is None else match.searching(self._journal, str(search))

    def newest(self, match: Match, limit: int | None, skip: int = 0) -> list[Incident]:
        most, rows = checked_limit(limit), list[Row[Any]]()
        for number, part in enumerate(match.parts()):
            # The later parts are small. With "+ 0", no planner reads all history to spare a sort.
            began = incidents.c.started_at + 0 if number else incidents.c.started_at
            query = select(incidents).where(part).order_by(began.desc(), incidents.c.seq.desc())
            rows += self._journal.rows(query.limit(most and most + skip))
        rows.sort(key=lambda row: (row.started_at, row.seq), reverse=True)
        return self._with_attempts(rows[skip:][:most])

    def count(self, match: Match) -> int:
        if not match.is_only_a_search:
            return self.total(match, func.count())
        query = select(func.count()).select_from(words).where(*match.has_words)
        return sum(row[0] for row in self._journal.rows(query))

    def total(self, match: Match, figure: ColumnElement[Any]) -> int:
        """Return a count or a sum over all the incidents that match."""
        queries = (select(figure).select_from(incidents).where(part) for part in match.parts())
        return sum(int(row[0] or 0) for query in queries for row in self._journal.rows(query))

    def later_faults(self, id: str) -> list[Row[Any]]:
        """Return the `fingerprint`, `category` and `error` of each other fault that it has met."""
        query = select(later_faults).join(incidents, incidents.c.seq == later_faults.c.incident_seq)
        return self._journal.rows(query.where(incidents.c.id == id).order_by(later_faults.c.error))

    def error_of(self, fingerprint: str) -> str | None:
        """Return an error that has this fingerprint."""
        for table in (incidents, later_faults):
            query = select(table.c.error).where(table.c.fingerprint == storable(fingerprint))
            for row in self._journal.rows(query.limit(1)):
                return str(row.error)
        return None

    def get(self, id: str) -> Incident:
        return self._with_attempts([self._journal.by_prefix(incidents, id, "incident")])[0]

    def outcome(self, id: str, number: int) -> str | None:
        """Return one attempt's outcome, or None if it is not recorded."""
        rows = self._journal.rows(_ATTEMPTS, {"ids": [id]})
        return next((row.outcome for row in rows if row.number == number), None)

    def latest(self, id: str) -> tuple[dict[str, Any], dict[str, Any]] | None:
        """Return the rows of an incident and of its latest attempt, as `put` takes them."""
        made = self._journal.rows(_ATTEMPTS, {"ids": [id]})
        found = self._journal.rows(select(incidents).where(incidents.c.id == id))
        return (_as_put(found[0]), made[-1]._asdict()) if found and made else None

    def _with_attempts(self, rows: list[Row[Any]]) -> list[Incident]:
        found = defaultdict(list)
        for start in range(0, len(rows), _IDS_PER_QUERY):
            ids = [row.id for row in rows[start : start + _IDS_PER_QUERY]]
            for row in self._journal.rows(_ATTEMPTS, {"ids": ids}):
                found[row.incident_id].append(_attempt(row))
        return [_incident(row, found[row.id]) for row in rows]


def end_incidents(
    journal: Journal, which: ColumnElement[bool], result: Result, *with_it: Executable
) -> list[dict[str, Any]]:
    """End incidents, and give their rows. Of several processes that try, one gets each row.

    While the ledger is away the change is buffered, and no row is given.
    """
    ending = update(incidents).where(which).values(result=result.value, ended_at=journal.now())

    def end() -> list[dict[str, Any]]:
        with journal.transaction() as connection:
            ended = connection.execute(ending.returning(incidents)).all()
            for statement in with_it:
                connection.execute(statement)
        return [_as_put(row) for row in ended]

    if (rows := journal.softly(end)) is None:
        journal.write_later(*((statement, {}) for statement in (ending, *with_it)))
    return rows or []


def _as_put(incident: Row[Any]) -> dict[str, Any]:
    return {name: value for name, value in incident._asdict().items() if name != "seq"}


def checked_limit(limit: int | None) -> int | None:
    if limit is not None and (not isinstance(limit, int) or limit < 0):
        raise ValueError(f"limit must be a whole number, 0 or more, not {limit!r}.")
    return limit and min(limit, _LARGEST_LIMIT)


def checked_filter(name: str, value: str) -> str:
    if name not in _CHOICES:
        return storable(str(value))
    word, choices = str(value).strip().lower(), [choice.value for choice in _CHOICES[name]]
    if word not in choices:
        raise ValueError(f"{value!r} is not a {name}. Choose one of: {', '.join(choices)}.")
    return word


def _times(row: Row[Any]) -> dict[str, Any]:
    ended_at = None if row.ended_at is None else moment(row.ended_at)
    return {"started_at": moment(row.started_at), "ended_at": ended_at}


def _attempt(row: Row[Any]) -> Attempt:
    strategy, outcome = known(Strategy, row.strategy), known(Outcome, row.outcome)
    return Attempt(row.number, strategy, outcome, row.detail, row.error, row.wait, **_times(row))


def _incident(row: Row[Any], made: list[Attempt]) -> Incident:
    values = row._asdict() | _times(row)
    del values["seq"], values["feedback"], values["flawed_result"]
    values |= {"tokens_lost": row.tokens_lost or 0, "seconds_lost": row.seconds_lost or 0}
    values |= {"category": known(Category, row.category), "result": known(Result, row.result)}
    # Older rows keep the hint of their first error, whatever came of the call.
    in_doubt = any(attempt.detail == Reason.OUTCOME_UNKNOWN for attempt in made)
    values["hint"] = safe_hint(row.category, row.hint, in_doubt)
    return Incident(**values, attempts=tuple(made))
