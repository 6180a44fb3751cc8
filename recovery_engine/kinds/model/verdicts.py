"""Judge whether a model's reply is usable, from the metadata that its provider put on it.

Each client keeps the reason why a reply ended under a key of its own. A reply with no such
metadata, as from a scripted model, is never judged.
"""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from traceback import walk_tb
from typing import Any

from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableBinding

from recovery_engine.core.signals import is_a
from recovery_engine.diagnosis import Category, Diagnosis, Effect, Failure
from recovery_engine.kinds.matched_names import ANTHROPIC_REPLY_PARSER, OPENAI_REPLY_PARSER
from recovery_engine.kinds.model import endings
from recovery_engine.kinds.model.call_arguments import unparsed_calls
from recovery_engine.kinds.model.endings import among
from recovery_engine.kinds.model.text_calls import written_call
from recovery_engine.protocol.nesting import is_too_deep


class Flaw(Enum):
    """What can be wrong with a reply. The value is the incident's category and code."""

    SPOILT = (Category.LOGIC, "INVALID_OUTPUT")
    EMPTY = (Category.LOGIC, "EMPTY_REPLY")
    """It lacks what it should hold, though the model may mean it so."""
    UNFINISHED = (Category.TRANSIENT, "INCOMPLETE_RESPONSE")
    AT_LIMIT = (Category.LOGIC, "TOKEN_LIMIT")
    REFUSED = (Category.PERMANENT, "POLICY_REFUSAL")
    PAUSED = (Category.TRANSIENT, "TURN_PAUSED")
    UNKNOWN_END = (Category.LOGIC, "UNKNOWN_END_REASON")


@dataclass(frozen=True, slots=True)
class ReplyVerdict:
    """What is wrong with one reply, and what to tell the model about it."""

    flaw: Flaw
    summary: str
    """For the ledger, so it quotes nothing that the model wrote but a tool's name."""
    advice: str | None = None
    """What the model is told when it is asked again."""

    def failure(self) -> Failure:
        category, code = self.flaw.value
        return Failure(self.summary, category=category, code=code, effect=Effect.NONE)


# OpenRouter's word comes first: it keeps what its own `finish_reason` reduces to "stop" or "error".
_REASON_KEYS = ("native_finish_reason", "finish_reason", "stop_reason", "stopReason", "done_reason")

REASONING = frozenset({"thinking", "redacted_thinking", "reasoning", "reasoning_content"})
"""The types of content block that hold a model's reasoning."""
_CALL_BLOCKS = ("tool_use", "tool_call", "invalid_tool_call", "function_call", "custom_tool_call")
_OTHER_OUTPUT = ("audio", "function_call", "images", "parsed", "tool_outputs", "executed_tools")
_NO_CHOICES = ("no choices", "'choices'", "No generations found", "No data received from Ollama")
_REPLY_CLASSES = ("AIMessage", "ChatResponse")
_REPLY_PARSERS = (OPENAI_REPLY_PARSER, ANTHROPIC_REPLY_PARSER)
_PARSING_ERRORS = ("OutputParserException", "ValidationError", "JSONDecodeError")
_PLACE_IN_JSON = re.compile(r" at line \d+ column \d+$")
_EXCERPT = 400

_AGAIN = "Make the call again, with its arguments as one valid JSON object."
_SHORTER = "Write less at once: shorten it, or split the work over several calls."
NO_CHOICES = ReplyVerdict(Flaw.SPOILT, "The provider's reply had no choices", "Reply again.")
PAUSED = ReplyVerdict(Flaw.PAUSED, "The provider paused the turn")
_TO_THE_SCHEMA = "Reply again, to the schema."
_AS_A_CALL = (
    "Nothing was run. Make it as a real tool call, with no markup in your text. "
    "If you only meant to show it, put it in a code block."
)


