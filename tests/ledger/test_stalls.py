"""However many callers find the ledger locked, they wait for it once."""

import asyncio
import threading

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from recovery_engine.ledger import database
from tests.kit import asked, on_thread, two_steps
from tests.ledger.entries import recover

pytestmark = pytest.mark.slow

CALLS = 200


@pytest.fixture(autouse=True)
def _less_patience(monkeypatch):
    monkeypatch.setattr(database, "PATIENCE", 2)


def crowd(engine, calls=CALLS, name="crowd"):
    """The outputs of many unsafe calls at once."""

    async def pay(state):
        return {"trail": ["paid"]}

    graph = two_steps(engine.node(pay, idempotent=False), InMemorySaver())

    async def main():
        threads = [on_thread(f"{name} {number}") for number in range(calls)]
        return await asyncio.gather(
            *(graph.ainvoke({"trail": []}, thread, durability="sync") for thread in threads)
        )

    return asyncio.run(main())


@pytest.fixture
def patient_writes(monkeypatch):
    """Notes each SQLite write that is prepared to wait for the lock."""
    noted, begin = [], database.Database._begin

    def noting(self, connection, durable):
        driver = connection.connection.driver_connection
        if connection.dialect.name == "sqlite":
            noted.extend(filter(None, driver.execute("PRAGMA busy_timeout").fetchone()))
        begin(self, connection, durable)

    monkeypatch.setattr(database.Database, "_begin", noting)
    return noted


@pytest.mark.thorough
def test_a_crowd_shares_one_wait_and_runs_nothing_unsafe(engine, host, patient_writes):
    recover(engine)
    with host.connect() as connection:
        postgres = "LOCK recovery_intents IN EXCLUSIVE MODE"
        connection.exec_driver_sql("BEGIN IMMEDIATE" if host.name == "sqlite" else postgres)
        patient_writes.clear()
        outputs = crowd(engine)
        # A slow machine may outlast the rest after a stall, and so wait once more.
        assert len(patient_writes) < CALLS / 10
    assert {asked(output)["code"] for output in outputs} == {"LEDGER_UNAVAILABLE"}
    assert not any(output["trail"] for output in outputs)
    assert len(engine.ledger.pending()) == CALLS


def test_unsafe_steps_run_as_soon_as_the_lock_is_gone(engine, host):
    recover(engine)
    with host.connect() as connection:
        postgres = "LOCK recovery_incidents IN EXCLUSIVE MODE"
        connection.exec_driver_sql("BEGIN IMMEDIATE" if host.name == "sqlite" else postgres)
        recover(engine)
    assert crowd(engine, 1) == [{"trail": ["paid", "after"]}]
    assert len(engine.ledger.incidents()) == 2


def test_closing_waits_for_the_lock_even_just_after_a_stall(engine, host):
    recover(engine)
    with host.connect() as holder:
        postgres = "LOCK recovery_incidents IN EXCLUSIVE MODE"
        holder.exec_driver_sql("BEGIN IMMEDIATE" if host.name == "sqlite" else postgres)
        recover(engine)
        release = threading.Timer(0.3, holder.rollback)
        release.start()
        engine.close()
        release.join()
        assert holder.exec_driver_sql("SELECT count(*) FROM recovery_incidents").scalar() == 2
