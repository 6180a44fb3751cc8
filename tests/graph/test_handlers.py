"""The program's own handling of a failure comes before a question."""

import asyncio

import httpx
import pytest
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import NodeError
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode

from recovery_engine import Escalated, Policy
from recovery_engine.testing import FaultyService, Reply
from tests.agents.kit import calling, loop, model, replies, tool
from tests.kit import Script, Trail, asked, busy, denied, on_thread

GO = {"messages": [("user", "go")]}
START_OF_TRAIL = {"trail": []}


@pytest.fixture(params=["sync", "async"])
def run(request):
    def run(builder, input, thread="t1"):
        graph = builder.compile(checkpointer=InMemorySaver())
        if request.param == "async":
            return asyncio.run(graph.ainvoke(input, on_thread(thread)))
        return graph.invoke(input, on_thread(thread))

    return run


def results(engine):
    return [incident.result for incident in engine.ledger.incidents()]


def words(output):
    return [(reply.content, reply.status) for reply in replies(output)]


def by_flag(flag):
    return lambda work: ToolNode([tool("work", work)], handle_tool_errors=flag)


def by_the_tool(work):
    def explained(query):
        try:
            return work(query)
        except Exception as error:
            raise ToolException(f"Sorry: {error}") from error

    return ToolNode([tool("work", explained, handle_tool_error=True)])


def by_fallback(work):
    def apologise(state):
        [call] = state["messages"][-1].tool_calls
        return {"messages": [ToolMessage(f"Sorry: {state['error']!r}", tool_call_id=call["id"])]}

    node = ToolNode([tool("work", work)])
    return node.with_fallbacks([RunnableLambda(apologise)], exception_key="error")


TOOL_HANDLERS = {
    "true": by_flag(True),
    "text": by_flag("Try later."),
    "function": by_flag(lambda error: f"It raised {type(error).__name__}."),
    "types": by_flag((OSError, httpx.HTTPError)),
    "tool": by_the_tool,
    "fallback": by_fallback,
}


def agent(handler, work, rounds=1):
    return loop(model(*(calling("work") for _ in range(rounds))), TOOL_HANDLERS[handler](work))


def refused():
    return ConnectionRefusedError("Connection refused")


@pytest.mark.parametrize("handler", TOOL_HANDLERS)
def test_after_the_retries_the_model_hears_what_it_would_with_no_engine(engine, run, handler):
    work = Script(refused())
    output = run(engine.protect(agent(handler, work)), GO)
    assert words(output) == words(run(agent(handler, Script(refused())), GO))
    assert (output["messages"][-1].content, work.calls) == ("done", 4)
    assert (results(engine), engine.ledger.pending()) == (["handled"], [])


def test_an_error_of_a_type_that_the_handler_leaves_pauses(engine, run):
    output = run(engine.protect(agent("types", Script(busy()))), GO)
    assert asked(output)["reason"] == "retries_exhausted"


@pytest.mark.parametrize("handler", ["true", "tool"])
def test_the_model_does_not_repeat_an_unanswered_write_unasked(engine, run, handler):
    with FaultyService(Reply(drop=True)) as bank, httpx.Client() as client:
        builder = agent(handler, lambda query: client.post(f"{bank.url}/pay"), rounds=2)
        output = run(engine.protect(builder), GO)
    assert (asked(output)["reason"], len(bank.requests)) == ("outcome_unknown", 1)
    assert "/pay: no answer" in replies(output)[0].content


@pytest.mark.parametrize("handler", ["true", "tool", "fallback"])
def test_a_handled_failure_pauses_at_the_tenth_round_of_a_loop(engine, run, handler):
    output = run(engine.protect(agent(handler, Script(refused()), rounds=12)), GO)
    assert (asked(output)["step"], len(replies(output))) == ("work", 9)


def test_an_open_circuit_goes_to_the_handler_too(make_engine, run):
    engine, work = make_engine(policy=Policy(circuit_threshold=1)), Script(refused())
    chat = model(calling("work"), "done", calling("work"))
    builder = engine.protect(loop(chat, TOOL_HANDLERS["text"](work)))
    for thread in ("opens", "held back"):
        output = run(builder, GO, thread)
        assert words(output) == [("Try later.", "error")]
    assert (work.calls, results(engine)) == (4, ["handled", "handled"])


def alone(node, **options):
    return StateGraph(Trail).add_node("work", node, **options).add_edge(START, "work")


def cached(state, error: NodeError):
    return {"trail": ["cached"]}


def catching(call):
    def node(state):
        try:
            return call(state)
        except Exception:
            return {"trail": ["cached"]}

    return alone(node)


def subgraph(engine, work):
    return engine.protect(alone(work)).compile()


NODE_HANDLERS = {
    "error_handler": lambda engine, work: alone(work, error_handler=cached),
    "error_handler of a subgraph": lambda engine, work: alone(
        subgraph(engine, work), error_handler=cached
    ),
    "except around a step": lambda engine, work: catching(engine.step(work, name="fetch")),
    "except around a subgraph": lambda engine, work: catching(subgraph(engine, work).invoke),
}


@pytest.mark.parametrize(
    ("pause", "error", "calls"), [("unhandled", busy, 4), ("never", denied, 1)]
)
@pytest.mark.parametrize("handler", NODE_HANDLERS)
def test_a_node_that_handles_a_failure_carries_on(make_engine, run, handler, pause, error, calls):
    engine, work = make_engine(policy=Policy(pause=pause)), Script(error())
    output = run(engine.protect(NODE_HANDLERS[handler](engine, work)), START_OF_TRAIL)
    assert (output, work.calls) == ({"trail": ["cached"]}, calls)
    assert (results(engine), engine.ledger.pending()) == (["handled"], [])


@pytest.mark.parametrize("handler", [*NODE_HANDLERS, "true", "fallback"])
def test_pause_always_asks_despite_a_handler(make_engine, run, handler):
    engine, work = make_engine(policy=Policy(pause="always")), Script(busy())
    if handler in NODE_HANDLERS:
        output = run(engine.protect(NODE_HANDLERS[handler](engine, work)), START_OF_TRAIL)
    else:
        output = run(engine.protect(agent(handler, work)), GO)
    assert [question.id for question in engine.ledger.pending()] == [asked(output)["id"]]


def test_pause_never_raises_what_nothing_handles(make_engine, run):
    engine = make_engine(policy=Policy(pause="never"))
    with pytest.raises(Escalated, match="retries_exhausted"):
        run(engine.protect(alone(Script(busy()))), START_OF_TRAIL)
    assert engine.ledger.pending() == []


@pytest.mark.parametrize("wrong", ["Never", None, True])
def test_a_wrong_pause_names_the_right_ones(wrong):
    with pytest.raises(ValueError, match="pause must be 'unhandled', 'always' or 'never'"):
        Policy(pause=wrong)
