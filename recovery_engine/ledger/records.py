"""What the ledger hands out."""

from dataclasses import dataclass
from typing import Any

from recovery_engine.diagnosis import Category
from recovery_engine.protocol.circuit import CircuitState
from recovery_engine.protocol.decision import Strategy
from recovery_engine.protocol.questions import Answer, Time, to_data
from recovery_engine.protocol.vocabulary import Outcome, Result, RunStatus


@dataclass(frozen=True, slots=True)
class LedgerRecord:
    """A row as users see it."""

    def to_dict(self) -> dict[str, Any]:
        """Return the record as plain JSON data."""
        return to_data(self)


@dataclass(frozen=True, slots=True)
class Attempt(LedgerRecord):
    """One recovery action. The call that first failed is not one."""

    number: int
    strategy: Strategy
    outcome: Outcome
    detail: str | None
    """The fix or alternative by name; for an escalation its reason, then its answer."""
    error: str | None
    """What it failed with."""
    wait: float
    started_at: Time
    ended_at: Time | None


@dataclass(frozen=True, slots=True)
class Incident(LedgerRecord):
    """One failed call and all that was done about it. The error is the first one."""

    id: str
    step: str
    thread_id: str | None
    correlation_id: str | None
    error: str
    category: Category
    code: str
    status: int | None
    fingerprint: str
    hint: str
    result: Result
    attempts: tuple[Attempt, ...]
    started_at: Time
    ended_at: Time | None
    traceback: str | None
    run_id: str | None = None
    tokens_lost: int = 0
    """Those of discarded replies and repeated model calls, as the provider counted them."""
    seconds_lost: float = 0
    """Those of failed attempts, the first too, and of waits."""
    call: str | None = None
    """A tool's or step's arguments, or the short scalar fields of a node's input, redacted."""


@dataclass(frozen=True, slots=True)
class Run(LedgerRecord):
    """One execution of a thread, from its input to its end, through any pauses."""

    id: str
    thread_id: str | None
    status: RunStatus
    started_at: Time
    ended_at: Time | None
    tokens_lost: int
    """The sum over its incidents, as is `seconds_lost`."""
    seconds_lost: float
    error: str | None
    """What a failed run raised, redacted."""


@dataclass(frozen=True, slots=True)
class Transition(LedgerRecord):
    """A circuit's change of state."""

    dependency: str
    state: CircuitState
    at: Time
    probe_at: Time | None


@dataclass(frozen=True, slots=True)
class RememberedAnswer(LedgerRecord):
    """An answer that is given again, for one step and fault, until a stated time."""

    id: str
    step: str
    fingerprint: str
    error: str
    answer: Answer
    until: Time
    uses: int


@dataclass(frozen=True, slots=True)
class Pruned(LedgerRecord):
    """How many records a prune removed."""

    incidents: int = 0
    attempts: int = 0
    questions: int = 0
    other: int = 0
    """Intents, circuit transitions, totals, and expired leases and remembered answers."""
    tasks: int = 0
    """Those of served agents."""
    runs: int = 0
