"""`engine.protect`."""

import asyncio
from typing import Literal, TypedDict

import pytest
from langchain.agents import create_agent
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.runtime import Runtime
from langgraph.types import CachePolicy, Command, RetryPolicy

from recovery_engine import Failure, Policy
from tests.agents.kit import calling, is_paired, loop, model, tool
from tests.kit import Script, Trail, adds, asked, busy, denied, on_thread, reply

START_STATE = {"trail": []}


def chain(**nodes):
    builder = StateGraph(Trail).add_sequence(list(nodes.items()))
    return builder.add_edge(START, next(iter(nodes)))


def flaky(word):
    return Script(busy(), {"trail": [word]})


def test_every_kind_of_node_is_guarded_under_its_own_name(engine):
    a, b, c = flaky("a"), flaky("b"), flaky("c")

    def with_arguments(state, config: RunnableConfig, runtime: Runtime):
        assert (config["metadata"]["langgraph_node"], runtime.context) == ("a", {"user": 1})
        return a()

    async def awaited(state):
        return b()

    builder = chain(a=with_arguments, b=awaited, c=RunnableLambda(lambda state: c()))
    assert engine.protect(builder) is builder
    output = asyncio.run(builder.compile().ainvoke(START_STATE, context={"user": 1}))
    assert output["trail"] == ["a", "b", "c"]
    assert [incident.step for incident in engine.ledger.incidents()] == ["c", "b", "a"]


def test_a_node_keeps_what_it_was_added_with(engine):
    class Narrow(TypedDict):
        topic: str

    class Wide(Trail, Narrow): ...

    work = Script(busy(), Command(goto="last"))

    def route(state: Narrow) -> Command[Literal["last"]]:
        return work(state)

    builder = StateGraph(Wide).add_edge(START, "route").add_node("last", adds("last"))
    builder.add_node(
        route, metadata={"a": 1}, retry_policy=RetryPolicy(), cache_policy=CachePolicy()
    )
    drawn, before = builder.compile().get_graph().draw_mermaid(), builder.nodes["route"]
    graph = engine.protect(builder).compile(cache=InMemoryCache())
    for field in ("input_schema", "ends", "metadata", "retry_policy", "cache_policy"):
        assert getattr(builder.nodes["route"], field) == getattr(before, field)
    assert graph.get_graph().draw_mermaid() == drawn
    for _ in range(2):
        assert graph.invoke({"topic": "tea", "trail": []})["trail"] == ["last"]
    assert work.inputs == [{"topic": "tea"}] * 2


def test_options_go_to_all_nodes_or_to_one(engine):
    builder = chain(a=Script(denied()), b=Script(denied()))
    engine.protect(builder, {"b": {"on_skip": {"trail": ["default"]}}}, ignore_errors=True)
    assert builder.compile().invoke(START_STATE)["trail"] == ["default"]


def test_nothing_is_guarded_twice(engine):
    work, inner = Script(busy()), chain(x=adds("x")).compile()
    builder = chain(a=engine.node(adds("a")), b=work, c=inner, d=ToolNode([tool("t", str)]))
    own, options = builder.nodes["a"], {"b": {"idempotent": True}, "c/x": {}, "d/t": {}}
    once = dict(engine.protect(builder, options).nodes)
    assert engine.protect(builder, options).nodes == engine.protect(builder).nodes == once
    assert once["a"] is own
    builder.compile(InMemorySaver()).invoke(START_STATE, on_thread())
    assert work.calls == 4


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ({"fetc": {}}, "'fetc'.*Did you mean 'fetch'"),
        ({"sub/y": {}}, "'y'.*There are: x"),
        ({"fetch/x": {}}, "not a subgraph or a ToolNode"),
        ({"own": {"idempotent": False}}, "'own' is guarded already"),
        ({"fetch": {"timeout": "1"}}, "a number of seconds"),
    ],
)
def test_bad_options_are_refused_and_change_nothing(engine, nodes, message):
    sub = chain(x=adds("x")).compile()
    builder = chain(first=adds("a"), fetch=adds("f"), sub=sub, own=engine.node(adds("o")))
    before = dict(builder.nodes)
    with pytest.raises(ValueError, match=message):
        engine.protect(builder, nodes)
    assert builder.nodes == before


def test_a_compiled_graph_is_refused(engine):
    with pytest.raises(TypeError, match="before compile"):
        engine.protect(chain(a=adds("a")).compile())


def test_a_subgraphs_nodes_are_guarded_and_the_original_is_left_alone(engine):
    pay, mail = Script({"trail": ["pay"]}), Script(busy(), denied(), {"trail": ["mail"]}, busy())
    shared = chain(pay=pay, mail=mail).compile()
    builder = chain(outer=chain(inner=shared).compile())
    engine.protect(builder, {"outer/inner/mail": {"name": "receipt"}})
    graph = builder.compile(InMemorySaver())
    assert [name for name, _ in graph.get_subgraphs(recurse=True)] == ["outer", "outer|inner"]
    engine.answer(asked(graph.invoke(START_STATE, on_thread()))["id"], "retry")
    [resumed] = engine.resume(graph)
    assert (resumed.output["trail"], pay.calls) == (["pay", "mail"], 1)
    with pytest.raises(Failure):
        shared.invoke(START_STATE)
    assert [incident.step for incident in engine.ledger.incidents()] == ["receipt"]


