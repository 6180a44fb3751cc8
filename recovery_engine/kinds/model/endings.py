"""The words in which providers say why a reply ended, in lower case.

They are matched as prefixes, since a word that two chunks of a stream both carry is joined to
"lengthlength".
"""

import re

LIMIT = (
    *("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window"),
    *("context_exceeded", "token_limit", "continuation"),
)
GUARDRAIL = ("guardrail_intervened",)
"""Bedrock says this of a reply that it blocked, and of one in which it masked something."""
FILTER = (
    *("content_filter", "refusal", "safety", "recitation", "blocklist", "prohibited_content"),
    *("spii", "language", "image_safety", "image_prohibited", "image_recitation", "model_armor"),
    *("sensitive", "escalation", "pup_limited_disabled", *GUARDRAIL),
)
DISCARDED = ("malformed_", "unexpected_tool_call", "too_many_tool_calls")
OFF_SCHEMA = ("schema_enforcement_failed",)
BROKEN_OFF = (
    *("error", "failed", "abort", "insufficient_system_resource", "network_error", "cancel"),
    *("incomplete", "server_timeout", "timeout", "time_limit", "other", "image_other"),
)
PAUSED = ("pause_turn",)
CALLS = ("tool_call", "tool_use")

_HEALTHY = (
    *("stop", "stop_sequence", "stop_word", "stop_words", "stop_criteria_met", "end", "end_turn"),
    *("end_id", "endoftext", "eos", "eos_token", "complete", "completed", "done", "finish"),
    *("finished", "normal", "ok", "success", "succeeded", "compaction", "requires_action"),
    *("tool_call", "tool_calls", "tool_use", "function_call", *PAUSED),
)
# Some servers put one of these on every chunk before the last.
_NOT_YET = ("null", "none", "not_finished", "in_progress", "finish_reason_unspecified")
# These match whole, or "stopped_by_operator" would pass for "stop".
_ENDS_WELL = re.compile(f"(?:{'|'.join(_NOT_YET)})*(?:{'|'.join(_HEALTHY)})+")
_LONGEST = 40


def among(reasons: list[str], prefixes: tuple[str, ...]) -> str | None:
    """Return the first reason that begins with one of the prefixes."""
    for reason in reasons:
        if reason.startswith(prefixes):
            return reason[:_LONGEST]
    return None


def unknown(reasons: list[str]) -> str | None:
    """Return the first reason that is not known to be healthy."""
    return next((each[:_LONGEST] for each in reasons if not _ENDS_WELL.fullmatch(each)), None)
