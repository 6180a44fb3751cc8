"""Record a form's answer for the questions that are ticked, and hold those that are not."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

from starlette.requests import Request

from recovery_engine.inbox.backlog import LISTED_OF_ONE
from recovery_engine.inbox.values import read_fields, read_value
from recovery_engine.ledger.ledger import Ledger, lasting, require_json
from recovery_engine.ledger.questions import WAKE
from recovery_engine.protocol.answers import read_answer
from recovery_engine.protocol.errors import AlreadyAnswered, InvalidAnswer
from recovery_engine.protocol.questions import (
    MAY_REPEAT,
    Answer,
    Escalation,
    Status,
    may_lack_a_result,
    repeats_an_effect,
)
from recovery_engine.protocol.state_keys import misfit


@dataclass(frozen=True, slots=True)
class Draft:
    """A form as it was sent, so that a refusal can show it again.

    The button `choice` gives an action. The button `supply` gives one whose value is in the field
    `value.ACTION`, or in a field `value.ACTION.KEY` for each key. A script sends `value`.
    `shown` lists the questions to hold unless they are ticked, and `confirmed` those whose repeat
    a person has confirmed.
    """

    sent: list[tuple[str, str]]

    @classmethod
    async def read(cls, request: Request) -> Self:
        form = await request.form(max_files=0, max_fields=10 * LISTED_OF_ONE)
        return cls([(name, str(text)) for name, text in form.multi_items()])

    def __getitem__(self, name: str) -> str:
        return next((text for field, text in self.sent if field == name), "")

    @property
    def action(self) -> str:
        return self["supply"] or self["choice"]

    @property
    def ticked(self) -> list[str]:
        return self._ids("question")

    @property
    def left_out(self) -> list[str]:
        ticked = set(self.ticked)
        return [id for id in self._ids("shown") if id not in ticked]

    @property
    def confirmed(self) -> list[str]:
        return self._ids("confirmed")

    @property
    def values(self) -> dict[str, str]:
        return {name: text for name, text in self.sent if name.startswith("value") and text}

    def value_for(self, question: Escalation) -> Any:
        takes = next((o.takes for o in question.options if o.action == self.action), None)
        name = f"value.{self.action}" if self["supply"] else "value"
        by_key = {
            field.removeprefix(f"{name}."): text
            for field, text in self.values.items()
            if self["supply"] and field.startswith(f"{name}.")
        }
        keys = question.value_keys.get(self.action, {})
        return read_fields(by_key, keys) if by_key else read_value(self[name], takes, keys)

    def _ids(self, name: str) -> list[str]:
        texts = (text for field, text in self.sent if field == name)
        return list(dict.fromkeys(id for text in texts for id in text.split()))


@dataclass(frozen=True, slots=True)
class Recorded:
    sending: int
    late: int
    """Ticked questions that were no longer open."""
    held: int


class Unconfirmed(Exception):
    """The answer repeats calls that may have taken effect, and a person is yet to confirm that."""

    def __init__(self, repeats: list[tuple[Escalation, Answer]]) -> None:
        self.repeats = repeats


def record(ledger: Ledger, draft: Draft, by: str) -> Recorded:
    """Answer the ticked questions that are open, or none if the answer does not fit them all."""
    questions = [ledger.question(id) for id in _ticked(draft)]
    if len(questions) > 1 and any(question.may_have_acted for question in questions):
        raise InvalidAnswer("A call that may have taken effect needs an answer of its own.")
    # A question that a worker is retrying may reopen before it is answered, so it is checked too.
    waiting = [q for q in questions if q.status is Status.OPEN or q.answer == WAKE]
    values = {question.id: _fitting_value(question, draft) for question in waiting}
    note, remember = draft["note"].strip() or None, draft["remember"] or None
    for question in waiting if remember else ():
        lasting(question, draft.action, draft["remember"])
    given = [(q, read_answer(q, {"choice": draft.action, "value": values[q.id]})) for q in waiting]
    repeats = [(question, answer) for question, answer in given if _is_a_repeat(question, answer)]
    if not {question.id for question, _ in repeats} <= set(draft.confirmed):
        raise Unconfirmed(repeats)
    answered, too_late = [], []
    # Hold before answering: one retry that succeeds releases every thread that is still parked.
    held = _hold(ledger, draft.left_out) if values else 0
    try:
        for question in questions:
            try:
                value = values.get(question.id)
                ledger.answer(question.id, draft.action, value, note, remember=remember, by=by)
            except (AlreadyAnswered, InvalidAnswer) as refusal:
                is_open = ledger.question(question.id).status is Status.OPEN
                if is_open and isinstance(refusal, InvalidAnswer):
                    raise
                too_late.append(refusal)
            else:
                answered.append(question.id)
    finally:
        sending = ledger.store.questions.sent_together(answered) if answered else 0
    if not answered:
        raise too_late[0]
    return Recorded(sending, len(too_late), held)


def hold_ticked(ledger: Ledger, draft: Draft, held: bool) -> int:
    return _hold(ledger, _ticked(draft), held)


def check(question: Escalation, choice: str, value: Any) -> None:
    """Raise InvalidAnswer if the choice is not offered, or the value does not fit its keys."""
    require_json(answer := read_answer(question, {"choice": choice, "value": value}))
    if value is None or not (keys := question.value_keys.get(answer.choice)):
        return
    if answer.choice == "alternative":  # A node may read a key that its input did not have.
        value = {key: part for key, part in value.items() if key in keys}
    if why := misfit(value, keys):
        raise InvalidAnswer(why)


def _is_a_repeat(question: Escalation, answer: Answer) -> bool:
    label = next(option.label for option in question.options if option.action == answer.choice)
    return repeats_an_effect(question, answer.choice) or label.endswith(MAY_REPEAT)


def _ticked(draft: Draft) -> list[str]:
    if not draft.ticked:
        raise InvalidAnswer("Tick at least one question.")
    return draft.ticked


def _hold(ledger: Ledger, ids: Iterable[str], held: bool = True) -> int:
    done = 0
    for id in ids:
        with suppress(AlreadyAnswered, InvalidAnswer):  # It has closed meanwhile.
            ledger.hold(id, held)
            done += 1
    return done


def _fitting_value(question: Escalation, draft: Draft) -> Any:
    """Return the form's value for this question, or refuse it in words that fit the form."""
    value = draft.value_for(question)
    option = next((option for option in question.options if option.action == draft.action), None)
    if option is None and len(draft.ticked) > 1:
        raise InvalidAnswer(
            f"That is not an option for step '{question.step}' of {question.thread_id}. "
            "Untick it, or choose another option."
        )
    if option and value is None and may_lack_a_result(question, option):
        value = {}
    if option and value is None and (option.needs_value or draft["supply"]):
        raise InvalidAnswer(
            f"That option needs a value for step '{question.step}'. "
            "Fill one in, or choose another option."
        )
    check(question, draft.action, value)
    return value
