"""Keep secrets in errors out of a guarded graph's streams, which an end user may be reading."""

from functools import partial
from typing import Any

from langchain_core.messages import ToolMessage
from langgraph.errors import GraphBubbleUp

from recovery_engine.diagnosis import Failure, Redactor
from recovery_engine.graph.internals import RootLoop
from recovery_engine.kinds.conversation.replies import each_reply, error_in, masked_result, redacted


def redact_streams(root: RootLoop, redactor: Redactor) -> None:
    root.filter_streams(redactor, partial(_error, redactor), partial(_output, redactor))


def _error(redactor: Redactor, error: Any) -> Any:
    """Return the error itself if it shows nothing private, and else a stand-in."""
    if isinstance(error, GraphBubbleUp):
        return error
    try:
        text, shown = str(error), repr(error)
    except Exception:
        text, shown = type(error).__name__, None
    masked = redactor.excerpt(text)
    return (
        error if masked == text and shown and redactor.excerpt(shown) == shown else Failure(masked)
    )


def _output(redactor: Redactor, output: Any) -> Any:
    def masked(reply: ToolMessage) -> ToolMessage:
        is_result = reply.status != "error" and error_in(reply) is not None
        return masked_result(reply, redactor) if is_result else redacted(reply, redactor.excerpt)

    # A tool that a node calls by hand gives its result, or its handled error, as it is.
    if isinstance(output, str):
        return redactor.credentials(masked(ToolMessage(output, tool_call_id="")).text)
    if isinstance(output, dict):
        is_an_error = output.get("error") or False in (output.get("ok"), output.get("success"))
        return redactor.data(output) if is_an_error else output
    return each_reply(output, masked)
