"""The program's own handling of a failure comes before a question."""

import asyncio
import pickle
from contextlib import suppress

import httpx
import pytest
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import NodeError
from langgraph.graph import START, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, RetryPolicy, interrupt

from recovery_engine import Escalated, Policy
from recovery_engine.testing import FaultyService, Reply
from tests.agents.kit import calling, loop, model, replies, tool
from tests.kit import SECRET, SECRET_URL, Script, Trail, asked, busy, denied, on_thread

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


@pytest.mark.parametrize("handler", ["true", "tool", "fallback"])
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


@pytest.mark.parametrize("handler", ["function", "types", "fallback"])
def test_under_an_open_circuit_the_handler_gets_the_error_of_one_call(make_engine, run, handler):
    engine, work = make_engine(policy=Policy(circuit_threshold=1)), Script(refused())
    chat = model(calling("work"), "done", calling("work"))
    builder = engine.protect(loop(chat, TOOL_HANDLERS[handler](work)))
    assert words(run(builder, GO, "opens")) == words(run(builder, GO, "open"))
    assert (work.calls, results(engine)) == (5, ["handled", "handled"])


@pytest.mark.parametrize("guards_first", [False, True])
def test_a_tools_bug_goes_to_its_fallback(engine, run, guards_first):
    plain = by_fallback(Script(KeyError("plan")))
    node = engine.tool_node(plain.runnable).with_fallbacks(plain.fallbacks, exception_key="error")
    output = run(engine.protect(loop(model(calling("work")), node if guards_first else plain)), GO)
    assert (replies(output)[0].text, results(engine)) == ("Sorry: KeyError('plan')", ["handled"])


def test_a_tools_bug_that_the_node_handles_is_recorded_so(engine, run):
    output = run(engine.protect(agent("function", Script(KeyError("plan")))), GO)
    assert (words(output), results(engine)) == ([("It raised KeyError.", "error")], ["handled"])


def test_a_handlers_fixed_text_is_not_redacted(engine, run):
    node = by_flag("Write to help@shop.example.")(Script(refused()))
    output = run(engine.protect(loop(model(calling("work")), node)), GO)
    assert replies(output)[0].text == "Write to help@shop.example."


def test_a_handler_that_raises_ends_the_run_and_the_incident(engine, run):
    def handler(error):
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        run(engine.protect(loop(model(calling("work")), by_flag(handler)(Script(refused())))), GO)
    assert results(engine) == ["unresolved"]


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


def test_an_except_for_the_errors_own_class_catches_a_step(engine):
    fetch = engine.step(Script(ConnectionRefusedError(111, f"refused: {SECRET_URL}")), name="fetch")

    def node(state):
        try:
            return fetch()
        except ConnectionError as error:
            copy = pickle.loads(pickle.dumps(error))
            return {"trail": [error.errno, type(copy), SECRET in f"{error} {error!r}"]}

    output = engine.protect(alone(node)).compile().invoke(START_OF_TRAIL)
    assert (output["trail"], results(engine)) == ([111, Escalated, False], ["handled"])


def test_an_error_handler_gets_the_nodes_own_error_after_a_retry_policy(engine, run):
    def name(state, error: NodeError):
        return {"trail": [type(error.error).__name__]}

    again = RetryPolicy(initial_interval=0, jitter=False, max_attempts=2)
    builder = alone(work := Script(refused()), error_handler=name, retry_policy=again)
    assert run(engine.protect(builder), START_OF_TRAIL) == {"trail": ["ConnectionRefusedError"]}
    assert work.calls == 5


def test_a_swallowed_question_does_not_take_the_answer_to_the_nodes_own(engine):
    inner = subgraph(engine, Script(busy()))

    def node(state):
        with suppress(Exception):
            inner.invoke(state)
        return {"trail": [interrupt("approve?"), interrupt("sure?")]}

    graph = engine.protect(alone(node)).compile(InMemorySaver())
    graph.invoke(START_OF_TRAIL, on_thread())
    assert engine.ledger.pending() == []
    graph.invoke(Command(resume="yes"), on_thread())
    assert graph.invoke(Command(resume="sure"), on_thread()) == {"trail": ["yes", "sure"]}
    assert results(engine) == ["handled"]


def test_pause_never_raises_what_nothing_handles(make_engine, run):
    engine = make_engine(policy=Policy(pause="never"))
    with pytest.raises(Escalated, match="retries_exhausted"):
        run(engine.protect(alone(Script(busy()))), START_OF_TRAIL)
    assert engine.ledger.pending() == []


@pytest.mark.parametrize("wrong", ["Never", None, True])
def test_a_wrong_pause_names_the_right_ones(wrong):
    with pytest.raises(ValueError, match="pause must be 'unhandled', 'always' or 'never'"):
        Policy(pause=wrong)
