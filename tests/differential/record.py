"""What a run's own code did, as the test saw it and with no help from the engine."""

import itertools
from dataclasses import dataclass, field

from tests.differential.fates import FATES
from tests.differential.programs import Action, Function, is_write

_numbers = itertools.count(1)


@dataclass(eq=False)
class Attempt:
    """One run of a function's body."""

    function: Function
    turn: int
    invocation: int
    sends: list = field(default_factory=list)
    """All that were made inside it, at any depth."""
    failed: bool = False
    items: list | None = None
    """Its list when it returned."""
    is_settled: bool = False
    """A person has seen its doubt, and skipped its node."""

    @property
    def may_have_acted(self):
        return any(send.may_have_acted for send in self.sends)


@dataclass(eq=False)
class Send:
    """One call of a client. A write leaves its number wherever it takes effect."""

    action: Action
    turn: int
    invocation: int
    attempts: tuple
    """Those around it, from the outside in."""
    fates_left: list
    fates: list = field(default_factory=list)
    """Several, if the client has retries of its own."""
    ending: str | None = None
    """Either "returned" or "raised". None while it is under way, or if it was cut off."""
    number: int = field(default_factory=_numbers.__next__)

    def next_fate(self):
        self.fates.append(self.fates_left.pop(0) if self.fates_left else "ok")
        return self.fates[-1]

    @property
    def is_unsafe(self):
        """Whether it is inside an `idempotent=False` step."""
        guards = [attempt.function.guard for attempt in self.attempts]
        return "unsafe" in guards or (guards[-1:] == ["inner"] and is_write(self.action))

    @property
    def may_have_acted(self):
        """Whether it is a write that was not refused. In an unsafe step, anything may be one."""
        was_refused = self.ending and all(FATES[name].is_refusal for name in self.fates)
        return (is_write(self.action) or self.is_unsafe) and not was_refused
