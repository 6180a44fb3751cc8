"""Model calls in a node's own code: streams, other layers of retries, and running it again."""

import asyncio
import urllib.request
from contextlib import suppress
from dataclasses import replace
from operator import itemgetter

import openai
import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableLambda
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import Command, RetryPolicy, interrupt

from recovery_engine.testing import FaultyService, Reply
from tests.models.providers import Says
from tests.models.test_providers import CUT, SAVED, WHOLE
from tests.models.test_ways import DOWN, LONG_TALK, MALFORMED, QUOTA, broken_off, small_window
from tests.models.test_wrapped import METHODS, joined, parsed, write

BY_HAND = pytest.mark.parametrize("way", ["wrapped", "alone"])


def chat_of(engine, way, chat):
    return engine.model(chat) if way == "wrapped" else chat


def reading(chat):
    """Read the model's stream chunk by chunk, sync or async."""

    async def read(messages):
        return joined([chunk async for chunk in chat.astream(messages)])

    return RunnableLambda(lambda messages: joined(list(chat.stream(messages))), read)


# Streams that the caller reads.


@pytest.mark.parametrize("how", ["stream", "astream"])
def test_chunks_that_were_read_are_followed_by_the_error(writer, engine, serve, how):
    line, read = serve("openai", broken_off(""), broken_off("Half"), SAVED), []

    async def astream():
        async for chunk in engine.model(line.model).astream("go"):
            read.append(chunk.text)

    with pytest.raises(openai.APIError):
        if how == "astream":
            asyncio.run(astream())
        read.extend(chunk.text for chunk in engine.model(line.model).stream("go"))
    assert ("".join(read), len(line.sent)) == ("Half", 2)
    assert sorted(result for _, result in writer.incidents) == ["recovered", "unresolved"]


@BY_HAND
@pytest.mark.parametrize("how", ["stream", "astream"])
@pytest.mark.parametrize(
    "fault", [broken_off("Half"), Says("Half", CUT, "limit")], ids=["error", "flaw"]
)
def test_the_node_that_read_them_runs_again_and_they_are_taken_back(
    writer, engine, serve, fault, how, way
):
    line = serve("openai", fault, SAVED)
    writer.think_with(reading(chat_of(engine, way, line.model)))
    assert (writer.say(how=how), writer.on_screen, len(line.sent)) == ("Saved.", ["Saved."], 2)
    assert [result for _, result in writer.incidents] == ["recovered"]


@BY_HAND
def test_a_node_that_runs_again_takes_back_its_healthy_replies_too(writer, engine, serve, way):
    chat, faults = (
        chat_of(engine, way, serve("openai", Says("First."), SAVED).model),
        [ConnectionRefusedError()],
    )

    def think(messages):
        reply = chat.invoke(messages)
        if faults:
            raise faults.pop()
        return reply

    assert (writer.think_with(think).say(how="stream"), writer.on_screen) == ("Saved.", ["Saved."])


@pytest.mark.parametrize("method", METHODS)
def test_a_parsing_error_at_the_end_of_a_stream_runs_the_node_again(writer, engine, serve, method):
    chat = engine.model(serve("openai", *METHODS[method][1:]).model)
    structured = chat.with_structured_output(write, method=method, include_raw=True)
    writer.think_with(lambda said: AIMessage(parsed(list(structured.stream(said)), True).content))
    assert (writer.say(), writer.incidents) == ("all of it", [("INVALID_OUTPUT", "recovered")])


@BY_HAND
def test_prose_in_place_of_streamed_json_is_asked_for_again(writer, engine, serve, way):
    line = serve("openai", Says("Sure, here it is."), METHODS["json_schema"][-1])
    structured = chat_of(engine, way, line.model).with_structured_output(write)
    writer.think_with(lambda said: AIMessage(structured.invoke(said).content))
    assert (writer.say(how="stream"), len(line.sent)) == ("all of it", 2)


def test_a_flawed_reply_that_is_used_after_all_is_shown_again(writer, serve):
    line = serve("openai", replace(MALFORMED, text="Writing."))
    assert writer.guard("wrapped", line.model).say(how="stream") == "Writing."
    assert writer.on_screen == ["Writing."]


def test_a_stream_that_its_reader_leaves_is_no_fault(writer, engine, serve):
    chat = engine.model(serve("openai", SAVED).model)
    writer.think_with(lambda messages: next(c for c in chat.stream(messages) if c.text))
    assert (writer.say(), writer.incidents) == ("Sav", [])


def test_option_a_shortens_an_overflowing_request(writer, engine, serve):
    line = serve("openai", small_window)
    writer.guard("wrapped", line.model).say(*LONG_TALK)
    assert writer.questions[0].value["options"][0]["key"] == "A"
    assert (writer.run(Command(resume="A")), len(writer.saved["messages"])) == ("Saved.", 4)
    assert engine.ledger.pending() == []


# Other layers of retries.


def in_a_loop(chat):
    def think(messages):
        for _ in range(2):
            with suppress(openai.APIError):
                return chat.invoke(messages)
        return chat.invoke(messages)

    return think


QUICKLY = RetryPolicy(initial_interval=0, jitter=False, retry_on=Exception)
LAYERS = {
    "with_retry": lambda writer, chat: writer.think_with(
        chat.with_retry(wait_exponential_jitter=False)
    ),
    "RetryPolicy": lambda writer, chat: writer.think_with(chat, retry_policy=QUICKLY),
    "a loop": lambda writer, chat: writer.think_with(in_a_loop(chat)),
}


