"""By the databases' own counts, no answer and no step of a worker reads through the backlog."""

from contextlib import contextmanager

import psycopg
import pytest
from sqlalchemy import Engine as Sql
from sqlalchemy import event, insert, select

from recovery_engine import Policy
from recovery_engine.ledger.questions import UNPARKED
from recovery_engine.ledger.tables import questions
from tests.kit import eventually
from tests.outages.kit import Site

BACKLOG = 5000
_ROWS_READ = """
    SELECT seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = t.relid)
    FROM pg_stat_user_tables t WHERE relname = 'recovery_questions'
"""
_CLIENTS = """
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type = 'client backend'
"""


def pile_up(engine, *, analyzed):
    """Copies of the last parked question: some queue behind it, and older ones are closed."""
    journal = engine.ledger.store.journal
    last = journal.rows(select(questions).order_by(questions.c.seq))[-1]._asdict()
    del last["seq"]
    names = ("id", "incident_id", "thread_id")
    copies = [last | dict.fromkeys(names, f"copy-{n}") for n in range(BACKLOG)]
    closed = UNPARKED | {"status": "carried_out", "automatic_at": None}
    history = [
        copy | closed | {"id": f"old-{n}", "seq": n - BACKLOG} for n, copy in enumerate(copies)
    ]
    with journal.transaction() as connection:
        if not journal.database.is_sqlite:
            connection.exec_driver_sql(
                "ALTER TABLE recovery_questions SET (autovacuum_enabled=off)"
            )
        connection.execute(insert(questions), history)
        connection.execute(insert(questions), copies)
        if analyzed:
            connection.exec_driver_sql("ANALYZE")


@contextmanager
def on_sqlite(engine, location):
    """Notes the instructions of each statement, of which a row takes several."""
    counts = []

    def count():
        counts[-1] += 100

    def watch(connection, cursor, *_):
        counts.append(0)
        cursor.connection.set_progress_handler(count, 100)

    event.listen(Sql, "before_cursor_execute", watch)
    try:
        yield counts
    finally:
        event.remove(Sql, "before_cursor_execute", watch)


@contextmanager
def on_postgres(engine, location):
    """Notes the rows of all the statements together. A session reports them as it ends."""
    counts = []
    with psycopg.connect(location, autocommit=True) as server:

        def rows_read():
            engine.ledger.close()
            eventually(lambda: server.execute(_CLIENTS).fetchone() == (1,))
            return server.execute(_ROWS_READ).fetchone()[0]

        before = rows_read()
        yield counts
        counts.append(rows_read() - before)


@pytest.mark.parametrize("analyzed", [False, True], ids=["fresh", "analyzed"])
@pytest.mark.thorough
def test_nothing_reads_through_the_backlog(make_engine, location, analyzed):
    engine = make_engine(ledger=location, policy=Policy(max_retries=0, default_answer="skip"))
    site = Site(engine).park(8)
    pile_up(engine, analyzed=analyzed)
    counting = on_postgres if location.startswith("postgresql") else on_sqlite
    with counting(engine, location) as counts:
        fault = site.question().fingerprint
        for only in ({}, {"step": "work"}, {"fingerprint": fault}, {"step": "another"}):
            engine.ledger.pending(limit=5, **only)
        engine.answer(site.question("t0").id[:6], "skip")
        engine.hold(site.question("t1").id)
        assert site.work_for(60, every=60) == ["t0"]
        site.fault = None
        assert len(site.work_for(90, every=90)) == 3
    assert 0 < max(counts) < BACKLOG
