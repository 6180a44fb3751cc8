"""A SQLite ledger that is deleted, moved or replaced while it is in use."""

import asyncio
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from sqlalchemy import Engine as Sql
from sqlalchemy import event

from recovery_engine import Ledger, LedgerError
from recovery_engine.core.housekeeping import do_chores
from tests.kit import asked, on_thread, two_steps
from tests.ledger.entries import at_once, pause, recover

NOTICE = "was deleted, moved or replaced"


@pytest.fixture
def location(tmp_path):
    return tmp_path / "kept é 100%?#" / "ledger.db"


def delete(location, pattern="ledger.db*"):
    for file in location.parent.glob(pattern):
        file.unlink()


def elsewhere(location, query):
    """What another process finds in the file."""
    program = "import sqlite3, sys\nfor r in sqlite3.connect(sys.argv[1]).execute(sys.argv[2]):"
    command = [sys.executable, "-c", f"{program} print(r[0])", location, query]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def steps(location):
    assert elsewhere(location, "PRAGMA integrity_check") == ["ok"]
    return elsewhere(location, "SELECT step FROM recovery_incidents ORDER BY seq")


@pytest.mark.parametrize("pattern", ["ledger.db*", "ledger.db", None])
def test_a_deleted_ledger_is_made_anew_with_one_warning(engine, location, caplog, pattern):
    recover(engine, "before")
    delete(location, pattern) if pattern else shutil.rmtree(location.parent)
    at_once(lambda _: recover(engine, "after"), range(8))
    assert steps(location) == ["after"] * 8
    assert caplog.text.count(NOTICE) == 1


def test_chores_open_no_ledger_that_is_closed_or_unused(engine, make_engine, location):
    recover(engine, "before")
    engine.close()
    for idle in (engine, make_engine(ledger=location)):
        do_chores(idle.services)
        assert [file.name for file in location.parent.glob("ledger*")] == ["ledger.db"]


def test_a_deleted_log_loses_nothing(engine, make_engine, location):
    other = make_engine(ledger=location)
    recover(engine, "first")
    recover(other, "second")
    delete(location, "ledger.db-*")
    recover(engine, "third")
    recover(other, "fourth")
    assert steps(location) == ["first", "second", "third", "fourth"]


def test_a_moved_ledger_keeps_its_records(engine, location):
    recover(engine, "before")
    moved = location.rename(location.with_name("old.db"))
    recover(engine, "after")
    assert (steps(moved), steps(location)) == (["before"], ["after"])


def test_a_replacement_is_opened_without_the_old_log(engine, make_engine, location, tmp_path):
    with make_engine(ledger=tmp_path / "backup.db") as backup:
        recover(backup, "restored")
    recover(engine, "before")
    (tmp_path / "backup.db").replace(location)
    recover(engine, "after")
    assert steps(location) == ["restored", "after"]


def test_a_link_that_is_pointed_elsewhere_leaves_the_old_ledger_whole(
    engine, make_engine, location, tmp_path, caplog
):
    link = tmp_path / "link.db"
    link.symlink_to(location)
    linked = make_engine(ledger=link)
    recover(engine, "direct")
    recover(linked, "before")
    link.unlink()
    link.symlink_to(tmp_path / "next.db")
    recover(linked, "after")
    recover(engine, "direct")
    assert (steps(location), steps(link)) == (["direct", "before", "direct"], ["after"])
    assert caplog.text.count(NOTICE) == 1


def test_a_new_process_is_not_misled_by_a_log_that_another_still_holds(engine, location):
    recover(engine, "before")
    location.unlink()
    program = "import sys, recovery_engine as r\nr.Ledger(sys.argv[1]).store.leases.take('t', 'h')"
    subprocess.run([sys.executable, "-c", program, location], check=True)
    recover(engine, "after")
    assert steps(location) == ["after"]
    assert elsewhere(location, "SELECT holder FROM recovery_leases") == ["h"]


def test_a_reader_follows_the_path_and_creates_nothing(engine, location):
    pause(engine, "before")
    with closing(Ledger(location, create=False)) as reader:
        assert [question.thread_id for question in reader.pending()] == ["before"]
        delete(location)
        with pytest.raises(LedgerError, match="There is no ledger"):
            reader.pending()
        assert not location.exists()
        pause(engine, "after")
        assert [question.thread_id for question in reader.pending()] == ["after"]


def test_healthy_calls_do_not_bring_it_back(engine, location):
    recover(engine)
    shutil.rmtree(location.parent)
    engine.step(int)()
    engine.close()
    assert not location.parent.exists()


def test_an_unsafe_call_that_was_cut_off_is_not_repeated(engine, location):
    calls = []

    async def main():
        called = asyncio.Event()

        async def pay(state):
            calls.append(state)
            if not called.is_set():
                called.set()
                await asyncio.Future()

        graph = two_steps(engine.node(pay, idempotent=False), InMemorySaver())
        run = asyncio.create_task(graph.ainvoke({"trail": []}, on_thread(), durability="sync"))
        await called.wait()
        run.cancel()
        await asyncio.wait([run])
        delete(location)
        return await graph.ainvoke(None, on_thread(), durability="sync")

    assert (asked(asyncio.run(main()))["reason"], len(calls)) == ("outcome_unknown", 1)


def test_a_deletion_while_the_intent_is_written_is_noticed_before_the_call(engine, location):
    recover(engine)

    def pay(state):
        with closing(sqlite3.connect(f"{location.as_uri()}?mode=ro", uri=True)) as ledger:
            return {"trail": [bool(ledger.execute("SELECT * FROM recovery_intents").fetchall())]}

    graph = two_steps(engine.node(pay, idempotent=False))
    struck = []

    def strike(connection, cursor, statement, *_):
        if "INTO recovery_intents" in statement and not struck:
            struck.append(delete(location))

    event.listen(Sql, "after_cursor_execute", strike)
    try:
        assert graph.invoke({"trail": []}, on_thread(), durability="sync")["trail"][0] is True
    finally:
        event.remove(Sql, "after_cursor_execute", strike)
    assert [incident.code for incident in engine.ledger.incidents()] == ["LEDGER_UNAVAILABLE"]


def test_a_lease_outlives_the_file(engine, location):
    leases = engine.ledger.store.leases
    assert leases.take("t1", "first")
    delete(location)
    assert (leases.take("t1", "second"), leases.renew("t1", "first")) == (False, True)
