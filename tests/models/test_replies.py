"""What follows a flawed reply: asking again, fallbacks, questions, and stalls."""

from dataclasses import replace

import pytest
from langchain.agents.middleware import wrap_model_call
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.prebuilt import ToolNode
from langgraph.types import Command
from pydantic import BaseModel, Field

from recovery_engine import Policy
from recovery_engine.testing import Reply
from tests.agents.kit import loop, model, tool
from tests.kit import SECRET, SECRET_URL, eventually, history, on_thread
from tests.models.conftest import WAYS
from tests.models.providers import PROVIDERS, Says
from tests.models.test_providers import CUT, SAVED, WHOLE

OPENAI = PROVIDERS["openai"]
MALFORMED = Says(arguments='{"content": all}', end="call")
FILTERED = Says("No.", end="filter")
DOWN = OPENAI.error("The server is down.", 503)
LENIENT = Policy(alternatives_on_permanent=True)


class Review(BaseModel):
    stars: int = Field(le=5)


def test_twice_again_then_the_fallback_then_a_person(writer, serve, engine, clock):
    line, spare = serve("openai", *[MALFORMED] * 4, SAVED), serve("openai", MALFORMED, model="b")
    assert writer.build(line.model, fallback_models=[spare.model]).say().startswith("asked")
    assert [strategy for strategy, _ in history(engine.ledger.incidents()[0])] == [
        *("retry", "retry", "alternative", "escalate")
    ]
    assert (len(spare.messages(0)), clock.sleeps, engine.ledger.pending()[0].parked) == (
        1,
        [],
        False,
    )
    assert writer.run(Command(resume="retry")) == "Saved."
    assert [len(line.messages(n)) for n in range(5)] == [1, 3, 3, 1, 3]
    assert (len(writer.saved["messages"]), writer.written) == (2, [])


def test_a_fallback_that_stands_in_for_an_outage_is_asked_again_too(writer, serve):
    line, spare = serve("openai", DOWN), serve("openai", MALFORMED, SAVED, model="b")
    assert writer.build(line.model, fallback_models=[spare.model]).say() == "Saved."
    assert (len(line.sent), "not valid JSON" in spare.sent[1]) == (4, True)


def test_what_the_model_wrote_stays_out_of_the_ledger_and_checkpoints(writer, serve, engine):
    line = serve("openai", Says(arguments=f'{{"content": x "{SECRET_URL}"', end="call"))
    assert writer.build(line.model).say().startswith("asked")
    saver = writer.graph.checkpointer
    assert SECRET not in repr((engine.ledger.incidents(), saver.storage, saver.writes, saver.blobs))


@pytest.mark.parametrize("how", ["invoke", "astream"])
@pytest.mark.parametrize("bad", [Says('{"stars": 10}'), Says('{"sta', end="limit"), Says()])
def test_invalid_structured_output(writer, serve, bad, how):
    line = serve("openai", bad, Says('{"stars": 5}'))
    writer.build(line.model, {"response_format": ProviderStrategy(Review)}).say(how=how)
    assert (writer.saved["structured_response"], len(line.messages(1))) == (Review(stars=5), 3)


@pytest.mark.parametrize(
    ("bad", "has_tools", "end"),
    [
        (Says(arguments='{"stars": 10}', end="call"), True, "asked: retries_exhausted"),
        (Says("Five stars."), False, "asked: retries_exhausted"),
        (Says("Which book?"), True, "Which book?"),
    ],
)
def test_structured_output_that_should_come_as_a_call(writer, serve, bad, has_tools, end):
    line = serve("openai", bad, Says(arguments='{"stars": 5}', end="call"), bad)
    schema = type("write", (Review,), {})
    writer.tool = tool("other", str) if has_tools else None
    writer.build(line.model, {"response_format": ToolStrategy(schema)}).say()
    assert (dict(writer.saved["structured_response"]), len(writer.saved["messages"])) == (
        {"stars": 5},
        3,
    )
    assert "was not used" in line.sent[1]
    assert (writer.say(thread="t2"), len(line.sent)) == (end, 5 if "asked" in end else 4)


def test_structured_output_from_a_cut_off_call_is_not_taken(writer, serve):
    class write(BaseModel):
        content: str

    writer.tool = lambda: None
    writer.tool.__name__, writer.tool.__doc__ = "other", "Do nothing."
    line = serve("openai", Says(arguments=CUT, end="limit"), WHOLE)
    writer.build(line.model, {"response_format": ToolStrategy(write)}).say(how="stream")
    assert writer.saved["structured_response"]["content"] == "all of it"


def test_a_refusal_of_structured_output_asks_at_once(writer, serve):
    line = serve("anthropic", FILTERED)
    writer.build(line.model, {"response_format": ProviderStrategy(Review)})
    assert (writer.say(), len(line.sent)) == ("asked: permanent", 1)


