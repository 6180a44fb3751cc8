"""Decide which answers an end user may give, and which only an operator may."""

from typing import Any

from recovery_engine.protocol.questions import Answer, Escalation, repeats_an_effect

ONLY_AN_OPERATOR = "Only an operator can"
"""How every refusal begins."""


def refusal(question: Escalation, answer: Answer) -> str | None:
    """Return why an end user may not give this answer, or None if they may.

    The end user may see the text, so it holds nothing of the step or its error.
    """
    option = next((each for each in question.options if each.action == answer.choice), None)
    if repeats_an_effect(question, answer.choice):
        what = "repeat a call that may have taken effect"
    elif answer.value is not None or (option and option.needs_value):
        what = "supply a step's input or result"
    elif answer.choice in question.operator_only:
        what = f"choose '{answer.choice}' here"
    else:
        return None
    return (
        f"{ONLY_AN_OPERATOR} {what}. An operator answers in the inbox, "
        f"or with: recovery answer {question.id} {answer.choice}"
    )


def from_end_user(given: Any) -> dict[str, Any]:
    """Mark an answer, so that what only an operator may choose is refused."""
    return (given if isinstance(given, dict) else {"choice": given}) | {"from_end_user": True}
