"""The common reads go through indexes, so they do not slow down as the ledger grows."""

import re
from contextlib import closing

from sqlalchemy import Engine as Sql
from sqlalchemy import event

from benchmarks.ledger import OPEN_QUESTIONS, READS, filled


def plans(ledger, read):
    """The plan of each query that `read` makes."""
    queries, database = [], ledger.store.journal.database

    def note(connection, cursor, statement, values, *_):
        if connection.engine.url == database.url:
            queries.append((statement, values))

    event.listen(Sql, "before_cursor_execute", note)
    try:
        read(ledger)
    finally:
        event.remove(Sql, "before_cursor_execute", note)
    explain = "EXPLAIN QUERY PLAN" if database.is_sqlite else "EXPLAIN"
    with database.reading() as connection:
        if not database.is_sqlite:  # A table this small is scanned by choice, index or not.
            connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
        rows = (connection.exec_driver_sql(f"{explain} {sql}", values) for sql, values in queries)
        return ["\n".join(row[-1] for row in plan) for plan in rows]


def test_each_read_uses_its_index_and_scans_no_table(location):
    indexes = {
        "log": "incidents_by_started_at",
        "log_by_step": "incidents_by_step",
        "log_by_thread": "incidents_by_thread_id",
        "pending": "questions_(by_status|backlog)",
        "by_fingerprint": "incidents_by_fingerprint",
        "last_time": "incidents_by_fingerprint",
        "what_worked": "attempts_by_fingerprint",
    }
    with closing(filled(location, 4000)) as ledger:
        assert len(ledger.pending()) == OPEN_QUESTIONS
        for name, read in READS.items():
            found = plans(ledger, read)
            assert re.search(indexes[name], "\n".join(found)), name
            for line in "\n".join(found).splitlines():
                assert "Seq Scan" not in line, name
                assert not line.startswith("SCAN") or "USING INDEX" in line, name
