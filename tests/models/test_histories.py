"""Histories that a provider refuses, through real clients."""

import base64
import re

import pytest
from langchain.agents.middleware import wrap_model_call
from langchain_anthropic.middleware import AnthropicPromptCachingMiddleware
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage

from recovery_engine import Policy
from recovery_engine.kinds.conversation import transcript
from recovery_engine.kinds.model.histories import in_order
from recovery_engine.testing import FaultyService, Reply
from tests.agents.kit import calling, is_paired, model
from tests.models.providers import PROVIDERS, Says
from tests.models.test_providers import SAVED, WHOLE

OVERFLOW = "This model's maximum context length is 25000 tokens."


def refusing(name, test, *error, then=SAVED):
    """A turn that gives the error to each request whose text meets `test`."""
    provider = PROVIDERS[name]
    reply = then if callable(then) else provider.turn(then)
    return lambda r: provider.error(*error) if test(r.body.decode()) else reply(r)


def holds(word):
    return lambda text: word in text


def mends(writer):
    attempts = (a for incident in writer.engine.ledger.incidents() for a in incident.attempts)
    return [attempt.detail for attempt in attempts if attempt.strategy == "alternative"]


ORPHANS = {
    "openai": (
        "tool_call_id",
        "Messages with role 'tool' must follow 'tool_calls'.",
    ),
    "responses": ("call_id", "No tool call found for function call output with call_id gone."),
    "anthropic": ("tool_use_id", "messages.0.content.1: unexpected `tool_use_id` found: gone."),
    "bedrock": (
        "toolResult",
        "The number of toolResult blocks at messages.0.content exceeds the number of toolUse "
        "blocks of previous turn.",
    ),
    "groq": ("tool_call_id", "Bad request"),
}


@pytest.mark.parametrize("name", ORPHANS)
def test_a_result_with_no_call_is_sent_as_text_from_then_on(writer, serve, name):
    mark, complaint = ORPHANS[name]
    line = serve(name, refusing(name, holds(mark), complaint))
    thread = ["So far: Oslo.", ToolMessage("18 degrees", tool_call_id="gone"), AIMessage("Mild.")]
    assert writer.build(line.model).say(*thread, "Sure?") == "Saved."
    assert (writer.say("And?", how="astream"), len(line.sent)) == ("Saved.", 3)
    assert "18 degrees" in line.sent[2] and writer.saved["messages"][1] == thread[1]


def test_any_tangle_of_calls_and_results_is_put_in_order():
    first, second = calling("a", "b"), calling("c")
    a, b, c = (
        ToolMessage(x["name"], tool_call_id=x["id"]) for x in first.tool_calls + second.tool_calls
    )
    stray = ToolMessage("stray", tool_call_id="gone")
    ordered = in_order([first, stray, a, HumanMessage("wait"), a, second, b])
    assert is_paired(ordered) and isinstance(ordered[0], HumanMessage) and c not in ordered
    assert ordered[1:4] == [first, a, b] and ordered[4].text.endswith("stray")


def image(data):
    encoded = base64.b64encode(data).decode()
    return {"type": "image", "base64": encoded, "mime_type": "image/png"}


GOOD, BAD, HTML = image(b"\x89PNG a good picture"), image(b"\x89PNG truncated"), image(b"<html>404")


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("openai", ("You uploaded an unsupported image.", 400, "invalid_image_format")),
        ("openai", ("Timeout while downloading https://example.com/a.png.", 400)),
        ("openai", ("No endpoints found that support image input", 404)),
        ("anthropic", ("Could not process image",)),
        ("anthropic", ("messages.0.content.1.image.source.base64: image exceeds 5 MB maximum",)),
        ("gemini", ("Unable to process input image. Please retry or report.",)),
        ("bedrock", ("The model returned the following errors: Could not process image",)),
        ("ollama", ("failed to process inputs: image: unknown format", 500)),
    ],
)
def test_media_that_cannot_be_read_is_left_out_from_then_on(writer, serve, name, error):
    line = serve(name, refusing(name, holds(BAD["base64"]), *error))
    thread = [HumanMessage([GOOD]), AIMessage("A cat."), HumanMessage([BAD])]
    assert writer.build(line.model).say(*thread) == "Saved."
    count = len(line.sent)
    assert (writer.say(), len(line.sent)) == ("Saved.", count + 1)
    assert GOOD["base64"] in line.sent[-1] and "could not read" in line.sent[-1]
    assert writer.saved["messages"][2].content == [BAD]


