"""What a run comes to, and what it leaves in the ledger."""

import asyncio
import sqlite3
import threading
from contextlib import closing, suppress

import httpx
import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langchain_core.tools import ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

from recovery_engine import InvalidAnswer, Policy, Stopped
from recovery_engine.graph.checkpointer import awaitable
from tests.agents.kit import calling, model, tool
from tests.kit import (
    Script,
    Trail,
    adds,
    asked,
    busy,
    denied,
    on_thread,
    reply,
    sqlite_saver,
    two_steps,
)
from tests.ledger.test_prune import sizes

START_INPUT = {"trail": []}


def statuses(engine):
    return [run.status for run in engine.ledger.runs()]


@pytest.mark.parametrize("saver", [False, InMemorySaver(), sqlite_saver()], ids=type)
@pytest.mark.parametrize(
    ("turns", "options", "status"),
    [((busy(), {}), {}, "recovered"), ((denied(),), {"ignore_errors": True}, "degraded")],
)
def test_a_run_that_met_a_failure_says_whether_it_left_a_gap(engine, saver, turns, options, status):
    two_steps(engine.node(Script(*turns), **options), saver).invoke(START_INPUT, on_thread(status))
    [run], [incident] = engine.ledger.runs(thread_id=status), engine.ledger.incidents()
    assert (run.status, incident.run_id, run.ended_at is None) == (status, run.id, False)


@pytest.mark.parametrize("saver", [InMemorySaver, sqlite_saver])
@pytest.mark.parametrize("by_a_worker", [False, True])
@pytest.mark.parametrize(
    ("choice", "status"), [("retry", "recovered"), ("skip", "degraded"), ("stop", "stopped")]
)
def test_a_run_is_the_same_through_its_pauses(engine, saver, by_a_worker, choice, status):
    graph = two_steps(engine.node(Script(denied(), {})), saver())
    output = graph.invoke(START_INPUT, on_thread())
    [run] = engine.ledger.runs(status="paused")
    if by_a_worker:
        engine.answer(asked(output)["id"], choice)
        engine.resume(graph)
    else:
        with suppress(Stopped):
            graph.invoke(reply(output, choice), on_thread())
    assert [(each.id, each.status) for each in engine.ledger.runs()] == [(run.id, status)]


def test_a_handled_error_or_a_reply_that_is_cut_off_degrades_an_agents_run(engine):
    search = tool("search", Script(ToolException("no such page")), handle_tool_error=True)
    cut_off = AIMessage("The findings are", response_metadata={"finish_reason": "length"})
    for chat in (model(calling("search")), model(cut_off)):
        create_agent(chat, [search], middleware=[engine.middleware()]).invoke({"messages": ["Go."]})
    assert statuses(engine) == ["degraded", "degraded"]


def test_new_input_ends_a_paused_run(engine):
    graph = two_steps(engine.node(Script(denied(), {})))
    for _ in range(2):
        graph.invoke(START_INPUT, on_thread())
    assert statuses(engine) == ["cancelled"]


def test_a_person_can_carry_a_failed_run_on(engine):
    builder = StateGraph(Trail).add_node("work", engine.node(adds("work"))).add_edge(START, "work")
    builder.add_node("after", Script(KeyError("total"), {})).add_edge("work", "after")
    graph = builder.compile(checkpointer=sqlite_saver())
    with pytest.raises(KeyError):
        graph.invoke(START_INPUT, on_thread())
    [run] = engine.ledger.runs(status="failed")
    assert "total" in run.error and engine.worker(graph, carry_on=True).run_once() == []
    engine.ledger.carry_on(run.id)
    assert [each.output for each in engine.resume(graph)] == [{"trail": ["work"]}]
    with pytest.raises(InvalidAnswer, match="it is recovered"):
        engine.ledger.carry_on(run.id)


