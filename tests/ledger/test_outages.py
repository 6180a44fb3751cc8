"""A failing ledger never takes the agent down."""

import asyncio
import re
import secrets
import sqlite3
import threading
from contextlib import contextmanager

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from sqlalchemy import Engine as Sql
from sqlalchemy import Pool, event

from recovery_engine import LedgerError
from recovery_engine.ledger import database, journal
from tests.kit import SECRET, Script, asked, busy, denied, on_thread, reply, two_steps
from tests.ledger.entries import recover


@pytest.fixture(autouse=True)
def _little_patience(monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 0.05)


@contextmanager
def locked(host):
    with host.connect() as connection:
        postgres = "LOCK recovery_incidents, recovery_intents IN EXCLUSIVE MODE"
        connection.exec_driver_sql("BEGIN IMMEDIATE" if host.name == "sqlite" else postgres)
        yield


def steps(engine):
    return [incident.step for incident in reversed(engine.ledger.incidents())]


def test_records_wait_out_a_lock(engine, host, caplog):
    recover(engine, "before")
    with locked(host):
        recover(engine, "during")
    assert steps(engine) == ["before", "during"]
    assert re.search(r"(is locked|lock timeout)\. Recovery goes on", caplog.text)
    assert "back; 0 buffered records were lost" in caplog.text


def test_an_unsafe_step_does_not_run_without_its_intent(engine, host):
    recover(engine)
    charge = Script({"trail": ["charged"]})
    graph = two_steps(engine.node(charge, idempotent=False))
    with locked(host):
        question = asked(graph.invoke({"trail": []}, on_thread(), durability="sync"))
    assert (charge.calls, question["code"]) == (0, "LEDGER_UNAVAILABLE")
    engine.answer(question["id"], "retry")
    assert engine.resume(graph)[0].output == {"trail": ["charged", "after"]}


def test_the_buffer_is_bounded_and_keeps_the_newest(make_engine, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(journal, "BUFFER_SIZE", 18)
    (tmp_path / "ledger.db").write_text("not a database\n" * 100)
    engine = make_engine()
    for number in range(20):
        recover(engine, f"step {number}")
    assert (tmp_path / "ledger.db").read_text() == "not a database\n" * 100
    assert caplog.text.count("not a database") == 1
    (tmp_path / "ledger.db").unlink()
    assert steps(engine) == ["step 17", "step 18", "step 19"]
    assert "102 buffered records were lost" in caplog.text


def test_records_wait_for_room_on_a_full_disk(make_engine, caplog):
    engine = make_engine()
    recover(engine, "before")
    engine.close()

    def fill(driver, _):
        if isinstance(driver, sqlite3.Connection):
            driver.execute("PRAGMA max_page_count = 1")

    event.listen(Pool, "connect", fill)
    try:
        for _ in range(30):
            recover(engine, "during")
    finally:
        event.remove(Pool, "connect", fill)
    assert "disk is full" in caplog.text
    engine.close()
    assert steps(engine) == ["before"] + ["during"] * 30


def test_a_graph_pauses_and_resumes_with_no_ledger_at_all(make_engine, tmp_path):
    (tmp_path / "file").touch()
    engine = make_engine(ledger=tmp_path / "file" / "ledger.db")
    graph = two_steps(engine.node(Script(denied())))
    paused = graph.invoke({"trail": []}, on_thread())
    assert graph.invoke(reply(paused, "skip"), on_thread()) == {"trail": ["after"]}


@pytest.mark.slow
def test_records_wait_for_a_server_that_is_down(make_engine, postgres, postgres_url, caplog):
    engine = make_engine(ledger=postgres_url.replace("postgres@", f"postgres:{SECRET}@"))
    recover(engine, "before")
    postgres.crash()
    try:
        recover(engine, "during")
        with pytest.raises(LedgerError, match="refused") as raised:
            engine.ledger.pending()
    finally:
        postgres.start()
    assert steps(engine) == ["before", "during"]
    assert "refused" in caplog.text
    assert SECRET not in caplog.text + str(raised.value) + engine.ledger.name


@pytest.mark.slow
def test_a_record_that_the_server_refuses_holds_up_no_other(make_engine, postgres_url, caplog):
    engine = make_engine(ledger=postgres_url)
    recover(engine, secrets.token_hex(3000))
    recover(engine, "next")
    assert steps(engine) == ["next"]
    assert "That one record is dropped" in caplog.text


def test_no_ledger_call_is_made_on_the_event_loop(engine):
    callers, turns = set(), Script(busy(), denied(), {"trail": ["work"]})

    def note(*_):
        callers.add(threading.current_thread())

    async def work(state):
        return turns(state)

    async def run():
        graph = two_steps(engine.node(work, idempotent=False), InMemorySaver())
        paused = await graph.ainvoke({"trail": []}, on_thread(), durability="sync")
        await asyncio.to_thread(engine.answer, asked(paused)["id"], "retry")
        return await engine.aresume(graph)

    event.listen(Sql, "engine_connect", note)
    try:
        [resumed] = asyncio.run(run())
    finally:
        event.remove(Sql, "engine_connect", note)
    assert resumed.output == {"trail": ["work", "after"]}
    assert callers and threading.current_thread() not in callers