@BY_HAND
@pytest.mark.parametrize("layer", LAYERS.values(), ids=LAYERS)
def test_three_tries_around_the_model_add_to_the_engines_four(
    writer, engine, serve, caplog, layer, way
):
    line = serve("openai", DOWN)
    assert layer(writer, chat_of(engine, way, line.model)).say() == "asked: retries_exhausted"
    assert (len(line.sent), len(engine.ledger.pending())) == (
        4 if layer is LAYERS["RetryPolicy"] else 6,
        1,
    )
    assert "stacked" not in caplog.text


def test_with_retry_adds_up_outside_any_graph(engine, serve):
    line = serve("openai", DOWN)
    with pytest.raises(openai.InternalServerError):
        engine.model(line.model).with_retry(wait_exponential_jitter=False).invoke("go")
    assert len(line.sent) == 6


@pytest.mark.parametrize("way", ["middleware", "wrapped", "alone"])
@pytest.mark.parametrize("status", [500, 503])
def test_a_clients_own_retries_count(writer, serve, way, status):
    line = serve("openai", replace(DOWN, status=status, body="", headers={"retry-after-ms": "1"}))
    chat = ChatOpenAI(model="main", base_url=line.service.url, api_key="x", max_retries=2)
    assert (writer.guard(way, chat).say(), len(line.sent)) == ("asked: retries_exhausted", 6)


@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize("side", ["before", "after"])
def test_langchains_retry_middleware_adds_up_on_either_side(writer, engine, serve, side, wrapped):
    line, retry = serve("openai", DOWN), ModelRetryMiddleware(initial_delay=0, on_failure="error")
    writer.build(engine.model(line.model) if wrapped else line.model, **{side: [retry]})
    assert writer.say() == "asked: retries_exhausted"
    assert 4 <= len(line.sent) <= 6


def test_langchains_retry_middleware_adds_up_around_a_wrapped_model(engine, serve):
    line, retry = serve("openai", DOWN), ModelRetryMiddleware(initial_delay=0, on_failure="error")
    with pytest.raises(openai.InternalServerError):
        create_agent(engine.model(line.model), middleware=[retry]).invoke({"messages": ["go"]})
    assert len(line.sent) == 6


def test_a_retry_policy_adds_up_in_a_graph_with_no_guard(engine, serve):
    line = serve("openai", DOWN)
    think = itemgetter("messages") | engine.model(line.model)
    builder = StateGraph(MessagesState).add_node("think", think, retry_policy=QUICKLY)
    with pytest.raises(openai.InternalServerError):
        builder.add_edge(START, "think").compile().invoke({"messages": ["go"]})
    assert len(line.sent) == 6


# Under `protect` alone.


@pytest.mark.parametrize("method", METHODS)
def test_invalid_structured_output_runs_the_node_again(writer, serve, method):
    structured = serve("openai", *METHODS[method][1:]).model.with_structured_output(
        write, method=method
    )
    writer.think_with(lambda messages: AIMessage(structured.invoke(messages).content))
    assert (writer.say(), writer.incidents) == ("all of it", [("INVALID_OUTPUT", "recovered")])


def test_a_node_is_not_run_again_after_an_effect(writer, serve):
    line = serve("openai", Says(), SAVED)
    with FaultyService(Reply(201)) as shop:

        def think(messages):
            urllib.request.urlopen(f"{shop.url}/orders", b"{}").close()
            return line.model.invoke(messages)

        assert (writer.think_with(think).say(), len(shop.requests)) == ("", 1)
    assert writer.incidents == [("EMPTY_REPLY", "expected")]


def test_a_node_is_not_run_again_after_its_interrupt_was_answered(writer, serve):
    line = serve("openai", Says(), SAVED)
    writer.think_with(lambda messages: line.model.invoke(interrupt({"reason": "mine"})))
    assert (writer.say(), writer.run(Command(resume="go")), len(line.sent)) == (
        "asked: mine",
        "",
        1,
    )


@pytest.mark.parametrize(
    "worse", [QUOTA, DOWN, MALFORMED], ids=["permanent", "outage", "malformed"]
)
def test_a_node_keeps_its_first_result_if_the_next_run_ends_worse(writer, engine, serve, worse):
    line = serve("openai", Says("Four.", end="call"), worse)
    assert (writer.guard("alone", line.model).say(), engine.ledger.pending()) == ("Four.", [])


@pytest.mark.parametrize("first", [MALFORMED, DOWN], ids=["flaw", "error"])
def test_a_node_that_has_asked_again_by_itself_is_left_alone(writer, serve, first):
    line = serve("openai", first, SAVED)

    def think(messages):
        with suppress(openai.APIError):
            messages = [*messages, line.model.invoke(messages).text, HumanMessage("Try again.")]
        return line.model.invoke(messages)

    assert (writer.think_with(think).say(), len(line.sent)) == ("Saved.", 2)


def test_a_node_that_has_turned_to_its_own_fallback_is_left_alone(writer, serve):
    line, spare = serve("openai", Says('{"oops": 1}')), serve("openai", Says(WHOLE.arguments))
    first, second = (each.model.with_structured_output(write) for each in (line, spare))
    writer.think_with(first.with_fallbacks([second]) | (lambda made: AIMessage(made.content)))
    assert (writer.say(), len(line.sent), len(spare.sent)) == ("all of it", 1, 1)


@BY_HAND
def test_an_error_that_the_node_catches_is_recorded(writer, engine, serve, way):
    chat = chat_of(engine, way, serve("openai", QUOTA).model)
    writer.think_with(chat.with_fallbacks([RunnableLambda(lambda _: AIMessage("Sorry."))]))
    assert (writer.say(), engine.ledger.pending()) == ("Sorry.", [])
    assert [result for _, result in writer.incidents] == ["handled"]