def test_a_subgraph_that_a_function_calls_can_still_be_found(engine):
    sub = chain(x=adds("x")).compile()

    def call(state):
        return sub.invoke(state)

    assert dict(engine.protect(chain(a=call)).compile().get_subgraphs()) == {"a": sub}


def test_a_tool_node_recovers_call_by_call(engine):
    pay, mail = Script(KeyError("receipt")), Script(busy(), "sent")
    node = ToolNode([tool("pay", pay), tool("mail", mail)])
    builder = loop(model(busy(), calling("pay", "mail")), node)
    graph = engine.protect(builder, {"tools/pay": {"idempotent": False}}).compile(InMemorySaver())
    output = graph.invoke({"messages": ["go"]}, on_thread())
    assert (asked(output)["step"], asked(output)["reason"]) == ("pay", "outcome_unknown")
    assert is_paired(graph.invoke(reply(output, "skip"), on_thread())["messages"])
    assert (pay.calls, mail.calls) == (1, 2)
    with pytest.raises(KeyError):
        loop(model(calling("pay")), node).compile().invoke({"messages": ["go"]})


@pytest.mark.parametrize("has_middleware", [True, False])
def test_an_agent_inside_is_guarded_once(engine, has_middleware):
    tools = [tool("pay", Script("paid")), tool("mail", Script(denied()))]
    middleware = [engine.middleware()] * has_middleware
    agent = create_agent(model(busy(), calling("pay", "mail")), tools, middleware=middleware)
    builder = StateGraph(MessagesState).add_node("agent", agent).add_edge(START, "agent")
    graph = engine.protect(builder).compile(InMemorySaver())
    assert (builder.nodes["agent"].runnable is agent) == has_middleware
    output = graph.invoke({"messages": ["go"]}, on_thread())
    assert is_paired(graph.invoke(reply(output, "skip"), on_thread())["messages"])
    assert engine.services.tallies["pay"].calls == 1


@pytest.mark.parametrize(
    ("shape", "ends"), [("edge", False), ("last", False), ("declared", True), ("bare", True)]
)
def test_the_skip_label_follows_the_real_edges(engine, shape, ends):
    def hinted(state) -> Command:
        raise denied()

    builder = StateGraph(Trail).add_edge(START, "a")
    work = engine.node(hinted) if shape == "edge" else Script(denied())
    builder.add_node("a", work, destinations=("b",) if shape == "declared" else None)
    if shape == "edge":
        builder.add_edge("a", END)
    elif shape != "last":
        builder.add_node("b", adds("b"))
    output = engine.protect(builder).compile(InMemorySaver()).invoke(START_STATE, on_thread())
    assert ("branch ends" in asked(output)["options"][2]["label"]) == ends


@pytest.mark.parametrize("wrap", ["with_config", "with_fallbacks", "with_retry"])
def test_a_wrapped_tool_node_is_guarded_call_by_call(engine, wrap):
    pay, mail = Script("paid"), Script(busy(), denied(), "sent")
    given = {"with_config": {"tags": ["x"]}, "with_fallbacks": {"fallbacks": [RunnableLambda(str)]}}
    node = getattr(ToolNode([tool("pay", pay), tool("mail", mail)]), wrap)(**given.get(wrap, {}))
    builder = loop(model(calling("pay", "mail")), node)
    for _ in range(2):
        engine.protect(builder, {"tools/pay": {"idempotent": False}}, policy=Policy(pause="always"))
    graph = builder.compile(InMemorySaver())
    graph.invoke(reply(graph.invoke({"messages": ["go"]}, on_thread()), "retry"), on_thread())
    assert (pay.calls, mail.calls) == (1, 3)


def test_options_for_an_agent_with_the_middleware_are_refused(engine):
    agent = create_agent(model(), [tool("pay", str)], middleware=[engine.middleware()])
    with pytest.raises(ValueError, match="Give its options to that agent's"):
        engine.protect(StateGraph(MessagesState).add_node("a", agent), {"a": {"idempotent": False}})


def test_an_agents_model_node_cannot_be_skipped(engine):
    agent = create_agent(model(denied()), [tool("pay", str)])
    builder = StateGraph(MessagesState).add_node("agent", agent).add_edge(START, "agent")
    graph = engine.protect(builder).compile(InMemorySaver())
    output = graph.invoke({"messages": ["go"]}, on_thread())
    assert [option["action"] for option in asked(output)["options"]] == ["stop", "retry"]
    assert graph.invoke(reply(output, "retry"), on_thread())["messages"][-1].text == "done"


def test_a_subgraph_with_no_checkpoints_pauses_as_a_whole(engine):
    work = Script(denied(), {"trail": ["work"]})
    inner = StateGraph(Trail).add_node("work", work).add_edge(START, "work").compile(False)
    builder = StateGraph(Trail).add_node("inner", inner).add_edge(START, "inner")
    graph = engine.protect(engine.protect(builder)).compile(InMemorySaver())
    output = graph.invoke(START_STATE, on_thread())
    assert (asked(output)["step"], work.calls) == ("inner", 1)
    assert graph.invoke(reply(output, "retry"), on_thread()) == {"trail": ["work"]}
