"""The tokens and seconds that an incident has lost, with real clients."""

import asyncio
import json
import signal
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypedDict

import openai
import pytest
from langchain.agents import create_agent
from langchain_core.caches import InMemoryCache
from langchain_core.language_models import FakeMessagesListChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import ToolException
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel

from recovery_engine import Engine, Policy
from recovery_engine.testing import FakeClock, Reply
from tests.fleet.agent import START_TIME, DyingClock, exit_code, in_process
from tests.kit import Script, Trail, busy, denied, on_thread, reply, sqlite_saver, two_steps
from tests.models.conftest import WAYS
from tests.models.providers import PROVIDERS, Says, events
from tests.models.test_in_nodes import chat_of, reading
from tests.models.test_ways import DOWN, MALFORMED

OPENAI = PROVIDERS["openai"]
GOOD = Says("Saved.")
OVERLOADED = events([{"error": {"message": "The server is overloaded.", "type": "server_error"}}])


class Note(BaseModel):
    content: str


class Scripted(FakeMessagesListChatModel):
    def bind_tools(self, tools, **options):
        return self


def costing(tokens, says=GOOD, then=None):
    """A reply with usage. A stream has that in a last chunk, and `then` after it."""
    usage = {"usage": {"prompt_tokens": tokens - 1, "completion_tokens": 1, "total_tokens": tokens}}

    def turn(request):
        whole = OPENAI.turn(says)(request)
        if not json.loads(request.body).get("stream"):
            return replace(whole, body=whole.body | usage)
        last = events([OPENAI.head | {"object": "chat.completion.chunk", "choices": []} | usage])
        return replace(whole, body=whole.body + last.body + (then.body if then else b""))

    return turn


def tokens(engine):
    return {each.step: each.tokens_lost for each in engine.ledger.incidents()}


def seconds(engine):
    return {each.step: each.seconds_lost for each in engine.ledger.incidents()}


def lost(engine):
    [run] = engine.ledger.runs()
    return run.tokens_lost, run.seconds_lost


def working(clock, takes, *turns, chat=None):
    """A node that calls the model, takes so many seconds, and then plays its next turn."""
    script = Script(*turns)

    def work(state=None):
        if chat is not None:
            chat.invoke("go")
        clock.advance(takes)
        return script()

    return work


def run(node, thread="t1"):
    return two_steps(node).invoke({"trail": []}, on_thread(thread))


# Replies.


@pytest.mark.parametrize("how", ["invoke", "ainvoke", "stream", "astream"])
@pytest.mark.parametrize("way", WAYS)
def test_discarded_replies_count_and_the_one_that_is_used_does_not(writer, engine, serve, way, how):
    line = serve("openai", costing(700, MALFORMED), costing(70, MALFORMED), costing(5))
    assert writer.guard(way, line.model).say(how=how) == "Saved."
    assert (list(tokens(engine).values()), lost(engine)[0]) == ([770], 770)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([costing(700, Says("Half", end="limit"))], 0),
        ([costing(700, MALFORMED), costing(70, Says("Half", end="limit"))], 700),
    ],
)
def test_a_flawed_reply_that_stands_is_not_lost(writer, engine, serve, way, turns, expected):
    assert writer.guard(way, serve("openai", *turns).model).say() == "Half"
    assert lost(engine)[0] == expected


@pytest.mark.parametrize(("fallback", "expected"), [(costing(5), 700), (DOWN, 0)])
def test_a_refusal_is_lost_only_if_a_fallback_does_better(make_engine, serve, fallback, expected):
    engine = make_engine(policy=Policy(alternatives_on_permanent=True, max_retries=0))
    main, other = serve("openai", costing(700, Says("No.", end="filter"))), serve("groq", fallback)
    engine.model(main.model, fallback_models=[other.model]).invoke("go")
    assert (len(other.sent), tokens(engine)) == (1, {"model": expected})


def test_a_spoilt_reply_that_the_caller_gets_in_the_end_is_not_lost(engine, serve):
    line = serve("openai", *(costing(n, MALFORMED) for n in (700, 70, 7)))
    assert engine.model(line.model).invoke("go").invalid_tool_calls
    assert tokens(engine) == {"model": 770}


def test_the_parts_of_a_paused_turn_are_not_lost(engine, serve):
    line = serve("anthropic", Says("One. ", end="pause_turn"), Says("Two."))
    assert engine.model(line.model).invoke("go").text == "One. Two."
    assert tokens(engine) == {"model": 0}


