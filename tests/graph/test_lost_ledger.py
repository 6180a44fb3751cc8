"""A thread remembers that an unsafe call began, also when its next run has another ledger."""

import asyncio

import pytest
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, interrupt

from tests.agents.kit import calling, model, tool
from tests.kit import Script, asked, on_thread, reply, sqlite_saver

UNSAFE = {"idempotent": False}
GO = {"messages": ["go"]}


class Killed(BaseException):
    """Ends a run with no chance to record anything."""


def graph_of(node, saver):
    return StateGraph(MessagesState).add_node("work", node).add_edge(START, "work").compile(saver)


def as_node(engine, pay, saver):
    return graph_of(engine.node(lambda state: pay(), **UNSAFE), saver)


def as_step(engine, pay, saver):
    step = engine.step(lambda: pay(), **UNSAFE)
    return graph_of(engine.node(lambda state: step()), saver)


def in_a_subgraph(engine, pay, saver):
    return graph_of(as_node(engine, pay, None), saver)


def in_an_unsaved_subgraph(engine, pay, saver):
    return graph_of(engine.node(as_node(engine, pay, False)), saver)


def as_tool(engine, pay, saver):
    chat = model(*[calling("pay")] * (not pay.calls))
    middleware = [engine.middleware(**UNSAFE)]
    return create_agent(chat, [tool("pay", pay)], middleware=middleware, checkpointer=saver)


@pytest.fixture
def new_engine(make_engine, tmp_path):
    names = iter("abcd")
    return lambda: make_engine(ledger=tmp_path / f"{next(names)}.db")


@pytest.mark.parametrize(
    "build", [as_node, as_step, in_a_subgraph, in_an_unsaved_subgraph, as_tool]
)
def test_the_call_is_made_again_only_when_a_person_says_so(new_engine, build):
    pay, saver = Script(Killed(), None), sqlite_saver()
    with pytest.raises(Killed):
        build(new_engine(), pay, saver).invoke(GO, on_thread())
    paused = build(new_engine(), pay, saver).invoke(None, on_thread())
    assert (asked(paused)["reason"], pay.calls) == ("outcome_unknown", 1)
    output = build(new_engine(), pay, saver).invoke(reply(paused, "retry"), on_thread())
    assert ("__interrupt__" in output, pay.calls) == (False, 2)


def a_sync_step_on_the_loop(engine, pay, saver):
    async def node(state):
        step()

    step = engine.step(lambda: pay(), **UNSAFE)
    return graph_of(engine.node(node), saver)


@pytest.mark.parametrize("build", [as_node, as_step, as_tool, a_sync_step_on_the_loop])
def test_so_it_is_under_an_async_checkpointer(new_engine, tmp_path, build):
    async def run(input):
        async with AsyncSqliteSaver.from_conn_string(str(tmp_path / "threads.db")) as saver:
            return await build(new_engine(), pay, saver).ainvoke(input, on_thread())

    pay = Script(Killed(), None)
    with pytest.raises(Killed):
        asyncio.run(run(GO))
    assert (asked(asyncio.run(run(None)))["reason"], pay.calls) == ("outcome_unknown", 1)


def test_a_call_that_paused_by_itself_is_resumed(new_engine):
    def pay():
        paid.append(interrupt("Pay?"))

    paid, saver = [], InMemorySaver()
    as_node(new_engine(), pay, saver).invoke(GO, on_thread())
    output = as_node(new_engine(), pay, saver).invoke(Command(resume="yes"), on_thread())
    assert ("__interrupt__" in output, paid) == (False, ["yes"])
