"""A thread's runs and incidents, in the order in which they happened."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select

from recovery_engine.inbox.standing import AnswerState, standings
from recovery_engine.ledger.ledger import Ledger, Store
from recovery_engine.ledger.questions import WAKE, paused_in
from recovery_engine.ledger.records import Incident, Run
from recovery_engine.ledger.tables import questions
from recovery_engine.protocol.questions import Status

_MOST = 200


@dataclass(frozen=True, slots=True)
class Chapter:
    """A run with its incidents, or one incident whose run is not recorded."""

    run: Run | None
    incidents: list[Incident]


@dataclass(frozen=True, slots=True)
class Story:
    chapters: list[Chapter]
    runs: list[Run]
    incidents: list[Incident]
    asked: dict[str, list[AnswerState]]
    """Each incident's questions, without those that a worker only woke."""
    parked: set[str]
    is_cut: bool
    """Whether older runs or incidents are left out."""


def story_of(ledger: Ledger, thread_id: str) -> Story:
    runs = ledger.runs(thread_id=thread_id, limit=_MOST + 1)
    incidents = ledger.incidents(thread_id=thread_id, limit=_MOST + 1)
    is_cut = max(len(runs), len(incidents)) > _MOST
    runs, incidents = runs[:_MOST][::-1], incidents[:_MOST][::-1]
    by_run = {run.id: Chapter(run, []) for run in runs}
    chapters = list(by_run.values())
    for incident in incidents:
        if incident.run_id in by_run:
            by_run[incident.run_id].incidents.append(incident)
        else:
            chapters.append(Chapter(None, [incident]))
    chapters.sort(key=lambda chapter: (chapter.run or chapter.incidents[0]).started_at)
    asked = defaultdict(list)
    found = ledger.store.questions.find(thread_id=thread_id)
    for each in standings(ledger.store, [p for p in found if p.question.answer != WAKE]):
        asked[each.question.incident_id].append(each)
    return Story(chapters, runs, incidents, asked, parked_among(ledger.store, incidents), is_cut)


def parked_among(store: Store, incidents: Sequence[Incident]) -> set[str]:
    """Return the ids of those that a worker retries by itself."""
    going_on = [incident.id for incident in incidents if incident.ended_at is None]
    # With + "", no planner reads the index of all open questions.
    theirs = questions.c.incident_id.in_(going_on), questions.c.status + "" == Status.OPEN
    rows = store.journal.rows(select(questions).where(*theirs)) if going_on else []
    return {row.incident_id for row in rows if paused_in(row, store.journal.now()).question.parked}