@pytest.mark.parametrize(
    ("name", "inline"), [("gemini", True), ("bedrock", True), ("gemini", False)]
)
def test_media_that_the_client_itself_cannot_read(writer, serve, name, inline):
    with FaultyService(Reply(404)) as site:
        url = f"data:image/png;base64,{GOOD['base64'][:13]}" if inline else f"{site.url}/cat"
        line, image = serve(name, SAVED), {"type": "image_url", "image_url": {"url": url}}
        assert writer.build(line.model).say(HumanMessage([image])) == "Saved."
    assert len(line.sent) == 1 and "could not read" in line.sent[0]


@pytest.mark.parametrize(
    ("older", "newer", "kept", "tried"),
    [(HTML, GOOD, True, 1), (BAD, GOOD, True, 2), (BAD, BAD, False, 3)],
    ids=["plainly damaged", "an older one", "every one"],
)
def test_good_media_is_kept_where_it_can_be(writer, serve, older, newer, kept, tried):
    line = serve("openai", refusing("openai", holds(older["base64"]), "Invalid image."))
    thread = [HumanMessage([older]), AIMessage("Hm."), HumanMessage([newer])]
    assert writer.build(line.model).say(*thread) == "Saved."
    assert (GOOD["base64"] in line.sent[-1], len(mends(writer))) == (kept, tried)


@pytest.mark.parametrize(
    "error",
    [
        ("Unsupported value: 'temperature'.",),
        ("The image was rejected by our safety system.", 400, "content_policy_violation"),
    ],
)
def test_another_400_costs_no_image_and_no_request(writer, serve, error):
    line = serve("openai", PROVIDERS["openai"].error(*error))
    assert writer.build(line.model).say(HumanMessage([GOOD])).startswith("asked")
    assert len(line.sent) == 1


def test_a_fallback_loses_cache_markers_once_and_the_model_keeps_them(writer, serve):
    line = serve("anthropic", PROVIDERS["anthropic"].error("Overloaded", 529))
    spare = serve("openai", refusing("openai", holds("cache_control"), "Bad request"), model="b")
    caching = [AnthropicPromptCachingMiddleware()]
    writer.build(line.model, {"system_prompt": "Help."}, caching, fallback_models=[spare.model])
    assert (writer.say(), writer.say(thread="another")) == ("Saved.", "Saved.")
    assert mends(writer).count("leave out cache markers") == 1
    assert "Help." in spare.sent[-1] and "cache_control" in line.sent[-1]


def test_bedrocks_cache_points_are_left_out_too(writer, serve):
    line = serve("openai", refusing("openai", holds("cachePoint"), "Missing parameter: 'type'."))
    prompt = SystemMessage([{"type": "text", "text": "Help."}, {"cachePoint": {"type": "default"}}])
    assert writer.build(line.model, {"system_prompt": prompt}).say() == "Saved."


@pytest.mark.parametrize(
    ("name", "block", "complaint"),
    [
        (
            "anthropic",
            {"type": "thinking", "thinking": "hm", "signature": "foreign"},
            "messages.1.content.0: Invalid `signature` in `thinking` block",
        ),
        ("openai", {"type": "redacted_thinking", "data": "foreign"}, "Invalid value: 'redacted'."),
        (
            "responses",
            {"type": "reasoning", "id": "rs_foreign", "summary": []},
            "Item with id 'rs_foreign' not found.",
        ),
    ],
)
def test_another_models_reasoning_is_left_out(writer, serve, name, block, complaint):
    line = serve(
        name, refusing(name, holds("foreign"), complaint, 404 if "rs_" in complaint else 400)
    )
    asking = calling("write")
    asking.content = [block, {"type": "text", "text": "Writing."}]
    result = ToolMessage("written", tool_call_id=asking.tool_calls[0]["id"])
    assert (writer.build(line.model).say("go", asking, result), writer.say()) == ("Saved.",) * 2
    assert len(line.sent) == 3 and line.sent[2].count(result.tool_call_id) == 2
    assert "Writing." in line.sent[2] and writer.saved["messages"][1].content[0] == block


def test_a_mend_holds_for_the_retries_after_it(writer, serve):
    picky = refusing("openai", holds("tool_call_id"), "Bad request")
    line = serve("openai", picky, PROVIDERS["openai"].error("Down", 503), Says(end="call"), picky)
    assert writer.build(line.model).say("go", ToolMessage("x", tool_call_id="gone")) == "Saved."
    assert len(line.sent) == 4


