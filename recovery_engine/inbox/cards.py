"""Group the questions that one answer can serve into a card, and order its buttons."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from recovery_engine.core.signals import HELD_BACK
from recovery_engine.diagnosis import Category
from recovery_engine.inbox.backlog import ListedFault
from recovery_engine.ledger.questions import Paused, RefusedAnswer
from recovery_engine.protocol.questions import OLD_STATE, Escalation, Option, may_lack_a_result

WITH_A_VALUE = {
    "alternative": "Run it again with changed input",
    "partial": "Continue with a result that you supply",
}
_ABOUT_A_VALUE = re.compile(r"; a value [^)]*")
_FINDINGS = {"partial": "It took effect", "retry": "It had no effect"}
_ORDER = ("retry", "alternative", "partial", "skip", "continue")


@dataclass(frozen=True, slots=True)
class Choice:
    """One button. An option whose value is optional has two: without, and with its fields."""

    action: str
    labels: dict[str, list[str]]
    """The steps that each label applies to."""
    takes: str | None
    """The kind of value that its fields ask for, if it has any."""
    finding: str | None
    """What choosing it says about an unknown outcome."""
    remark: str
    """What follows from it, in smaller type."""
    may_be_empty: bool
    """Whether its fields may all be left empty."""


@dataclass
class Card:
    members: list[Paused]
    unlisted: int = 0
    """Further questions of this fault, which the page has no room for."""

    @cached_property
    def questions(self) -> list[Escalation]:
        return [paused.question for paused in self.members]

    @cached_property
    def lead(self) -> Escalation:
        """Return the question to show: one whose call met the fault, not an open circuit."""
        return next((q for q in self.questions if q.code not in HELD_BACK), self.questions[0])

    @property
    def id(self) -> str:
        """Return the id under which the page keeps typed text. It outlasts a retry.

        An unknown outcome is the exception: what was typed for one call must not serve the next.
        """
        lead = self.lead
        return f"q-{lead.id}" if lead.may_have_acted else f"{lead.type}-{lead.fingerprint}"

    @property
    def steps(self) -> list[str]:
        return list(dict.fromkeys(question.step for question in self.questions))

    @property
    def noun(self) -> str:
        threads = {question.thread_id for question in self.questions}
        return "thread" if len(threads) == len(self.questions) else "question"

    def value_keys(self, action: str) -> dict[str, str]:
        """Return the keys that fit every one of the questions."""
        first, *others = (question.value_keys.get(action, {}) for question in self.questions)
        return {key: text for key, text in first.items() if all(o.get(key) == text for o in others)}

    @property
    def refusal(self) -> RefusedAnswer | None:
        """Return the answer that was refused for all of its questions, if there is such a one."""
        first, *others = (paused.refusal for paused in self.members)
        is_shared = first and all(other and other.answer == first.answer for other in others)
        return first if is_shared else None

    def differs(self, question: Escalation) -> bool:
        return question.error != self.lead.error and question.code not in HELD_BACK

    @cached_property
    def choices(self) -> list[Choice]:
        """Return the buttons: the likely one first, and those that end the task last."""
        offers: dict[tuple[str, bool], list[tuple[str, Option]]] = defaultdict(list)
        for question in self.questions:
            for option in question.options:
                if not option.needs_value:
                    offers[option.action, False].append((question.step, option))
                if option.takes:
                    offers[option.action, True].append((question.step, option))
        likely = next((each for each in self._likely() if each in offers), None)
        rank = {action: place for place, action in enumerate(_ORDER)}
        order = sorted(offers, key=lambda o: (o != likely, o[1], rank.get(o[0], len(rank))))
        return [self._choice(*key, offers[key]) for key in order]

    def _likely(self) -> list[tuple[str, bool]]:
        """List the likely actions, each with whether it takes a value. None is a risky repeat."""
        if self.lead.may_have_acted:
            without_a_repeat = ("partial", "continue", "skip", "stop")
            return [("partial", True), *((action, False) for action in without_a_repeat)]
        if any(question.refused for question in self.questions):
            tried = (paused.refusal.answer for paused in self.members if paused.refusal)
            if again := [(a.choice, True) for a in tried if a.value is not None]:
                return again
        if self.lead.category in (Category.TRANSIENT, Category.CONFIGURATION):
            return [("retry", False)]
        likely = [("alternative", False), ("partial", False)]
        if self.lead.category is Category.PERMANENT:
            likely += [("skip", False), ("continue", False)]
        if self.lead.category is Category.LOGIC:  # The same call would fail again.
            likely += [("alternative", True)]
        return [*likely, ("retry", False)]

    def _choice(self, action: str, valued: bool, offered: list[tuple[str, Option]]) -> Choice:
        lead, kinds = self.lead, {option.takes for _, option in offered}
        is_plain = lead.type == "error_escalation" and not self.members[0].detached
        finding = _FINDINGS.get(action) if lead.may_have_acted and is_plain else None
        labels: dict[str, list[str]] = defaultdict(list)
        remark = OLD_STATE * all(option.label.endswith(OLD_STATE) for _, option in offered)
        for step, option in dict.fromkeys(offered):
            # The card has a button of its own for an answer with a value.
            label = _ABOUT_A_VALUE.sub("", option.label).removeprefix(f"{finding}. ")
            label = WITH_A_VALUE.get(action, label) if valued else label.removesuffix(f" {remark}")
            labels[label] += [step] * (step not in labels[label])
        takes = ("object" if "object" in kinds else "any") if valued else None
        may_be_empty = may_lack_a_result(lead, offered[0][1])
        return Choice(action, dict(labels), takes, finding, remark, may_be_empty)


def cards(fault: ListedFault, most_in_doubt: int) -> list[Card]:
    """Make a fault's cards: one for each unknown outcome, and one for each type of the rest."""
    in_doubt = [paused for paused in fault.listed if paused.question.may_have_acted]
    kinds = defaultdict(list)
    for paused in fault.listed:
        if not paused.question.may_have_acted:
            kinds[paused.question.type].append(paused)
    found = [*(Card([paused]) for paused in in_doubt[:most_in_doubt]), *map(Card, kinds.values())]
    found[-1].unlisted = fault.unlisted + len(in_doubt[most_in_doubt:])
    return found
