"""An app's streams are its own, and an end user may be reading them."""

import asyncio
import json

import pytest
from langchain_core.tools import ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, MessagesState, StateGraph

from tests.agents.kit import Agent, calling, model, replies, tool
from tests.kit import SECRET, SECRET_URL, Script, busy, on_thread, two_steps

GO = {"messages": [("user", "Go.")]}
MODES = ["values", "updates", "messages", "custom", "tools", "tasks", "debug", "checkpoints"]
LEAKS = {
    "raised": (RuntimeError(f"403 for {SECRET_URL}"), {}),
    "handled": (ToolException(f"no rows in {SECRET_URL}"), {"handle_tool_error": True}),
    "as text": (f"Error: cannot reach {SECRET_URL}", {}),
    "in a record": ({"error": f"cannot reach {SECRET_URL}"}, {}),
}


def everything_streamed(graph, input, way):
    async def collect(stream):
        return [part async for part in stream]

    if way == "stream":
        return list(graph.stream(input, on_thread(), stream_mode=MODES, subgraphs=True))
    if way == "astream":
        stream = graph.astream(input, on_thread(), stream_mode=MODES, subgraphs=True)
    else:
        stream = graph.astream_events(input, on_thread(), version="v2")
    return asyncio.run(collect(stream))


@pytest.mark.parametrize("way", ["stream", "astream", "events"])
@pytest.mark.parametrize("kind", ["middleware", "tool_node"])
@pytest.mark.parametrize("leak", LEAKS)
def test_no_stream_carries_a_tools_secret(engine, leak, kind, way):
    turn, options = LEAKS[leak]
    agent = Agent(engine, kind).build(model(calling("act")), tool("act", Script(turn), **options))
    seen = repr(everything_streamed(agent.graph, GO, way))
    assert SECRET not in seen and "sql.example.org" in seen


@pytest.mark.parametrize("way", ["stream", "events"])
def test_nor_that_of_a_tool_or_a_task_inside_a_node(engine, way):
    act = tool("act", Script(RuntimeError(f"403 for {SECRET_URL}")))
    as_a_task = task(lambda: act.invoke({}), name="act")
    builder = StateGraph(MessagesState).add_node("work", lambda state: as_a_task().result())
    graph = engine.protect(builder.add_edge(START, "work")).compile(checkpointer=InMemorySaver())
    assert SECRET not in repr(everything_streamed(graph, GO, way))


@pytest.mark.parametrize("leak", ["handled", "in a record"])
def test_nor_the_error_that_a_tool_returns_to_a_node(engine, leak):
    act = tool("act", Script(LEAKS[leak][0]), **LEAKS[leak][1])
    graph = two_steps(engine.node(lambda state: act.invoke({}) and {}))
    assert SECRET not in repr(everything_streamed(graph, {"trail": []}, "stream"))


def test_a_graph_with_no_guard_streams_as_it_always_did(engine):
    error = RuntimeError(SECRET_URL)
    fails = task(Script(error).__call__, name="fails")

    @entrypoint()
    def flow(input):
        with pytest.raises(RuntimeError):
            fails().result()

    parts = list(flow.stream({}, stream_mode="tasks"))
    assert error in [part.get("error") for part in parts]


@pytest.mark.parametrize("wanted", [False, True])
def test_events_enter_the_custom_stream_only_on_request(make_engine, wanted):
    heard = []
    engine = make_engine(stream_events=wanted, on_event=heard.append)
    graph = two_steps(engine.node(Script(busy(), {})))
    assert list(graph.stream({"trail": []}, on_thread(), stream_mode="custom")) == heard * wanted
    assert [event["event"] for event in heard] == ["failed", "retry", "ended"]


def test_a_record_keeps_its_data_and_loses_only_its_error_and_credentials(engine):
    record = {"success": False, "contact": "buyer@example.com", "user_id": "u-81723"}
    failed = record | {"error": "no mailbox for buyer@example.com", "password": SECRET}
    send = tool("send", Script(record, failed))
    output = Agent(engine).build(model(calling("send"), calling("send", query="2")), send).say()
    whole, masked = (json.loads(each.text) for each in replies(output))
    assert whole == record
    assert masked == record | {"error": "no mailbox for [redacted]", "password": "[redacted]"}