def judge(
    reply: AIMessage,
    streamed: Mapping[str, str] | None = None,
    *,
    tools: Collection[str] = (),
    needs_reason: bool = True,
) -> ReplyVerdict | None:
    """Return what is wrong with a reply, if anything.

    If the reply was streamed, `streamed` holds each call's raw arguments by the call's id.
    `tools` names those that were offered. `needs_reason` says that a stream must end with one.
    """
    marks = reply.response_metadata
    if streamed is None and not has_provider_metadata(reply):
        return None
    reasons = reasons_of(reply)
    if filtered := among(reasons, endings.FILTER) or _blocked(marks) or _refused(reply):
        return ReplyVerdict(Flaw.REFUSED, f"The reply was refused or filtered ({filtered})")
    if discarded := among(reasons, endings.DISCARDED):
        return ReplyVerdict(
            Flaw.SPOILT, f"The provider discarded a tool call ({discarded})", _AGAIN
        )
    if among(reasons, endings.OFF_SCHEMA):
        return ReplyVerdict(Flaw.SPOILT, "The reply did not fit its schema", _TO_THE_SCHEMA)
    if is_paused(reply):
        return PAUSED
    at_limit, broken_off = among(reasons, endings.LIMIT), among(reasons, endings.BROKEN_OFF)
    if calls := [*reply.tool_calls, *reply.invalid_tool_calls]:
        subject = f"The call to {str(calls[-1]['name'])[:64]}"
        if at_limit:
            return ReplyVerdict(Flaw.SPOILT, f"{subject} was cut off at the token limit", _SHORTER)
        if broken_off:
            return ReplyVerdict(Flaw.SPOILT, f"{subject} was cut off ({broken_off})", _AGAIN)
        if malformed := _malformed(reply, streamed):
            return malformed
    elif name := written_call(reply.text, tools):
        return ReplyVerdict(Flaw.SPOILT, f"The call to {name} was written as text", _AS_A_CALL)
    elif among(reasons, endings.CALLS) and not _has_other_output(reply):
        summary = "The reply announced a tool call and held none"
        # Some servers that imitate OpenAI's announce one whenever they are offered tools.
        if reply.text.strip() and "tool_use" not in reasons:
            return ReplyVerdict(
                Flaw.EMPTY, summary, "Make the call if you meant to, or reply again."
            )
        return ReplyVerdict(Flaw.SPOILT, summary, _AGAIN)
    elif not reply.text.strip() and not _has_other_output(reply):
        if at_limit:
            summary = "The reply reached the token limit before any text"
            return ReplyVerdict(Flaw.EMPTY, summary, f"Think briefly. {_SHORTER}")
        no_candidate = marks.get("model_provider") == "google_genai" and not (
            reasons or "safety_ratings" in marks
        )
        # Claude has decided that its turn is over, and would decide so again for the same request.
        advice = "Please continue." if "end_turn" in reasons else None
        empty = ReplyVerdict(Flaw.EMPTY, "The reply was empty", advice)
        return NO_CHOICES if no_candidate else empty
    elif at_limit:
        return ReplyVerdict(Flaw.AT_LIMIT, "The reply was cut off at the token limit")
    if broken_off:
        return ReplyVerdict(Flaw.UNFINISHED, f"The reply broke off ({broken_off})")
    if streamed is not None and needs_reason and not reasons:
        return ReplyVerdict(Flaw.UNFINISHED, "The stream ended with no finish reason")
    if unknown := endings.unknown(reasons):
        return ReplyVerdict(Flaw.UNKNOWN_END, f"The reply ended for an unknown reason ({unknown})")
    return None


def judge_error(
    error: Exception, diagnosis: Diagnosis, *, from_client: bool
) -> ReplyVerdict | None:
    """Return a verdict if the error is about the model's output.

    `from_client` says that the model is a provider's client, and not a script.
    """
    if isinstance(reply := getattr(error, "ai_message", None), AIMessage):
        if not has_provider_metadata(reply):
            return None
        found = judge(reply)
        if found is not None and found.flaw is Flaw.REFUSED:
            return found
        if found is not None and found.flaw is Flaw.AT_LIMIT:
            return ReplyVerdict(Flaw.SPOILT, found.summary, _SHORTER)
        return ReplyVerdict(Flaw.SPOILT, diagnosis.summary, _TO_THE_SCHEMA)
    if not from_client and diagnosis.status is None:
        return None
    if isinstance(error, ValueError | TypeError | KeyError):
        if any(words in str(error) for words in _NO_CHOICES):
            return NO_CHOICES
        if getattr(error, "title", None) in _REPLY_CLASSES and "tool_calls" in str(error):
            return ReplyVerdict(
                Flaw.SPOILT, "A tool call's arguments were not a JSON object", _AGAIN
            )
    if isinstance(error, TypeError | AttributeError) and _client_failed_on_null(error):
        return ReplyVerdict(Flaw.SPOILT, "The provider's reply had no message", "Reply again.")
    if is_a(error, "LengthFinishReasonError"):
        return ReplyVerdict(Flaw.SPOILT, "The reply was cut off at the token limit", _SHORTER)
    if diagnosis.code == "INVALID_OUTPUT" or _is_not_json(error):
        return ReplyVerdict(
            Flaw.SPOILT, diagnosis.summary, "Reply again, in the form that is required."
        )
    return None


