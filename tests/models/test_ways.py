"""One table of what a model can do, and of how each way to guard it ends."""

from dataclasses import dataclass, replace

import pytest
from langchain_core.messages import AIMessage, HumanMessage

from recovery_engine.testing import Reply
from tests.models.conftest import WAYS
from tests.models.providers import PROVIDERS, Says, events
from tests.models.test_providers import CUT, SAVED, WHOLE

OPENAI = PROVIDERS["openai"]
DOWN = OPENAI.error("The server is down.", 503)
LIMITED = replace(OPENAI.error("Slow down.", 429), headers={"retry-after": "7"})
QUOTA = OPENAI.error("You exceeded your current quota.", 429, "insufficient_quota")
TOO_LONG = OPENAI.error("The maximum context length is exceeded.", code="context_length_exceeded")
UNANSWERED = OPENAI.error(
    "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
    "'tool_call_id'."
)
MALFORMED = Says(arguments='{"content": all}', end="call")
DANGLING = ("go", AIMessage("", tool_calls=[{"name": "write", "args": {}, "id": "lost"}]), "Well?")
LONG_TALK = (HumanMessage("old " * 500), AIMessage("Noted."), "And now?")


def broken_off(text):
    """A stream in which the provider reports an outage after this text."""
    start = OPENAI.stream(Says(text), None)
    error = events([{"error": {"message": "The server is overloaded.", "type": "server_error"}}])
    return replace(start, body=start.body + error.body)


def small_window(request):
    return TOO_LONG if len(request.body) > 1500 else OPENAI.turn(SAVED)(request)


def strict(request):
    is_unanswered = b'"lost"' in request.body and b"tool_call_id" not in request.body
    return UNANSWERED if is_unanswered else OPENAI.turn(SAVED)(request)


@dataclass(frozen=True)
class Ends:
    said: str
    requests: int
    result: str | None = "recovered"
    """That of the only incident."""
    sleeps: tuple = ()


@dataclass(frozen=True)
class Case:
    turns: list
    ends: Ends
    alone: Ends | None = None
    """The ending under `protect` alone, if that is another."""
    how: str = "invoke"
    messages: tuple = ()
    spare: Says | None = None
    """What a fallback model says."""
    trims: bool = False
    wrapped: Ends | None = None
    """The ending with `engine.model`, if that is not the middleware's."""


SPENT = Ends("asked: retries_exhausted", 4, None, (2, 4))
CASES = {
    "a wait that it names": Case(
        [LIMITED, Reply(drop=True), SAVED], Ends("Saved.", 3, sleeps=(7, 2))
    ),
    "an outage": Case([DOWN], SPENT, how="ainvoke"),
    "an outage with a fallback": Case(
        [DOWN], Ends("Spare.", 4, sleeps=(2, 4)), SPENT, spare=Says("Spare.")
    ),
    "an outage in a stream": Case([broken_off("Half"), SAVED], Ends("Saved.", 2), how="astream"),
    "a spent quota": Case([QUOTA], Ends("asked: permanent", 1, None)),
    "an outage, then malformed calls": Case(
        [DOWN, DOWN, DOWN, MALFORMED, MALFORMED, SAVED], Ends("Saved.", 6, sleeps=(2, 4))
    ),
    "a malformed call": Case([MALFORMED, SAVED], Ends("Saved.", 2)),
    "malformed calls only": Case(
        [MALFORMED],
        Ends("asked: retries_exhausted", 3, None),
        Ends("", 3, "expected"),
        wrapped=Ends("", 3, "unresolved"),
    ),
    "a cut-off call": Case(
        [Says("Writing.", CUT, "limit"), SAVED], Ends("Saved.", 2), how="stream"
    ),
    "an empty reply": Case([Says(), SAVED], Ends("Saved.", 2), how="ainvoke"),
    "empty replies only": Case([Says()], Ends("", 2, "expected"), Ends("", 3, "expected")),
    "a call announced with every text": Case(
        [Says("Four.", end="call")],
        Ends("Four.", 2, "expected"),
        Ends("Four.", 3, "expected"),
        "stream",
    ),
    "text at the limit": Case(
        [Says("A sto", end="limit")], Ends("A sto", 1, "expected"), how="stream"
    ),
    "a filtered reply": Case([Says("No", end="filter")], Ends("No", 1, "expected"), how="astream"),
    "an overflow": Case(
        [small_window],
        Ends("Saved.", 2),
        Ends("asked: no_strategy", 1, None),
        messages=LONG_TALK,
        trims=True,
    ),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_how_each_way_ends(writer, serve, clock, case, way):
    line, options = serve("openai", *case.turns), {"trim_on_overflow": case.trims}
    if case.spare:
        options["fallback_models"] = [serve("openai", case.spare, model="spare").model]
    said = writer.guard(way, line.model, **options).say(*case.messages, how=case.how)
    result = None if writer.questions else " ".join(result for _, result in writer.incidents)
    ends = Ends(said, len(line.sent), result, tuple(clock.sleeps))
    assert ends == (getattr(case, way, None) or case.ends)
    assert (writer.written, len(writer.engine.ledger.pending())) == ([], len(writer.questions))
    assert "stream" not in case.how or writer.on_screen == [said]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("turn", "messages"), [(strict, DANGLING), (small_window, LONG_TALK)])
