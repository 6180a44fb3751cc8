"""A new message over an open question leaves no tool call without its result."""

import operator
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import HumanMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode

from tests.agents.kit import Agent, calling, is_paired, loop, model, replies, tool
from tests.kit import Script, asked, busy


class Appended(TypedDict):
    messages: Annotated[list, operator.add]


def by_hand(chat, tools):
    def call_tools(state):
        named = {each.name: each for each in tools}
        calls = state["messages"][-1].tool_calls
        return {"messages": [named[call["name"]].invoke(call) for call in calls]}

    return loop(chat, call_tools)


def nested(chat, tools):
    inner = loop(chat, ToolNode(tools)).compile(checkpointer=True)
    return StateGraph(MessagesState).add_node("agent", inner).add_edge(START, "agent")


GRAPHS = {
    "ToolNode": lambda chat, tools: loop(chat, ToolNode(tools)),
    "a plain reducer": lambda chat, tools: loop(chat, ToolNode(tools), Appended),
    "a subgraph that remembers": nested,
    "tools called by hand": by_hand,
}


@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
@pytest.mark.parametrize("shape", GRAPHS)
def test_a_new_message_answers_the_calls_and_closes_the_question(engine, shape, is_async):
    chat, agent = model(calling("clock", "stock")), Agent(engine, is_async=is_async)
    tools = [tool("clock", Script("noon")), tool("stock", Script(busy()))]
    agent.graph = engine.protect(GRAPHS[shape](chat, tools)).compile(checkpointer=agent.saver)
    question = asked(agent.run({"messages": [HumanMessage("go")]}))

    output = agent.run({"messages": [HumanMessage("never mind")]})

    request = chat.prompts[-1]
    assert is_paired(request)
    assert (request[-1].content, output["messages"][-1].content) == ("never mind", "done")
    finished, dropped = replies({"messages": request})
    assert (finished.content == "noon") is (shape != "tools called by hand")
    assert "a new turn began" in dropped.content
    assert engine.ledger.pending() == []
    assert engine.ledger.question(question["id"]).status == "superseded"