@pytest.mark.parametrize("way", ["wrapped", "alone"])
@pytest.mark.parametrize("method", ["json_schema", "json_mode", "function_calling"])
@pytest.mark.parametrize("bad", [Says('{"other": 1}'), Says('{"cont', end="limit")])
def test_structured_output_counts(engine, serve, way, method, bad):
    note = '{"content": "x"}'
    good = Says(arguments=note, end="call") if method == "function_calling" else Says(note)
    chat = chat_of(engine, way, serve("openai", costing(700, bad), costing(5, good)).model)
    schema = type("write", (Note,), {})
    structured = chat.with_structured_output(schema, method=method)
    output = run(engine.node(lambda state: {"trail": [structured.invoke("go").content]}))
    assert (output["trail"], lost(engine)[0]) == (["x", "after"], 700)


@pytest.mark.parametrize("how", ["stream", "astream"])
@pytest.mark.parametrize("way", [*WAYS, "wrapped and read", "alone and read"])
def test_a_broken_stream_counts_if_it_carried_usage(writer, engine, serve, way, how):
    chat = serve("openai", costing(700, Says("Half", end=None), OVERLOADED), costing(5)).model
    if way in WAYS:
        writer.guard(way, chat)
    else:
        writer.think_with(reading(chat_of(engine, way.split()[0], chat)))
    assert (writer.say(how=how), lost(engine)[0]) == ("Saved.", 700)


def test_a_broken_stream_counts_outside_any_graph(engine, serve):
    line = serve("openai", costing(700, Says("Half", end=None), OVERLOADED))
    with pytest.raises(openai.APIError):
        list(engine.model(line.model).stream("go"))
    assert tokens(engine) == {"model": 700}


def test_a_reply_from_the_cache_costs_nothing(engine, serve, clock):
    chat = serve("openai", costing(700), cache=InMemoryCache()).model
    run(engine.node(working(clock, 0, busy(), busy(), {}, chat=chat)))
    assert lost(engine)[0] == 700


# Attempts that are thrown away.


def test_every_model_call_of_a_failed_attempt_counts(engine, serve):
    chat, script = serve("openai", costing(100)).model, Script(busy(), {})

    def work(state):
        chat.batch(["one", "two"])
        with ThreadPoolExecutor() as pool:
            pool.submit(chat.invoke, "three").result()
        return script()

    run(engine.node(work))
    assert tokens(engine) == {"work": 300}


@pytest.mark.parametrize("how", ["invoke", "ainvoke"])
def test_a_tool_that_runs_again_loses_its_model_calls(engine, serve, clock, how):
    work = working(clock, 5, busy(), "found", chat=serve("openai", costing(100)).model)

    def write(content: str) -> str:
        """Write."""
        return work()

    brain = serve("openai", costing(7, Says(arguments='{"content": "x"}', end="call")), costing(5))
    agent = create_agent(brain.model, [write], middleware=[engine.middleware()])
    output = getattr(agent, how)({"messages": ["go"]})
    asyncio.run(output) if how == "ainvoke" else None
    assert (tokens(engine), seconds(engine)) == ({"write": 100}, {"write": 5})


def test_nested_guards_count_nothing_twice(engine, serve, clock):
    line = serve("openai", costing(700, MALFORMED), costing(70), costing(7), costing(5))
    inner = engine.step(
        working(clock, 10, busy(retry_after=3), "ok", chat=engine.model(line.model)), name="in"
    )
    outer = working(clock, 100, busy(retry_after=3), {})
    run(engine.node(lambda state: inner() and outer(), name="out"))
    assert tokens(engine) == {"model": 700, "in": 70, "out": 7}
    wait = clock.sleeps[-1]
    assert (seconds(engine)["in"], seconds(engine)["out"]) == (10 + wait, 10 + 100 + wait)
    assert lost(engine) == (777, 120 + sum(clock.sleeps))


@pytest.mark.parametrize(
    ("second", "answer", "expected"),
    [(busy(), None, 70), (denied(), "retry", 70), (denied(), "skip", 770)],
)
def test_finished_nodes_of_an_inner_graph_are_lost_only_if_it_is_not_resumed(
    engine, serve, clock, second, answer, expected
):
    line = serve("openai", costing(700), costing(70), costing(5))
    inner = StateGraph(Trail).add_edge(START, "one").add_edge("one", "two")
    inner.add_node("one", working(clock, 0, {}, chat=line.model))
    inner.add_node("two", working(clock, 0, second, {}, chat=line.model))
    graph = two_steps(engine.node(inner.compile()))
    output = graph.invoke({"trail": []}, on_thread())
    if answer:
        graph.invoke(reply(output, answer), on_thread())
    assert (len(line.sent), lost(engine)[0]) == (2 if answer == "skip" else 3, expected)


def test_a_batch_loses_only_what_its_failed_items_did(make_engine, serve, clock):
    engine, chat = make_engine(ask=lambda _: "continue"), serve("openai", costing(100)).model
    work = {"good": working(clock, 50, 1, chat=chat), "bad": working(clock, 5, denied(), chat=chat)}
    graph = StateGraph(TypedDict("Batch", {"items": list, "out": list})).add_edge(START, "each")
    graph.add_node("each", engine.bulk_node(lambda n: work[n](), "items", "out", concurrency=1))
    graph.compile().invoke({"items": ["good", "bad"]})
    incidents = engine.ledger.incidents()
    assert sorted((each.tokens_lost, each.seconds_lost) for each in incidents) == [(0, 0), (100, 5)]


