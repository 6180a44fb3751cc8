"""Keep a later turn from repeating an unmarked step's write while a person is asked about it.

A node runs in every turn, and most turns do not write. So it is stopped at the write itself.
"""

import re
from collections.abc import Iterable

from recovery_engine.core.call import Call
from recovery_engine.core.effects import Report
from recovery_engine.core.signals import NotRun, outcome_unknown
from recovery_engine.protocol.effects import SideEffect
from recovery_engine.protocol.questions import Escalation

_WENT_THROUGH = re.compile(r": 2\d\d$")
_TARGET = re.compile(r"[^/]*?(?=/|: |$)")
"""How an effect's line begins: with a request's method and host, or a statement's table."""


class EarlierDoubts:
    """The questions about unknown outcomes that bind one run, by their step."""

    def __init__(self) -> None:
        self.by_step: dict[str, list[Escalation]] = {}

    def keep(self, asked: Iterable[Escalation]) -> None:
        by_step: dict[str, list[Escalation]] = {}
        for question in (each for each in asked if each.may_have_acted):
            by_step.setdefault(question.step, []).append(question)
        self.by_step = by_step

    def hold_back_call(self, call: Call) -> None:
        """Raise NotRun for a node whose question does not say what it wrote."""
        is_first_try = call.is_node and not call.number and call.traits.idempotent is None
        for question in self._about(call) if is_first_try else ():
            if not question.effects:
                raise self._held_back([call], question)

    def hold_back_write(self, made: Report) -> None:
        """Raise NotRun for a write to the place that one in doubt went to."""
        calls = [call for call, _ in made.entries]
        for question in (
            each for call in calls[-1].lineage() + calls for each in self._about(call)
        ):
            lines = [line for line in question.effects if not _WENT_THROUGH.search(line)]
            targets = set(map(_target, lines or question.effects))
            is_allowed = any(call.is_cleared for call in calls[0].lineage())
            if not is_allowed and (not targets or _target(made.entries[0][1].what) in targets):
                made.withdraw()
                raise self._held_back(calls, question)

    def _about(self, call: Call) -> list[Escalation]:
        # A tool's call is known by its arguments, and is held back only if they are the same.
        is_a_tool = call.site is not None and call.site.is_a_tool_call
        if call.is_cleared and call.site is not None:
            self.by_step.pop(call.name, None)
        return self.by_step.get(call.name, []) if call.site is not None and not is_a_tool else []

    def _held_back(self, calls: list[Call], question: Escalation) -> NotRun:
        # Of several calls of one step, nothing tells which one a question is about.
        is_alone = len(self.by_step[question.step]) == 1 and any(
            call.site and call.site.hashes(call.name) for call in calls
        )
        for call in calls:
            for line in question.effects or ("",):
                what, _, outcome = line.partition(": ")
                key = question.idempotency_key if is_alone else None
                call.add(SideEffect(observed=True, what=what, outcome=outcome, key=key))
        return outcome_unknown("The call was not made: an earlier turn's may have taken effect")


def _target(line: str) -> str:
    found = _TARGET.match(line)
    return found[0] if found else line
