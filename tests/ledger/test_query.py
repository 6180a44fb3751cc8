"""A user's own `select()` on the ledger's tables, the same on both databases."""

import pytest
from sqlmodel import delete, func, select, text

from recovery_engine import Ledger, LedgerError
from recovery_engine.ledger import AttemptRow, IncidentRow, QuestionRow
from tests.ledger.entries import pause, recover


def test_rows_can_be_filtered_joined_and_counted(engine):
    recover(engine, "fetch")
    recover(engine, "fetch")
    _, id = pause(engine, "t9")
    query = engine.ledger.query
    [paused] = query(select(IncidentRow).where(IncidentRow.thread_id == "t9"))
    assert query(select(QuestionRow.id).where(QuestionRow.incident_id == paused.id)) == [id]
    retries = select(IncidentRow.step, func.count()).group_by(IncidentRow.step)
    retries = retries.join(AttemptRow, AttemptRow.incident_id == IncidentRow.id)
    assert query(retries.where(AttemptRow.strategy == "retry")) == [("fetch", 2)]


def test_an_unused_ledger_counts_zero(engine):
    assert engine.ledger.query(select(func.count()).select_from(IncidentRow)) == [0]


def test_a_ledger_that_must_exist_is_not_created(tmp_path):
    with pytest.raises(LedgerError, match="There is no ledger"):
        Ledger(tmp_path / "none.db", create=False).query(select(IncidentRow))
    assert not (tmp_path / "none.db").exists()


def test_buffered_records_are_written_first(engine):
    recover(engine)
    engine.ledger.store.journal.write_later((delete(AttemptRow), {}))
    assert engine.ledger.query(select(AttemptRow)) == []


def test_a_query_does_not_wait_for_another_programs_write(engine, host):
    recover(engine)
    with host.connect() as other:
        other.execute(text("update recovery_incidents set step = 'uncommitted'"))
        assert engine.ledger.query(select(IncidentRow.step)) == ["fetch"]


def test_a_query_changes_nothing_and_leaves_no_lock(engine, host):
    recover(engine)
    with pytest.raises(TypeError, match=r"only reads, so give it a select\(\)"):
        engine.ledger.query(delete(IncidentRow))
    [row] = engine.ledger.query(select(IncidentRow).with_for_update())
    row.step = "changed"
    with host.begin() as other:
        other.execute(text("update recovery_incidents set hint = 'written'"))
    assert [(each.step, each.hint) for each in engine.ledger.incidents()] == [("fetch", "written")]


def test_a_query_that_the_database_refuses_leaves_the_ledger_usable(engine):
    with pytest.raises(LedgerError, match="no_such_function"):
        engine.ledger.query(select(func.no_such_function()))
    recover(engine)
    assert engine.ledger.query(select(IncidentRow.result)) == ["recovered"]
