"""The one function that picks the next move.

A category names its own strategy: retry for transient, fix for configuration. When that strategy
is spent or absent the step moves on to the next alternative, and when none is left it escalates.
A strategy is closed once the two others have been tried.
"""

import math
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from recovery_engine.diagnosis import Category, Diagnosis
from recovery_engine.protocol.policy import Policy


class Strategy(StrEnum):
    """The kinds of attempt."""

    RETRY = "retry"
    FIX = "fix"
    ALTERNATIVE = "alternative"
    ESCALATE = "escalate"
    RECONCILE = "reconcile"
    UNDO = "undo"


class Reason(StrEnum):
    """Why a step escalates."""

    RETRIES_EXHAUSTED = "retries_exhausted"
    STRATEGIES_EXHAUSTED = "strategies_exhausted"
    NO_STRATEGY = "no_strategy"
    PERMANENT = "permanent"
    UNKNOWN = "unknown"
    OUTCOME_UNKNOWN = "outcome_unknown"
    WAIT_TOO_LONG = "wait_too_long"
    CIRCUIT_OPEN = "circuit_open"
    BUDGET_EXHAUSTED = "budget_exhausted"
    VETOED = "vetoed"
    REPEATED = "repeated"
    ABANDONED = "abandoned"


class Ending(Enum):
    """The ways in which a failure ends a call with no further attempt and no question."""

    RAISE = auto()
    SKIP = auto()
    USE_RESULT = auto()


@dataclass(frozen=True, slots=True)
class Progress:
    """Where one recovery stands."""

    expected: bool = False
    """The error is one of the step's `expected` ones."""
    ignored: bool = False
    """The step has `ignore_errors`."""
    has_result: bool = False
    """A model's flawed reply can be used, if nothing better is worth trying."""
    tried: tuple[Strategy, ...] = ()
    """The attempts since the counters were last fresh."""
    elapsed: float = 0
    run_may_wait: float = math.inf
    """What is left of the policy's `run_deadline`."""
    fixes_left: int = 0
    alternatives_left: int = 0
    may_have_acted: bool = False
    can_look_up: bool = False
    """The step has a `reconcile` that has not yet been asked about this failure."""
    for_the_model: bool = False
    """The error is a tool's feedback, which the model gets whatever its category."""
    asks_left: int | None = None
    """If a model's reply is at fault: how often it may yet be asked again."""
    returned: bool = False
    """It is a tool's result: an error that may be data, or one more round of a loop."""
    worth_a_retry: bool = False
    """Such a result may pass, and a repeat does no harm."""
    probing: bool = False
    """The attempt was a worker's probe of a dependency that is down."""
    only_retry_is_safe: bool = False
    """A retry resumes past an effect, or resends its key. An alternative would make it again."""
    circuit_wait: float | None = None
    """Seconds until the next probe, while the circuit is open."""
    probe_patience: float | None = None
    """How long the call may wait for that probe. Only a batch's item does."""
    budget_empty: bool = False
    inner: Reason | None = None
    """Why a step inside this one escalated. It has had its recovery already."""
    vetoed: bool = False
    """`before_retry` refuses the retry."""
    repeated: bool = False
    """The next alternative is the model, which has failed to mend this fault too often."""
    handled: bool = False
    """With no engine the program would carry on after this failure."""
    other_retries: int = 0
    """The retries that a client or another layer has made, which count toward the limit."""

    @property
    def retries(self) -> int:
        return self.tried.count(Strategy.RETRY) + self.other_retries

    def allows(self, strategy: Strategy) -> bool:
        """Return whether fewer than two other strategies have failed."""
        return len(set(self.tried) - {strategy}) < 2


@dataclass(frozen=True, slots=True)
class Move:
    """What to do next."""

    strategy: Strategy
    wait: float | None = None
    """Seconds before a retry; for an escalation, before a retry is worth making."""
    reason: Reason | None = None
    to_handler: bool = False
    """The alternative is the program's own handler, in place of a question for that reason."""


def decide(
    diagnosis: Diagnosis, progress: Progress, policy: Policy, luck: float = 0.5
) -> Move | Ending:
    """Pick the next move. `luck`, from 0 to 1, is the random draw for jitter."""
    move = _next_move(diagnosis, progress, policy, luck)
    is_left = progress.handled and policy.pause != "always"
    if is_left and isinstance(move, Move) and move.strategy is Strategy.ESCALATE:
        return Move(Strategy.ALTERNATIVE, reason=move.reason, to_handler=True)
    return move


def _next_move(
    diagnosis: Diagnosis, progress: Progress, policy: Policy, luck: float
) -> Move | Ending:
    if progress.returned:
        return _retry_or_pass_on(diagnosis, progress, policy, luck)
    if progress.expected:
        return Ending.RAISE
    if progress.ignored:
        return Ending.SKIP
    if progress.has_result:
        tries_another = progress.alternatives_left and policy.alternatives_on_permanent
        return Move(Strategy.ALTERNATIVE) if tries_another else Ending.USE_RESULT
    if progress.may_have_acted and progress.can_look_up:
        return Move(Strategy.RECONCILE)
    if progress.inner is not None:
        return escalate(progress.inner)
    if progress.asks_left is not None:
        return _ask_again_or_move_on(progress)
    match diagnosis.category:
        case Category.UNKNOWN | Category.PERMANENT | Category.TRANSIENT if progress.for_the_model:
            return _move_on(progress, Reason.NO_STRATEGY)
        case Category.UNKNOWN:
            return escalate(Reason.UNKNOWN)
        case Category.PERMANENT if not policy.alternatives_on_permanent:
            return escalate(Reason.PERMANENT)
        case _ if progress.may_have_acted:
            return escalate(Reason.OUTCOME_UNKNOWN)
        case Category.TRANSIENT:
            return _retry_or_move_on(diagnosis, progress, policy, luck)
        case Category.CONFIGURATION:
            return _fix_or_move_on(progress)
        case Category.LOGIC:
            return _move_on(progress, Reason.NO_STRATEGY)
        case Category.PERMANENT:
            return _move_on(progress, Reason.PERMANENT)


