"""Remove old records, a few at a time, so that no agent waits long for the ledger."""

import time
from collections import Counter
from contextlib import closing

from sqlalchemy import ColumnElement, Table, delete, exists, func, select, tuple_

from recovery_engine.ledger import notices
from recovery_engine.ledger.database import Database
from recovery_engine.ledger.journal import Journal
from recovery_engine.ledger.questions import IS_UNSETTLED, RUN_HAS_A_QUESTION
from recovery_engine.ledger.records import Pruned
from recovery_engine.ledger.tables import (
    attempts,
    incidents,
    intents,
    later_faults,
    leases,
    questions,
    remembered,
    run_totals,
    runs,
    task_messages,
    tasks,
    totals,
    transitions,
    verdicts,
    words,
    writes,
)
from recovery_engine.ledger.tasks import ENDED, file_beside

BATCH = 500


def prune(journal: Journal, before: float) -> Pruned:
    removed: Counter[str] = Counter()
    old = select(incidents.c.id).where(_is_over(before)).order_by(incidents.c.started_at)
    while ids := [row.id for row in journal.rows(old.limit(BATCH))]:
        with journal.transaction() as connection:
            theirs = select(incidents.c.seq).where(incidents.c.id.in_(ids))
            for table in (words, later_faults):
                connection.execute(delete(table).where(table.c.incident_seq.in_(theirs)))
            for name, statement in {
                "questions": delete(questions).where(
                    questions.c.incident_id.in_(ids), ~IS_UNSETTLED
                ),
                "attempts": delete(attempts).where(attempts.c.incident_id.in_(ids)),
                "incidents": delete(incidents).where(incidents.c.id.in_(ids)),
            }.items():
                removed[name] += connection.execute(statement).rowcount
        _let_others_write(len(ids))
    for table, unneeded in _others(before).items():
        key = tuple_(*table.primary_key)
        some = select(*table.primary_key).where(unneeded).limit(BATCH)
        while keys := [tuple(row) for row in journal.rows(some)]:
            with journal.transaction() as connection:
                gone = connection.execute(delete(table).where(key.in_(keys), unneeded))
                removed["runs" if table is runs else "other"] += gone.rowcount
            _let_others_write(len(keys))
    removed["tasks"] = _prune_tasks(journal, before)
    if (path := file_beside(journal.database)) and path.exists():
        with closing(Database(path, create=True)) as beside:
            removed["tasks"] += _prune_tasks(Journal(beside, journal.now), before)
    return Pruned(**removed)


def _prune_tasks(journal: Journal, before: float) -> int:
    """Delete old tasks. One that has ended never changes, so it is safe to choose it first."""
    over = tasks.c.state.in_(ENDED), tasks.c.changed_ns < int(max(before, 0) * 1e9)
    removed = 0
    while ids := [row.id for row in journal.rows(select(tasks.c.id).where(*over).limit(BATCH))]:
        with journal.transaction() as connection:
            connection.execute(delete(task_messages).where(task_messages.c.task_id.in_(ids)))
            removed += connection.execute(delete(tasks).where(tasks.c.id.in_(ids))).rowcount
        _let_others_write(len(ids))
    return removed


def _is_over(before: float) -> ColumnElement[bool]:
    """Match incidents in which nothing has happened since `before`, and nothing waits to."""
    its_attempt, its_question = (t.c.incident_id == incidents.c.id for t in (attempts, questions))
    return (
        (incidents.c.started_at < before)
        & (func.coalesce(incidents.c.ended_at, incidents.c.started_at) < before)
        & ~exists().where(its_attempt, attempts.c.started_at + attempts.c.wait >= before)
        & ~exists().where(its_question, IS_UNSETTLED | (questions.c.answered_at >= before))
    )


def _others(before: float) -> dict[Table, ColumnElement[bool]]:
    later = transitions.alias()
    return {
        runs: (runs.c.ended_at < before)
        & ~RUN_HAS_A_QUESTION
        & ~exists().where(incidents.c.run_id == runs.c.id),
        writes: ~exists().where(runs.c.id == writes.c.run_id),
        run_totals: run_totals.c.minute < before - 60,
        leases: (leases.c.until < min(before, time.time()))
        & ~exists().where(runs.c.owner == leases.c.thread_id),
        # An intent that never ended is all that keeps a killed call from being made again.
        intents: (intents.c.ended_at < before)
        & ~exists().where(questions.c.thread_id == intents.c.thread_id, IS_UNSETTLED)
        & ~exists().where(leases.c.thread_id == intents.c.thread_id),
        # A circuit's latest transition is its present state.
        transitions: (transitions.c.at < before)
        & exists().where(
            later.c.dependency == transitions.c.dependency, later.c.seq > transitions.c.seq
        ),
        totals: totals.c.minute < before - 60,
        remembered: remembered.c.until < before,
        verdicts: (verdicts.c.asked_at < before)
        & ~exists().where(incidents.c.fingerprint == verdicts.c.fingerprint),
        **notices.unneeded(before),
    }


def _let_others_write(batch: int) -> None:
    """Pause after a full batch, since a SQLite writer gets the lock only if it is free."""
    if batch == BATCH:
        time.sleep(0.02)
