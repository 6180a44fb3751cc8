"""A write is not repeated when a pause, a kill or an inner graph lies between it and a failure."""

import asyncio
import itertools

import httpx
import pytest
import requests
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import task
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from recovery_engine import Escalation, Failure
from recovery_engine.testing import FaultyService
from tests.agents.kit import Agent, calling, model, tool
from tests.effects.kit import LIMITED, OK, count
from tests.kit import Script, Trail, asked, busy, on_thread

BEGIN = {"trail": []}


@pytest.fixture
def bank():
    with FaultyService(OK).route("/receipt", LIMITED, OK) as service:
        yield service


@pytest.fixture
def pay(bank):
    return lambda state=None: requests.post(f"{bank.url}/pay").raise_for_status()


@pytest.fixture
def receipt(bank):
    return lambda state=None: requests.get(f"{bank.url}/receipt").raise_for_status()


def chain(*nodes, saver=None):
    named = [(f"n{number}", node) for number, node in enumerate(nodes)]
    return StateGraph(Trail).add_sequence(named).add_edge(START, "n0").compile(saver)


def guarded(engine, work, **options):
    return chain(engine.node(work, **options), saver=InMemorySaver())


def approve(state=None):
    interrupt("ok?")


def approved(graph):
    graph.invoke(BEGIN, on_thread())
    return graph.invoke(Command(resume="yes"), on_thread())


def test_a_task_that_paid_before_a_pause_is_not_run_by_a_retry(engine, bank, pay, receipt):
    paying = task(lambda: pay(), name="pay")
    output = approved(guarded(engine, lambda state: (paying().result(), approve(), receipt())))
    assert (count(bank), asked(output)["may_have_acted"]) == (1, True)


def test_an_inner_graph_that_paid_before_a_pause_is_resumed(engine, bank, pay, receipt):
    inner = chain(pay, approve, receipt)
    output = approved(guarded(engine, lambda state: inner.invoke(state)))
    assert (count(bank), count(bank, "/receipt"), output) == (1, 2, BEGIN)


@pytest.mark.parametrize("pauses", [True, False])
def test_an_inner_graph_that_paid_is_not_started_on_new_input(engine, bank, pay, receipt, pauses):
    inner, stamps = chain(pay, *[approve] * pauses, receipt), itertools.count()
    graph = guarded(engine, lambda state: inner.invoke({"trail": [next(stamps)]}))
    output = approved(graph) if pauses else graph.invoke(BEGIN, on_thread())
    assert (count(bank), asked(output)["may_have_acted"]) == (1, True)


def test_no_alternative_follows_an_inner_graph_that_paid(engine, bank, pay):
    inner, other = chain(pay, approve, Script(KeyError("total"))), Script(BEGIN)
    output = approved(guarded(engine, lambda state: inner.invoke(state), alternatives=[other]))
    assert (count(bank), other.calls, asked(output)["unsafe"]) == (1, 0, True)


def test_no_worker_wakes_a_node_that_paid_while_its_inner_graph_paused(engine, bank, pay, clock):
    inner = chain(engine.node(Script(busy())))

    def work(state):
        try:
            return inner.invoke(state)
        finally:
            pay()

    graph = guarded(engine, work)
    assert asked(graph.invoke(BEGIN, on_thread()))["parked"] is False
    worker = engine.worker(graph)
    for _ in range(5):
        clock.advance(120)
        worker.run_once()
    assert (count(bank), [q.parked for q in engine.ledger.pending()]) == (1, [False])


def test_a_request_that_outlives_its_node_in_an_inner_graph_is_sent(engine, bank):
    background, go = [], asyncio.Event()

    async def audit():
        await go.wait()
        async with httpx.AsyncClient() as client:
            await client.post(f"{bank.url}/pay")

    async def start(state):
        background.append(asyncio.create_task(audit()))

    inner = chain(start, lambda state: None)

    async def work(state):
        await inner.ainvoke(state)
        go.set()
        await background[0]

    assert asyncio.run(guarded(engine, work).ainvoke(BEGIN, on_thread())) == BEGIN
    assert count(bank) == 1


def test_a_fix_that_logs_in_does_not_bar_the_node_around_it(engine, bank, receipt):
    def log_in(diagnosis):
        requests.post(f"{bank.url}/login")

    fetch = engine.step(Script(Failure("expired", category="configuration"), 1), fix=log_in)
    graph = guarded(engine, lambda state: fetch() and receipt())
    assert (graph.invoke(BEGIN, on_thread()), count(bank, "/login")) == (BEGIN, 1)


@pytest.mark.parametrize("in_a_graph", [True, False])
def test_a_killed_retry_does_not_repeat_the_unsafe_step_inside_it(engine, monkeypatch, in_a_graph):
    paid = []
    charge = engine.step(lambda state: paid.append(1), name="charge", idempotent=False)
    inner, first, last = chain(charge), Script(busy(), None), Script(SystemExit(), None)

    def work(state):
        first()
        inner.invoke(state) if in_a_graph else charge(state)
        last()

    # A killed process writes nothing more, so its attempt stays "running".
    incidents, graph = engine.ledger.store.incidents, guarded(engine, work)
    put = incidents.put
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(incidents, "put", lambda *rows: paid or put(*rows))
        graph.invoke(BEGIN, on_thread(), durability="sync")
    output = graph.invoke(None, on_thread())
    assert (paid, "__interrupt__" in output) == ([1], not in_a_graph)


def test_a_tools_write_counts_when_a_step_after_it_asks(engine, pay):
    check = engine.step(Script(KeyError("receipt")), name="check")
    order = tool("order", lambda query: (pay(), check()))
    question = asked(Agent(engine).build(model(calling("order")), order).say())
    assert Escalation.from_dict(question).may_have_acted