def escalate(reason: Reason, wait: float | None = None) -> Move:
    """Return the move that asks a person."""
    return Move(Strategy.ESCALATE, wait, reason)


def is_worth_a_retry(diagnosis: Diagnosis, idempotent: bool | None) -> bool:
    """Return whether to retry an error in an ordinary result, whose words prove nothing."""
    if diagnosis.category is not Category.TRANSIENT or idempotent is False:
        return False
    return idempotent or diagnosis.code in ("RATE_LIMIT_EXCEEDED", "CONNECTION_REFUSED")


def retry_limit(diagnosis: Diagnosis, policy: Policy) -> int:
    """Return how many retries this error is worth."""
    plain_500 = diagnosis.status == 500 and diagnosis.code == "INTERNAL_ERROR"
    if plain_500 and diagnosis.retry_after is None:
        return min(policy.max_retries, policy.plain_500_retries)
    return policy.max_retries


def retries_are_spent(diagnosis: Diagnosis, progress: Progress, policy: Policy) -> bool:
    """Return whether no retry is left. A client's quick ones count only toward `max_retries`."""
    own = progress.tried.count(Strategy.RETRY)
    return progress.retries >= policy.max_retries or own >= retry_limit(diagnosis, policy)


def _retry_or_move_on(
    diagnosis: Diagnosis, progress: Progress, policy: Policy, luck: float
) -> Move:
    stated = diagnosis.retry_after or None
    if progress.circuit_wait is not None:
        return _await_probe_or_move_on(diagnosis, progress, policy)
    if not progress.allows(Strategy.RETRY):
        return _move_on(progress, Reason.STRATEGIES_EXHAUSTED, stated)
    if retries_are_spent(diagnosis, progress, policy) or progress.probing:
        return _move_on(progress, Reason.RETRIES_EXHAUSTED, stated)
    pause, floor = backoff(progress.retries, policy), _floor(diagnosis, policy)
    wait = max(pause, floor)
    time_left = min(policy.deadline - progress.elapsed, progress.run_may_wait)
    if wait > time_left:
        return escalate(Reason.WAIT_TOO_LONG, wait)
    if progress.budget_empty:
        return _move_on(progress, Reason.BUDGET_EXHAUSTED, stated)
    if progress.vetoed:
        return escalate(Reason.VETOED)
    if policy.jitter:
        wait = min(max(pause * (0.5 + luck), floor * (1 + 0.2 * luck)), time_left)
    return Move(Strategy.RETRY, wait)


def _retry_or_pass_on(
    diagnosis: Diagnosis, progress: Progress, policy: Policy, luck: float
) -> Move:
    if progress.repeated:
        return escalate(Reason.REPEATED)
    move = _retry_or_move_on(diagnosis, progress, policy, luck)
    retries = progress.worth_a_retry and move.strategy is Strategy.RETRY
    return move if retries else Move(Strategy.ALTERNATIVE)


def _await_probe_or_move_on(diagnosis: Diagnosis, progress: Progress, policy: Policy) -> Move:
    wait = max(progress.circuit_wait or 0, diagnosis.retry_after or 0)
    move = _move_on(progress, Reason.CIRCUIT_OPEN, wait)
    patient = progress.probe_patience is not None and wait <= progress.probe_patience
    retries_left = not (retries_are_spent(diagnosis, progress, policy) or progress.vetoed)
    if move.reason is Reason.CIRCUIT_OPEN and patient and retries_left:
        return Move(Strategy.RETRY, 0)  # The attempt itself waits for its turn at the circuit.
    return move


def _ask_again_or_move_on(progress: Progress) -> Move:
    """Ask a model again at once. Its provider is well, so there is nothing to wait for."""
    if not progress.asks_left:
        return _move_on(progress, Reason.RETRIES_EXHAUSTED)
    return escalate(Reason.VETOED) if progress.vetoed else Move(Strategy.RETRY, 0)


def _fix_or_move_on(progress: Progress) -> Move:
    if progress.fixes_left and progress.allows(Strategy.FIX):
        return Move(Strategy.FIX)
    failed = Strategy.FIX in progress.tried
    return _move_on(progress, Reason.STRATEGIES_EXHAUSTED if failed else Reason.NO_STRATEGY)


def _move_on(progress: Progress, reason: Reason, wait: float | None = None) -> Move:
    if progress.only_retry_is_safe:
        return escalate(reason, wait)
    allowed = progress.allows(Strategy.ALTERNATIVE) or progress.for_the_model
    if progress.alternatives_left and allowed:
        return escalate(Reason.REPEATED) if progress.repeated else Move(Strategy.ALTERNATIVE)
    if Strategy.ALTERNATIVE in progress.tried or not progress.allows(Strategy.ALTERNATIVE):
        return escalate(Reason.STRATEGIES_EXHAUSTED, wait)
    return escalate(reason, wait)


def backoff(retries: int, policy: Policy) -> float:
    """Return the wait before a retry, given how many were made."""
    if retries == 0 and policy.immediate_first_retry:
        return 0
    return min(policy.backoff * 2.0 ** min(retries, 64), policy.max_wait)


def _floor(diagnosis: Diagnosis, policy: Policy) -> float:
    if diagnosis.retry_after is not None:
        return diagnosis.retry_after
    return policy.rate_limit_wait if diagnosis.code == "RATE_LIMIT_EXCEEDED" else 0