@pytest.mark.parametrize("rounds", [[1, 1], [2], [1, 2]])
def test_calls_that_share_an_incident_add_up(make_engine, serve, rounds):
    engine, chat = make_engine(ask=lambda _: "skip"), serve("openai", costing(100)).model

    def find(n: int) -> str:
        """Find."""
        chat.invoke("go")
        raise ToolException("There is no such order.")

    def calls(at, count):
        made = [
            {"name": "find", "args": {"n": 9 * at + n}, "id": f"{at}.{n}"} for n in range(count)
        ]
        return AIMessage("", tool_calls=made)

    model = Scripted(responses=[*(calls(*each) for each in enumerate(rounds)), AIMessage("Done.")])
    create_agent(model, [find], middleware=[engine.middleware()]).invoke({"messages": ["go"]})
    assert [each.tokens_lost for each in engine.ledger.incidents()] == [100 * sum(rounds)]


# Time, pauses and restarts.


def test_seconds_are_those_of_failed_attempts_and_waits(engine, clock):
    run(engine.node(working(clock, 5, busy(), busy(), {})))
    assert lost(engine) == (0, 2 * 5 + sum(clock.sleeps))


def test_so_they_are_for_a_step_that_takes_no_healthy_path(engine, clock):
    engine.step(working(clock, 5, busy(), "ok"), idempotent=False)()
    assert seconds(engine) == {"work": 5 + sum(clock.sleeps)}


def test_a_pause_and_a_restart_add_nothing(make_engine, serve, clock, tmp_path):
    work = working(clock, 5, busy(), denied(), denied(), {}, chat=serve("openai", costing(7)).model)
    input = {"trail": []}
    for failures in (2, 3, 3):
        engine = make_engine()
        graph = two_steps(engine.node(work), sqlite_saver(tmp_path / "graph.db"))
        if "__interrupt__" in (output := graph.invoke(input, on_thread())):
            clock.advance(3600)
            input = reply(graph.invoke(None, on_thread()), "retry")
        assert lost(engine) == (7 * failures, 5 * failures + sum(clock.sleeps))
    assert output["trail"] == ["after"]


def test_a_retry_that_is_replayed_counts_its_wait_once(engine, clock):
    script = Script(busy(), busy(), None)

    def work(state):
        script()
        return {"trail": [interrupt("first"), interrupt("second")]}

    graph = two_steps(engine.node(work), InMemorySaver())
    output = graph.invoke({"trail": []}, on_thread())
    for word in "ab":
        output = graph.invoke(reply(output, word), on_thread())
    assert (output["trail"], lost(engine)) == (["a", "b", "after"], (0, clock.sleeps[0]))


def test_a_person_who_is_asked_inside_an_attempt_costs_it_nothing(make_engine, clock):
    engine = make_engine(ask=lambda _: clock.advance(3600) or "skip")
    inner, outer = engine.step(Script(denied(), 1), name="in"), working(clock, 5, busy(), 1)
    engine.step(lambda: (inner(), outer()), name="out")()
    assert seconds(engine) == {"in": 0, "out": 5 + sum(clock.sleeps)}


def test_a_stated_wait_counts_once(engine, serve, clock):
    limited = Reply(429, {"error": {"message": "Slow down."}}, {"retry-after": "7"})
    engine.model(serve("openai", limited, GOOD).model).invoke("go")
    assert seconds(engine) == {"model": sum(clock.sleeps)}
    assert sum(clock.sleeps) >= 7


def three_tries(folder, clock, *turns):
    usage = {"input_tokens": 99, "output_tokens": 1, "total_tokens": 100}
    chat = Scripted(responses=[AIMessage("Hi.", usage_metadata=usage)])
    engine = Engine(folder / "ledger.db", clock=clock, policy=Policy(jitter=False))
    node = engine.node(working(clock, 5, *turns, chat=chat))
    return two_steps(node, sqlite_saver(folder / "graph.db"))


def die_in_the_first_wait(folder):
    graph = three_tries(folder, DyingClock(START_TIME), busy())
    graph.invoke({"trail": []}, on_thread(), durability="sync")


def test_the_totals_go_on_after_a_kill(engine, tmp_path):
    assert exit_code(in_process(die_in_the_first_wait, tmp_path)) == -signal.SIGKILL
    three_tries(tmp_path, FakeClock(START_TIME + 3600), {}).invoke(None, on_thread())
    [incident] = engine.ledger.incidents(step="work")
    waited = sum(attempt.wait for attempt in incident.attempts)
    assert (incident.tokens_lost, incident.seconds_lost, waited > 0) == (200, 10 + waited, True)