def invalid_output(reply: AIMessage, complaint: str) -> ReplyVerdict:
    """Return the verdict on structured output that LangChain refused with `complaint`."""
    arguments = [call["args"] for call in reply.tool_calls if not is_too_deep(call["args"])]
    wrote = _excerpt(json.dumps(arguments, default=str)[1:-1])
    summary = "The structured output did not fit its schema"
    return ReplyVerdict(Flaw.SPOILT, summary, f"You wrote: {wrote}\n{complaint}")


def unfit_output(error: Exception) -> ReplyVerdict | None:
    """Return the verdict on an error of structured output, or None if the error is another's."""
    if is_a(error, "LengthFinishReasonError"):
        return ReplyVerdict(Flaw.SPOILT, "The reply was cut off at the token limit", _SHORTER)
    if not (any(is_a(error, name) for name in _PARSING_ERRORS) or _is_not_json(error)):
        return None
    complaint = str(error).partition("For troubleshooting")[0][: 3 * _EXCERPT]
    summary = "The structured output did not fit its schema"
    return ReplyVerdict(Flaw.SPOILT, summary, f"{complaint}\nReply again, to the schema.")


def missing_output(flaw: Flaw) -> ReplyVerdict:
    summary = "The reply lacked the structured output"
    return ReplyVerdict(
        flaw, summary, "Give your final answer by calling the tool that is meant for it."
    )


def has_provider_metadata(reply: AIMessage) -> bool:
    """Return whether the reply carries a provider's metadata."""
    marks = reply.response_metadata
    return bool(marks) and ("model_provider" in marks or any(k in marks for k in _REASON_KEYS))


def reasons_of(reply: AIMessage) -> list[str]:
    """Return every reason that the provider gave for the reply's end, in lower case."""
    marks = reply.response_metadata
    words = [marks.get(key) for key in (*_REASON_KEYS, "status")]
    # LangChain's "other" stands for any word that it has no name for. Gemini's is a failure.
    if (normalized := marks.get("normalized_finish_reason")) != "other":
        words.append(normalized)
    if isinstance(details := marks.get("incomplete_details"), Mapping):
        words.insert(0, details.get("reason"))
    found = [word.lower() for word in words if word and isinstance(word, str)]
    return found or (["done"] if marks.get("done") else [])


def is_paused(reply: AIMessage) -> bool:
    """Return whether the reply must be sent back as it is. One with calls needs their results."""
    has_calls = reply.tool_calls or reply.invalid_tool_calls
    return not has_calls and among(reasons_of(reply), endings.PAUSED) is not None


def met_a_guardrail(reply: AIMessage) -> bool:
    """Return whether the user's own guardrail blocked the reply, or masked a part of it."""
    return among(reasons_of(reply), endings.GUARDRAIL) is not None


def may_run_its_calls(reply: AIMessage, streamed: Mapping[str, str] | None = None) -> bool:
    """Return whether a filtered reply's calls are whole, as Bedrock's guardrail may leave them."""
    return met_a_guardrail(reply) and not _malformed(reply, streamed)


def without_calls(reply: AIMessage) -> AIMessage:
    content = reply.content
    if isinstance(content, list):
        content = [b for b in content if isinstance(b, str) or b.get("type") not in _CALL_BLOCKS]
    others = {key: value for key, value in reply.additional_kwargs.items() if key != "tool_calls"}
    nothing: dict[str, Any] = {"tool_calls": [], "invalid_tool_calls": []}
    return reply.model_copy(update={"content": content, "additional_kwargs": others, **nothing})


