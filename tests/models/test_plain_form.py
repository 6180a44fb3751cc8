"""The last mend for a refused history, and shortening at a person's word."""

import json
import re
from itertools import pairwise

import pytest
from langchain.agents.middleware import wrap_model_call
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.types import Command

from recovery_engine import Policy
from tests.models.providers import PROVIDERS
from tests.models.test_histories import OVERFLOW, holds, mends, refusing

PLAIN = "send the history in a plain form"


def exchange(name="write", id="c0", result="done"):
    call = {"name": name, "args": {}, "id": id}
    return [AIMessage("", tool_calls=[call]), ToolMessage(result, tool_call_id=id, name=name)]


@pytest.mark.parametrize("name", ["openai", "responses", "anthropic", "gemini"])
def test_an_illegal_tool_name(writer, serve, name):
    line = serve(name, refusing(name, holds("files.write"), "Bad request"))
    assert writer.build(line.model).say("go", *exchange("files.write")) == "Saved."
    assert (writer.say("And?"), len(line.sent), mends(writer)) == ("Saved.", 3, [PLAIN])
    assert writer.saved["messages"][1].tool_calls[0]["name"] == "files.write"


def test_call_ids_that_are_illegal_or_used_twice(writer, serve):
    def is_wrong(text):
        ids = [call["id"] for m in json.loads(text)["messages"] for call in m.get("tool_calls", ())]
        return len(set(ids)) < len(ids) or ":" in "".join(ids)

    line = serve("openai", refusing("openai", is_wrong, "Bad request"))
    thread = "go", *exchange(), *exchange(), *exchange(id="functions.write:0")
    assert writer.build(line.model).say(*thread) == "Saved."
    pairs = zip(line.messages(1)[1::2], line.messages(1)[2::2], strict=True)
    assert all(call["tool_calls"][0]["id"] == result["tool_call_id"] for call, result in pairs)


def test_blank_text(writer, serve):
    blank = re.compile(r'"(content|text)": ?" *"').search
    line = serve("openai", refusing("openai", blank, "Bad request"))
    thread = (
        " ",
        AIMessage("Yes?"),
        HumanMessage([{"type": "text", "text": ""}]),
        *exchange(result=""),
    )
    assert writer.build(line.model).say(*thread) == "Saved."


@pytest.mark.parametrize("name", PROVIDERS)
def test_half_a_surrogate_pair(writer, serve, name):
    @wrap_model_call
    def recalls(request, handler):
        messages = [*request.messages, *exchange(result="cut \ud83d")]
        return handler(request.override(messages=messages))

    line = serve(name, refusing(name, holds("ud83d"), "The request body is not valid JSON"))
    assert writer.build(line.model, before=[recalls]).say() == "Saved."


def test_roles_in_the_order_that_strict_providers_take(writer, serve):
    def is_wrong(text):
        roles = [message["role"] for message in json.loads(text)["messages"]]
        pairs = set(pairwise(roles))
        return "system" in roles[1:] or pairs & {("tool", "user"), ("user", "user")}

    line = serve("openai", refusing("openai", is_wrong, "Unexpected role 'user' after role 'tool'"))
    thread = "a", "b", SystemMessage("Be kind."), *exchange(), "c", AIMessage("x"), AIMessage("y")
    assert writer.build(line.model, {"system_prompt": "Be brief."}).say(*thread) == "Saved."
    assert line.messages(1)[0]["content"] == "Be brief.\n\nBe kind."
    assert [m["role"][0] for m in line.messages(1)] == list("suauatauauau")


def test_a_history_that_is_plain_already_is_not_sent_twice(writer, serve):
    line = serve("openai", PROVIDERS["openai"].error("Unsupported value: 'temperature'"))
    writer.build(line.model, {"system_prompt": "Be brief."})
    assert (writer.say("go", *exchange())[:5], len(line.sent)) == ("asked", 1)


LONG = [m for _ in range(8) for m in (HumanMessage("old " * 500), AIMessage("Noted."))]


def overflowing(serve):
    return serve("openai", refusing("openai", lambda text: len(text) > 6000, OVERFLOW))


@pytest.mark.parametrize(
    "options",
    [{}, {"policy": Policy.unattended(), "trim_on_overflow": False}],
    ids=["default", "off"],
)
def test_option_a_shortens_the_request_as_far_as_it_must(writer, serve, engine, options):
    line = overflowing(serve)
    assert writer.build(line.model, **options).say(*LONG, "Now?") == "asked: no_strategy"
    assert engine.ledger.pending()[0].options[0].label.startswith("Shorten")
    assert (writer.run(Command(resume="A")), len(mends(writer))) == ("Saved.", 2)
    assert (writer.say("And?"), len(writer.saved["messages"])) == ("Saved.", len(LONG) + 4)


def test_it_is_not_offered_if_nothing_can_go(writer, serve, engine):
    writer.build(overflowing(serve).model).say("long " * 2000)
    assert [option.key for option in engine.ledger.pending()[0].options] == ["D", "R"]


def test_an_unattended_agent_trims_unasked(writer, serve):
    writer.build(overflowing(serve).model, policy=Policy.unattended())
    assert writer.say(*LONG, "Now?") == "Saved."
