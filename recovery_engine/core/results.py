"""What an attempt is asked to run, and the frozen values in which it reports back."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from recovery_engine.diagnosis import Diagnosis
from recovery_engine.protocol.decision import Reason
from recovery_engine.protocol.questions import Escalation
from recovery_engine.protocol.vocabulary import Outcome, Result

PARTIAL = "partial result"
"""The name of the step's `partial` callable among its alternatives."""
HANDLER = "the program's own handler"
"""The name of the last alternative of a failure that the program handles."""


@dataclass(frozen=True, slots=True)
class Approach:
    """What an attempt runs: the step, or an alternative by name, perhaps with changed input."""

    alternative: str | None = None
    changes: Mapping[str, Any] | None = None
    ordered: bool = False
    """A person asked for it, so no circuit or stated wait holds it back."""


@dataclass(frozen=True, slots=True)
class FirstAttempt:
    """A first attempt that the healthy path made and could not simply return."""

    error: BaseException | None = None
    value: Any = None


@dataclass(frozen=True, slots=True)
class Returned:
    """An attempt, or a whole recovery, that is over."""

    value: Any = None
    signal: BaseException | None = None
    """Raised in place of returning, such as a jump to another part of the graph."""
    result: Result | None = Result.RECOVERED
    """How the call's incident ends, if it has one. None leaves it for a later call to end."""
    outcome: Outcome | None = Outcome.SUCCEEDED
    """How the ledger records the attempt. None leaves it running."""

    def unwrap(self) -> Any:
        if self.signal is not None:
            raise self.signal
        return self.value


@dataclass(frozen=True, slots=True, kw_only=True)
class Remedies:
    """What a kind of call allows after one failure. Paused threads hold these fields."""

    alternatives: list[str] | None = None
    """The names of those that are worth trying. None stands for all the step's untried ones."""
    fixable: bool = True
    for_the_model: bool = False
    """The alternatives are worth trying whatever the error's category, as a tool's feedback is."""
    asks_left: int | None = None
    """If a model's reply is at fault: how often the model may yet be asked again."""
    worth_a_retry: bool = False
    """An error that the call returned may pass, and a repeat does no harm."""
    reason: Reason | None = None
    """Why to ask at once, if the parts of the call have had their own recovery."""
    handled: bool = False
    """The program has a handler for it, and no effect is in doubt."""


@dataclass(frozen=True, slots=True)
class Failed:
    """An attempt that failed, with every fact that the next decision needs."""

    error: Exception
    diagnosis: Diagnosis
    may_have_acted: bool = False
    remedies: Remedies = Remedies()
    alternative: str | None = None
    """The alternative that failed, or None for the step itself."""
    reached_dependency: bool = False
    """The error is the dependency's, so it counts for that circuit."""
    was_served: bool = False
    """The dependency worked, and the fault is in what it gave."""
    inner: Escalation | None = None
    """The question of a step inside this one, which has had its recovery already."""
    returned: bool = False
    """The call gave a result, which only looks like a failure and can be passed on as it is."""
    usable: Any = None
    """A model's flawed reply, to be used if nothing better is worth trying."""
    stands: bool = False
    """`usable` is the result, even if it is None."""
    usable_is_new: bool = False
    """That reply is this attempt's own, so it is not to be discarded if it is used."""
    discard: str | None = None
    """The id of the message that the attempt streamed."""
    discard_too: tuple[str, ...] = ()
    """The ids of those that it streamed before that one."""
    in_doubt: bool = False
    """It may have acted, and nobody knows whether it did. That needs a person, whatever else."""
