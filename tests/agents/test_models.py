"""Model calls, through the real ChatOpenAI client against a loopback server."""

import json
from contextlib import ExitStack

import pytest
from langchain.agents.middleware import (
    wrap_model_call,
)
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langchain_openai import ChatOpenAI

from examples.mock_model import fails, says
from recovery_engine import Escalated, Policy, Stopped
from recovery_engine.kinds.model.histories import trimmed
from recovery_engine.testing import FaultyService
from tests.agents.kit import calling, is_paired, model, tool
from tests.kit import asked, busy, history

QUOTA = fails(429, "insufficient_quota", "You exceeded your current quota.")
DOWN = fails(503, "unavailable", "The server is down.")
OVERFLOW = fails(400, "context_length_exceeded", "The maximum context length is exceeded.")


@pytest.fixture
def provider():
    """Makes a model and the service that it calls."""
    with ExitStack() as stack:

        def make(*turns, name="main"):
            service = stack.enter_context(FaultyService(*turns))
            return ChatOpenAI(model=name, base_url=service.url, api_key="x", max_retries=0), service

        yield make


def texts(state):
    return [message.text for message in state["messages"]]


def keys(output):
    return "".join(option["key"] for option in asked(output)["options"])


def test_spent_retries_move_on_to_each_fallback(wrapped, provider, engine):
    (chat, _), (second, _) = provider(DOWN), provider(OVERFLOW, name="second")
    third, _ = provider(says("hello"), name="third")
    assert texts(wrapped.build(chat, fallback_models=[second, third]).say()) == ["go", "hello"]
    [incident] = engine.ledger.incidents(step="model")
    assert [attempt.detail for attempt in incident.attempts] == [None] * 3 + ["second", "third"]


def test_a_permanent_error_offers_the_fallback_and_nothing_that_cannot_be_done(plain, provider):
    (chat, service), (second, _) = provider(QUOTA), provider(QUOTA, name="second")
    output = plain.build(chat, fallback_models=[second]).say()
    assert keys(output) == "ADR" and "second" in asked(output)["options"][0]["label"]
    assert keys(plain.answer("A")) == "DR"
    assert "not an option" in asked(plain.answer("skip"))["refused"]
    with pytest.raises(Stopped):
        plain.answer("stop")
    assert (texts(plain.saved), len(service.requests)) == (["go"], 1)


def test_with_no_checkpointer_a_failure_is_raised_and_is_no_reply(plain, provider):
    plain.saver = None
    with pytest.raises(Escalated, match="quota"):
        plain.build(provider(QUOTA)[0]).say()


def test_an_open_circuit_sends_calls_straight_to_the_fallback(plain, provider):
    (chat, service), policy = provider(DOWN), Policy(max_retries=0, circuit_threshold=1)
    plain.build(chat, fallback_models=[model()], policy=policy).say()
    assert (texts(plain.say())[-1], len(service.requests)) == ("done", 1)


def test_each_model_has_its_own_circuit(plain, provider):
    (down, _), (up, _) = provider(DOWN), provider(says("hello"))
    route = wrap_model_call(
        lambda request, handler: handler(request.override(model=models.pop(0))), name="route"
    )
    models, policy = [down, up], Policy(max_retries=0, circuit_threshold=1)
    assert keys(plain.build(down, before=[route], policy=policy).say()) == "DR"
    assert texts(plain.say())[-1] == "hello"


def conversation(turns):
    messages = [SystemMessage("Be brief.")]
    for number in range(turns):
        asking = calling("a", "b")
        answers = [ToolMessage("x" * 200, tool_call_id=call["id"]) for call in asking.tool_calls]
        messages += [HumanMessage(f"question {number}"), asking, *answers, AIMessage("answer")]
    return messages


def test_an_overflow_is_trimmed_only_on_request(wrapped, provider, engine):
    def limited(request):
        return OVERFLOW if len(json.loads(request.body)["messages"]) > 15 else says("hello")

    (chat, service), messages = provider(limited), [*conversation(8), HumanMessage("last")]
    assert keys(wrapped.build(chat).run({"messages": messages})) == "ADR"
    wrapped.build(chat, trim_on_overflow=True, fallback_models=[model()])
    output = wrapped.answer("retry")
    assert texts(output)[-1] == "hello" and len(output["messages"]) == len(messages) + 1
    sent = json.loads(service.requests[-1].body)["messages"]
    assert [message["role"] for message in sent[:2]] == ["system", "user"]
    assert history(engine.ledger.incidents()[0])[-2:] == [
        ("alternative", "failed"),
        ("alternative", "succeeded"),
    ]


@pytest.mark.parametrize("failure", [OVERFLOW, QUOTA], ids=["nothing to trim", "another error"])
def test_a_trim_that_cannot_help_is_not_offered(plain, provider, failure):
    messages = ["go"] if failure is OVERFLOW else [*conversation(4), "go"]
    plain.build(provider(failure)[0], trim_on_overflow=True)
    assert keys(plain.run({"messages": messages})) == "DR"


def test_every_trim_keeps_pairs_the_system_prompt_and_the_question():
    messages = conversation(6)[:-1]
    for share in range(11):
        kept = trimmed(messages, share / 10)
        assert is_paired(kept) and isinstance(kept[1], HumanMessage)
        assert (kept[0], kept[-4:]) == (messages[0], messages[-4:])
    assert len(trimmed(messages, 0)) == 5 < len(trimmed(messages, 0.5)) < len(messages)


def test_an_open_question_of_the_model_is_resumed_from_the_ledger(wrapped, provider, engine):
    wrapped.build(provider(QUOTA, says("hello"))[0]).say()
    engine.answer(engine.ledger.pending()[0].id, "retry")
    assert [texts(resumed.output) for resumed in wrapped.resume()] == [["go", "hello"]]


def test_the_agents_stream_has_no_extra_updates(plain):
    plain.build(model(busy(), calling("a")), tool("a", str))
    updates = plain.graph.stream({"messages": ["go"]}, plain.config)
    assert [name for update in updates for name in update] == ["model", "tools", "model"]