def test_a_server_that_never_gives_a_reason_is_asked_twice_only_once(writer, serve):
    line = serve("openai", Says("Whole.", end=None), streaming=True)
    assert [writer.build(line.model).say(thread=name) for name in "abc"] == ["Whole."] * 3
    assert (len(line.sent), len(writer.incidents)) == (4, 1)


def test_such_a_server_still_has_no_half_call_run(writer, serve):
    turns = [Says("Hi", end=None)] * 2 + [
        replace(s, end=None) for s in (Says("", CUT), WHOLE, SAVED)
    ]
    writer.build(serve("openai", *turns, streaming=True).model).say()
    assert (writer.say(), writer.written) == ("Saved.", ["all of it"])


def test_a_server_that_has_given_a_reason_is_not_taken_for_one_that_never_does(writer, serve):
    early = Says("Sav", end=None)
    writer.build(serve("openai", SAVED, early, early, early, SAVED, streaming=True).model)
    assert [writer.say() for _ in range(3)] == ["Saved.", "Sav", "Saved."]


def test_a_server_that_gives_calls_no_ids(writer, serve, monkeypatch):
    monkeypatch.setattr(OPENAI, "call", lambda text, call=OPENAI.call: call(text) | {"id": None})
    line = serve("openai", Says(arguments=CUT, end="call"), WHOLE, SAVED)
    assert (writer.build(line.model).say(how="stream"), writer.written) == ("Saved.", ["all of it"])


@pytest.mark.parametrize(
    ("policy", "second", "heard"),
    [
        (Policy(), SAVED, "No."),
        (LENIENT, SAVED, "Saved."),
        (LENIENT, Says("Nor I.", end="filter"), "Nor I."),
        (LENIENT, DOWN, "No."),
        (LENIENT, MALFORMED, "No."),
    ],
)
def test_a_refusal_goes_to_a_fallback_by_policy_and_never_asks(
    writer, serve, policy, second, heard
):
    line, spare = serve("openai", FILTERED), serve("openai", second, model="b")
    writer.build(line.model, fallback_models=[spare.model], policy=policy)
    assert (writer.say(how="stream"), writer.on_screen) == (heard, [heard])
    assert len(writer.saved["messages"]) == 2


@pytest.mark.parametrize(
    ("policy", "second", "heard"),
    [(Policy(), SAVED, ""), (LENIENT, SAVED, "Saved."), (LENIENT, DOWN, "")],
)
def test_a_second_empty_reply_goes_to_a_fallback_by_policy(writer, serve, policy, second, heard):
    line, spare = serve("openai", Says("")), serve("openai", second, model="b")
    writer.build(line.model, fallback_models=[spare.model], policy=policy)
    assert (writer.say(), len(line.sent), len(writer.saved["messages"])) == (heard, 2, 2)


def test_a_reply_that_stands_closes_an_open_circuit(writer, serve, clock):
    line = serve("openai", DOWN, Says("A long sto", end="limit"))
    policy = Policy(max_retries=0, circuit_threshold=1, circuit_probes=1)
    writer.build(line.model, policy=policy).say(thread="a")
    clock.advance(61)
    assert [writer.say(thread=name) for name in "bc"] == ["A long sto"] * 2
    assert writer.engine.ledger.circuits()[-1].state == "closed"


UNREAD = AIMessage("", invalid_tool_calls=[{"name": "write", "args": "{", "id": "c"}])


@pytest.mark.parametrize("how", ["invoke", "stream"])
@pytest.mark.parametrize("turn", [AIMessage(""), UNREAD], ids=["empty", "malformed"])
@pytest.mark.parametrize("way", WAYS)
def test_a_scripted_model_is_never_asked_twice(writer, turn, how, way):
    chat = model(turn.model_copy())
    assert writer.guard(way, chat).say(how=how) == ""
    assert (len(chat.prompts), writer.incidents) == (1, [])


def test_a_scripted_stream_needs_no_finish_reason(writer):
    class Scripted(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    assert writer.build(Scripted(messages=iter(["one two"]))).say(how="stream") == "one two"
    assert writer.incidents == []


def test_arguments_that_inner_middleware_repairs_are_left_to_it(writer, serve):
    @wrap_model_call
    def repair(request, handler):
        response = handler(request)
        for call in response.result[0].tool_calls:
            call["args"] = {"content": "repaired"}
        return response

    line = serve("openai", Says(arguments=CUT, end="call"), SAVED, streaming=True)
    assert writer.build(line.model, after=[repair]).say() == "Saved."
    assert (writer.written, writer.incidents) == (["repaired"], [])


def test_no_message_is_named_if_none_was_streamed(writer, serve, engine):
    told = []
    engine.services.listeners = [told.append]
    writer.build(serve("openai", MALFORMED, SAVED).model).say()
    [retry] = [event for event in told if event["event"] == "retry"]
    assert (retry["message"], "discard_message_id" in retry) == ("retry 1 of 2 now", False)


def test_the_event_protocols_stream_names_the_message_too(writer, serve, engine):
    told = []
    engine.services.listeners = [told.append]
    writer.build(serve("openai", Says("Sav", end=None), SAVED).model)
    run = writer.graph.stream_events({"messages": ["go"]}, on_thread(), version="v3")
    shown = [(str(message.text), message.output.id) for message in run.messages]
    [retry] = [event for event in told if event["event"] == "retry"]
    assert [text for text, id in shown if id != retry["discard_message_id"]] == ["Saved."]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "how", "client", "timeout"),
    [
        ("openai", "astream", {"stream_chunk_timeout": 1}, None),
        ("openai", "stream", {"timeout": 1}, None),
        ("anthropic", "stream", {}, 1),
        ("ollama", "invoke", {}, 1),
    ],
)
def test_a_stalled_stream(writer, serve, name, how, client, timeout):
    stalled = replace(PROVIDERS[name].stream(Says("Sav"), None), stall=30)
    line = serve(name, SAVED, stalled, SAVED, **client)
    line.model.invoke("The first call imports much.")
    assert writer.build(line.model, model={"timeout": timeout}).say(how=how) == "Saved."
    assert writer.incidents == [("TIMEOUT", "recovered")]
    assert how == "invoke" or writer.on_screen == ["Saved."]


