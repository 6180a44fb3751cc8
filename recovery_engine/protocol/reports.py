"""The text that a person reads when a step escalates."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from recovery_engine.diagnosis import Category
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.questions import UNDO, Answer, Escalation, Option

RULE = "=" * 32
UNDONE = "Undone"
"""Begins the text of an undoing that has taken anything back."""
_MAX_CALL = 500

_REASONS: dict[str, str] = {
    Reason.RETRIES_EXHAUSTED: "All retries failed",
    Reason.STRATEGIES_EXHAUSTED: "All strategies exhausted",
    Reason.NO_STRATEGY: "No fix or alternative for this error",
    Reason.PERMANENT: "Permanent error; a retry will not help",
    Reason.UNKNOWN: "The error gives no signal to act on",
    Reason.OUTCOME_UNKNOWN: "Outcome unknown; a repeat is not safe",
    Reason.WAIT_TOO_LONG: "The wait would pass the deadline",
    Reason.CIRCUIT_OPEN: "The circuit is open; the dependency is down",
    Reason.BUDGET_EXHAUSTED: "The dependency's retry budget is spent",
    Reason.VETOED: "The retry was vetoed by before_retry",
    Reason.REPEATED: "The model keeps repeating a call that gets it nowhere",
    Reason.ABANDONED: "The run was cut off before its end",
}


def reason_text(reason: str) -> str:
    """Say why a step escalates. A reason from a later release shows as it is."""
    return _REASONS.get(reason, reason)


def safe_hint(category: str, hint: str, may_have_acted: bool) -> str:
    """Return `hint`, or nothing if it would urge a retry of a call that may have acted."""
    return "" if may_have_acted and category == Category.TRANSIENT else hint


def shown(arguments: dict[str, Any]) -> str | None:
    """Return a call's arguments as the short text that a question shows."""
    if not arguments:
        return None
    text = json.dumps(arguments, ensure_ascii=False, default=str)
    return text if len(text) <= _MAX_CALL else f"{text[: _MAX_CALL - 3]}..."


def escalation_report(question: Escalation) -> str:
    """Return the ERROR ESCALATION form."""
    acted = "The call may have taken effect. Check before you run it again."
    offers_b = any(option.action == "partial" for option in question.options)
    rows = {
        "Failed step": question.step,
        "For": ", ".join(f"{key}: {text}" for key, text in question.metadata.items()),
        "Call": question.call,
        "Error": question.error,
        "Category": question.category.capitalize(),
        "Tried": question.tried,
        "Result": reason_text(question.reason),
        "Warning": question.may_have_acted and acted,
        "If it did": question.may_have_acted and offers_b and "Choose B.",
        "Seen": "; ".join(question.effects),
        "Key": question.idempotency_key,
        "Not before": question.not_before and f"{question.not_before:%Y-%m-%d %H:%M:%S} UTC",
        "Hint": question.hint,
        "Last time": question.last_time,
    }
    lines = [f"{name:<11} : {text}" for name, text in rows.items() if text]
    return "\n".join(["ERROR ESCALATION", RULE, *lines, RULE, *option_lines(question.options)])


def without_call(question: Escalation) -> Escalation:
    """Return the question with its call left out, of its report too."""
    line = f"{'Call':<11} : {question.call}\n"
    return replace(question, call=None, report=question.report.replace(line, ""))


def offering_undo(
    question: Escalation, undoable: tuple[str, ...], cannot_undo: tuple[str, ...]
) -> Escalation:
    """Return the question with option U added, and with the steps that U would undo."""
    options = (*question.options, UNDO)
    head = question.report.removesuffix("\n".join(option_lines(question.options)))
    rows = {"Can undo": undoable, "Cannot undo": cannot_undo}
    lines = [f"{name:<11} : {', '.join(steps)}" for name, steps in rows.items() if steps]
    report = head + "\n".join([*lines, RULE, *option_lines(options)])
    return replace(
        question, options=options, report=report, undoable=undoable, cannot_undo=cannot_undo
    )


@dataclass(frozen=True, slots=True)
class Undone:
    """Lists the steps that option U took back, and those that it left."""

    steps: tuple[str, ...] = ()
    left: tuple[str, ...] = ()
    went_through: bool = False
    """False if a person abandoned it, or if another branch sees to it."""

    def __str__(self) -> str:
        rows = {UNDONE: self.steps, "Not undone": self.left}
        return " ".join(f"{name}: {', '.join(steps)}." for name, steps in rows.items() if steps)

    def after(self, stop_text: str) -> str:
        return f"{stop_text.removesuffix('.')}. {self}".rstrip()


def beyond_undoing(question: Escalation) -> str:
    """Name the steps that option U had to leave as they are, if there are any."""
    steps = ", ".join(question.cannot_undo)
    return steps and f"Not undone, because it cannot be: {steps}."


def stop_text(step: str, answer: Answer) -> str:
    return f"The task was stopped at step '{step}'" + (f": {answer.note}" if answer.note else ".")


def option_lines(options: Iterable[Option]) -> list[str]:
    return ["Options:", *(f"  {option.key}) {option.label}" for option in options)]


def tried_text(strategies: Iterable[str]) -> str:
    """Sum up the strategies that were tried, such as "retry x3, alternative"."""
    counts = Counter(strategies).items()
    return ", ".join(f"{name} x{n}" if n > 1 else name for name, n in counts) or "nothing"
