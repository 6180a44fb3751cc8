"""Flawed replies, through each provider's real client."""

import pytest
from langchain.agents import create_agent

from tests.models.providers import PROVIDERS, Says

pytestmark = pytest.mark.slow

WHOLE = Says(arguments='{"content": "all of it"}', end="call")
SAVED = Says("Saved.")
CUT = '{"content": "all o'

# Each client parses whole replies and streams apart. Sync and async take turns, to save time.
WHOLE_REPLIES = [(name, ("invoke", "ainvoke")[at % 2]) for at, name in enumerate(PROVIDERS)]
STREAMS = [(name, ("astream", "stream")[at % 2]) for at, name in enumerate(PROVIDERS)]
EVERY_WAY = WHOLE_REPLIES + STREAMS


def each(ways, *but):
    return pytest.mark.parametrize(("name", "how"), [way for way in ways if way[0] not in but])


def assert_asked_again(writer, line, how, told):
    assert writer.build(line.model).say(how=how) == "Saved."
    assert (writer.written, len(writer.saved["messages"])) == (["all of it"], 4)
    assert [told in request for request in line.sent] == [False, True, False]
    assert writer.incidents == [("INVALID_OUTPUT", "recovered")]


@each(EVERY_WAY)
def test_a_healthy_conversation_is_sent_as_without_the_engine(writer, serve, name, how):
    line = serve(name, WHOLE, SAVED, WHOLE, SAVED)
    assert writer.build(line.model).say(how=how) == "Saved."
    writer.graph = create_agent(line.model, [writer.tool], checkpointer=writer.graph.checkpointer)
    writer.say(how=how, thread="bare")
    assert (line.sent[:2], writer.incidents) == (line.sent[2:], [])


@each(EVERY_WAY)
def test_a_call_cut_off_at_the_limit_does_not_run(writer, serve, name, how):
    line = serve(name, Says("Writing.", CUT, "limit"), WHOLE, SAVED)
    assert_asked_again(writer, line, how, "cut off at the token limit")
    assert "stream" not in how or writer.on_screen == ["Saved."]


@each([*WHOLE_REPLIES[:3], *STREAMS], "gemini", "ollama")
@pytest.mark.parametrize("arguments", [CUT, '{"content": all}'], ids=["left open", "unquoted"])
def test_arguments_that_are_not_json_are_not_guessed_at(writer, serve, name, how, arguments):
    line = serve(name, Says(arguments=arguments, end="call"), WHOLE, SAVED)
    assert_asked_again(writer, line, how, "were not valid JSON")


@each(EVERY_WAY)
def test_an_empty_reply_is_asked_for_once_more(writer, serve, name, how):
    line = serve(name, Says(), SAVED, Says())
    assert writer.build(line.model).say(how=how) == "Saved."
    assert (writer.say(how=how), len(line.sent)) == ("", 4)
    assert (line.sent[0] == line.sent[1]) == (name not in ("anthropic", "bedrock"))
    assert sorted(writer.incidents) == [("EMPTY_REPLY", "expected"), ("EMPTY_REPLY", "recovered")]


@each(STREAMS)
def test_a_stream_with_no_end_is_asked_for_again(writer, serve, name, how):
    line = serve(name, Says("Sav", end=None), SAVED)
    assert (writer.build(line.model).say(how=how), writer.on_screen) == ("Saved.", ["Saved."])


@each(EVERY_WAY)
def test_text_at_the_limit_and_a_filtered_reply_stand(writer, serve, name, how):
    line = serve(name, Says("A long sto", end="limit"), Says("No", end="filter"))
    assert writer.build(line.model).say(how=how) == "A long sto"
    assert "stream" not in how or writer.on_screen == ["A long sto"]
    assert writer.incidents == [("TOKEN_LIMIT", "expected")]
    if name != "ollama":
        assert (writer.say(how=how), len(line.sent)) == ("No", 2)
        assert ("POLICY_REFUSAL", "expected") in writer.incidents


DISCARDED = {
    "openai": Says(end="call"),
    "anthropic": Says("I will write it.", end="call"),
    "gemini": Says(end="MALFORMED_FUNCTION_CALL"),
    "bedrock": Says(end="malformed_tool_use"),
}


@each([way for way in EVERY_WAY if way[0] in DISCARDED])
def test_a_call_that_the_provider_discarded(writer, serve, name, how):
    assert_asked_again(writer, serve(name, DISCARDED[name], WHOLE, SAVED), how, "Make the call")


def test_a_guardrail_that_only_masked_leaves_the_call_to_run(writer, serve):
    line = serve("bedrock", Says("{NAME}", WHOLE.arguments, "guardrail_intervened"), SAVED)
    assert (writer.build(line.model).say(), writer.written) == ("Saved.", ["all of it"])
