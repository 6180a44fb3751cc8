"""What differs between a function, a node, a tool, a model, a batch and an undo.

The recovery loop is the same for all of them. Each is a subclass of `Kind` in `kinds/`, which
runs the call and describes its failures. It records nothing, saves nothing and asks nobody.
"""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from recovery_engine.core.arguments import describe_arguments, describe_call
from recovery_engine.core.call import Call
from recovery_engine.core.modes import Mode, is_async_callable
from recovery_engine.core.results import Approach, Failed, Returned
from recovery_engine.core.signals import mark_as_spent
from recovery_engine.core.state import Row, State
from recovery_engine.core.step import Step
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.questions import Answer, Option
from recovery_engine.protocol.vocabulary import Result, known

Guarded = Callable[[Approach], Awaitable[Returned | Failed]]
"""Makes an attempt under the step's circuit, intent, timeout and check."""
ReadError = Callable[[Exception], Awaitable[Failed]]
"""Diagnoses an error, and judges whether the attempt acted."""


@dataclass(frozen=True, slots=True)
class Menu:
    """What a person is offered."""

    options: tuple[Option, ...]
    fields: Mapping[str, Any] = field(default_factory=dict)
    """Any fields of the question that the kind sets itself."""
    guided: str | None = None
    """What option A runs if the answer has a note, or if no other alternative is offered."""
    may_be_remembered: bool = True
    """Whether a remembered answer may settle the question."""


class Kind(ABC):
    """One call, as its kind runs it. Only the first four methods must be supplied."""

    earlier_call: Literal["unanswered", "unconfirmed"] | None = None
    """Set if the conversation shows a call of this step with no result, or this call in doubt."""
    attempts_in_result: tuple[int, ...] = ()
    """The failed attempts whose output is in the result, if the call ends with one now."""
    has_losses = True
    """False if its parts have incidents of their own, which hold all that was lost."""

    def __init__(self, step: Step, call: Call, mode: Mode, state: State | None = None) -> None:
        self.step, self.call, self.mode, self.state = step, call, mode, state or State()

    @abstractmethod
    async def run(self, fn: Any, changes: Mapping[str, Any] | None) -> Any:
        """Call the step, an alternative or `reconcile` on the input, with a person's changes."""

    @abstractmethod
    def identity(self) -> list[str]:
        """Return hashes by which a later call on the thread is known to be this one again."""

    @abstractmethod
    def menu(self, alternative: str | None) -> Menu:
        """Return what to offer a person. `alternative` is the next untried one."""

    @abstractmethod
    async def result(self, answer: Answer) -> Any:
        """Return the call's result after a skip, or for a value that is supplied or looked up."""

    async def attempt(self, number: int, approach: Approach, guarded: Guarded) -> Returned | Failed:
        """Make an attempt. A kind overrides this to prepare it, or to carry it out by itself."""
        return await guarded(approach)

    async def explain(self, error: Exception, read: ReadError) -> Failed:
        """Describe an error that an attempt raised."""
        return await read(error)

    @property
    def has_a_handler(self) -> bool:
        """Return whether the program is known to handle this call's errors."""
        return self.call.site is not None and self.call.site.has_error_handler

    async def hand_to_program(self, error: Exception) -> Returned:
        """End the call as it would end with no engine, for a failure that the program handles."""
        if self.call.parent is not None and self.state.handed_over_for:
            mark_as_spent(error, known(Reason, self.state.handed_over_for))
        return Returned(signal=error, result=Result.HANDLED)

    def failure_in(self, value: Any) -> Failed | None:
        """Describe the failure in a value that the step returned, if there is one."""
        return None

    def vet(self, answer: Answer) -> None:
        """Raise InvalidAnswer if the answer's value does not fit this call."""
        return

    @property
    def editable(self) -> dict[str, Any]:
        """Return the redacted input that a person is shown and may change."""
        return {}

    @property
    def shown_call(self) -> str | None:
        """Return the redacted text by which a person tells this call from others of its step."""
        redactor = self.step.services.redactor
        if editable := self.editable:
            return describe_arguments(editable, redactor)
        own = describe_call(self.call, redactor, self.state.changes)
        return own or (self.state.inner or {}).get("call")

    def can_cancel(self, fn: Any) -> bool:
        """Return whether cancelling an async `run` of `fn` really ends it."""
        return is_async_callable(fn)

    def for_undo(self, returned: Returned) -> tuple[Any, Any] | str | None:
        """Return the arguments of the call's undo, why it has none, or None if nothing ran."""
        return None

    async def join(self, failed: Failed) -> list[Row]:
        """Move a new failure into an earlier incident, and return the attempts that it failed."""
        return []

    async def is_repeat(self, alternative: str) -> bool:
        """Return whether earlier calls have taken this alternative for this fault too often."""
        return False

    @property
    def untried(self) -> list[str]:
        """Return the names of the step's alternatives that have not been tried."""
        return [n for n in self.step.alternatives if n not in self.state.alternatives_tried]
