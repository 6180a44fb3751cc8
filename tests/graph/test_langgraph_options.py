"""Guarded nodes beside LangGraph's own options: timeouts, caches, channels and draining."""

import asyncio
from contextlib import suppress
from contextvars import Context
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableLambda
from langgraph.cache.memory import InMemoryCache
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphDrained, NodeTimeoutError
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.runtime import RunControl
from langgraph.types import CachePolicy, RetryPolicy

from tests.kit import Script, Trail, asked, busy, denied, on_thread, reply, two_steps

BEGIN, OWN = {"trail": []}, {"trail": ["own"]}


class Desk(MessagesState):
    items: list
    results: list


def one_node(node, state=Trail, *, cache=None, **options):
    builder = StateGraph(state).add_node("work", node, **options).add_edge(START, "work")
    return builder.compile(InMemorySaver(), cache=cache)


@pytest.mark.parametrize("guard", ["node", "subgraph", "tool node", "bulk node"])
def test_a_guard_recovers_and_pauses_under_a_nodes_own_timeout(engine, guard):
    script = Script(busy(), denied(), {})

    async def pay(order=None):
        """Pay."""
        return script()

    node = {
        "node": lambda: engine.node(pay, idempotent=False),
        "subgraph": lambda: one_node(engine.node(pay, idempotent=False), Desk, timeout=60),
        "tool node": lambda: engine.tool_node([pay], idempotent=False),
        "bulk node": lambda: engine.bulk_node(pay, "items", "results", idempotent=False),
    }[guard]()
    graph = one_node(node, Desk, timeout=60)
    call = AIMessage("", tool_calls=[{"name": "pay", "args": {}, "id": "1"}])
    question = asked(asyncio.run(graph.ainvoke({"messages": [call], "items": [1]}, on_thread())))
    engine.answer(question["id"], "retry")
    assert ([resumed.outcome for resumed in engine.resume(graph)], script.calls) == (
        ["finished"],
        3,
    )


def test_a_payment_that_a_nodes_own_timeout_cuts_off_is_not_retried_by_its_policy(engine):
    paid = Script(None)

    async def pay(state):
        paid()
        await asyncio.Event().wait()

    again = RetryPolicy(initial_interval=0, jitter=False)
    graph = one_node(engine.node(pay, idempotent=False), timeout=1, retry_policy=again)
    with suppress(NodeTimeoutError):
        asyncio.run(graph.ainvoke(BEGIN, on_thread()))
    assert paid.calls <= 1
    assert [question.reason for question in engine.ledger.pending()] == ["outcome_unknown"]


@pytest.mark.parametrize("around", [False, True], ids=["on the node", "on its subgraph"])
@pytest.mark.parametrize(
    "answer",
    ["skip", "alternative", {"choice": "B", "value": {"trail": ["by hand"]}}],
    ids=["skip", "alternative", "supplied"],
)
def test_a_cache_keeps_no_result_but_the_steps_own(engine, answer, around):
    script = Script(denied(), OWN)
    node = engine.node(script, alternatives=[lambda state: {"trail": ["stale"]}])
    if around:
        node = StateGraph(Trail).add_node("inner", node).add_edge(START, "inner").compile()
    graph = one_node(node, cache=InMemoryCache(), cache_policy=CachePolicy())
    graph.invoke(reply(graph.invoke(BEGIN, on_thread("a")), answer), on_thread("a"))
    assert [graph.invoke(BEGIN, on_thread(name)) for name in "bc"] == [OWN, OWN]
    assert script.calls == 2


def test_a_cache_keeps_the_result_of_a_retry(engine):
    script = Script(busy(), OWN)
    graph = one_node(engine.node(script), cache=InMemoryCache(), cache_policy=CachePolicy())
    assert ([graph.invoke(BEGIN, on_thread(name)) for name in "ab"], script.calls) == ([OWN] * 2, 2)


def test_a_cache_keeps_no_batch_with_an_item_missing(engine):
    node = engine.bulk_node(Script(denied(), "own"), "items", "results", ignore_errors=True)
    graph = one_node(node, Desk, cache=InMemoryCache(), cache_policy=CachePolicy())
    results = [graph.invoke({"items": [1]}, on_thread(name))["results"] for name in "ab"]
    assert results == [[None], ["own"]]


def extended(trail, writes):
    for write in writes:
        trail += write
    return trail


class Deltas(TypedDict):
    trail: Annotated[list, DeltaChannel(extended)]


@pytest.mark.parametrize("before", [[], ["begun"]])
def test_a_supplied_result_is_tried_on_a_copy_of_a_delta_channel(engine, before):
    graph = one_node(engine.node(Script(denied())), Deltas)
    output = graph.invoke({"trail": list(before)}, on_thread())
    output = graph.invoke(reply(output, {"choice": "B", "value": {"trail": 7}}), on_thread())
    assert "'trail' takes list" in asked(output)["report"]
    output = graph.invoke(reply(output, {"choice": "B", "value": OWN}), on_thread())
    assert output == {"trail": [*before, "own"]}


@pytest.mark.parametrize("errors", [[], [busy()]], ids=["healthy", "in a recovery"])
def test_a_drained_unsafe_subgraph_goes_on_with_no_question(engine, errors):
    control, pay = RunControl(), Script(*errors, OWN)

    def work(state):
        control.request_drain()
        return pay()

    inner = two_steps(work, checkpointer=True)
    graph = one_node(engine.node(inner, idempotent=False))
    with pytest.raises(GraphDrained):
        graph.invoke(BEGIN, on_thread(), control=control)
    assert graph.invoke(None, on_thread()) == {"trail": ["own", "after"]}
    assert pay.calls == 1 + len(errors)


@pytest.mark.parametrize("guard", ["step", "node"])
def test_a_guarded_router_recovers_when_update_state_runs_it(engine, guard):
    route = Script(busy(), END)
    builder = StateGraph(Trail).add_node("work", Script(OWN)).add_edge(START, "work")
    builder.add_conditional_edges("work", getattr(engine, guard)(route, idempotent=False))
    graph = builder.compile(InMemorySaver())
    graph.update_state(on_thread(), OWN, as_node="work")
    assert (graph.get_state(on_thread()).values, route.calls) == (OWN, 2)


@pytest.mark.parametrize("kept", [str, object], ids=["its text", "its configurable"])
def test_a_step_recovers_under_a_part_of_a_nodes_config(engine, kept):
    job = RunnableLambda(engine.step(Script(busy(), OWN), idempotent=False))

    def work(state, config):
        part = {name: v for name, v in config["configurable"].items() if isinstance(v, kept)}
        return Context().run(job.invoke, state, {"configurable": part})

    assert one_node(work).invoke(BEGIN, on_thread()) == OWN