def window(size, calls):
    """A model with a context of `size` characters that calls its tool so many times."""
    turns = [*[WHOLE] * calls, SAVED]

    def reply(request):
        answer = PROVIDERS["openai"].turn(turns.pop(0) if len(turns) > 1 else SAVED)(request)
        for call in answer.body["choices"][0]["message"].get("tool_calls", ()):
            call["id"] = f"c{len(turns)}"
        return answer

    return refusing("openai", lambda text: len(text) > size, OVERFLOW, then=reply)


@pytest.mark.parametrize("length", [30_000, 3_000_000])
def test_an_oversized_result_keeps_its_head_and_tail(writer, serve, length):
    line, writer.result = serve("openai", window(20_000, 1)), f"HEAD{'.' * length}TAIL"
    assert writer.build(line.model, trim_on_overflow=True).say() == "Saved."
    assert re.fullmatch(r"HEAD\.+\n\[[\d,]+ char.*\]\n\.+TAIL", line.messages(-1)[-1]["content"])
    assert (writer.say("Thanks."), len(writer.incidents)) == ("Saved.", 1)
    assert writer.saved["messages"][2].text == writer.result


def test_a_run_of_oversized_results_does_not_overflow_at_each(writer, serve):
    line, writer.result = serve("openai", window(20_000, 12)), "." * 30_000
    writer.build(line.model, trim_on_overflow=True, policy=Policy(loop_limit=None))
    assert writer.say() == "Saved."
    assert len(writer.written) == 12 and len(writer.incidents) == 2


def test_messages_that_other_middleware_adds_as_dicts(writer, serve):
    @wrap_model_call
    def remind(request, handler):
        reminder = {"role": "user", "content": "Be brief."}
        return handler(request.override(messages=[*request.messages, reminder]))

    line = serve("openai", refusing("openai", holds("tool_call_id"), "Bad request"))
    writer.build(line.model, before=[remind]).say("go", ToolMessage("x", tool_call_id="gone"))
    assert (writer.say(), len(line.sent)) == ("Saved.", 3)


def test_without_leave_to_trim_it_asks(writer, serve):
    line, writer.result = serve("openai", window(20_000, 1)), "." * 30_000
    assert (writer.build(line.model).say(), len(line.sent)) == ("asked: no_strategy", 2)


def test_a_growing_conversation_overflows_once(writer, serve):
    line, sizes = serve("openai", window(8_000, 0)), []
    writer.build(line.model, trim_on_overflow=True)
    for number in range(25):
        assert writer.say(f"question {number} {'.' * 600}") == "Saved."
        sizes.append(len(line.sent[-1]))
    assert (len(writer.incidents), len(writer.saved["messages"])) == (1, 50)
    assert min(sizes[12:]) > 2_500 and "question 23" in line.sent[-1]
    assert writer.say("." * 7_000, thread="another") == "Saved." and len(writer.incidents) == 1


def test_after_the_deepest_trim_the_conversation_grows_again(writer, serve):
    line = serve("openai", window(4_000, 0))
    past = [kind("." * 500) for _ in range(40) for kind in (HumanMessage, AIMessage)]
    writer.build(line.model, trim_on_overflow=True).say(*past, "first")
    writer.say("second")
    assert [message["content"] for message in line.messages(-1)] == ["first", "Saved.", "second"]
    assert len(writer.incidents) == 1


def test_a_fork_from_before_a_trim_keeps_its_question(writer, serve):
    line = serve("openai", window(4_000, 0))
    writer.build(line.model, trim_on_overflow=True).say("early" + "." * 3_000)
    [*_, before, _] = writer.graph.get_state_history({"configurable": {"thread_id": "t1"}})
    writer.say("." * 1_500)
    writer.graph.invoke(None, before.config)
    assert "early" not in line.sent[-2] and "early" in line.sent[-1]


def test_each_message_of_a_healthy_conversation_is_read_once_for_each_kind_of_call(
    writer, monkeypatch
):
    read, after = [], transcript.Past.after
    monkeypatch.setattr(
        transcript.Past, "after", lambda p, e: read.extend(e.messages) or after(p, e)
    )
    writer.build(model(*(calling("write", content=str(n)) for n in range(10)))).say()
    writer.say()
    # Model calls read all but the last reply. Tool calls read all before the tenth call.
    assert len(read) == (len(writer.saved["messages"]) - 1) + (1 + 2 * 9)
