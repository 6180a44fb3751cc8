"""A new turn outranks a worker, and a cancelled run sends nothing more."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import Command

from recovery_engine import Engine
from recovery_engine.core import turns
from recovery_engine.graph.checkpointer import awaitable
from recovery_engine.testing import Reply
from tests.agents.kit import calling, is_paired, model, tool
from tests.kit import Script, Trail, asked, busy, denied, eventually, on_thread, sqlite_saver


class Gate:
    """Holds the first caller until it is opened."""

    def __init__(self):
        self.reached, self.open = threading.Event(), threading.Event()

    def __call__(self):
        if not self.reached.is_set():
            self.reached.set()
            assert self.open.wait(30)

    def meanwhile(self, held, other):
        with ThreadPoolExecutor(1) as pool:
            first = pool.submit(held)
            try:
                assert self.reached.wait(30)
                second = other()
            finally:
                self.open.set()
            return first.result(), second


@pytest.fixture(params=[InMemorySaver, sqlite_saver])
def saver(request):
    return request.param()


def chain(engine, saver, **nodes):
    builder = StateGraph(Trail).add_sequence(list(nodes.items())).add_edge(START, next(iter(nodes)))
    return engine.protect(builder).compile(checkpointer=saver)


def woken_to_pay(engine, saver, pay):
    """A graph whose first turn is parked before its payment. "cancel" makes a turn pay nothing."""
    quote = Script(*[busy()] * 4, {})

    def paying(state):
        return {"trail": ["cancelled" if "cancel" in state["trail"] else pay() and "paid"]}

    graph = chain(engine, saver, quote=quote, pay=paying)
    assert asked(graph.invoke({"trail": ["order"]}, on_thread()))["parked"]
    engine.services.clock.advance(120)
    return graph


def test_a_worker_that_is_outranked_begins_no_write_and_saves_nothing(engine, saver, bank):
    gate = Gate()
    graph = woken_to_pay(engine, saver, lambda: gate() or httpx.post(bank.url))
    [resumed], _ = gate.meanwhile(
        engine.worker(graph).run_once, lambda: graph.invoke({"trail": ["cancel"]}, on_thread())
    )
    assert graph.get_state(on_thread()).values["trail"] == ["order", "cancel", "cancelled"]
    assert (resumed.outcome, bank.requests, engine.ledger.pending()) == ("superseded", [], [])
    assert [run.status for run in engine.ledger.runs()] == ["cancelled"]


def test_a_write_that_it_had_in_flight_holds_the_new_turns_node_back(engine, saver, bank):
    gate = Gate()
    graph = woken_to_pay(engine, saver, lambda: (httpx.post(bank.url), gate()))
    _, output = gate.meanwhile(
        engine.worker(graph).run_once, lambda: graph.invoke({"trail": ["again"]}, on_thread())
    )
    assert (asked(output)["reason"], len(bank.requests)) == ("outcome_unknown", 1)
    [question] = engine.ledger.pending()
    engine.answer(question.id, "partial", {"trail": ["paid"]})
    assert engine.resume(graph)[0].output == {"trail": ["order", "again", "paid"]}


@pytest.mark.parametrize("options", [{}, {"idempotent": False}])
def test_the_new_turns_model_hears_of_it_even_if_it_has_since_succeeded(engine, bank, options):
    gate, sent = Gate(), threading.Event()
    pay = tool("pay", lambda query: (httpx.post(bank.url), gate()) and "paid")
    chat = model(calling("quote"), calling("pay"), calling("wait"), calling("pay"))
    wait = tool("wait", lambda query: gate.open.set() or sent.wait(30))
    tools = [tool("quote", Script(*[busy()] * 4, "9 EUR")), pay, wait]
    middleware = [engine.middleware({"pay": options})]
    agent = create_agent(chat, tools, middleware=middleware, checkpointer=sqlite_saver())
    agent.invoke({"messages": ["Tea."]}, on_thread())
    engine.services.clock.advance(120)
    _, output = gate.meanwhile(
        lambda: (engine.worker(agent).run_once(), sent.set()),
        lambda: agent.invoke({"messages": ["Again."]}, on_thread()),
    )
    assert "Step 'pay' had begun" in str(chat.prompts[2]) and is_paired(chat.prompts[2])
    assert (asked(output)["reason"], len(bank.requests)) == ("outcome_unknown", 1)


@pytest.mark.parametrize("had_paid", [False, True])
@pytest.mark.parametrize("way", ["edit", "edit and resume", "command"])
def test_any_other_change_of_the_thread_outranks_a_worker_too(engine, saver, bank, way, had_paid):
    gate, steps = Gate(), [lambda: gate(), lambda: httpx.post(bank.url)]
    graph = woken_to_pay(
        engine, saver, lambda: [step() for step in steps[:: -1 if had_paid else 1]]
    )

    def cancel():
        if way == "command":
            return graph.invoke(Command(update={"trail": ["cancel"]}), on_thread())
        graph.update_state(on_thread(), {"trail": ["cancel"]}, as_node="quote")
        return way != "edit" and graph.invoke(None, on_thread())

    gate.meanwhile(engine.worker(graph).run_once, cancel)
    engine.worker(graph).run_once()
    assert "paid" not in graph.get_state(on_thread()).values["trail"]
    assert len(bank.requests) == had_paid
    assert [question.reason for question in engine.ledger.pending()] == [
        "outcome_unknown"
    ] * had_paid


def test_a_wake_stops_at_the_breakpoints_that_the_run_was_given(engine, saver):
    pay = Script({})
    graph = chain(engine, saver, quote=Script(*[busy()] * 4, {}), pay=pay)
    graph.invoke({"trail": []}, on_thread(), interrupt_before=["pay"])
    engine.services.clock.advance(120)
    assert ([each.outcome for each in engine.worker(graph).run_once()], pay.calls) == (
        ["paused"],
        0,
    )


def test_a_thread_of_the_same_name_in_another_checkpointer_outranks_nothing(engine):
    gate = Gate()
    graph = woken_to_pay(engine, sqlite_saver(), lambda: gate() or True)
    other = chain(engine, sqlite_saver(), greet=lambda state: {})
    [resumed], _ = gate.meanwhile(
        engine.worker(graph).run_once,
        lambda: [other.invoke({"trail": []}, on_thread()) for _ in "ab"],
    )
    assert resumed.output == {"trail": ["order", "paid"]}


def test_two_turns_at_once_both_run_as_they_do_with_no_engine(engine, bank):
    gate = Gate()
    graph = chain(engine, sqlite_saver(), pay=lambda s: gate() or (httpx.post(bank.url) and {}))
    gate.meanwhile(*[lambda: graph.invoke({"trail": []}, on_thread())] * 2)
    assert (len(bank.requests), engine.ledger.runs()) == (2, [])


@pytest.mark.parametrize("is_quick", [True, False])
def test_a_new_turn_waits_a_little_for_an_undo_and_else_a_person_is_asked(
    engine, monkeypatch, is_quick
):
    gate, undone = Gate(), []
    if is_quick:
        wait = turns.wait_until
        monkeypatch.setattr(turns, "wait_until", lambda *args: gate.open.set() or wait(*args))
    else:
        monkeypatch.setattr(turns, "_WAIT_FOR_AN_UNDO", 0)

    def cancel(arguments, result):
        if arguments["query"] == "b":
            gate()
        undone.append(arguments["query"])

    chat = model(*(calling("book", query=room) for room in "abc"), calling("pay"))
    tools = [tool("book", str), tool("pay", Script(denied()))]
    middleware = [engine.middleware({"book": {"idempotent": False, "undo": cancel}})]
    agent = create_agent(chat, tools, middleware=middleware, checkpointer=sqlite_saver())
    engine.answer(asked(agent.invoke({"messages": ["A trip."]}, on_thread()))["id"], "undo")
    gate.meanwhile(
        engine.worker(agent).run_once, lambda: agent.invoke({"messages": ["Hello?"]}, on_thread())
    )
    told, pending = str(chat.prompts[-1]), engine.ledger.pending()
    if is_quick:
        assert (undone, pending, "were undone: book x3" in told) == (["c", "b", "a"], [], True)
    else:
        progress = "Undone: book. Not undone: book x2."
        assert undone == ["c", "b"] and progress in told
        assert any(progress in question.report for question in pending)


def cancelled(graph, when):
    async def run():
        task = asyncio.create_task(graph.ainvoke({"trail": []}, on_thread()))
        await asyncio.to_thread(eventually, when.reached.is_set)
        task.cancel()
        await asyncio.wait([task])
        when.open.set()

    asyncio.run(run())  # It waits for the node's thread as it ends.


@pytest.mark.parametrize(("before", "sent"), [(["GET"], 1), (["POST"], 2), (["PUT"], 2)])
def test_a_cancelled_runs_sync_node_writes_only_if_it_had_begun_to(engine, bank, before, sent):
    gate = Gate()

    def pay(state):
        for method in before:
            httpx.request(method, f"{bank.url}/lock")
        gate()
        httpx.post(f"{bank.url}/order")

    cancelled(chain(engine, InMemorySaver(), pay=pay), gate)
    assert len(bank.requests) == sent


def test_a_cancelled_run_is_not_retried_or_carried_on_unless_a_person_says_so(
    tmp_path, clock, bank
):
    gate = Gate()
    clock.sleep = lambda seconds: gate() or clock.advance(seconds)
    bank.route("/", Reply(429, headers={"retry-after": "1"}), Reply(200))
    with Engine(tmp_path / "ledger.db", clock=clock) as engine:
        graph = chain(
            engine,
            InMemorySaver(),
            pay=lambda state: httpx.post(bank.url).raise_for_status() and {},
        )
        cancelled(graph, gate)
        assert (engine.worker(graph, carry_on=True).run_once(), len(bank.requests)) == ([], 1)
        [run] = engine.ledger.runs(status="cancelled")
        engine.ledger.carry_on(run.id)
        assert [each.outcome for each in engine.resume(graph)] == ["finished"]
        assert [(each.id, each.status) for each in engine.ledger.runs()] == [(run.id, "recovered")]


def test_a_program_that_runs_its_own_cancelled_run_again_is_not_held_back(engine, bank):
    gate = Gate()

    def pay(state):
        httpx.post(bank.url)
        gate()

    cancelled(graph := chain(engine, awaitable(sqlite_saver()), pay=pay), gate)
    assert (graph.invoke(None, on_thread()), len(bank.requests)) == ({"trail": []}, 2)
