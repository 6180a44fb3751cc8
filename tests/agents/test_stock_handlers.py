"""LangChain's own middleware that turns an error into a message is the program's handler."""

import pytest
from langchain.agents import create_agent
from langchain.agents import middleware as stock
from langgraph.checkpoint.memory import InMemorySaver

from tests.agents.kit import calling, model, replies, tool
from tests.kit import Script, busy, on_thread

QUICK = {"initial_delay": 0, "jitter": False}


def turn(chat, work, *middleware):
    tools = [tool("look", work)]
    agent = create_agent(chat, tools, middleware=middleware, checkpointer=InMemorySaver())
    return agent.invoke({"messages": ["Hello"]}, on_thread("t"))


def outage():
    return Script(*[busy()] * 20)


@pytest.mark.parametrize(
    "make",
    [
        lambda: stock.ToolRetryMiddleware(**QUICK),
        lambda: stock.ToolRetryMiddleware(tools=["look"], on_failure=lambda _: "Later.", **QUICK),
        lambda: stock.ToolErrorMiddleware(lambda error, request: "Sorry."),
    ],
)
def test_a_tools_outage_reaches_the_model_as_with_no_engine(engine, make):
    plain = turn(model(calling("look")), outage(), make())
    guarded = turn(model(calling("look")), work := outage(), make(), engine.middleware())
    assert [each.content for each in replies(guarded)] == [each.content for each in replies(plain)]
    assert (guarded["messages"][-1].content, work.calls) == ("done", 4)
    assert [each.result for each in engine.ledger.incidents()] == ["handled"]


@pytest.mark.parametrize(
    "options", [{"on_failure": "error"}, {"tools": ["other"]}, {"retry_on": (KeyError,)}]
)
def test_an_error_that_it_would_raise_pauses(engine, options):
    retry = stock.ToolRetryMiddleware(**options, **QUICK)
    assert "__interrupt__" in turn(model(calling("look")), outage(), retry, engine.middleware())


def test_a_models_outage_ends_in_its_reply(engine):
    retry = stock.ModelRetryMiddleware(on_failure=lambda _: "Please try later.", **QUICK)
    state = turn(chat := model(*[busy()] * 20), str, retry, engine.middleware())
    assert (state["messages"][-1].content, len(chat.prompts)) == ("Please try later.", 4)
    assert engine.ledger.pending() == []
