"""The exceptions that the engine raises."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from recovery_engine.protocol.questions import Escalation


# Both are RuntimeErrors because LangGraph's default RetryPolicy leaves those alone.
class Escalated(RuntimeError):
    """A step needs a person, and nothing could pause. The original error is the cause."""

    def __init__(self, escalation: "Escalation") -> None:
        seen = f" (seen: {'; '.join(escalation.effects)})" if escalation.effects else ""
        super().__init__(
            f"Step '{escalation.step}' escalated ({escalation.reason}): {escalation.error}{seen}"
        )
        self.escalation = escalation

    def __reduce__(self) -> tuple[Any, ...]:
        return Escalated, (self.escalation,)


class Stopped(RuntimeError):
    """A person chose to stop the task."""


class InvalidAnswer(ValueError):
    """The answer cannot be carried out. An open question stays open."""


class AlreadyAnswered(RuntimeError):
    """The question has an answer, and the first one wins."""


class LedgerError(RuntimeError):
    """The ledger cannot be opened, read or written."""


class UnknownId(InvalidAnswer, LookupError):
    """No record has this id, or several begin with it."""
