"""The reasons why a reply ends, through real clients."""

import pytest
from langchain.agents.structured_output import ProviderStrategy
from langchain_core.messages import AIMessage

from recovery_engine import Policy
from recovery_engine.kinds.model.verdicts import judge, reason_not_to_run
from tests.models.providers import Says
from tests.models.test_providers import SAVED, WHOLE, assert_asked_again
from tests.models.test_replies import Review

both_ways = pytest.mark.parametrize("how", ["invoke", "astream"])
BROKEN_OFF = [
    ("anthropic", "server_timeout"),
    ("responses", "max_messages"),
    ("responses", "a_new_reason"),
    ("gemini", "OTHER"),
]


@both_ways
@pytest.mark.parametrize(
    ("name", "end"),
    [*BROKEN_OFF, ("anthropic", "schema_enforcement_failed"), ("gemini", "CONTINUATION")],
)
def test_a_call_in_a_reply_that_ended_badly_does_not_run(writer, serve, name, end, how):
    line = serve(name, Says(arguments='{"content": "wrong"}', end=end), WHOLE, SAVED)
    assert_asked_again(writer, line, how, "was not used")


@pytest.mark.parametrize(("name", "end"), BROKEN_OFF)
def test_text_that_broke_off_is_asked_for_again(writer, serve, name, end):
    assert writer.build(serve(name, Says("Sav", end=end), SAVED).model).say() == "Saved."
    assert writer.incidents == [("INCOMPLETE_RESPONSE", "recovered")]


@pytest.mark.parametrize(
    ("end", "code"),
    [
        ("CONTINUATION", "TOKEN_LIMIT"),
        ("ESCALATION", "POLICY_REFUSAL"),
        ("PUP_LIMITED_DISABLED", "POLICY_REFUSAL"),
    ],
)
def test_geminis_other_ends_stand_and_are_recorded(writer, serve, end, code):
    assert writer.build(serve("gemini", Says("So", end=end)).model).say() == "So"
    assert writer.incidents == [(code, "expected")]


@both_ways
@pytest.mark.parametrize("name", ["openai", "groq", "anthropic", "bedrock", "ollama"])
def test_an_unknown_reason_is_recorded_and_the_reply_stands(writer, serve, engine, name, how):
    line = serve(name, Says(arguments=WHOLE.arguments, end="stopped_early"), SAVED)
    assert (writer.build(line.model).say(how=how), writer.written) == ("Saved.", ["all of it"])
    assert writer.incidents == [("UNKNOWN_END_REASON", "expected")]
    assert "stopped_early" in engine.ledger.incidents()[0].error
    assert reason_not_to_run(writer.saved["messages"][1]) is None


@pytest.mark.parametrize(
    "end", ["eos", "eos_token", "COMPLETE", "stop_sequence", "stopstop", "nullstop", "compaction"]
)
def test_other_servers_healthy_reasons(end):
    assert judge(AIMessage("Hi.", response_metadata={"finish_reason": end})) is None


@both_ways
def test_what_a_guardrail_masked_is_not_asked_of_a_fallback(writer, serve, how):
    line = serve("bedrock", Says("Call {PHONE}.", end="guardrail_intervened"))
    spare = serve("openai", Says("Call 555 0100."))
    writer.build(line.model, fallback_models=[spare.model], policy=Policy.unattended())
    assert (writer.say(how=how), spare.sent) == ("Call {PHONE}.", [])


def test_nor_is_structured_output_that_a_mask_has_spoilt(writer, serve):
    line = serve("bedrock", Says('{"stars": {PIN}}', end="guardrail_intervened"))
    spare, agent = (
        serve("openai", Says('{"stars": 4}')),
        {"response_format": ProviderStrategy(Review)},
    )
    writer.build(line.model, agent, fallback_models=[spare.model], policy=Policy.unattended())
    assert (writer.say(), spare.sent) == ("asked: permanent", [])


def test_an_empty_end_of_turn_is_not_sent_again_unchanged(writer, serve):
    line = serve("anthropic", Says(), SAVED)
    assert writer.build(line.model).say() == "Saved."
    assert "Please continue" in str(line.messages(1)[-1])


def test_a_server_that_is_declared_to_give_no_reason(writer, serve):
    line = serve("openai", Says("Whole.", end=None), require_finish_signal=False)
    assert writer.build(line.model).say(how="stream") == "Whole."
    assert (len(line.sent), writer.incidents) == (1, [])
