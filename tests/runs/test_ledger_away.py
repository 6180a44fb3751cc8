"""Writes that an unmarked step begins while the ledger cannot record them."""

import asyncio
import socket
import sqlite3
from contextlib import closing
from contextvars import Context
from pathlib import Path

import httpx
import psycopg
import pytest
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from recovery_engine.core.signals import RunEnds
from recovery_engine.graph.checkpointer import awaitable
from tests.kit import Trail, on_thread, sqlite_saver
from tests.runs.shop import Shop, killed

pytestmark = pytest.mark.slow


def killed_in_an_outage(folder, bank, shape="nodes", dies="pay"):
    shop = killed(folder, bank, dies, shape, loses_the_ledger=True)
    shop.rename_table("away", "recovery_writes")
    return shop


@pytest.mark.parametrize("shape", ["nodes", "async", "subgraph"])
def test_a_worker_does_not_repeat_one(tmp_path, bank, shape):
    shop = killed_in_an_outage(tmp_path, bank, shape)
    shop.work(carry_on=True)
    [question] = shop.engine.ledger.pending()
    assert (question.reason, question.step, len(bank.requests)) == ("outcome_unknown", "pay", 1)
    shop.engine.answer(question.id, "partial", {"trail": ["pay"]})
    assert [each.outcome for each in shop.work()] == ["finished"]
    assert (shop.trail, len(bank.requests)) == (["quote", "pay", "ship"], 1)


def test_one_that_no_step_can_hold_back_stops_the_worker_until_a_person_knows(tmp_path, bank):
    shop = killed_in_an_outage(tmp_path, bank, "step_among_guarded_nodes")
    for _ in range(2):
        shop.work(carry_on=True)
    [question] = shop.engine.ledger.pending()
    assert (question.may_have_acted, len(bank.requests)) == (True, 1)
    shop.engine.answer(question.id, "retry")
    assert [each.outcome for each in shop.work()] == ["finished"]
    assert (len(bank.requests), shop.engine.ledger.pending()) == (2, [])


@pytest.mark.parametrize("input", [None, {"trail": []}], ids=["carried on", "a new turn"])
def test_the_programs_next_run_asks_about_it(tmp_path, bank, input):
    shop = killed_in_an_outage(tmp_path, bank)
    shop.graph.invoke(input, on_thread(), interrupt_before=input and ["pay"])
    [question] = shop.engine.ledger.pending()
    assert (question.reason, question.step, len(bank.requests)) == ("outcome_unknown", "pay", 1)


def test_a_stop_leaves_it_in_doubt(tmp_path, bank):
    shop = killed_in_an_outage(tmp_path, bank, "agent")
    shop.engine.answer(shop.engine.ledger.pending()[0].id, "stop")
    assert [each.outcome for each in shop.work()] == ["stopped"]
    output = shop.graph.invoke({"messages": ["Try again."]}, on_thread())
    assert (output["__interrupt__"][0].value["reason"], len(bank.requests)) == (
        "outcome_unknown",
        1,
    )


def test_a_worker_knows_of_one_from_a_resume_that_the_ledger_never_heard_of(tmp_path, bank):
    killed(tmp_path, bank, "quote").rename_table("recovery_runs", "away")
    shop = killed(tmp_path, bank, "pay", resumes=True)
    shop.rename_table("away", "recovery_runs")
    shop.work(carry_on=True)
    [question] = shop.engine.ledger.pending()
    assert (question.reason, len(bank.requests)) == ("outcome_unknown", 1)


def test_one_whose_result_was_saved_needs_no_person(tmp_path, bank):
    shop = killed_in_an_outage(tmp_path, bank, dies="ship, at once")
    assert [each.outcome for each in shop.work(carry_on=True)] == ["finished"]
    assert (len(bank.requests), shop.engine.ledger.pending()) == (1, [])


def test_a_run_that_outlives_the_outage_is_asked_nothing_about_it(tmp_path, bank):
    shop, faults, outages = Shop(tmp_path, bank.url), [ConnectionError()], ["away"]

    def quote(state):  # A failure keeps the run on record through its pause.
        if faults:
            raise faults.pop()

    def pay(state):
        if outages:
            shop.rename_table("recovery_writes", outages.pop())
            httpx.post(bank.url)
            shop.rename_table("away", "recovery_writes")
        return {"trail": [interrupt("Ship it?")]}

    graph = shop.guarded(StateGraph(Trail).add_sequence([quote, pay]).add_edge(START, "quote"))
    graph.invoke(shop.input, on_thread())
    assert graph.invoke(Command(resume="yes"), on_thread()) == {"trail": ["yes"]}


@pytest.mark.parametrize("is_async", [False, True])
def test_none_is_sent_if_the_checkpointer_is_away_too(make_engine, postgres, bank, is_async):
    location, crashes = postgres.new_database(), [postgres.crash]
    engine = make_engine(ledger=location)

    def pay(state):
        httpx.post(bank.url)

    async def apay(state):
        async with httpx.AsyncClient() as client:
            await client.post(bank.url)

    def crash(state):
        while crashes:
            Context().run(crashes.pop())  # Or starting pg_ctl would be the first write.
        return asyncio.run(apay(state)) if is_async else pay(state)

    builder = StateGraph(Trail).add_node("pay", engine.node(crash)).add_edge(START, "pay")
    try:
        with (
            PostgresSaver.from_conn_string(location) as saver,
            pytest.raises((RunEnds, psycopg.Error)),
        ):
            saver.setup()
            builder.compile(saver).invoke({"trail": []}, on_thread(), durability="sync")
    finally:
        postgres.start()
    assert bank.requests == []
    with PostgresSaver.from_conn_string(location) as saver:
        engine.ledger.carry_on(engine.ledger.runs(status="failed")[0].id)
        assert [each.outcome for each in engine.resume(builder.compile(saver))] == ["finished"]
    assert len(bank.requests) == 1


@pytest.mark.parametrize("ledger", ["in that file", "on a server that is away"])
def test_a_step_whose_own_transaction_locks_the_checkpoints_goes_on(
    make_engine, tmp_path, bank, ledger
):
    path = tmp_path / "everything.db"
    with socket.create_server(("127.0.0.1", 0)) as closed:
        away = f"postgresql://127.0.0.1:{closed.getsockname()[1]}/ledger"
    engine = make_engine(ledger=path if ledger == "in that file" else away)

    def pay(state):
        with closing(sqlite3.connect(path)) as shop, shop:
            shop.execute("BEGIN IMMEDIATE")
            httpx.post(bank.url)
        return {"trail": ["pay"]}

    builder = StateGraph(Trail).add_node("pay", engine.node(pay)).add_edge(START, "pay")
    with SqliteSaver.from_conn_string(str(path)) as saver:
        output = builder.compile(saver).invoke({"trail": []}, on_thread(), durability="sync")
    assert (output, len(bank.requests)) == ({"trail": ["pay"]}, 1)


def test_the_log_of_a_ledger_that_only_healthy_runs_use_stays_short(engine, tmp_path):
    builder = StateGraph(Trail).add_node("idle", engine.node(lambda state: None))
    graph = builder.add_edge(START, "idle").compile(awaitable(sqlite_saver()))

    async def run_many():
        for number in range(300):
            await graph.ainvoke({"trail": []}, on_thread(str(number)), durability="exit")

    asyncio.run(run_many())
    assert Path(f"{engine.ledger.name}-wal").stat().st_size < 10 << 20
