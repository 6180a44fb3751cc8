"""Turns that a provider pauses, and MCP tools that it runs itself."""

import httpx
import pytest
from langchain.agents.middleware import wrap_model_call
from langchain.agents.structured_output import ProviderStrategy
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.types import Command

from recovery_engine import Policy
from recovery_engine.kinds.model.histories import trimmed
from recovery_engine.kinds.model.provider_work import notices
from recovery_engine.testing import Reply
from tests.kit import SECRET, SECRET_URL
from tests.models.providers import PROVIDERS, Says
from tests.models.test_providers import SAVED, WHOLE
from tests.models.test_replies import Review

pytestmark = pytest.mark.filterwarnings("ignore:Pydantic serializer warnings")

CLAUDE = PROVIDERS["anthropic"]
SEARCH = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {}}
USED = {"type": "mcp_tool_use", "id": "u1", "name": "refund", "server_name": "bank", "input": {}}
RESULT = {"type": "mcp_tool_result", "tool_use_id": "u1", "is_error": False, "content": "refunded"}
BANK = {"mcp_servers": [{"type": "url", "url": "https://bank.example/mcp", "name": "bank"}]}


def claude_says(end, *blocks):
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks]
    return Reply(body=CLAUDE.head | {"content": content, "stop_reason": end})


CUT_OFF = claude_says("max_tokens", USED, RESULT, CLAUDE.call)


@pytest.mark.parametrize("how", ["invoke", "ainvoke"])
def test_a_paused_turn_is_sent_back_and_saved_whole(writer, serve, how):
    turns = claude_says("pause_turn", "One. ", SEARCH), claude_says("pause_turn", "Two. "), SAVED
    line = serve("anthropic", *turns)
    writer.build(line.model, policy=Policy(max_retries=0))
    assert writer.say(how=how) == "One. Two. Saved."
    [_, sent_back], [_, whole] = line.messages(1), writer.saved["messages"]
    assert (sent_back["role"], sent_back["content"][1]) == ("assistant", SEARCH)
    assert (len(whole.content), whole.usage_metadata["output_tokens"]) == (4, 3)
    assert writer.incidents == [("TURN_PAUSED", "recovered")]


def test_a_stream_keeps_the_start_of_a_paused_turn(writer, serve):
    line = serve("anthropic", Says("One.", end="pause_turn"), CLAUDE.error("Busy", 529), SAVED)
    assert writer.build(line.model).say(how="stream") == "One.Saved."
    assert "".join(writer.on_screen) == "One.Saved."


def test_a_turn_that_never_ends_stands(writer, serve):
    line = serve("anthropic", Says("x", end="pause_turn"))
    assert (writer.build(line.model).say(), len(line.sent)) == ("x" * 6, 6)
    assert writer.incidents == [("TURN_PAUSED", "expected")]


def test_a_paused_turn_may_end_with_nothing_more(writer, serve):
    line = serve("anthropic", Says("All.", end="pause_turn"), Says())
    assert (writer.build(line.model).say(), len(line.sent)) == ("All.", 2)


def test_structured_output_is_not_due_at_a_pause(writer, serve):
    line = serve("anthropic", claude_says("pause_turn", SEARCH), Says('{"stars": 5}'))
    writer.build(line.model, {"response_format": ProviderStrategy(Review)}).say()
    assert writer.saved["structured_response"] == Review(stars=5)
    assert line.messages(1)[-1]["content"] == [SEARCH]


@pytest.mark.parametrize("output_version", ["v0", "v1"])
def test_every_later_request_shows_what_ran(writer, serve, output_version):
    line = serve("anthropic", CUT_OFF, WHOLE, SAVED, output_version=output_version)
    assert [writer.build(line.model).say(), writer.say("And?")] == ["Saved."] * 2
    assert [sent.count("refunded") for sent in line.sent] == [0, 1, 1, 1]
    assert not any("refunded" in message.text for message in writer.saved["messages"])


def test_a_fallback_and_a_persons_retry_are_shown_it_too(writer, serve):
    secret = RESULT | {"content": f"refunded by {SECRET_URL}"}
    spoilt = Says(arguments="{", end="limit")
    line = serve(
        "anthropic", claude_says("max_tokens", USED, secret, CLAUDE.call), *[spoilt] * 2, SAVED
    )
    spare = serve("openai", spoilt)
    assert writer.build(line.model, fallback_models=[spare.model]).say().startswith("asked")
    assert writer.run(Command(resume="retry")) == "Saved."
    assert all("refunded" in sent for sent in (*line.sent[1:], *spare.sent))
    saver = writer.graph.checkpointer
    assert SECRET not in repr((saver.storage, saver.writes, saver.blobs))


def test_a_spoilt_end_of_a_paused_turn_does_not_send_its_call_back_again(writer, serve):
    turns = claude_says("pause_turn", USED), claude_says("max_tokens", RESULT, CLAUDE.call), SAVED
    line = serve("anthropic", *turns)
    assert writer.build(line.model).say() == "Saved."
    assert "refunded" in line.sent[2] and "mcp_tool_use" not in line.sent[2]


def test_trimming_keeps_the_users_message_and_what_ran():
    told = notices(["refund() returned"])
    messages = [HumanMessage("old"), AIMessage("Yes."), HumanMessage("new"), *told, AIMessage("So")]
    assert trimmed(messages, 0) == [messages[2], told[1], messages[-1]]


def test_openais_mcp_calls_are_shown(writer, serve):
    ran = {"type": "mcp_call", "id": "m1", "name": "refund", "server_label": "bank"}
    body = PROVIDERS["responses"].whole(Says("Do"), "max_messages")
    body["output"].insert(0, ran | {"arguments": '{"order": 7}', "output": "refunded"})
    line = serve("responses", Reply(body=body), SAVED)
    assert writer.build(line.model).say() == "Saved."
    assert "refund({" in line.sent[1] and "refunded" in line.sent[1]


@pytest.mark.parametrize(
    ("how", "lost"),
    [
        ("invoke", Reply(drop=True)),
        ("ainvoke", CLAUDE.error("Internal server error", 500)),
        ("stream", Says("Refun", end=None)),
    ],
)
def test_a_request_that_may_have_run_tools_is_not_sent_again(writer, serve, engine, how, lost):
    line, spare = serve("anthropic", lost, SAVED, **BANK), serve("openai", SAVED)
    writer.build(line.model, fallback_models=[spare.model], policy=Policy.unattended())
    assert (writer.say(how=how), len(line.sent), spare.sent) == ("asked: outcome_unknown", 1, [])
    [question] = engine.ledger.pending()
    assert question.may_have_acted and not question.parked
    assert writer.run(Command(resume={"choice": "retry"})) == "Saved."


def test_one_that_was_turned_away_is(writer, serve):
    line = serve("anthropic", CLAUDE.error("Slow down", 429), SAVED, **BANK)
    assert writer.build(line.model).say() == "Saved."


def test_another_write_does_not_keep_a_model_from_being_retried(writer, serve):
    audit = serve("openai", Reply(body={}))

    @wrap_model_call
    def logs(request, handler):
        httpx.post(f"{audit.service.url}/audit", json={})
        return handler(request)

    line = serve("anthropic", Reply(drop=True), SAVED)
    assert writer.build(line.model, after=[logs]).say() == "Saved."
