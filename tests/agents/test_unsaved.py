"""An agent that saves no checkpoints starts afresh, and its model gives the calls new ids."""

import pytest
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from tests.agents.kit import calling, model, tool
from tests.kit import Script, asked, denied, on_thread, reply

GO = {"messages": ["go"]}


def around(engine, chat, *tools):
    middleware = engine.middleware({each.name: {"idempotent": False} for each in tools})
    agent = create_agent(chat, tools, middleware=[middleware], checkpointer=False)
    builder = StateGraph(MessagesState).add_node("agent", engine.node(agent))
    return builder.add_edge(START, "agent").compile(InMemorySaver())


def test_carrying_a_cancelled_run_on_does_not_repeat_its_unsafe_tools(engine):
    pay, mail = Script("paid"), Script("sent")
    chat = model(calling("pay", "mail"), KeyboardInterrupt(), calling("mail", "pay"))
    graph = around(engine, chat, tool("pay", pay), tool("mail", mail))
    with pytest.raises(KeyboardInterrupt):
        graph.invoke(GO, on_thread())
    question = asked(graph.invoke(None, on_thread()))
    assert (question["reason"], pay.calls, mail.calls) == ("outcome_unknown", 1, 1)


def test_equal_calls_in_one_run_and_in_the_next_turn_are_all_made(engine):
    pay = Script("paid")
    chat = model(calling("pay"), calling("pay"), "done", calling("pay"), "done")
    graph = around(engine, chat, tool("pay", pay))
    ends = [graph.invoke(GO, on_thread()) for _ in range(2)]
    assert (["__interrupt__" in end for end in ends], pay.calls) == ([False, False], 3)


def test_a_retry_makes_the_call_that_was_refused(engine):
    pay = Script(denied(), "paid")
    graph = around(engine, model(calling("pay"), calling("pay"), "done"), tool("pay", pay))
    output = graph.invoke(reply(graph.invoke(GO, on_thread()), "retry"), on_thread())
    assert ("__interrupt__" in output, pay.calls) == (False, 2)
