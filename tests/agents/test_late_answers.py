"""The second of two equal answers must not fork a thread inside a subgraph."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from recovery_engine import AlreadyAnswered
from recovery_engine.graph import exclusive
from tests.agents.kit import calling, model, tool
from tests.kit import Script, denied, on_thread, reply


class Lagging(InMemorySaver):
    """Holds one run back just after it has read the agent's checkpoint."""

    def __init__(self):
        super().__init__()
        self.lags, self.has_read, self.go_on = False, threading.Event(), threading.Event()

    def get_tuple(self, config):
        saved = super().get_tuple(config)
        if self.lags and config["configurable"].get("checkpoint_ns"):
            self.lags = False
            self.has_read.set()
            self.go_on.wait(60)
        return saved


def around_an_agent(engine, saver, chat, *tools):
    middleware = engine.middleware({"pay": {"idempotent": False}})
    agent = create_agent(chat, tools, middleware=[middleware])
    return (
        StateGraph(MessagesState).add_node("agent", agent).add_edge(START, "agent").compile(saver)
    )


def test_an_answer_that_read_the_subgraph_before_the_first_moved_it_does_nothing(
    engine, monkeypatch
):
    monkeypatch.setattr(exclusive, "living", list)  # As for an engine that is made inside the run.
    pay, saver = Script("paid"), Lagging()
    chat = model(denied(), calling("pay"), denied(), calling("pay"))
    graph = around_an_agent(engine, saver, chat, tool("pay", pay))
    answer = reply(graph.invoke({"messages": ["go"]}, on_thread()), "retry")
    with ThreadPoolExecutor() as pool:
        saver.lags = True
        second = pool.submit(graph.invoke, answer, on_thread())
        assert saver.has_read.wait(60)
        assert graph.invoke(answer, on_thread())["__interrupt__"]
        saver.go_on.set()
        with pytest.raises(AlreadyAnswered):
            second.result()
    assert pay.calls == 1


def test_an_answer_that_comes_while_the_first_is_past_its_question_does_nothing(engine):
    pay, calls = Script("paid"), []

    def look(query):
        calls.append(query)
        if len(calls) == 1:
            with ThreadPoolExecutor() as pool, pytest.raises(AlreadyAnswered):
                pool.submit(graph.invoke, answer, on_thread()).result()
        return "seen"

    chat = model(denied(), calling("look"), calling("pay"))
    graph = around_an_agent(engine, InMemorySaver(), chat, tool("look", look), tool("pay", pay))
    answer = reply(graph.invoke({"messages": ["go"]}, on_thread()), "retry")
    assert "__interrupt__" not in graph.invoke(answer, on_thread(), durability="sync")
    assert (len(calls), len(chat.prompts), pay.calls) == (1, 4, 1)
