"""Read an answer in any of its forms, and refuse one that cannot be carried out."""

from collections.abc import Iterable, Mapping
from typing import Any

from recovery_engine.protocol.end_users import refusal
from recovery_engine.protocol.errors import InvalidAnswer
from recovery_engine.protocol.nesting import DEEPEST, is_too_deep
from recovery_engine.protocol.questions import (
    LANGCHAIN_DECISIONS,
    Answer,
    Escalation,
    Option,
    may_lack_a_result,
)

_WHY_A_VALUE = {"alternative": "has no untried alternative", "partial": "has no partial result"}


def read_answer(question: Escalation, given: object) -> Answer:
    """Turn a key, a word, `{"choice", "value", "note"}` or `{"decisions"}` into an Answer.

    With `"from_end_user": True`, it refuses what only an operator may choose.
    """
    parts = _parts(question, given)
    if any(map(is_too_deep, parts.values())):
        raise InvalidAnswer(f"An answer's value may be nested at most {DEEPEST} levels deep.")
    option = chosen_option(question, parts.get("choice"))
    value, note = parts.get("value"), parts.get("note")
    if note is not None and not isinstance(note, str):
        raise InvalidAnswer(f"A note must be text, not {type(note).__name__}.")
    if value is None and option.takes == "object" and may_lack_a_result(question, option):
        value = {}
    from_end_user = isinstance(given, Mapping) and bool(given.get("from_end_user"))
    answer = Answer(option.action, value, note or None, from_end_user=from_end_user)
    check_who_answers(question, answer)
    _check_value(question, option, value)
    return answer


def check_who_answers(question: Escalation, answer: Answer) -> None:
    """Raise InvalidAnswer if the answer may be an end user's, and only an operator may give it."""
    if answer.from_end_user and (why := refusal(question, answer)):
        raise InvalidAnswer(why)


def _parts(question: Escalation, given: object) -> Mapping[str, Any]:
    if not isinstance(given, Mapping):
        return {"choice": given}
    if "decisions" in given:
        return _decision(question, given["decisions"])
    if unknown := set(given) - {"choice", "value", "note", "from_end_user"}:
        names = ", ".join(sorted(map(repr, unknown)))[:80]
        raise InvalidAnswer(f"An answer has the keys choice, value and note, not {names}.")
    return given


def _decision(question: Escalation, decisions: Any) -> dict[str, Any]:
    match decisions:
        case [{"type": str(kind)} as decision] if kind in LANGCHAIN_DECISIONS:
            offered = {option.action for option in question.options}
            choice = next((a for a in LANGCHAIN_DECISIONS[kind] if a in offered), kind)
            edited = decision.get("edited_action")
            value = edited.get("args") if kind == "edit" and isinstance(edited, Mapping) else None
            return {"choice": choice, "value": value or None, "note": decision.get("message")}
    raise InvalidAnswer("'decisions' must list one decision, of type approve, edit or reject.")


def is_an_answer(asked: Mapping[str, Any], said: object) -> bool:
    """Return whether this is the key or the word of an option in an interrupt's value.

    The value may be another agent's question, which has its options and little else.
    """
    options = (Option(each["key"], each["action"], "") for each in asked["options"])
    return isinstance(said, str) and _named(options, said) is not None


def _named(options: Iterable[Option], text: str) -> Option | None:
    word = "".join(text.split()).lower()
    return next((o for o in options if word in (o.key.lower(), o.action)), None)


def chosen_option(question: Escalation, choice: object) -> Option:
    """Return the option that a key or a word names, or raise InvalidAnswer."""
    if isinstance(choice, str) and (option := _named(question.options, choice)):
        return option
    offered = ", ".join(f"{option.key} ({option.action})" for option in question.options)
    raise InvalidAnswer(f"{choice!r:.40} is not an option. Choose one of: {offered}.")


def _check_value(question: Escalation, option: Option, value: object) -> None:
    if value is None:
        if option.needs_value:
            raise InvalidAnswer(
                f"Option {option.key} needs a value, because step '{question.step}' "
                f"{_WHY_A_VALUE[option.action]}. "
                f"Try: recovery answer {question.id} {option.key} --value '{{...}}'"
                + ", or --value '{}' if it returns nothing"
                * may_lack_a_result(question, option)
            )
    elif option.takes is None:
        raise InvalidAnswer(f"Option {option.key} ({option.action}) takes no value.")
    elif option.takes == "object" and not isinstance(value, Mapping):
        raise InvalidAnswer(
            f"The value for option {option.key} must be a JSON object of names and values, "
            f"not {type(value).__name__}."
        )