def test_a_run_that_reaches_its_recursion_limit_has_failed(engine):
    with pytest.raises(GraphRecursionError):
        two_steps(engine.node(adds("work"))).invoke(
            START_INPUT, on_thread() | {"recursion_limit": 1}
        )
    assert "recursion_limit" in engine.ledger.runs(status="failed")[0].error


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("options", [{}, {"idempotent": False}])
def test_a_healthy_run_is_known_while_it_lives_and_leaves_nothing(
    make_engine, location, bank, options, is_async
):
    engine = make_engine(ledger=location)

    def pay(state):
        interrupt("May I?")
        httpx.post(bank.url)
        return {"trail": statuses(engine)}

    graph = two_steps(engine.node(pay, **options), awaitable(sqlite_saver()))
    for input in (START_INPUT, Command(resume=True)):
        args = input, on_thread()
        output = asyncio.run(graph.ainvoke(*args)) if is_async else graph.invoke(*args)
    engine.close()
    assert output == {"trail": ["running", "after"]}
    assert sizes(engine).keys() == {"totals", "run_totals"}


def test_a_healthy_run_in_memory_makes_no_ledger(engine, bank, tmp_path):
    pay = engine.node(lambda state: httpx.post(bank.url) and {})
    two_steps(pay, InMemorySaver()).invoke(START_INPUT, on_thread())
    engine.close()
    assert list(tmp_path.iterdir()) == []


def test_a_stream_that_is_left_early_leaves_nothing(engine):
    stream = two_steps(engine.node(adds("work"))).stream(START_INPUT, on_thread())
    next(stream)
    stream.close()
    assert statuses(engine) == []


def test_healthy_runs_go_on_with_one_warning_if_the_ledger_cannot_be_written(
    make_engine, tmp_path, bank, caplog
):
    (tmp_path / "a file").touch()
    engine = make_engine(ledger=tmp_path / "a file/ledger.db")
    graph = two_steps(engine.node(lambda state: httpx.post(bank.url) and {}))
    for name in "abc":
        assert graph.invoke(START_INPUT, on_thread(name)) == {"trail": ["after"]}
    assert len([r for r in caplog.records if r.name == "recovery_engine"]) == 1


def test_a_healthy_run_does_not_wait_for_a_locked_ledger(engine, bank):
    graph = two_steps(engine.node(lambda state: httpx.post(bank.url) and {}))
    graph.invoke(START_INPUT, on_thread("first"))
    with closing(sqlite3.connect(engine.ledger.name, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert graph.invoke(START_INPUT, on_thread()) == {"trail": ["after"]}
        assert engine.services.presence.is_slow


@pytest.mark.parametrize(("deadline", "slept", "parked"), [(10, 8, 1), (None, 18, 0)])
def test_a_run_parks_once_its_steps_have_waited_for_its_deadline(
    make_engine, clock, deadline, slept, parked
):
    engine = make_engine(policy=Policy(run_deadline=deadline, jitter=False))
    nodes = [(name, Script(*[busy()] * 3, {})) for name in "abc"]
    builder = engine.protect(StateGraph(Trail).add_sequence(nodes).add_edge(START, "a"))
    graph = builder.compile(checkpointer=InMemorySaver())
    graph.invoke(START_INPUT, on_thread())
    assert (sum(clock.sleeps), [q.parked for q in engine.ledger.pending()]) == (
        slept,
        [True] * parked,
    )


def test_waits_side_by_side_count_once(make_engine, clock):
    engine = make_engine(policy=Policy(run_deadline=5, jitter=False))
    together = threading.Barrier(3, action=lambda: clock.advance(4), timeout=20)
    clock.sleep = lambda seconds: together.wait()
    builder = StateGraph(Trail)
    for name in "abc":
        builder.add_node(name, Script(busy(retry_after=4), {})).add_edge(START, name)
    graph = engine.protect(builder).compile(checkpointer=InMemorySaver())
    assert "__interrupt__" not in graph.invoke(START_INPUT, on_thread())