def test_a_refused_request_is_mended_or_the_hint_names_the_wrapper(
    writer, serve, turn, messages, way
):
    said = writer.guard(way, serve("openai", turn).model, trim_on_overflow=True).say(*messages)
    assert (
        "engine.model" in writer.questions[0].value["hint"] if way == "alone" else said == "Saved."
    )


SPOILT = {
    "no choices": ("openai", "invoke", Reply(body={"choices": []})),
    "null choices": ("openai", "ainvoke", Reply(body={"choices": None})),
    "only usage streamed": ("openai", "stream", events([{"choices": []}])),
    "nothing streamed": ("openai", "astream", events([])),
    "no choices from Groq": ("groq", "invoke", Reply(body={"choices": []})),
    "null choices from Groq": ("groq", "invoke", Reply(body={"choices": None})),
    "a null message": ("openai", "invoke", Reply(body={"choices": [{"message": None}]})),
    "null content": ("anthropic", "invoke", Reply(body={"type": "message", "content": None})),
    "text for arguments": ("ollama", "invoke", Says(arguments='"{all"', end="call")),
    "no candidates": ("gemini", "invoke", Reply(body={"candidates": []})),
    "no candidates streamed": ("gemini", "stream", events([{"modelVersion": "m"}])),
    "nothing from Ollama": ("ollama", "invoke", Reply(body=b"")),
    "a list for arguments": ("openai", "invoke", Says(arguments='["all"]', end="call")),
    "OpenRouter's error in a call": ("openai", "stream", Says(arguments="", end="error")),
    "a reason sent twice": ("openai", "stream", Says(arguments="{}", end="lengthlength")),
    "Groq's 400": (
        *("groq", "invoke"),
        PROVIDERS["groq"].error("Failed to call a function.", code="tool_use_failed"),
    ),
    "Groq's error in a stream": (
        *("groq", "stream"),
        events([{"error": {"message": "Failed to call a function.", "code": "tool_use_failed"}}]),
    ),
    "Ollama's 500": (
        *("ollama", "invoke"),
        PROVIDERS["ollama"].error("error parsing tool call: raw='{', err=unexpected end", 500),
    ),
    "Bedrock's 424": (
        *("bedrock", "invoke"),
        PROVIDERS["bedrock"].error(
            "Model produced invalid sequence as part of ToolUse.", 424, "ModelErrorException"
        ),
    ),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("name", "how", "reply"), SPOILT.values(), ids=SPOILT)
def test_a_spoilt_reply_is_asked_for_again(writer, serve, name, how, reply, way):
    line = serve(name, reply, WHOLE, SAVED)
    assert writer.guard(way, line.model).say(how=how) == "Saved."
    assert (writer.written, len(writer.saved["messages"])) == (["all of it"], 4)
    assert ["was not used" in request for request in line.sent] == [False, way != "alone", False]
    assert writer.incidents == [("INVALID_OUTPUT", "recovered")]


REFUSAL = {"role": "assistant", "refusal": "I cannot."}
BLOCKED = {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}
REFUSED = {
    "OpenAI": (
        *("openai", "invoke"),
        Reply(body={"choices": [{"index": 0, "message": REFUSAL, "finish_reason": "stop"}]}),
    ),
    "OpenAI streamed": (
        *("openai", "stream"),
        events([{"choices": [{"index": 0, "delta": REFUSAL, "finish_reason": "stop"}]}]),
    ),
    "Gemini's prompt": ("gemini", "invoke", Reply(body=BLOCKED)),
    "Gemini's prompt streamed": ("gemini", "stream", events([BLOCKED])),
    "Anthropic in a call": ("anthropic", "stream", Says(arguments=CUT, end="filter")),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(("name", "how", "reply"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_is_not_asked_for_again_and_runs_no_call(writer, serve, name, how, reply, way):
    line = serve(name, reply, SAVED)
    said = writer.guard(way, line.model).say(how=how)
    if way == "alone" and isinstance(reply, Says):
        # The reply keeps its call, which the tool node answers and does not run.
        assert (said, writer.written) == ("Saved.", [])
        return
    assert said == ""
    assert (len(line.sent), writer.written) == (1, [])
    assert writer.incidents == [("POLICY_REFUSAL", "expected")]