def _is_not_json(error: Exception) -> bool:
    """Return whether it is the bare ValueError of a client that parses JSON as that streams in."""
    return type(error) is ValueError and _PLACE_IN_JSON.search(str(error)) is not None


def _client_failed_on_null(error: Exception) -> bool:
    functions = (frame.f_code.co_name for frame, _ in walk_tb(error.__traceback__))
    return "'NoneType'" in str(error) and any(name in _REPLY_PARSERS for name in functions)


def _blocked(marks: Mapping[str, Any]) -> str | None:
    """Return Gemini's reason for blocking the prompt, if it did."""
    feedback = marks.get("prompt_feedback")
    reason = feedback.get("block_reason") if isinstance(feedback, Mapping) else None
    word = str(getattr(reason, "name", reason)).lower()
    return None if not reason or word.endswith("unspecified") else word


def _refused(reply: AIMessage) -> str | None:
    said = reply.additional_kwargs.get("refusal")
    return "refusal" if said or any(b.get("type") == "refusal" for b in _blocks(reply)) else None


def _blocks(reply: AIMessage) -> list[dict[str, Any]]:
    content = reply.content
    return [] if isinstance(content, str) else [b for b in content if isinstance(b, dict)]


def _has_other_output(reply: AIMessage) -> bool:
    """Return whether the reply holds, say, an image or the work of a provider's own tool."""
    kinds = {block.get("type") for block in _blocks(reply)} - REASONING - {"text"}
    return bool(kinds) or any(reply.additional_kwargs.get(key) for key in _OTHER_OUTPUT)


def _malformed(reply: AIMessage, streamed: Mapping[str, str] | None) -> ReplyVerdict | None:
    if not (wrong := unparsed_calls(reply, streamed)):
        return None
    summary = f"The arguments for {str(wrong[0][0])[:64]} were not valid JSON"
    return ReplyVerdict(Flaw.SPOILT, summary, f"You wrote: {_excerpt(str(wrong[0][1]))}\n{_AGAIN}")


def _excerpt(text: str) -> str:
    return text if len(text) <= _EXCERPT else f"...{text[-_EXCERPT:]}"


def reason_not_to_run(reply: AIMessage) -> Failure | None:
    """Return the failure that keeps a tool node from running the reply's calls, if there is one."""
    if (verdict := judge(reply)) is None or verdict.flaw is Flaw.UNKNOWN_END:
        return None
    if verdict.flaw is Flaw.REFUSED and may_run_its_calls(reply):
        return None
    return Failure(
        f"{verdict.summary}, so no call in that reply was run",
        category=Category.LOGIC,
        code="INVALID_OUTPUT",
        effect=Effect.NONE,
        hint=verdict.advice,
    )


class Flawed(Exception):
    """Raised for a reply that has a flaw."""

    def __init__(self, verdict: ReplyVerdict, response: Any, reply: AIMessage) -> None:
        super().__init__(verdict.summary)
        self.verdict, self.response, self.reply = verdict, response, reply


def reply_in(error: Exception) -> AIMessage | None:
    """Return the reply that an error is about, if it holds one."""
    reply = error.reply if isinstance(error, Flawed) else getattr(error, "ai_message", None)
    return reply if isinstance(reply, AIMessage) else None


def gives_reasons(model: Any) -> bool:
    """Return False if the model is declared to end its streams with no finish reason."""
    if isinstance(model, RunnableBinding):
        return gives_reasons(model.bound)
    return getattr(model, "require_finish_signal", None) is not False


def is_client(model: Any) -> bool:
    """Return whether it comes from a provider's LangChain package, as against a user's script."""
    kind: type = type(model)
    return is_client(model.bound) if isinstance(model, RunnableBinding) else is_of_a_provider(kind)


@lru_cache(256)
def is_of_a_provider(kind: type) -> bool:
    modules = (base.__module__ for base in kind.__mro__)
    return any(
        re.match(r"langchain_(?!core)", module) and "fake" not in module for module in modules
    )