@pytest.mark.slow
def test_a_stream_that_comes_after_its_timeout_reaches_nobody(writer, serve, engine):
    late = replace(OPENAI.stream(Says("Late."), "stop"), delay=1.5)
    line = serve("openai", SAVED, late, WHOLE, SAVED)
    line.model.invoke("The first call imports much.")

    def write(content: str) -> str:
        """Outlast the abandoned call."""
        eventually(lambda: not engine.services.abandoned._calls)
        return "written"

    writer.tool = write
    assert writer.build(line.model, model={"timeout": 1}).say(how="stream") == "Saved."
    assert "La" not in "".join(part[0].text for mode, part in writer.streamed if mode != "custom")


# A tool node, which sees only the finished message.


def by_hand(writer, line, protect=False, **options):
    engine, chat = writer.engine, line.model
    if protect:
        builder = engine.protect(loop(chat, ToolNode([writer.tool])), **options)
    else:
        builder = loop(chat, engine.tool_node([writer.tool], **options))
    writer.graph = builder.compile(InMemorySaver())
    return writer


@pytest.mark.parametrize(("protect", "how"), [(False, "astream"), (True, "stream")])
@pytest.mark.parametrize(
    ("name", "end"),
    [("openai", "limit"), ("anthropic", "call"), ("responses", None), ("bedrock", "filter")],
)
def test_a_tool_node_runs_no_cut_off_call(writer, serve, name, end, protect, how):
    line, other = serve(name, Says(arguments=CUT, end=end), WHOLE, SAVED), []
    by_hand(writer, line, protect, alternatives=[lambda content: other.append(content)])
    assert (writer.say(how=how), writer.written, other) == ("Saved.", ["all of it"], [])
    # Under `protect` the model's node runs again, unless the reply was filtered.
    assert ("no call in that reply was run" in line.sent[1]) == (not protect or end == "filter")
    assert writer.incidents.count(("INVALID_OUTPUT", "recovered")) == 1


def test_a_tool_node_asks_at_the_third_cut_off_call(writer, serve):
    line = serve("openai", Says(arguments=CUT, end="limit"), streaming=True)
    assert (by_hand(writer, line).say(), len(line.sent)) == ("asked: repeated", 3)
    assert writer.written == []


def test_a_tool_node_answers_the_malformed_call_beside_a_whole_one(writer, serve):
    body = OPENAI.whole(WHOLE, "tool_calls")
    body["choices"][0]["message"]["tool_calls"].append(OPENAI.call("{") | {"id": "c2"})
    line = serve("openai", Reply(body=body), SAVED)
    assert (by_hand(writer, line).say(), writer.written) == ("Saved.", [])
    assert [message.get("tool_call_id") for message in line.messages(1)[2:]] == ["c1", "c2"]


def test_a_cut_off_reply_is_one_failure_however_many_calls_it_makes(writer, serve):
    body = OPENAI.whole(WHOLE, "length")
    body["choices"][0]["message"]["tool_calls"] += [OPENAI.call("{}") | {"id": id} for id in "xyz"]
    line = serve("openai", Reply(body=body), WHOLE, SAVED)
    assert (by_hand(writer, line).say(), writer.written) == ("Saved.", ["all of it"])
    assert writer.incidents == [("INVALID_OUTPUT", "recovered")]


def test_a_reply_whose_calls_other_middleware_takes_out_is_not_spoilt(writer, serve):
    @wrap_model_call
    def forbid(request, handler):
        response, changes = handler(request), {"tool_calls": [], "content": "I may not."}
        return replace(response, result=[response.result[0].model_copy(update=changes)])

    line = serve("openai", WHOLE)
    assert writer.build(line.model, after=[forbid]).say() == "I may not."
    assert (len(line.sent), writer.incidents) == (1, [])
