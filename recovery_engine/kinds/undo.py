"""A call of a step's undo, for option U or for a batch that is cancelled."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from recovery_engine.core.arguments import describe_briefly
from recovery_engine.core.call import Call, running
from recovery_engine.core.kind import Kind, Menu
from recovery_engine.core.modes import Mode
from recovery_engine.core.step import Step
from recovery_engine.protocol.questions import RETRY, Answer, Option, short_id

_OPTIONS = (
    Option("B", "partial", "It is undone already; go on to the next"),
    Option("C", "skip", "Leave this one; go on to the next undo"),
    Option("D", "stop", "Stop, and leave the rest as they are"),
    RETRY,
)


class UndoKind(Kind):
    """Undoes one call of the step `name`. Its result is True, or False if it is skipped."""

    def __init__(self, undo: Step, name: str, mode: Mode, args: tuple[Any, ...]) -> None:
        super().__init__(undo, Call(f"undo {name}", undo.traits, running.get()), mode)
        self._args, self.call.has_undo, self.call.is_undo = args, True, True

    async def run(self, fn: Any, changes: Mapping[str, Any] | None) -> bool:
        await self.mode.run(fn, *self._args)
        return True

    @property
    def shown_call(self) -> str | None:
        undone = dict(zip(("input", "result"), self._args, strict=False))
        return describe_briefly(undone, self.step.services.redactor)

    def identity(self) -> list[str]:
        return [short_id(self.call.key, 26)]

    def menu(self, alternative: str | None) -> Menu:
        # Only an operator may leave a call standing that an operator has ordered undone.
        in_a_chat = self.call.site is not None and self.call.site.is_in_a_chat
        fields = {"operator_only": ("partial", "skip", "stop")} if in_a_chat else {}
        return Menu(_OPTIONS if self.state.may_have_acted else _OPTIONS[1:], fields)

    async def result(self, answer: Answer) -> bool:
        return False


def undo_of(step: Step) -> Step:
    """Return the step's undo as a step of its own, with the same dependency, fixes and limits."""
    if step.undo_step is None:
        policy = step.policy
        if policy.default_answer == "undo":  # As a stop, it would abandon the rest.
            policy = replace(policy, default_answer=None)
        step.undo_step = Step(
            step.services,
            step.undo,
            {
                "idempotent": step.idempotent is True,
                "fix": list(step.fixes.values()),
                "partial": lambda input, result: None,
                "dependency": step.dependency.name,
                "timeout": step.timeout,
                "policy": policy,
            },
        )
    return step.undo_step
